package psd

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/easel/easel/internal/wire"
)

const (
	blockSignature     = "8BIM"
	longBlockSignature = "8B64"
)

// Block is one of the tagged pieces of data that a layer or a file ends with.
type Block struct {
	Key  string
	Data []byte
	// long is true of a block that came with the signature that declares a long length.
	long bool
}

// Blocks are in the file's order. Their methods leave the receiver as it is.
type Blocks []Block

// Find returns the first block with any of the keys, tried in order. Its Key is empty if there is none.
func (b Blocks) Find(keys ...string) Block {
	for _, key := range keys {
		if i := b.index(key); i >= 0 {
			return b[i]
		}
	}
	return Block{}
}

func (b Blocks) index(key string) int {
	return slices.IndexFunc(b, func(block Block) bool { return block.Key == key })
}

// Has reports whether there is a block with any of the keys.
func (b Blocks) Has(keys ...string) bool { return b.Find(keys...).Key != "" }

// With replaces or adds a block, padded as Photoshop pads it.
func (b Blocks) With(key string, data []byte) Blocks {
	block := Block{Key: key, Data: slices.Concat(data, make([]byte, wire.Padding(len(data), 4)))}
	if i := b.index(key); i >= 0 {
		return slices.Concat(b[:i], Blocks{block}, b[i+1:])
	}
	return append(slices.Clip(b), block)
}

// Without removes blocks.
func (b Blocks) Without(keys ...string) Blocks {
	return slices.DeleteFunc(slices.Clone(b), func(block Block) bool { return slices.Contains(keys, block.Key) })
}

// longKeys have lengths of 8 bytes in a PSB, whichever their signature.
var longKeys = []string{
	"LMsk", "Lr16", "Lr32", "Layr", "Mt16", "Mt32", "Mtrn", "Alph", "FMsk", "lnk2", "lnk3", "lnkE",
	"FEid", "FXid", "FELS", "PxSD", "pths", "extd", "extn", "cinf", "artd",
}

func (b Block) lengthSize(large bool) int {
	return lengthSize(large && (b.long || slices.Contains(longKeys, b.Key)))
}

func lengthSize(large bool) int {
	if large {
		return 8
	}
	return 4
}

// maxBlockHead is the most that readBlockHead takes: padding, signature, key and length.
const maxBlockHead = 3 + 4 + 4 + 8

// readBlockHead returns a block without a key if only padding is left. Writers disagree on whether a length counts
// the padding, so it is skipped here, where it can be seen.
func readBlockHead(r *wire.Reader, large bool) (block Block, length int) {
	if r.Rest = bytes.TrimLeft(r.Rest, "\x00"); len(r.Rest) < len(blockSignature) {
		return Block{}, 0
	}
	signature := r.Key()
	if signature != blockSignature && signature != longBlockSignature {
		r.Fail(fmt.Errorf("a block starts with %q", signature))
	}
	block = Block{Key: r.Key(), long: signature == longBlockSignature}
	return block, r.Uint(block.lengthSize(large))
}

func readBlocks(r *wire.Reader, large bool) (blocks Blocks) {
	for {
		block, length := readBlockHead(r, large)
		if block.Key == "" {
			return blocks
		}
		block.Data = r.Bytes(length)
		blocks = append(blocks, block)
	}
}

func (b Block) writeHead(w *wire.Writer, length int, large bool) {
	if b.long && large {
		w.Key(longBlockSignature + b.Key)
	} else {
		w.Key(blockSignature + b.Key)
	}
	w.Int(b.lengthSize(large), length)
}

// parts returns blocks as the end of a file holds them.
func (b Blocks) parts(large bool) (all parts) {
	for _, block := range b {
		var head wire.Writer
		block.writeHead(&head, len(block.Data), large)
		all = append(all, head, block.Data, make([]byte, wire.Padding(len(block.Data), 4)))
	}
	return all
}

// Pack returns the blocks as a PSB holds them.
func (b Blocks) Pack() []byte { return slices.Concat(b.parts(true)...) }

// UnpackBlocks is the inverse of Pack.
func UnpackBlocks(data []byte) (Blocks, error) {
	r := wire.Reader{Rest: data}
	blocks := readBlocks(&r, true)
	return blocks, r.Err
}
