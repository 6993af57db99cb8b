package gimp

import (
	"cmp"
	"context"
	"image"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/resample"
)

// Read fetches the region at full size and scales it as the canvas would.
func (s *session) Read(ctx context.Context, view host.View) (*pixel.Image, error) {
	if err := s.connect(ctx); err != nil {
		return nil, err
	}
	if view.StepsBack != 0 {
		return s.readPast(ctx, view)
	}
	if err := s.limits.CheckPicture(view.Region.Size(), s.live.layout()); err != nil {
		return nil, err
	}
	src, err := s.subject(ctx, view)
	if err != nil {
		return nil, err
	}
	return s.present(ctx, src, view)
}

// present gives a view its place, depth and size.
func (a *Adapter) present(ctx context.Context, src pixel.Source, view host.View) (*pixel.Image, error) {
	region, size := view.Region, cmp.Or(view.Size, view.Region.Size())
	if err := a.limits.CheckPicture(size, src.Layout()); err != nil {
		return nil, err
	}
	m, err := pixel.Render(ctx, src, region)
	if err != nil {
		return nil, err
	}
	layout := m.Layout()
	layout.Depth = cmp.Or(view.Depth, layout.Depth)
	m = m.Moved(region.Min.Mul(-1))
	if size == region.Size() {
		return pixel.Render(ctx, m.As(layout), m.Bounds())
	}
	return resample.Transform(ctx, pixel.Extend(m.As(layout), m.Bounds(), pixel.AllSides), host.Scaling(region.Size(), size), image.Rectangle{Max: size})
}

// readPast builds an earlier state from its copies, in a scratch image.
func (s *session) readPast(ctx context.Context, view host.View) (*pixel.Image, error) {
	past, back := s.before, view.StepsBack
	if past != nil && s.destination == 0 {
		back--
	}
	if back > s.rec.Applied {
		return nil, fault.New(fault.InvalidState, "cannot look %d steps back: the history has %d", view.StepsBack, s.rec.Applied+view.StepsBack-back).
			WithHint("Call history to see the steps.")
	}
	if back > 0 {
		var err error
		if past, err = s.state(s.rec.Steps[s.rec.Applied-back].From); err != nil {
			return nil, err
		}
	}
	if past = past.clone(); past.Size != s.live.Size {
		if view.Region = past.bounds(); view.Size != (image.Point{}) {
			view.Size = host.Fit(past.Size, view.Size)
		}
	}
	var b pdb.Batch
	blank := s.newImage(&b, past.Size.X, past.Size.Y, past.format)
	defer s.discard(ctx, blank)
	if err := s.gimp.Run(ctx, &b); err != nil {
		return nil, err
	}
	bench := s.bench(blank.ID(), &state{frame: past.frame})
	if err := s.instantiate(ctx, slices.Collect(walk(past.Layers)), bench.id); err != nil {
		return nil, err
	}
	if err := bench.arrange(ctx, past.Layers, nil); err != nil {
		return nil, err
	}
	m, err := bench.composite(ctx, nil, view.Region)
	if err != nil {
		return nil, err
	}
	return s.present(ctx, m, view)
}

// bench is a remote for a scratch image.
func (r *remote) bench(id pdb.ID, known *state) *remote {
	return &remote{Adapter: r.Adapter, gimp: r.gimp, info: r.info, id: id, live: known, placed: r.placed, profiled: known.format}
}

// twin is a bench with a copy of the image, whose layers go by the originals' tattoos.
func (r *remote) twin(ctx context.Context) (bench *remote, discard func(), err error) {
	var b pdb.Batch
	duplicate := scratch(&b, b.Call("gimp-image-duplicate", r.id))
	discard = func() { r.discard(ctx, duplicate) }
	defer func() {
		if err != nil {
			r.discard(ctx, duplicate)
		}
	}()
	if err := r.gimp.Run(ctx, &b); err != nil {
		return nil, nil, err
	}
	bench = r.bench(duplicate.ID(), &state{frame: r.live.frame})
	if err := bench.survey(ctx, everything); err != nil {
		return nil, nil, err
	}
	originals, twins := slices.Collect(walk(r.live.Layers)), slices.Collect(walk(bench.live.Layers))
	if len(originals) != len(twins) {
		return nil, nil, fault.New(fault.Busy, "the layers were changed in GIMP during the call").WithHint("Call again.")
	}
	q := newRounds()
	for i, twin := range twins {
		originals[i].keepMask(q, twin.item)
		twin.Tattoo, twin.Masked, twin.MaskOn = originals[i].Tattoo, originals[i].Masked, originals[i].MaskOn
	}
	return bench, discard, q.finish(ctx, r.gimp.Run)
}

// picture is composite, with baked adjustments that are true to the layers below them.
func (r *remote) picture(ctx context.Context, choose func([]*node) []*node, area image.Rectangle) (m *pixel.Image, err error) {
	err = r.upToDate(ctx, func(current *remote) (err error) {
		m, err = current.composite(ctx, choose, area)
		return err
	})
	return m, err
}

