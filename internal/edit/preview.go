package edit

import (
	"image"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/look"
	"github.com/easel/easel/internal/pixel"
)

const previewSize = look.Size

// shown describes a preview, so that the caller can map what it sees to the document.
type shown struct {
	Width  int        `json:"width"`
	Height int        `json:"height"`
	Region *host.Rect `json:"region"`
	// Scale is preview pixels to a document pixel.
	Scale float64 `json:"scale"`
	// Transparent says that some of the picture shows the background.
	Transparent bool `json:"transparent,omitempty"`
	// Approximate warns that the picture is not the true one.
	Approximate string `json:"approximate,omitempty"`
	// Grid is the distance between its lines, in document pixels.
	Grid int `json:"grid,omitempty"`
	// Offset is where the later of two states starts. Region and Scale are about that one.
	Offset int `json:"offset,omitempty"`
}

type region struct {
	X      int `json:"x" range:"-1000000,1000000"`
	Y      int `json:"y" range:"-1000000,1000000"`
	Width  int `json:"width" required:"true" range:"1,"`
	Height int `json:"height" required:"true" range:"1,"`
}

// picturing are the arguments that say what a preview or an export shows. With none, it is the composite.
type picturing struct {
	Layer     string `json:"layer" doc:"Only this layer or group, even if hidden."`
	Mask      bool   `json:"mask" doc:"The layer's mask instead."`
	Selection bool   `json:"selection" doc:"The selection instead."`
}

func (a picturing) isMask() bool { return a.Mask || a.Selection }

type previewArgs struct {
	picturing
	Region     *region     `json:"region" doc:"Show only this part of the canvas, in document pixels."`
	MaxSize    int         `json:"max_size" range:"16,2000" default:"1024" doc:"Longest side in pixels. Nothing is enlarged."`
	Background *host.Color `json:"background" doc:"Colour behind transparency. Left out, a checkerboard."`
	Grid       bool        `json:"grid" doc:"Draw a grid over it, labelled in document pixels."`
	Before     int         `json:"before" range:"1," doc:"Also show it as it was this many steps ago, on the left."`
	After      int         `json:"after" range:"0," doc:"Show it as it was this many steps ago."`
	onDocument
}

func (e *Editor) preview() *command.Tool {
	type result struct {
		Document string       `json:"document"`
		Layer    host.LayerID `json:"layer,omitempty"`
		*shown
		Notes []string `json:"notes,omitempty"`
	}
	return command.Define(command.Info{
		Name: "preview", Title: "Look at a document", Level: config.Read,
		Description: "Show the document, in sRGB. It changes nothing. To judge detail, ask for " +
			"a region no larger than max_size. Divide what you measure in it by scale, and add the region's corner, to get document pixels.",
	}, func(call *command.Call, a previewArgs) (any, error) {
		t, err := e.target(call, a.Document, a.Layer)
		if err != nil {
			return nil, err
		}
		view, err := t.previewView(a)
		if err != nil {
			return nil, err
		}
		var picture *shown
		if a.Grid || a.Before+a.After > 0 {
			picture, err = t.showSheet(view, a)
		} else {
			picture, err = t.show(view, a.MaxSize, a.Background)
		}
		return result{t.doc.ID, view.Layer, picture, t.notes}, err
	})
}

// view is the whole canvas of what the arguments picture.
func (t *target) view(a picturing) (host.View, error) {
	view, find := host.View{Subject: host.LayerAlone, Region: t.doc.Bounds()}, t.drawnLayer
	switch {
	case a.Selection && (a.Mask || a.Layer != ""):
		return view, fault.New(fault.InvalidArgument, "selection cannot go with layer or mask").WithHint("Ask for one picture at a time.")
	case a.Selection:
		return host.View{Subject: host.Selection, Region: view.Region}, nil
	case a.Mask:
		view.Subject, find = host.LayerMask, t.maskedLayer
	case a.Layer == "":
		return host.View{Region: view.Region}, nil
	}
	layer, err := find(a.Layer)
	if err == nil {
		view.Layer = layer.ID
	}
	return view, err
}

// within returns the part of the canvas that a region covers, which is all of it if none is given.
func (t *target) within(r *region) (image.Rectangle, error) {
	if r == nil {
		return t.doc.Bounds(), nil
	}
	asked := (*host.Rect)(r).Rectangle()
	return asked.Intersect(t.doc.Bounds()), t.checkOnCanvas("the region", asked)
}

func (t *target) previewView(a previewArgs) (view host.View, err error) {
	switch {
	case a.Background != nil && a.isMask():
		err = fault.New(fault.InvalidArgument, "background means nothing for a mask or the selection").WithHint("Leave background out.")
	case a.Before+a.After > 0 && a.picturing != picturing{}:
		err = fault.New(fault.InvalidArgument, "before and after show only the whole picture").WithHint("Leave layer, mask and selection out.")
	case a.After > 0 && (a.Before > 0 && a.After >= a.Before || a.Grid):
		err = fault.New(fault.InvalidArgument, "after must be less than before, and takes no grid").WithHint("To see the step before the last, give before 2 and after 1.")
	default:
		view, err = t.view(a.picturing)
	}
	if err == nil {
		view.Region, err = t.within(a.Region)
	}
	return view, err
}

func (t *target) showComposite() (*shown, error) {
	return t.show(host.View{Region: t.doc.Bounds()}, previewSize, nil)
}

// shrunk fits a size within a square, if it is larger.
func shrunk(size image.Point, longest int) image.Point {
	return host.Fit(size, image.Pt(longest, longest))
}

// show attaches a picture of a view to the call.
func (t *target) show(view host.View, longest int, background *host.Color) (*shown, error) {
	m, picture, err := t.look(view, image.Pt(longest, longest), background)
	if err != nil {
		return nil, err
	}
	return picture, look.Attach(t.call, m)
}

// look returns a view that fits a box, opaque and in sRGB.
func (t *target) look(view host.View, box image.Point, background *host.Color) (*pixel.Image, *shown, error) {
	view.Size, view.Depth, view.Draft = host.Fit(view.Region.Size(), box), pixel.Depth8, true
	m, err := t.session.Read(t.call, view)
	if err != nil {
		return nil, nil, err
	}
	scale := float64(max(view.Size.X, view.Size.Y)) / float64(max(view.Region.Dx(), view.Region.Dy()))
	picture := &shown{Width: view.Size.X, Height: view.Size.Y, Region: host.RectOf(view.Region), Scale: pixel.Rounded(scale, 5), Transparent: m.Layout().Alpha}
	if t.approximate(view) {
		picture.Approximate = "The picture lacks what document_info lists as unrendered, so an export is refused."
	}
	if view.Subject == host.Composite || view.Subject == host.LayerAlone {
		m, err = t.inSRGB(m, func(src pixel.Source) pixel.Source { return look.Matted(src, background) })
	}
	return m, picture, err
}
