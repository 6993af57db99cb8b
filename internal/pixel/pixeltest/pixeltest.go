// Package pixeltest makes pictures for tests, and judges results by slow and plain arithmetic.
package pixeltest

import (
	"encoding/binary"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/easel/easel/internal/pixel"
)

// Layouts lists every layout.
func Layouts() []pixel.Layout {
	var layouts []pixel.Layout
	for _, depth := range []pixel.Depth{pixel.Depth8, pixel.Depth16} {
		for kind := range 4 {
			layouts = append(layouts, pixel.Layout{Depth: depth, Gray: kind&1 != 0, Alpha: kind&2 != 0})
		}
	}
	return layouts
}

// Must unwraps the result of an operation that the test needs to succeed: Must(t)(operation()).
func Must(t testing.TB) func(*pixel.Image, error) *pixel.Image {
	return func(m *pixel.Image, err error) *pixel.Image {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
}

// Draw returns the picture whose samples, from 0 to 1, are given by sample.
func Draw(t testing.TB, rect image.Rectangle, layout pixel.Layout, sample func(channel, x, y int) float64) *pixel.Image {
	t.Helper()
	return Must(t)(pixel.FromRows(t.Context(), rect, layout, func(y int, rows [][]byte) {
		for c, row := range rows {
			for i := range rect.Dx() {
				v := uint16(math.Round(sample(c, rect.Min.X+i, y) * float64(layout.Depth.Max())))
				if layout.Depth == pixel.Depth8 {
					row[i] = byte(v)
				} else {
					binary.LittleEndian.PutUint16(row[2*i:], v)
				}
			}
		}
	}))
}

// Random returns a number from 0 to 1 that depends only on its arguments.
func Random(channel, x, y int) float64 {
	var generator rand.PCG
	generator.Seed(uint64(x)<<2+uint64(channel), uint64(y))
	return float64(generator.Uint64()>>11) / (1 << 53)
}

// Patchwork returns squares of random colours and alphas, some of them transparent. Squares of side 1 are noise.
func Patchwork(t testing.TB, rect image.Rectangle, layout pixel.Layout, side int) *pixel.Image {
	t.Helper()
	return Draw(t, rect, layout, func(c, x, y int) float64 {
		return min(max(1.4*Random(c, (x-rect.Min.X)/side, (y-rect.Min.Y)/side)-0.2, 0), 1)
	})
}

// Photograph returns 8-bit colour with gradients and grain, for benchmarks.
func Photograph(t testing.TB, width, height int) *pixel.Image {
	t.Helper()
	return Draw(t, image.Rect(0, 0, width, height), pixel.Layout{Depth: pixel.Depth8}, func(c, x, y int) float64 {
		return 0.9*float64((x+y*c)%1000)/1000 + 0.1*Random(c, x, y)
	})
}

// Extended repeats all edges of a picture.
func Extended(m *pixel.Image) pixel.Source { return pixel.Extend(m, m.Bounds(), pixel.AllSides) }

// WithoutHints hides where src is flat, which forces the general path.
func WithoutHints(src pixel.Source) pixel.Source { return pixel.Func(src.Layout(), src.Read) }

// Read returns a part of src.
func Read(src pixel.Source, rect image.Rectangle) *pixel.Block {
	block := pixel.NewBlock(rect, src.Layout())
	src.Read(block)
	return block
}

// Weights returns the source coordinates behind coordinate i of a result: the first, and a weight for each.
type Weights func(i int) (first int, weights []float64)

// Sampled returns the weights of a curve, of the given radius in source pixels, for the map c*scale + offset.
func Sampled(scale, offset, radius float64, curve func(distance float64) float64) Weights {
	return func(i int) (int, []float64) {
		centre := (float64(i) + 0.5 - offset) / scale
		first, total := int(math.Floor(centre-radius)), 0.0
		weights := make([]float64, int(math.Ceil(centre+radius))-first)
		for t := range weights {
			if distance := math.Abs(float64(first+t) + 0.5 - centre); distance < radius {
				weights[t] = curve(distance)
			}
			total += weights[t]
		}
		for t := range weights {
			weights[t] /= total
		}
		return first, weights
	}
}

// Filtered returns a part of src after a separable filter, computed in float64 and not rounded.
func Filtered(src pixel.Source, rect image.Rectangle, across, down Weights) *pixel.Block {
	var from image.Rectangle
	lefts, columns := make([]int, rect.Dx()), make([][]float64, rect.Dx())
	for i := range columns {
		lefts[i], columns[i] = across(rect.Min.X + i)
		from = from.Union(image.Rect(lefts[i], 0, lefts[i]+len(columns[i]), 1))
	}
	filteredRows := map[int][][4]float64{}
	filteredRow := func(y int) [][4]float64 {
		if filteredRows[y] == nil {
			row := Read(src, from.Add(image.Pt(0, y)))
			defer row.Release()
			sums := make([][4]float64, rect.Dx())
			for i, weights := range columns {
				for t, weight := range weights {
					for c := range row.Planes {
						sums[i][c] += weight * premultiplied(row, c, lefts[i]+t-from.Min.X)
					}
				}
			}
			filteredRows[y] = sums
		}
		return filteredRows[y]
	}
	result := pixel.NewBlock(rect, src.Layout())
	for j := range rect.Dy() {
		top, weights := down(rect.Min.Y + j)
		sums := make([][4]float64, rect.Dx())
		for t, weight := range weights {
			for i, sample := range filteredRow(top + t) {
				for c, v := range sample {
					sums[i][c] += weight * v
				}
			}
		}
		for i, sum := range sums {
			setStraight(result, j*rect.Dx()+i, sum)
		}
	}
	return result
}

func premultiplied(b *pixel.Block, channel, i int) float64 {
	if b.Alpha == nil || channel == len(b.Color) {
		return float64(b.Planes[channel][i])
	}
	return float64(b.Planes[channel][i]) * float64(b.Alpha[i])
}

func setStraight(b *pixel.Block, i int, mixed [4]float64) {
	for c, plane := range b.Planes {
		if b.Alpha != nil && c < len(b.Color) {
			mixed[c] /= max(mixed[len(b.Color)], 1e-12)
		}
		plane[i] = float32(min(max(mixed[c], 0), 1))
	}
}

// Difference returns the largest difference between got and want, with colour weighed by the alpha of want.
func Difference(got *pixel.Image, want *pixel.Block) float64 {
	block := pixel.NewBlock(want.Rect, pixel.Layout{Gray: len(want.Color) == 1, Alpha: want.Alpha != nil})
	defer block.Release()
	got.Read(block)
	worst := 0.0
	for c, plane := range block.Planes {
		for i, v := range plane {
			difference := math.Abs(float64(v) - float64(want.Planes[c][i]))
			if want.Alpha != nil && c < len(want.Color) {
				difference *= float64(want.Alpha[i])
			}
			worst = max(worst, difference)
		}
	}
	return worst
}

// Rounding is the most that storing a float32 at a depth changes it.
func Rounding(depth pixel.Depth) float64 { return 0.5/float64(depth.Max()) + 2e-6 }
