package compose

import (
	"context"
	"sync/atomic"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/icc"
)

// InSRGB returns a picture in colour and in sRGB, since OpenToonz ignores profiles.
func InSRGB(ctx context.Context, m *pixel.Image, profile []byte) (*pixel.Image, error) {
	if profile != nil {
		from, err := icc.Parse(profile)
		if err != nil {
			return nil, err
		}
		conversion, err := icc.NewTransform(from, nil)
		if err != nil {
			return nil, err
		}
		if m, err = pixel.Render(ctx, conversion.Source(m), m.Bounds()); err != nil {
			return nil, err
		}
	}
	if layout := m.Layout(); layout.Gray {
		layout.Gray = false
		return m.Grown(ctx, m.Bounds(), layout)
	}
	return m, nil
}

// Straightened divides a picture's colours by its alpha, which OpenToonz multiplies into a TIFF without saying so.
// A picture with any colour above its alpha was not multiplied, and is returned as it is.
func Straightened(ctx context.Context, m *pixel.Image) (*pixel.Image, error) {
	var straight atomic.Bool
	divided, err := pixel.Render(ctx, pixel.Func(m.Layout(), func(dst *pixel.Block) {
		const rounding = 1.5 / 255
		m.Read(dst)
		for _, plane := range dst.Color {
			for i, alpha := range dst.Alpha {
				if plane[i] > alpha+rounding {
					straight.Store(true)
					return
				}
			}
		}
		dst.Unpremultiply()
	}), m.Bounds())
	if straight.Load() {
		return m, err
	}
	return divided, err
}
