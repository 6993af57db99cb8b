package edit

import (
	"cmp"
	"image"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/filter"
	"github.com/easel/easel/internal/pixel/shape"
)

type selectArgs struct {
	Shape   string  `json:"shape" selects:"true" required:"true" enum:"all,none,invert,rectangle,ellipse,layer_alpha" doc:"An ellipse fills its rectangle; layer_alpha is where a layer has pixels."`
	X       int     `json:"x" for:"rectangle,ellipse" range:"-1000000,1000000" default:"0" doc:"Left edge."`
	Y       int     `json:"y" for:"rectangle,ellipse" range:"-1000000,1000000" default:"0" doc:"Top edge."`
	Width   int     `json:"width" for:"rectangle,ellipse" range:"1,1000000" doc:"Left out, up to the right edge."`
	Height  int     `json:"height" for:"rectangle,ellipse" range:"1,1000000" doc:"Left out, down to the bottom edge."`
	Feather float64 `json:"feather" for:"rectangle,ellipse,layer_alpha" range:"0,1000" doc:"Soften the edge by a blur of this radius."`
	Mode    string  `json:"mode" for:"rectangle,ellipse,layer_alpha" enum:"replace,add,subtract,intersect" default:"replace" doc:"How it joins the present selection."`
	Layer   string  `json:"layer" for:"layer_alpha" doc:"Layer handle or unique name. Left out, the selected layer."`
	editing
}

func (a selectArgs) layerRefs() []string { return []string{a.Layer} }

func (e *Editor) selectPixels() *command.Tool {
	return defineEdit(e, command.Info{
		Name: "select", Title: "Select pixels",
		Description: "Select part of the canvas. The selection limits adjust and filter, and can become a mask. It stays until " +
			"you select none.",
	}, func(t *target, a selectArgs) ([]host.LayerID, error) {
		mask, err := t.selectionMask(a)
		if err != nil {
			return nil, err
		}
		_, err = t.apply(host.SelectPixels{Mask: mask})
		if err == nil && a.Shape != "none" && t.doc.Selection == nil {
			t.note("No pixel is selected, so edits act on whole layers.")
		}
		return nil, err
	})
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
	}
	mask, err := t.shapeMask(a)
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

// shapeMask returns the shape, feathered, on the canvas.
func (t *target) shapeMask(a selectArgs) (*pixel.Image, error) {
	src, bounds, err := t.shapeSource(a)
	if err != nil {
		return nil, err
	}
	canvas := t.doc.Bounds()
	// A shape that touches the canvas's edge does not fade there.
	if src = pixel.Extend(src, canvas, pixel.AllSides); a.Feather == 0 || bounds.Empty() {
		return pixel.Render(t.call, src, bounds.Intersect(canvas))
	}
	return filter.GaussianBlur(t.call, src, a.Feather, bounds.Inset(-filter.Reach(a.Feather)).Intersect(canvas))
}

func (t *target) shapeSource(a selectArgs) (pixel.Source, image.Rectangle, error) {
	if a.Shape == "layer_alpha" {
		layer, err := t.drawnLayer(a.Layer)
		if err != nil {
			return nil, image.Rectangle{}, err
		}
		alpha, err := t.readMask(host.View{Subject: host.LayerAlpha, Layer: layer.ID, Region: layer.Bounds.Rectangle().Intersect(t.doc.Bounds())})
		if err != nil {
			return nil, image.Rectangle{}, err
		}
		return alpha, alpha.Bounds(), nil
	}
	corner := image.Pt(a.X, a.Y)
	rect := image.Rectangle{corner, corner.Add(image.Pt(cmp.Or(a.Width, t.doc.Width-a.X), cmp.Or(a.Height, t.doc.Height-a.Y)))}
	if err := t.checkOnCanvas("the "+a.Shape, rect); err != nil {
		return nil, rect, err
	}
	if a.Shape == "ellipse" {
		return shape.Ellipse(rect, t.doc.Depth), rect, nil
	}
	return shape.Rectangle(rect, t.doc.Depth), rect, nil
}

// readMask returns a mask at its place on the canvas. The region may be empty.
func (t *target) readMask(view host.View) (*pixel.Image, error) {
	if view.Region.Empty() {
		return pixel.Solid(view.Region, pixel.MaskLayout(t.doc.Depth), pixel.Color{}), nil
	}
	mask, err := t.session.Read(t.call, view)
	if err != nil {
		return nil, err
	}
	return mask.Moved(view.Region.Min), nil
}

// joinSelection combines the present selection with a mask, within an area.
func (t *target) joinSelection(mask *pixel.Image, area image.Rectangle, join func(old, given float32) float32) (*pixel.Image, error) {
	old, err := t.readMask(host.View{Subject: host.Selection, Region: t.doc.Selection.Rectangle()})
	if err != nil {
		return nil, err
	}
	return pixel.Render(t.call, pixel.Func(mask.Layout(), func(dst *pixel.Block) {
		given := pixel.NewBlock(dst.Rect, mask.Layout())
		defer given.Release()
		old.Read(dst)
		mask.Read(given)
		for i, v := range given.Color[0] {
			dst.Color[0][i] = join(dst.Color[0][i], v)
		}
	}), area)
}
