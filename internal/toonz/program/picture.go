package program

import (
	"context"
	"image"
	"io"
	"os"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/toonz/intact"
)

// Inspect opens a file on the stage for a function.
func Inspect(path string, inspect func(r io.ReaderAt, size int64, name string) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return inspect(file, info.Size(), path)
}

// Decode reads a picture on the stage, if admit accepts its size.
func Decode(ctx context.Context, path string, admit func(image.Point) error) (m *pixel.Image, err error) {
	err = Inspect(path, func(r io.ReaderAt, size int64, _ string) error {
		picture, err := codec.Decode(ctx, r, size, func(h codec.Header) error { return admit(h.Size) })
		if err == nil {
			m = picture.Image
		}
		return err
	})
	return m, err
}

// verify takes its time from tcomposer, which has every core, so it keeps no pixels where it can do without.
func verify(ctx context.Context, path string, want image.Point) error {
	return Inspect(path, func(r io.ReaderAt, size int64, _ string) error {
		header, err := codec.Probe(r, size)
		switch {
		case err != nil:
			return err
		case header.Size != want:
			return fault.New(fault.InvalidOutput, "it is %d×%d, not %d×%d", header.Size.X, header.Size.Y, want.X, want.Y)
		case header.Format == codec.PNG:
			return intact.InflatePNG(r, size)
		}
		_, err = codec.Decode(ctx, r, size, func(codec.Header) error { return nil })
		return err
	})
}
