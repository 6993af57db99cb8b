// Package effect draws Photoshop's layer styles: shadows, glows, overlays, satin, strokes and bevels. Settings
// are in the units of Photoshop's dialogs.
package effect

import (
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/gradient"
	"github.com/easel/easel/internal/pixel/pattern"
	"github.com/easel/easel/internal/pixel/tone"
)

// Kind names an effect.
type Kind string

// The kinds.
const (
	DropShadow      Kind = "drop_shadow"
	OuterGlow       Kind = "outer_glow"
	PatternOverlay  Kind = "pattern_overlay"
	GradientOverlay Kind = "gradient_overlay"
	ColorOverlay    Kind = "color_overlay"
	Satin           Kind = "satin"
	InnerGlow       Kind = "inner_glow"
	InnerShadow     Kind = "inner_shadow"
	Stroke          Kind = "stroke"
	Bevel           Kind = "bevel"
)

// stacking lists the kinds from the bottom up.
var stacking = []Kind{DropShadow, OuterGlow, PatternOverlay, GradientOverlay, ColorOverlay, Satin, InnerGlow, InnerShadow, Stroke, Bevel}

// Position says on which side of the layer's edge a stroke lies. The zero value acts as Outside.
type Position string

// The positions.
const (
	Outside Position = "outside"
	Inside  Position = "inside"
	Center  Position = "center"
)

// The largest settings, in pixels. They are Photoshop's.
const (
	MaxSize     = 250
	MaxDistance = 30000
)

// Effect is a kind and its settings. Settings of other kinds are ignored.
type Effect struct {
	Kind  Kind       `json:"kind"`
	Blend blend.Mode `json:"blend"`
	// Opacity runs from 0 to 100.
	Opacity float64 `json:"opacity"`
	// Color is red, green and blue from 0 to 1, in the picture's encoding. A grey picture uses the red.
	Color [3]float32 `json:"color"`
	// Gradient or Pattern takes the place of Color in an overlay or a stroke. An outer glow may have a Gradient
	// too, which runs from its strongest part to its faintest.
	Gradient *gradient.Fill `json:"gradient,omitempty"`
	Pattern  *pattern.Fill  `json:"pattern,omitempty"`
	// Unaligned ties the gradient or pattern to the canvas instead of the layer.
	Unaligned bool `json:"unaligned,omitempty"`

	// Size is the width of a stroke, or how far a shadow, glow or bevel reaches from the edge.
	Size float64 `json:"size,omitempty"`
	// Spread, which Photoshop calls choke on the inside, is the percentage of Size that is solid and not blurred.
	Spread float64 `json:"spread,omitempty"`
	// Angle is where the light of a shadow or bevel comes from, in degrees anticlockwise from the right.
	Angle    float64 `json:"angle,omitempty"`
	Distance float64 `json:"distance,omitempty"`
	// Contour is a smooth curve that reshapes the fade of a shadow or glow.
	Contour []tone.Point `json:"contour,omitempty"`
	// Antialiased smooths the steep parts of a contour.
	Antialiased bool `json:"antialiased,omitempty"`
	// Range is the percentage of a glow's fade at which it reaches full strength. Zero means 50.
	Range float64 `json:"range,omitempty"`
	// ShowsThrough lets a drop shadow be seen through the layer's fill. Otherwise the layer knocks it out.
	ShowsThrough bool `json:"shows_through,omitempty"`
	// FromCenter makes an inner glow fade towards the edge.
	FromCenter bool `json:"from_center,omitempty"`
	// Inverted swaps where a satin shows and where it does not.
	Inverted bool `json:"inverted,omitempty"`

	Position Position `json:"position,omitempty"`
	// Overprint blends a stroke with the layer. Otherwise it takes the layer's place and blends with the backdrop.
	Overprint bool `json:"overprint,omitempty"`

	// Relief belongs to a bevel, whose highlight has the Color, Blend and Opacity.
	Relief *Relief `json:"relief,omitempty"`
}

// Style is the effects of one layer.
type Style struct {
	// Effects stack by kind. Of several of one kind, the first is on top.
	Effects []Effect `json:"effects,omitempty"`
	// InteriorAsGroup makes overlays, satin and inner glows part of the layer's content, so that its fill opacity and
	// blend mode apply to them.
	InteriorAsGroup bool `json:"interior_as_group,omitempty"`
}

