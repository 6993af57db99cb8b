package edit

import (
	"cmp"
	"image"
	"math"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
)

type offset struct {
	X int `json:"x" range:"-1000000,1000000"`
	Y int `json:"y" range:"-1000000,1000000"`
}

// transforming is comparable, so that "nothing given" is its zero value.
type transforming struct {
	Move    *offset   `json:"move" doc:"Shift by these pixels."`
	Scale   float64   `json:"scale" range:"0.001,100" doc:"A factor: 0.5 halves it."`
	Rotate  *float64  `json:"rotate" range:"-360,360" doc:"Degrees clockwise."`
	Flip    direction `json:"flip"`
	Align   string    `json:"align" enum:"center,left,right,top,bottom,top_left,top_center,top_right,center_left,center_right,bottom_left,bottom_center,bottom_right" doc:"Against the canvas. left, right, top and bottom move it one way only."`
	Margin  int       `json:"margin" range:"-1000000,1000000" doc:"With align: pixels from the edge."`
	X       *int      `json:"x" range:"-1000000,1000000" doc:"Put its left edge here."`
	Y       *int      `json:"y" range:"-1000000,1000000" doc:"Put its top edge here."`
	Percent bool      `json:"percent" doc:"width, height and margin are percentages of the canvas's."`
	sizing
}

func (e *Editor) layerTransform() *command.Tool {
	type args struct {
		someLayers
		transforming
		editing
	}
	return defineEdit(e, command.Info{
		Name: "layer_transform", Title: "Move, scale or rotate layers",
		Description: "Transform layers together, with their masks and clipped layers. In order: flip, scale and rotate about " +
			"their centre; then align, or x and y; then move. Moves and quarter turns are lossless, and text stays editable.",
	}, func(t *target, a args) ([]host.LayerID, error) {
		layers, err := t.layers(a.layerRefs())
		if err = cmp.Or(err, a.check()); err != nil {
			return nil, err
		}
		var bounds image.Rectangle
		for _, layer := range layers {
			bounds = bounds.Union(layer.Bounds.Rectangle())
		}
		matrix := a.inPixels(t.doc.Bounds().Size()).matrix(cmp.Or(bounds, t.doc.Bounds()), t.doc.Bounds())
		var ops []host.Op
		wholes := t.wholes(layers)
		for _, layer := range wholes {
			ops = append(ops, host.Transform{Layer: layer.ID, Matrix: matrix})
		}
		if bounds.Empty() {
			t.note("No pixels show in what was transformed, so the canvas stood in for its bounds.")
		} else if moved := matrix.Cover(bounds); !moved.Overlaps(t.doc.Bounds()) {
			t.noteIfOutside(moved)
		}
		return handles(layers...), t.resample(wholes, ops...)
	})
}

func (a transforming) check() error {
	switch {
	case a == transforming{}:
		return fault.New(fault.InvalidArgument, "there is nothing to do").WithHint("Give move, scale, rotate, flip, align, x, y, width or height.")
	case a.Scale != 0 && a.sizing != sizing{}:
		return fault.New(fault.InvalidArgument, "scale cannot go with width or height").WithHint("Give one or the other.")
	case a.Align != "" && (a.X != nil || a.Y != nil):
		return fault.New(fault.InvalidArgument, "align cannot go with x or y").WithHint("Use margin or move to shift an aligned layer.")
	case a.Percent && a.Width == 0 && a.Height == 0 && a.Margin == 0:
		return fault.New(fault.InvalidArgument, "percent means nothing without width, height or margin").WithHint("Give one of them.")
	case a.Margin != 0 && (a.Align == "" || a.Align == "center"):
		return fault.New(fault.InvalidArgument, "margin means nothing without an edge in align").WithHint("Align to an edge, or shift it with move.")
	}
	return a.sizing.check()
}

// inPixels resolves percentages. A margin is one of the shorter side, so that it is even all round.
func (a transforming) inPixels(canvas image.Point) transforming {
	of := func(percent, whole int) int {
		if percent == 0 {
			return 0
		}
		return side(math.Abs(float64(percent)*float64(whole)/100)) * cmp.Compare(percent, 0)
	}
	if a.Percent {
		a.Width, a.Height, a.Margin = of(a.Width, canvas.X), of(a.Height, canvas.Y), of(a.Margin, min(canvas.X, canvas.Y))
	}
	return a
}

func (a transforming) matrix(bounds, canvas image.Rectangle) pixel.Matrix {
	size := a.from(bounds.Size())
	across, down := cmp.Or(a.Scale, float64(size.X)/float64(bounds.Dx())), cmp.Or(a.Scale, float64(size.Y)/float64(bounds.Dy()))
	switch a.Flip {
	case horizontal:
		across = -across
	case vertical:
		down = -down
	}
	centreX, centreY := float64(bounds.Min.X+bounds.Max.X)/2, float64(bounds.Min.Y+bounds.Max.Y)/2
	m := pixel.Translation(-centreX, -centreY).Then(pixel.Scaling(across, down)).
		Then(pixel.Rotation(*cmp.Or(a.Rotate, new(0.0)))).Then(pixel.Translation(centreX, centreY))

	left, top, right, bottom := m.Extent(bounds)
	x := a.aligned(left, right-left, canvas.Dx(), "left", "right", a.X)
	y := a.aligned(top, bottom-top, canvas.Dy(), "top", "bottom", a.Y)
	if m.Upright() {
		// Edges between pixels would blur a picture that need not be resampled at all. Rounding the shift, which a
		// turn back reverses, keeps a layer from creeping.
		oldX, oldY := float64(bounds.Min.X), float64(bounds.Min.Y)
		x, y = oldX+math.Round(x-oldX), oldY+math.Round(y-oldY)
	}
	move := cmp.Or(a.Move, &offset{})
	return m.Then(pixel.Translation(x-left+float64(move.X), y-top+float64(move.Y)))
}

// aligned returns where a span starts on one axis of the canvas, whose ends have the two names.
func (a transforming) aligned(start, length float64, canvas int, low, high string, given *int) float64 {
	switch {
	case given != nil:
		return float64(*given)
	case strings.Contains(a.Align, low):
		return float64(a.Margin)
	case strings.Contains(a.Align, high):
		return float64(canvas-a.Margin) - length
	case strings.Contains(a.Align, "center"):
		return math.Trunc((float64(canvas) - length) / 2)
	}
	return start
}
