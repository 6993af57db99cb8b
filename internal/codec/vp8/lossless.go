package vp8

import (
	"context"
	"image"
	"math"
	"math/bits"
	"slices"

	"github.com/easel/easel/internal/pixel"
)

// predictor is a way to guess a sample from those to its left and above. The values are the format's.
type predictor uint8

const (
	predictLeft     predictor = 1
	predictAbove    predictor = 2
	predictMean     predictor = 7
	predictGradient predictor = 12
	predictBlend    predictor = 13
)

const (
	// Each square of pixels has its own predictor.
	squareBits = 4
	squareSide = 1 << squareBits
	// bandPixels keeps a repeat's distance within the format's million.
	bandPixels = 1 << 19
)

// The channels, in the order in which a pixel's are coded. A packed pixel has the first in its lowest byte.
const (
	green = iota
	red
	blue
	alpha
)

// Lossless returns the content of a VP8L chunk. Colour under transparent pixels is kept.
func Lossless(ctx context.Context, p Picture) ([]byte, error) {
	const signature, present, subtractGreen = 0x2f, 1, 2
	var w bitWriter
	w.put(signature, 8)
	w.put(uint32(p.Size.X-1), 14)
	w.put(uint32(p.Size.Y-1), 14)
	if p.Alpha {
		w.put(1, 4)
	} else {
		w.put(0, 4)
	}
	w.put(present|subtractGreen<<1, 3)
	return writePredicted(ctx, &w, p, func(dst *row, planes [][]byte) {
		for x, g := range planes[1] {
			dst[green][x], dst[red][x], dst[blue][x] = g, planes[0][x]-g, planes[2][x]-g
		}
		if p.Alpha {
			copy(dst[alpha], planes[3])
		}
	})
}

// Alpha returns the content of an ALPH chunk: a lossless picture without a header, with the alpha as its green.
func Alpha(ctx context.Context, p Picture) ([]byte, error) {
	const compressed = 1
	return writePredicted(ctx, &bitWriter{out: []byte{compressed}}, p, func(dst *row, planes [][]byte) { copy(dst[green], planes[3]) })
}

// row has a plane for each channel.
type row [4][]byte

// writePredicted codes the rows that arrange makes of the picture's. They start as opaque black.
func writePredicted(ctx context.Context, w *bitWriter, p Picture, arrange func(*row, [][]byte)) ([]byte, error) {
	squares := p.Size.Add(image.Pt(squareSide-1, squareSide-1)).Div(squareSide)
	choices := make([]uint32, squares.X*squares.Y)
	height := bandPixels / p.Size.X / squareSide * squareSide
	bands := make([]*band, (p.Size.Y+height-1)/height)
	err := pixel.Parallel(ctx, len(bands), func(i int) error {
		read, rows := p.NewReader(), newRows(squareSide+1, p.Size.X)
		top, bottom := i*height, min((i+1)*height, p.Size.Y)
		residuals := make([]uint32, (bottom-top)*p.Size.X)
		for y := top; y < bottom; y += squareSide {
			count := min(squareSide, bottom-y)
			for r := range count + 1 {
				arrange(&rows[r], read(max(y+r-1, 0)))
			}
			predictRows(residuals[(y-top)*p.Size.X:], choices[y/squareSide*squares.X:][:squares.X], rows[:count+1], y == 0)
		}
		bands[i] = newBand(residuals, p.Size.X)
		return nil
	})
	if err != nil {
		return nil, err
	}
	const present, prediction = 1, 0
	w.put(present|prediction<<1|(squareBits-2)<<3, 6)
	w.put(0, 1) // no colour cache
	if err := writeBands(ctx, w, []*band{{pixels: choices}}); err != nil {
		return nil, err
	}
	w.put(0, 3) // no further transform, no colour cache, and one set of codes
	if err := writeBands(ctx, w, bands); err != nil {
		return nil, err
	}
	return w.finish(), nil
}

func newRows(count, width int) []row {
	rows := make([]row, count)
	for r := range rows {
		rows[r] = row{make([]byte, width), make([]byte, width), make([]byte, width), slices.Repeat([]byte{255}, width)}
	}
	return rows
}

// predictRows handles one row of squares. rows starts with the one above them, which the topmost lacks.
func predictRows(residuals, choices []uint32, rows []row, topmost bool) {
	width := len(rows[0][0])
	for square := range choices {
		from, to := max(square*squareSide, 1), min((square+1)*squareSide, width)
		best := bestPredictor(rows, from, to)
		choices[square] = uint32(best)
		for y := range len(rows) - 1 {
			use := best
			if topmost && y == 0 {
				use = predictLeft
			}
			use.subtract(residuals[y*width:][from:to], &rows[y+1], &rows[y], from)
		}
	}
	for y := range len(rows) - 1 {
		for c := range rows[y] {
			guess := rows[y][c][0]
			if topmost && y == 0 {
				guess = [4]byte{alpha: 255}[c]
			}
			residuals[y*width] |= uint32(rows[y+1][c][0]-guess) << (8 * c)
		}
	}
}

// bestPredictor judges by a few rows, and by the logarithm of each error, which is about its cost in bits.
func bestPredictor(rows []row, from, to int) predictor {
	best, least := predictLeft, math.MaxInt
	for _, p := range [...]predictor{predictLeft, predictAbove, predictMean, predictGradient, predictBlend} {
		cost := 0
		for y := len(rows) - 1; y > 0; y -= 6 {
			var residuals [squareSide]uint32
			p.subtract(residuals[:to-from], &rows[y], &rows[y-1], from)
			for _, packed := range residuals {
				for ; packed != 0; packed >>= 8 {
					miss := int8(packed)
					cost += bits.Len8(uint8(miss<<1 ^ miss>>7))
				}
			}
		}
		if cost < least {
			best, least = p, cost
		}
		if least == 0 {
			break
		}
	}
	return best
}

// subtract packs into dst, which is all zero, the errors of the pixels from column from on.
func (p predictor) subtract(dst []uint32, current, previous *row, from int) {
	for c := range current {
		have, left := current[c][from:][:len(dst)], current[c][from-1:][:len(dst)]
		above, corner := previous[c][from:][:len(dst)], previous[c][from-1:][:len(dst)]
		for x := range dst {
			l, a := int32(left[x]), int32(above[x])
			var guess byte
			switch mean := (l + a) >> 1; p {
			case predictLeft:
				guess = byte(l)
			case predictAbove:
				guess = byte(a)
			case predictMean:
				guess = byte(mean)
			case predictGradient:
				guess = clampByte(l + a - int32(corner[x]))
			case predictBlend:
				guess = clampByte(mean + (mean-int32(corner[x]))/2)
			}
			dst[x] |= uint32(have[x]-guess) << (8 * c)
		}
	}
}
