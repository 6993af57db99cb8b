package gimp

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel/blend"
)

func (s *session) Inspect(ctx context.Context) (*host.Document, error) {
	if err := s.connect(ctx); err != nil {
		return nil, err
	}
	profile, err := s.profile(s.live.format)
	if err != nil {
		return nil, err
	}
	summary := summarize(s.handle, s.rec, s.file)
	if s.headless {
		summary = host.Summary{ID: s.handle, Host: HeadlessHost, Name: s.rec.Name, Path: s.rec.Path}
	}
	summary.Width, summary.Height = s.live.Size.X, s.live.Size.Y
	if summary.Modified, err = s.modified(); err != nil {
		return nil, err
	}
	layout := s.live.layout()
	doc := &host.Document{
		Summary: summary, Depth: layout.Depth, Gray: layout.Gray, Profile: profile,
		Selection: host.RectOf(s.live.Selection.Bounds), Layers: s.describe(fold(s.live.Layers)),
	}
	for _, channel := range s.live.Channels {
		doc.Channels = append(doc.Channels, channel.Name)
	}
	return doc, nil
}

// modified goes by GIMP's own flag in the user's GIMP, since only that knows of all their work.
func (s *session) modified() (bool, error) {
	if !s.headless || s.rec.Saved == 0 {
		return s.dirty || s.headless, nil
	}
	saved, err := s.state(s.rec.Saved)
	return err != nil || !saved.samePicture(s.live), err
}

func (s *session) describe(layers []*node) []*host.Layer {
	described := make([]*host.Layer, len(layers))
	for i, n := range layers {
		t := n.tag()
		layer := &host.Layer{
			ID: host.LayerID(s.layerHandle(n.Tattoo)), Selected: n.among(s.live.Selected), Bounds: host.RectOf(n.reach()), Filters: n.Filters,
			Properties: host.Properties{Name: n.Name, Kind: n.kind(), Visible: n.Visible, Opacity: n.Opacity, Blend: n.Blend.name(), Clipped: n.clipped},
		}
		switch layer.Kind {
		case host.GroupLayer:
			layer.Layers = s.describe(n.Layers)
		case host.AdjustmentLayer:
			layer.Adjustment, layer.Blend = t.Adjustment, cmp.Or(t.Blend, blend.Normal)
		case host.TextLayer:
			layer.Text = new(s.textOf(n))
		}
		if n.Masked {
			layer.Mask = &host.Mask{Enabled: n.MaskOn}
		}
		if t.Baked || n.Filters != nil {
			layer.Editable = new(!t.Baked)
		}
		described[i] = layer
	}
	return described
}

// among reports whether a folded layer, or its scaffolding, has one of the tattoos.
func (n *node) among(tattoos []int) bool {
	return slices.ContainsFunc([]*node{n, n.wrapper, n.extent}, func(part *node) bool { return part != nil && slices.Contains(tattoos, part.Tattoo) })
}

// locateIn returns the list that holds a layer, and its index there.
func (s *session) locateIn(layers *[]*node, id host.LayerID) (*[]*node, int, error) {
	tattoo, _ := strconv.Atoi(strings.TrimPrefix(string(id), s.handle+"."))
	siblings, index := locate(layers, tattoo)
	if siblings == nil {
		return nil, 0, fault.New(fault.LayerNotFound, "%s has no layer %s", s.handle, id)
	}
	return siblings, index, nil
}

func (s *session) findIn(layers []*node, id host.LayerID) (*node, error) {
	siblings, index, err := s.locateIn(&layers, id)
	if err != nil {
		return nil, err
	}
	return (*siblings)[index], nil
}
