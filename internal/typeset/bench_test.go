package typeset

import (
	"fmt"
	"strings"
	"testing"

	"github.com/easel/easel/internal/pixel"
)

const caption = "Sunset over the harbour, 12 June"

func shapeAndRender(b *testing.B, l *Library, text Text) {
	must(shapeText(b, l, text).Render(b.Context(), pixel.Identity, black, pixel.Depth8))
}

// BenchmarkCaption is cold with a new library and a stored index, as in a new process.
func BenchmarkCaption(b *testing.B) {
	for name, text := range map[string]Text{
		"embedded": {Content: caption, Size: 48},
		"system":   {Content: caption, Size: 48, Font: "Noto Sans"},
		"fallback": {Content: "港の夕日 sunset 🌅", Size: 48},
	} {
		cache := b.TempDir()
		for _, state := range []string{"cold", "warm"} {
			b.Run(name+"/"+state, func(b *testing.B) {
				dirs := debianLibrary(b).dirs()
				l := libraryIn(cache, dirs...)
				shapeAndRender(b, l, text)
				for b.Loop() {
					if state == "cold" {
						l = libraryIn(cache, dirs...)
					}
					shapeAndRender(b, l, text)
				}
			})
		}
	}
}

func BenchmarkFirstScan(b *testing.B) {
	dirs := debianLibrary(b).dirs()
	for b.Loop() {
		must(libraryIn("", dirs...).Families(b.Context(), ""))
	}
}

func BenchmarkLargeLetters(b *testing.B) {
	l := libraryIn("")
	for b.Loop() {
		shapeAndRender(b, l, Text{Content: "Easel", Size: 2000})
	}
}

func BenchmarkLongText(b *testing.B) {
	for name, phrase := range map[string]string{
		"latin": "the quick brown fox ", "one word": "abcdefghij", "arabic": "مرحبا بكم ", "mixed": "ab אבג 12 ", "emoji": "😀👍", "devanagari": "किताबें र्कि ",
	} {
		for _, length := range []int{2000, 20000} {
			b.Run(fmt.Sprint(name, "/", length), func(b *testing.B) {
				l := debianLibrary(b)
				text := Text{Content: strings.Repeat(phrase, length/len([]rune(phrase))), Size: 16, Width: 1200}
				shapeText(b, l, text)
				for b.Loop() {
					shapeAndRender(b, l, text)
				}
			})
		}
	}
}

// BenchmarkManyFamilies lists 3,000 families from a stored index, as in a new process.
func BenchmarkManyFamilies(b *testing.B) {
	dir, cache := b.TempDir(), b.TempDir()
	for i := range 3000 {
		install(b, dir, fmt.Sprint(i), testFont(fmt.Sprint("Family ", i), map[string][]byte{"glyf": {0}, "post": {0}, "fpgm": {0}}))
	}
	must(libraryIn(cache, dir).Families(b.Context(), ""))
	for b.Loop() {
		if families := must(libraryIn(cache, dir).Families(b.Context(), "")); len(families) != 3001 {
			b.Fatalf("found %d families", len(families))
		}
	}
}
