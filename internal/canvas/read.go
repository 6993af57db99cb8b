package canvas

import (
	"cmp"
	"context"
	"image"
	"math/bits"
	"slices"

	"github.com/easel/easel/internal/canvas/render"
	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
)

func (s *session) Read(ctx context.Context, view host.View) (*pixel.Image, error) {
	if view.StepsBack > 0 {
		return s.readPast(ctx, view)
	}
	frame, size, err := s.frameFor(view)
	if err != nil {
		return nil, err
	}
	if view.Draft && view.Subject == host.Composite && s.scene.Stored.Raster == nil {
		return frame.Preview(ctx, size)
	}
	if view.Draft && view.Subject == host.LayerAlone {
		layers, err := s.alone(view.Layer)
		if err != nil {
			return nil, err
		}
		return frame.Draft(ctx, layers, size)
	}
	src, err := s.subject(ctx, frame, view)
	if err != nil {
		return nil, err
	}
	return frame.Fit(ctx, src, size)
}

// Stream implements host.Streamer. It stores a picture that is scaled, and one whose alpha may turn out to be opaque.
func (s *session) Stream(ctx context.Context, view host.View) (pixel.Source, image.Rectangle, error) {
	frame, size, err := s.frameFor(view)
	if err != nil {
		return nil, image.Rectangle{}, err
	}
	src, err := s.subject(ctx, frame, view)
	if err != nil || size == view.Region.Size() && !src.Layout().Alpha {
		return src, view.Region, err
	}
	m, err := frame.Fit(ctx, src, size)
	return m, image.Rectangle{Max: size}, err
}

// frameFor also returns the size of the view's picture, and claims memory for it.
func (s *session) frameFor(view host.View) (render.Frame, image.Point, error) {
	region, size := view.Region, cmp.Or(view.Size, view.Region.Size())
	frame, err := s.frame(s.scene, region)
	if err != nil {
		return frame, size, err
	}
	frame.Depth, frame.Approximate, frame.Sparing = cmp.Or(view.Depth, s.scene.Depth), view.Draft || view.Approximate, true
	if stored := view.Subject == host.Composite && s.scene.Stored.Raster != nil; view.Draft && (stored || !needsFullSize(s.scene.Layers)) {
		frame.Level = levelFor(min(region.Dx()/size.X, region.Dy()/size.Y))
	}
	return frame, size, s.makeRoom(0, size, pixel.Layout{Depth: frame.Depth, Gray: s.scene.Gray, Alpha: true})
}

// levelFor is the smallest level that is still at least as large as a view that shrinks by the factor.
func levelFor(factor int) int { return bits.Len(uint(max(factor, 1))) - 1 }

// prepareDrafts shrinks a file's layers for the usual preview. Its own picture is shown until the first edit, which
// would otherwise have to wait for that.
func (s *session) prepareDrafts(ctx context.Context) error {
	const usualSize = 1024
	frame, err := s.frame(s.scene, s.scene.Bounds())
	frame.Level, frame.Approximate = levelFor(max(s.scene.Size.X, s.scene.Size.Y)/usualSize), true
	if err == nil && frame.Level > 0 && s.scene.Stored.Raster != nil {
		_, err = frame.Stack(ctx, s.scene.Layers)
	}
	return err
}

func (s *session) subject(ctx context.Context, frame render.Frame, view host.View) (pixel.Source, error) {
	switch view.Subject {
	case host.Composite:
		return frame.Picture(ctx)
	case host.Channel:
		return s.channel(ctx, frame, view.Channel)
	case host.Selection:
		return frame.Mask(ctx, scene.Mask{Pixels: s.scene.Selection})
	}
	layers, err := s.alone(view.Layer)
	if err != nil {
		return nil, err
	}
	layer := layers[len(layers)-1]
	switch view.Subject {
	case host.LayerMask:
		return frame.Mask(ctx, layer.Mask)
	case host.LayerContent:
		return frame.Stack(ctx, []*scene.Layer{bare(layer)})
	case host.LayerAlpha:
		content, err := frame.Stack(ctx, []*scene.Layer{bare(layer)})
		if err != nil {
			return nil, err
		}
		return host.AlphaOf(content), nil
	}
	return frame.Stack(ctx, layers)
}

// alone returns the layers that are clipped to one, and last a visible copy of it.
func (s *session) alone(id host.LayerID) ([]*scene.Layer, error) {
	siblings, index := scene.Locate(s.scene.Layers, s.number(id))
	if siblings == nil {
		return nil, s.noLayer(id)
	}
	layer, top := *siblings[index], index
	for top > 0 && !layer.Clipped && siblings[top-1].Clipped {
		top--
	}
	layer.Visible = true
	return append(slices.Clone(siblings[top:index]), &layer), nil
}
