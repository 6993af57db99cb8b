package graphite_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/cli/clitest"
	"github.com/easel/easel/internal/testenv"
)

func TestTheResultDescribesTheFile(t *testing.T) {
	s := newStudio(t)
	a := s.render(`{"template": "Solid Background", "params": {"color": "red"}, "width": 30, "height": 20, "preview": true}`)
	a.want(fmt.Sprintf(`{"path": %q, "sha256": "%x", "bytes": %d, "format": "png", "width": 30, "height": 20, "engine": "builtin", "revision": %q,
		"template": "solid-background", "notes": null}`, s.Path("easel-out/solid-background.png"), sha256.Sum256(a.file()), len(a.file()), catalog.Revision))
	a.says(`"color":"red"`)
	a.says(`"variant":"auto"`)
	a.says(`"render_ms":`)
	wantColor(t, a.picture(), 29, 19, red)
	wantColor(t, decode(t, a.Images[0].Data), 29, 19, red)
}

// Both engines are held to the same arithmetic, which is what hides the real one's traps.
func TestEitherEngineDrawsWhatWasAsked(t *testing.T) {
	for _, engine := range []string{"builtin", "cli"} {
		t.Run(engine, func(t *testing.T) {
			var s studio
			if engine == "cli" {
				s = studioWith(t, clitest.Real(t))
			} else {
				s = newStudio(t)
			}
			render := func(graph, more string) answer {
				return s.render(`{"engine": %q, "graph": %s, %s}`, engine, graph, more)
			}

			m := render(slider, `"time": 2, "scale": 2`).picture()
			wantColor(t, m, 50, 10, red)
			wantColor(t, m, 10, 10, nothing)
			wantColor(t, m, 10, 30, color.RGBA{B: 102, A: 102})

			m = render(slider, `"format": "jpeg", "quality": 100, "width": 160`).picture()
			wantColor(t, m, 150, 70, white)
			wantColor(t, m, 20, 60, color.RGBA{153, 153, 255, 255})

			a := render(slider, `"frames": 2, "fps": 1, "background": "blue"`)
			a.want(`{"format": "gif", "frames": 2, "duration": 2, "notes": null}`)
			for i, frame := range a.frames() {
				wantColor(t, frame, 5+10*i, 5, red)
				wantColor(t, frame, 15-10*i, 5, blue)
			}

			stopMotion := strings.Replace(slider, `{"type": "AnimationTime", "rate": 10}`,
				`{"type": "QuantizeAnimationTime", "quantum": 2, "value": {"type": "AnimationTime", "rate": 10}}`, 1)
			wantColor(t, render(stopMotion, `"time": 1.2, "background": "white"`).picture(), 28, 5, red)

			a = render(pages, `"artboard": "2", "height": 40`)
			a.want(`{"width": 60, "height": 40}`)
			wantColor(t, a.picture(), 2, 2, white)
			wantColor(t, a.picture(), 59, 39, blue)

			m = render(pages, `"format": "png"`).picture()
			wantColor(t, m, 19, 29, red)
			wantColor(t, m, 25, 10, nothing)
			wantColor(t, m, 59, 19, blue)

			const noise = `{"layers": [{"type": "GradientMap", "gradient": ["red", "red"], "image": {"type": "NoisePattern", "clip": false}}], "artboard": {"width": 400, "height": 400}}`
			wantColor(t, render(noise, `"width": 700, "height": 100`).picture(), 350, 50, red)

			render(pages, `"format": "svg", "scale": 3`).want(`{"format": "svg", "width": 180, "height": 90}`)
		})
	}
}

func TestSize(t *testing.T) {
	s := newStudio(t)
	for args, want := range map[string]string{
		`"template": "spinner-loop"`:                                                    `{"width": 256, "height": 256}`,
		`"template": "solid-background", "width": 101`:                                  `{"width": 101, "height": 57}`,
		`"template": "solid-background", "params": {"width": 9, "height": 7}`:           `{"width": 9, "height": 7}`,
		`"template": "solid-background", "width": 9, "height": 70, "scale": 2`:          `{"width": 18, "height": 140, "notes": null}`,
		`"format": "svg", "graph": {"nodes": {"a": {"type": "Text"}}, "layers": ["a"]}`: `{"width": 1920, "height": 1080}`,
	} {
		s.render(`{%s}`, args).want(want)
	}
	for _, name := range []string{"solid-background", "duotone-image"} {
		for width := 97; width < 104; width++ {
			if !s.render(`{"template": %q, "width": %d}`, name, width).picture().Opaque() {
				t.Errorf("%s at a width of %d has a see-through edge", name, width)
			}
		}
	}
	a := s.render(`{"graph": %s, "artboard": "1", "width": 40, "height": 30}`, pages)
	a.says("centred")
	wantColor(t, a.picture(), 9, 20, nothing)
	wantColor(t, a.picture(), 10, 20, red)
	wantColor(t, a.picture(), 29, 20, red)
}

