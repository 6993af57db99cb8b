package gimp_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/gimptest"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/host"
)

func TestMain(m *testing.M) { gimptest.Main(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func allowAll(s *config.Settings) { s.Allow = config.Levels }

// document makes calls on one document. Arguments are the members of a JSON object, as a format.
type document struct {
	testing.TB
	easel  *apptest.Easel
	handle string
}

func start(t testing.TB, easel *apptest.Easel, tool, format string, values ...any) document {
	t.Helper()
	return document{t, easel, easel.Call(tool, "{"+fmt.Sprintf(format, values...)+"}").JSON["document"].(string)}
}

func (d document) in(easel *apptest.Easel) document { return document{d.TB, easel, d.handle} }

func (d document) arguments(format string, values ...any) string {
	return strings.TrimSuffix(fmt.Sprintf(`{"document":%q,`, d.handle)+fmt.Sprintf(format, values...), ",") + "}"
}

func (d document) call(tool, format string, values ...any) map[string]any {
	d.Helper()
	return d.easel.Call(tool, d.arguments(format, values...)).JSON
}

func (d document) refuse(code fault.Code, tool, format string, values ...any) fault.Error {
	d.Helper()
	return d.easel.Refuse(code, tool, d.arguments(format, values...))
}

type info struct {
	host.Summary
	Profile   string
	Selection *host.Rect
	Layers    []*host.Layer
}

func decode[T any](t testing.TB, answer any) (value T) {
	t.Helper()
	encoded, err := json.Marshal(answer)
	must(t, err)
	must(t, json.Unmarshal(encoded, &value))
	return value
}

func (d document) info() info {
	d.Helper()
	return decode[info](d, d.call("document_info", ""))
}

func (d document) names() (names []string) {
	for layer := range host.Walk(d.info().Layers) {
		names = append(names, layer.Name)
	}
	return names
}

func (d document) picture() *image.NRGBA {
	d.Helper()
	path := d.call("document_export", `"format":"png"`)["path"].(string)
	encoded, err := os.ReadFile(path)
	must(d, err)
	must(d, os.Remove(path))
	decoded, err := png.Decode(bytes.NewReader(encoded))
	must(d, err)
	m := image.NewNRGBA(decoded.Bounds())
	draw.Draw(m, m.Rect, decoded, image.Point{}, draw.Src)
	return m
}

func (d document) shows(want *image.NRGBA, tolerance float64, when string) {
	d.Helper()
	got := d.picture()
	if worst, _ := difference(got, want); worst > tolerance {
		keep(d, "got", got)
		keep(d, "want", want)
		d.Fatalf("%s, the picture is off by %.1f", when, worst)
	}
}

// list asks until GIMP has time to answer.
func list(t testing.TB, easel *apptest.Easel) (answer map[string]any) {
	t.Helper()
	eventually(t, "GIMP lists its images", func() bool {
		answer = easel.Call("document_list", "{}").JSON
		return !strings.Contains(fmt.Sprint(answer["notes"]), "missing")
	})
	return answer
}

func listed(t testing.TB, easel *apptest.Easel) []host.Summary {
	t.Helper()
	return decode[[]host.Summary](t, list(t, easel)["documents"])
}

// unnamed inspects the document that a fresh Easel takes a call to mean.
func unnamed(t testing.TB, easel *apptest.Easel) (answer apptest.Answer, err error) {
	t.Helper()
	eventually(t, "GIMP answers", func() bool {
		answer, err = easel.Another().Try("document_info", "{}")
		return fault.CodeOf(err) != fault.Busy
	})
	return answer, err
}

func summaryOf(t testing.TB, easel *apptest.Easel, matches func(host.Summary) bool) host.Summary {
	t.Helper()
	all := listed(t, easel)
	i := slices.IndexFunc(all, matches)
	if i < 0 {
		t.Fatalf("the document is not among %+v", all)
	}
	return all[i]
}

// difference returns the largest and the mean difference in tones, with colour weighed by alpha.
func difference(a, b *image.NRGBA) (worst, mean float64) {
	if a.Rect.Size() != b.Rect.Size() {
		return 255, 255
	}
	for y := range a.Rect.Dy() {
		p, q := a.Pix[y*a.Stride:], b.Pix[y*b.Stride:]
		for i := range 4 * a.Rect.Dx() {
			d := float64(p[i]) - float64(q[i])
			if i%4 != 3 {
				d = (float64(p[i])*float64(p[i|3]) - float64(q[i])*float64(q[i|3])) / 255
			}
			worst, mean = max(worst, d, -d), mean+max(d, -d)
		}
	}
	return worst, mean / float64(4*a.Rect.Dx()*a.Rect.Dy())
}

// pattern is a PNG with smooth colours and, if veiled, alpha.
func pattern(t testing.TB, width, height int, veiled bool) []byte {
	m := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			c := color.NRGBA{uint8(255 * x / width), uint8(255 * y / height), uint8(200 - 150*(x+y)/(width+height)), 255}
			if veiled {
				c = color.NRGBA{c.B, c.R, c.G, 60 + c.G/2 + c.R/4}
			}
			m.SetNRGBA(x, y, c)
		}
	}
	var encoded bytes.Buffer
	must(t, png.Encode(&encoded, m))
	return encoded.Bytes()
}