// Unsupported names the settings that cannot be drawn as Photoshop does.
func (s Style) Unsupported() []string {
	var names []string
	for _, e := range s.Effects {
		if err := e.check(); err != nil {
			names = append(names, err.Error())
		}
		if e.Gradient != nil {
			names = append(names, e.Gradient.Unsupported()...)
		}
		if e.Pattern != nil {
			names = append(names, e.Pattern.Unsupported()...)
		}
	}
	return names
}

// check names a setting with which the effect cannot be drawn at all.
func (e Effect) check() error {
	switch {
	case !slices.Contains(stacking, e.Kind):
		return fmt.Errorf("the effect %q", e.Kind)
	case !drawable(e.Blend):
		return fmt.Errorf("a %s with the blend mode %q", e.Kind, e.Blend)
	case !within(e.Size, MaxSize) || !within(e.Distance, MaxDistance):
		return fmt.Errorf("a %s of size %g at distance %g", e.Kind, e.Size, e.Distance)
	case !within(e.Opacity, 100) || !within(e.Spread, 100) || !within(e.Range, 100) || !within(math.Abs(e.Angle), 360):
		return fmt.Errorf("a %s with opacity %g, spread %g, range %g and angle %g", e.Kind, e.Opacity, e.Spread, e.Range, e.Angle)
	case e.Contour != nil && e.contour().Validate() != nil:
		return fmt.Errorf("a %s with the contour %v", e.Kind, e.Contour)
	case e.Kind == InnerGlow && e.Gradient != nil:
		return fmt.Errorf("an %s with a gradient", e.Kind)
	case e.Kind == Bevel:
		return e.Relief.check()
	}
	return nil
}

func within(v, most float64) bool { return v >= 0 && v <= most }

func drawable(mode blend.Mode) bool {
	return slices.Contains(blend.Modes, mode) && mode != blend.PassThrough
}

func (e Effect) contour() tone.Adjustment {
	return tone.Adjustment{Kind: tone.Curves, Curves: map[tone.Channel][]tone.Point{tone.Composite: e.Contour}}
}

func (e Effect) glow() bool { return e.Kind == OuterGlow || e.Kind == InnerGlow }

func (e Effect) below() bool { return e.Kind == DropShadow || e.Kind == OuterGlow }

// Reach is how many pixels past a layer's content its style may show.
func (s Style) Reach() int {
	reach := 0.0
	for _, e := range s.Effects {
		switch {
		case e.below():
			offset := e.offset()
			reach = max(reach, e.Size+float64(max(offset.X, -offset.X, offset.Y, -offset.Y)))
		case e.Kind == Stroke:
			outer, _ := e.widths()
			reach = max(reach, outer)
		case e.Kind == Bevel && e.Relief != nil && e.Relief.Form != InnerBevel:
			reach = max(reach, e.slopeWidth())
		}
	}
	return int(math.Ceil(reach))
}

// Mapped returns the style of a layer that m has mapped. As in Photoshop, lengths scale up to their limits, and
// light and gradients keep their direction.
func (s Style) Mapped(m pixel.Matrix) Style {
	factor := math.Sqrt(math.Abs(m.Determinant()))
	s.Effects = slices.Clone(s.Effects)
	for i := range s.Effects {
		e := &s.Effects[i]
		e.Size, e.Distance = min(e.Size*factor, MaxSize), min(e.Distance*factor, MaxDistance)
		if e.Pattern != nil && !e.Unaligned {
			e.Pattern = new(e.Pattern.Mapped(m))
		}
	}
	return s
}

// offset is how far a shadow or satin falls, which Photoshop rounds to whole pixels.
func (e Effect) offset() image.Point {
	if e.Kind != DropShadow && e.Kind != InnerShadow && e.Kind != Satin {
		return image.Point{}
	}
	sin, cos := math.Sincos(e.Angle * math.Pi / 180)
	return image.Pt(int(math.Round(-cos*e.Distance)), int(math.Round(sin*e.Distance)))
}

// widths returns how far a stroke reaches to each side of the edge.
func (e Effect) widths() (outer, inner float64) {
	switch e.Position {
	case Inside:
		return 0, e.Size
	case Center:
		return e.Size / 2, e.Size / 2
	default:
		return e.Size, 0
	}
}