func TestBadRequestsNameTheCause(t *testing.T) {
	s := newStudio(t)
	s.Put("broken.graphite", []byte(`{"network_interface": {"network": `))
	const solid, bare = `"template": "solid-background"`, `"graph": {"nodes": {"a": {"type": "Text"}}, "layers": ["a"]}`
	graph := func(nodes string) string {
		return `"graph": {"nodes": {` + nodes + `}, "layers": ["a"], "artboard": {"width": 9, "height": 9}}`
	}
	for _, c := range []struct {
		code        fault.Code
		words, args string
	}{
		{fault.InvalidArgument, "one of template", ``},
		{fault.InvalidArgument, "graph and template", solid + `, ` + bare},
		{fault.NotFound, `"duotone-image"`, `"template": "duotone"`},
		{fault.InvalidArgument, `"text_color"`, `"template": "text-on-background", "params": {"textColor": "red"}`},
		{fault.InvalidArgument, `"color"`, solid + `, "params": {"color": "reddish"}`},
		{fault.OutOfRange, `"seed"`, `"template": "duotone-image", "params": {"seed": -1}`},
		{fault.InvalidArgument, "needs width and height", bare + `, "width": 800`},
		{fault.InvalidArgument, "poster.pdf", solid + `, "output": "poster.pdf"`},
		{fault.InvalidArgument, ".png", solid + `, "output": "a.png", "format": "gif"`},
		{fault.OutsideWorkspace, "a.png", solid + `, "output": "../a.png"`},
		{fault.InvalidArgument, "frames, duration and fps", solid + `, "output": "a.png", "frames": 3`},
		{fault.InvalidArgument, "frames and duration", solid + `, "frames": 3, "duration": 1`},
		{fault.InvalidArgument, "frames or duration", `"format": "gif", "graph": ` + slider},
		{fault.OutOfRange, "fps", solid + `, "fps": 60`},
		{fault.InvalidArgument, "quality", solid + `, "quality": 60`},
		{fault.InvalidArgument, "background", solid + `, "background": "red", "format": "svg"`},
		{fault.InvalidArgument, "background", solid + `, "background": "#ff000080"`},
		{fault.LimitExceeded, "gif_frames", solid + `, "frames": 2001`},
		{fault.LimitExceeded, "gif_frames", solid + `, "duration": 1e300`},
		{fault.LimitExceeded, "megapixels", solid + `, "width": 60000, "height": 60000`},
		{fault.LimitExceeded, "side", solid + `, "params": {"width": 1e12}`},
		{fault.NotFound, "has 2", `"artboard": "3", "graph": ` + pages},
		{fault.InvalidArgument, "source", `"graph": {"network_interface": {}}`},
		{fault.FileNotFound, "absent", `"path": "absent.graphite"`},
		{fault.InvalidGraph, "JSON", `"path": "broken.graphite"`},
		{fault.InvalidGraph, `"Circle"`, graph(`"a": {"type": "Cirlce"}`)},
		{fault.InvalidGraph, `"a"`, graph(`"a": {"type": "Fill", "content": {"node": "a"}}`)},
		{fault.InvalidGraph, "network", graph(`"a": {"type": "Text", "text": {"type": "GetRequest"}}`)},
		{fault.Unsupported, "QrCode", `"graph": ` + needsCLI},
		{fault.Unsupported, "QrCode", `"engine": "builtin", "graph": ` + needsCLI},
		{fault.ProgramNotFound, "EASEL_GRAPHITE_CLI", solid + `, "engine": "cli"`},
	} {
		s.refuse(c.code, c.words, "graphite_render", "{"+c.args+"}")
	}
	if left, _ := filepath.Glob(s.Path("*/*")); len(left) > 0 {
		t.Errorf("failures left %q", left)
	}
}

