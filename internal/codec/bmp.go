package codec

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"math/bits"
	"slices"

	"github.com/easel/easel/internal/pixel"
)

// Kinds of compression.
const (
	bmpPlain      = 0
	bmpRuns8      = 1
	bmpRuns4      = 2
	bmpMasks      = 3
	bmpAlphaMasks = 6
)

// The sizes of the file's header and of the picture headers that follow it.
const (
	bmpFileHeader = 14
	bmpCoreHeader = 12
	bmpInfoHeader = 40
	bmpV5Header   = 124
)

// bmpHeader is the longest picture header. The shorter ones are its beginning, except for the core header.
type bmpHeader struct {
	Size                 uint32
	Width, Height        int32
	_, Bits              uint16
	Compression, _       uint32
	PerMetreX, PerMetreY int32
	Colors, _            uint32
	Masks                [4]uint32
	ColorSpace           [4]byte
	_                    [13]uint32
	ProfileOffset        uint32
	ProfileSize, _       uint32
}

// bmpReader is used in place of x/image/bmp, which lacks the runs and masks that GIMP and ImageMagick write.
type bmpReader struct {
	*source
	bmpHeader
	pixelsOffset int64
	colors       palette
}

func openBMP(s *source) error {
	b := &bmpReader{source: s}
	if err := b.readHeader(); err != nil {
		return err
	}
	s.size = image.Pt(int(b.Width), max(int(b.Height), -int(b.Height)))
	s.orientation.mirrorY = b.Height > 0
	s.metadata.Resolution = Resolution{X: perInch(float64(b.PerMetreX)), Y: perInch(float64(b.PerMetreY))}
	s.decode = b.decodePixels
	if string(b.ColorSpace[:]) == "DEBM" {
		var err error
		if s.profile, err = s.readMetadata(bmpFileHeader+int64(b.ProfileOffset), int64(b.ProfileSize)); err != nil {
			return err
		}
	}
	switch {
	case b.Compression == bmpPlain && slices.Contains([]uint16{1, 2, 4, 8}, b.Bits),
		b.Compression == bmpRuns8 && b.Bits == 8, b.Compression == bmpRuns4 && b.Bits == 4:
		return b.readPalette()
	case b.Compression == bmpPlain && b.Bits == 16:
		b.Masks = [4]uint32{0x7c00, 0x03e0, 0x001f, 0}
	case b.Compression == bmpPlain && b.Bits == 24:
		b.Masks = [4]uint32{0xff0000, 0xff00, 0xff, 0}
	case b.Compression == bmpPlain && b.Bits == 32:
		b.Masks = [4]uint32{0xff0000, 0xff00, 0xff, 0xff000000}
	case (b.Compression == bmpMasks || b.Compression == bmpAlphaMasks) && (b.Bits == 16 || b.Bits == 32):
	default:
		return unsupported("a BMP with %d bits a pixel and compression type %d", b.Bits, b.Compression)
	}
	s.layout.Alpha = b.Masks[3] != 0
	return nil
}

func (b *bmpReader) readHeader() error {
	data, err := b.read(0, min(b.file.Size(), bmpFileHeader+bmpV5Header))
	if err != nil {
		return err
	}
	b.pixelsOffset = int64(binary.LittleEndian.Uint32(data[10:]))
	data = data[bmpFileHeader:]
	size := int(data[0])
	switch {
	case !slices.Contains([]int{bmpCoreHeader, bmpInfoHeader, 52, 56, 108, bmpV5Header}, size):
		return unsupported("a BMP with a header of %d bytes", size)
	case len(data) < size:
		return io.ErrUnexpectedEOF
	case size == bmpCoreHeader:
		p := littleEndianPoint(data[4:])
		b.bmpHeader = bmpHeader{Size: bmpCoreHeader, Width: int32(p.X), Height: int32(p.Y), Bits: binary.LittleEndian.Uint16(data[10:])}
		return nil
	case size == bmpInfoHeader: // The masks follow it, just where the longer headers have them.
		size += map[byte]int{bmpMasks: 12, bmpAlphaMasks: 16}[data[16]]
	}
	padded := make([]byte, bmpV5Header)
	copy(padded[:size], data)
	return binary.Read(bytes.NewReader(padded), binary.LittleEndian, &b.bmpHeader)
}

