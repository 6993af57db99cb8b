package typeset

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/go-text/typesetting/font"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/testenv"
)

var specimens = []struct{ font, content string }{
	{"Noto Serif", "AVATAR To office fjord Tiếng q\u0323\u0307"},
	{"DejaVu Sans", "Waffle, Yacht"},
	{"Noto Sans Arabic", "السَّلَامُ عَلَيْكُمْ لا مرحبا"},
	{"Noto Naskh Arabic", "می\u200cخواهم بالعالم"},
	{"Noto Nastaliq Urdu", "اردو نستعلیق خوبصورت"},
	{"Noto Sans Hebrew", "שָׁלוֹם עוֹלָם"},
	{"Noto Sans Devanagari", "क्षत्रिय किताब र्कि हिन्दी"},
	{"Noto Sans Bengali", "বাংলা কৌতুক"},
	{"Noto Sans Tamil", "தமிழ் கொடு"},
	{"Noto Serif Ethiopic", "ሰላም ለዓለም ቋንቋ"},
	{"Noto Sans Thai", "สวัสดี น้ำ ที่"},
	{"Noto Sans Khmer", "ភាសាខ្មែរ"},
	{"Noto Sans Myanmar", "မြန်မာ"},
	{"Noto Sans CJK JP", "直す骨、「かな」"},
	{"Noto Sans CJK SC", "直骨。"},
	{"Noto Sans CJK KR", "한국어"},
	{"Noto Color Emoji", "😀👩\u200d🚀👍🏽🇯🇵1\ufe0f\u20e3"},
}

// runHarfBuzz runs one of HarfBuzz's own programs on a face.
func runHarfBuzz(t *testing.T, program string, f *face, content string, options ...string) []byte {
	t.Helper()
	options = append(options, "--language=und", fmt.Sprint("--face-index=", f.Member), "--text-file=-", f.file.Stamp.Path)
	command := exec.CommandContext(t.Context(), testenv.Program(t, program), options...)
	command.Stdin = strings.NewReader(content)
	command.Env = append(command.Environ(), "LC_ALL=C.UTF-8")
	return must(command.Output())
}

func TestShapingMatchesHarfBuzz(t *testing.T) {
	l := debianLibrary(t)
	for _, specimen := range specimens {
		t.Run(specimen.font, func(t *testing.T) {
			f := must(l.installed(t.Context(), false)).find(specimen.font)
			parsed := must(l.fonts.load(f))
			face := must(l.newTypeface(f, float64(parsed.Upem()), f.Aspect))
			var glyphs []struct {
				G          font.GID
				AX, DX, DY float64
			}
			if err := json.Unmarshal(runHarfBuzz(t, "hb-shape", f, specimen.content, "--output-format=json", "--no-glyph-names"), &glyphs); err != nil {
				t.Fatal(err)
			}
			var want []placed
			x := 0.0
			for _, g := range glyphs {
				if drawing := face.load(g.G); !drawing.blank() {
					want = append(want, placed{drawing, x + g.DX, face.metrics.ascent - g.DY})
				}
				x += g.AX
			}
			got := shapeText(t, l, Text{Content: specimen.content, Font: specimen.font, Size: float64(parsed.Upem())})
			if got.Fallbacks != nil || !sameGlyphs(got.glyphs, want) {
				t.Errorf("with the fallbacks %v:\n got %v\nwant %v", got.Fallbacks, got.glyphs, want)
			}
		})
	}
}

func TestPicturesMatchHarfBuzz(t *testing.T) {
	const size, margin, ascent = 128, 40, 250
	l := debianLibrary(t)
	for _, specimen := range specimens {
		f := must(l.installed(t.Context(), false)).find(specimen.font)
		if f.Color {
			continue // Debian's hb-view leaves bitmap glyphs blank.
		}
		t.Run(specimen.font, func(t *testing.T) {
			want := must(png.Decode(bytes.NewReader(runHarfBuzz(t, "hb-view", f, specimen.content, "--output-format=png",
				fmt.Sprint("--font-size=", size), fmt.Sprint("--margin=", margin), fmt.Sprintf("--font-extents=%d,100,0", ascent)))))
			layout := shapeText(t, l, Text{Content: specimen.content, Font: specimen.font, Size: size})
			m := pixel.Translation(margin, margin+ascent-must(l.newTypeface(f, size, f.Aspect)).metrics.ascent)
			got := samples(render(t, layout, m, black), want.Bounds())
			var difference, ink float64
			for i, alpha := range got.Alpha {
				_, green, _, _ := want.At(i%got.Rect.Dx(), i/got.Rect.Dx()).RGBA()
				dark := 1 - float64(green)/0xffff
				difference += math.Abs(float64(alpha) - dark)
				ink += dark
			}
			// hb-view moves each glyph to a whole pixel.
			if share := difference / ink; share > 0.09 {
				t.Errorf("%.1f%% of the ink differs", 100*share)
			}
		})
	}
}

