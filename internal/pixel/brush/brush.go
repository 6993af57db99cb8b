// Package brush draws dabs: round marks with a soft or hard edge.
package brush

import (
	"image"
	"math"
	"slices"

	"github.com/easel/easel/internal/pixel"
)

// Dab is one touch of a brush.
type Dab struct {
	X, Y, Radius float64
	// Strength is the cover at the centre, from 0 to 1.
	Strength float64
	// Hardness is the share of the radius, from 0 to 1, that has the full strength.
	Hardness float64
}

// Bounds holds the pixels that the dab touches.
func (d Dab) Bounds() image.Rectangle {
	return pixel.Touched(d.X-d.Radius, d.Y-d.Radius, d.X+d.Radius, d.Y+d.Radius)
}

// Mask returns how much the dabs cover, and the bounds of that. Where they overlap, they build up as paint does.
func Mask(dabs []Dab, depth pixel.Depth) (pixel.Source, image.Rectangle) {
	var bounds image.Rectangle
	for _, dab := range dabs {
		bounds = bounds.Union(dab.Bounds())
	}
	read := func(dst *pixel.Block) {
		dst.Clear()
		for _, dab := range dabs {
			dab.draw(dst)
		}
	}
	untouched := func(rect image.Rectangle) bool {
		return !slices.ContainsFunc(dabs, func(d Dab) bool { return d.Bounds().Overlaps(rect) })
	}
	return pixel.WithHints(pixel.Func(pixel.MaskLayout(depth), read), pixel.Hints{Core: bounds.Inset(-1), Flat: untouched}), bounds
}

func (d Dab) draw(dst *pixel.Block) {
	// Even the hardest edge fades over one pixel, so that it is not jagged.
	fade := max(d.Radius*(1-d.Hardness), 1)
	outer := min(d.Radius*d.Hardness+fade, d.Radius+0.5)
	rect := d.Bounds().Intersect(dst.Rect)
	for y := rect.Min.Y; y < rect.Max.Y; y++ {
		row, dy := dst.Span(0, rect.Min.X, rect.Max.X, y), float64(y)+0.5-d.Y
		for i, covered := range row {
			dx := float64(rect.Min.X+i) + 0.5 - d.X
			if t := (outer - math.Sqrt(dx*dx+dy*dy)) / fade; t >= 1 {
				row[i] += (1 - covered) * float32(d.Strength)
			} else if t > 0 {
				row[i] += (1 - covered) * float32(d.Strength*t*t*(3-2*t))
			}
		}
	}
}
