package processor_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/gimptest"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/processor"
	"github.com/easel/easel/internal/testenv"
)

// declared reads declarations in which SELF is the stand-in.
func declared(t *testing.T, text string) func(*config.Settings) {
	t.Helper()
	self, _ := os.Executable()
	keys, err := config.ParseProcessors("config.toml", []byte(strings.ReplaceAll(text, "SELF", "'"+self+"'")))
	if err != nil {
		t.Fatal(err)
	}
	return func(s *config.Settings) { s.Processors = keys }
}

// twoTones makes a document of 40 × 30 whose top half differs from its bottom half.
func twoTones(e *apptest.Easel, host string) {
	e.Call("batch", `{"steps": [
		{"tool": "document_create", "args": {"width": 40, "height": 30, "background": "#204060", "depth": 16, "host": "`+host+`"}},
		{"tool": "select", "args": {"shape": "rectangle", "x": 0, "y": 0, "width": 40, "height": 15}},
		{"tool": "paint", "args": {"kind": "fill", "color": "#c08040", "layer": "Background"}},
		{"tool": "select", "args": {"shape": "none"}}]}`)
}

func expectTones(t *testing.T, e *apptest.Easel, after, top, bottom string) {
	t.Helper()
	for y, want := range map[int]string{2: top, 27: bottom} {
		if got := fmt.Sprint(e.Call("measure", fmt.Sprintf(`{"kind": "pixel", "x": 5, "y": %d}`, y)).JSON); !strings.Contains(got, want) {
			t.Errorf("after %s, row %d is not %s: %s", after, y, want, got)
		}
	}
}

func expectNoScratch(t *testing.T, e *apptest.Easel) {
	t.Helper()
	scratch, _ := os.ReadDir(filepath.Join(e.Settings.State, "scratch"))
	if workspace, _ := os.ReadDir(e.Path("")); len(scratch)+len(workspace) > 0 {
		t.Error("files were left:", scratch, workspace)
	}
}

const magick = `
[processors.Roll-Down]
program = 'CONVERT'
args = ["{{input}}", "-roll", "+0+{{params.rows}}", "-evaluate", "multiply", "{{params.gain}}", "{{output}}"]
params.rows = {type = "integer", min = 0, max = 100}
params.gain = {type = "number", min = 0, max = 2, default = 0.5}
outputs.result.file = "rolled.png"

[processors.negate]
program = 'CONVERT'
args = ["{{input}}", "-negate", "{{output}}"]`

func TestImageMagickOnEachHost(t *testing.T) {
	for _, host := range []string{"canvas", "gimp_headless"} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			settings := []func(*config.Settings){declared(t, strings.ReplaceAll(magick, "CONVERT", testenv.Program(t, "convert")))}
			if host != "canvas" {
				settings = append(settings, gimptest.Headless(t))
			}
			e := apptest.New(t, settings...)
			twoTones(e, host)
			e.Call("processor_run", `{"name": "roll-down", "params": {"rows": 15}}`)
			expectTones(t, e, "rolling, by way of PNG", "#102030", "#604020")
			e.Call("history", `{"action": "undo"}`)

			e.Call("select", `{"shape": "rectangle", "x": 0, "y": 20, "width": 40, "height": 10}`)
			if added := e.Call("processor_run", `{"name": "negate", "layer": "root"}`).JSON; added["name"] != "negate" || added["selected"] != true {
				t.Error(added)
			}
			expectTones(t, e, "negating within a selection", "#c08040", "#dfbf9f")
			expectNoScratch(t, e)
		})
	}
}

func TestAResultLiesWhereItsLayerDoes(t *testing.T) {
	e := apptest.New(t, declared(t, strings.ReplaceAll(magick, "CONVERT", testenv.Program(t, "convert"))))
	twoTones(e, "canvas")
	e.Call("batch", `{"steps": [{"tool": "layer_add", "args": {"name": "patch", "color": "white"}},
		{"tool": "layer_transform", "args": {"x": -30, "y": 20}}, {"tool": "layer_add", "args": {"name": "top"}}]}`)
	added := e.Call("processor_run", `{"name": "negate", "layer": "patch"}`).JSON
	layers := e.Call("document_info", "").JSON["layers"].([]any)
	if fmt.Sprint(added["bounds"]) != "map[height:10 width:10 x:0 y:20]" || layers[1].(map[string]any)["layer"] != added["layer"] {
		t.Error(added, layers)
	}
	expectTones(t, e, "negating a patch", "#c08040", "#000000")
}

