package jfif

import (
	"context"
	"encoding/binary"
	"image"
	"sync"

	"github.com/easel/easel/internal/pixel/kernel"
)

// Picture is what an Encoder reads.
type Picture struct {
	Size      image.Point
	Gray      bool
	NewReader func() RowReader
}

// RowReader returns the red, green and blue of a row, or its grey. They last until its next call.
type RowReader func(y int) [][]byte

// Encoder writes grey, or colour as 4:2:0, in bands that do not depend on each other.
type Encoder struct {
	Picture
	// unit is the side of a unit in pixels.
	unit  int
	units image.Point
	// quantizers are luma's and, in colour, chroma's.
	quantizers []quantizer
	codes      []byte
	words      *vocabulary
	workers    sync.Pool
}

// bandRows keeps the units of the widest band below 65536, which is the longest restart interval.
const bandRows = 32

// NewEncoder reads enough of the picture to fit the Huffman codes to it. Quality is on libjpeg's scale, 1 to 100.
func NewEncoder(ctx context.Context, p Picture, quality int) (*Encoder, error) {
	e := &Encoder{Picture: p, unit: side, quantizers: []quantizer{newQuantizer(&lumaSteps, quality)}}
	if !p.Gray {
		e.unit, e.quantizers = 2*side, append(e.quantizers, newQuantizer(&chromaSteps, quality))
	}
	e.units = cover(p.Size, image.Pt(e.unit, e.unit))
	e.workers.New = func() any { return e.newWorker() }
	return e, e.fitCodes(ctx)
}

// Headers have one segment of quantizers and one of codes.
func (e *Encoder) Headers() Headers {
	frame := binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16([]byte{8}, uint16(e.Size.Y)), uint16(e.Size.X))
	// Both list their channels: the frame with the sampling and the quantizer of each, the scan with its codes.
	channels, scan := []byte{3, 1, 0x22, 0, 2, 0x11, 1, 3, 0x11, 1}, []byte{3, 1, 0x00, 2, 0x11, 3, 0x11}
	if e.Gray {
		channels, scan = []byte{1, 1, 0x11, 0}, []byte{1, 1, 0x00}
	}
	var steps []byte
	for id, q := range e.quantizers {
		steps = append(append(steps, byte(id)), q.steps[:]...)
	}
	return Headers{
		Frame: append(frame, channels...), Scan: append(scan, 0, levels-1, 0),
		Quantizers: [][]byte{steps}, Codes: [][]byte{e.codes}, Interval: e.units.X * bandRows / e.unit,
	}
}

// Bands counts the bands.
func (e *Encoder) Bands() int { return (e.Size.Y + bandRows - 1) / bandRows }

// Band returns a band's coded data, after a restart marker unless it is the first. Many goroutines may call it at once.
func (e *Encoder) Band(band int) []byte {
	w := e.workers.Get().(*worker)
	defer e.workers.Put(w)
	rows, bits := bandRows/e.unit, bitWriter{out: w.coded[:0]}
	w.readRows(band*rows, rows, func(tokens []token) { bits.write(tokens, e.words) })
	w.coded = bits.finish()
	var out []byte
	if band > 0 {
		out = []byte{0xff, firstRestart + byte((band-1)%8)}
	}
	return appendStuffed(out, w.coded)
}

// These are the example tables of ITU-T T.81, annex K, row by row.
var (
	lumaSteps = [levels]uint8{
		16, 11, 10, 16, 24, 40, 51, 61,
		12, 12, 14, 19, 26, 58, 60, 55,
		14, 13, 16, 24, 40, 57, 69, 56,
		14, 17, 22, 29, 51, 87, 80, 62,
		18, 22, 37, 56, 68, 109, 103, 77,
		24, 35, 55, 64, 81, 104, 113, 92,
		49, 64, 78, 87, 103, 121, 120, 101,
		72, 92, 95, 98, 112, 100, 103, 99,
	}
	chromaSteps = [levels]uint8{
		17, 18, 24, 47, 99, 99, 99, 99,
		18, 21, 26, 66, 99, 99, 99, 99,
		24, 26, 56, 99, 99, 99, 99, 99,
		47, 66, 99, 99, 99, 99, 99, 99,
		99, 99, 99, 99, 99, 99, 99, 99,
		99, 99, 99, 99, 99, 99, 99, 99,
		99, 99, 99, 99, 99, 99, 99, 99,
		99, 99, 99, 99, 99, 99, 99, 99,
	}
)

