// Package level knows the files of OpenToonz's levels: their kinds, how numbered files form a sequence, and which
// drawings a file holds.
package level

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Kind is what a level holds.
type Kind string

// The kinds. The last two have no file.
const (
	Raster      Kind = "raster"
	ToonzRaster Kind = "toonz_raster"
	Vector      Kind = "vector"
	Mesh        Kind = "mesh"
	Sound       Kind = "sound"
	Palette     Kind = "palette"
	SubXsheet   Kind = "sub_xsheet"
	Note        Kind = "note"
)

// Extension returns a name's extension in lower case, without the dot.
func Extension(name string) string { return strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")) }

// format tells a file's kind, if it is a level's, and whether it holds one picture, so that several form a sequence.
func format(name string) (kind Kind, single bool) {
	switch Extension(name) {
	case "png", "tif", "tiff", "tga", "jpg", "jpeg", "bmp", "exr", "sgi", "rgb", "nol", "plt", "tzi":
		return Raster, true
	case "psd", "gif", "mp4", "webm", "webp", "apng", "mov", "avi", "3gp":
		return Raster, false
	case "tzp", "tzu":
		return ToonzRaster, true
	case "tlv", "tzl":
		return ToonzRaster, false
	case "svg":
		return Vector, true
	case "pli":
		return Vector, false
	case "mesh":
		return Mesh, true
	case "wav", "aif", "aiff", "mp3", "ogg", "flac", "m4a", "aac":
		return Sound, false
	case "tpl":
		return Palette, false
	}
	return "", false
}

// KindOf returns the kind of level that a file holds, or "".
func KindOf(name string) Kind {
	kind, _ := format(name)
	return kind
}

// OnePerFile reports whether a file of this format holds one drawing, which its name then numbers.
func OnePerFile(name string) bool {
	_, single := format(name)
	return single
}

// Drawing identifies a picture in a level.
type Drawing struct {
	Number int
	Suffix string
}

// Unnumbered is the one drawing of a still picture.
var Unnumbered = Drawing{Number: -2}

// Stop is the cell with which Tahoma2D ends a hold. It is no picture.
var Stop = Drawing{Number: -3}

// ParseDrawing reads a drawing as a cell names it.
func ParseDrawing(text string) (Drawing, bool) {
	if text == "-" || text == "-2" {
		return Unnumbered, true
	}
	suffix := strings.TrimLeft(text, digits)
	// A time stamp in a photo's name overflows, here as in OpenToonz.
	var number int32
	for _, digit := range text[:len(text)-len(suffix)] {
		number = 10*number + digit - '0'
	}
	return Drawing{int(number), suffix}, suffix != text
}

const digits = "0123456789"

// String returns the drawing as a cell names it.
func (d Drawing) String() string {
	if d == Unnumbered {
		return "-"
	}
	return fmt.Sprintf("%04d%s", d.Number, d.Suffix)
}

// Compare orders drawings as a level does.
func (d Drawing) Compare(other Drawing) int {
	return cmp.Or(cmp.Compare(d.Number, other.Number), strings.Compare(d.Suffix, other.Suffix))
}

// Ranges writes drawings briefly, such as "1-4, 4a, 7", and ends a long list early.
func Ranges(drawings []Drawing) string {
	const most = 20
	drawings = slices.Compact(slices.SortedFunc(slices.Values(drawings), Drawing.Compare))
	var parts []string
	for len(drawings) > 0 && len(parts) < most {
		first, n := drawings[0], 1
		for first.Suffix == "" && n < len(drawings) && drawings[n] == (Drawing{Number: first.Number + n}) {
			n++
		}
		switch {
		case first == Unnumbered:
			parts, n = append(parts, "unnumbered"), 1
		case n == 1:
			parts = append(parts, strconv.Itoa(first.Number)+first.Suffix)
		default:
			parts = append(parts, fmt.Sprintf("%d-%d", first.Number, first.Number+n-1))
		}
		drawings = drawings[n:]
	}
	if len(drawings) > 0 {
		parts = append(parts, "and more")
	}
	return strings.Join(parts, ", ")
}

// Naming is a project's rule for the names of numbered files. The zero value is the standard one: a number and at
// most one Latin letter after a dot, or after an underscore in a name that has no other dot.
type Naming struct {
	// Custom lets an underscore count in any name, and makes the other fields apply.
	Custom    bool
	AnyScript bool
	// Letters is the longest suffix. Zero means any length.
	Letters int
}

// Split returns the name of the level that a file belongs to, and its drawing: a.0001.png is drawing 1 of a..png,
// and a_0001.png of a_.png. Any other name, a level's own included, is returned as it is, with Unnumbered.
func (n Naming) Split(name string) (string, Drawing) {
	if !OnePerFile(name) {
		return name, Unnumbered
	}
	extension := path.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	separator := strings.LastIndexByte(stem, '.')
	if separator < 0 || n.Custom {
		separator = strings.LastIndexAny(stem, "._")
	}
	drawing, ok := ParseDrawing(stem[separator+1:])
	if separator < 0 || !ok || drawing == Unnumbered || !n.allows(drawing.Suffix) {
		return name, Unnumbered
	}
	return stem[:separator+1] + extension, drawing
}

func (n Naming) allows(suffix string) bool {
	if !n.Custom {
		n = Naming{Letters: 1}
	}
	if n.Letters > 0 && utf8.RuneCountInString(suffix) > n.Letters {
		return false
	}
	if n.AnyScript {
		return !strings.ContainsAny(suffix, digits+` :,;*?"<>|`)
	}
	return !strings.ContainsFunc(suffix, func(r rune) bool { return r|0x20 < 'a' || r|0x20 > 'z' })
}

// IsSequence reports whether a level's name stands for numbered files, as a..png and a_.png do.
func IsSequence(name string) bool {
	stem := strings.TrimSuffix(name, path.Ext(name))
	return OnePerFile(name) && (strings.HasSuffix(stem, ".") || strings.HasSuffix(stem, "_"))
}

// Stem returns a level's name without its extension and the separator for numbers. Companion files start with it.
func Stem(name string) string {
	stem := strings.TrimSuffix(name, path.Ext(name))
	if IsSequence(name) {
		return stem[:len(stem)-1]
	}
	return stem
}

// SplitLayer takes apart a name such as art#sky.psd, which means the layer sky of art.psd. The selector keeps its
// leading #, and is empty for any other name.
func SplitLayer(name string) (file, selector string) {
	before, rest, found := strings.Cut(name, "#")
	if !found || Extension(name) != "psd" {
		return name, ""
	}
	layer, after, _ := strings.Cut(rest, ".")
	return before + "." + after, "#" + layer
}