func TestAProgramThatChangesNothingLeavesThePictureAsItWas(t *testing.T) {
	copying := declared(t, `processors.copy = {program = '`+testenv.Program(t, "cp")+`', args = ["{{input}}", "{{output}}"]}`)
	for _, look := range [][2]string{
		{"layer_update", `{"opacity": 50}`}, {"layer_update", `{"blend": "multiply"}`}, {"mask", `{"action": "gradient"}`},
		{"adjust", `{"kind": "invert", "layer": "patch"}`}, {"layer_transform", `{"rotate": 30}`}, {"layer_add", `{"kind": "group", "layers": "patch"}`},
	} {
		e := apptest.New(t, copying)
		twoTones(e, "canvas")
		e.Call("layer_add", `{"name": "patch", "color": "#ff0000"}`)
		e.Call(look[0], look[1])
		before := e.Call("document_export", `{"depth": 8}`).JSON["sha256"]
		e.Call("processor_run", `{"name": "copy"}`)
		if after := e.Call("document_export", `{"depth": 8}`).JSON["sha256"]; after != before {
			t.Error("the picture changed after", look)
		}
	}
}

func TestTheAstronomyExtensions(t *testing.T) {
	enabled := func(s *config.Settings) { s.Extensions = []string{"graxpert", "rcastro", "starnet"} }
	off := apptest.New(t, enabled)
	off.Refuse(fault.ProgramNotFound, "starnet_remove_stars", "")
	if status := fmt.Sprint(off.Call("status", "").JSON["extensions"]); !strings.Contains(status, "[processors.rcastro]") {
		t.Error(status)
	}
	e := apptest.New(t, enabled, declared(t, "[processors]\ngraxpert.program = SELF\nrcastro.program = SELF\nstarnet = {program = SELF, timeout = 60}"))
	twoTones(e, "canvas")
	for tool, args := range map[string]string{
		"graxpert_remove_gradient": `{"correction": "division"}`, "graxpert_denoise": `{"gpu": false}`,
		"rcastro_sharpen": `{"halos": -0.25, "stars": 0.0000001}`, "rcastro_denoise": `{}`,
		"rcastro_remove_stars": `{}`, "starnet_remove_stars": `{"stride": 128}`,
	} {
		if added := e.Call(tool, args).JSON; added["layers"] != nil {
			expectTones(t, e, tool, "#c08040", "#204060")
			if stars := added["layers"].([]any)[0].(map[string]any); stars["blend"] != "screen" || !strings.HasSuffix(added["name"].(string), "starless") {
				t.Error(added)
			}
			e.Call("layer_delete", fmt.Sprintf(`{"layer": %q}`, added["layers"].([]any)[0].(map[string]any)["layer"]))
		}
		expectTones(t, e, tool, "#604020", "#102030")
		e.Call("layer_delete", "")
		e.Call("layer_update", `{"layer": "Background", "selected": true}`)
	}
	for tool, args := range map[string]string{"starnet_remove_stars": `{"stride": "--help"}`, "graxpert_denoise": `{"gpu": "true; rm x"}`} {
		e.Refuse(fault.InvalidArgument, tool, args)
	}
	// The first step would fail in its own way if it ran.
	e.Refuse(fault.OutOfRange, "batch", `{"steps": [{"tool": "layer_delete", "args": {"layer": "absent"}},
		{"tool": "processor_run", "args": {"name": "rcastro_blur", "layer": "{{steps.0.result.layer}}", "params": {"stars": 0.8}}}]}`)
}

func TestAFailureChangesNothing(t *testing.T) {
	locks := t.TempDir()
	e := apptest.New(t, declared(t, `[processors]
		refuses = {program = SELF, args = ["{{input}}"]}
		silent = {program = SELF, args = ["nothing", "{{input}}"]}
		garbage = {program = SELF, args = ["garbage", "{{input}}", "{{output}}"]}
		slow = {program = SELF, args = ["hang", "{{input}}", '`+locks+`'], timeout = "200ms"}
		absent = {program = "./absent", args = ["{{input}}"]}`))
	twoTones(e, "canvas")
	for name, want := range map[string]fault.Error{
		"refuses": {Code: fault.ProgramFailed, Message: "unrecognised arguments"}, "silent": {Code: fault.InvalidOutput, Message: "licence expired"},
		"garbage": {Code: fault.InvalidOutput, Message: "result.tif"}, "slow": {Code: fault.Timeout}, "absent": {Code: fault.ProgramNotFound}, "other": {Code: fault.NotFound},
	} {
		if got := e.Refuse(want.Code, "processor_run", `{"name": "`+name+`"}`); !strings.Contains(got.Message, want.Message) {
			t.Error(got.Message)
		}
	}
	if steps := e.Call("history", "").JSON["undo_count"]; steps != 1.0 {
		t.Error(steps)
	}
	expectNoScratch(t, e)
	e.Another(func(s *config.Settings) { s.Allow = []config.Level{config.External} }).Refuse(fault.PermissionDenied, "processor_run", `{"name": "silent"}`)
}