func TestFallback(t *testing.T) {
	l := debianLibrary(t)
	for text, want := range map[Text]string{
		{Content: "a مرحبا، नमस्ते"}:                  "Noto Sans Arabic, Noto Sans Devanagari",
		{Content: "「直す」"}:                             "Noto Sans CJK JP",
		{Content: "直。"}:                               "Noto Sans CJK SC",
		{Content: "直 \u1112\u1161\u11ab"}:             "Noto Sans CJK KR",
		{Content: "a हिन्दी", Font: "Noto Serif"}:     "Noto Serif Devanagari",
		{Content: "a😀 1#", Font: "DejaVu Sans"}:       "Noto Color Emoji",
		{Content: "❤\ufe0f", Font: "DejaVu Sans"}:     "Noto Color Emoji",
		{Content: "❤ 😀\ufe0e", Font: "DejaVu Sans"}:   "",
		{Content: "Vie\u0323\u0302t x\u0301\u2003\t"}: "Noto Sans",
	} {
		if got := strings.Join(shapeText(t, l, text).Fallbacks, ", "); got != want {
			t.Errorf("%q in %q falls back to %q, want %q", text.Content, text.Font, got, want)
		}
	}
	bold, named := shapeText(t, l, Text{Content: "مرحبا", Bold: true}), shapeText(t, l, Text{Content: "مرحبا", Font: "Noto Sans Arabic Bold"})
	if !sameGlyphs(bold.glyphs, named.glyphs) || bold.Synthetic != nil {
		t.Error("bold text does not fall back to the bold face")
	}
	if got := shapeText(t, l, Text{Content: "👨\u200d👩\u200d👧\u200d👦"}).glyphs; len(got) != 1 || got[0].bitmap == nil {
		t.Errorf("a family is drawn as %v, want one picture", got)
	}
}

func TestMixedDirections(t *testing.T) {
	l := debianLibrary(t)
	for logical, visual := range map[string]string{
		"ab אבג דה cd":       "ab הד גבא cd",
		"ab אבג 123 דה cd":   "ab הד 123 גבא cd",
		"ab אבג 123 cd":      "ab 123 גבא cd",
		"אבג ab cd, דה!":     "!הד ,ab cd גבא",
		"אב (גד) 12":         "12 (דג) בא",
		"אב\nab!":            "בא\nab!",
		"\u200eאב ab":        "בא ab",
		"a \u2067b אב\u2069": "a בא b",
	} {
		// An override keeps the characters in the order in which they are written.
		forced := "\u202d" + strings.ReplaceAll(visual, "\n", "\n\u202d")
		got, want := shapeText(t, l, Text{Content: logical, Font: "DejaVu Sans Bold"}), shapeText(t, l, Text{Content: forced, Font: "DejaVu Sans Bold"})
		if !sameGlyphs(got.glyphs, want.glyphs) {
			t.Errorf("%+q is not shown as %+q", logical, visual)
		}
	}
}

func TestWrappingOtherScripts(t *testing.T) {
	l := debianLibrary(t)
	for _, c := range []struct {
		content, want string
		width         float64
	}{
		{"猫である。名前は「まだ」無い", "猫であ\nる。名前\nは「ま\nだ」無い", 400},
		{"אבג דהו זחט", "אבג דהו\nזחט", 400},
		{"😀👩\u200d🚀🇯🇵", "😀\n👩\u200d🚀\n🇯🇵", 10},
	} {
		got := shapeText(t, l, Text{Content: c.content, Width: c.width})
		if !sameGlyphs(got.glyphs, shapeText(t, l, Text{Content: c.want}).glyphs) {
			t.Errorf("%q is not wrapped as %q", c.content, c.want)
		}
	}
}

func TestLetterSpacingPartsLigaturesButNotJoins(t *testing.T) {
	l := debianLibrary(t)
	both := func(content string) (tight, spaced []placed) {
		return shapeText(t, l, Text{Content: content, Font: "Noto Serif"}).glyphs,
			shapeText(t, l, Text{Content: content, Font: "Noto Serif", LetterSpacing: 10}).glyphs
	}
	if tight, spaced := both("fi"); len(tight) != 1 || len(spaced) != 2 {
		t.Errorf("fi has %d glyphs, and %d when spaced", len(tight), len(spaced))
	}
	for _, content := range []string{"مَرحـبا", "q\u0307"} {
		if tight, spaced := both(content); !sameGlyphs(tight, spaced) {
			t.Errorf("spacing pulls %q apart", content)
		}
	}
}

func TestTallFallbacksGetRoom(t *testing.T) {
	l := debianLibrary(t)
	baselines := func(text Text) image.Point {
		glyphs := slices.DeleteFunc(shapeText(t, l, text).glyphs, func(g placed) bool { return g.x != 0 })
		return image.Pt(int(glyphs[0].y), int(glyphs[1].y))
	}
	plain, tall := baselines(Text{Content: "a\na"}), baselines(Text{Content: "a\na語"})
	if tall.X != plain.X || tall.Y <= plain.Y {
		t.Errorf("the baselines are %v, and %v with a taller font on the second line", plain, tall)
	}
	if fixed := baselines(Text{Content: "a\na語", LineHeight: 1}); fixed.Y-fixed.X != 100 {
		t.Errorf("with a line height, the baselines are %v", fixed)
	}
}
