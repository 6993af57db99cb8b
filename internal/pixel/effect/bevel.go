package effect

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
)

// Form is the profile of a bevel.
type Form string

// The forms.
const (
	// InnerBevel slopes within the layer.
	InnerBevel Form = "inner_bevel"
	// Emboss slopes on both sides of the layer's edge.
	Emboss Form = "emboss"
	// PillowEmboss slopes down to the edge from both sides.
	PillowEmboss Form = "pillow_emboss"
)

// Relief is the settings of a smooth bevel with a depth of 100%.
type Relief struct {
	Form Form `json:"form"`
	// Down sinks the layer instead of raising it.
	Down bool `json:"down,omitempty"`
	// Altitude is the height of the light, from 0 to 90 degrees.
	Altitude     float64    `json:"altitude"`
	ShadeColor   [3]float32 `json:"shade_color"`
	ShadeBlend   blend.Mode `json:"shade_blend"`
	ShadeOpacity float64    `json:"shade_opacity"`
}

func (r *Relief) check() error {
	switch {
	case r == nil:
		return errors.New("a bevel without its settings")
	case !slices.Contains([]Form{InnerBevel, Emboss, PillowEmboss}, r.Form):
		return fmt.Errorf("a bevel of the form %q", r.Form)
	case !drawable(r.ShadeBlend) || !within(r.ShadeOpacity, 100) || !within(r.Altitude, 90):
		return fmt.Errorf("a bevel with altitude %g and a %q shade of opacity %g", r.Altitude, r.ShadeBlend, r.ShadeOpacity)
	}
	return nil
}

// slopeWidth is how far a bevel's slope reaches from the edge, and also how high it rises.
func (e Effect) slopeWidth() float64 {
	if e.Relief.Form == InnerBevel {
		return e.Size
	}
	return math.Ceil(e.Size / 2)
}

// bevel lights the blurred shape as a landscape, and returns the shade and the highlight.
func (s Subject) bevel(ctx context.Context, e Effect) ([]coat, error) {
	width := e.slopeWidth()
	heights, err := blurred(ctx, s.Shape, width*s.scale(), pixel.Identity, s.around(width, image.Point{}).Inset(-1))
	if err != nil {
		return nil, err
	}
	rise := width * s.scale()
	if e.Relief.Down {
		rise = -rise
	}
	outerRise := rise
	if e.Relief.Form == PillowEmboss {
		outerRise = -rise
	}
	shade := Effect{Kind: Bevel, Color: e.Relief.ShadeColor, Blend: e.Relief.ShadeBlend, Opacity: e.Relief.ShadeOpacity}
	coats := []coat{{Effect: shade}, {Effect: e}}
	for i := range coats {
		c, highlight := &coats[i], i == 1
		c.paint = solid(c.Color, s.Layout)
		if c.inner, err = pixel.Render(ctx, e.lit(heights, rise, highlight), s.around(0, image.Point{})); err != nil {
			return nil, err
		}
		if e.Relief.Form != InnerBevel {
			if c.outer, err = pixel.Render(ctx, e.lit(heights, outerRise, highlight), s.around(width, image.Point{})); err != nil {
				return nil, err
			}
		}
	}
	return coats, nil
}

// lit returns how much more light each pixel gets than level ground, or how much less, from 0 to 1.
func (e Effect) lit(heights *pixel.Image, rise float64, highlight bool) pixel.Source {
	sin, cos := math.Sincos(e.Angle * math.Pi / 180)
	level, sideways := math.Sincos(e.Relief.Altitude * math.Pi / 180)
	gain := -1 / max(level, 1e-6)
	if highlight {
		gain = 1 / max(1-level, 1e-6)
	}
	// The light fades out in the last pixel at the foot of the slope, whose height falls with the width squared.
	foot := float32(3 * max(rise*rise, 1))
	return nearby(heights, 1, func(dst *pixel.Block) {
		around := read(heights, dst.Rect.Inset(-1))
		defer around.Release()
		for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
			above, here, below, row := around.Row(0, y-1), around.Row(0, y), around.Row(0, y+1), dst.Row(0, y)
			for x := range row {
				dx := float64((above[x+2]-above[x])+(here[x+2]-here[x])+(below[x+2]-below[x])) * rise / 6
				dy := float64((below[x]-above[x])+(below[x+1]-above[x+1])+(below[x+2]-above[x+2])) * rise / 6
				light := (level + sideways*(dy*sin-dx*cos)) / math.Sqrt(1+dx*dx+dy*dy)
				row[x] = min(float32((light-level)*gain), 1) * min(here[x+1]*foot, 1)
			}
		}
	})
}
