package intact

import (
	"io"
	"runtime"
	"slices"

	"github.com/easel/easel/internal/codec/ifd"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/toonz/level"
)

// Misread says what kind a whole file is, if OpenToonz 1.8 draws that kind wrongly or as nothing and reports success.
func Misread(r io.ReaderAt, size int64, name string) string {
	c := newCursor(r, size)
	switch extension := level.Extension(name); extension {
	case "png":
		c.skip(24)
		if header := c.take(5); header[4] != 0 {
			return "an interlaced PNG"
		} else if header[0] < 8 {
			return "a PNG of fewer than 8 bits"
		}
	case "jpg", "jpeg":
		if channels, _ := walkJPEG(c, true); channels == 4 {
			return "a CMYK JPEG"
		}
	case "bmp":
		if c.skip(14); !slices.Contains([]int64{12, 40, 64}, c.u32()) {
			return "a BMP of version 4 or 5"
		}
	case "tif", "tiff":
		const indexed = 3
		if dir, err := firstDirectory(r, size); err == nil && dir.Int(ifd.Photometric, 0) == indexed {
			return "a TIFF of indexed colours"
		}
	case "psd":
		if f, err := psd.Open(r, size); err == nil && (f.Depth == 32 || f.Mode == psd.CMYK || f.Mode == psd.Indexed || f.Mode == psd.Lab) {
			return "a PSD in CMYK, Lab, indexed colours or 32 bits"
		}
	case "avi":
		if runtime.GOOS != "windows" {
			return "an AVI file outside Windows"
		}
	default:
		if level.KindOf(name) == "" && !slices.Contains([]string{"tzm", "pct", "pic", "pict"}, extension) {
			return "a file whose name ends in ." + extension
		}
	}
	return ""
}
