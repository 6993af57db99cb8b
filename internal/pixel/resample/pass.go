package resample

import (
	"image"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
)

const (
	// stripHeight is the number of source rows read at a time: few enough to stay in the processor's cache.
	stripHeight = 32
	// mostLines is the number of rows of the result that are made at a time.
	mostLines = 16
	// lineSamples fill a line of the cache.
	lineSamples = 16
)

func wholeLines(samples int) int { return (samples + lineSamples - 1) &^ (lineSamples - 1) }

// pass applies a filter along both axes. It streams down the source, holding only the rows still needed.
type pass struct {
	src    pixel.Source
	x, y   axis
	across func(span) *kernel.Convolution
	down   func(span) []kernel.Window
}

func newPass(src pixel.Source, f Filter, m pixel.Matrix) *pass {
	x, y := axis{f, m.A, m.X, f.afterTentX}, axis{f, m.D, m.Y, f.afterTentY}
	return &pass{
		src: src, x: x, y: y,
		across: remember(func(s span) *kernel.Convolution { return kernel.NewConvolution(x.windows(s)) }),
		down:   remember(y.windows),
	}
}

// reads returns the part of the source behind a part of the result.
func (p *pass) reads(dst image.Rectangle) image.Rectangle {
	x, y := p.x.reads(span{dst.Min.X, dst.Max.X}), p.y.reads(span{dst.Min.Y, dst.Max.Y})
	return image.Rect(x.from, y.from, x.to, y.to)
}

func (p *pass) read(dst *pixel.Block) {
	from := p.reads(dst.Rect)
	across := p.across(span{dst.Rect.Min.X, dst.Rect.Max.X})
	// Rows of whole cache lines load faster, and need no slow loop for their ends.
	margin := from.Min.X & (lineSamples - 1)
	from.Min.X, from.Max.X = from.Min.X-margin, wholeLines(from.Max.X)
	// The convolution reads a little past the end of a row, so rows reach it through longer ones.
	lines := pixel.NewBlock(image.Rect(0, 0, max(from.Dx(), wholeLines(margin+across.Span())), mostLines), pixel.Layout{Gray: true})
	defer lines.Release()
	for i := range mostLines {
		clear(lines.Row(0, i)[from.Dx():])
	}

	// Filtering across costs more than filtering down, so it is done where there are fewer rows.
	acrossFirst := p.y.scale > 1
	rows := newRowQueue(from, len(dst.Planes), func(rect image.Rectangle) *pixel.Block {
		strip := readPremultiplied(p.src, rect)
		if !acrossFirst {
			return strip
		}
		defer strip.Release()
		filtered := pixel.NewBlock(image.Rect(dst.Rect.Min.X, rect.Min.Y, dst.Rect.Max.X, rect.Max.Y), p.src.Layout())
		for c := range strip.Planes {
			for y := rect.Min.Y; y < rect.Max.Y; y++ {
				copy(lines.Row(0, 0), strip.Row(c, y))
				across.Apply(filtered.Row(c, y), lines.Row(0, 0)[margin:])
			}
		}
		return filtered
	})
	defer rows.release()

	windows := p.down(span{dst.Rect.Min.Y, dst.Rect.Max.Y})
	for len(windows) > 0 {
		top := dst.Rect.Max.Y - len(windows)
		ready := rows.advance(windows[:min(len(windows), mostLines)])
		// Neighbouring windows share rows, which stay in the cache while one channel is worked on.
		for c := range dst.Planes {
			if acrossFirst {
				rows.sum(dst.Planes[c][(top-dst.Rect.Min.Y)*dst.Rect.Dx():], dst.Rect.Dx(), c, windows[:ready])
				continue
			}
			rows.sum(lines.Planes[0], lines.Rect.Dx(), c, windows[:ready])
			for i := range ready {
				across.Apply(dst.Row(c, top+i), lines.Row(0, i)[margin:])
			}
		}
		windows = windows[ready:]
	}
	dst.Unpremultiply()
}

func readPremultiplied(src pixel.Source, rect image.Rectangle) *pixel.Block {
	block := pixel.NewBlock(rect, src.Layout())
	src.Read(block)
	block.Premultiply()
	return block
}

// rowQueue holds the rows of a rectangle that a window sliding down it still needs.
type rowQueue struct {
	rect   image.Rectangle
	load   func(image.Rectangle) *pixel.Block
	strips []*pixel.Block
	// rows[channel] lists all rows loaded so far, from the top of rect. Those of released strips are stale.
	rows [][][]float32
	// parts is room for sum.
	parts [][]float32
}

func newRowQueue(rect image.Rectangle, channels int, load func(image.Rectangle) *pixel.Block) *rowQueue {
	q := &rowQueue{rect: rect, load: load, rows: make([][][]float32, channels)}
	for c := range q.rows {
		q.rows[c] = make([][]float32, 0, rect.Dy())
	}
	return q
}

// advance moves on to the first of the windows, and returns how many of them now have all their rows.
func (q *rowQueue) advance(windows []kernel.Window) int {
	for len(q.strips) > 0 && q.strips[0].Rect.Max.Y <= q.rect.Min.Y+windows[0].Start {
		q.strips[0].Release()
		q.strips = q.strips[1:]
	}
	for !q.holds(windows[0]) {
		top := q.rect.Min.Y + len(q.rows[0])
		strip := q.load(image.Rect(q.rect.Min.X, top, q.rect.Max.X, min(top+stripHeight, q.rect.Max.Y)))
		q.strips = append(q.strips, strip)
		for c := range q.rows {
			for y := top; y < strip.Rect.Max.Y; y++ {
				q.rows[c] = append(q.rows[c], strip.Row(c, y))
			}
		}
	}
	ready := 1
	for ready < len(windows) && q.holds(windows[ready]) {
		ready++
	}
	return ready
}

// sum writes a row for each window. It goes down a few columns at a time, which stay in the fastest cache.
func (q *rowQueue) sum(dst []float32, stride, channel int, windows []kernel.Window) {
	const columns = 256
	first := windows[0].Start
	rows := q.rows[channel][first:]
	for x, width := 0, len(rows[0]); x < width; x += columns {
		q.parts = q.parts[:0]
		for _, row := range rows {
			q.parts = append(q.parts, row[x:])
		}
		for i, w := range windows {
			kernel.SumRows(dst[i*stride+x:][:min(columns, width-x)], q.parts[w.Start-first:], w.Weights)
		}
	}
}

func (q *rowQueue) holds(w kernel.Window) bool { return w.Start+len(w.Weights) <= len(q.rows[0]) }

func (q *rowQueue) release() {
	for _, strip := range q.strips {
		strip.Release()
	}
}
