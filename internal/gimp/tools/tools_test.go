package tools_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/gimptest"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/gimp/policy"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/pixeltest"
)

func TestMain(m *testing.M) { gimptest.Main(m) }

func contains(t *testing.T, value any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := string(command.JSON(value)); !strings.Contains(text, part) {
			t.Errorf("%.1500s lacks %s", text, part)
		}
	}
}

func create(easel *apptest.Easel, host string) (document, layer string) {
	created := easel.Call("document_create", `{"width": 40, "height": 30, "background": "#336699", "host": "`+host+`"}`).JSON
	return created["document"].(string), created["layers"].([]any)[0].(map[string]any)["layer"].(string)
}

func TestSearchAndDescribe(t *testing.T) {
	easel := apptest.New(t, gimptest.Plugin(t).Configure)
	contains(t, easel.Call("gimp_search", `{"query": "Gaussian_Blur", "limit": 1}`).JSON, `"name":"gegl:gaussian-blur"`, `"kind":"filter"`, `"next_offset":1`)
	contains(t, easel.Call("gimp_search", `{"query": "python eval"}`).JSON, `"matches":[]`)
	everything := policy.Names(policy.Read, policy.Edit, policy.Filter, policy.Context)
	contains(t, easel.Call("gimp_search", `{}`).JSON, fmt.Sprintf(`"total":%d`, len(everything)))

	contains(t, easel.Call("gimp_describe", `{"name": "gaussian-blur"}`).JSON, `"default":1.5,"maximum":1500,"minimum":0,"name":"std-dev-x"`, `"choices":["auto","fir","iir"]`)
	contains(t, easel.Call("gimp_describe", `{"name": "gimp_layer_set_opacity"}`).JSON, `"type":"layer"`, `{"maximum":100,"minimum":0,"name":"opacity","required":true`)
	contains(t, easel.Refuse(fault.PermissionDenied, "gimp_describe", `{"name": "gegl:gausian-blur"}`), `Did you mean \"gegl:gaussian-blur\"`)
}

func TestInvokeIsOneUndoStep(t *testing.T) {
	easel := apptest.New(t, gimptest.Plugin(t).Configure)
	_, layer := create(easel, "gimp")
	shows := func(want string) {
		t.Helper()
		easel.Call("document_export", `{"path": "out.png", "overwrite": true}`)
		file, _ := os.ReadFile(easel.Path("out.png"))
		picture, err := png.Decode(bytes.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		r, g, b, _ := picture.At(10, 10).RGBA()
		contains(t, fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8), want)
	}
	for _, c := range []struct{ call, answer, color string }{
		{`"name": "gimp-drawable-invert", "args": {"drawable": "` + layer + `"}`, `"changed":true`, "#cc9966"},
		{`"name": "gegl:invert-gamma"`, `gegl:invert-gamma`, "#cc9966"},
		{`"name": "gegl:color-overlay", "args": {"value": "Teal"}, "merge": true, "preview": true`, `"preview":{`, "#008080"},
		{`"name": "gimp-pencil", "args": {"strokes": [0, 10, 20, "10"]}, "context": {"foreground": "#808000", "brush_size": 6}`, layer, "#808000"},
		{`"name": "plug-in-checkerboard", "args": {"check-size": 40}, "context": {"foreground": "red", "background": "red"}`, layer, "#ff0000"},
		{`"name": "plug-in-grid", "args": {"hoffset": 10}`, `"changed":true`, "#000000"},
	} {
		contains(t, easel.Call("gimp_invoke", "{"+c.call+"}").JSON, c.answer)
		shows(c.color)
		easel.Call("history", `{"action": "undo"}`)
		shows("#336699")
	}

	easel.Refuse(fault.OutOfRange, "batch", `{"steps": [{"tool": "gimp_invoke", "args": {"name": "gimp-drawable-invert"}},
		{"tool": "gimp_invoke", "args": {"name": "gimp-layer-set-opacity", "args": {"opacity": 500}}}]}`)
	shows("#336699")
	contains(t, easel.Call("gimp_invoke", `{"name": "gimp-layer-set-opacity", "args": {"opacity": 100}}`).JSON, `"changed":false`)
	contains(t, easel.Call("gimp_invoke", `{"name": "gimp-image-get-layers"}`).JSON, `"results":{"layers":["`+layer+`"]}`)
	contains(t, easel.Call("gimp_invoke", `{"name": "gimp-image-get-precision"}`).JSON, `"u8-non-linear"`)
}