func (s *session) subject(ctx context.Context, view host.View) (pixel.Source, error) {
	switch view.Subject {
	case host.Composite:
		return s.picture(ctx, nil, view.Region)
	case host.Selection:
		return s.readChannel(ctx, 0, view.Region.Intersect(s.live.Selection.Bounds))
	case host.Channel:
		i, err := s.findChannel(view.Channel)
		if err != nil {
			return nil, err
		}
		return s.readChannel(ctx, s.live.Channels[i].Tattoo, view.Region)
	}
	n, err := s.findIn(fold(s.live.Layers), view.Layer)
	if err != nil {
		return nil, err
	}
	switch view.Subject {
	case host.LayerMask:
		m, err := s.readMask(ctx, n, view.Region)
		if err != nil {
			return nil, err
		}
		return m.source(), nil
	case host.LayerAlone:
		return s.picture(ctx, func(layers []*node) []*node { return alone(layers, n.Tattoo) }, view.Region)
	}
	content, err := s.content(ctx, n, view.Region)
	if err != nil {
		return nil, err
	}
	if view.Subject == host.LayerAlpha {
		return host.AlphaOf(content.Transparent()), nil
	}
	return content.Transparent(), nil
}

func (s *session) findChannel(name string) (int, error) {
	i := slices.IndexFunc(s.live.Channels, func(channel extra) bool { return channel.Name == name })
	if i < 0 {
		return 0, fault.New(fault.InvalidArgument, "%s has no channel %q", s.handle, name)
	}
	return i, nil
}

// alone returns a layer, shown, with those that are clipped to it.
func alone(layers []*node, tattoo int) []*node {
	siblings, index := locate(&layers, tattoo)
	n, top := (*siblings)[index], index
	for top > 0 && !n.clipped && (*siblings)[top-1].clipped {
		top--
	}
	n.Visible, n.clipped = true, false
	return (*siblings)[top : index+1]
}

// content returns a layer's pixels in an area, with its filters but without its mask or opacity.
func (r *remote) content(ctx context.Context, n *node, area image.Rectangle) (*pixel.Image, error) {
	if !n.Group && n.Filters == nil {
		return r.readLayer(ctx, n, area)
	}
	draw := r.composite
	if n.Group {
		draw = r.picture
	}
	return draw(ctx, func(layers []*node) []*node {
		bare := byTattoo(layers)[n.Tattoo]
		bare.Visible, bare.Opacity, bare.MaskOn, bare.clipped, bare.Blend = true, 100, false, false, onTones(normalMode)
		return []*node{bare}
	}, area)
}

// readLayer returns the stored pixels that a layer has in an area, at their place.
func (r *remote) readLayer(ctx context.Context, n *node, area image.Rectangle) (*pixel.Image, error) {
	layout := r.live.layout()
	layout.Alpha = n.Alpha
	return r.readPixels(ctx, new(pdb.Batch), n.item, n.Bounds.Min, area.Intersect(n.Bounds), layout)
}

// readPixels ends a batch by reading an area of the canvas from a drawable whose corner is given.
func (r *remote) readPixels(ctx context.Context, b *pdb.Batch, drawable any, corner image.Point, area image.Rectangle, layout pixel.Layout) (*pixel.Image, error) {
	if area.Empty() {
		return pixel.Solid(area, layout, pixel.Color{}), nil
	}
	if err := r.limits.CheckPicture(area.Size(), layout); err != nil {
		return nil, err
	}
	read := b.ReadPixels(drawable, area.Sub(corner), layout)
	if err := r.gimp.Run(ctx, b); err != nil {
		return nil, err
	}
	return read.Pixels().Moved(corner), nil
}

// composite is flatten for pixels that are wanted in Easel.
func (r *remote) composite(ctx context.Context, choose func([]*node) []*node, area image.Rectangle) (*pixel.Image, error) {
	drawn := area
	if choose == nil {
		drawn = r.live.bounds()
	}
	flat, err := r.flatten(ctx, choose, drawn)
	if err != nil {
		return nil, err
	}
	m, err := r.readPixels(ctx, new(pdb.Batch), flat, drawn.Min, area, r.live.layout())
	var b pdb.Batch
	b.Call("gimp-item-delete", flat)
	r.placed[flat.ID()] = true
	return m, cmp.Or(err, r.gimp.Run(context.WithoutCancel(ctx), &b))
}

// flatten makes a layer, not yet in the image, of an area of the picture that some folded layers make over nothing.
// choose picks them from a scratch copy of the stack. Nil means all of them, and the area is then the canvas.
func (r *remote) flatten(ctx context.Context, choose func([]*node) []*node, area image.Rectangle) (pdb.Ref, error) {
	var b pdb.Batch
	source := r.id
	// GIMP draws visible channels over the picture. And 3.0 applies a disabled mask if the layer was copied or
	// loaded that way.
	disabled := func(n *node) bool { return n.Masked && !n.MaskOn }
	if choose != nil || slices.ContainsFunc(slices.Collect(walk(r.live.Layers)), disabled) || slices.ContainsFunc(r.live.Channels, func(channel extra) bool { return channel.Visible }) {
		bench, discard, err := r.twin(ctx)
		if err != nil {
			return pdb.Ref{}, err
		}
		defer discard()
		if choose != nil {
			if err := bench.arrange(ctx, unfold(choose(fold(bench.live.Layers))), nil); err != nil {
				return pdb.Ref{}, err
			}
		}
		source = bench.id
		for n := range walk(bench.live.Layers) {
			if disabled(n) {
				dropMask(&b, n)
			}
		}
		for _, channel := range bench.live.Channels {
			b.Call("gimp-image-remove-channel", source, b.Call("gimp-image-get-channel-by-tattoo", source, channel.Tattoo))
		}
		b.Call("gimp-image-resize", source, area.Dx(), area.Dy(), -area.Min.X, -area.Min.Y)
	}
	flat := r.track(b.Call("gimp-layer-new-from-visible", source, r.id, "Picture"))
	return flat, r.gimp.Run(ctx, &b)
}
