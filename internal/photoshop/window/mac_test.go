//go:build !windows

package window

import (
	"context"
	"errors"
	"image"
	"image/png"
	"os"
	"slices"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/proc"
)

func TestMacCapturesOnlyPhotoshopsLargestWindow(t *testing.T) {
	const others = `{"id":1,"app":"com.apple.Safari","area":9e6},{"id":2,"area":9e6},{"id":3,"app":"com.adobe.PhotoshopElements","area":9e6}`
	const all = `[` + others + `,{"id":4,"app":"com.adobe.Photoshop","area":100},{"id":5,"app":"com.adobe.Photoshop","area":2e6}]`
	for name, c := range map[string]struct {
		listed   string
		refused  bool
		want     fault.Code
		captures int
	}{
		"on screen":     {listed: all, captures: 1},
		"not permitted": {listed: all, refused: true, want: fault.ProgramFailed, captures: 1},
		"closed":        {listed: `[` + others + `]`, want: fault.HostNotConnected},
		"no list":       {listed: `undefined`, want: fault.InvalidOutput},
	} {
		t.Run(name, func(t *testing.T) {
			var paths []string
			picture, err := captureMac(t.Context(), func(_ context.Context, command proc.Command) ([]byte, error) {
				if command.Path == "/usr/bin/osascript" {
					return []byte(c.listed), nil
				}
				if paths = append(paths, command.Args[3]); !slices.Contains(command.Args, "-l5") {
					t.Errorf("screencapture was given %q", command.Args)
				}
				if c.refused {
					return nil, errors.New("could not create image from window")
				}
				file, err := os.Create(paths[0])
				return nil, errors.Join(err, png.Encode(file, image.NewGray(image.Rect(0, 0, 3, 2))), file.Close())
			})
			if fault.CodeOf(err) != c.want || len(paths) != c.captures || err == nil && picture.Bounds().Dx() != 3 {
				t.Fatalf("got %v after %d captures", err, len(paths))
			}
			for _, path := range paths {
				if _, err := os.Stat(path); err == nil {
					t.Error("the picture was left on disk")
				}
			}
		})
	}
}
