package canvas

import (
	"context"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/filter"
)

func (e *editor) filter(ctx context.Context, layer *scene.Layer, f filter.Filter) error {
	bounds, selection := layer.Pixels.Bounds(), e.next.Selection
	if bounds.Empty() {
		return nil
	}
	repeat, area := host.Filter{Filter: f}.Spread(bounds, e.next.Bounds())
	if selection.Raster != nil {
		area = area.Intersect(selection.Bounds())
	}
	if area.Empty() {
		return nil
	}
	if err := e.room(area.Union(bounds).Size(), e.next.Layout()); err != nil {
		return err
	}
	original, err := layer.Pixels.Image(ctx)
	if err != nil {
		return err
	}
	src := host.Surround(original, repeat, false)
	filtered, err := f.Apply(ctx, src, area)
	if err == nil && selection.Raster != nil {
		var amount *pixel.Image
		if amount, err = selection.Image(ctx); err == nil {
			filtered, err = host.WithinSelection(ctx, original, filtered, src.Layout(), amount)
		}
	}
	if err == nil && !filtered.Equal(original) {
		layer.Pixels, err = e.keepOccupied(ctx, filtered, bounds)
	}
	return err
}
