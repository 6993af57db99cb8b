package workflow_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/workflow"
)

// formatOne is a workflow as users have stored it. Every later Easel must read it.
const formatOne = `{
  "format": 1, "description": "Größe", "accepts": "*.png",
  "params": {
    "sizes": {"type": "integer", "list": true, "min": 1, "max": 99, "default": [8], "description": "Sides."},
    "mode": {"type": "string", "choices": ["a", "b"], "optional": true},
  },
  "steps": [ // A comment.
    {"id": "doc", "tool": "document_open", "args": {"path": "{{file.path}}"}},
    {"tool": "document_export", "each": "{{params.sizes}}", "unless": "{{params.mode}}", "if": true,
     "args": {"path": "{{file.folder}}/out/{{file.stem}}-{{item}}.png", "width": "{{item}}"}},
  ],
  "result": {"was": "{{steps.doc.result.width}}", "name": "{{file.name}}"}
} // The end.`

func read(text string) (*workflow.Definition, error) {
	root, err := workflow.Parse("w.json", strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	return workflow.Read(root)
}

func TestFormatOneAsEditorsSaveIt(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(formatOne)
	for _, text := range []string{formatOne, "\ufeff" + formatOne, strings.ReplaceAll(formatOne, "\n", "\r\n"), wide} {
		e := apptest.New(t)
		put(t, e, "Workflows/My Flow.JSON", []byte(text))
		put(t, e, "in/a.png", picture(16, 16, 0))
		outcome := run(t, e, `{"workflow": "my-flow", "files": ["in"]}`).Files[0]
		if result, _ := outcome.Result.(map[string]any); result["was"] != 16.0 || result["name"] != "a.png" || decode(t, e.Path("in/out/a-8.png")).Bounds().Dx() != 8 {
			t.Error(outcome)
		}
	}
}

func TestAMistakeNamesItsFileLineAndField(t *testing.T) {
	for _, c := range [][3]string{
		{`"format": 1`, `"format": 2, "new": 0`, "line 2, format: this Easel reads format 1"},
		{`"accepts"`, `"accept"`, "line 2, accept: there is no such field"},
		{`"integer"`, `"int"`, "line 4, params.sizes: the type cannot be"},
		{`[8]`, `[100]`, "line 4, params.sizes: the default[0] is 100"},
		{`"min": 1`, `"min": "one"`, "line 4, params.sizes.min: this is a JSON string, and must be a number"},
		{`"mode": {`, `"sizes": {`, "line 5, params.sizes: it is given twice"},
		{`"tool": "document_open", `, ``, "line 8, steps[0]: tool is missing"},
		{`{{file.path}}`, `{{file.pth}}`, `line 8, steps[0].args.path: {{file.pth}}: there is no "pth"`},
		{`{{file.path}}`, `{{item}}`, `line 8, steps[0].args.path: {{item}}`},
		{`{{file.path}}`, `{{steps.doc.result.path}}`, `line 8, steps[0].args.path: {{steps.doc.result.path}}: no earlier step`},
		{`{{params.mode}}`, `{{params.mood}}`, "line 9, steps[1].unless"},
		{`"width": "{{item}}"`, `"width": "{{1 + 1}}"`, "line 10, steps[1].args.width"},
		{`"{{params.mode}}"`, `"{{params.mode}} > 1"`, "line 9, steps[1].unless: this is not one reference"},
		{`"*.png"`, `"[x"`, "line 2, accepts"},
		{`doc.result.width`, `doc.width`, "line 12, result"},
		{`"if": true`, `"if": “yes”`, "line 9, column"},
	} {
		_, err := read(strings.Replace(formatOne, c[0], c[1], 1))
		if fault.CodeOf(err) != fault.InvalidWorkflow || !strings.HasPrefix(err.Error(), "w.json, "+c[2]) {
			t.Errorf("%s: %v", c[1], err)
		}
	}
}

var located = regexp.MustCompile(`^w\.json, line \d+`)

func checkRead(t *testing.T, text string) {
	d, err := read(text)
	if err != nil && fault.CodeOf(err) != fault.LimitExceeded && (fault.CodeOf(err) != fault.InvalidWorkflow || !located.MatchString(err.Error())) {
		t.Fatalf("%q: %v", text, err)
	}
	if err == nil && d.EachStep(func(string, command.Arguments) error { return fault.New(fault.UnknownTool, "none") }) == nil {
		t.Fatalf("%q was accepted with no steps", text)
	}
}

func TestDamagedWorkflowsAreReadOrLocated(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	tokens := regexp.MustCompile(`"[^"]*"|\w+|\S`).FindAllStringIndex(formatOne, -1)
	for range 3000 {
		at, other := tokens[random.IntN(len(tokens))], tokens[random.IntN(len(tokens))]
		checkRead(t, formatOne[:at[0]]+formatOne[other[0]:other[1]]+formatOne[at[1]:])
	}
	checkRead(t, strings.Repeat("[", 200_000))
	checkRead(t, `{"steps":`+strings.Repeat("[", 100_000)+strings.Repeat("]", 100_000)+"}")
}

func FuzzRead(f *testing.F) {
	f.Add(formatOne)
	f.Fuzz(checkRead)
}

func TestTheListHasBundledAndBrokenWorkflows(t *testing.T) {
	e := apptest.New(t)
	put(t, e, "workflows/broken.json", []byte(`{"steps": [{"tool": "nothing"}]}`))
	for _, listed := range e.Call("workflow_list", "").JSON["workflows"].([]any) {
		if listed := listed.(map[string]any); (listed["error"] != nil) != (listed["name"] == "broken") {
			t.Error(listed)
		}
	}
	if failure := e.Refuse(fault.NotFound, "workflow_run", `{"workflow": "web-exprt"}`); !strings.Contains(failure.Hint, `"web-export"`) {
		t.Error(failure.Hint)
	}
}
