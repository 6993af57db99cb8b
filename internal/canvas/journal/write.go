package journal

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"

	"github.com/easel/easel/internal/pixel"
)

// pieceBytes are written at once. The system takes whole megabytes much more quickly than single tiles.
const pieceBytes = 1 << 20

var pieces = sync.Pool{New: func() any { return new([pieceBytes]byte) }}

// writeParts makes a file of some parts, and gathers one piece while it writes another.
// It belongs to a commit, so it cannot be cancelled.
func writeParts(path string, parts [][]byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, privateFile)
	if err != nil {
		return err
	}
	size, ends := 0, make([]int, len(parts))
	for i, part := range parts {
		size += len(part)
		ends[i] = size
	}
	if size > pieceBytes {
		reserve(file, size)
	}
	// A file takes one write at a time, and the system would keep the other cores busy with waiting for theirs.
	var turn sync.Mutex
	err = pixel.Parallel(context.Background(), (size+pieceBytes-1)/pieceBytes, func(index int) error {
		buffer := pieces.Get().(*[pieceBytes]byte)
		defer pieces.Put(buffer)
		start := index * pieceBytes
		piece := buffer[:min(pieceBytes, size-start)]
		i, _ := slices.BinarySearch(ends, start)
		for filled := 0; filled < len(piece); i++ {
			left := ends[i] - start - filled
			filled += copy(piece[filled:], parts[i][len(parts[i])-left:])
		}
		turn.Lock()
		defer turn.Unlock()
		_, err := file.WriteAt(piece, int64(start))
		return err
	})
	return errors.Join(err, file.Close())
}
