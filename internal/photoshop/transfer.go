package photoshop

import (
	"context"
	"image"
	"maps"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
)

// bandPixels bounds what the plug-in has in memory at a time. Tests lower it.
var bandPixels = 4 << 20

// raster names some of a document's pixels.
type raster struct {
	// part is pixels, mask or selection.
	part string
	// layer is zero for the composite and the selection, and step is zero for the present.
	layer, step int
}

var (
	composite = raster{part: "pixels"}
	selection = raster{part: "selection"}
)

func (n *node) pixels() raster { return raster{part: "pixels", layer: n.state.id()} }
func (n *node) mask() raster   { return raster{part: "mask", layer: n.state.id()} }

func bandsOf(r image.Rectangle) (bands []image.Rectangle) {
	for y, rows := r.Min.Y, max(bandPixels/max(r.Dx(), 1), 1); y < r.Max.Y && !r.Empty(); y += rows {
		bands = append(bands, image.Rect(r.Min.X, y, r.Max.X, min(y+rows, r.Max.Y)))
	}
	return bands
}

// band is planar samples as Photoshop gave them. Bounds is what they cover, which is trimmed to where there is content.
type band struct {
	Width, Height, Components, Bits int
	Bounds                          box
	samples                         []byte
}

func (b *band) layout() pixel.Layout {
	return pixel.Layout{Depth: pixel.Depth(b.Bits), Gray: b.Components < 3, Alpha: b.Components%2 == 0}
}

// fetchBand returns nil where there is nothing. With a size, Photoshop scales the samples.
func (s *session) fetchBand(ctx context.Context, from raster, area image.Rectangle, size image.Point) (*band, error) {
	args := fields{"from": from.part, "bounds": sidesOf(area)}
	if from.layer != 0 {
		args["layer"] = from.layer
	}
	if from.step != 0 {
		args["step"] = from.step
	}
	if size != (image.Point{}) {
		args["size"] = fields{"width": size.X, "height": size.Y}
	}
	var b band
	blobs, err := s.call(ctx, "read", args, nil, &b)
	switch covered := b.Bounds.rect(); {
	case err != nil:
		return nil, err
	case from.part == "mask" && (len(blobs) == 0 || size == image.Point{} && covered != area):
		return nil, fault.New(fault.HostRefused, "Photoshop gave only %v of the mask's %v, and nothing tells what the rest holds", covered, area)
	case len(blobs) == 0:
		return nil, nil
	case b.Bits != 8 && b.Bits != 16, int64(len(blobs[0])) != b.layout().Bytes(image.Pt(b.Width, b.Height)),
		size == image.Point{} && (covered.Size() != image.Pt(b.Width, b.Height) || !covered.In(area)):
		return nil, fault.New(fault.HostRefused, "for %v, Photoshop gave %d bytes as %d×%d×%d samples of %d bits at %v", area, len(blobs[0]), b.Width, b.Height, b.Components, b.Bits, covered)
	}
	b.samples = blobs[0]
	return &b, nil
}

// fetch returns an area at its place. Only the part within a rectangle, outside which there is nothing, is asked for.
func (s *session) fetch(ctx context.Context, from raster, area, within image.Rectangle) (*pixel.Image, error) {
	layout := pixel.MaskLayout(s.doc.Depth)
	if from.part == "pixels" {
		layout = pixel.Layout{Depth: s.doc.Depth, Gray: s.doc.Gray, Alpha: true}
	}
	if err := s.host.limits.CheckMemory(2 * layout.Bytes(area.Size())); err != nil {
		return nil, err
	}
	var bands []*band
	opaque := area.In(within)
	for _, part := range bandsOf(area.Intersect(within)) {
		b, err := s.fetchBand(ctx, from, part, image.Point{})
		if err != nil {
			return nil, err
		}
		if opaque = opaque && b != nil && !b.layout().Alpha && b.Bounds.rect() == part; b != nil {
			bands = append(bands, b)
			layout.Depth, layout.Gray = b.layout().Depth, b.layout().Gray
		}
	}
	layout.Alpha = layout.Alpha && !opaque
	return assemble(ctx, area, layout, bands)
}

func assemble(ctx context.Context, area image.Rectangle, layout pixel.Layout, bands []*band) (*pixel.Image, error) {
	size := layout.Depth.Bytes()
	return pixel.FromRows(ctx, area, layout, func(y int, rows [][]byte) {
		for _, row := range rows {
			clear(row)
		}
		i := slices.IndexFunc(bands, func(b *band) bool { return int(b.Bounds.Top) <= y && y < int(b.Bounds.Bottom) })
		if i < 0 {
			return
		}
		b, at := bands[i], bands[i].Bounds.rect()
		for channel, row := range rows {
			row = row[(at.Min.X-area.Min.X)*size:][:b.Width*size]
			if channel < b.Components {
				copy(row, b.samples[(channel*b.Height+y-at.Min.Y)*b.Width*size:])
				continue
			}
			for x := range row {
				row[x] = 0xff
			}
		}
	})
}

// fetchDraft lets Photoshop shrink an area from its caches. It returns the samples at the origin, and what they cover.
func (s *session) fetchDraft(ctx context.Context, from raster, area image.Rectangle, size image.Point) (*pixel.Image, image.Rectangle, error) {
	b, err := s.fetchBand(ctx, from, area, size)
	if err != nil || b == nil {
		return nil, image.Rectangle{}, err
	}
	covered := b.Bounds.rect()
	b.Bounds = box{Right: float64(b.Width), Bottom: float64(b.Height)}
	m, err := assemble(ctx, b.Bounds.rect(), b.layout(), []*band{b})
	return m, covered, err
}

// put writes an image where its bounds say, in place of all that was there or only of what it covers. Adobe does not
// say whether the latter blends or overwrites, so it is for opaque images alone.
func (s *session) put(ctx context.Context, into raster, m *pixel.Image, replace bool) error {
	layout := m.Layout()
	common := fields{"into": into.part, "layer": into.layer, "components": layout.Channels(), "bits": layout.Depth}
	for i, part := range bandsOf(m.Bounds()) {
		if i > 0 {
			if err := s.flush(ctx, false); err != nil {
				return err
			}
		}
		samples, length := make([]byte, layout.Bytes(part.Size())), part.Dx()*layout.Depth.Bytes()
		for row := range layout.Channels() * part.Dy() {
			m.Row(samples[row*length:][:length], row/part.Dy(), part.Min.Y+row%part.Dy())
		}
		args := fields{"left": part.Min.X, "top": part.Min.Y, "width": part.Dx(), "height": part.Dy(), "replace": replace && i == 0, "blob": len(s.blobs)}
		maps.Copy(args, common)
		s.blobs = append(s.blobs, samples)
		s.queue("put", args)
	}
	return s.sync(ctx)
}
