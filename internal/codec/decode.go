package codec

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"sync/atomic"

	"github.com/easel/easel/internal/codec/ifd"
	"github.com/easel/easel/internal/codec/meta"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
)

const (
	// maxMetadata bounds the profile and metadata of one file, after inflation.
	maxMetadata = 64 << 20
	// Whatever a caller admits, these keep the arithmetic on sizes far from overflow.
	maxDecodeSide   = 1 << 24
	maxDecodePixels = 1 << 34
	// shrinkMargin is the least that is left for a good filter to shrink by. It then removes the finest detail of a
	// halved picture, which is where the moiré is.
	shrinkMargin = 1.4
)

// source is a file whose headers have been read.
type source struct {
	file *io.SectionReader
	// size is as stored, before the orientation is applied.
	size        image.Point
	orientation orientation
	// upright says that the format's pixels are never turned, whatever its EXIF block claims.
	upright bool
	layout  pixel.Layout
	// cmyk says that the raster has four inks where layout has three colours.
	cmyk bool
	// spareHalvings is how often the picture may be halved, by a reader for which that saves work.
	spareHalvings int
	// decode reads the pixels. It may add to the fields below.
	decode func(context.Context) (raster, error)

	halvings int
	profile  []byte
	metadata Metadata
	// implied is the colour space that the file states by other means than a profile.
	implied *colorSpace
	notes   []string
	// metadataBytes counts towards maxMetadata.
	metadataBytes int64
}

// Probe reads a file's headers and none of its pixels.
func Probe(r io.ReaderAt, size int64) (Header, error) {
	watched := &watchedReader{ctx: context.Background(), r: r}
	_, header, err := open(io.NewSectionReader(watched, 0, size))
	if err = watched.explain(header.Format, err); err != nil {
		return Header{}, err
	}
	return header, nil
}

// Decode reads a file's first picture. admit is called before any memory is taken for pixels, and its error
// is returned as it is. A declared side can be as large as an int, so admit checks the sides before their product.
func Decode(ctx context.Context, r io.ReaderAt, size int64, admit func(Header) error) (*Picture, error) {
	return DecodeFor(ctx, r, size, admit, 0)
}

// DecodeFor is Decode for a picture that will be shrunk until its longer side is longest, unless that is 0. Where it
// saves work, the picture comes at a half, a quarter or an eighth of its size.
func DecodeFor(ctx context.Context, r io.ReaderAt, size int64, admit func(Header) error, longest int) (*Picture, error) {
	watched := &watchedReader{ctx: ctx, r: r}
	s, header, err := open(io.NewSectionReader(watched, 0, size))
	// A picture that is too large is refused as such, even if it is also cut short.
	if admit != nil && header.Size.X > 0 && header.Size.Y > 0 {
		if err := admit(header); err != nil {
			return nil, err
		}
	}
	var m *pixel.Image
	if err == nil {
		if longest > 0 {
			s.spareHalvings = max(math.Ilogb(float64(max(s.size.X, s.size.Y))/(shrinkMargin*float64(longest))), 0)
		}
		m, err = s.image(ctx)
	}
	if err = watched.explain(header.Format, err); err != nil {
		return nil, err
	}
	return &Picture{Format: header.Format, Image: m, Size: header.Size, Placement: s.placement(), Profile: s.profile, Metadata: s.metadata, Notes: s.notes}, nil
}

// open returns as much of the header as it read, even with an error.
func open(file *io.SectionReader) (*source, Header, error) {
	s := &source{file: file, layout: pixel.Layout{Depth: pixel.Depth8}}
	head, err := s.read(0, min(file.Size(), sniffSize))
	if err != nil {
		return nil, Header{}, err
	}
	format, err := sniff(string(head))
	if err != nil {
		return nil, Header{}, err
	}
	err = map[Format]func(*source) error{
		JPEG: openJPEG, PNG: openPNG, TIFF: openTIFF, WebP: openWebP, GIF: openGIF, BMP: openBMP, PSD: openPSD,
	}[format](s)
	if err == nil && (s.size.X <= 0 || s.size.Y <= 0) {
		err = fmt.Errorf("its size is %d×%d", s.size.X, s.size.Y)
	}
	s.followEXIF()
	return s, Header{Format: format, Size: s.orientation.upright(s.size), Layout: s.layout}, err
}