func TestNothingIsOverwrittenUnasked(t *testing.T) {
	s := newStudio(t)
	const args = `{"graph": ` + slider + `, "save_document": true, "output": %q, "overwrite": %v}`
	s.render(args, "own.PNG", false)
	s.refuse(fault.FileExists, "own.PNG", "graphite_render", fmt.Sprintf(args, "own.PNG", false))
	s.render(args, "own.PNG", true)

	s.Put("theirs.graphite", []byte("precious"))
	s.refuse(fault.FileExists, "theirs.graphite", "graphite_render", fmt.Sprintf(args, "theirs.png", false))
	s.refuse(fault.PermissionDenied, "theirs.graphite", "graphite_render", fmt.Sprintf(args, "theirs.png", true))
	if _, err := os.Stat(s.Path("theirs.png")); err == nil || string(readFile(t, s.Path("theirs.graphite"))) != "precious" {
		t.Error("a refused call changed the workspace")
	}
}

func TestASavedDocumentRendersTheSame(t *testing.T) {
	s := newStudio(t)
	first := s.render(`{"template": "layered-hills", "width": 90, "height": 60, "output": "art/hills.png", "save_document": true}`)
	same := fmt.Sprintf(`{"sha256": %q, "params": null}`, first.JSON["sha256"])
	s.render(`{"path": "art/hills.graphite"}`).want(same)
	s.render(`{"source": %s}`, command.JSON("\ufeff"+string(readFile(t, s.Path("art/hills.graphite"))))).want(same)
	s.refuse(fault.InvalidArgument, "params", "graphite_render", `{"path": "art/hills.graphite", "params": {"seed": 1}}`)
	s.refuse(fault.InvalidArgument, "save_document", "graphite_render", `{"path": "art/hills.graphite", "save_document": true}`)
}

func TestARenderBecomesALayer(t *testing.T) {
	s := newStudio(t)
	s.Call("document_create", `{"width": 40, "height": 20, "background": "white"}`)
	s.Call("layer_add", fmt.Sprintf(`{"kind": "file", "path": %q}`, s.render(`{"graph": %s}`, slider).JSON["path"]))
	m := decode(t, s.Call("preview", `{}`).Images[0].Data)
	wantColor(t, m, 5, 5, red)
	wantColor(t, m, 5, 15, color.RGBA{153, 153, 255, 255})
	wantColor(t, m, 30, 10, white)
}

func TestAGIFIsShownAsAContactSheet(t *testing.T) {
	a := newStudio(t).render(`{"graph": %s, "duration": 3, "fps": 12, "preview": true}`, slider)
	a.want(`{"frames": 36, "duration": 3}`)
	a.says("clear or opaque")
	wantColor(t, a.frames()[24], 25, 5, red)
	wantColor(t, a.frames()[24], 5, 5, nothing)
	if squares := bytes.Count(decode(t, a.Images[0].Data).Pix, []byte{255, 0, 0, 255}); len(a.Images) != 1 || squares < 12*90 || squares > 12*100 {
		t.Errorf("%d pictures, with %d red pixels for 12 squares", len(a.Images), squares)
	}
}

func TestTheCLIDrawsWhatIsNotBuiltIn(t *testing.T) {
	engine, exports := clitest.StandIn(t, clitest.CrashesAfter)
	s := studioWith(t, engine)
	s.render(`{"graph": %s}`, slider).want(`{"engine": "builtin"}`)
	a := s.render(`{"graph": %s, "frames": 5}`, needsCLI)
	a.want(`{"engine": "cli", "frames": 5}`)
	a.says(`"quarantined":`)
	if wantColor(t, a.frames()[4], 39, 29, color.RGBA(clitest.Teal)); len(exports()) != 1 {
		t.Errorf("what does not move took these exports: %q", exports())
	}
}

func TestTheCLIWarnsOfLettersThatItLacks(t *testing.T) {
	engine, _ := clitest.StandIn(t, clitest.Works)
	s := studioWith(t, engine)
	const args = `{"template": "text-on-background", "params": {"text": %q}, "width": 40, "engine": "cli"}`
	s.render(args, "Ça — œuvre").want(`{"notes": null}`)
	s.render(args, "Привет").says("boxes")
}

func TestAFailingCLILeavesNoFile(t *testing.T) {
	for act, code := range map[clitest.Act]fault.Code{
		clitest.CrashesBefore: fault.ProgramFailed, clitest.CrashesDuring: fault.InvalidOutput, clitest.Refuses: fault.InvalidGraph,
	} {
		engine, _ := clitest.StandIn(t, act)
		s := studioWith(t, engine)
		s.refuse(code, "graphene-cli", "graphite_render", `{"output": "a.png", "graph": `+needsCLI+`}`)
		if left, _ := os.ReadDir(s.Path(".")); len(left) > 0 {
			t.Errorf("%s left %v", act, left)
		}
	}
	s := studioWith(t, config.Graphite{CLI: filepath.Join(t.TempDir(), "absent")})
	s.refuse(fault.ProgramNotFound, "absent", "graphite_render", `{"graph": `+needsCLI+`}`)
}

