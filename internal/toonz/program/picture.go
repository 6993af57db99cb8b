package program

import (
	"context"
	"image"
	"os"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
)

// Decode reads a picture on the stage, if admit accepts its size.
func Decode(ctx context.Context, path string, admit func(image.Point) error) (*pixel.Image, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	picture, err := codec.Decode(ctx, file, info.Size(), func(h codec.Header) error { return admit(h.Size) })
	if err != nil {
		return nil, err
	}
	return picture.Image, nil
}

func verify(ctx context.Context, path string, want image.Point) error {
	_, err := Decode(ctx, path, func(size image.Point) error {
		if size != want {
			return fault.New(fault.InvalidOutput, "it is %d×%d, not %d×%d", size.X, size.Y, want.X, want.Y)
		}
		return nil
	})
	return err
}
