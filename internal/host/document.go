package host

import (
	"image"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/effect"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/pixel/tone"
	"github.com/easel/easel/internal/typeset"
)

// Summary is a document in a list.
type Summary struct {
	ID   string `json:"document"`
	Host string `json:"host"`
	Name string `json:"name"`
	// Path is the file that the document was opened from.
	Path     string `json:"path,omitempty"`
	Width    int    `json:"width"`
	Height   int    `json:"height"`
	Modified bool   `json:"modified"`
	// OpenedByUser is true if a person opened the document in its app, and Active if it is known to be in front there.
	OpenedByUser bool `json:"opened_by_user,omitempty"`
	Active       bool `json:"active,omitempty"`
	// Recovery is a file in the state folder that holds the document's unsaved work.
	Recovery string `json:"recovery,omitempty"`
	// Problem says why the document cannot be used.
	Problem string `json:"problem,omitempty"`
}

// Document is a document's whole state, apart from its pixels.
type Document struct {
	Summary
	Depth pixel.Depth
	Gray  bool
	// Profile is nil for an untagged document, which is taken as sRGB.
	Profile *icc.Profile
	// Selection bounds the selected pixels, and is nil when none are.
	Selection *Rect
	// Channels are the names of the saved selections.
	Channels []string
	// Content is the format of the file that was opened, if the host knows it.
	Content codec.Format
	// Approximate is true if the composite lacks something that is Unrendered.
	Approximate bool
	// Layers are top first.
	Layers []*Layer
}

// Bounds is the canvas.
func (d *Document) Bounds() image.Rectangle { return image.Rect(0, 0, d.Width, d.Height) }

// All yields every layer from the top down, each group before its contents.
func (d *Document) All() iter.Seq[*Layer] { return Walk(d.Layers) }

// Walk yields the layers and their contents, each group first.
func Walk(layers []*Layer) iter.Seq[*Layer] {
	return func(yield func(*Layer) bool) { walk(layers, yield) }
}

func walk(layers []*Layer, yield func(*Layer) bool) bool {
	return !slices.ContainsFunc(layers, func(l *Layer) bool { return !yield(l) || !walk(l.Layers, yield) })
}

// LayerID is a layer's handle: its document's handle, a dot, and a number that is never reused.
type LayerID string

// Document returns the document part of what may be a layer's handle, or "".
func (id LayerID) Document() string {
	document, number, _ := strings.Cut(string(id), ".")
	if number == "" || strings.Trim(number, "0123456789") != "" {
		return ""
	}
	return document
}

// LayerKind is what a layer holds.
type LayerKind string

// The kinds of layer.
const (
	PixelLayer      LayerKind = "pixel"
	GroupLayer      LayerKind = "group"
	AdjustmentLayer LayerKind = "adjustment"
	TextLayer       LayerKind = "text"
)

// The kinds that only come from Photoshop. They are drawn from pixels that Photoshop made, and can be moved, masked,
// blended and styled, but their pixels can be changed only after Rasterize.
const (
	// FillLayer is a colour, gradient or pattern all over the canvas, and ShapeLayer is one within a path.
	FillLayer          LayerKind = "fill"
	ShapeLayer         LayerKind = "shape"
	SmartObjectLayer   LayerKind = "smart_object"
	PhotoshopTextLayer LayerKind = "photoshop_text"
)

// Foreign reports whether the kind is one that only comes from Photoshop.
func (k LayerKind) Foreign() bool {
	return k == FillLayer || k == ShapeLayer || k == SmartObjectLayer || k == PhotoshopTextLayer
}

// Properties are what every layer has.
type Properties struct {
	Name    string     `json:"name"`
	Kind    LayerKind  `json:"kind"`
	Visible bool       `json:"visible"`
	Opacity float64    `json:"opacity"`
	Blend   blend.Mode `json:"blend"`
	// Clipped confines the layer to the nearest unclipped layer below it, its base.
	Clipped bool `json:"clipped,omitempty"`
}

