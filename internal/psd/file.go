package psd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/wire"
)

const (
	headerSize = 26
	// maxResources bounds what is read before a caller has had a say.
	maxResources = 256 << 20
	maxBlocks    = 1 << 16
)

// section is what is left of a part of a file. After an error it yields nothing.
type section struct {
	file       io.ReaderAt
	start, end int64
	err        error
}

func (s *section) left() int64 { return s.end - s.start }

func (s *section) reader() *io.SectionReader { return io.NewSectionReader(s.file, s.start, s.left()) }

// cut takes the next n bytes without reading them.
func (s *section) cut(n int) *section {
	if s.err == nil && (n < 0 || int64(n) > s.left()) {
		s.err = io.ErrUnexpectedEOF
	}
	if s.err != nil {
		s.start, n = s.end, 0
	}
	s.start += int64(n)
	return &section{s.file, s.start - int64(n), s.start, s.err}
}

// next reads the next n bytes.
func (s *section) next(n int) *wire.Reader {
	part := s.cut(n)
	data := make([]byte, part.left())
	if _, err := io.ReadFull(part.reader(), data); err != nil {
		s.err, data = err, nil
	}
	return &wire.Reader{Rest: data, Err: s.err}
}

// sized takes a part that follows its length.
func (s *section) sized(lengthSize int) *section { return s.cut(s.next(lengthSize).Uint(lengthSize)) }

// File is a file whose parts have been found, and whose layers and pixels have not been read.
type File struct {
	Header
	// Palette holds an indexed file's 256 reds, then its greens, then its blues.
	Palette   []byte
	Resources Resources
	// Transparent says that the merged image's first channel after its colours is its alpha.
	Transparent bool

	channels         int
	layers, maskTint section
	blocks           []locatedBlock
	merged           plane
}

type locatedBlock struct {
	Block
	data section
}

// Open finds a file's parts. With an error, it returns as much of the header as it read.
func Open(r io.ReaderAt, size int64) (*File, error) {
	f := &File{}
	return f, explain(f.open(&section{file: r, end: size}))
}

func (f *File) open(s *section) (err error) {
	if err := f.readHeader(s.next(headerSize)); err != nil {
		return err
	}
	const paletteSize = 3 * 256
	if modeData := s.sized(4); f.Mode == Indexed {
		if f.Palette = modeData.next(paletteSize).Rest; modeData.err != nil {
			return modeData.err
		}
	}
	resources := s.sized(4)
	if resources.left() > maxResources {
		return fault.New(fault.LimitExceeded, "the file holds more than %d MB of metadata", maxResources>>20).
			WithHint("Save a copy without metadata with another program first.")
	}
	if f.Resources, err = UnpackResources(resources.next(int(resources.left())).Rest); err != nil || resources.err != nil {
		return cmp.Or(resources.err, err)
	}
	if err := f.locateLayers(s.sized(lengthSize(f.Large))); err != nil {
		return err
	}
	how := compression(s.next(2).Uint(2))
	f.merged, err = locatePlane(s, how, image.Pt(f.Size.X, f.Size.Y*f.channels), f.Depth, f.Large)
	return err
}

func (f *File) readHeader(r *wire.Reader) error {
	signature, version := r.Key(), r.Uint(2)
	r.Bytes(6)
	f.Large, f.channels, f.Size.Y, f.Size.X, f.Depth, f.Mode = version == 2, r.Uint(2), r.Uint(4), r.Uint(4), r.Uint(2), Mode(r.Uint(2))
	switch {
	case r.Err != nil:
		return r.Err
	case signature != Signature, version != 1 && version != 2:
		return fmt.Errorf("it starts with %q, version %d", signature, version)
	case min(f.Size.X, f.Size.Y) < 1, max(f.Size.X, f.Size.Y) > MaxLargeSide:
		return fmt.Errorf("its size is %d×%d", f.Size.X, f.Size.Y)
	case f.Mode.Colors() == 0, f.channels < f.Mode.Colors(), f.channels > maxChannels:
		return fmt.Errorf("it has %d channels in colour mode %v", f.channels, f.Mode)
	case !slices.Contains([]int{1, 8, 16, 32}, f.Depth), (f.Depth == 1) != (f.Mode == Bitmap), f.Mode == Indexed && f.Depth != 8:
		return fmt.Errorf("it has %d bits in colour mode %v", f.Depth, f.Mode)
	}
	return nil
}

func (f *File) locateLayers(s *section) error {
	if s.left() > 0 {
		f.layers = *s.sized(lengthSize(f.Large))
	}
	// Some writers leave out the tint, length and all.
	if peek := *s; s.left() >= 4 && peek.next(4).Key() != blockSignature {
		f.maskTint = *s.sized(4)
	}
	for s.err == nil {
		peek := *s
		head := peek.next(int(min(s.left(), maxBlockHead)))
		size := len(head.Rest)
		block, length := readBlockHead(head, f.Large)
		if s.err = head.Err; block.Key == "" {
			break
		}
		s.cut(size - len(head.Rest))
		switch data := *s.cut(length); block.Key {
		case "Layr", "Lr16", "Lr32":
			f.layers = data
		case "Mtrn", "Mt16", "Mt32":
			f.Transparent = true
		default:
			if f.blocks = append(f.blocks, locatedBlock{block, data}); len(f.blocks) > maxBlocks {
				return errors.New("it ends in too many blocks")
			}
		}
	}
	count := 0
	if peek := f.layers; peek.left() > 0 {
		count = peek.next(2).Int(2)
	}
	// Without layers, only the first extra channel's lack of an identity tells transparency from a selection.
	first, _ := f.Resources.takeChannels(1)
	unclaimed := first[0].ID == 0 && (first[0].Name == "" || f.Resources.Data(channelIDs) != nil)
	f.Transparent = f.channels > f.Mode.Colors() && (f.Transparent || count < 0 || count == 0 && unclaimed)
	return s.err
}

// HasLayers is false for a file that is only a background.
func (f *File) HasLayers() bool { return f.layers.left() > 2 }

// MergedPlanes returns each channel of the merged image, in rows without gaps and with straight alpha. Sixteen-bit
// samples are little-endian.
func (f *File) MergedPlanes(ctx context.Context) ([][]byte, error) {
	samples, err := f.merged.decode(ctx)
	if err != nil {
		return nil, explain(err)
	}
	planes := slices.Collect(slices.Chunk(samples, len(samples)/f.channels))
	if colors := f.Mode.Colors(); f.Transparent && (f.Depth == 8 || f.Depth == 16) {
		err = unmatte(ctx, planes[:colors], planes[colors], f.Depth)
	}
	return planes, err
}

// explain gives an error its code. Parsers return plain errors for damage.
func explain(err error) error {
	switch {
	case fault.CodeOf(err) != fault.Internal:
		return err
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return fault.New(fault.FileDamaged, "the PSD file is cut short, or a length in it is wrong")
	}
	return fault.New(fault.FileDamaged, "the PSD file is damaged: %w", err)
}
