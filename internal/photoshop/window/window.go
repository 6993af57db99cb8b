// Package window takes a picture of Photoshop's main window. It asks the system for that window's own content, so
// nothing that lies over or beside it is shown.
package window

import (
	"context"
	"image"

	"github.com/easel/easel/internal/fault"
)

// Capture returns the largest of Photoshop's windows on screen. It is UNSUPPORTED except on Windows and macOS.
func Capture(ctx context.Context) (image.Image, error) { return capture(ctx) }

func notOnScreen() error {
	return fault.New(fault.HostNotConnected, "Photoshop has no window on screen").
		WithHint("Ask the user to start Photoshop, or to restore its window. preview shows a document without it.")
}
