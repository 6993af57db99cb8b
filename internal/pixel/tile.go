package pixel

import (
	"bytes"
	"encoding/binary"

	"github.com/easel/easel/internal/pixel/kernel"
)

// TileSize is the side of a tile. Tiles start at an image's top left corner, and those on its right and bottom
// edges are cut to fit. Journals store whole tiles, so this is part of their format.
const TileSize = 256

// Tile is a square of one channel. It never changes, so images share tiles freely.
type Tile struct {
	// Pix holds the samples row by row. It is nil when all of them equal Fill.
	Pix  []byte
	Fill uint16
}

// uniformTile returns the tile without storage that equals pix, if there is one.
func uniformTile(pix []byte, depth Depth) (Tile, bool) {
	size := depth.Bytes()
	if !bytes.Equal(pix[size:], pix[:len(pix)-size]) {
		return Tile{}, false
	}
	if depth == Depth8 {
		return Tile{Fill: uint16(pix[0])}, true
	}
	return Tile{Fill: binary.LittleEndian.Uint16(pix)}, true
}

// load converts len(dst) samples, starting at the one with the given index.
func (t Tile) load(dst []float32, index int, depth Depth) {
	switch {
	case t.Pix == nil:
		kernel.Fill(dst, float32(t.Fill)*(1/float32(depth.Max())))
	case depth == Depth8:
		kernel.Load8(dst, t.Pix[index:])
	default:
		kernel.Load16(dst, t.Pix[2*index:])
	}
}

// copyTo fills dst with stored samples, starting at the one with the given index.
func (t Tile) copyTo(dst []byte, index int, depth Depth) {
	if t.Pix != nil {
		copy(dst, t.Pix[index*depth.Bytes():])
		return
	}
	filled := copy(dst, binary.LittleEndian.AppendUint16(nil, t.Fill)[:depth.Bytes()])
	for filled < len(dst) {
		filled += copy(dst[filled:], dst[:filled])
	}
}

func store(dst []byte, src []float32, depth Depth) {
	if depth == Depth8 {
		kernel.Store8(dst, src)
	} else {
		kernel.Store16(dst, src)
	}
}
