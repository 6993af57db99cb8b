package edit

import (
	"image"
	"math"
	"slices"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/filter"
	"github.com/easel/easel/internal/pixel/kernel"
)

type selectArgs struct {
	Shape     string       `json:"shape" selects:"true" required:"true" enum:"all,none,invert,rectangle,ellipse,polygon,layer_alpha,layer_mask,color_range,contiguous,subject,sky,feather,expand,contract,smooth,save,load,forget" doc:"contiguous is the area of like colour around x, y. sky needs Photoshop. feather to smooth change the present selection. save keeps it as a channel, and forget deletes one."`
	X         int          `json:"x" for:"rectangle,ellipse,contiguous" range:"-1000000,1000000" default:"0" doc:"Left edge, or the point."`
	Y         int          `json:"y" for:"rectangle,ellipse,contiguous" range:"-1000000,1000000" default:"0" doc:"Top edge, or the point."`
	Width     int          `json:"width" for:"rectangle,ellipse" range:"1,1000000" doc:"Left out, up to the right edge."`
	Height    int          `json:"height" for:"rectangle,ellipse" range:"1,1000000" doc:"Left out, down to the bottom edge."`
	Points    [][2]float64 `json:"points" for:"polygon" required:"true" range:"-1000000,1000000" doc:"Three or more corners, each [x, y]."`
	Color     *host.Color  `json:"color" for:"color_range" doc:"The colour to select."`
	Tones     string       `json:"tones" for:"color_range" enum:"highlights,midtones,shadows" doc:"In place of a colour."`
	Fuzziness float64      `json:"fuzziness" for:"color_range" range:"0,255" default:"40" doc:"Tones over which the selection fades out."`
	Tolerance float64      `json:"tolerance" for:"contiguous" range:"0,255" default:"32" doc:"How far a channel may differ from the point's."`
	Radius    float64      `json:"radius" for:"feather,expand,contract,smooth" required:"true" range:"0.1,500"`
	Name      string       `json:"name" for:"save,load,forget" required:"true" range:"1,200" doc:"The channel."`
	Feather   float64      `json:"feather" for:"rectangle,ellipse,polygon,layer_alpha,layer_mask,color_range,contiguous,subject,sky,load" range:"0,1000" doc:"Soften the edge by a blur of this radius."`
	Mode      string       `json:"mode" for:"rectangle,ellipse,polygon,layer_alpha,layer_mask,color_range,contiguous,subject,sky,load" enum:"replace,add,subtract,intersect" default:"replace" doc:"How it joins the present selection."`
	Layer     string       `json:"layer" for:"layer_alpha,layer_mask,color_range,contiguous" doc:"Left out, the selected layer, or for colours the whole picture."`
	editing
}

func (a selectArgs) layerRefs() []string { return []string{a.Layer} }

func (e *Editor) selectPixels() *command.Tool {
	return defineEdit(e, command.Info{
		Name: "select", Title: "Select pixels", Worst: config.External,
		Description: "Select part of the canvas by shape or colour, change the selection's edge, or keep it for later. The " +
			"selection limits adjust, filter, paint and measure, and can become a mask. It stays until you select none.",
	}, func(t *target, a selectArgs) ([]host.LayerID, error) {
		switch t.listChannels = true; a.Shape {
		case "save":
			return nil, t.saveChannel(strings.TrimSpace(a.Name))
		case "forget":
			name, err := t.channel(a.Name)
			if err != nil {
				return nil, err
			}
			return t.applyTo(nil, host.DeleteChannel{Name: name})
		}
		mask, err := t.selectionMask(a)
		if err != nil {
			return nil, err
		}
		// An empty selection is no selection, so the next edit would go over the whole picture.
		if mask != nil && mask.Occupied().Empty() && a.Shape != "invert" {
			return nil, fault.New(fault.InvalidState, "that would leave no pixel selected, so the selection stays as it was").
				WithHint("Widen the shape or the range. To select nothing, use shape none.")
		}
		_, err = t.apply(host.SelectPixels{Mask: mask})
		if err == nil && a.Shape == "invert" && t.doc.Selection == nil {
			t.note("No pixel is selected, so edits act on whole layers.")
		}
		return nil, err
	})
}

func (t *target) needSelection() error {
	if t.doc.Selection == nil {
		return fault.New(fault.InvalidState, "nothing is selected").WithHint("Call select with a shape first.")
	}
	return nil
}

func (t *target) saveChannel(name string) error {
	if err := t.needSelection(); err != nil {
		return err
	}
	if name == "" {
		return fault.New(fault.InvalidArgument, "the channel's name is only spaces")
	}
	if slices.ContainsFunc(t.doc.Channels, func(taken string) bool { return sameName(taken, name) }) {
		return fault.New(fault.InvalidState, "there is already a channel %q", name).
			WithHint("Choose another name, or delete that one with select, shape forget.")
	}
	_, err := t.apply(host.SaveChannel{Name: name})
	return err
}