func (b *bmpReader) readPalette() error {
	start, entry, count := int64(bmpFileHeader+b.Size), 4, 1<<b.Bits
	if b.Size == bmpCoreHeader {
		entry = 3
	}
	if b.Colors != 0 {
		count = min(count, int(b.Colors))
	}
	data, err := b.read(start, min(int64(count*entry), b.pixelsOffset-start))
	if err != nil {
		return err
	}
	for i := range len(data) / entry {
		b.colors[2][i], b.colors[1][i], b.colors[0][i] = data[i*entry], data[i*entry+1], data[i*entry+2]
	}
	// A palette of greys is the only way that the format has to store grey.
	b.layout.Gray = b.colors[0] == b.colors[1] && b.colors[1] == b.colors[2] && b.profile == nil
	return nil
}

func (b *bmpReader) decodePixels(context.Context) (raster, error) {
	if b.Compression == bmpRuns8 || b.Compression == bmpRuns4 {
		indexes, err := b.expandRuns()
		return b.colors.indexed(channels(pixel.Depth8, channel{indexes, b.size.X, 1})), err
	}
	stride := ceilDiv(b.size.X*int(b.Bits), 32) * 4
	pix, err := b.read(b.pixelsOffset, int64(stride*b.size.Y))
	if err != nil {
		return nil, err
	}
	if b.Bits > 8 {
		return b.masked(pix, stride)
	}
	indexes := make([]byte, b.size.X*b.size.Y)
	for y := range b.size.Y {
		unpack(indexes[y*b.size.X:][:b.size.X], pix[y*stride:], int(b.Bits))
	}
	return b.colors.indexed(channels(pixel.Depth8, channel{indexes, b.size.X, 1})), nil
}

func (b *bmpReader) masked(pix []byte, stride int) (raster, error) {
	step := int(b.Bits) / 8
	// The fourth byte is often only padding, and a picture with no visible pixel cannot be what was meant.
	if b.Masks[3] == 0xff000000 && step == 4 {
		b.layout.Alpha = false
		for i := 3; i < len(pix) && !b.layout.Alpha; i += 4 {
			b.layout.Alpha = pix[i] != 0
		}
	}
	var offsets []int
	for _, mask := range b.Masks[:b.layout.Channels()] {
		shift := bits.TrailingZeros32(mask)
		if mask == 0 || bits.Len32(mask) > int(b.Bits) {
			return nil, fmt.Errorf("it has the colour mask %#x", mask)
		}
		if shift%8 == 0 && mask>>shift == 0xff {
			offsets = append(offsets, shift/8)
		}
	}
	if len(offsets) == b.layout.Channels() {
		return interleaved(pixel.Depth8, pix, stride, step, offsets...), nil
	}
	if bits.OnesCount32(b.Masks[1]) > 8 {
		b.note("The picture was reduced to 8 bits a channel.")
	}
	return func(rect image.Rectangle, planes [][]byte) {
		for c, plane := range planes {
			mask := uint64(b.Masks[c])
			for i := range plane {
				var word [8]byte
				copy(word[:step], pix[(rect.Min.Y+i/rect.Dx())*stride+(rect.Min.X+i%rect.Dx())*step:])
				plane[i] = byte((binary.LittleEndian.Uint64(word[:])&mask*255 + mask/2) / mask)
			}
		}
	}, nil
}

// expandRuns decodes pairs of bytes: a count and the value to repeat, or a zero and a command.
func (b *bmpReader) expandRuns() ([]byte, error) {
	const endOfRow, endOfPicture, move = 0, 1, 2
	stream := bufio.NewReader(io.NewSectionReader(b.file, b.pixelsOffset, max(b.file.Size()-b.pixelsOffset, 0)))
	indexes := make([]byte, b.size.X*b.size.Y)
	var (
		at          image.Point
		pair        [2]byte
		packed, run [256]byte
	)
	for {
		if _, err := io.ReadFull(stream, pair[:]); err != nil {
			return nil, err
		}
		count, err := int(pair[0]), error(nil)
		switch {
		case count > 0:
			fill(packed[:count], pair[1])
		case pair[1] == endOfPicture:
			return indexes, nil
		case pair[1] == endOfRow:
			at = image.Pt(0, at.Y+1)
		case pair[1] == move:
			_, err = io.ReadFull(stream, pair[:])
			at = at.Add(image.Pt(int(pair[0]), int(pair[1])))
		default: // that many pixels as they are, padded to whole pairs
			count = int(pair[1])
			_, err = io.ReadFull(stream, packed[:ceilDiv(count*int(b.Bits), 16)*2])
		}
		if err != nil {
			return nil, err
		}
		if count > 0 && at.Y >= b.size.Y {
			return nil, errors.New("it has more rows than it declares")
		}
		if count > 0 && at.X < b.size.X { // Some programs encode each row's padding too.
			unpack(run[:count], packed[:], int(b.Bits))
			copy(indexes[at.Y*b.size.X:][at.X:b.size.X], run[:count])
		}
		at.X += count
	}
}