func TestTheCorpusRenders(t *testing.T) {
	check := func(s studio, name, engine string) {
		s.Put(name, readFile(s.t, testenv.Corpus(s.t, "graphite/"+name)))
		a := s.render(`{"path": %q, "width": 200, "engine": %q}`, name, engine)
		shades := map[color.RGBA]bool{}
		for m, i := a.picture(), 0; i < 100*100; i++ {
			shades[m.RGBAAt(2*(i%100), i/100)] = true
		}
		if len(shades) < 40 || shades[nothing] {
			s.t.Errorf("%s has %d colours, and clear pixels: %v", name, len(shades), shades[nothing])
		}
	}
	t.Run("builtin", func(t *testing.T) {
		for _, name := range []string{"valley-of-spires.graphite", "marbled-mandelbrot.graphite"} {
			check(newStudio(t), name, "builtin")
		}
	})
	t.Run("cli", func(t *testing.T) {
		s := studioWith(t, clitest.Real(t))
		paths, _ := filepath.Glob(filepath.Join(testenv.Corpus(t, "graphite"), "*.graphite"))
		for _, path := range paths {
			check(s, filepath.Base(path), "cli")
		}
	})
}

func TestABlankPictureIsPointedOut(t *testing.T) {
	s := newStudio(t)
	const graph = `{"layers": [{"type": "Transform", "translation": [%d, 9], "content": {"type": "Fill", "content": {"type": "Circle", "radius": 1}}}],
		"artboard": {"width": 300, "height": 20, "background": %q}}`
	for _, format := range []string{"png", "jpeg", "svg", "gif"} {
		for _, background := range []string{"white", "transparent", "#12345678"} {
			for x, blank := range map[int]bool{290: false, 400: true} {
				a := s.render(`{"format": %q, "graph": `+graph+`}`, format, x, background)
				if bytes.Contains(command.JSON(a.JSON), []byte("is blank")) != blank {
					t.Errorf("a %s on %s with a dot at %d has the notes %v", format, background, x, a.JSON["notes"])
				}
			}
		}
	}
}

func TestTransparentDropsTheArtboardsColour(t *testing.T) {
	s := newStudio(t)
	m := s.render(`{"graph": %s, "artboard": "2", "transparent": true, "output": "a.png", "save_document": true}`, pages).picture()
	wantColor(t, m, 1, 1, white)
	wantColor(t, m, 29, 19, nothing)
	wantColor(t, s.render(`{"path": "a.graphite"}`).picture(), 59, 19, nothing)
	wantColor(t, s.render(`{"template": "text-on-background", "width": 400, "transparent": true}`).picture(), 0, 0, nothing)
	wantColor(t, s.render(`{"graph": %s, "transparent": true, "background": "blue"}`, pages).picture(), 19, 29, blue)
	s.render(`{"template": "duotone-image", "width": 40, "transparent": true, "format": "svg"}`).says("Nothing is transparent")
	s.refuse(fault.InvalidArgument, "jpeg", "graphite_render", `{"template": "spinner-loop", "transparent": true, "format": "jpeg"}`)
}

func TestTheSettingsBoundADocument(t *testing.T) {
	for _, c := range []struct {
		sceneMB, memoryMB int64
		padding           int
		refusal           string
	}{{1, 4000, 1 << 20, "limits.scene_mb"}, {2, 40, 1 << 20, "limits.memory_mb"}, {64, 4000, 33 << 20, ""}} {
		s := newStudio(t, func(s *config.Settings) { s.Limits.SceneMB, s.Limits.MemoryMB = c.sceneMB, c.memoryMB })
		s.Put("a.json", []byte(slider+strings.Repeat(" ", c.padding)))
		if c.refusal == "" {
			s.render(`{"path": "a.json"}`).want(`{"width": 40}`)
		} else {
			s.refuse(fault.LimitExceeded, c.refusal, "graphite_render", `{"path": "a.json"}`)
		}
	}
}

// The real engine would draw boxes, so it is no way out.
func TestEmojiAreRefused(t *testing.T) {
	testenv.File(t, "/usr/share/fonts/truetype/noto/NotoColorEmoji.ttf", "fonts-noto-color-emoji")
	engine, _ := clitest.StandIn(t, clitest.Works)
	studioWith(t, engine).refuse(fault.FontNotFound, "emoji", "graphite_render", `{"template": "text-on-background", "params": {"text": "Hi 🎉"}}`)
}