// keep leaves a picture for a person to look at, in the folder that EASEL_TEST_PICTURES names.
func keep(t testing.TB, name string, m image.Image) {
	if dir := os.Getenv("EASEL_TEST_PICTURES"); dir != "" {
		var encoded bytes.Buffer
		must(t, png.Encode(&encoded, m))
		must(t, os.WriteFile(filepath.Join(dir, name+".png"), encoded.Bytes(), 0o600))
	}
}

// eventually is patient, since a stall during one autosave puts the next off for ten times as long.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never happened that " + what)
		}
	}
}

// user works in GIMP behind Easel's back.
type user struct {
	testing.TB
	gimp pdb.Channel
}

func (u user) do(fill func(*pdb.Batch) pdb.Ref) pdb.Ref {
	u.Helper()
	var b pdb.Batch
	result := fill(&b)
	must(u, u.gimp.Run(u.Context(), &b))
	return result
}

func (u user) call(procedure string, args ...any) pdb.Ref {
	u.Helper()
	return u.do(func(b *pdb.Batch) pdb.Ref { return b.Call(procedure, args...) })
}

// open makes an image with a white layer called Paper, and closes it when the test ends.
func (u user) open(easel *apptest.Easel, width, height int) (document, pdb.ID) {
	u.Helper()
	const rgb, normal, white = 0, 28, 3
	id := u.call("gimp-image-new", width, height, rgb).ID()
	layer := u.call("gimp-layer-new", id, "Paper", width, height, rgb, 100, normal)
	u.call("gimp-drawable-fill", layer, white)
	u.call("gimp-image-insert-layer", id, layer, pdb.None, 0)
	u.call("gimp-image-clean-all", id)
	closer, what := "gimp-image-delete", id
	if u.gimp.Info().Window {
		closer, what = "gimp-display-delete", u.call("gimp-display-new", id).ID()
	}
	u.Cleanup(func() {
		var b pdb.Batch
		b.Try(closer, what)
		must(u, u.gimp.Run(context.WithoutCancel(u.Context()), &b))
	})
	return document{u.TB, easel, fmt.Sprintf("gimp-%s-%d", u.gimp.Info().Run, id)}, id
}

func (u user) layer(id pdb.ID, name string) pdb.ID {
	return u.call("gimp-image-get-layer-by-name", id, name).ID()
}

// dot paints one pixel, which no thumbnail would show.
func (u user) dot(drawable pdb.ID, x, y int) {
	u.call("gimp-drawable-set-pixel", drawable, x, y, pdb.Color{R: 1, G: 2, B: 3, A: 255})
	u.call("gimp-drawable-update", drawable, x, y, 1, 1)
}

func hasDot(m *image.NRGBA, x, y int) bool { return m.NRGBAAt(x, y) == color.NRGBA{1, 2, 3, 255} }

// together returns an Easel and a user who share a GIMP.
func together(t testing.TB, g *gimptest.GIMP, change ...func(*config.Settings)) (*apptest.Easel, user) {
	return apptest.New(t, append(change, g.Configure)...), user{t, g.Dial(t)}
}

func overBothChannels(t *testing.T, test func(*testing.T, *gimptest.GIMP)) {
	for _, kind := range []gimptest.Kind{gimptest.WithPlugin, gimptest.WithScriptFu} {
		t.Run(string(kind), func(t *testing.T) { test(t, gimptest.Shared(t, kind)) })
	}
}
