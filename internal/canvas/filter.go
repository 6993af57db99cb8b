package canvas

import (
	"context"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/filter"
)

func (e *editor) filter(ctx context.Context, layer *scene.Layer, f filter.Filter) error {
	bounds, selection := layer.Pixels.Bounds(), e.next.Selection
	if bounds.Empty() {
		return nil
	}
	repeat := pixel.SidesReaching(bounds, e.next.Bounds())
	area := spread(bounds, f.Growth(), repeat)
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
	src := scene.Surround(original, repeat, false)
	filtered, err := f.Apply(ctx, src, area)
	if err == nil && selection.Raster != nil {
		filtered, err = withinSelection(ctx, original, filtered, src.Layout(), selection)
	}
	if err == nil && !filtered.Equal(original) {
		layer.Pixels, err = e.keepOccupied(ctx, filtered, bounds)
	}
	return err
}
