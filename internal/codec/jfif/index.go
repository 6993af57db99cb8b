package jfif

import (
	"bytes"
	"context"
	"errors"
	"image"
	"io"

	"github.com/easel/easel/internal/pixel"
)

// ErrUnusual says that a file is not an ordinary one, or is damaged. A general decoder can tell which.
var ErrUnusual = errors.New("not an ordinary JPEG")

// Scan is a picture whose every block has been found, and found valid.
type Scan struct {
	size, units image.Point
	channels    []*channel
	// owners has the channel of each of a unit's blocks.
	owners     []*channel
	unitBlocks int
	// data is the coded data without its stuffing and markers, followed by slack.
	data []byte
	// blocks are in the order of the file.
	blocks []block
}

// block has a block's mean in its lowest 16 bits, and above them the position in bits of its other levels.
type block uint64

func (b block) position() uint { return uint(b >> 16) }

const (
	// longestBlock is the most bytes that a block can take.
	longestBlock = levels * (longestWord + 15) / 8
	// slack lets a unit be read to its end before it is found to have left the data.
	slack = 6*longestBlock + int64(len(window{}))
)

// Index reads the coded data that follows the headers, up to the marker that ends the picture.
func Index(ctx context.Context, h Headers, coded *io.SectionReader) (*Scan, error) {
	s := h.parse()
	if s == nil {
		return nil, ErrUnusual
	}
	units := s.units.X * s.units.Y
	// Memory is only spent on as many blocks as the data can hold, and on as much data as the blocks can use.
	const shortestBlock, padding = 2, 1 << 20 // bits, bytes
	if blocks := int64(units * s.unitBlocks); blocks == 0 || blocks*shortestBlock > 8*coded.Size() || coded.Size() > blocks*longestBlock+padding {
		return nil, ErrUnusual
	}
	s.data = make([]byte, coded.Size()+slack)
	if _, err := io.ReadFull(coded, s.data[:coded.Size()]); err != nil {
		return nil, err
	}
	interval := h.Interval
	if interval == 0 {
		interval = units
	}
	intervals, bounds := (units+interval-1)/interval, unstuff(s.data[:coded.Size()])
	if len(bounds) <= intervals {
		return nil, ErrUnusual
	}
	s.blocks = make([]block, units*s.unitBlocks)
	if intervals == 1 {
		whole := run{s, s.blocks[:0], 0}
		if err := whole.share(ctx, 8*bounds[1]); err != nil {
			return nil, err
		}
		return s, whole.finish(ctx, 8*bounds[1])
	}
	return s, pixel.Parallel(ctx, intervals, func(i int) error {
		first, last := i*interval*s.unitBlocks, min((i+1)*interval, units)*s.unitBlocks
		return (&run{s, s.blocks[first:first:last], 8 * bounds[i]}).finish(ctx, 8*bounds[i+1])
	})
}

// unstuff removes the zero after each byte of 0xff, and the restart markers. It returns where each interval then
// starts and where the last ends, or nil if there are other markers.
func unstuff(data []byte) []uint {
	bounds, written := []uint{0}, 0
	for bytes.HasSuffix(data, []byte{0xff}) {
		data = data[:len(data)-1] // Any number of these may precede the marker that ends the picture.
	}
	for rest := data; ; {
		i := bytes.IndexByte(rest, 0xff)
		if i < 0 {
			return append(bounds, uint(written+copy(data[written:], rest)))
		}
		written += copy(data[written:], rest[:i+1])
		switch rest[i+1] {
		case 0:
		case firstRestart + byte(len(bounds)-1)%8:
			written--
			bounds = append(bounds, uint(written))
		default:
			return nil
		}
		rest = rest[i+2:]
	}
}
