package pixel

import "image"

// RowReader gives the rows of a rectangle of a source as Render would store them, and holds only a few at a time. It
// is for one goroutine, which reads downwards.
type RowReader struct {
	src  Source
	rect image.Rectangle
	// samples holds the rows of held, channel by channel.
	held    image.Rectangle
	samples []byte
}

const (
	// Few rows are computed at once, since a reader may stop anywhere. The width keeps a block in the processor's cache.
	stripHeight = 8
	stripWidth  = 2048
)

// NewRowReader reads nothing yet.
func NewRowReader(src Source, rect image.Rectangle) *RowReader {
	return &RowReader{src: src, rect: rect}
}

// Row is as an Image's.
func (r *RowReader) Row(dst []byte, channel, y int) {
	if m, ok := r.src.(*Image); ok && m.rect == r.rect {
		m.Row(dst, channel, y)
		return
	}
	if y < r.held.Min.Y || y >= r.held.Max.Y {
		r.compute(y)
	}
	copy(dst, r.row(channel, y))
}

func (r *RowReader) row(channel, y int) []byte {
	length := r.rect.Dx() * r.src.Layout().Depth.Bytes()
	return r.samples[(channel*stripHeight+y-r.held.Min.Y)*length:][:length]
}

func (r *RowReader) compute(top int) {
	layout := r.src.Layout()
	if r.samples == nil {
		r.samples = make([]byte, layout.Bytes(image.Pt(r.rect.Dx(), stripHeight)))
	}
	r.held = image.Rect(r.rect.Min.X, top, r.rect.Max.X, top+stripHeight).Intersect(r.rect)
	for x := r.rect.Min.X; x < r.rect.Max.X; x += stripWidth {
		block := NewBlock(image.Rect(x, top, x+stripWidth, top+stripHeight).Intersect(r.rect), layout)
		r.src.Read(block)
		for c := range block.Planes {
			for y := top; y < r.held.Max.Y; y++ {
				store(r.row(c, y)[(x-r.rect.Min.X)*layout.Depth.Bytes():], block.Row(c, y), layout.Depth)
			}
		}
		block.Release()
	}
}
