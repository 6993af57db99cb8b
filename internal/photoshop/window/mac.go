//go:build !windows

package window

import (
	"context"
	"encoding/json"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/proc"
)

// listWindows is the way to Core Graphics without cgo. The 1 asks for windows on screen, and level 0 has the ordinary
// ones. It prints no titles.
const listWindows = `ObjC.import("AppKit"); ObjC.import("CoreGraphics");
JSON.stringify(ObjC.deepUnwrap(ObjC.castRefToObject($.CGWindowListCopyWindowInfo(1, 0))).filter(w => w.kCGWindowLayer === 0).map(w => {
	const app = $.NSRunningApplication.runningApplicationWithProcessIdentifier(w.kCGWindowOwnerPID);
	return {id: w.kCGWindowNumber, app: app.isNil() ? "" : ObjC.unwrap(app.bundleIdentifier), area: w.kCGWindowBounds.Width * w.kCGWindowBounds.Height};
}))`

type macWindow struct {
	ID   uint32
	App  string
	Area float64
}

func captureMac(ctx context.Context, run func(context.Context, proc.Command) ([]byte, error)) (image.Image, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	listed, err := run(ctx, proc.Command{Path: "/usr/bin/osascript", Args: []string{"-l", "JavaScript", "-e", listWindows}})
	if err != nil {
		return nil, err
	}
	var windows []macWindow
	if err := json.Unmarshal(listed, &windows); err != nil {
		return nil, fault.New(fault.InvalidOutput, "macOS did not list its windows: %.200q", listed)
	}
	var largest macWindow
	for _, w := range windows {
		if strings.EqualFold(w.App, "com.adobe.Photoshop") && w.Area > largest.Area {
			largest = w
		}
	}
	if largest.ID == 0 {
		return nil, notOnScreen()
	}
	folder, err := os.MkdirTemp("", "easel-window-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "window.png")
	// -x is without the sound, and -o without the shadow.
	_, failure := run(ctx, proc.Command{Path: "/usr/sbin/screencapture", Args: []string{"-x", "-o", "-l" + strconv.Itoa(int(largest.ID)), path}})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	file, err := os.Open(path)
	if err != nil {
		if failure != nil {
			err = failure
		}
		return nil, fault.New(fault.ProgramFailed, "macOS gave no picture of Photoshop's window: %v", err).
			WithHint("Ask the user to allow Screen Recording, under Privacy & Security in System Settings, for the app that starts Easel.")
	}
	defer file.Close()
	return png.Decode(file)
}
