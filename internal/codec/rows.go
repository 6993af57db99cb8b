package codec

import (
	"context"
	"encoding/binary"
	"image"
	"io"
	"runtime"
	"sync"

	"github.com/easel/easel/internal/pixel"
)

// rows reads an export's picture in the export's layout. Each goroutine has its own.
type rows struct {
	*export
	planes [][]byte
	stored *pixel.RowReader
}

func (e *export) newRows() rows {
	return rows{e, newPlanes(e.layout.Channels(), e.size.X*e.source.Layout().Depth.Bytes()), pixel.NewRowReader(e.source, image.Rectangle{e.origin, e.origin.Add(e.size)})}
}

// read returns one plane for each channel of row y, counted from the top. They last until the next call.
func (r rows) read(y int) [][]byte {
	stored := r.source.Layout()
	for c, plane := range r.planes {
		// Counting from the end finds alpha, and gives each colour the one channel of a grey picture.
		r.stored.Row(plane, max(stored.Channels()-len(r.planes)+c, 0), r.origin.Y+y)
		if stored.Depth > r.layout.Depth {
			for x := range r.size.X {
				plane[x] = byte((uint32(binary.LittleEndian.Uint16(plane[2*x:])) + 128) / 257)
			}
		}
	}
	return cut(r.planes, 0, r.size.X*r.layout.Depth.Bytes())
}

// bandWork is what one goroutine needs to make a band of rows.
type bandWork struct {
	rows
	buffer []byte
}

// bandPool holds a *bandWork for each goroutine.
func (e *export) bandPool(bufferBytes int) *sync.Pool {
	return &sync.Pool{New: func() any { return &bandWork{e.newRows(), make([]byte, bufferBytes)} }}
}

// interleave puts the planes' samples side by side, in pixels that are step bytes long.
func interleave(dst []byte, planes [][]byte, step int, depth pixel.Depth) {
	switch {
	case step == depth.Bytes():
		copy(dst, planes[0])
	case depth == pixel.Depth8 && len(planes) == 3:
		red := planes[0]
		green, blue := planes[1][:len(red)], planes[2][:len(red)]
		for x := range red {
			rgb := dst[x*step:][:3]
			rgb[0], rgb[1], rgb[2] = red[x], green[x], blue[x]
		}
	case depth == pixel.Depth8:
		for c, plane := range planes {
			for x, v := range plane {
				dst[x*step+c] = v
			}
		}
	default:
		for c, plane := range planes {
			for x := range len(plane) / 2 {
				binary.LittleEndian.PutUint16(dst[x*step+2*c:], binary.LittleEndian.Uint16(plane[2*x:]))
			}
		}
	}
}

// inOrder produces pieces on all cores and consumes them in order, holding only a few for each core.
func inOrder[T any](ctx context.Context, count int, produce func(index int) (T, error), consume func(T) error) error {
	batch := make([]T, 16*runtime.GOMAXPROCS(0))
	for first := 0; first < count; first += len(batch) {
		batch = batch[:min(len(batch), count-first)]
		err := pixel.Parallel(ctx, len(batch), func(i int) (err error) {
			batch[i], err = produce(first + i)
			return err
		})
		if err != nil {
			return err
		}
		for _, piece := range batch {
			if err := consume(piece); err != nil {
				return err
			}
		}
	}
	return nil
}

func writeAll(w io.Writer, pieces ...[]byte) error {
	for _, piece := range pieces {
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return nil
}
