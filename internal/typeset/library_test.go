package typeset

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"

	"golang.org/x/image/font/gofont/gomono"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
)

func familyNames(t *testing.T, l *Library, query string) []string {
	t.Helper()
	var names []string
	for _, family := range must(l.Families(t.Context(), query)) {
		names = append(names, family.Name)
	}
	return names
}

func TestMachineWithoutFonts(t *testing.T) {
	l := libraryIn("", filepath.Join(t.TempDir(), "absent"))
	want := []Family{{"Go", []string{"Regular", "Italic", "Bold", "Bold Italic"}}}
	if got := must(l.Families(t.Context(), "")); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for text, want := range map[Text]string{
		{}:                              "Go",
		{Bold: true}:                    "Go Bold",
		{Font: "go bold", Italic: true}: "Go Bold Italic",
		{Font: "Go-Italic"}:             "Go Italic",
		{Font: "GO  oblique  BOLD"}:     "Go Bold Italic",
		{Font: "GoRegular"}:             "Go",
		{Font: "sans-serif"}:            "Go",
		{Font: "Sans-Serif Bold"}:       "Go Bold",
	} {
		text.Content = "a"
		if got := shapeText(t, l, text); got.Font != want || got.Synthetic != nil {
			t.Errorf("%+v is set in %q, synthetic %v; want %q", text, got.Font, got.Synthetic, want)
		}
	}
	wantFault(t, l, Text{Content: "a", Size: 9, Font: "monospace"}, fault.FontNotFound, `"monospace"`)
	wantFault(t, l, Text{Content: "a", Size: 9, Font: "Go Light"}, fault.FontNotFound, "Regular, Italic, Bold, Bold Italic")
	wantFault(t, l, Text{Content: "a", Size: 9, Font: "Go Bolt"}, fault.FontNotFound, `Did you mean "Go Bold"?`)
}