type quantizer struct {
	// steps are in the order of the file.
	steps   [levels]byte
	factors [levels]float32
}

func newQuantizer(example *[levels]uint8, quality int) (q quantizer) {
	percent := 200 - 2*quality
	if quality < 50 {
		percent = 5000 / quality
	}
	for k, place := range zigzag {
		step := min(max((int(example[place%side*side+place/side])*percent+50)/100, 1), 255)
		q.steps[k], q.factors[place] = byte(step), float32(1/(float64(step)*kernel.Gain(int(place))*8))
	}
	return q
}

// worker holds what one goroutine needs for a row of units.
type worker struct {
	*Encoder
	readEven, readOdd RowReader
	// planes are luma and any chroma, each a whole number of units wide and one high.
	planes [][]byte
	means  [3]int16
	coded  []byte
	tokens [pieceUnits * 6 * levels]token
}

// pieceUnits are transformed and coded together, within the fastest cache.
const pieceUnits = 16

func (e *Encoder) newWorker() *worker {
	w := &worker{Encoder: e, readEven: e.NewReader(), planes: [][]byte{make([]byte, e.units.X*e.unit*e.unit)}}
	if !e.Gray {
		w.readOdd, w.planes = e.NewReader(), append(w.planes, make([]byte, e.units.X*levels), make([]byte, e.units.X*levels))
	}
	return w
}

// loadRow fills the planes. Past the right and the bottom, the picture's edge is repeated.
func (w *worker) loadRow(row int) {
	width, top, last := w.units.X*w.unit, row*w.unit, w.Size.Y-1
	luma := func(y int) []byte { return w.planes[0][y*width:][:w.Size.X:width] }
	for y := range side {
		if w.Gray {
			copy(luma(y), w.readEven(min(top+y, last))[0])
			repeatLast(luma(y))
			continue
		}
		even, odd := w.readEven(min(top+2*y, last)), w.readOdd(min(top+2*y+1, last))
		chroma := func(c int) []byte { return w.planes[c][y*width/2:][: (w.Size.X+1)/2 : width/2] }
		kernel.ToLuma(luma(2*y), even)
		kernel.ToLuma(luma(2*y+1), odd)
		kernel.ToChroma(chroma(1), chroma(2), even, odd)
		repeatLast(luma(2*y), luma(2*y+1), chroma(1), chroma(2))
	}
}

// repeatLast fills each row to its capacity.
func repeatLast(rows ...[]byte) {
	for _, row := range rows {
		for len(row) < cap(row) {
			row = append(row, row[len(row)-1])
		}
	}
}

// readRows hands over the tokens of rows of units, as they are after a restart.
func (w *worker) readRows(first, count int, use func([]token)) {
	w.means = [3]int16{}
	for row := first; row < min(first+count, w.units.Y); row++ {
		w.readUnits(row, use)
	}
}

// readUnits hands over the tokens of a row of units, a piece at a time.
func (w *worker) readUnits(row int, use func([]token)) {
	w.loadRow(row)
	lookups := sharedLookups()
	// A piece has two rows of blocks of luma, and one of each chroma.
	var spectra [4][2 * pieceUnits]kernel.Spectrum
	var used [4][2 * pieceUnits]uint64
	for first := 0; first < w.units.X; first += pieceUnits {
		count := min(pieceUnits, w.units.X-first)
		transform := func(to, channel, y, wide int) {
			stride := w.units.X * wide * side
			samples := w.planes[channel][y*side*stride+first*wide*side:]
			kernel.ForwardDCT(spectra[to][:count*wide], used[to][:], samples, stride, &w.quantizers[min(channel, 1)].factors)
		}
		tokens := w.tokens[:0]
		add := func(from, i, channel int) {
			tokens = lookups.appendTokens(tokens, &spectra[from][i], used[from][i], w.means[channel], min(channel, 1))
			w.means[channel] = spectra[from][i][0]
		}
		if w.Gray {
			transform(0, 0, 0, 1)
			for i := range count {
				add(0, i, 0)
			}
		} else {
			transform(0, 0, 0, 2)
			transform(1, 0, 1, 2)
			transform(2, 1, 0, 1)
			transform(3, 2, 0, 1)
			for i := range count {
				add(0, 2*i, 0)
				add(0, 2*i+1, 0)
				add(1, 2*i, 0)
				add(1, 2*i+1, 0)
				add(2, i, 1)
				add(3, i, 2)
			}
		}
		use(tokens)
	}
}
