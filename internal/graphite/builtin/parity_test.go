package builtin

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/easel/easel/internal/graphite/builtin/paritytest"
	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/cli"
	"github.com/easel/easel/internal/graphite/cli/clitest"
	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/testenv"
	"github.com/easel/easel/internal/typeset"
)

// keep saves a picture where -artifacts says, for a person to look at.
func keep(t *testing.T, name string, picture *pixel.Image) {
	t.Helper()
	paritytest.Save(t, filepath.Join(t.ArtifactDir(), name+".png"), picture)
}

func compareCells(t *testing.T, s sheet, got, want *pixel.Image, limit float64) {
	t.Helper()
	keep(t, s.name, got)
	worst := 0.0
	for name, cell := range s.cells {
		mean := paritytest.MeanError(got, want, cell)
		if worst = max(worst, mean); mean > limit {
			t.Errorf("%s, at %v, is off by %.2f/255", name, cell.Min, mean)
		}
	}
	t.Logf("mean error %.2f/255, and %.2f in the worst of %d cells", paritytest.MeanError(got, want, want.Bounds()), worst, len(s.cells))
}

func TestReferencesAreTheRealEngines(t *testing.T) {
	for _, s := range sheets(t) {
		t.Run(s.name, func(t *testing.T) {
			paritytest.Confirm(t, s.reference(), paritytest.Real(t, s.doc, cli.View(s.view), sheetSeconds))
		})
	}
}

func TestSheetsMatchTheirReferences(t *testing.T) {
	for _, s := range sheets(t) {
		if s.name == "text" {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			compareCells(t, s, render(t, compile(t, s.doc), s.view, sheetSeconds), paritytest.Reference(t, s.reference()), paritytest.Limit)
		})
	}
}

// A cell that showed next to nothing would match whatever its node did.
func TestEveryCellShowsSomething(t *testing.T) {
	for _, s := range sheets(t) {
		reference := paritytest.Reference(t, s.reference())
		blank := pixel.Solid(reference.Bounds(), reference.Layout(), pixel.Color{R: 0xe8 / 255.0, G: 0xe0 / 255.0, B: 0xd0 / 255.0, A: 1})
		for name, cell := range s.cells {
			if mean := paritytest.MeanError(reference, blank, cell); mean < 4*paritytest.Limit {
				t.Errorf("%s in %s differs from the background by only %.1f/255", name, s.name, mean)
			}
		}
	}
}

func TestEveryNodeIsOnASheet(t *testing.T) {
	used := map[string]bool{}
	for _, s := range sheets(t) {
		for _, step := range must(s.doc.Flatten()).Steps {
			used[catalog.Lookup(step.Node.Proto).Type] = true
		}
	}
	for name := range definitions() {
		if !used[name] {
			t.Errorf("no sheet uses %s", name)
		}
	}
	supported := 0
	for _, node := range catalog.All() {
		if Supports(node.ID) {
			supported++
		}
	}
	if supported != len(definitions()) {
		t.Errorf("%d definitions stand for %d identifiers", len(definitions()), supported)
	}
	t.Log(supported, "nodes")
}

