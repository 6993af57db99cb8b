package graphite_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	_ "image/jpeg"
	"image/png"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/builtin/paritytest"
	"github.com/easel/easel/internal/graphite/cli/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

type studio struct {
	*apptest.Easel
	t testing.TB
}

// newStudio has no graphene-cli, even if the developer has.
func newStudio(t testing.TB, change ...func(*config.Settings)) studio {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("CARGO_HOME", t.TempDir())
	return studio{apptest.New(t, change...), t}
}

func studioWith(t testing.TB, engine config.Graphite) studio {
	return studio{apptest.New(t, func(s *config.Settings) { s.Graphite = engine }), t}
}

// answer is a result, with the file that it names.
type answer struct {
	apptest.Answer
	t testing.TB
}

func (s studio) render(format string, args ...any) answer {
	s.t.Helper()
	return answer{s.Call("graphite_render", fmt.Sprintf(format, args...)), s.t}
}

func (s studio) refuse(code fault.Code, words, tool, args string) {
	s.t.Helper()
	if failure := s.Refuse(code, tool, args); !strings.Contains(failure.Message+failure.Hint, words) {
		s.t.Errorf("%s: %q is not in %s", args, words, command.JSON(failure))
	}
}

func (a answer) want(fields string) {
	a.t.Helper()
	wanted, err := command.ParseArguments([]byte(fields))
	if err != nil {
		a.t.Fatal(err)
	}
	for key, value := range wanted {
		if got := command.JSON(a.JSON[key]); !bytes.Equal(got, command.JSON(value)) {
			a.t.Errorf("%s is %s, want %s", key, got, command.JSON(value))
		}
	}
}

func (a answer) says(words string) {
	a.t.Helper()
	if text := command.JSON(a.JSON); !bytes.Contains(text, []byte(words)) {
		a.t.Errorf("%s is not in %.2000s", words, text)
	}
}

func (a answer) file() []byte { return readFile(a.t, a.JSON["path"].(string)) }

func (a answer) picture() *image.RGBA { return decode(a.t, a.file()) }

// frames are as a viewer shows them.
func (a answer) frames() (shown []*image.RGBA) {
	a.t.Helper()
	decoded, err := gif.DecodeAll(bytes.NewReader(a.file()))
	if err != nil {
		a.t.Fatal(err)
	}
	screen := image.NewRGBA(decoded.Image[0].Rect)
	for i, frame := range decoded.Image {
		draw.Draw(screen, frame.Rect, frame, frame.Rect.Min, draw.Over)
		shown = append(shown, &image.RGBA{Pix: slices.Clone(screen.Pix), Stride: screen.Stride, Rect: screen.Rect})
		if decoded.Disposal[i] == gif.DisposalBackground {
			clear(screen.Pix)
		}
	}
	return shown
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// decode premultiplies, so that the colours of clear pixels do not count.
func decode(t testing.TB, file []byte) *image.RGBA {
	t.Helper()
	m, _, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	rgba := image.NewRGBA(m.Bounds())
	draw.Draw(rgba, rgba.Rect, m, m.Bounds().Min, draw.Src)
	return rgba
}

// meanError compares two picture files, in levels of 255.
func meanError(t testing.TB, a, b []byte) float64 {
	t.Helper()
	first, second := paritytest.Decode(t, a), paritytest.Decode(t, b)
	return paritytest.MeanError(first, second, first.Bounds().Union(second.Bounds()))
}

func asPNG(t testing.TB, m image.Image) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := png.Encode(&file, m); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func wantColor(t testing.TB, m *image.RGBA, x, y int, want color.RGBA) {
	t.Helper()
	got := m.RGBAAt(x, y)
	for _, off := range []uint8{got.R - want.R, got.G - want.G, got.B - want.B, got.A - want.A} {
		if int8(off) < -2 || int8(off) > 2 {
			t.Errorf("(%d, %d) is %v, want %v", x, y, got, want)
			return
		}
	}
}

var (
	red     = color.RGBA{R: 255, A: 255}
	blue    = color.RGBA{B: 255, A: 255}
	white   = color.RGBA{255, 255, 255, 255}
	nothing = color.RGBA{}
)

// slider is a red square of 10 px that crosses a clear artboard at 10 px a second, over a half-clear blue one.
const slider = `{
	"nodes": {
		"t": {"type": "AnimationTime", "rate": 10},
		"square": {"type": "Rectangle", "width": 10, "height": 10},
		"red": {"type": "Transform", "content": {"type": "Fill", "content": {"node": "square"}, "paint": "red"}, "translation": [{"math": "5+t"}, 5]},
		"veil": {"type": "Transform", "content": {"type": "Fill", "content": {"node": "square"}, "paint": "#0000ff66"}, "translation": [5, 15]}
	},
	"layers": ["red", "veil"], "artboard": {"width": 40, "height": 20}}`

// pages has a red artboard and a blue one, away from the origin.
const pages = `{
	"nodes": {"dot": {"type": "Fill", "content": {"type": "Circle", "radius": 6}, "paint": "white"}},
	"output": {"type": "Extend",
		"base": {"type": "CreateArtboard", "content": {"node": "dot"}, "location": [-100, 50], "dimensions": [20, 30], "background": "red"},
		"new": {"type": "CreateArtboard", "content": {"node": "dot"}, "location": [-70, 50], "dimensions": [30, 20], "background": "blue"}}}`

// needsCLI has a node that is not built in.
const needsCLI = `{"nodes": {"code": {"type": "Fill", "content": {"type": "QrCode"}}}, "layers": ["code"], "artboard": {"width": 40, "height": 30}}`
