package graphite_test

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/graphite/builtin/paritytest"
	"github.com/easel/easel/internal/graphite/cli/clitest"
	"github.com/easel/easel/internal/graphite/template"
)

func TestEveryTemplateRendersInEveryFormatAndAlwaysAlike(t *testing.T) {
	s := newStudio(t)
	for _, name := range template.Names() {
		answer{s.Call("graphite_validate", fmt.Sprintf(`{"template": %q}`, name)), t}.want(`{"valid": true, "problems": [], "needs_cli": null}`)
		for _, format := range []string{`"png"`, `"jpeg"`, `"svg"`, `"gif", "fps": 1`} {
			const args = `{"template": %q, "format": %s, "width": 48, "height": 32, "preview": true}`
			first := s.render(args, name, format)
			s.render(args, name, format).want(fmt.Sprintf(`{"sha256": %q, "width": 48, "height": 32}`, first.JSON["sha256"]))
			if format != `"svg"` && first.picture().Rect.Dx() != 48 || len(first.Images) != 1 {
				t.Errorf("%s as %s is not what was asked", name, format)
			}
		}
	}
}

func TestTemplatesFillAnyShape(t *testing.T) {
	s := newStudio(t)
	for _, name := range template.Names() {
		for _, size := range [][2]int{{1, 1}, {1500, 7}, {7, 1500}} {
			a := s.render(`{"template": %q, "width": %d, "height": %d}`, name, size[0], size[1])
			if name != "spinner-loop" && !a.picture().Opaque() {
				t.Errorf("%s at %v has gaps", name, size)
			}
		}
	}
}

func TestEveryParameterMattersAndTakesItsWholeRange(t *testing.T) {
	s := newStudio(t)
	for _, name := range template.Names() {
		g := s.Call("graphite_templates", fmt.Sprintf(`{"name": %q}`, name)).JSON["graph"].(map[string]any)
		render := func(params map[string]any) any {
			return s.render(`{"graph": %s, "params": %s, "width": 40, "height": 24, "time": 0.31}`, command.JSON(g), command.JSON(params)).JSON["sha256"]
		}
		for key, declared := range g["params"].(map[string]any) {
			p, params := declared.(map[string]any), map[string]any{}
			if name == "solid-background" && key == "angle" {
				params["variant"] = "gradient"
			}
			others := map[any][]any{
				"color": {"lime"}, "gradient": {strings.Fields("red tan lime teal navy")}, "boolean": {true}, "choice": {"radial"},
				"string": {" ", strings.Repeat("Many words. ", 20)}, "number": {p["min"], p["max"]}, "integer": {p["min"], p["max"]},
			}[p["type"]]
			if key == "width" || key == "height" {
				continue
			}
			seen := map[any]bool{render(params): true}
			for _, params[key] = range others {
				seen[render(params)] = true
			}
			if len(seen) == 1 {
				t.Errorf("%s of %s changes nothing", key, name)
			}
		}
	}
}

func TestLoopsAreSeamless(t *testing.T) {
	s := newStudio(t)
	for _, name := range template.Names() {
		if !strings.HasSuffix(name, "-loop") {
			continue
		}
		for timing, want := range map[string]string{
			`"frames": 9, "fps": 12`: `{"frames": 9, "duration": 0.75}`, `"params": {"period": 0.7}, "fps": 12`: `{"frames": 8, "duration": 0.7}`,
		} {
			a := s.render(`{"template": %q, "width": 96, "height": 64, %s}`, name, timing)
			a.want(want)
			frames := a.frames()
			least, most := 255.0, 0.0
			for i, frame := range frames[1:] {
				step := meanError(t, asPNG(t, frames[i]), asPNG(t, frame))
				least, most = min(least, step), max(most, step)
			}
			if seam := meanError(t, asPNG(t, frames[len(frames)-1]), asPNG(t, frames[0])); least < 0.5 || seam < 0.8*least || seam > 1.2*most {
				t.Errorf("%s steps by %.1f to %.1f, and by %.1f at the seam", name, least, most, seam)
			}
		}
		const moment = `{"template": %q, "width": 96, "height": 64, "params": {"period": 3}, "time": %d}`
		if off := meanError(t, s.render(moment, name, 0).file(), s.render(moment, name, 3).file()); off > 0.05 {
			t.Errorf("%s ends %.2f away from its start", name, off)
		}
	}
}

