package vp8

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/easel/easel/internal/pixel"
)

// plane is luma or chroma, in whole macroblocks. It has a row above and a column to the left that hold what
// prediction assumes there. Each macroblock is overwritten with what a decoder will make of it.
type plane struct {
	pix    []byte
	stride int
	// side is the samples across a macroblock.
	side int
}

func newPlane(macroblocks image.Point, side int) plane {
	p := plane{stride: macroblocks.X*side + 1, side: side}
	p.pix = make([]byte, p.stride*(macroblocks.Y*side+1))
	for i := 0; i < len(p.pix); i += p.stride {
		p.pix[i] = 129
	}
	for i := range p.stride {
		p.pix[i] = 127
	}
	return p
}

func (p plane) offset(x, y int) int { return (y+1)*p.stride + x + 1 }

func (p plane) row(y int) []byte { return p.pix[p.offset(0, y):][:p.stride-1] }

// frame is one key frame, in which each macroblock is predicted as a whole.
type frame struct {
	size, grid  image.Point
	y, u, v     plane
	macroblocks []macroblock
	// quantizer indexes the tables of steps.
	quantizer               int
	luma, lumaMeans, chroma steps
}

// Lossy returns the content of a "VP8 " chunk. quality is from 1 to 100, on libwebp's scale.
func Lossy(ctx context.Context, p Picture, quality int) ([]byte, error) {
	grid := p.Size.Add(image.Pt(15, 15)).Div(16)
	f := &frame{
		size: p.Size, grid: grid, y: newPlane(grid, 16), u: newPlane(grid, 8), v: newPlane(grid, 8),
		macroblocks: make([]macroblock, grid.X*grid.Y),
	}
	f.setQuality(quality)
	if err := pixel.Parallel(ctx, grid.Y, func(row int) error { f.load(p, row); return nil }); err != nil {
		return nil, err
	}
	// A macroblock needs those above it and to its left, so squares of them are coded a diagonal at a time.
	const side = 8
	squares := grid.Add(image.Pt(side-1, side-1)).Div(side)
	for diagonal := range squares.X + squares.Y - 1 {
		first := max(diagonal-squares.X+1, 0)
		err := pixel.Parallel(ctx, min(diagonal+1, squares.Y)-first, func(i int) error {
			corner := image.Pt(diagonal-first-i, first+i).Mul(side)
			for y := corner.Y; y < min(corner.Y+side, grid.Y); y++ {
				for x := corner.X; x < min(corner.X+side, grid.X); x++ {
					f.code(image.Pt(x, y))
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return f.write(ctx)
}

// finerChroma lowers the quantizer of mean colour, whose errors show as tints on flat grey.
const finerChroma = 10

func (f *frame) setQuality(quality int) {
	// A file's size goes about as the cube of the fineness.
	size := float64(quality) / 100
	size = max(size*2/3, 2*size-1)
	q := int(127 * (1 - math.Cbrt(size)))
	f.quantizer = q
	f.luma = newSteps(dcSteps[q], acSteps[q])
	f.lumaMeans = newSteps(2*dcSteps[q], max(acSteps[q]*155/100, 8))
	f.chroma = newSteps(min(dcSteps[max(q-finerChroma, 0)], 132), acSteps[q])
}

// load converts a row of macroblocks to BT.601 with video range, repeating the picture's edges to fill it.
func (f *frame) load(p Picture, row int) {
	read, macroblocks := p.NewReader(), f.macroblocks[row*f.grid.X:][:f.grid.X]
	// sums holds the red, green and blue under each chroma sample, and their weight.
	sums := make([][4]int32, (p.Size.X+1)/2)
	opaque := slices.Repeat([]byte{255}, p.Size.X)
	for y := row * 16; y < row*16+16; y++ {
		planes, luma := append(read(min(y, p.Size.Y-1)), opaque), f.y.row(y)
		reds, greens, blues, alphas := planes[0], planes[1], planes[2], planes[3]
		for x := range p.Size.X {
			r, g, b := int32(reds[x]), int32(greens[x]), int32(blues[x])
			luma[x] = byte((16829*r + 33039*g + 6416*b + 16<<16 + 1<<15) >> 16)
			// Weighing by alpha keeps a hidden colour from tinting the visible pixel beside it.
			sum, weight := &sums[x/2], int32(alphas[x])+1
			sum[0], sum[1], sum[2], sum[3] = sum[0]+r*weight, sum[1]+g*weight, sum[2]+b*weight, sum[3]+weight
			if weight > 1 {
				macroblocks[x/16].visible = true
			}
		}
		repeatLast(luma, p.Size.X)
		if y%2 == 1 {
			storeChroma(f.u.row(y/2), f.v.row(y/2), sums)
			clear(sums)
		}
	}
}

func storeChroma(u, v []byte, sums [][4]int32) {
	for x, sum := range sums {
		scale := 1 << 24 / int64(sum[3])
		r, g, b := int64(sum[0])*scale, int64(sum[1])*scale, int64(sum[2])*scale
		const middle = 128<<40 + 1<<39
		u[x] = byte((-9714*r - 19070*g + 28784*b + middle) >> 40)
		v[x] = byte((28784*r - 24103*g - 4681*b + middle) >> 40)
	}
	repeatLast(u, len(sums))
	repeatLast(v, len(sums))
}

func repeatLast(row []byte, filled int) {
	for x := filled; x < len(row); x++ {
		row[x] = row[filled-1]
	}
}