// channel returns a channel's name as the document spells it.
func (t *target) channel(name string) (string, error) {
	if slices.Contains(t.doc.Channels, name) {
		return name, nil
	}
	if i := slices.IndexFunc(t.doc.Channels, func(known string) bool { return sameName(known, name) }); i >= 0 {
		return t.doc.Channels[i], nil
	}
	return "", fault.New(fault.InvalidArgument, "there is no channel %q", name).
		WithHint("Save one with select, shape save.").Suggest(name, t.doc.Channels).WithCandidates(t.doc.Channels)
}

func (t *target) selectionMask(a selectArgs) (*pixel.Image, error) {
	canvas := t.doc.Bounds()
	all := pixel.Solid(canvas, pixel.MaskLayout(t.doc.Depth), pixel.Color{R: 1})
	switch a.Shape {
	case "none":
		return nil, nil
	case "all":
		return all, nil
	case "invert":
		return t.joinSelection(all, canvas, func(old, _ float32) float32 { return 1 - old })
	case "feather", "expand", "contract", "smooth":
		return t.modifiedSelection(a.Shape, a.Radius)
	}
	src, bounds, err := t.shapeSource(a)
	if err != nil {
		return nil, err
	}
	mask, err := t.feathered(src, bounds, a.Feather)
	if err != nil {
		return nil, err
	}
	old := t.doc.Selection.Rectangle()
	switch a.Mode {
	case "add":
		return t.joinSelection(mask, old.Union(mask.Bounds()), func(old, given float32) float32 { return max(old, given) })
	case "subtract":
		return t.joinSelection(mask, old, func(old, given float32) float32 { return min(old, 1-given) })
	case "intersect":
		return t.joinSelection(mask, old.Intersect(mask.Bounds()), func(old, given float32) float32 { return min(old, given) })
	}
	return mask, nil
}

// feathered returns the part of a mask that is on the canvas, blurred. It does not fade at the canvas's edge.
func (t *target) feathered(mask pixel.Source, bounds image.Rectangle, radius float64) (*pixel.Image, error) {
	canvas := t.doc.Bounds()
	if radius == 0 || bounds.Empty() {
		return pixel.Render(t.call, mask, bounds.Intersect(canvas))
	}
	return filter.GaussianBlur(t.call, pixel.Extend(mask, canvas, pixel.AllSides), radius, bounds.Inset(-filter.Reach(radius)).Intersect(canvas))
}

func (t *target) modifiedSelection(how string, radius float64) (*pixel.Image, error) {
	if err := t.needSelection(); err != nil {
		return nil, err
	}
	mask, err := t.selection(t.doc.Bounds())
	if err != nil {
		return nil, err
	}
	switch how {
	case "feather":
		return t.feathered(mask, mask.Bounds(), radius)
	case "smooth":
		return t.smoothed(mask, radius)
	}
	spread, area := filter.Filter{Kind: filter.Minimum, Radius: radius, Shape: filter.Round}, mask.Bounds()
	if how == "expand" {
		spread.Kind = filter.Maximum
		area = area.Inset(-spread.Reach()).Intersect(t.doc.Bounds())
	}
	return spread.Apply(t.call, pixel.Extend(mask, t.doc.Bounds(), pixel.AllSides), area)
}

// smoothed selects a pixel if most around it are selected, which rounds corners and clears specks away.
func (t *target) smoothed(mask *pixel.Image, radius float64) (*pixel.Image, error) {
	// This bell is as wide as a square of the radius, and the gain makes a straight edge one pixel wide again.
	sigma := (radius + 0.5) / math.Sqrt(3)
	gain := float32(math.Sqrt(2*math.Pi)*sigma*1.01 + 0.3)
	blurred, err := t.feathered(mask.As(pixel.MaskLayout(pixel.Depth16)), mask.Bounds(), sigma)
	if err != nil {
		return nil, err
	}
	return pixel.Render(t.call, pixel.WithHints(pixel.Func(mask.Layout(), func(dst *pixel.Block) {
		blurred.Read(dst)
		kernel.MultiplyAdd(dst.Color[0], gain, (1-gain)/2)
	}), pixel.HintsOf(blurred)), blurred.Bounds())
}

// read returns pixels at their place on the canvas. For a mask, the region may be empty.
func (t *target) read(view host.View) (*pixel.Image, error) {
	if view.Region.Empty() {
		return pixel.Solid(view.Region, pixel.MaskLayout(t.doc.Depth), pixel.Color{}), nil
	}
	m, err := t.session.Read(t.call, view)
	if err != nil {
		return nil, err
	}
	return m.Moved(view.Region.Min), nil
}

// selection returns the part of the selection within an area.
func (t *target) selection(area image.Rectangle) (*pixel.Image, error) {
	return t.read(host.View{Subject: host.Selection, Region: t.doc.Selection.Rectangle().Intersect(area)})
}

// joinSelection combines the present selection with a mask, within an area.
func (t *target) joinSelection(mask *pixel.Image, area image.Rectangle, join func(old, given float32) float32) (*pixel.Image, error) {
	old, err := t.selection(area)
	if err != nil {
		return nil, err
	}
	return pixel.Render(t.call, pixel.Joined(old.As(mask.Layout()), mask, join), area)
}