func TestSeamlessNoiseStepsNoMoreAcrossItsEdgesThanInside(t *testing.T) {
	const width, height, red, alpha = 160, 120, 0, 3
	for colors, channel := range map[string]int{`["black", "white"]`: red, `["transparent", "white"]`: alpha} {
		m := newStudio(t).render(`{"template": "seamless-noise", "params": {"colors": %s}, "width": %d, "height": %d}`, colors, width, height).picture()
		step := func(x, y, dx, dy int) float64 {
			return math.Abs(float64(m.Pix[m.PixOffset(x, y)+channel]) - float64(m.Pix[m.PixOffset((x+dx)%width, (y+dy)%height)+channel]))
		}
		var inside, sides, ends float64
		for y := range height {
			for x := range width - 1 {
				inside += step(x, y, 1, 0) / height / (width - 1)
			}
			sides += step(width-1, y, 1, 0) / height
		}
		for x := range width {
			ends += step(x, height-1, 0, 1) / width
		}
		if inside < 1 || max(sides, ends) > 1.5*inside {
			t.Errorf("%s: neighbours differ by %.1f inside, %.1f from right to left and %.1f from bottom to top", colors, inside, sides, ends)
		}
	}
}

func TestSeamlessNoiseIsNoDenserWhereItFades(t *testing.T) {
	s := newStudio(t)
	for _, want := range []int{40, 128, 230} {
		m := s.render(`{"template": "seamless-noise", "params": {"colors": ["#000000%02x", "#ffffff%02x"]}, "width": 100, "height": 100}`, want, want).picture()
		for i := 3; i < len(m.Pix); i += 4 {
			if got := int(m.Pix[i]); got < want-6 || got > want+6 {
				t.Fatalf("pixel %d has an alpha of %d, not %d", i/4, got, want)
			}
		}
	}
}

// reference returns the arguments and the file of a template's picture by the real engine. It is small, to keep the
// repository light, so its pattern is coarse.
func reference(name string) (args, path string) {
	coarse := map[string]string{
		"solid-background": `"variant": "gradient"`, "halftone-dots": `"density": 4`, "ripple-loop": `"density": 6, "wavelength": 4`,
		"arc-tiles": `"tiles": 3`, "pattern-background": `"bands": 1.5`, "text-on-background": `"text": "Easel", "font_size": 24`,
	}
	return fmt.Sprintf(`"template": %q, "params": {%s}, "width": 72, "height": 48, "time": 0.3`, name, coarse[name]), filepath.Join("testdata", name+".png")
}

func wantParity(t *testing.T, builtin answer, want []byte) {
	t.Helper()
	limit := float64(paritytest.Limit)
	if strings.Contains(fmt.Sprint(builtin.JSON["notes"]), "font") {
		limit = 16 // Another typeface, in the same place.
	}
	off := meanError(t, builtin.file(), want)
	if t.Logf("%s: %.2f", builtin.JSON["template"], off); off > limit {
		t.Errorf("%s is off by %.2f levels", builtin.JSON["template"], off)
	}
}

func TestTemplatesMatchTheirReferences(t *testing.T) {
	s := newStudio(t)
	for _, name := range template.Names() {
		args, path := reference(name)
		wantParity(t, s.render(`{%s}`, args), readFile(t, path))
	}
}

func TestTheReferencesAreTheRealEngines(t *testing.T) {
	s := studioWith(t, clitest.Real(t))
	for _, name := range template.Names() {
		args, path := reference(name)
		paritytest.Confirm(t, path, paritytest.Decode(t, s.render(`{%s, "engine": "cli"}`, args).file()))
	}
}

func TestTemplatesMatchTheRealEngineAtFullSize(t *testing.T) {
	s := studioWith(t, clitest.Real(t))
	for _, name := range template.Names() {
		const args = `{"template": %q, "width": 800, "height": 500, "time": 0.3, "engine": %q}`
		wantParity(t, s.render(args, name, "builtin"), s.render(args, name, "cli").file())
	}
	const translucent = `{"template": "seamless-noise", "params": {"colors": ["#00008040", "#ff0000c0"]}, "width": 300, "height": 200, "engine": %q}`
	wantParity(t, s.render(translucent, "builtin"), s.render(translucent, "cli").file())
}

func TestTheGuideCanBeFollowed(t *testing.T) {
	s := newStudio(t)
	list := s.Call("graphite_templates", `{}`).JSON
	if count := len(list["templates"].([]any)); count != len(template.Names()) || len(command.JSON(list)) > command.PageBytes/2 {
		t.Errorf("%d templates in %d bytes", count, len(command.JSON(list)))
	}
	s.render(`{"graph": %s, "frames": 3, "width": 40}`, command.JSON(list["example"])).want(`{"frames": 3, "engine": "builtin", "notes": null}`)
	guide := fmt.Sprint(list["writing_a_graph"])
	for name := range strings.FieldsSeq(`Rectangle Circle Ellipse Star RegularPolygon Arc Fill Stroke Transform PathModify Text TextToVector NoisePattern
		GradientMap Opacity BlendMode Repeat ReadIndex Random EvaluateGradient RepeatRadial RepeatArray AnimationTime QuantizeAnimationTime`) {
		if (answer{s.Call("graphite_nodes", fmt.Sprintf(`{"identifier": %q}`, name)), t}).want(`{"builtin": true}`); !strings.Contains(guide, name) {
			t.Errorf("the guide does not mention %s", name)
		}
	}
}
