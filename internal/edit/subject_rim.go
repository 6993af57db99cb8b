package edit

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"image"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/statefile"
)

// A cut-out's soft edge, its rim, is repainted in the subject's colour, which is right only for the mask that it was
// made with. Where that mask is painted, the rim gets the picture's own colours back. Nothing in a document tells a rim
// from the user's own painting, so Easel keeps a digest of each cell that it repainted, and touches no other.

const rimCell = 32

func (e *Editor) rims() statefile.Set {
	return statefile.Set(filepath.Join(e.Workspace.State(), "rims"))
}

// likelySource returns the layer that is where, and as, a cut-out's source is left, or nil.
func (t *target) likelySource(cut *host.Layer) *host.Layer {
	if cut.Mask == nil || cut.Kind != host.PixelLayer || cut.Bounds == nil {
		return nil
	}
	s, separated := t.spotOf(cut), t.isSeparated(cut)
	if separated {
		s = t.spotOf(s.parent)
	}
	for _, below := range s.siblings[s.index+1:] {
		if below.Kind == host.PixelLayer && below.Bounds != nil && *below.Bounds == *cut.Bounds && (separated || !below.Visible) {
			return below
		}
	}
	return nil
}

// comparison is a part of a cut-out and of its source.
type comparison struct {
	own, source *pixel.Image
	// corner is the layers' own, at which the grid of cells starts.
	corner image.Point
	// digests has those cells in which the colours differ.
	digests map[image.Point]string
}

func (c *comparison) cellAt(p image.Point) image.Point { return p.Sub(c.corner).Div(rimCell) }

// compare reads the whole cells that an area touches, as far as they are on the canvas.
func (t *target) compare(cut host.LayerID, source *host.Layer, area image.Rectangle) (_ *comparison, err error) {
	bounds := source.Bounds.Rectangle()
	c := &comparison{corner: bounds.Min, digests: map[image.Point]string{}}
	if bounds = bounds.Intersect(t.doc.Bounds()); !area.Overlaps(bounds) {
		return c, nil
	}
	area = area.Intersect(bounds)
	cells := image.Rectangle{c.cellAt(area.Min), c.cellAt(area.Max.Add(image.Pt(rimCell-1, rimCell-1)))}
	area = image.Rectangle{cells.Min.Mul(rimCell), cells.Max.Mul(rimCell)}.Add(c.corner).Intersect(bounds)
	if c.own, err = t.read(host.View{Subject: host.LayerContent, Layer: cut, Region: area}); err != nil {
		return nil, err
	}
	if c.source, err = t.read(host.View{Subject: host.LayerContent, Layer: source.ID, Region: area}); err != nil {
		return nil, err
	}
	var mu sync.Mutex
	return c, pixel.Parallel(t.call, cells.Dy(), func(i int) error {
		for cell, differences := range c.differences(cells.Min.Y + i) {
			sum := sha256.Sum256(differences)
			mu.Lock()
			c.digests[cell] = hex.EncodeToString(sum[:8])
			mu.Unlock()
		}
		return nil
	})
}

// differences returns, for the cells of one row, the place and both versions of each run of samples that differ.
func (c *comparison) differences(row int) map[image.Point][]byte {
	area, layout := c.own.Bounds(), c.own.Layout()
	top, size, found := c.corner.Y+row*rimCell, layout.Depth.Bytes(), map[image.Point][]byte{}
	own, source := make([]byte, area.Dx()*size), make([]byte, area.Dx()*size)
	for y := max(top, area.Min.Y); y < min(top+rimCell, area.Max.Y); y++ {
		for channel := range layout.Colors() {
			c.own.Row(own, channel, y)
			c.source.Row(source, min(channel, c.source.Layout().Colors()-1), y)
			for x := area.Min.X; x < area.Max.X; {
				cell := c.cellAt(image.Pt(x, y))
				next := min(c.corner.X+(cell.X+1)*rimCell, area.Max.X)
				if from, to := (x-area.Min.X)*size, (next-area.Min.X)*size; !bytes.Equal(own[from:to], source[from:to]) {
					found[cell] = append(append(append(found[cell], byte(y-top), byte(channel)), own[from:to]...), source[from:to]...)
				}
				x = next
			}
		}
	}
	return found
}

