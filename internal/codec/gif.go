package codec

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"image/gif"
	"io"

	"github.com/easel/easel/internal/codec/meta"
	"github.com/easel/easel/internal/fault"
)

// What GIF blocks start with.
const (
	gifExtension   = 0x21
	gifFrame       = 0x2c
	gifTrailer     = 0x3b
	gifControl     = 0xf9
	gifComment     = 0xfe
	gifApplication = 0xff
)

// gifReader walks the blocks, for what the standard library passes over: it stops after the first frame.
type gifReader struct {
	*source
	stream *bufio.Reader
	frames int
}

// startGIF reads up to the first block.
func startGIF(s *source) (*gifReader, error) {
	g := &gifReader{source: s, stream: bufio.NewReader(io.NewSectionReader(s.file, 0, s.file.Size()))}
	screen, err := g.take(13)
	if err != nil {
		return nil, err
	}
	s.size = littleEndianPoint(screen[6:])
	return g, g.skipPalette(screen[10])
}

// CountGIFFrames walks a GIF to its end, without decoding any pixels.
func CountGIFFrames(r io.ReaderAt, size int64) (int, error) {
	g, err := startGIF(&source{file: io.NewSectionReader(r, 0, size)})
	if err == nil {
		err = g.readToEnd()
	}
	if err != nil {
		return 0, fault.New(fault.FileDamaged, "the GIF is incomplete: %w", err)
	}
	return g.frames, nil
}

func openGIF(s *source) error {
	g, err := startGIF(s)
	if err != nil {
		return err
	}
	for g.frames == 0 {
		if more, err := g.readBlock(); !more {
			return errors.Join(err, io.ErrUnexpectedEOF)
		}
	}
	s.decode = g.decodePixels
	return nil
}

func (g *gifReader) readToEnd() error {
	for {
		if more, err := g.readBlock(); !more {
			return err
		}
	}
}

func (g *gifReader) decodePixels(context.Context) (raster, error) {
	if err := g.readToEnd(); err != nil {
		return nil, err
	}
	g.noteFirstOnly("frames", g.frames)
	decoded, err := gif.Decode(io.NewSectionReader(g.file, 0, g.file.Size()))
	if err != nil {
		return nil, err
	}
	return paletted(decoded.(*image.Paletted)).placed(decoded.Bounds()), nil
}

// readBlock reports whether another block follows.
func (g *gifReader) readBlock() (bool, error) {
	kind, err := g.stream.ReadByte()
	switch {
	case err != nil, kind == gifTrailer:
		return false, err
	case kind == gifFrame:
		err = g.skipFrame()
	case kind == gifExtension:
		err = g.readExtension()
	default:
		err = errors.New("it has an unknown block")
	}
	return err == nil, err
}

func (g *gifReader) skipFrame() error {
	descriptor, err := g.take(9)
	if err != nil {
		return err
	}
	if g.frames++; g.frames == 1 && littleEndianPoint(descriptor[4:]) != g.size {
		g.layout.Alpha = true
	}
	if err := g.skipPalette(descriptor[8]); err != nil {
		return err
	}
	if _, err := g.take(1); err != nil { // the size of the LZW codes
		return err
	}
	return g.eachPiece(func([]byte) error { return nil })
}

func (g *gifReader) readExtension() error {
	label, err := g.stream.ReadByte()
	if err != nil {
		return err
	}
	// XMP is stored so that its own bytes serve as the pieces' lengths, and so they belong to it.
	var data, withLengths []byte
	err = g.eachPiece(func(piece []byte) error {
		if label == gifControl {
			g.layout.Alpha = g.layout.Alpha || g.frames == 0 && piece[0]&1 != 0
			return nil
		}
		data, withLengths = append(data, piece...), append(append(withLengths, byte(len(piece))), piece...)
		return g.spendOnMetadata(int64(len(piece)))
	})
	profile, isProfile := bytes.CutPrefix(data, []byte("ICCRGBG1012"))
	xmp, isXMP := bytes.CutPrefix(withLengths, []byte("\x0bXMP DataXMP"))
	switch {
	case label == gifComment:
		g.metadata.AddComment(data)
	case label != gifApplication, bytes.HasPrefix(data, []byte("NETSCAPE")):
	case isProfile:
		g.profile = profile
	case isXMP:
		g.metadata.XMP, _, _ = bytes.Cut(xmp, []byte{1, 0xff})
	default:
		g.metadata.Omit(meta.PartPrivate)
	}
	return err
}

func (g *gifReader) eachPiece(use func([]byte) error) error {
	for {
		length, err := g.stream.ReadByte()
		if err != nil || length == 0 {
			return err
		}
		piece, err := g.take(int(length))
		if err != nil {
			return err
		}
		if err := use(piece); err != nil {
			return err
		}
	}
}

func (g *gifReader) skipPalette(flags byte) (err error) {
	if flags&0x80 != 0 {
		_, err = g.take(3 * 2 << (flags & 7))
	}
	return err
}

// take returns the next bytes, which last until the next read.
func (g *gifReader) take(count int) ([]byte, error) {
	data, err := g.stream.Peek(count)
	if err == nil {
		_, err = g.stream.Discard(count)
	}
	return data, err
}

func littleEndianPoint(data []byte) image.Point {
	return image.Pt(int(binary.LittleEndian.Uint16(data)), int(binary.LittleEndian.Uint16(data[2:])))
}
