package effect

import (
	"context"
	"image"
	"math"
	"slices"
	"sync"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
	"github.com/easel/easel/internal/pixel/resample"
)

// reshaped returns the mask with its samples changed one by one.
func reshaped(mask pixel.Source, change func(samples []float32)) pixel.Source {
	return pixel.WithHints(pixel.Func(mask.Layout(), func(dst *pixel.Block) {
		mask.Read(dst)
		change(dst.Color[0])
	}), pixel.HintsOf(mask))
}

// nearby returns a mask whose pixels are computed from those of another that are within reach.
func nearby(mask pixel.Source, reach int, read func(dst *pixel.Block)) pixel.Source {
	hints := pixel.HintsOf(mask)
	return pixel.WithHints(pixel.Func(mask.Layout(), read), pixel.Hints{
		Core: hints.Core.Inset(-reach),
		Flat: func(rect image.Rectangle) bool { return hints.Flat(rect.Inset(-reach)) },
	})
}

func invert(samples []float32) { kernel.MultiplyAdd(samples, -1, 1) }

// blurred returns the part rect of a mask, moved and then blurred along each axis with a tent of the radius.
func blurred(ctx context.Context, mask pixel.Source, radius float64, move pixel.Matrix, rect image.Rectangle) (*pixel.Image, error) {
	// A blur is smooth enough to be computed at this many points in a radius and joined by a spline, which
	// keeps the cost of a pixel from growing with the radius.
	const points = 16
	if radius < 2*points {
		return tent(radius).Scale(ctx, mask, move, rect)
	}
	step := radius / points
	shrink := pixel.Scaling(1/step, 1/step)
	coarse, err := tent(math.Sqrt(points*points-6*splineVariance)).Stage(ctx, mask, move.Then(shrink), shrink.Cover(rect).Inset(-3))
	if err != nil {
		return nil, err
	}
	return spline.Scale(ctx, coarse, shrink.Inverse(), rect)
}

// spline is the quadratic B-spline. Unlike straight lines, it leaves no facets for a bevel's light to show.
var spline = resample.Filter{Radius: 1.5, Weight: func(distance float64) float64 {
	if distance < 0.5 {
		return 0.75 - distance*distance
	}
	return (1.5 - distance) * (1.5 - distance) / 2
}}

// splineVariance is how much the spline blurs. A tent's variance is a sixth of its radius squared.
const splineVariance = 0.25

func tent(radius float64) resample.Filter {
	radius = max(radius, 1)
	return resample.Filter{Radius: radius, Weight: func(distance float64) float64 { return radius - distance }}
}

// Distances are in fixed point. Photoshop measures them along steps to the eight neighbours and knight's moves,
// so the corner of a wide stroke is part of a polygon with 16 sides.
const (
	straight = 1 << 16
	diagonal = 92682  // √2
	knight   = 146543 // √5
	nowhere  = 1 << 30
)

var distanceBuffers = sync.Pool{New: func() any { return new([]int32) }}

// grown returns the mask with its edge moved outwards. Any pixel above zero is part of the shape, with the edge
// as far into it as it is covered.
func grown(mask pixel.Source, by float64) pixel.Source {
	reach := int(math.Ceil(by))
	return nearby(mask, reach, func(dst *pixel.Block) {
		// The two outermost pixels only give each step somewhere to land.
		area := dst.Rect.Inset(-reach - 2)
		buffer := distanceBuffers.Get().(*[]int32)
		defer distanceBuffers.Put(buffer)
		width, count := area.Dx(), area.Dx()*area.Dy()
		*buffer = slices.Grow((*buffer)[:0], count)
		distances := (*buffer)[:count]
		seed(distances, mask, area)
		sweep(distances, width)
		slices.Reverse(distances)
		sweep(distances, width)
		for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
			first := count - 1 - (y-area.Min.Y)*width - reach - 2
			row, limit := dst.Row(0, y), int32((by+1)*straight)
			for x := range row {
				row[x] = float32(min(max(limit-distances[first-x], 0), straight)) / straight
			}
		}
	})
}

func seed(distances []int32, mask pixel.Source, area image.Rectangle) {
	block := pixel.NewBlock(area, mask.Layout())
	defer block.Release()
	mask.Read(block)
	for i, covered := range block.Color[0] {
		distances[i] = nowhere
		// Less than half a 16-bit level is only rounding.
		if covered > 0.5/straight && !isSpeck(block.Color[0], i, area.Dx()) {
			distances[i] = int32((1 - covered) * straight)
		}
	}
}

// isSpeck reports a faint pixel with nothing stronger beside it. Resampling leaves those near an edge, and each would
// put a knob on a stroke.
func isSpeck(samples []float32, i, width int) bool {
	const faint = 2.5 / 255
	if samples[i] > faint {
		return false
	}
	for _, row := range [...]int{i - width, i, i + width} {
		for at := max(row-1, 0); at <= min(row+1, len(samples)-1); at++ {
			if samples[at] > faint {
				return false
			}
		}
	}
	return true
}

// sweep shortens each distance by way of the pixels that come before it.
func sweep(distances []int32, width int) {
	for start := 2 * width; start < len(distances); start += width {
		far, near, row := distances[start-2*width:][:width], distances[start-width:][:width], distances[start:][:width]
		for x := 2; x < width-2; x++ {
			if row[x] > straight {
				row[x] = min(row[x], min(row[x-1], near[x])+straight, min(near[x-1], near[x+1])+diagonal,
					min(near[x-2], near[x+2], far[x-1], far[x+1])+knight)
			}
		}
	}
}
