package edit_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	_ "image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
)

type studio struct {
	*apptest.Easel
	t testing.TB
}

func newStudio(t testing.TB, change ...func(*config.Settings)) studio {
	return studio{apptest.New(t, change...), t}
}

// blank starts with a white document of 100 × 60.
func blank(t testing.TB, change ...func(*config.Settings)) studio {
	s := newStudio(t, change...)
	s.do("document_create", `{"width":100,"height":60}`)
	return s
}

// result has the fields of every answer that the tests read.
type result struct {
	host.Layer
	Document, Path, Format, Mode, Profile, SHA256, Checkpoint string
	Width, Height, Depth, Total                               int
	NextOffset                                                int `json:"next_offset"`
	Changed, Transparent                                      bool
	Scale                                                     float64
	Region                                                    *host.Rect
	Notes, Kept, Dropped, Deleted                             []string
	Steps                                                     []result
}

func (s studio) do(tool, args string, values ...any) (r result) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(asJSON(s.t, s.Call(tool, fmt.Sprintf(args, values...)).JSON)), &r); err != nil {
		s.t.Fatal(err)
	}
	return r
}

func asJSON(t testing.TB, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func (r result) noted(words string) bool { return strings.Contains(strings.Join(r.Notes, " "), words) }

// refuse also checks that the documents, their history and the files are as they were.
func (s studio) refuse(code fault.Code, tool, args string) fault.Error {
	s.t.Helper()
	before := s.everything()
	failure := s.Refuse(code, tool, args)
	equal(s.t, "the state after "+tool+" "+args, s.everything(), before)
	return failure
}

func (s studio) everything() map[string]string {
	s.t.Helper()
	all := map[string]string{}
	// Another process looks, since looking makes a document one that this process uses.
	other := s.Another()
	for _, document := range other.Call("document_list", `{}`).JSON["documents"].([]any) {
		args := fmt.Sprintf(`{"document":%q}`, document.(map[string]any)["document"])
		all[args] = asJSON(s.t, []any{other.Call("document_info", args), other.Call("history", args)})
	}
	err := filepath.WalkDir(s.Path(""), func(path string, _ os.DirEntry, err error) error {
		// A folder has no content to read.
		content, _ := os.ReadFile(path)
		all[path] = string(content)
		return err
	})
	if err != nil {
		s.t.Fatal(err)
	}
	return all
}

// outline writes the layers top first, as in "^clipped base group(inner)".
func outline(layers []*host.Layer) string {
	var words []string
	for _, layer := range layers {
		word := strings.ReplaceAll(layer.Name, " ", "_")
		if layer.Clipped {
			word = "^" + word
		}
		if layer.Kind == host.GroupLayer {
			word += "(" + outline(layer.Layers) + ")"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func (s studio) stack() string { return outline(s.do("document_info", `{}`).Layers) }

func filled(width, height int, c color.Color) *image.NRGBA {
	m := image.NewNRGBA(image.Rect(0, 0, width, height))
	draw.Draw(m, m.Rect, image.NewUniform(c), image.Point{}, draw.Src)
	return m
}

func noise(width, height int) *image.NRGBA {
	m := filled(width, height, color.Black)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range m.Pix {
		m.Pix[i] |= uint8(random.Uint32())
	}
	return m
}

func (s studio) putPNG(name string, m image.Image) []byte {
	s.t.Helper()
	var encoded bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&encoded, m); err != nil {
		s.t.Fatal(err)
	}
	s.Put(name, encoded.Bytes())
	return encoded.Bytes()
}

func (s studio) read(name string) []byte {
	s.t.Helper()
	if !filepath.IsAbs(name) {
		name = s.Path(name)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		s.t.Fatal(err)
	}
	return data
}

func (s studio) decode(data []byte) image.Image {
	s.t.Helper()
	m, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		s.t.Fatal(err)
	}
	return m
}

func (s studio) exported(args string) image.Image {
	s.t.Helper()
	return s.decode(s.read(s.do("document_export", "%s", args).Path))
}

func (s studio) previewed(args string) image.Image {
	s.t.Helper()
	return s.decode(s.Call("preview", args).Images[0].Data)
}

// hasColor checks the pixel at (x, y) to within a tone.
func hasColor(t testing.TB, what string, m image.Image, x, y int, want color.NRGBA) {
	t.Helper()
	got := color.NRGBAModel.Convert(m.At(x, y)).(color.NRGBA)
	for _, pair := range [][2]uint8{{got.R, want.R}, {got.G, want.G}, {got.B, want.B}, {got.A, want.A}} {
		if max(pair[0], pair[1])-min(pair[0], pair[1]) > 1 {
			t.Errorf("%s at %d, %d: got %v, want %v", what, x, y, got, want)
			return
		}
	}
}

var red = color.NRGBA{255, 0, 0, 255}
