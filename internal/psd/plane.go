package psd

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/wire"
)

type compression int

const (
	raw compression = iota
	packBits
	zip
	// zipDeltas holds each sample's difference from the one to its left.
	zipDeltas
)

const (
	// bandRows is how many rows are one piece of parallel work.
	bandRows = 64
	// No stream of either compression grows more than this when it is decoded.
	maxPackBitsGrowth = 64
	maxZipGrowth      = 1032
)

// plane is stored rows of samples: a layer's channel, or all those of the merged image, one below the other.
type plane struct {
	size  image.Point
	depth int
	how   compression
	// lengths lists the rows of packBits, each in lengthSize bytes.
	lengths, data *io.SectionReader
	lengthSize    int
}

func (p plane) rowBytes() int { return (p.size.X*p.depth + 7) / 8 }

func (p plane) bytes() int64 { return int64(p.rowBytes()) * int64(p.size.Y) }

// locatePlane refuses data that is too short for the size, so that no memory is taken on the word of a header.
func locatePlane(s *section, how compression, size image.Point, depth int, large bool) (plane, error) {
	p := plane{size: size, depth: depth, how: how, lengthSize: lengthSize(large) / 2}
	least := p.bytes()
	switch {
	case least == 0, how == raw:
	case how == packBits:
		p.lengths, least = s.cut(size.Y*p.lengthSize).reader(), least/maxPackBitsGrowth
	case how == zip, how == zipDeltas:
		least /= maxZipGrowth
	default:
		return p, fmt.Errorf("it uses compression %d", how)
	}
	if p.data = s.reader(); s.err == nil && p.data.Size() < least {
		return p, io.ErrUnexpectedEOF
	}
	return p, s.err
}

// decode returns the rows without gaps. Sixteen-bit samples are little-endian.
func (p plane) decode(ctx context.Context) ([]byte, error) {
	if p.bytes() == 0 {
		return nil, nil
	}
	if p.how == packBits {
		return p.unpackRows(ctx)
	}
	var src io.Reader = io.NewSectionReader(p.data, 0, p.data.Size())
	if p.how != raw {
		inflated, err := zlib.NewReader(src)
		if err != nil {
			return nil, err
		}
		src = inflated
	}
	samples := make([]byte, p.bytes())
	for band := range slices.Chunk(samples, bandRows*p.rowBytes()) {
		if _, err := io.ReadFull(src, band); err != nil || ctx.Err() != nil {
			return nil, errors.Join(err, ctx.Err())
		}
		for row := range slices.Chunk(band, p.rowBytes()) {
			if swapBytes(row, p.depth); p.how == zipDeltas {
				pixel.AddDeltas(row, pixel.Depth(p.depth))
			}
		}
	}
	return samples, nil
}

func (p plane) unpackRows(ctx context.Context) ([]byte, error) {
	table, err := io.ReadAll(io.NewSectionReader(p.lengths, 0, p.lengths.Size()))
	if err != nil {
		return nil, err
	}
	starts, lengths := make([]int, p.size.Y+1), wire.Reader{Rest: table}
	for y := range p.size.Y {
		starts[y+1] = starts[y] + lengths.Uint(p.lengthSize)
	}
	if lengths.Err != nil || int64(starts[p.size.Y]) > p.data.Size() {
		return nil, io.ErrUnexpectedEOF
	}
	samples := make([]byte, p.bytes())
	return samples, pixel.Parallel(ctx, (p.size.Y+bandRows-1)/bandRows, func(band int) error {
		top, bottom := band*bandRows, min((band+1)*bandRows, p.size.Y)
		packed := make([]byte, starts[bottom]-starts[top])
		if _, err := p.data.ReadAt(packed, int64(starts[top])); err != nil {
			return err
		}
		for y := top; y < bottom; y++ {
			row := samples[y*p.rowBytes():][:p.rowBytes()]
			if !unpack(row, packed[starts[y]-starts[top]:starts[y+1]-starts[top]]) {
				return errors.New("a compressed row has the wrong length")
			}
			swapBytes(row, p.depth)
		}
		return nil
	})
}

// unpack reports whether PackBits data fills dst exactly.
func unpack(dst, src []byte) bool {
	for len(dst) > 0 && len(src) > 1 {
		switch code := int(int8(src[0])); {
		case code == -128:
			src = src[1:]
		case code < 0 && 1-code <= len(dst):
			value, run := src[1], dst[:1-code]
			for i := range run {
				run[i] = value
			}
			dst, src = dst[len(run):], src[2:]
		case code >= 0 && code < len(dst) && code+1 < len(src):
			dst, src = dst[copy(dst, src[1:code+2]):], src[code+2:]
		default:
			return false
		}
	}
	return len(dst) == 0
}

