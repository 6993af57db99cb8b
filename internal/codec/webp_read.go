package codec

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"io"

	"golang.org/x/image/webp"

	"github.com/easel/easel/internal/codec/meta"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
)

// Flags of the VP8X chunk.
const (
	webpXMP     = 1 << 2
	webpEXIF    = 1 << 3
	webpAlpha   = 1 << 4
	webpProfile = 1 << 5
)

const (
	riffChunkHeader = 8
	webpLossy       = "VP8 "
)

// webpReader finds the first frame and the metadata. x/image decodes that frame, as a still picture.
type webpReader struct {
	*source
	frames int
	// frame is where the first frame lies on the canvas.
	frame image.Rectangle
	// alpha and colors are its chunks, with their headers.
	alpha, colors *io.SectionReader
	lossless      bool
}

func openWebP(s *source) error {
	header, err := s.read(0, riffChunkHeader)
	if err != nil {
		return err
	}
	w := &webpReader{source: s}
	end := riffChunkHeader + int64(binary.LittleEndian.Uint32(header[4:]))
	if err := w.readChunks(riffChunkHeader+4, end, false); err != nil {
		return err
	}
	switch {
	case end > s.file.Size():
		return io.ErrUnexpectedEOF
	case w.colors == nil:
		return errors.New("it holds no picture")
	case !w.frame.In(image.Rectangle{Max: s.size}), w.frames == 0 && w.frame.Size() != s.size:
		return errors.New("its picture does not fit its canvas")
	case end+1 < s.file.Size():
		s.metadata.Omit(meta.PartTrailer)
	}
	s.layout.Alpha = s.layout.Alpha || w.frame.Size() != s.size
	s.noteFirstOnly("frames", w.frames)
	s.decode = w.decodePixels
	return nil
}

func (w *webpReader) readChunks(offset, end int64, inFrame bool) error {
	for offset < end {
		header, err := w.read(offset, riffChunkHeader)
		if err != nil {
			return err
		}
		name, length := string(header[:4]), int64(binary.LittleEndian.Uint32(header[4:]))
		if offset+riffChunkHeader+length > end || inFrame && name == "ANMF" {
			return errors.New("a chunk lies outside its place")
		}
		if err := w.readChunk(name, offset+riffChunkHeader, length); err != nil {
			return err
		}
		offset += riffChunkHeader + length + length%2
	}
	return nil
}

func (w *webpReader) readChunk(name string, offset, length int64) (err error) {
	needed := map[string]int64{"VP8X": 10, "ANMF": 16, webpLossy: 10, "VP8L": 5}[name]
	if length < needed {
		return errors.New("a chunk is too short")
	}
	head, err := w.read(offset, needed)
	if err != nil {
		return err
	}
	whole := io.NewSectionReader(w.file, offset-riffChunkHeader, riffChunkHeader+length)
	switch name {
	case "VP8X":
		w.size = uint24Point(head[4:]).Add(image.Pt(1, 1))
	case "ANMF":
		if w.frames++; w.frames == 1 && w.colors == nil {
			w.frame.Min = uint24Point(head).Mul(2)
			return w.readChunks(offset+needed, offset+length, true)
		}
	case "ALPH":
		if w.colors == nil {
			w.alpha, w.layout.Alpha = whole, true
		}
	case webpLossy, "VP8L":
		if w.colors == nil {
			w.colors, w.lossless = whole, name == "VP8L"
			w.readFrameHeader(head)
		}
	case "ICCP":
		w.profile, err = w.readMetadata(offset, length)
	case "XMP ":
		w.metadata.XMP, err = w.readMetadata(offset, length)
	case "EXIF":
		head, err = w.readMetadata(offset, length)
		w.metadata.SetEXIF(head)
	case "ANIM":
	default:
		w.metadata.Omit(meta.PartPrivate)
	}
	return err
}

func (w *webpReader) readFrameHeader(head []byte) {
	const side = 1<<14 - 1
	var size image.Point
	if w.lossless {
		packed := int(binary.LittleEndian.Uint32(head[1:]))
		size, w.alpha, w.layout.Alpha = image.Pt(packed&side+1, packed>>14&side+1), nil, packed>>28&1 != 0
	} else {
		size = littleEndianPoint(head[6:])
		size.X, size.Y = size.X&side, size.Y&side
	}
	w.frame.Max = w.frame.Min.Add(size)
	if w.size == (image.Point{}) {
		w.size = size
	}
}

func (w *webpReader) decodePixels(ctx context.Context) (raster, error) {
	var flags byte
	chunks := []*io.SectionReader{w.colors}
	if w.alpha != nil {
		flags, chunks = webpAlpha, []*io.SectionReader{w.alpha, w.colors}
	}
	head := riffChunk("VP8X", canvasChunk(flags, w.frame.Size()))
	parts, length := []io.Reader{nil, bytes.NewReader(head)}, len(head)
	for _, chunk := range chunks {
		parts = append(parts, chunk, bytes.NewReader(make([]byte, chunk.Size()%2)))
		length += int(chunk.Size() + chunk.Size()%2)
	}
	parts[0] = bytes.NewReader(riffHeader(length))
	decoded, err := decodeWebP(ctx, bufio.NewReaderSize(io.MultiReader(parts...), 32<<10))
	if err != nil {
		return nil, err
	}
	var pixels raster
	switch m := decoded.(type) {
	case *image.NRGBA:
		pixels = interleaved(pixel.Depth8, m.Pix, m.Stride, 4, 0, 1, 2, 3)
	case *image.NYCbCrA:
		pixels = upsampled(w.frame.Size(), append(componentsOf(&m.YCbCr), fullSize(m.A, m.AStride)), webpRounding).then(videoRange.ToRGB)
	case *image.YCbCr:
		pixels = upsampled(w.frame.Size(), componentsOf(m), webpRounding).then(videoRange.ToRGB).then(func(planes [][]byte) {
			if w.layout.Alpha {
				fill(planes[3], 255)
			}
		})
	default:
		return nil, unsupported("a WebP that decodes to %T", decoded)
	}
	return pixels.placed(w.frame), nil
}

// decodeWebP leaves the decoder to finish alone on cancellation. It reads a lossy picture whole before it
// starts, so a failing read would not stop it.
func decodeWebP(ctx context.Context, r io.Reader) (image.Image, error) {
	var (
		decoded image.Image
		err     error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer fault.Recover(&err)
		decoded, err = webp.Decode(r)
	}()
	select {
	case <-done:
		return decoded, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func uint24Point(data []byte) image.Point {
	return image.Pt(int(data[0])|int(data[1])<<8|int(data[2])<<16, int(data[3])|int(data[4])<<8|int(data[5])<<16)
}
