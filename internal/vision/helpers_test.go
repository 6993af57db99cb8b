package vision_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/gimp/gimptest"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/vision/worker"
	"github.com/easel/easel/internal/vision/worker/workertest"
)

func TestMain(m *testing.M) {
	workertest.Main()
	gimptest.Main(m)
}

// studio is an Easel, and the host on which it opens pictures.
type studio struct {
	*apptest.Easel
	t    testing.TB
	host string
}

func newStudio(t testing.TB, change ...func(*config.Settings)) studio {
	return studio{apptest.New(t, change...), t, "canvas"}
}

func withModel(t testing.TB, serves ...worker.Kind) (func(*config.Settings), func() []string) {
	settings, log := workertest.StandIn(t, serves...)
	return func(s *config.Settings) { s.Vision = settings }, log
}

func (s studio) open(m image.Image) {
	s.t.Helper()
	var file bytes.Buffer
	if err := png.Encode(&file, m); err != nil {
		s.t.Fatal(err)
	}
	s.openFile("in.png", file.Bytes())
}

func (s studio) openFile(name string, data []byte) {
	s.t.Helper()
	_, _ = s.Try("document_close", `{"discard":true}`) // There may be none.
	s.Put(name, data)
	s.Call("document_open", fmt.Sprintf(`{"path":%q,"host":%q}`, name, s.host))
}

// export reads a picture back through the standard library. more goes on from a comma.
func (s studio) export(more string) *image.NRGBA {
	s.t.Helper()
	s.Call("document_export", `{"path":"out.png","overwrite":true`+more+`}`)
	data, err := os.ReadFile(s.Path("out.png"))
	if err != nil {
		s.t.Fatal(err)
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		s.t.Fatal(err)
	}
	m := image.NewNRGBA(decoded.Bounds())
	draw.Draw(m, m.Rect, decoded, image.Point{}, draw.Src)
	return m
}

func (s studio) maskOf(layer string) *image.NRGBA {
	s.t.Helper()
	return s.export(fmt.Sprintf(`,"layer":%q,"mask":true`, layer))
}

// state is all that document_info says of the layers.
func (s studio) state() string {
	return string(command.JSON(s.Call("document_info", `{}`).JSON["layers"]))
}

type thing struct {
	Layer, Name, Strategy, Model string
	Score                        float64
	Box                          *host.Rect
	Area                         int
}

type answer struct {
	thing
	Source, Background string
	Notes              []string
	Width, Height      int
	Selection          *host.Rect
	Candidates, Things []thing
	Overlaps           []struct {
		Layers [2]string
		Area   int
	}
	pictures int
}

func (s studio) ask(tool, args string) (a answer) {
	s.t.Helper()
	result := s.Call(tool, args)
	if err := json.Unmarshal(command.JSON(result.JSON), &a); err != nil {
		s.t.Fatal(err)
	}
	a.pictures = len(result.Images)
	return a
}

var (
	red, blue, white = color.NRGBA{255, 0, 0, 255}, color.NRGBA{0, 0, 255, 255}, color.NRGBA{255, 255, 255, 255}
	// The first two are red in blocks, and the last is blue.
	block1, block2, block3 = image.Rect(20, 20, 80, 70), image.Rect(110, 30, 150, 70), image.Rect(60, 100, 160, 130)
)

func filled(size image.Point, behind color.Color, patches map[image.Rectangle]color.Color) *image.NRGBA {
	m := image.NewNRGBA(image.Rectangle{Max: size})
	draw.Draw(m, m.Rect, image.NewUniform(behind), image.Point{}, draw.Src)
	for rect, c := range patches {
		draw.Draw(m, rect, image.NewUniform(c), image.Point{}, draw.Src)
	}
	return m
}

func blocks(behind color.Color) *image.NRGBA {
	return filled(image.Pt(200, 150), behind, map[image.Rectangle]color.Color{block1: red, block2: red, block3: blue})
}

func expect[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
