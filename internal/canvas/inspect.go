package canvas

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/canvas/render"
	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel/blend"
)

func (s *session) Inspect(context.Context) (*host.Document, error) {
	frame, err := s.frame(s.scene, s.scene.Bounds())
	if err != nil {
		return nil, err
	}
	var channels []string
	for _, channel := range s.scene.Channels {
		channels = append(channels, channel.Name)
	}
	return &host.Document{
		Summary: summarize(s.lock.Handle, s.journal, s.scene, s.saved), Depth: s.scene.Depth, Gray: s.scene.Gray, Profile: frame.Profile,
		Content: s.journal.Header.Content, Approximate: s.scene.Stored.Raster == nil && len(frame.Unrendered(s.scene.Layers)) > 0,
		Selection: host.RectOf(s.scene.Selection.Bounds()), Layers: s.describe(s.scene.Layers), Channels: channels,
	}, nil
}

func (s *session) describe(layers []*scene.Layer) []*host.Layer {
	described := make([]*host.Layer, len(layers))
	for i, l := range layers {
		_, selected := slices.BinarySearch(s.scene.Selected, l.Number)
		layer := &host.Layer{
			ID: s.handle(l.Number), Properties: l.Properties, Selected: selected, Bounds: host.RectOf(l.Pixels.Bounds()),
			Adjustment: l.Adjustment, Text: l.Text, Fill: l.Fill, Style: l.Style, Unrendered: render.Gaps(layers, i),
		}
		if l.Kind == host.GroupLayer {
			layer.Layers, layer.Bounds = s.describe(l.Children), host.RectOf(render.Reach(bare(l), false))
		}
		if l.Kind == host.PhotoshopTextLayer {
			layer.Words = l.Words
		}
		if l.Mask.Present {
			layer.Mask = &host.Mask{Enabled: l.Mask.Enabled}
		}
		if l.Vector.Present {
			layer.VectorMask = &host.Mask{Enabled: l.Vector.Enabled}
		}
		described[i] = layer
	}
	return described
}

// bare returns a layer's content alone: visible and opaque, without its masks, style or blending.
func bare(l *scene.Layer) *scene.Layer {
	content := *l
	content.Visible, content.Opacity, content.Blend, content.Mask = true, 100, blend.Normal, scene.Mask{}
	content.Vector, content.Settings = scene.Mask{}, scene.Settings{Artboard: l.Artboard, Gaps: scene.Gaps{Content: l.Gaps.Content}}
	return &content
}

func (s *session) handle(number int) host.LayerID {
	return host.LayerID(s.lock.Handle + "." + strconv.Itoa(number))
}

// number is the inverse of handle. It is 0, which no layer has, for anything else.
func (s *session) number(id host.LayerID) int {
	number, _ := strconv.Atoi(strings.TrimPrefix(string(id), s.lock.Handle+"."))
	return number
}

func (s *session) noLayer(id host.LayerID) error {
	return fault.New(fault.LayerNotFound, "%s has no layer %s", s.lock.Handle, id)
}