func TestInvokeRefuses(t *testing.T) {
	easel := apptest.New(t, gimptest.Plugin(t).Configure)
	other, foreign := create(easel, "gimp")
	canvas, _ := create(easel, "canvas")
	document, _ := create(easel, "gimp")
	for code, calls := range map[fault.Code][]string{
		fault.PermissionDenied: {
			`"name": "python-fu-eval"`, `"name": "plug-in-script-fu-eval"`, `"name": "file-png-export"`, `"name": "gimp-quit"`,
			`"name": "gimp-image-undo-disable"`, `"name": "gimp-drawable-filter-new"`, `"name": "gimp-image-scale"`, `"name": "gegl:gif-load"`,
			`"name": "gegl:gegl"`, `"name": "gegl:styles"`, `"name": "gimp:curves"`, `"name": "svg:src"`, `"name": "gimp-context-set-foreground"`,
		},
		fault.OutOfRange: {
			`"name": "gimp-layer-set-opacity", "args": {"opacity": 100.5}`, `"name": "gimp-layer-set-opacity", "args": {"opacity": "NaN"}`,
			`"name": "gegl:gaussian-blur", "args": {"std-dev-x": -1}`, `"name": "gimp-pencil", "args": {"strokes": [0, 0, 1e300, 0]}`,
			`"name": "gimp-drawable-curves-spline", "args": {"points": [0, 0]}`, `"name": "gimp-pencil", "args": {"strokes": []}`, `"name": "gimp-pencil", "args": {"strokes": [1]}`,
			`"name": "gimp-drawable-curves-spline", "args": {"points": [0, 0, 128, 180, 255, 255]}`,
			`"name": "gimp-pencil", "args": {"strokes": [1, 1]}, "context": {"opacity": 101}`,
		},
		fault.InvalidArgument: {
			`"name": "gimp-layer-set-opacity"`, `"name": "gimp-layer-set-opacity", "args": {"opacity": 1, "OPACITY": 2}`,
			`"name": "gimp-layer-set-opacity", "args": {"opactiy": 1}`, `"name": "gimp-layer-set-mode", "args": {"mode": 30}`,
			`"name": "gimp-drawable-posterize", "args": {"levels": 2.5}`, `"name": "gimp-drawable-invert", "args": {"linear": "perhaps"}`,
			`"name": "gimp-drawable-invert", "args": {"drawable": 2}`, `"name": "gimp-selection-all", "args": {"image": "` + other + `"}`,
			`"name": "plug-in-checkerboard", "args": {"run-mode": "interactive"}`, `"name": "gegl:color-overlay", "args": {"value": "plaid"}`,
			`"name": "gimp-drawable-invert", "merge": true`, `"name": "gimp-drawable-invert", "context": {"font": "Sans"}`,
		},
		fault.LayerNotFound: {`"name": "gimp-drawable-invert", "args": {"drawable": "` + foreign + `"}`},
		fault.HostRefused:   {`"name": "gimp-text-layer-set-kerning"`, `"name": "gegl:gaussian-blur-selective"`},
	} {
		for _, call := range calls {
			easel.Refuse(code, "gimp_invoke", `{"document": "`+document+`", `+call+`}`)
		}
	}
	contains(t, easel.Call("gimp_invoke", `{"document": "`+document+`", "name": "gimp-drawable-get-pixel", "args": {"x-coord": 1, "y-coord": 1}}`).JSON, "#336699")
	easel.Refuse(fault.Unsupported, "gimp_invoke", `{"document": "`+canvas+`", "name": "gimp-drawable-invert"}`)

	reader := easel.Another(func(s *config.Settings) { s.Allow = []config.Level{config.Read} })
	reader.Refuse(fault.PermissionDenied, "gimp_invoke", `{"name": "gimp-drawable-invert", "layer": "`+foreign+`"}`)
	contains(t, reader.Call("gimp_invoke", `{"name": "gimp-drawable-get-width", "args": {"drawable": "`+foreign+`"}}`).JSON, `"width":40`, other)
}

