package vision

import (
	"context"
	"image"
	"sync/atomic"

	"github.com/easel/easel/internal/pixel"
)

// Tally counts a mask's pixels.
type Tally struct {
	// Area is the sum of their coverage.
	Area int64
	// Shown are covered at all, and Partial are covered but not wholly.
	Shown, Partial int64
}

// Count tallies a mask.
func Count(ctx context.Context, mask *pixel.Image) (Tally, error) {
	const exact = 1<<16 - 1
	var area, shown, partial atomic.Int64
	bounds, flat := mask.Bounds(), pixel.HintsOf(mask).Flat
	across := (bounds.Dx() + pixel.TileSize - 1) / pixel.TileSize
	err := pixel.Parallel(ctx, len(mask.Tiles()[0]), func(n int) error {
		rect := image.Rect(0, 0, pixel.TileSize, pixel.TileSize).Add(image.Pt(n%across, n/across).Mul(pixel.TileSize)).Add(bounds.Min).Intersect(bounds)
		each := int64(1)
		if flat(rect) {
			each, rect.Max = int64(rect.Dx()*rect.Dy()), rect.Min.Add(image.Pt(1, 1))
		}
		block := pixel.NewBlock(rect, mask.Layout())
		defer block.Release()
		mask.Read(block)
		var t Tally
		for _, v := range block.Color[0] {
			if sample := int64(v*exact + 0.5); sample > 0 {
				t.Area, t.Shown = t.Area+sample, t.Shown+1
				if sample < exact {
					t.Partial++
				}
			}
		}
		area.Add(t.Area * each)
		shown.Add(t.Shown * each)
		partial.Add(t.Partial * each)
		return nil
	})
	return Tally{(area.Load() + exact/2) / exact, shown.Load(), partial.Load()}, err
}

// Union covers each pixel as much as the mask that covers it most.
func Union(ctx context.Context, masks ...*pixel.Image) (*pixel.Image, error) {
	if len(masks) == 1 {
		return masks[0], nil
	}
	var area image.Rectangle
	for _, mask := range masks {
		area = area.Union(mask.Bounds())
	}
	return combine(ctx, masks, area, func(a, b float32) float32 { return max(a, b) })
}

// Overlap returns the area that two masks share.
func Overlap(ctx context.Context, a, b *pixel.Image) (int64, error) {
	shared, err := combine(ctx, []*pixel.Image{a, b}, a.Bounds().Intersect(b.Bounds()), func(a, b float32) float32 { return min(a, b) })
	if err != nil {
		return 0, err
	}
	tally, err := Count(ctx, shared)
	return tally.Area, err
}

func combine(ctx context.Context, masks []*pixel.Image, area image.Rectangle, join func(a, b float32) float32) (*pixel.Image, error) {
	return pixel.Render(ctx, pixel.Func(masks[0].Layout(), func(dst *pixel.Block) {
		other := pixel.NewBlock(dst.Rect, masks[0].Layout())
		defer other.Release()
		masks[0].Read(dst)
		for _, mask := range masks[1:] {
			if mask.Bounds().Overlaps(dst.Rect) {
				mask.Read(other)
				for i, v := range other.Color[0] {
					dst.Color[0][i] = join(dst.Color[0][i], v)
				}
			}
		}
	}), area)
}
