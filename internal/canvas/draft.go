package canvas

import (
	"image"
	"math"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/tone"
)

// needsFullSize reports whether shrinking the layers first would show another picture than shrinking their composite.
// Steep levels, for one, make fine print solid black, but wipe out the grey that it averages to.
func needsFullSize(layers []*scene.Layer) bool {
	for _, l := range layers {
		if !l.Visible {
			continue
		}
		switch l.Blend {
		case blend.Dissolve, blend.HardMix, blend.Difference:
			return true
		}
		if l.Adjustment != nil && bend(*l.Adjustment)*l.Opacity/100 > toleratedBend || needsFullSize(l.Children) {
			return true
		}
	}
	return false
}

// toleratedBend lets the usual curves and levels through. It is the error only where tones far apart meet in a cell.
const toleratedBend = 40.0 / 255

// bend is the most that adjusting the mean of two greys differs from the mean of the two adjusted.
func bend(adjustment tone.Adjustment) float64 {
	const greys = 33
	adjust, err := adjustment.Compile(tone.Encoding{Depth: pixel.Depth8})
	if err != nil {
		return 0
	}
	ramp := pixel.NewBlock(image.Rect(0, 0, greys, 1), pixel.Layout{})
	defer ramp.Release()
	for _, plane := range ramp.Color {
		for i := range plane {
			plane[i] = float32(i) / (greys - 1)
		}
	}
	adjust(ramp.Color)
	var worst float64
	for _, plane := range ramp.Color {
		for low := range greys {
			for high := low + 2; high < greys; high += 2 {
				worst = max(worst, math.Abs(float64(plane[(low+high)/2]-(plane[low]+plane[high])/2)))
			}
		}
	}
	return worst
}