func TestScriptFuHasNoMetadata(t *testing.T) {
	easel := apptest.New(t, gimptest.ScriptFu(t).Configure)
	create(easel, "gimp")
	contains(t, easel.Call("gimp_search", `{"query": "unsharp"}`).JSON, `"matches":[{"kind":"filter","name":"gegl:unsharp-mask"}]`, `"metadata":"unavailable`)
	contains(t, easel.Refuse(fault.Unsupported, "gimp_describe", `{"name": "gegl:unsharp-mask"}`), "unavailable")
	easel.Refuse(fault.Unsupported, "gimp_invoke", `{"name": "gimp-drawable-invert"}`)
}

// Ordinary calls can end GIMP too, so each procedure that is offered is run, with values from its description.
func TestEveryOfferedProcedureRunsOrIsRefused(t *testing.T) {
	easel := apptest.New(t, gimptest.Plugin(t).Configure)
	_, layer := create(easel, "gimp")
	text := easel.Call("text", `{"text": "Hi", "size": 12}`).JSON["layer"]
	names, refused := policy.Names(policy.Read, policy.Edit), []string(nil)
	for _, name := range names {
		args := map[string]any{}
		for i, argument := range easel.Call("gimp_describe", fmt.Sprintf(`{"name": %q}`, name)).JSON["arguments"].([]any) {
			p := argument.(map[string]any)
			low, _ := p["minimum"].(float64)
			high, _ := p["maximum"].(float64)
			usual := min(max(float64(2+i*i%7), low), high)
			values := map[any]any{"number": usual, "integer": usual, "numbers": []float64{0, 0, 0.5, 0.9, 1, 1}, "color": "red", "string": "en"}
			if p["required"] == true {
				args[p["name"].(string)] = values[p["type"]]
			} else if p["type"] == "layer" || p["type"] == "layers" {
				args[p["name"].(string)] = map[bool]any{false: layer, true: text}[strings.Contains(name, "text-layer")]
			}
		}
		answer, err := easel.Try("gimp_invoke", string(command.JSON(map[string]any{"name": name, "args": args})))
		switch {
		case fault.CodeOf(err) == fault.HostRefused:
			refused = append(refused, name)
		case err != nil:
			t.Fatalf("%s %v: %v", name, args, err)
		case answer.JSON["changed"] == true:
			easel.Call("history", `{"action": "undo"}`)
		}
	}
	if len(refused) > len(names)/10 {
		t.Errorf("GIMP refused %v", refused)
	}
	contains(t, easel.Call("gimp_invoke", `{"name": "gimp-drawable-get-pixel", "layer": "`+layer+`", "args": {"x-coord": 1, "y-coord": 1}}`).JSON, "#336699")
}

// Merely creating some operations ends GIMP, so each one that is offered is rendered.
func TestEveryOfferedFilterRenders(t *testing.T) {
	channel := gimptest.Plugin(t).Dial(t)
	rect, layout := image.Rect(0, 0, 32, 32), pixel.Layout{Depth: pixel.Depth8, Alpha: true}
	picture, unchanged := pixeltest.Draw(t, rect, layout, pixeltest.Random), 0
	render := func(name string, merge bool) error {
		var b pdb.Batch
		img := b.Call("gimp-image-new", rect.Dx(), rect.Dy(), 0)
		layer := b.NewLayer(img, "noise", picture)
		b.Call("gimp-image-insert-layer", img, layer, pdb.None, 0)
		before := b.ReadPixels(b.Call("gimp-layer-new-from-visible", img, img, "before"), rect, layout)
		if merge {
			b.MergeFilter(layer, name, nil)
		} else {
			b.AppendFilter(layer, name, name, nil)
		}
		after := b.ReadPixels(b.Call("gimp-layer-new-from-visible", img, img, "after"), rect, layout)
		err := channel.Run(t.Context(), &b)
		if err == nil && after.Pixels().Equal(before.Pixels()) {
			unchanged++
		}
		return err
	}
	for _, name := range policy.Names(policy.Filter) {
		err := render(name, false)
		if fault.CodeOf(err) == fault.HostRefused {
			err = render(name, true)
		}
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
	}
	// The defaults of some, such as an exposure of 0, do nothing.
	if all := len(policy.Names(policy.Filter)); unchanged > all/4 {
		t.Errorf("%d of %d filters changed nothing", unchanged, all)
	}
}
