// Package codec reads and writes flat picture files, with their colour profiles and metadata.
//
// A reader fills in a source from the headers and leaves a function that decodes the pixels, so listing a file,
// refusing one that is too large and opening one share the same parsing. The pixels come back as a raster,
// which is turned upright and cut into tiles on all cores. Writers compress bands of rows on all cores.
package codec

import (
	"image"
	"math"
	"path/filepath"
	"strings"

	"github.com/easel/easel/internal/codec/meta"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
)

// Format is a kind of picture file.
type Format string

// The formats. BMP is only read, and so is the merged image of a PSD or PSB. GIF is written by EncodeGIF.
const (
	JPEG Format = "jpeg"
	PNG  Format = "png"
	TIFF Format = "tiff"
	WebP Format = "webp"
	GIF  Format = "gif"
	BMP  Format = "bmp"
	PSD  Format = "psd"
)

// ExportFormat returns the format that a path's extension asks for.
func ExportFormat(path string) (Format, error) {
	const hint = "End the path with .jpg, .png, .tif or .webp."
	switch extension := filepath.Ext(path); strings.ToLower(extension) {
	case ".jpg", ".jpeg", ".jpe", ".jfif":
		return JPEG, nil
	case ".png":
		return PNG, nil
	case ".tif", ".tiff":
		return TIFF, nil
	case ".webp":
		return WebP, nil
	case ".psd", ".psb":
		return "", fault.New(fault.Unsupported, "an export is a flat picture, so it cannot be a %s file", extension).WithHint("Use document_save.")
	case "", ".":
		return "", fault.New(fault.InvalidArgument, "%q has no extension to choose JPEG, PNG, TIFF or WebP", path).WithHint(hint)
	default:
		return "", fault.New(fault.Unsupported, "cannot export a %s file, only JPEG, PNG, TIFF or WebP", extension).WithHint(hint)
	}
}

// Extension is the usual extension, with its dot.
func (f Format) Extension() string {
	switch f {
	case JPEG:
		return ".jpg"
	case TIFF:
		return ".tif"
	}
	return "." + string(f)
}

// MaxDepth is the greatest depth that the format stores.
func (f Format) MaxDepth() pixel.Depth {
	if f == PNG || f == TIFF {
		return pixel.Depth16
	}
	return pixel.Depth8
}

// MaxSide is the greatest width or height that the format stores.
func (f Format) MaxSide() int {
	switch f {
	case JPEG:
		return 65500 // The format allows 65535, but libjpeg does not.
	case WebP:
		return 16383
	case GIF:
		return math.MaxUint16
	}
	return math.MaxInt32
}

// name is the format as a sentence spells it.
func (f Format) name() string {
	if f == WebP {
		return "WebP"
	}
	return strings.ToUpper(string(f))
}

// Header is what a file declares about its picture.
type Header struct {
	Format Format
	// Size is that of the upright picture.
	Size image.Point
	// Layout may have alpha that turns out to be opaque, which the decoded image then lacks.
	Layout pixel.Layout
}

// Picture is a decoded file.
type Picture struct {
	Format Format
	// Image is upright and starts at the origin.
	Image *pixel.Image
	// Size is the file's, and Placement maps Image onto that. They matter only after DecodeFor.
	Size      image.Point
	Placement pixel.Matrix
	// Profile is the ICC profile of Image. Nil means sRGB.
	Profile  []byte
	Metadata Metadata
	// Notes are sentences that say what was converted or left out.
	Notes []string
}

// Metadata is a file's EXIF, XMP, IPTC, comments and resolution.
type Metadata = meta.Metadata

// Resolution is in pixels per inch.
type Resolution = meta.Resolution

// Policy says how much metadata an export keeps.
type Policy = meta.Policy

// The policies.
const (
	Safe = meta.Safe
	All  = meta.All
	None = meta.None
)
