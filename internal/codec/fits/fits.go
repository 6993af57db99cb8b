// Package fits reads the picture in an astronomer's FITS file: the primary array, grey or as three planes.
package fits

import (
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"math"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
)

const (
	cardBytes, blockBytes = 80, 2880
	mostCards             = 100_000
)

// Is reports whether a file starts as a FITS file does.
func Is(r io.ReaderAt) bool {
	start := make([]byte, 9)
	_, _ = r.ReadAt(start, 0)
	return string(start) == "SIMPLE  ="
}

// array is what the header says.
type array struct {
	size   image.Point
	layout pixel.Layout
	// bits is negative for floating point.
	bits  int
	start int64
	// A sample's tone, from 0 to 1, is its stored value × scale + zero.
	scale, zero float64
	topDown     bool
}

// Decode returns 16 bits, with no stretch. The first row is the bottom one, as the standard recommends, unless the
// header's ROWORDER or else topDown says otherwise. admit is called before any memory is taken for pixels.
func Decode(ctx context.Context, r io.ReaderAt, size int64, topDown bool, admit func(codec.Header) error) (*codec.Picture, error) {
	a, err := readHeader(r, topDown)
	if err != nil {
		return nil, err
	}
	if err := admit(codec.Header{Size: a.size, Layout: a.layout}); err != nil {
		return nil, err
	}
	samples := int64(a.size.X) * int64(a.size.Y) * int64(a.layout.Colors())
	if size-a.start < samples*a.sampleBytes() {
		return nil, damaged("it is cut short")
	}
	var clipped atomic.Int64
	var failure atomic.Pointer[error]
	m, err := pixel.Render(ctx, pixel.Func(a.layout, func(dst *pixel.Block) {
		count, err := a.read(r, dst)
		if clipped.Add(count); err != nil {
			failure.Store(&err)
		}
	}), image.Rectangle{Max: a.size})
	picture := &codec.Picture{Image: m}
	switch count := clipped.Load(); {
	case err != nil:
		return nil, err
	case failure.Load() != nil:
		return nil, fault.From(*failure.Load())
	case count > samples/2:
		return nil, fault.New(fault.Unsupported, "most of the FITS file's values lie outside 0 to 1, and it does not say what white is").
			WithHint("Have it written with values from 0 to 1, with DATAMAX, or as 16-bit integers.")
	case count > 0:
		picture.Notes = []string{fmt.Sprintf("%d of %d samples were outside black and white or not numbers, and were clipped.", count, samples)}
	}
	return picture, nil
}

func damaged(reason string) error {
	return fault.New(fault.FileDamaged, "the FITS file is damaged: %s", reason)
}

func (a array) sampleBytes() int64 { return int64(max(a.bits, -a.bits) / 8) }

// readCards returns the header's values by keyword, and where the data start.
func readCards(r io.ReaderAt) (map[string]string, int64, error) {
	values, card := map[string]string{}, make([]byte, cardBytes)
	for i := range int64(mostCards) {
		if n, _ := r.ReadAt(card, i*cardBytes); n < cardBytes {
			break
		}
		keyword := strings.TrimSpace(string(card[:8]))
		if keyword == "END" {
			return values, (i*cardBytes/blockBytes + 1) * blockBytes, nil
		}
		if card[8] == '=' {
			value, _, _ := strings.Cut(string(card[9:]), "/")
			values[keyword] = strings.Trim(value, " '")
		}
	}
	return nil, 0, damaged("its header has no end")
}

func readHeader(r io.ReaderAt, topDown bool) (a array, err error) {
	values, start, err := readCards(r)
	number := func(keyword string, absent float64) float64 {
		if _, given := values[keyword]; !given {
			return absent
		}
		// Fortran writes the exponent of a double with a D.
		value, failure := strconv.ParseFloat(strings.Replace(values[keyword], "D", "E", 1), 64)
		if failure != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			err = damaged(keyword + " is not a number")
		}
		return value
	}
	whole := func(keyword string, absent float64) int {
		return int(min(max(number(keyword, absent), -64), math.MaxInt32))
	}
	axes, planes, white := whole("NAXIS", 0), whole("NAXIS3", 1), number("DATAMAX", 1)
	a = array{
		size: image.Pt(whole("NAXIS1", 0), whole("NAXIS2", 0)), layout: pixel.Layout{Depth: pixel.Depth16, Gray: planes == 1},
		bits: whole("BITPIX", 0), start: start, scale: number("BSCALE", 1), zero: number("BZERO", 0),
		topDown: values["ROWORDER"] == "TOP-DOWN" || topDown && values["ROWORDER"] != "BOTTOM-UP",
	}
	switch {
	case err != nil:
		return a, err
	case axes < 2 || axes > 3 || planes != 1 && planes != 3 || min(a.size.X, a.size.Y) < 1:
		return a, fault.New(fault.Unsupported, "the FITS file's primary array is not a grey or colour picture").WithHint("Have it written uncompressed, with 1 or 3 planes.")
	case a.bits == 8:
		white = math.MaxUint8*a.scale + a.zero
	case a.bits == 16 || a.bits == 32:
		white = float64(int64(1)<<(a.bits-1)-1)*a.scale + a.zero
	case a.bits != -32 && a.bits != -64:
		return a, fault.New(fault.Unsupported, "FITS samples with a BITPIX of %d cannot be read", a.bits).WithHint("Have it written with 16 bits or as floats.")
	case white <= 2:
		// DATAMAX is then the brightest sample of a picture that already runs from 0 to 1.
		white = 1
	}
	a.scale, a.zero = a.scale/white, a.zero/white
	return a, nil
}

func (a array) read(r io.ReaderAt, dst *pixel.Block) (clipped int64, _ error) {
	size := a.sampleBytes()
	stored := make([]byte, int64(dst.Rect.Dx())*size)
	for plane := range dst.Color {
		for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
			row := y
			if !a.topDown {
				row = a.size.Y - 1 - y
			}
			index := (int64(plane)*int64(a.size.Y)+int64(row))*int64(a.size.X) + int64(dst.Rect.Min.X)
			if n, err := r.ReadAt(stored, a.start+index*size); n < len(stored) {
				return 0, err
			}
			tones := dst.Row(plane, y)
			for x := range tones {
				tone := a.value(stored[int64(x)*size:])*a.scale + a.zero
				const slack = 0.5 / math.MaxUint16
				if !(tone >= -slack && tone <= 1+slack) {
					clipped++
				}
				if tones[x] = 0; tone > 0 {
					tones[x] = float32(min(tone, 1))
				}
			}
		}
	}
	return clipped, nil
}

func (a array) value(stored []byte) float64 {
	switch a.bits {
	case 8:
		return float64(stored[0])
	case 16:
		return float64(int16(binary.BigEndian.Uint16(stored)))
	case 32:
		return float64(int32(binary.BigEndian.Uint32(stored)))
	case -32:
		return float64(math.Float32frombits(binary.BigEndian.Uint32(stored)))
	}
	return math.Float64frombits(binary.BigEndian.Uint64(stored))
}
