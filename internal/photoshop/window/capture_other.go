//go:build !windows

package window

import (
	"context"
	"image"
	"runtime"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/proc"
)

func capture(ctx context.Context) (image.Image, error) {
	if runtime.GOOS != "darwin" {
		return nil, fault.New(fault.Unsupported, "Photoshop's window can be captured on Windows and macOS, but not on %s", runtime.GOOS).
			WithHint("Call preview to see the document.")
	}
	return captureMac(ctx, proc.Output)
}