// rememberRim is for a cut-out that has just been made.
func (s *sight) rememberRim(cut host.LayerID, area image.Rectangle) error {
	if s.source.Kind != host.PixelLayer {
		return nil
	}
	c, err := s.t.compare(cut, s.source, area)
	if err != nil {
		return err
	}
	return s.t.rims().Add(slices.Collect(maps.Values(c.digests)))
}

// untouchedRim is compare with the digests of only those cells that are as Easel left them.
func (t *target) untouchedRim(cut host.LayerID, source *host.Layer, area image.Rectangle) (*comparison, error) {
	c, err := t.compare(cut, source, area)
	if err != nil || len(c.digests) == 0 {
		return c, err
	}
	known, err := t.rims().Has(slices.Collect(maps.Values(c.digests)))
	maps.DeleteFunc(c.digests, func(_ image.Point, digest string) bool { return !known[digest] })
	return c, err
}

// restoreRim goes before a stroke on a layer's mask.
func (t *target) restoreRim(cut *host.Layer, stroke *pixel.Image) error {
	source := t.likelySource(cut)
	if source == nil {
		return nil
	}
	before, err := t.untouchedRim(cut.ID, source, stroke.Bounds())
	if err != nil || len(before.digests) == 0 {
		return err
	}
	area := stroke.Bounds().Intersect(before.own.Bounds())
	mask, err := t.read(host.View{Subject: host.LayerMask, Layer: cut.ID, Region: area})
	if err != nil {
		return err
	}
	rim, err := pixel.Render(t.call, before.restored(mask, stroke, pixel.Layout{Depth: t.doc.Depth, Gray: t.doc.Gray, Alpha: true}), area)
	if err != nil || !shows(rim) {
		return err
	}
	t.note("The old edge got its colours back from %s.", describe(source))
	if _, err := t.apply(host.Paint{Layer: cut.ID, Image: rim, Profile: t.doc.Profile, Blend: blend.Normal, Atop: true}); err != nil {
		return err
	}
	// What is left of the rim in those cells is still Easel's.
	after, err := t.compare(cut.ID, source, area)
	if err != nil {
		return err
	}
	maps.DeleteFunc(after.digests, func(cell image.Point, _ string) bool { return before.digests[cell] == "" })
	return t.rims().Add(slices.Collect(maps.Values(after.digests)))
}

// restored is the source, with as much alpha as the rim is to take of it.
func (c *comparison) restored(mask, stroke *pixel.Image, layout pixel.Layout) pixel.Source {
	return pixel.Func(layout, func(dst *pixel.Block) {
		var blocks [3]*pixel.Block
		for i, m := range []*pixel.Image{stroke, mask, c.own} {
			blocks[i] = pixel.NewBlock(dst.Rect, layout)
			defer blocks[i].Release()
			m.Read(blocks[i])
		}
		paint, own, width := blocks[0], blocks[2].Color, dst.Rect.Dx()
		c.source.Read(dst)
		for i, before := range blocks[1].Color[0] {
			dst.Alpha[i] = 0
			if paint.Alpha[i] == 0 || slices.EqualFunc(own, dst.Color, func(a, b []float32) bool { return a[i] == b[i] }) {
				continue
			}
			if c.digests[c.cellAt(dst.Rect.Min.Add(image.Pt(i%width, i/width)))] != "" {
				dst.Alpha[i] = sourceShare(before, before+(paint.Color[0][i]-before)*paint.Alpha[i])
			}
		}
	})
}

// sourceShare is how much of the source's colour a pixel of the rim takes when its mask changes.
func sourceShare(before, after float32) float32 {
	// A host may round a mask that is this close to black or white either way.
	const doubt = 1.5 / 255
	if after < doubt || max(before, after) > 1-doubt {
		return 1
	}
	return max(after-before, 0) / (1 - before) / after
}
