package layered_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// studio is Easel with shorthands.
type studio struct {
	*apptest.Easel
	t testing.TB
}

func newStudio(t testing.TB, change ...func(*config.Settings)) studio {
	return studio{apptest.New(t, change...), t}
}

// answer has the fields of several tools' results.
type answer struct {
	host.Summary
	Layers               []*host.Layer
	Notes, Kept, Dropped []string
}

func (s studio) do(tool, format string, args ...any) (result answer) {
	s.t.Helper()
	if err := json.Unmarshal(must(json.Marshal(s.Call(tool, fmt.Sprintf(format, args...)).JSON)), &result); err != nil {
		s.t.Fatal(err)
	}
	return result
}

// fetch copies a file of the corpus into the workspace, and returns its name there.
func (s studio) fetch(name string) string {
	s.Put(filepath.Base(name), must(os.ReadFile(testenv.Corpus(s.t, "psd/"+name))))
	return filepath.Base(name)
}

func (s studio) open(name string) answer {
	s.t.Helper()
	return s.do("document_open", `{"path":%q}`, name)
}

// save writes the document, closes it, and opens the file.
func (s studio) saveAndReopen(name string) answer {
	s.t.Helper()
	s.do("document_save", `{"path":%q,"overwrite":true}`, name)
	s.do("document_close", `{}`)
	return s.open(name)
}

// recomposite makes an edit that changes no pixel, after which the picture comes from the layers.
func (s studio) recomposite() { s.do("layer_add", `{"kind":"pixel","name":"nothing","parent":"root"}`) }

func (s studio) layer(name string) *host.Layer {
	s.t.Helper()
	for layer := range host.Walk(s.do("document_info", `{}`).Layers) {
		if layer.Name == name {
			return layer
		}
	}
	s.t.Fatalf("there is no layer %q", name)
	return nil
}

// picture is 8-bit red, green and blue planes, as they look over white.
type picture [3][]byte

func (s studio) export(more string) picture {
	s.t.Helper()
	s.do("document_export", `{"path":"look.png","overwrite":true%s}`, more)
	return readPNG(s.Path("look.png"))
}

func readPNG(path string) (p picture) {
	m := must(png.Decode(bytes.NewReader(must(os.ReadFile(path)))))
	for y := range m.Bounds().Dy() {
		for x := range m.Bounds().Dx() {
			r, g, b, a := m.At(x, y).RGBA()
			for c, value := range [...]uint32{r, g, b} {
				p[c] = append(p[c], byte((value+0xffff-a+128)/257))
			}
		}
	}
	return p
}

// off returns the share of pixels that differ by more than a tolerance.
func (p picture) off(other picture, tolerance int) float64 {
	if len(p[0]) != len(other[0]) {
		return 1
	}
	count := 0
	for i := range p[0] {
		for c := range p {
			if d := int(p[c][i]) - int(other[c][i]); d > tolerance || d < -tolerance {
				count++
				break
			}
		}
	}
	return float64(count) / float64(len(p[0]))
}

func (p picture) matches(other picture) bool { return p.off(other, 3) <= 0.01 }

// facts are what psd-tools finds in a file.
type facts struct {
	Width, Height, Depth, Version int
	Mode                          string
	TruePicture                   bool `json:"true_picture"`
	Resources                     map[int]string
	Blocks                        map[string]string
	Layers                        []layerFacts
	path                          string
}

// layerFacts have their Layers bottom first.
type layerFacts struct {
	Name, Kind, Blend, Ranges, Pixels, Text string
	Visible, Clipped                        bool
	Opacity, Fill                           int
	Box                                     []int
	Mask                                    map[string]any
	Blocks                                  map[string]string
	Effects                                 []string
	// Places are the x and y of a text's origin, an object's corners or a path's box.
	Places []float64
	Layers []layerFacts
}

func (s studio) psdTools(names ...string) (all []facts) {
	s.t.Helper()
	python := filepath.Join(filepath.Dir(must(filepath.EvalSymlinks(testenv.Program(s.t, "psd-tools")))), "python3")
	args := []string{"-B", filepath.Join("testdata", "describe.py")}
	for _, name := range names {
		args = append(args, s.Path(name))
	}
	var complaints bytes.Buffer
	cmd := exec.CommandContext(s.t.Context(), python, args...)
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(output, &all)
	}
	if err != nil {
		s.t.Fatalf("psd-tools: %v\n%s", err, &complaints)
	}
	for i, name := range names {
		all[i].path = s.Path(name)
	}
	return all
}

// merged is the stored picture, which is over white already.
func (f facts) merged() (p picture) {
	raw, size, count := must(os.ReadFile(f.path+".raw")), max(f.Depth/8, 1), f.Width*f.Height
	for c := range p {
		plane := raw
		if f.Mode != "GRAYSCALE" {
			plane = raw[c*count*size:]
		}
		for i := range count {
			p[c] = append(p[c], byte((int(plane[i*size])<<8+int(plane[(i+1)*size-1])+128)/257))
		}
	}
	return p
}

// rewrite changes a file in the workspace, as another program would.
func (s studio) rewrite(name string, change func(*psd.Document)) {
	data := must(os.ReadFile(s.Path(name)))
	d := must(must(psd.Open(bytes.NewReader(data), int64(len(data)))).Read(s.t.Context(), s.Settings.Limits, func(int64) error { return nil }))
	change(d)
	var file bytes.Buffer
	if err := must(psd.Encode(s.t.Context(), d)).Write(&file, d.Large); err != nil {
		s.t.Fatal(err)
	}
	s.Put(name, file.Bytes())
}
