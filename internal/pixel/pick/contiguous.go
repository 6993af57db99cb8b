package pick

import (
	"context"
	"image"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/sample"
)

// Contiguous picks the pixels that can be reached from a seed inside the picture, by steps across and down, without
// any channel or the alpha differing from the seed's by more than the tolerance, which runs from 0 to 1.
func Contiguous(ctx context.Context, m *pixel.Image, seed image.Point, tolerance float32) (*pixel.Image, error) {
	open, err := alike(ctx, m, m.At(seed.X, seed.Y), tolerance+halfLevel)
	if err != nil {
		return nil, err
	}
	origin := m.Bounds().Min
	reached, bounds, err := open.flood(ctx, seed.Sub(origin))
	if err != nil {
		return nil, err
	}
	return pixel.Render(ctx, pixel.Func(pixel.MaskLayout(m.Layout().Depth), func(dst *pixel.Block) {
		for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
			row, bits := dst.Row(0, y), reached.row(y-origin.Y)
			for i := range row {
				row[i] = float32(bits.bit(dst.Rect.Min.X - origin.X + i))
			}
		}
	}), bounds.Add(origin))
}

// bitmap has a bit for each pixel. No two rows share a word, so they can be written at the same time.
type bitmap struct {
	size  image.Point
	words []uint64
}

type bitRow []uint64

func newBitmap(size image.Point) bitmap {
	return bitmap{size, make([]uint64, (size.X+63)/64*size.Y)}
}

func (b bitmap) row(y int) bitRow {
	stride := (b.size.X + 63) / 64
	return b.words[y*stride:][:stride]
}

func (r bitRow) bit(x int) int { return int(r[x>>6] >> (x & 63) & 1) }

func (r bitRow) flip(x int) { r[x>>6] ^= 1 << (x & 63) }

// alike compares premultiplied colours, so that all transparent pixels are the same.
func alike(ctx context.Context, m *pixel.Image, to pixel.Color, tolerance float32) (bitmap, error) {
	bounds := m.Bounds()
	marks := newBitmap(bounds.Size())
	r, g, b := to.R*to.A, to.G*to.A, to.B*to.A
	return marks, pixel.Parallel(ctx, bounds.Dy(), func(y int) error {
		block := pixel.NewBlock(image.Rect(0, y, bounds.Dx(), y+1).Add(bounds.Min), pixel.Layout{Alpha: true})
		defer block.Release()
		m.Read(block)
		block.Premultiply()
		row := marks.row(y)
		red, green, blue := block.Color[0], block.Color[1], block.Color[2]
		for x, alpha := range block.Alpha {
			if sample.Abs(red[x]-r) <= tolerance && sample.Abs(green[x]-g) <= tolerance && sample.Abs(blue[x]-b) <= tolerance && sample.Abs(alpha-to.A) <= tolerance {
				row.flip(x)
			}
		}
		return nil
	})
}

// flood moves the bits that are connected to the seed into a new bitmap, a run at a time, and returns their bounds.
func (b bitmap) flood(ctx context.Context, seed image.Point) (bitmap, image.Rectangle, error) {
	reached, bounds := newBitmap(b.size), image.Rectangle{}
	// A queue stays as short as the flood's front, where a stack would grow with its area.
	for queue := []image.Point{seed}; len(queue) > 0; queue = queue[1:] {
		if err := ctx.Err(); err != nil {
			return bitmap{}, bounds, err
		}
		y, left := queue[0].Y, queue[0].X
		open, taken := b.row(y), reached.row(y)
		if open.bit(left) == 0 {
			continue
		}
		for left > 0 && open.bit(left-1) == 1 {
			left--
		}
		right := left
		for ; right < b.size.X && open.bit(right) == 1; right++ {
			open.flip(right)
			taken.flip(right)
		}
		bounds = bounds.Union(image.Rect(left, y, right, y+1))
		for _, next := range [...]int{y - 1, y + 1} {
			if next >= 0 && next < b.size.Y {
				queue = b.row(next).appendRuns(queue, left, right, next)
			}
		}
	}
	return reached, bounds, nil
}

// appendRuns adds a point for each run of bits between two columns.
func (r bitRow) appendRuns(points []image.Point, from, to, y int) []image.Point {
	last := 0
	for x := from; x < to; x++ {
		bit := r.bit(x)
		if bit > last {
			points = append(points, image.Pt(x, y))
		}
		last = bit
	}
	return points
}