func TestFamilies(t *testing.T) {
	l := libraryWith(t, testFont("Zebra Crossing", nil), testFont("apple Pié", nil), testFont("Zebra Crossing", nil),
		testFont(".Private", nil), testFont("LastResort", nil), testFont("Go", nil), gomono.TTF)
	for query, want := range map[string][]string{
		"":           {"apple Pié", "Go", "Go Mono", "Zebra Crossing"},
		"RAcr oss":   {"Zebra Crossing"},
		"PIE\u0301 ": {"apple Pié"},
		"nothing":    nil,
	} {
		if got := familyNames(t, l, query); !slices.Equal(got, want) {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
	}
	if got := shapeText(t, l, Text{Content: "a", Font: "monospace"}).Font; got != "Go Mono" {
		t.Errorf("monospace is %q", got)
	}
	wantFault(t, l, Text{Content: "a", Size: 9, Font: "Zebra Crosing"}, fault.FontNotFound, `Did you mean "Zebra Crossing"?`)
}

func TestNamesOfSystemFonts(t *testing.T) {
	l := debianLibrary(t)
	for text, want := range map[Text]string{
		{Font: "dejavusans"}:                 "DejaVu Sans",
		{Font: "DejaVu Sans Regular"}:        "DejaVu Sans",
		{Font: `"DejaVu Sans" bold`}:         "DejaVu Sans Bold",
		{Font: "DejaVuSerif-Bold"}:           "DejaVu Serif Bold",
		{Font: "DejaVu Sans Mono"}:           "DejaVu Sans Mono",
		{Font: "Noto Sans Bold Oblique"}:     "Noto Sans Bold Italic",
		{Font: "NotoSansCJKjp-Bold"}:         "Noto Sans CJK JP Bold",
		{Font: "serif", Italic: true}:        "Noto Serif Italic",
		{Font: "Noto Sans Bold", Bold: true}: "Noto Sans Bold",
	} {
		text.Content = "a"
		if got := shapeText(t, l, text).Font; got != want {
			t.Errorf("%+v is set in %q, want %q", text, got, want)
		}
	}
	all := must(l.installed(t.Context(), false))
	for _, faces := range all {
		for _, f := range faces {
			if all.find(f.fullName()) != f || all.find(all.shortestName(f)) != f {
				t.Errorf("%q is not found by its own name", f.fullName())
			}
		}
	}
}

// variableFont has a weight axis from 300 to 900, along which the letter l moves right by up to 1,000 units.
func variableFont() []byte {
	fixed := func(value uint32) uint32 { return value << 16 }
	axes := pack(1, 0, 16, 2, 1, 20, 2, 10, "wght", fixed(300), fixed(400), fixed(900), 0, 256,
		2, 0, fixed(400), 0xffff, 257, 0, fixed(650), 258)
	move := pack(1, 10, 8, 0xa000, 0x4000, []byte{1, 0, 0, 0x40}, 1000, []byte{0, 0})
	offsets := make([]uint32, reference().NumGlyphs()+1)
	for i := int(referenceGlyph('l')) + 1; i < len(offsets); i++ {
		offsets[i] = uint32(len(move))
	}
	start := uint32(20 + 4*len(offsets))
	return testFont("", map[string][]byte{
		"name": nameTable(map[int]string{1: "Flex", 2: "Regular", 256: "Weight", 257: "Stout", 258: "FlexVF-Stout"}),
		"fvar": axes,
		"gvar": pack(1, 0, 1, 0, start, len(offsets)-1, 1, start, offsets, move),
	})
}

func TestVariableFonts(t *testing.T) {
	l := libraryWith(t, variableFont())
	want := []string{"Light", "Regular", "Medium", "SemiBold", "Stout", "Bold", "ExtraBold", "Black"}
	if got := must(l.Families(t.Context(), "flex"))[0].Styles; !slices.Equal(got, want) {
		t.Errorf("the styles are %v, want %v", got, want)
	}
	left := func(text Text) int {
		text.Content, text.Size = "l", unitsPerEm
		layout := shapeText(t, l, text)
		if layout.Synthetic != nil {
			t.Errorf("%+v is synthetic", text)
		}
		return layout.Bounds(pixel.Identity).Min.X
	}
	for text, want := range map[Text]float64{
		{Font: "Flex"}: 0, {Font: "Flex", Bold: true}: 600, {Font: "flex demi bold"}: 400,
		{Font: "FlexVF-Stout"}: 500, {Font: "Flex Black", Bold: true}: 1000,
	} {
		if moved := left(text) - left(Text{}); !near(float64(moved), want, 1) {
			t.Errorf("%+v moves the letter by %d, want %g", text, moved, want)
		}
	}
}

func TestDamagedFontsDoNotBreakOthers(t *testing.T) {
	only := map[string][]byte{"cmap": characterTable('語', 'A')}
	cut := testFont("Cut", only)
	l := libraryWith(t, nil, []byte("not a font"), cut[:len(cut)/2], pack("ttcf", 1, 0, []uint32{1 << 30, 0}),
		testFont("Hollow", map[string][]byte{"cmap": only["cmap"], "glyf": {1, 2, 3}}), testFont("Sound", only))
	if got := shapeText(t, l, Text{Content: "語"}).Fallbacks; !slices.Equal(got, []string{"Sound"}) {
		t.Errorf("the fallbacks are %v", got)
	}
	wantFault(t, l, Text{Content: "a", Size: 9, Font: "Hollow"}, fault.FileDamaged, "Hollow")
	wantFault(t, l, Text{Content: "a", Size: 9, Font: "Cut"}, fault.FontNotFound, "Cut")
}

// checkFontData draws with whatever font the data holds. It may be refused, but not by a panic.
func checkFontData(t *testing.T, data []byte) {
	l := libraryWith(t, data)
	for _, family := range must(l.Families(t.Context(), "")) {
		layout, err := l.Shape(t.Context(), Text{Content: "Al é\t!", Size: 2, Font: family.Name, Bold: true})
		if err == nil && layout.Bounds(pixel.Identity).Dx() < 4096 {
			_, err = layout.Render(t.Context(), pixel.Identity, black, pixel.Depth8)
		}
		if fault.CodeOf(err) == fault.Internal {
			t.Fatal(err)
		}
	}
}

func TestFontsWithChangedBytes(t *testing.T) {
	random, sound := rand.New(rand.NewPCG(3, 4)), variableFont()
	for range 100 {
		data := bytes.Clone(sound)
		for range 4 {
			// The directory and the small tables are at the two ends.
			data[random.IntN(300)] ^= 1 << random.IntN(8)
			data[len(data)-1-random.IntN(20000)] = byte(random.Uint32())
		}
		checkFontData(t, data)
	}
}

func FuzzFont(f *testing.F) {
	f.Add(variableFont())
	f.Fuzz(checkFontData)
}

func TestFontsInstalledLaterAreFound(t *testing.T) {
	dir := t.TempDir()
	l, text := libraryIn(t.TempDir(), dir), Text{Content: "a", Size: 9, Font: "Late"}
	wantFault(t, l, text, fault.FontNotFound)
	path := install(t, dir, "no extension", testFont("Late", nil))
	shapeText(t, l, text)
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	if got := familyNames(t, l, "late"); got != nil {
		t.Errorf("a removed font is listed: %v", got)
	}
}

func TestIndexCache(t *testing.T) {
	dir, cache := t.TempDir(), filepath.Join(t.TempDir(), "new", "cache")
	path := install(t, dir, "a.ttf", testFont("Aaa", nil))
	check := func(when, cache, want string) {
		t.Helper()
		if got := familyNames(t, libraryIn(cache, dir), "")[0]; got != want {
			t.Errorf("%s: got %q, want %q", when, got, want)
		}
	}
	check("at first", cache, "Aaa")

	// A change that keeps the size and time shows whether the file is opened again.
	modified := must(os.Stat(path)).ModTime()
	install(t, dir, "a.ttf", testFont("Bbb", nil))
	if err := os.Chtimes(path, modified, modified); err != nil {
		t.Fatal(err)
	}
	check("from the cache", cache, "Aaa")

	stored := must(os.ReadFile(filepath.Join(cache, indexName)))
	install(t, cache, indexName, stored[:len(stored)/2])
	check("with a damaged cache", cache, "Bbb")
	install(t, dir, "a.ttf", testFont("Changed", nil))
	check("after a change", cache, "Changed")
	check("with a file in the cache's place", path, "Changed")
}

func TestConcurrentUse(t *testing.T) {
	dir, cache := t.TempDir(), t.TempDir()
	for i := range 4 {
		install(t, dir, fmt.Sprint(i), testFont(fmt.Sprint("Font ", i), nil))
	}
	libraries := []*Library{libraryIn(cache, dir), libraryIn(cache, dir)}
	var group sync.WaitGroup
	for i := range 16 {
		group.Go(func() {
			l, name := libraries[i%2], fmt.Sprint("Font ", i/4)
			_, listErr := l.Families(t.Context(), "")
			layout, err := l.Shape(t.Context(), Text{Content: "abc", Size: 20, Font: name})
			if err := errors.Join(listErr, err); err != nil || layout.Font != name || inkOf(t, layout, pixel.Identity) < 50 {
				t.Errorf("%s: got %v, %v", name, layout, err)
			}
		})
	}
	group.Wait()
	if left := must(os.ReadDir(cache)); len(left) != 1 || len(readIndex(cache)) != 4 {
		t.Errorf("the cache holds %v, with %d fonts", left, len(readIndex(cache)))
	}
}
