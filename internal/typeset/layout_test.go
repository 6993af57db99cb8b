package typeset

import (
	"context"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/math/fixed"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
)

func TestStoredForm(t *testing.T) {
	for want, text := range map[string]Text{
		`{"text":"a","size":9}`: {Content: "a", Size: 9},
		`{"text":"a","font":"b","size":1,"bold":true,"italic":true,"align":"right","line_height":2,"letter_spacing":3,"width":4}`: {
			"a", "b", 1, true, true, Right, 2, 3, 4,
		},
	} {
		if got := string(must(json.Marshal(text))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestBadTextIsRefused(t *testing.T) {
	for _, c := range []struct {
		text Text
		code fault.Code
		says string
	}{
		{Text{Size: 9}, fault.InvalidArgument, "white space"},
		{Text{Content: " \t\r\n\u00a0\u3000\u200b\ufeff", Size: 9}, fault.InvalidArgument, "white space"},
		{Text{Content: "a\xff", Size: 9}, fault.InvalidArgument, "UTF-8"},
		{Text{Content: "a"}, fault.OutOfRange, "size is 0"},
		{Text{Content: "a", Size: math.NaN()}, fault.OutOfRange, "size is NaN"},
		{Text{Content: "a", Size: 9, Width: -1}, fault.OutOfRange, "width is -1"},
		{Text{Content: "a", Size: 9, LineHeight: -1}, fault.OutOfRange, "line_height"},
		{Text{Content: "a", Size: 9, LetterSpacing: math.Inf(1)}, fault.OutOfRange, "letter_spacing"},
		{Text{Content: "a", Size: 9, Align: "middle"}, fault.InvalidArgument, "middle"},
		{Text{Content: "a", Size: 9, Font: strings.Repeat("x", 1000)}, fault.InvalidArgument, "1000 bytes"},
		{Text{Content: strings.Repeat("a", mostCharacters+1), Size: 9}, fault.LimitExceeded, "100001"},
		{Text{Content: "a語b\n😀", Size: 9}, fault.FontNotFound, "U+8A9E '語', U+1F600 '😀'"},
		{Text{Content: "x\u0301", Size: 9}, fault.FontNotFound, "draw U+0301"},
		{Text{Content: "a\x00b", Size: 9}, fault.FontNotFound, "U+0000"},
		{Text{Content: "あいうえおかきくけこさしす", Size: 9}, fault.FontNotFound, "'こ' and others"},
	} {
		wantFault(t, libraryIn(""), c.text, c.code, c.says)
	}
}

func TestTextAsPeopleSaveItDrawsLikeCleanText(t *testing.T) {
	l := NewLibrary("", nil)
	l.dirs = func() []string {
		t.Error("the system's fonts were scanned for text that the embedded font covers")
		return nil
	}
	want := shapeText(t, l, Text{Content: "Café Ångström\n\nend"})
	for _, content := range []string{
		"Café Ångström\r\n\r\nend",
		"Café Ångström\r\rend",
		"Café Ångström\u2028\u2029end",
		"Cafe\u0301 A\u030angstro\u0308m\n\nend",
		"\ufeffCafé \u212bng\u00adström  \n \nend",
		"\u200eCa\u200dfé\u00a0\u2060Ångström\ufe0e\n\u200b\n\u2066e\u2069nd\U000e0001",
	} {
		if got := shapeText(t, l, Text{Content: content, Font: " GO "}); got.Lines != 3 || !sameGlyphs(got.glyphs, want.glyphs) {
			t.Errorf("%+q is set differently, on %d lines", content, got.Lines)
		}
	}
}

func TestCompatibilityIdeographsAreKept(t *testing.T) {
	if got := (Text{Content: "e\u0301\ufa19か\u3099"}).paragraphs()[0]; got != "é\ufa19が" {
		t.Errorf("got %+q", got)
	}
}

func TestPositions(t *testing.T) {
	line := must(reference().Metrics(nil, fixed.I(unitsPerEm), 0))
	ascent, pitch := float64(line.Ascent.Round())*100/unitsPerEm, float64(line.Height.Round())*100/unitsPerEm
	w, i := referenceWidth("W"), referenceWidth("i")
	for name, c := range map[string]struct {
		text Text
		want []point
	}{
		"left":            {Text{Content: "Wi\n\n i"}, []point{{0, 0}, {w, 0}, {referenceWidth(" "), 2 * pitch}}},
		"centre":          {Text{Content: "Wi \ni", Align: Center}, []point{{-(w + i) / 2, 0}, {(w - i) / 2, 0}, {-i / 2, pitch}}},
		"right, wrapped":  {Text{Content: "W  i", Align: Right, Width: w + 1}, []point{{-w, 0}, {-i, pitch}}},
		"leading break":   {Text{Content: "\ni"}, []point{{0, pitch}}},
		"line height":     {Text{Content: "i\ni", LineHeight: 2}, []point{{0, 0}, {0, 200}}},
		"spaced to right": {Text{Content: "Wi", LetterSpacing: 7, Align: Right}, []point{{-w - 7 - i, 0}, {-i, 0}}},
		"tab":             {Text{Content: "W\ti\ni\t\ti"}, []point{{0, 0}, {8 * referenceWidth(" "), 0}, {0, pitch}, {16 * referenceWidth(" "), pitch}}},
		"override":        {Text{Content: "i\u202eWi\u202c"}, []point{{0, 0}, {i, 0}, {2 * i, 0}}},
	} {
		got := shapeText(t, libraryIn(""), c.text).glyphs
		if !slices.EqualFunc(got, c.want, func(g placed, p point) bool { return near(g.x, p.x, 1e-6) && near(g.y, ascent+p.y, 1e-6) }) {
			t.Errorf("%s: got %v, want %v below %g", name, got, c.want, ascent)
		}
	}
}

func TestWrapping(t *testing.T) {
	l := libraryIn("")
	for _, c := range []struct{ content, widest, want string }{
		{"one two three four", "three four", "one two\nthree four"},
		{"one two three", "one two", "one two\nthree"},
		{"well-known fact", "well-know", "well-\nknown\nfact"},
		{"a 10\u00a0km b", "10 km", "a\n10 km\nb"},
		{"a 0000000", "000", "a\n000\n000\n0"},
		{"WW", "i", "W\nW"},
		{"   WW", "W", "   W\nW"},
		{"a b\n\nc\n", "a", "a\nb\n\nc\n"},
	} {
		got := shapeText(t, l, Text{Content: c.content, Width: referenceWidth(c.widest)})
		if got.Lines != strings.Count(c.want, "\n")+1 || !sameGlyphs(got.glyphs, shapeText(t, l, Text{Content: c.want}).glyphs) {
			t.Errorf("%q is not wrapped as %q; it has %d lines", c.content, c.want, got.Lines)
		}
	}
}

func TestWrappingLosesNothingAndFits(t *testing.T) {
	random, l := rand.New(rand.NewPCG(1, 2)), libraryIn("")
	alphabet := []rune("aaWWiiéЖ0   -.(\t\n\u200b\u202e\u202c")
	for range 300 {
		content := []rune{'a'}
		for range random.IntN(60) {
			content = append(content, alphabet[random.IntN(len(alphabet))])
		}
		text := Text{Content: string(content), LetterSpacing: float64(random.IntN(3) * 5), Width: 120 + 800*random.Float64()}
		layout := shapeText(t, l, text)
		if want := len(slices.DeleteFunc(content, func(r rune) bool { return !visible(r) })); len(layout.glyphs) != want {
			t.Fatalf("%+q has %d glyphs, want %d", text.Content, len(layout.glyphs), want)
		}
		// An indent is kept even if it leaves no room.
		indented := strings.ContainsAny(text.Content, "\n\u200b")
		if right := layout.Bounds(pixel.Identity).Max.X; !indented && float64(right) > text.Width+2 {
			t.Fatalf("%+q reaches %d, past %g", text.Content, right, text.Width)
		}
	}
}

func TestCancellation(t *testing.T) {
	l, text := libraryWith(t, testFont("Other", nil)), Text{Content: "a", Size: 9, Font: "Other"}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, scanErr := l.Shape(ctx, text)
	layout := shapeText(t, l, text)
	_, shapeErr := l.Shape(ctx, text)
	_, renderErr := layout.Render(ctx, pixel.Identity, black, pixel.Depth8)
	for _, err := range []error{scanErr, shapeErr, renderErr} {
		if fault.CodeOf(err) != fault.Cancelled {
			t.Errorf("got %v, want a cancellation", err)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("one two\tthree\r\nfour", "go bold", 60.0, 1.0)
	f.Add("\u2067a\u202e(b)\u200d\u0301", "", 1.0, -9.0)
	l := libraryIn("")
	f.Fuzz(func(t *testing.T, content, font string, width, spacing float64) {
		layout, err := l.Shape(t.Context(), Text{Content: content, Font: font, Size: 12, Width: width, LetterSpacing: spacing})
		if code := fault.CodeOf(err); code == fault.Internal || code == fault.FileDamaged {
			t.Fatal(err)
		}
		if err == nil && layout.Bounds(pixel.Identity).Empty() {
			t.Fatal("the text has no ink")
		}
	})
}
