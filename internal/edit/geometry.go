package edit

import (
	"cmp"
	"image"
	"math"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
)

// sizing are the arguments that ask for another size.
type sizing struct {
	Width  int  `json:"width" range:"1," doc:"New width in pixels. Alone, it keeps the proportions."`
	Height int  `json:"height" range:"1," doc:"New height in pixels. Alone, it keeps the proportions."`
	Fit    bool `json:"fit" doc:"With both width and height: fit inside them and keep the proportions, rather than stretch."`
}

func (a sizing) check() error {
	if a == (sizing{Fit: true}) {
		return fault.New(fault.InvalidArgument, "fit means nothing without width and height").WithHint("Give the size to fit inside.")
	}
	return nil
}

// from returns the size that the arguments make of another.
func (a sizing) from(size image.Point) image.Point {
	across, down := float64(a.Width)/float64(size.X), float64(a.Height)/float64(size.Y)
	switch {
	case a.Width == 0 && a.Height == 0:
		return size
	case a.Width == 0, a.Height != 0 && a.Fit && down < across:
		return scaled(size, down)
	case a.Height == 0, a.Fit:
		return scaled(size, across)
	}
	return image.Pt(a.Width, a.Height)
}

func scaled(size image.Point, factor float64) image.Point {
	return image.Pt(side(float64(size.X)*factor), side(float64(size.Y)*factor))
}

func side(length float64) int { return int(min(max(math.Round(length), 1), math.MaxInt32)) }

func (e *Editor) documentResize() *command.Tool {
	type args struct {
		sizing
		editing
		noLayers
	}
	return defineEdit(e, command.Info{
		Name: "document_resize", Title: "Resize a document",
		Description: "Scale the whole document, with its layers, masks and selection (Lanczos). Text is drawn again, sharp.",
	}, func(t *target, a args) ([]host.LayerID, error) {
		if a.Width == 0 && a.Height == 0 {
			return nil, fault.New(fault.InvalidArgument, "no size is given").WithHint("Give width, height or both.")
		}
		return t.applyTo(nil, host.Resize{Size: a.from(t.doc.Bounds().Size())})
	})
}

// aspect is width over height.
type aspect struct{ ratio float64 }

func (a *aspect) UnmarshalText(text []byte) error {
	parts := strings.FieldsFunc(string(text), func(r rune) bool { return strings.ContainsRune(":：/xX× ", r) })
	if len(parts) == 1 {
		parts = append(parts, "1")
	}
	if len(parts) == 2 {
		width, _ := strconv.ParseFloat(parts[0], 64)
		height, _ := strconv.ParseFloat(parts[1], 64)
		if a.ratio = width / height; width > 0 && a.ratio > 1e-5 && a.ratio < 1e5 {
			return nil
		}
	}
	return fault.New(fault.InvalidArgument, "%.40q is not a ratio such as 16:9 or 1.5", text)
}

type cropArgs struct {
	X      *int    `json:"x" range:"-1000000,1000000" doc:"Left edge. Left out, 0, or centred when aspect is given."`
	Y      *int    `json:"y" range:"-1000000,1000000" doc:"Top edge. Left out, 0, or centred when aspect is given."`
	Width  int     `json:"width" range:"1," doc:"Left out, up to the right edge."`
	Height int     `json:"height" range:"1," doc:"Left out, down to the bottom edge."`
	Aspect *aspect `json:"aspect" doc:"A ratio such as 16:9: the largest such rectangle, unless width or height is given."`
	Trim   bool    `json:"trim" doc:"Delete the pixels outside, rather than keep them hidden."`
	editing
	noLayers
}

func (a cropArgs) rect(canvas image.Point) (image.Rectangle, error) {
	corner := image.Pt(*cmp.Or(a.X, new(0)), *cmp.Or(a.Y, new(0)))
	rest := canvas.Sub(corner)
	size := image.Pt(cmp.Or(a.Width, rest.X), cmp.Or(a.Height, rest.Y))
	switch {
	case a.X == nil && a.Y == nil && a.Width == 0 && a.Height == 0 && a.Aspect == nil && !a.Trim:
		return image.Rectangle{}, fault.New(fault.InvalidArgument, "no rectangle is given").WithHint("Give x, y, width and height, or aspect.")
	case a.Aspect == nil:
		return image.Rectangle{corner, corner.Add(size)}, nil
	case a.Width != 0 && a.Height != 0:
		return image.Rectangle{}, fault.New(fault.InvalidArgument, "aspect cannot go with both width and height").WithHint("Leave one of the three out.")
	case a.Width != 0, a.Height == 0 && float64(rest.X) < float64(rest.Y)*a.Aspect.ratio:
		size.Y = side(float64(size.X) / a.Aspect.ratio)
	default:
		size.X = side(float64(size.Y) * a.Aspect.ratio)
	}
	centred := canvas.Sub(size).Div(2)
	corner = image.Pt(*cmp.Or(a.X, &centred.X), *cmp.Or(a.Y, &centred.Y))
	return image.Rectangle{corner, corner.Add(size)}, nil
}

func (e *Editor) documentCrop() *command.Tool {
	return defineEdit(e, command.Info{
		Name: "document_crop", Title: "Crop a document",
		Description: "Make a rectangle the canvas. It may reach outside, which adds transparent space. Pixels outside it " +
			"are kept, so a later crop can bring them back.",
	}, func(t *target, a cropArgs) ([]host.LayerID, error) {
		rect, err := a.rect(t.doc.Bounds().Size())
		if err != nil {
			return nil, err
		}
		if err := t.checkOnCanvas("the crop", rect); err != nil {
			return nil, err
		}
		if !rect.In(t.doc.Bounds()) {
			t.note("The crop reaches past the old canvas; where no layer has pixels, it is transparent.")
		}
		return t.applyTo(nil, host.Crop{Rect: rect, Trim: a.Trim})
	})
}

func (t *target) checkOnCanvas(what string, rect image.Rectangle) error {
	if rect.Overlaps(t.doc.Bounds()) {
		return nil
	}
	return fault.New(fault.OutOfRange, "%s at %d, %d lies wholly outside the canvas of %d × %d", what, rect.Min.X, rect.Min.Y, t.doc.Width, t.doc.Height).
		WithHint("Give pixels from the top left of the document as it is now, not of a preview.")
}

type direction string

const (
	horizontal direction = "horizontal"
	vertical   direction = "vertical"
)

func (direction) Choices() []string { return []string{string(horizontal), string(vertical)} }

func (e *Editor) documentRotate() *command.Tool {
	type args struct {
		Degrees *float64  `json:"degrees" range:"-360,360" doc:"Clockwise. Quarter turns are lossless."`
		Flip    direction `json:"flip" doc:"Mirror, after any turn: horizontal swaps left and right."`
		editing
		noLayers
	}
	return defineEdit(e, command.Info{
		Name: "document_rotate", Title: "Rotate or flip a document",
		Description: "Turn or mirror the whole document. The canvas grows to hold it, with transparent corners.",
	}, func(t *target, a args) ([]host.LayerID, error) {
		var ops []host.Op
		if a.Degrees != nil {
			ops = append(ops, host.Rotate{Degrees: *a.Degrees})
		}
		if a.Flip != "" {
			ops = append(ops, host.Flip{Vertical: a.Flip == vertical})
		}
		if ops == nil {
			return nil, fault.New(fault.InvalidArgument, "there is nothing to do").WithHint("Give degrees, flip or both.")
		}
		return t.applyTo(nil, ops...)
	})
}
