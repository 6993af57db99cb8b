package edit

import (
	"bytes"
	"image"
	"math"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/kernel"
)

const (
	previewSize = 1024
	// previewBytes stays under the strictest client's 1 MB once it is in base64.
	previewBytes = 600_000
	checkerSize  = 8
)

// shown describes a preview, so that the caller can map what it sees to the document.
type shown struct {
	Width  int        `json:"width"`
	Height int        `json:"height"`
	Region *host.Rect `json:"region"`
	// Scale is preview pixels to a document pixel.
	Scale float64 `json:"scale"`
	// Transparent says that some of the picture shows the background.
	Transparent bool `json:"transparent,omitempty"`
}

type region struct {
	X      int `json:"x" range:"-1000000,1000000"`
	Y      int `json:"y" range:"-1000000,1000000"`
	Width  int `json:"width" required:"true" range:"1,"`
	Height int `json:"height" required:"true" range:"1,"`
}

type previewArgs struct {
	Layer      string      `json:"layer" doc:"Show only this layer or group, even if it is hidden."`
	Mask       bool        `json:"mask" doc:"Show the layer's mask: white shows, black hides."`
	Selection  bool        `json:"selection" doc:"Show the selection: white is selected."`
	Region     *region     `json:"region" doc:"Show only this part of the canvas, in document pixels."`
	MaxSize    int         `json:"max_size" range:"16,2000" default:"1024" doc:"Longest side in pixels. Nothing is enlarged."`
	Background *host.Color `json:"background" doc:"Colour behind transparency. Left out, a checkerboard."`
	onDocument
}

func (e *Editor) preview() *command.Tool {
	type result struct {
		Document string       `json:"document"`
		Layer    host.LayerID `json:"layer,omitempty"`
		*shown
	}
	return command.Define(command.Info{
		Name: "preview", Title: "Look at a document", Level: config.Read,
		Description: "Return a picture of the document as it is now, in sRGB. It changes nothing. To judge detail, ask for " +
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
		picture, err := t.show(view, a.MaxSize, a.Background)
		return result{t.doc.ID, view.Layer, picture}, err
	})
}

// view is the whole canvas of the composite, or of a layer if one is named.
func (t *target) view(ref string) (host.View, error) {
	if ref == "" {
		return host.View{Region: t.doc.Bounds()}, nil
	}
	layer, err := t.drawnLayer(ref)
	if err != nil {
		return host.View{}, err
	}
	return host.View{Subject: host.LayerAlone, Layer: layer.ID, Region: t.doc.Bounds()}, nil
}

func (t *target) previewView(a previewArgs) (view host.View, err error) {
	switch {
	case a.Selection && (a.Mask || a.Layer != ""):
		err = fault.New(fault.InvalidArgument, "selection cannot go with layer or mask").WithHint("Ask for one picture at a time.")
	case a.Background != nil && (a.Selection || a.Mask):
		err = fault.New(fault.InvalidArgument, "background means nothing for a mask or the selection").WithHint("Leave background out.")
	case a.Selection:
		view = host.View{Subject: host.Selection, Region: t.doc.Bounds()}
	case a.Mask:
		var layer *host.Layer
		if layer, err = t.maskedLayer(a.Layer); err == nil {
			view = host.View{Subject: host.LayerMask, Layer: layer.ID, Region: t.doc.Bounds()}
		}
	default:
		view, err = t.view(a.Layer)
	}
	if err != nil || a.Region == nil {
		return view, err
	}
	asked := (*host.Rect)(a.Region).Rectangle()
	view.Region = view.Region.Intersect(asked)
	return view, t.checkOnCanvas("the region", asked)
}

func (t *target) showComposite() (*shown, error) {
	return t.show(host.View{Region: t.doc.Bounds()}, previewSize, nil)
}

// shrunk fits a size within a square, if it is larger.
func shrunk(size image.Point, longest int) image.Point {
	return scaled(size, min(float64(longest)/float64(max(size.X, size.Y)), 1))
}

// show attaches a picture of a view to the call.
func (t *target) show(view host.View, longest int, background *host.Color) (*shown, error) {
	view.Size, view.Depth, view.Draft = shrunk(view.Region.Size(), longest), pixel.Depth8, true
	m, err := t.session.Read(t.call, view)
	if err != nil {
		return nil, err
	}
	scale := float64(max(view.Size.X, view.Size.Y)) / float64(max(view.Region.Dx(), view.Region.Dy()))
	picture := &shown{view.Size.X, view.Size.Y, host.RectOf(view.Region), math.Round(scale*1e5) / 1e5, m.Layout().Alpha}
	if view.Subject == host.Composite || view.Subject == host.LayerAlone {
		if m, err = t.inSRGB(m, func(src pixel.Source) pixel.Source { return matted(src, background) }); err != nil {
			return nil, err
		}
	}
	return picture, t.attach(m)
}

// attach sends a picture losslessly if that is sure to fit, and otherwise as the best JPEG that does.
func (t *target) attach(m *pixel.Image) error {
	options := codec.Options{Format: codec.JPEG, Quality: 85}
	if m.Bytes() < previewBytes*9/10 {
		options = codec.Options{Format: codec.PNG}
	}
	for {
		var encoded bytes.Buffer
		if _, err := codec.Encode(t.call, &encoded, m, options); err != nil {
			return err
		}
		if encoded.Len() <= previewBytes || options.Quality == 1 {
			t.call.Attach(command.Image{MediaType: "image/" + string(options.Format), Data: encoded.Bytes()})
			return nil
		}
		if options.Format == codec.PNG {
			options = codec.Options{Format: codec.JPEG, Quality: 100}
		}
		options.Quality = max(options.Quality*3/4, 1)
	}
}

// matted lays a picture on a checkerboard, or on a colour, since clients show transparency in unforeseeable ways.
func matted(src pixel.Source, background *host.Color) pixel.Source {
	if !src.Layout().Alpha {
		return src
	}
	return pixel.Func(pixel.Layout{Depth: pixel.Depth8}, func(dst *pixel.Block) {
		drawChecker(dst)
		top := pixel.NewBlock(dst.Rect, pixel.Layout{Alpha: true})
		defer top.Release()
		if background != nil {
			pixel.Solid(dst.Rect, pixel.Layout{Depth: pixel.Depth8, Alpha: true}, background.Pixel()).Read(top)
			blend.Over(dst, top, blend.Normal)
		}
		own := pixel.NewBlock(dst.Rect, src.Layout())
		defer own.Release()
		src.Read(own)
		for c, plane := range top.Color {
			copy(plane, own.Color[c%len(own.Color)])
		}
		copy(top.Alpha, own.Alpha)
		blend.Over(dst, top, blend.Normal)
	})
}

func drawChecker(dst *pixel.Block) {
	for c := range dst.Color {
		for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
			for x := dst.Rect.Min.X; x < dst.Rect.Max.X; x += checkerSize {
				shade := [2]float32{1, 0.8}[(x/checkerSize+y/checkerSize)%2]
				kernel.Fill(dst.Span(c, x, min(x+checkerSize, dst.Rect.Max.X), y), shade)
			}
		}
	}
}
