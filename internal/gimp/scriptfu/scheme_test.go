package scriptfu

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/pixel"
)

// awkward makes text of the characters that mean something to Scheme, and of every length of UTF-8.
func awkward(random *rand.Rand) string {
	parts := []string{`"`, `\`, `\x`, "(", ")", ";", "'", "`", ",", "#", "|", " ", "\n", "\r", "\t", "\x01", "\x1f", "\x7f", "a", "0", "é", "雪", "🎨", "\u2028", "\ufffd"}
	var text strings.Builder
	for range random.IntN(1 << random.IntN(12)) {
		text.WriteString(parts[random.IntN(len(parts))])
	}
	return text.String()
}

const oneLiteral = `"(?:[^"\\\x00-\x1f]|\\["\\]|\\x[01][0-9a-f])*"`

var (
	literals = regexp.MustCompile(oneLiteral)
	onlyText = regexp.MustCompile(`\A(?:` + oneLiteral + `|\(string-append(?: ` + oneLiteral + `)+\))\z`)
)

// checkQuoting judges by a grammar of its own, and by Go's reader.
func checkQuoting(t *testing.T, text string) {
	source := string(literal(text))
	if !onlyText.MatchString(source) {
		t.Fatalf("%q became more than text: %s", text, source)
	}
	var read strings.Builder
	for _, piece := range literals.FindAllString(source, -1) {
		unquoted, err := strconv.Unquote(piece)
		if parsed, _ := parse(piece); err != nil || len(piece) > 1023 || parsed != unquoted {
			t.Fatalf("the literal %s: %v; parsed as %q", piece, err, parsed)
		}
		read.WriteString(unquoted)
	}
	if read.String() != text {
		t.Fatalf("%q reads back as %q", text, read.String())
	}
	if name := string(literal(keyword(text))); !regexp.MustCompile(`\A#:[\w-]+\z`).MatchString(name) &&
		!onlyText.MatchString(strings.TrimSuffix(strings.TrimPrefix(name, "(easel-fail "), ")")) {
		t.Fatalf("the name %q became code: %s", text, name)
	}
}

func TestNoTextBecomesCode(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		checkQuoting(t, awkward(random))
	}
}

func FuzzLiteral(f *testing.F) {
	f.Add(`") (quit) ("`)
	f.Add("name\n")
	f.Add(strings.Repeat(`\`, 999) + "🎨")
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) {
			checkQuoting(t, text)
		}
	})
}

func TestParse(t *testing.T) {
	got, err := parse(`(#t #(1 -2.5 1e-07) () "a\"\\\n\x07é" symbol +inf.0 (#f))`)
	if want := []any{true, []any{1.0, -2.5, 1e-7}, []any{}, "a\"\\\n\aé", nil, nil, []any{false}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, %v", got, err)
	}
	for _, bad := range []string{"", "(", `("a`, `"\`, `"\q"`, "(1))", ")", strings.Repeat("(", 1e6)} {
		if got, err := parse(bad); err == nil {
			t.Errorf("%.20q gave %v", bad, got)
		}
	}
}

// FuzzParse also shows that a result which is passed on as an argument stays a value.
func FuzzParse(f *testing.F) {
	f.Add(`(#t #(1 -2.5) "a\"\x07" (#f))`)
	var inert func(any) bool
	inert = func(value any) bool {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				if !inert(item) {
					return false
				}
			}
		case float64:
			return !math.IsNaN(value) && !math.IsInf(value, 0)
		case string, bool, nil:
		default:
			return false
		}
		return true
	}
	f.Fuzz(func(t *testing.T, text string) {
		if value, err := parse(text); err == nil && (!inert(value) || literal(value) == "") {
			t.Fatalf("%q gave %#v", text, value)
		}
	})
}

// FuzzXCF starts from a file of one run for each channel. What real GIMP writes is tested in package pdb.
func FuzzXCF(f *testing.F) {
	raster := &pdb.Raster{Rect: image.Rect(0, 0, 3, 1), Layout: pixel.Layout{Depth: pixel.Depth8, Gray: true, Alpha: true}}
	raster.Data = []byte{2, 7, 253, 1, 2, 3}
	file := encodeXCF(raster, false)
	file[38] = runLength
	if got, err := decodeXCF(file, raster); !bytes.Equal(got, []byte{7, 1, 7, 2, 7, 3}) {
		f.Fatalf("got %v, %v", got, err)
	}
	for cut := range file {
		if _, err := decodeXCF(file[:cut], raster); err == nil {
			f.Fatalf("the first %d bytes were taken for a whole file", cut)
		}
	}
	f.Add(file)
	f.Fuzz(func(t *testing.T, file []byte) {
		_, _ = profileInXCF(file)
		if data, err := decodeXCF(file, raster); err == nil && len(data) != raster.Size() {
			t.Fatalf("got %d bytes", len(data))
		}
	})
}