// Layer is a layer as callers see it.
type Layer struct {
	ID LayerID `json:"layer"`
	Properties
	Selected bool `json:"selected,omitempty"`
	// Bounds is nil for a layer without pixels. It may reach past the canvas.
	Bounds     *Rect            `json:"bounds,omitempty"`
	Mask       *Mask            `json:"mask,omitempty"`
	Adjustment *tone.Adjustment `json:"adjustment,omitempty"`
	Text       *Text            `json:"text,omitempty"`
	// Words are what a PhotoshopTextLayer says, if that is known.
	Words string `json:"words,omitempty"`
	// Fill is the fill opacity, and is nil when that is 100.
	Fill       *float64 `json:"fill,omitempty"`
	VectorMask *Mask    `json:"vector_mask,omitempty"`
	// Style's colours are in the document's colour space.
	Style *effect.Style `json:"style,omitempty"`
	// Unrendered names what the layer has that the host keeps but cannot draw.
	Unrendered []string `json:"unrendered,omitempty"`
	// Filters are in the order in which they act.
	Filters []LiveFilter `json:"filters,omitempty"`
	// Editable is false where an app had to bake a filter, and true where it kept one live.
	Editable *bool    `json:"editable,omitempty"`
	Layers   []*Layer `json:"layers,omitzero"`
}

// LiveFilter is an effect that an app draws over a layer's unchanged pixels.
type LiveFilter struct {
	Name      string `json:"name"`
	Operation string `json:"operation"`
	Visible   bool   `json:"visible"`
}

// Mask describes a layer's mask.
type Mask struct {
	Enabled bool `json:"enabled"`
}

// Rect is a rectangle as callers write it.
type Rect struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

// RectOf returns nil for an empty rectangle.
func RectOf(r image.Rectangle) *Rect {
	if r.Empty() {
		return nil
	}
	return &Rect{r.Min.X, r.Min.Y, r.Dx(), r.Dy()}
}

// Rectangle is the inverse of RectOf.
func (r *Rect) Rectangle() image.Rectangle {
	if r == nil {
		return image.Rectangle{}
	}
	return image.Rect(r.X, r.Y, r.X+r.Width, r.Y+r.Height)
}

// Text is what a text layer says, and where.
type Text struct {
	typeset.Text
	// Face is the font that the host really used.
	Face  string `json:"face"`
	Color Color  `json:"color"`
	// X and Y are where the layout's origin lies.
	X float64 `json:"x"`
	Y float64 `json:"y"`
	// Transform is the A, B, C and D of a matrix that turns, mirrors or squeezes the text. Zero means none.
	Transform [4]float64 `json:"transform,omitzero"`
}

// Matrix maps the text's layout onto the canvas.
func (t Text) Matrix() pixel.Matrix {
	if t.Transform == [4]float64{} {
		return pixel.Translation(t.X, t.Y)
	}
	return pixel.Matrix{A: t.Transform[0], B: t.Transform[1], C: t.Transform[2], D: t.Transform[3], X: t.X, Y: t.Y}
}

// Transformed folds any scaling into the font size, so that the size that callers read is the size that they see.
func (t Text) Transformed(by pixel.Matrix) Text {
	tidy := func(v float64) float64 { return pixel.Rounded(v, 6) }
	m := t.Matrix().Then(by)
	scale := math.Sqrt(math.Abs(by.Determinant()))
	t.Size, t.LetterSpacing, t.Width = tidy(t.Size*scale), tidy(t.LetterSpacing*scale), tidy(t.Width*scale)
	t.X, t.Y = tidy(m.X), tidy(m.Y)
	t.Transform = [4]float64{tidy(m.A / scale), tidy(m.B / scale), tidy(m.C / scale), tidy(m.D / scale)}
	if t.Transform == [4]float64{1, 0, 0, 1} {
		t.Transform = [4]float64{}
	}
	return t
}
