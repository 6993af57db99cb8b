package edit

import (
	"cmp"
	"image"
	"math"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
)

// sizing are the arguments that ask for another size.
type sizing struct {
	Width  int  `json:"width" range:"1," doc:"Alone, it keeps the proportions."`
	Height int  `json:"height" range:"1," doc:"Likewise."`
	Fit    bool `json:"fit" doc:"Fit inside width and height, rather than stretch."`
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

func (t *target) noteIfStretched(a sizing) {
	if a.Width == 0 || a.Height == 0 || a.Fit {
		return
	}
	if stretch := float64(a.Width) * float64(t.doc.Height) / float64(a.Height) / float64(t.doc.Width); math.Abs(stretch-1) > 0.01 {
		t.note("The picture was stretched out of its proportions. To keep them, pass fit: true, or only one of width and height.")
	}
}

func (e *Editor) documentResize() *command.Tool {
	type args struct {
		sizing
		editing
		noLayers
	}
	return defineEdit(e, command.Info{
		Name: "document_resize", Title: "Resize a document",
		Description: "Scale the whole document, with its layers, masks and selection (Lanczos).",
	}, func(t *target, a args) ([]host.LayerID, error) {
		if a.Width == 0 && a.Height == 0 {
			return nil, fault.New(fault.InvalidArgument, "no size is given").WithHint("Give width, height or both.")
		}
		t.noteIfStretched(a.sizing)
		return nil, t.resample(t.doc.Layers, host.Resize{Size: a.from(t.doc.Bounds().Size())})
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
	X       *int     `json:"x" range:"-1000000,1000000" doc:"Left edge. Left out, 0, or centred when aspect is given."`
	Y       *int     `json:"y" range:"-1000000,1000000" doc:"Top edge. Left out, 0, or centred when aspect is given."`
	Width   int      `json:"width" range:"1," doc:"Left out, up to the right edge."`
	Height  int      `json:"height" range:"1," doc:"Left out, down to the bottom edge."`
	Aspect  *aspect  `json:"aspect" doc:"A ratio such as 16:9: the largest such rectangle, unless width or height is given."`
	Subject bool     `json:"subject" doc:"Crop around the subject, to aspect if given. Needs a plain background or a model; else give x and y."`
	Margin  *float64 `json:"margin" range:"0,1000" doc:"Around the subject, in percent of its longer side; may extend the canvas."`
	Trim    bool     `json:"trim" doc:"Delete the pixels outside, rather than keep them hidden."`
	editing
	noLayers
}

func (t *target) cropRect(a cropArgs) (image.Rectangle, error) {
	canvas := t.doc.Bounds().Size()
	corner := image.Pt(*cmp.Or(a.X, new(0)), *cmp.Or(a.Y, new(0)))
	rest := canvas.Sub(corner)
	size := image.Pt(cmp.Or(a.Width, rest.X), cmp.Or(a.Height, rest.Y))
	switch {
	case a.Subject:
		return t.aroundSubject(a)
	case a.Margin != nil && *a.Margin != 0:
		return image.Rectangle{}, fault.New(fault.InvalidArgument, "margin means nothing without subject").WithHint("Pass subject: true, or leave margin out.")
	case a.X == nil && a.Y == nil && a.Width == 0 && a.Height == 0 && a.Aspect == nil && !a.Trim:
		return image.Rectangle{}, fault.New(fault.InvalidArgument, "no rectangle is given").WithHint("Give x, y, width and height, or aspect, or subject.")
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
		Name: "document_crop", Title: "Crop a document", Worst: config.External,
		Description: "Make a rectangle the canvas. It may reach outside, which adds transparent space. Pixels outside it " +
			"are kept, so a later crop can bring them back.",
	}, func(t *target, a cropArgs) ([]host.LayerID, error) {
		rect, err := t.cropRect(a)
		if err != nil {
			return nil, err
		}
		if err := t.checkOnCanvas("the crop", rect); err != nil {
			return nil, err
		}
		if !rect.In(t.doc.Bounds()) {
			t.note("The crop reaches past the old canvas; where no layer has pixels, it is transparent.")
		}
		if revealed := t.beyondCanvas(rect); revealed != nil {
			t.note("It shows pixels of %s that were outside the canvas. A crop with trim: true deletes such pixels.", listLayers(revealed))
		}
		return t.applyTo(nil, host.Crop{Rect: rect, Trim: a.Trim})
	})
}

// beyondCanvas returns the pixel layers that reach into the part of an area that is off the canvas.
func (t *target) beyondCanvas(area image.Rectangle) []*host.Layer {
	return t.where(func(l *host.Layer) bool {
		return l.Kind == host.PixelLayer && !l.Bounds.Rectangle().Intersect(area).In(t.doc.Bounds())
	})
}

func (t *target) checkOnCanvas(what string, rect image.Rectangle) error {
	if rect.Overlaps(t.doc.Bounds()) {
		return nil
	}
	return t.offCanvas(what, float64(rect.Min.X), float64(rect.Min.Y))
}

func (t *target) offCanvas(what string, x, y float64) error {
	return fault.New(fault.OutOfRange, "%s at %.8g, %.8g lies wholly outside the canvas of %d × %d", what, x, y, t.doc.Width, t.doc.Height).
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
		Crop    bool      `json:"crop" doc:"Crop to safe_crop at once. The pixels outside are kept."`
		editing
		noLayers
	}
	return defineEdit(e, command.Info{
		Name: "document_rotate", Title: "Rotate or flip a document",
		Description: "Turn or mirror the whole document. The canvas grows to hold it, with transparent corners. safe_crop in " +
			"the answer is the largest rectangle of the old proportions that leaves those out.",
	}, func(t *target, a args) ([]host.LayerID, error) {
		var ops []host.Op
		if a.Degrees != nil {
			turn := host.Rotate{Degrees: *a.Degrees}
			if math.Mod(turn.Degrees, 90) != 0 && t.beyondCanvas(pixel.Everywhere) != nil {
				ops = append(ops, host.Crop{Rect: t.doc.Bounds(), Trim: true})
				t.note("Pixels outside the canvas were deleted, or the turn would have shown them in the corners. Undo brings them back.")
			}
			ops, t.safeCrop = append(ops, turn), host.RectOf(safeCrop(turn, t.doc.Bounds().Size()))
		}
		if a.Flip != "" {
			ops = append(ops, host.Flip{Vertical: a.Flip == vertical})
		}
		switch {
		case ops == nil:
			return nil, fault.New(fault.InvalidArgument, "there is nothing to do").WithHint("Give degrees, flip or both.")
		case !a.Crop:
			return nil, t.resample(t.doc.Layers, ops...)
		case a.Degrees == nil:
			return nil, fault.New(fault.InvalidArgument, "crop means nothing without degrees").WithHint("Leave crop out.")
		case t.safeCrop == nil:
			return nil, fault.New(fault.InvalidState, "the canvas is too small to keep a whole pixel after the turn").WithHint("Leave crop out.")
		}
		crop := host.Crop{Rect: t.safeCrop.Rectangle()}
		t.safeCrop.X, t.safeCrop.Y = 0, 0
		return nil, t.resample(t.doc.Layers, append(ops, crop)...)
	})
}

// safeCrop returns the largest rectangle of the old proportions, on the turned canvas, that the old canvas fills. It is
// centred, so a flip leaves it where it is.
func safeCrop(turn host.Rotate, size image.Point) image.Rectangle {
	// Resampling blends this many pixels at the rim with the transparency beyond it.
	const rim = 1.5
	m, turned := turn.Geometry(size)
	if m.Upright() {
		return image.Rectangle{Max: turned}
	}
	cos, sin := math.Abs(m.A), math.Abs(m.C)
	oldWidth, oldHeight := float64(size.X), float64(size.Y)
	width, height := oldWidth, oldHeight
	if sin > cos {
		width, height = height, width
	}
	scale := min((oldWidth-2*rim)/(width*cos+height*sin), (oldHeight-2*rim)/(width*sin+height*cos))
	margin := image.Pt(int(math.Ceil((float64(turned.X)-scale*width)/2)), int(math.Ceil((float64(turned.Y)-scale*height)/2)))
	return image.Rectangle{margin, turned.Sub(margin)}
}
