package edit

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
)

// A cut-out's soft edge is repainted in the subject's colour, which is right only for the mask that it was made with.
// Where that mask is painted, the edge gets the picture's own colours back.

// separatedMark follows the source's name in that of the group of its parts.
const separatedMark = " separated"

func (t *target) isSeparated(layer *host.Layer) bool {
	group := t.spotOf(layer).parent
	return group != nil && strings.Contains(group.Name, separatedMark)
}

// likelySource returns the layer that lies where a cut-out's source is left, or nil.
func (t *target) likelySource(cut *host.Layer) *host.Layer {
	s := t.spotOf(cut)
	if t.isSeparated(cut) {
		s = t.spotOf(s.parent)
	}
	if cut.Mask == nil || cut.Kind != host.PixelLayer || cut.Bounds == nil || s.index+1 == len(s.siblings) {
		return nil
	}
	source := s.siblings[s.index+1]
	if source.Kind != host.PixelLayer || source.Bounds == nil || *source.Bounds != *cut.Bounds || source.Visible && !t.isSeparated(cut) {
		return nil
	}
	return source
}

// restoreRim returns the operations that go with a stroke on a mask. There are none unless, under the stroke, the layer
// differs from its source just as a cut-out does: only where the mask is partial.
func (t *target) restoreRim(cut *host.Layer, stroke *pixel.Image) ([]host.Op, error) {
	source := t.likelySource(cut)
	if source == nil || !stroke.Bounds().Overlaps(cut.Bounds.Rectangle()) {
		return nil, nil
	}
	area, images := stroke.Bounds().Intersect(cut.Bounds.Rectangle()), [4]*pixel.Image{stroke}
	for i, view := range []host.View{
		{Subject: host.LayerMask, Layer: cut.ID}, {Subject: host.LayerContent, Layer: cut.ID}, {Subject: host.LayerContent, Layer: source.ID},
	} {
		var err error
		view.Region = area
		if images[i+1], err = t.read(view); err != nil {
			return nil, err
		}
	}
	var alike, unlike atomic.Bool
	layout := pixel.Layout{Depth: t.doc.Depth, Gray: t.doc.Gray, Alpha: true}
	rim, err := pixel.Render(t.call, pixel.Func(layout, func(dst *pixel.Block) {
		var blocks [3]*pixel.Block
		for i := range blocks {
			blocks[i] = pixel.NewBlock(dst.Rect, layout)
			defer blocks[i].Release()
			images[i].Read(blocks[i])
		}
		paint, mask, own := blocks[0], blocks[1].Color[0], blocks[2].Color
		images[3].Read(dst)
		var anyAlike bool
		for i, before := range mask {
			dst.Alpha[i] = 0
			same := slices.EqualFunc(own, dst.Color, func(a, b []float32) bool { return a[i] == b[i] })
			switch whole := before == 0 || before == 1; {
			case paint.Alpha[i] == 0:
			case same:
				anyAlike = anyAlike || whole
			case whole:
				unlike.Store(true)
				return
			default:
				dst.Alpha[i] = sourceShare(before, before+(paint.Color[0][i]-before)*paint.Alpha[i])
			}
		}
		alike.CompareAndSwap(false, anyAlike)
	}), area)
	if err != nil || !alike.Load() || unlike.Load() || !shows(rim) {
		return nil, err
	}
	t.note("The old edge got its colours back from %s.", describe(source))
	return []host.Op{host.Paint{Layer: cut.ID, Image: rim, Profile: t.doc.Profile, Blend: blend.Normal, Atop: true}}, nil
}

// sourceShare is how much of the source's colour a pixel of the rim takes when its mask changes.
func sourceShare(before, after float32) float32 {
	// A host may round a mask that is this close to black or white either way.
	const doubt = 1.5 / 255
	if after < doubt || after > 1-doubt {
		return 1
	}
	return max(after-before, 0) / (1 - before) / after
}