func TestCancellingOrStoppingLeavesNoProcessAndNoFile(t *testing.T) {
	for _, stopEasel := range []bool{false, true} {
		locks := t.TempDir()
		e := apptest.New(t, declared(t, `processors.slow = {program = SELF, args = ["hang", "{{input}}", '`+locks+`']}`))
		twoTones(e, "canvas")
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, err := e.Execute(ctx, command.Request{Tool: "processor_run", Arguments: []byte(`{"name": "slow"}`), Watch: func(p job.Progress) {
			if p.Percent == 42 && stopEasel {
				go e.Cancel()
			} else if p.Percent == 42 {
				cancel()
			}
		}})
		started, _ := os.ReadDir(locks)
		if fault.CodeOf(err) != fault.Cancelled || len(started) != 2 {
			t.Fatal(err, started)
		}
		for _, process := range started {
			awaitEnd(t, filepath.Join(locks, process.Name()))
		}
		expectNoScratch(t, e)
	}
}

// awaitEnd gives a killed process time to be scheduled, and so to lose its lock.
func awaitEnd(t *testing.T, path string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	lock := flock.New(path)
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		t.Fatalf("the %s is still running: %v", filepath.Base(path), err)
	}
}

func TestAMistakeInADeclarationNamesItsLine(t *testing.T) {
	const sound = `[processors.p]
program = "/bin/p"
args = ["{{input}}", "--by", "{{params.n}}", "{{outputs.a}}"]
params.n = {type = "number", min = -1, max = 1}
outputs.a = {file = "a.tif", blend = "screen"}`
	for _, c := range [][3]string{
		{"", "", ""},
		{`"/bin/p"`, `"p"`, `line 2, processors.p.program: "p" is not a program's full path`},
		{`"/bin/p"`, `"/bin/p.BAT"`, `line 2, processors.p.program: a .bat file`},
		{`program =`, `programme =`, `line 2, processors.p.programme: there is no such key`},
		{`"--by", `, ``, `line 3, processors.p.args: a negative {{params.n}} would be taken for a flag`},
		{`{{params.n}}`, `{{params.m}}`, `line 3, processors.p.args: {{params.m}} stands for nothing`},
		{`"{{input}}", `, ``, `line 3, processors.p.args: no argument has {{input}}`},
		{`"--by"`, `5`, `line 3, processors.p.args: [`},
		{`"number", min = -1, max = 1`, `"string"`, `line 4, processors.p.params.n.type: free text`},
		{`"number", min = -1, max = 1`, `"path"`, `line 4, processors.p.params.n.type: free text`},
		{`, max = 1`, ``, `line 4, processors.p.params.n.type: a number needs min and max`},
		{`max = 1`, `max = inf`, `line 4, processors.p.params.n.max`},
		{`max = 1`, `max = 1, default = 2`, `line 4, processors.p.params.n.type: the default is 2`},
		{`"a.tif"`, `"../a.tif"`, `line 5, processors.p.outputs.a.file: "../a.tif" cannot be`},
		{`"screen"`, `"scream"`, `line 5, processors.p.outputs.a.file: "scream" is not`},
	} {
		var s config.Settings
		declared(t, strings.Replace(sound, c[0], c[1], 1))(&s)
		_, err := processor.New(s, nil)
		if c[2] == "" && err != nil || c[2] != "" && (fault.CodeOf(err) != fault.InvalidSettings || !strings.HasPrefix(err.Error(), "config.toml, "+c[2])) {
			t.Errorf("%s: %v", c[1], err)
		}
	}
}

func FuzzDeclarations(f *testing.F) {
	f.Add(strings.ReplaceAll(magick, "CONVERT", "/bin/convert"))
	f.Add("[processors.starnet]\nprogram = '/a'")
	f.Fuzz(func(t *testing.T, text string) {
		keys, err := config.ParseProcessors("config.toml", []byte(text))
		if err == nil {
			_, err = processor.New(config.Settings{Processors: keys}, nil)
		}
		if err != nil && (fault.CodeOf(err) != fault.InvalidSettings || !strings.HasPrefix(err.Error(), "config.toml")) {
			t.Fatal(err)
		}
	})
}
