package codec

import (
	"strings"

	"github.com/easel/easel/internal/fault"
)

// sniffSize leaves room for the XML declaration and comment that come before an SVG's first element.
const sniffSize = 1024

// In the patterns of this file, "?" stands for any byte.
var signatures = []struct {
	format  Format
	pattern string
}{
	{JPEG, "\xff\xd8\xff"},
	{PNG, pngSignature},
	{TIFF, "II*\x00"}, {TIFF, "MM\x00*"}, {TIFF, "II+\x00"}, {TIFF, "MM\x00+"},
	{WebP, "RIFF????WEBP"},
	{GIF, "GIF87a"}, {GIF, "GIF89a"},
	{PSD, "8BPS"},
	{BMP, "BM?????????????\x00\x00\x00"},
}

const cameraRaw = "camera RAW"

// foreignSignatures are pictures that people will try to open. The first match counts.
var foreignSignatures = []struct{ name, pattern string }{
	{cameraRaw, "II*\x00????CR\x02"}, {cameraRaw, "????ftypcrx "}, {cameraRaw, "II????HEAPCCDR"}, {cameraRaw, "FUJIFILMCCD-RAW"},
	{cameraRaw, "IIRO"}, {cameraRaw, "IIRS"}, {cameraRaw, "MMOR"}, {cameraRaw, "IIU\x00"}, {cameraRaw, "FOVb"},
	{"AVIF", "????ftypavi"},
	{"HEIC", "????ftyphei"}, {"HEIC", "????ftyphev"}, {"HEIF", "????ftypmif1"}, {"HEIF", "????ftypmsf1"},
	{"JPEG XL", "\xff\x0a"}, {"JPEG XL", "\x00\x00\x00\x0cJXL "},
	{"JPEG 2000", "\x00\x00\x00\x0cjP  "}, {"JPEG 2000", "\xff\x4f\xff\x51"},
	{"GIMP (XCF)", "gimp xcf "},
	{"PDF", "%PDF-"},
	{"PostScript", "%!PS"}, {"PostScript", "\xc5\xd0\xd3\xc6"},
	{"OpenEXR", "\x76\x2f\x31\x01"},
	{"Radiance HDR", "#?RADIANCE"},
	{"QOI", "qoif"},
	{"DDS", "DDS |"},
	{"icon (ICO)", "\x00\x00\x01\x00?\x00???\x00"},
}

// sniff names the format of a file that starts with head.
func sniff(head string) (Format, error) {
	for _, foreign := range foreignSignatures {
		if matches(head, foreign.pattern) {
			return "", foreignFormat(foreign.name)
		}
	}
	for _, signature := range signatures {
		if matches(head, signature.pattern) {
			return signature.format, nil
		}
	}
	markup := strings.ToLower(strings.TrimLeft(head, "\ufeff \t\r\n"))
	switch {
	case head == "":
		return "", fault.New(fault.NotAnImage, "the file is empty")
	case strings.HasPrefix(markup, "<!doctype html"), strings.HasPrefix(markup, "<html"):
		return "", fault.New(fault.NotAnImage, "the file is a web page, not a picture")
	case strings.HasPrefix(markup, "<") && strings.Contains(markup, "<svg"):
		return "", foreignFormat("SVG")
	}
	return "", fault.New(fault.NotAnImage, "the content is not JPEG, PNG, TIFF, WebP, GIF, BMP or PSD")
}

func matches(head, pattern string) bool {
	if len(head) < len(pattern) {
		return false
	}
	for i := range len(pattern) {
		if pattern[i] != '?' && pattern[i] != head[i] {
			return false
		}
	}
	return true
}

func foreignFormat(name string) error {
	return fault.New(fault.Unsupported, "the file's format is %s, which cannot be opened as a flat picture", name).
		WithHint("Convert it to PNG, TIFF or JPEG with another program first.")
}

// unsupported refuses a valid variant of a format that Easel otherwise reads.
func unsupported(format string, args ...any) error {
	return fault.New(fault.Unsupported, "cannot read "+format, args...).
		WithHint("Save it as a PNG, or as an ordinary 8- or 16-bit TIFF, with another program first.")
}