// pack appends a row as PackBits.
func pack(dst, row []byte) []byte {
	const longest = 128
	startsRun := func(i int) bool { return i+2 < len(row) && row[i] == row[i+1] && row[i] == row[i+2] }
	for len(row) > 0 {
		n, most := 1, min(len(row), longest)
		if startsRun(0) {
			for n < most && row[n] == row[0] {
				n++
			}
			dst = append(dst, byte(1-n), row[0])
		} else {
			for n+6 <= most && n+8 <= len(row) && !holdsRun(binary.LittleEndian.Uint64(row[n:])) {
				n += 6
			}
			for n < most && !startsRun(n) {
				n++
			}
			dst = append(append(dst, byte(n-1)), row[:n]...)
		}
		row = row[n:]
	}
	return dst
}

// holdsRun reports whether any of a word's six low bytes starts a run of three.
func holdsRun(word uint64) bool {
	const lows, highs = 0x010101010101, 0x808080808080
	changes := (word ^ word>>8) | (word ^ word>>16)
	return (changes-lows)&^changes&highs != 0
}

func swapBytes(row []byte, depth int) {
	if depth == 16 {
		pixel.SwapBytes(row)
	}
}

// packed is a plane that is ready to be written.
type packed struct {
	how     compression
	lengths []int
	data    parts
}

func (p packed) table(large bool) []byte {
	var w wire.Writer
	w.Int(lengthSize(large)/2, p.lengths...)
	return w
}

var bandScratch = sync.Pool{New: func() any { return new([]byte) }}

// compress encodes one channel of an image, as packBits or, for 16 bits, zipDeltas. A channel that the image
// lacks is its alpha, and so opaque.
func compress(ctx context.Context, m *pixel.Image, channel int, how compression) (packed, error) {
	bounds := boundsOf(m)
	if bounds.Empty() {
		return packed{how: raw}, nil
	}
	depth := m.Layout().Depth
	if channel >= m.Layout().Channels() {
		m, channel = pixel.Solid(bounds, pixel.MaskLayout(depth), pixel.Color{R: 1}), 0
	}
	if how == zipDeltas {
		return deflate(ctx, m, channel)
	}
	p := packed{how, make([]int, bounds.Dy()), make(parts, (bounds.Dy()+bandRows-1)/bandRows)}
	return p, pixel.Parallel(ctx, len(p.data), func(band int) error {
		row := make([]byte, bounds.Dx()*depth.Bytes())
		scratch := bandScratch.Get().(*[]byte)
		defer bandScratch.Put(scratch)
		rows := (*scratch)[:0]
		for y := band * bandRows; y < min((band+1)*bandRows, bounds.Dy()); y++ {
			m.Row(row, channel, bounds.Min.Y+y)
			swapBytes(row, int(depth))
			before := len(rows)
			rows = pack(rows, row)
			p.lengths[y] = len(rows) - before
		}
		p.data[band], *scratch = bytes.Clone(rows), rows
		return nil
	})
}

var deflaters = sync.Pool{New: func() any {
	z, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // The level is valid.
	return z
}}

func deflate(ctx context.Context, m *pixel.Image, channel int) (packed, error) {
	var stream bytes.Buffer
	z := deflaters.Get().(*zlib.Writer)
	defer deflaters.Put(z)
	z.Reset(&stream)
	row := make([]byte, 2*m.Bounds().Dx())
	for y := m.Bounds().Min.Y; y < m.Bounds().Max.Y && ctx.Err() == nil; y++ {
		m.Row(row, channel, y)
		pixel.TakeDeltas(row, pixel.Depth16)
		pixel.SwapBytes(row)
		_, _ = z.Write(row) // Close reports any error.
	}
	err := errors.Join(z.Close(), ctx.Err())
	return packed{how: zipDeltas, data: parts{stream.Bytes()}}, err
}

func boundsOf(m *pixel.Image) image.Rectangle {
	if m == nil {
		return image.Rectangle{}
	}
	return m.Bounds()
}

// DecodePlane decodes a channel of 8 or 16 bits that a block holds, as MergedPlanes does. The caller bounds the size.
func DecodePlane(ctx context.Context, how int, data []byte, size image.Point, depth int) ([]byte, error) {
	if depth != 8 && depth != 16 {
		return nil, fmt.Errorf("samples of %d bits", depth)
	}
	p, err := locatePlane(&section{file: bytes.NewReader(data), end: int64(len(data))}, compression(how), size, depth, false)
	if err != nil {
		return nil, err
	}
	return p.decode(ctx)
}
