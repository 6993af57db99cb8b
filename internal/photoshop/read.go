package photoshop

import (
	"cmp"
	"context"
	"image"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/resample"
)

func (s *session) find(id host.LayerID) (*node, error) {
	if n := s.nodes[id]; n != nil {
		return n, nil
	}
	return nil, fault.New(fault.LayerNotFound, "%s has no layer %s", s.doc.ID, id)
}

func (s *session) siblings(n *node) []*host.Layer {
	if n.parent == nil {
		return s.doc.Layers
	}
	return n.parent.Layers
}

// within returns a layer and all that it holds, each group before its contents.
func (s *session) within(id host.LayerID) (all []*node) {
	if n := s.nodes[id]; n != nil {
		for l := range host.Walk([]*host.Layer{n.Layer}) {
			all = append(all, s.nodes[l.ID])
		}
	}
	return all
}

func (s *session) Read(ctx context.Context, view host.View) (*pixel.Image, error) {
	switch {
	case view.StepsBack > 0:
		return s.readPast(ctx, view)
	case view.Subject == host.Composite:
		return s.render(ctx, composite, s.doc.Bounds(), view)
	case view.Subject == host.Selection:
		return s.render(ctx, selection, s.doc.Selection.Rectangle(), view)
	case view.Subject == host.Channel:
		return s.inCopy(ctx, false, func(c *session) (*pixel.Image, error) {
			if err := c.do(ctx, "loadChannel", fields{"name": view.Channel}); err != nil {
				return nil, err
			}
			return c.render(ctx, selection, c.doc.Selection.Rectangle(), view)
		})
	}
	n, err := s.find(view.Layer)
	switch {
	case err != nil:
		return nil, err
	case view.Subject == host.LayerMask:
		return s.render(ctx, n.mask(), s.doc.Bounds(), view)
	case n.Kind == host.GroupLayer, view.Subject == host.LayerAlone && !s.plain(n):
		return s.inCopy(ctx, false, func(c *session) (*pixel.Image, error) {
			if err := c.isolate(ctx, c.order[slices.Index(s.order, n)], view.Subject == host.LayerAlone); err != nil {
				return nil, err
			}
			return c.render(ctx, composite, c.doc.Bounds(), view)
		})
	}
	// An adjustment has no bounds, so it is never asked for the white that Photoshop would give.
	return s.render(ctx, n.pixels(), n.Bounds.Rectangle(), view)
}

func (s *session) inCopy(ctx context.Context, merged bool, read func(*session) (*pixel.Image, error)) (*pixel.Image, error) {
	c, err := s.copy(ctx, merged)
	if err != nil {
		return nil, err
	}
	defer c.Release()
	return read(c)
}

// clippedTo returns the layers that are clipped to one.
func (s *session) clippedTo(n *node) []*host.Layer {
	siblings := s.siblings(n)
	base := slices.Index(siblings, n.Layer)
	top := base
	for top > 0 && !n.Clipped && siblings[top-1].Clipped {
		top--
	}
	return siblings[top:base]
}

// plain reports whether a layer alone looks just like its own pixels.
func (s *session) plain(n *node) bool {
	return n.Opacity == 100 && n.Fill == nil && n.Mask == nil && n.VectorMask == nil && !n.state.Styled && len(s.clippedTo(n)) == 0
}

// isolate leaves only a layer showing: dressed with its mask, its opacity and what is clipped to it, or bare.
func (s *session) isolate(ctx context.Context, n *node, dressed bool) error {
	for at := n; at != nil; at = at.parent {
		var shown []*host.Layer
		own := fields{"layer": at.state.Path, "visible": true}
		if at.Clipped {
			own["clipped"] = false
		}
		if at == n && dressed {
			shown = s.clippedTo(n)
		} else {
			if at.Opacity < 100 {
				own["opacity"] = 100
			}
			if at.Mask != nil {
				s.queue("enableMask", fields{"layer": at.state.Path, "enabled": false})
			}
		}
		s.queue("update", own)
		for _, other := range s.siblings(at) {
			if other != at.Layer && other.Visible && !slices.Contains(shown, other) {
				s.queue("update", fields{"layer": s.nodes[other.ID].state.Path, "visible": false})
			}
		}
	}
	return s.sync(ctx)
}

func (s *session) readPast(ctx context.Context, view host.View) (*pixel.Image, error) {
	step, size, err := s.past(ctx, view.StepsBack)
	if err != nil {
		return nil, err
	}
	canvas := image.Rectangle{Max: size}
	if canvas != s.doc.Bounds() {
		if view.Region = canvas; view.Size != (image.Point{}) {
			view.Size = host.Fit(size, view.Size)
		}
	}
	return s.render(ctx, raster{part: composite.part, step: step}, canvas, view)
}

// render reads a raster that has nothing outside a rectangle, at the view's size and depth.
func (s *session) render(ctx context.Context, from raster, within image.Rectangle, view host.View) (*pixel.Image, error) {
	region, size := view.Region, cmp.Or(view.Size, view.Region.Size())
	m, covered, err := s.fetchFor(ctx, from, within, view)
	if err != nil {
		return nil, err
	}
	layout, isMask := m.Layout(), from.part != composite.part
	layout.Depth, layout.Alpha = cmp.Or(view.Depth, s.doc.Depth), layout.Alpha || !isMask && !region.In(covered)
	if layout == m.Layout() && size == region.Size() && view.Subject != host.LayerAlpha {
		return m, nil
	}
	src := pixel.Extend(m.As(layout), m.Bounds(), pixel.SidesReaching(covered, region))
	if view.Subject == host.LayerAlpha {
		src = host.AlphaOf(src)
	}
	if size == region.Size() {
		return pixel.Render(ctx, src, m.Bounds())
	}
	offset := covered.Min.Sub(region.Min)
	toView := host.Scaling(m.Bounds().Size(), covered.Size()).Then(pixel.Translation(float64(offset.X), float64(offset.Y))).Then(host.Scaling(region.Size(), size))
	return resample.Transform(ctx, src, toView, image.Rectangle{Max: size})
}

// fetchFor returns samples at the origin that are enough for a view, and what they cover.
func (s *session) fetchFor(ctx context.Context, from raster, within image.Rectangle, view host.View) (*pixel.Image, image.Rectangle, error) {
	// Easel makes the last halving itself, so that small pictures look alike on every host.
	wanted, area := view.Size.Mul(2), view.Region.Intersect(within)
	if view.Draft && wanted.X > 0 && 2*wanted.X <= view.Region.Dx() && 2*wanted.Y <= view.Region.Dy() && !area.Empty() {
		size := image.Pt(max(area.Dx()*wanted.X/view.Region.Dx(), 1), max(area.Dy()*wanted.Y/view.Region.Dy(), 1))
		if m, covered, err := s.fetchDraft(ctx, from, area, size); m != nil || err != nil {
			return m, covered, err
		}
		within = image.Rectangle{}
	}
	m, err := s.fetch(ctx, from, view.Region, within)
	if err != nil {
		return nil, area, err
	}
	return m.Moved(view.Region.Min.Mul(-1)), view.Region, nil
}