// inked returns the part of a cell that is darker than the paper.
func inked(picture *pixel.Image, cell image.Rectangle) (box image.Rectangle) {
	for y := cell.Min.Y; y < cell.Max.Y; y++ {
		for x := cell.Min.X; x < cell.Max.X; x++ {
			if picture.At(x, y).G < 0.6 {
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return box
}

func TestTextLiesWhereGraphitePutsItInAnyFont(t *testing.T) {
	s := readSheet(t, "text")
	got, want := render(t, compile(t, s.doc), s.view, 0), paritytest.Reference(t, s.reference())
	keep(t, s.name, got)
	for name, cell := range s.cells {
		a, b := inked(got, cell), inked(want, cell)
		// Fonts differ in the widths of their letters more than in their heights.
		slack := image.Pt(8, 3)
		if grown := func(r image.Rectangle) image.Rectangle { return image.Rectangle{r.Min.Sub(slack), r.Max.Add(slack)} }; !a.In(grown(b)) || !b.In(grown(a)) {
			t.Errorf("%s covers %v, want about %v", name, a, b)
		}
	}
	t.Logf("mean error %.2f/255", paritytest.MeanError(got, want, want.Bounds()))
}

func TestTextMatchesInGraphitesFont(t *testing.T) {
	// Cargo builds into target/PROFILE of the source tree, which holds the font.
	folder := filepath.Join(filepath.Dir(clitest.Real(t).CLI), "../../node-graph/nodes/text/src")
	testenv.File(t, folder, "Graphite's source tree")
	s := readSheet(t, "text")
	program := must(Compile(s.doc, Options{Fonts: typeset.NewLibrary("", []string{folder})}))
	compareCells(t, s, render(t, program, s.view, 0), paritytest.Reference(t, s.reference()), paritytest.Limit)
	if notes := program.Notes(); len(notes) > 0 {
		t.Error(notes)
	}
}

// viewed is a frame's SVG as librsvg draws it.
func viewed(t *testing.T, program *Program, view View, seconds float64) *pixel.Image {
	t.Helper()
	var svg bytes.Buffer
	if err := program.SVG(t.Context(), view, seconds, &svg); err != nil {
		t.Fatal(err)
	}
	in, out := filepath.Join(t.ArtifactDir(), "in.svg"), filepath.Join(t.TempDir(), "out.png")
	if err := os.WriteFile(in, svg.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.CommandContext(t.Context(), testenv.Program(t, "vips"), "svgload", in, out).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return paritytest.Reference(t, out)
}

func TestSVGLooksLikeThePixels(t *testing.T) {
	for _, s := range sheets(t) {
		t.Run(s.name, func(t *testing.T) {
			// Graphite shifts gradients by half a pixel when it makes pixels, and not in SVG.
			const limit = 2 * paritytest.Limit
			view := View{Width: 4 * s.view.Width, Height: 4 * s.view.Height, Scale: 4}
			for name, cell := range s.cells {
				s.cells[name] = image.Rectangle{cell.Min.Mul(4), cell.Max.Mul(4)}
			}
			program := compile(t, s.doc)
			compareCells(t, s, viewed(t, program, view, sheetSeconds), render(t, program, view, sheetSeconds), limit)
		})
	}
}

func TestViewsAndTransparencyMatchTheRealEngine(t *testing.T) {
	const white = `{"type": "NoisePattern", "noise_type": "WhiteNoise", "clip": false}`
	const translucent = `{"type": "Fill", "content": {"type": "Circle", "radius": 40}, "paint": ["#f204", "#04cf"]}`
	for name, graph := range map[string]string{
		"white noise": `{"layers": [` + white + `]}`,
		"noise":       `{"layers": [{"type": "NoisePattern", "clip": false}], "artboard": {"width": 40, "height": 30}}`,
		"motion":      moving,
		"blending on nothing": `{"layers": [` + translucent + `, {"type": "BlendMode", "blend_mode": "Difference", "content": ` + dot + `}],
			"artboard": {"width": 20.5, "height": 50, "background": "#0f04", "clip": false}}`,
		"bare paint": `{"layers": [{"type": "ColorValue", "color": "#f808"}, {"type": "Transform", "scale": 30, "content": {"type": "GradientValue", "gradient": ["#0000", "#00f8"]}}],
			"artboard": {"width": 20.5, "height": 30}}`,
	} {
		for _, view := range []View{{X: -7, Y: -11, Width: 300, Height: 61}, {X: -20, Y: -4, Width: 150, Height: 70, Scale: 2}} {
			t.Run(fmt.Sprint(name, view), func(t *testing.T) {
				doc := load(t, graph)
				want := paritytest.Real(t, doc, cli.View(view), sheetSeconds)
				mean := paritytest.MeanError(render(t, compile(t, doc), view, sheetSeconds), want, want.Bounds())
				if t.Logf("mean error %.2f/255", mean); mean > paritytest.Limit {
					t.Fail()
				}
			})
		}
	}
}

// artworks are the corpus files that need only built-in nodes.
var artworks = []string{"marbled-mandelbrot", "parametric-dunescape", "procedural-string-lights", "red-dress", "valley-of-spires"}

func artwork(t testing.TB, name string) (*document.Document, View) {
	t.Helper()
	doc := must(document.Parse(must(os.ReadFile(testenv.Corpus(t, "graphite/"+name+".graphite")))))
	board := doc.Artboards()[0]
	return doc, View{X: board.Location[0], Y: board.Location[1], Width: int(board.Size[0]), Height: int(board.Size[1])}
}

func TestArtworksLookTheSameAsSVG(t *testing.T) {
	for _, name := range artworks {
		t.Run(name, func(t *testing.T) {
			doc, view := artwork(t, name)
			program := compile(t, doc)
			got := render(t, program, view, 0)
			if mean := paritytest.MeanError(got, viewed(t, program, view, 0), got.Bounds()); mean > paritytest.Limit {
				t.Errorf("off by %.2f/255", mean)
			}
		})
	}
}

func TestArtworksMatchTheRealEngine(t *testing.T) {
	for _, name := range artworks {
		t.Run(name, func(t *testing.T) {
			doc, view := artwork(t, name)
			want := paritytest.Real(t, doc, cli.View(view), 0)
			got := render(t, compile(t, doc), view, 0)
			keep(t, name, got)
			keep(t, name+"-real", want)
			mean := paritytest.MeanError(got, want, want.Bounds())
			if t.Logf("mean error %.2f/255", mean); mean > paritytest.Limit {
				t.Fail()
			}
		})
	}
}
