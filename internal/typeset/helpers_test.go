package typeset

import (
	"bytes"
	"encoding/binary"
	"image"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	ot "github.com/go-text/typesetting/font/opentype"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/testenv"
)

var black = pixel.Color{A: 1}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// libraryIn sees the given folders and none of the system's.
func libraryIn(cacheDir string, dirs ...string) *Library {
	l := NewLibrary(cacheDir, nil)
	l.dirs = func() []string { return dirs }
	return l
}

const (
	notoDir   = "/usr/share/fonts/truetype/noto/"
	dejaVuDir = "/usr/share/fonts/truetype/dejavu/"
	cjkDir    = "/usr/share/fonts/opentype/noto/"
)

var sharedLibrary = sync.OnceValue(func() *Library { return libraryIn("", notoDir, dejaVuDir, cjkDir) })

// debianLibrary sees the Noto and DejaVu fonts as Debian installs them.
func debianLibrary(t testing.TB) *Library {
	t.Helper()
	testenv.File(t, notoDir+"NotoSans-Regular.ttf", "fonts-noto-core")
	testenv.File(t, notoDir+"NotoColorEmoji.ttf", "fonts-noto-color-emoji")
	testenv.File(t, cjkDir+"NotoSansCJK-Regular.ttc", "fonts-noto-cjk")
	testenv.File(t, dejaVuDir+"DejaVuSans.ttf", "fonts-dejavu-core")
	return sharedLibrary()
}

// shapeText shapes at 100 pixels unless the text has a size.
func shapeText(t testing.TB, l *Library, text Text) *Layout {
	t.Helper()
	if text.Size == 0 {
		text.Size = 100
	}
	layout, err := l.Shape(t.Context(), text)
	if err != nil {
		t.Fatalf("shaping %.40q in %q: %v", text.Content, text.Font, err)
	}
	return layout
}

// wantFault checks the code, and that the message or hint has each of the parts.
func wantFault(t *testing.T, l *Library, text Text, code fault.Code, parts ...string) {
	t.Helper()
	_, err := l.Shape(t.Context(), text)
	if fault.CodeOf(err) != code {
		t.Fatalf("%.40q in %.40q: got %v (%s), want %s", text.Content, text.Font, err, fault.CodeOf(err), code)
	}
	said := fault.From(err).Message + " " + fault.From(err).Hint
	for _, part := range parts {
		if !strings.Contains(said, part) {
			t.Errorf("%q does not say %q", said, part)
		}
	}
}

func render(t testing.TB, layout *Layout, m pixel.Matrix, ink pixel.Color) *pixel.Image {
	t.Helper()
	return must(layout.Render(t.Context(), m, ink, pixel.Depth16))
}

// samples reads a rectangle of a picture, which is transparent outside its bounds.
func samples(picture *pixel.Image, rect image.Rectangle) *pixel.Block {
	block := pixel.NewBlock(rect, pixel.Layout{Alpha: true})
	picture.Read(block)
	return block
}

// inkOf is the area that the text covers, in pixels.
func inkOf(t testing.TB, layout *Layout, m pixel.Matrix) float64 {
	t.Helper()
	sum := 0.0
	for _, alpha := range samples(render(t, layout, m, black), layout.Bounds(m)).Alpha {
		sum += float64(alpha)
	}
	return sum
}

func near(a, b, tolerance float64) bool { return math.Abs(a-b) <= tolerance }

func sameGlyphs(a, b []placed) bool {
	return slices.EqualFunc(a, b, func(a, b placed) bool {
		return near(a.x, b.x, 1e-6) && near(a.y, b.y, 1e-6) && slices.Equal(a.outline.segments, b.outline.segments)
	})
}

// The embedded font as x/image's own parser reads it, which shares no code with the shaper.
var reference = sync.OnceValue(func() *sfnt.Font { return must(sfnt.Parse(goregular.TTF)) })

const unitsPerEm = 2048

func referenceGlyph(r rune) uint16 { return uint16(must(reference().GlyphIndex(nil, r))) }

// referenceWidth measures text at 100 pixels.
func referenceWidth(text string) float64 {
	units := 0
	for _, r := range text {
		units += must(reference().GlyphAdvance(nil, sfnt.GlyphIndex(referenceGlyph(r)), fixed.I(unitsPerEm), 0)).Round()
	}
	return float64(units) * 100 / unitsPerEm
}

// pack writes fields as a font does. An int takes two bytes.
func pack(fields ...any) []byte {
	var data []byte
	for _, field := range fields {
		switch value := field.(type) {
		case int:
			field = uint16(value)
		case string:
			field = []byte(value)
		}
		data = must(binary.Append(data, binary.BigEndian, field))
	}
	return data
}

func nameTable(names map[int]string) []byte {
	records, texts := pack(0, len(names), 6+12*len(names)), []byte{}
	for _, id := range slices.Sorted(maps.Keys(names)) {
		text := pack(utf16.Encode([]rune(names[id])))
		records = append(records, pack(3, 1, 0x409, id, len(text), len(texts))...)
		texts = append(texts, text...)
	}
	return append(records, texts...)
}

// characterTable maps one character to the embedded font's glyph for another.
func characterTable(from, to rune) []byte {
	return pack(0, 1, 3, 10, uint32(12), 12, 0, []uint32{28, 0, 1, uint32(from), uint32(from), uint32(referenceGlyph(to))})
}

// testFont is the embedded font under another name, with some tables added or replaced.
func testFont(family string, changes map[string][]byte) []byte {
	loader := must(ot.NewLoader(bytes.NewReader(goregular.TTF)))
	content := map[string][]byte{}
	for _, tag := range loader.Tables() {
		content[tag.String()] = must(loader.RawTable(tag))
	}
	content["name"] = nameTable(map[int]string{nameLegacyFamily: family, nameLegacyStyle: "Regular"})
	maps.Copy(content, changes)
	var all []ot.Table
	for _, tag := range slices.Sorted(maps.Keys(content)) {
		all = append(all, ot.Table{Tag: ot.MustNewTag(tag), Content: content[tag]})
	}
	return ot.WriteTTF(all)
}

func install(t testing.TB, dir, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// libraryWith sees the given fonts and the embedded one.
func libraryWith(t testing.TB, fonts ...[]byte) *Library {
	t.Helper()
	dir := t.TempDir()
	for i, data := range fonts {
		install(t, dir, string(rune('a'+i))+".ttf", data)
	}
	return libraryIn("", dir)
}