// followEXIF fills in from the EXIF block what the format itself did not state.
func (s *source) followEXIF() {
	if exif, err := ifd.Parse(s.metadata.EXIF); err == nil {
		if exif.Has(ifd.Orientation) && !s.upright {
			s.orientation = orientationOf(exif)
		}
		if !s.metadata.Resolution.Known() {
			s.metadata.Resolution = meta.ResolutionOf(exif)
		}
		// Cameras that are set to Adobe RGB say so here, and embed no profile.
		if exif.Sub(ifd.Exif).Sub(ifd.Interop).Text(ifd.InteropIndex) == "R03" && exif.Sub(ifd.Exif).Int(ifd.ColorSpace, 1) != 1 {
			s.implied = &adobeRGB
		}
	}
	switch r := &s.metadata.Resolution; {
	case !r.Known():
		*r = Resolution{}
	case s.orientation.transpose:
		r.X, r.Y = r.Y, r.X
	}
}

func (s *source) image(ctx context.Context) (*pixel.Image, error) {
	if max(s.size.X, s.size.Y) > maxDecodeSide || s.size.X*s.size.Y > maxDecodePixels {
		return nil, fault.New(fault.LimitExceeded, "a picture of %d×%d pixels is too large to open", s.size.X, s.size.Y).
			WithHint("Use a smaller picture.")
	}
	pixels, err := s.decode(ctx)
	if err != nil {
		return nil, err
	}
	return upright(ctx, s.manageColor(pixels), s.decodedSize(), s.layout, s.orientation)
}

func (s *source) decodedSize() image.Point {
	return image.Pt(ceilDiv(s.size.X, 1<<s.halvings), ceilDiv(s.size.Y, 1<<s.halvings))
}

// placement allows for the last pixels of a halved picture, which may reach past its edge, and may now be the first.
func (s *source) placement() pixel.Matrix {
	scale := 1 << s.halvings
	o, origin := s.orientation, image.Point{}
	corner := o.upright(o.stored(origin, s.size).Sub(o.stored(origin, s.decodedSize().Mul(scale))))
	return pixel.Scaling(float64(scale), float64(scale)).Then(pixel.Translation(float64(corner.X), float64(corner.Y)))
}

func (s *source) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

func (s *source) noteFirstOnly(what string, count int) {
	if count > 1 {
		s.note("Only the first of the file's %d %s was opened.", count, what)
	}
}

// section is a part of the file, which must be all there.
func (s *source) section(offset, length int64) (*io.SectionReader, error) {
	if offset < 0 || length < 0 || length > s.file.Size()-offset {
		return nil, io.ErrUnexpectedEOF
	}
	return io.NewSectionReader(s.file, offset, length), nil
}

func (s *source) read(offset, length int64) ([]byte, error) {
	section, err := s.section(offset, length)
	if err != nil {
		return nil, err
	}
	data := make([]byte, length)
	_, err = io.ReadFull(section, data)
	return data, err
}

// spendOnMetadata is called before metadata is kept in memory.
func (s *source) spendOnMetadata(length int64) error {
	const bookkeeping = 256 // so that millions of empty blocks count too
	if s.metadataBytes += length + bookkeeping; s.metadataBytes > maxMetadata {
		return fault.New(fault.LimitExceeded, "the file holds more than %d MB of metadata", maxMetadata>>20).
			WithHint("Save a copy without metadata with another program first.")
	}
	return nil
}

func (s *source) readMetadata(offset, length int64) ([]byte, error) {
	if _, err := s.section(offset, length); err != nil {
		return nil, err
	}
	if err := s.spendOnMetadata(length); err != nil {
		return nil, err
	}
	return s.read(offset, length)
}

// watchedReader makes any decoder stop on cancellation, and tells a failing disk from a damaged file.
type watchedReader struct {
	ctx     context.Context
	r       io.ReaderAt
	failure atomic.Pointer[fault.Error]
}

func (w *watchedReader) ReadAt(p []byte, offset int64) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.r.ReadAt(p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		w.failure.CompareAndSwap(nil, fault.New(fault.IO, "%w", err))
	}
	return n, err
}

// explain gives a reader's error its code. Readers return plain errors for damage.
func (w *watchedReader) explain(format Format, err error) error {
	var known *fault.Error
	switch {
	case w.ctx.Err() != nil:
		return w.ctx.Err()
	case w.failure.Load() != nil:
		return w.failure.Load()
	case err == nil, errors.As(err, &known):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return fault.New(fault.FileDamaged, "the %s file is cut short", format.name())
	}
	return fault.New(fault.FileDamaged, "the %s file is damaged: %w", format.name(), err)
}
