package edit

import (
	"strings"

	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/vision"
)

// separatedMark follows the source's name in that of the group of its parts.
const separatedMark = " separated"

func holdsSeparated(group *host.Layer) bool {
	return group != nil && strings.Contains(group.Name, separatedMark)
}

func (t *target) isSeparated(layer *host.Layer) bool { return holdsSeparated(t.spotOf(layer).parent) }

// resample applies operations that resample some layers, with all that they hold. Each mask is resampled alone, which
// parts a separated background from its things. So a stack that had no seam has the new one closed.
func (t *target) resample(layers []*host.Layer, ops ...host.Op) error {
	seamless := map[host.LayerID]bool{}
	for group := range host.Walk(layers) {
		if !holdsSeparated(group) {
			continue
		}
		mend, err := t.seam(group)
		if err != nil {
			return err
		}
		seamless[group.ID] = mend == nil
	}
	if _, err := t.apply(ops...); err != nil {
		return err
	}
	for _, group := range t.where(func(l *host.Layer) bool { return seamless[l.ID] }) {
		mend, err := t.seam(group)
		if mend != nil {
			_, err = t.apply(mend)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// seam returns the operation that shows a group's background wherever no layer's mask is whole, or nil if there is no such place.
func (t *target) seam(group *host.Layer) (host.Op, error) {
	var parts []*host.Layer
	for _, layer := range group.Layers {
		if layer.Kind == host.PixelLayer && isMasked(layer) {
			parts = append(parts, layer)
		}
	}
	if len(parts) < 2 {
		return nil, nil
	}
	background := parts[len(parts)-1]
	area := background.Bounds.Rectangle().Intersect(t.doc.Bounds())
	if area.Empty() {
		return nil, nil
	}
	var covered *pixel.Image
	for _, part := range parts {
		mask, err := t.read(host.View{Subject: host.LayerMask, Layer: part.ID, Region: area})
		if err == nil && covered != nil {
			mask, err = vision.Union(t.call, covered, mask)
		}
		if covered = mask; err != nil {
			return nil, err
		}
	}
	gaps, err := pixel.Render(t.call, pixel.Func(pixel.Layout{Depth: t.doc.Depth, Gray: true, Alpha: true}, func(dst *pixel.Block) {
		covered.Read(dst)
		for i, cover := range dst.Color[0] {
			dst.Color[0][i], dst.Alpha[i] = 1, 1-float32(int(cover))
		}
	}), area)
	if err != nil || !shows(gaps) {
		return nil, err
	}
	return host.PaintMask{Layer: background.ID, Image: gaps}, nil
}
