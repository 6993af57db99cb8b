package window

import (
	"context"
	"image"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/easel/easel/internal/fault"
)

var user32, gdi32 = windows.NewLazySystemDLL("user32.dll"), windows.NewLazySystemDLL("gdi32.dll")

// call is for functions that answer 0 when they fail.
//
//go:uintptrescapes
func call(library *windows.LazyDLL, name string, args ...uintptr) uintptr {
	result, _, _ := library.NewProc(name).Call(args...)
	return result
}

// capture does not wait for a Photoshop that hangs, since PrintWindow would.
func capture(ctx context.Context) (image.Image, error) {
	var picture image.Image
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer fault.Recover(&err)
		// The thread is never unlocked, so that it ends with the goroutine and takes its setting along.
		runtime.LockOSThread()
		const perMonitorAware = ^uintptr(2) // -3: sizes are then real pixels.
		call(user32, "SetThreadDpiAwarenessContext", perMonitorAware)
		if window, size := largestWindow(); window == 0 {
			err = notOnScreen()
		} else {
			picture, err = draw(window, size)
		}
	}()
	select {
	case err := <-done:
		return picture, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// collect is made once, because Go never frees a callback.
var collect = sync.OnceValue(func() uintptr {
	return windows.NewCallback(func(window windows.HWND, all *[]windows.HWND) uintptr {
		*all = append(*all, window)
		return 1
	})
})

func largestWindow() (largest uintptr, size image.Point) {
	all := new([]windows.HWND)
	call(user32, "EnumWindows", collect(), uintptr(unsafe.Pointer(all)))
	for _, window := range *all {
		if !windows.IsWindowVisible(window) || call(user32, "IsIconic", uintptr(window)) != 0 || !isPhotoshop(window) {
			continue
		}
		var r windows.Rect
		call(user32, "GetWindowRect", uintptr(window), uintptr(unsafe.Pointer(&r)))
		if own := image.Pt(int(r.Right-r.Left), int(r.Bottom-r.Top)); own.X*own.Y > size.X*size.Y {
			largest, size = uintptr(window), own
		}
	}
	return largest, size
}

// isPhotoshop goes by the program, since any window can have Photoshop in its title.
func isPhotoshop(window windows.HWND) bool {
	var id uint32
	if _, err := windows.GetWindowThreadProcessId(window, &id); err != nil {
		return false
	}
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, id)
	if err != nil {
		return false
	}
	defer windows.CloseHandle(process) //nolint:errcheck // It was only read.
	path := make([]uint16, 1024)
	length := uint32(len(path))
	return windows.QueryFullProcessImageName(process, 0, &path[0], &length) == nil &&
		strings.EqualFold(filepath.Base(windows.UTF16ToString(path)), "Photoshop.exe")
}

// bitmapInfo is BITMAPINFO. The fields that stay zero mean uncompressed, with no palette.
type bitmapInfo struct {
	size, width, height int32
	planes, bits        uint16
	_                   [7]uint32
}

func draw(window uintptr, size image.Point) (image.Image, error) {
	const headerBytes, renderFullContent = 40, 2
	info := bitmapInfo{size: headerBytes, width: int32(size.X), height: -int32(size.Y), planes: 1, bits: 32} // Top row first.
	var pixels *byte
	bitmap := call(gdi32, "CreateDIBSection", 0, uintptr(unsafe.Pointer(&info)), 0, uintptr(unsafe.Pointer(&pixels)), 0, 0)
	defer call(gdi32, "DeleteObject", bitmap)
	surface := call(gdi32, "CreateCompatibleDC", 0)
	defer call(gdi32, "DeleteDC", surface)
	if bitmap == 0 || call(gdi32, "SelectObject", surface, bitmap) == 0 || call(user32, "PrintWindow", window, surface, renderFullContent) == 0 {
		return nil, noPicture()
	}
	call(gdi32, "GdiFlush")
	return fromBGRX(unsafe.Slice(pixels, 4*size.X*size.Y), size)
}

func noPicture() error {
	return fault.New(fault.HostRefused, "Windows gave no picture of Photoshop's window").
		WithHint("Photoshop may be running as administrator. Call preview to see the document.")
}

func fromBGRX(bgrx []byte, size image.Point) (image.Image, error) {
	// PrintWindow can report success without having drawn anything.
	if slices.Max(bgrx) == 0 {
		return nil, noPicture()
	}
	picture := image.NewRGBA(image.Rectangle{Max: size})
	for i := 0; i < len(bgrx); i += 4 {
		picture.Pix[i], picture.Pix[i+1], picture.Pix[i+2], picture.Pix[i+3] = bgrx[i+2], bgrx[i+1], bgrx[i], 0xff
	}
	return picture, nil
}
