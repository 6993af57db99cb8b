package workflow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
)

func TestReferencesKeepTheirType(t *testing.T) {
	e := apptest.New(t)
	steps := e.Call("batch", `{"steps": [
		{"tool": "document_create", "args": {"width": 40, "height": 30}},
		{"tool": "layer_add", "args": {"name": "{{ steps.0.result.width }} by {{steps.0.result.height}}, {{not a reference}}"}},
		{"tool": "select", "args": {"shape": "rectangle", "x": 1, "y": 2, "width": "{{steps.0.result.height}}", "height": 4}},
		{"tool": "preview", "args": {"region": "{{steps.2.result.selection}}", "layer": "{{steps.0.result.layers.0.layer}}"}}]}`).JSON["steps"].([]any)
	if name := steps[1].(map[string]any)["name"]; name != "40 by 30, {{not a reference}}" {
		t.Error(name)
	}
	if shown := steps[3].(map[string]any); shown["width"] != 30.0 || shown["height"] != 4.0 || shown["layer"] != "doc1.1" {
		t.Error(shown)
	}
}

func TestAFailedReferenceRollsBack(t *testing.T) {
	e := apptest.New(t)
	failure := e.Refuse(fault.NotFound, "batch", `{"steps": [
		{"tool": "document_create", "args": {"width": 40, "height": 30}},
		{"tool": "document_resize", "args": {"width": "{{steps.0.result.widht}}"}}]}`)
	if failure.Step != 2 || !strings.Contains(failure.Hint, `Did you mean "width"`) || e.Call("document_list", "").JSON["total"] != 0.0 {
		t.Error(failure)
	}
}

func TestASlipInAConditionIsNotFalse(t *testing.T) {
	apptest.New(t).Refuse(fault.NotFound, "workflow_run", args("workflow", `{"steps": [
		{"tool": "document_create", "args": {"width": 4, "height": 4}}, {"tool": "layer_add", "if": "{{steps.0.result.widht}}"}]}`))
}

func TestParametersStayText(t *testing.T) {
	e := apptest.New(t)
	const text = `{{steps.0.result.width}} {{params.name}} ", "visible": false`
	result := e.Call("workflow_run", args("params", map[string]any{"name": text}, "workflow", `{
		"params": {"name": {"type": "string"}},
		"steps": [{"tool": "document_create", "args": {"width": 4, "height": 4}}, {"tool": "layer_add", "args": {"name": "{{params.name}}!"}}]}`)).JSON
	if layer := result["result"].(map[string]any); layer["name"] != text+"!" || layer["visible"] != true {
		t.Error(layer)
	}
}

func TestConditionsAndLists(t *testing.T) {
	const flow = `{
		"params": {"names": {"type": "string", "list": true, "default": ["a", "b"]}, "group": {"type": "string", "optional": true}},
		"steps": [
			{"id": "new", "tool": "document_create", "args": {"width": 4, "height": 4}},
			{"id": "added", "tool": "layer_add", "each": "{{params.names}}", "args": {"name": "{{item}}"}},
			{"tool": "layer_update", "each": "{{steps.added.result}}", "args": {"layer": "{{item.layer}}", "name": "{{item.name}}2"}},
			{"tool": "layer_add", "if": "{{params.group}}", "args": {"kind": "group", "name": "in {{params.group}}"}},
			{"tool": "layer_add", "unless": "{{steps.new.result.selection}}", "args": {"name": "unselected"}},
			{"tool": "layer_add", "if": "{{steps.new.result.modified}}", "args": {"name": "never"}},
			{"id": "info", "tool": "document_info"}],
		"result": {"layers": "{{steps.info.result.layers}}"}}`
	for params, want := range map[string][]string{
		`{}`:                           {"unselected", "b2", "a2", "Background"},
		`{"names": "z", "group": "g"}`: {"unselected", "in g", "z2", "Background"},
	} {
		var got []string
		for _, layer := range apptest.New(t).Call("workflow_run", args("workflow", flow, "params", params)).JSON["result"].(map[string]any)["layers"].([]any) {
			got = append(got, layer.(map[string]any)["name"].(string))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: %q", params, got)
		}
	}
}

func TestEverythingIsCheckedBeforeTheFirstStep(t *testing.T) {
	e := apptest.New(t, func(s *config.Settings) { s.Allow, s.Limits.BatchSteps = []config.Level{config.Read, config.Edit}, 4 })
	for step, want := range map[string]struct {
		code  fault.Code
		field string
	}{
		`{"tool": "previw"}`:          {fault.UnknownTool, "line 3, steps[1].tool"},
		`{"tool": "document_export"}`: {fault.PermissionDenied, "line 3, steps[1]:"},
		"{\"tool\": \"preview\", \"args\": {\"layer\": \"{{steps.0.result.x}}\",\n\"max_size\": 1}}": {fault.OutOfRange, "line 4, steps[1].args.max_size"},
		`{"tool": "preview", "args": {"size": 100}}`:                                                 {fault.InvalidArgument, "steps[1].args.size"},
		`{"tool": "document_open", "args": {"path": "{{params.p}}/a.png"}}`:                          {fault.OutsideWorkspace, "line 3"},
		`{"tool": "adjust", "args": {"kind": "{{steps.0.result.name}}"}}`:                            {fault.InvalidArgument, "steps[1].args.kind"},
		`{"tool": "status", "each": [1, 2, 3, 4]}`:                                                   {fault.LimitExceeded, "5 steps"},
	} {
		// The first step would fail in its own way if it ran.
		e.Put("flow.json", fmt.Appendf(nil, "{\"params\": {\"p\": {\"type\": \"string\"}},\n\"steps\": [{\"tool\": \"document_info\"},\n%s]}", step))
		if failure := e.Refuse(want.code, "workflow_run", `{"workflow": "flow.json", "params": {"p": ".."}}`); !strings.Contains(failure.Message, want.field) {
			t.Errorf("%s: %s", step, failure.Message)
		}
	}
}

func TestParametersAreTyped(t *testing.T) {
	e := apptest.New(t)
	for params, code := range map[string]fault.Code{
		`{"quality": 101}`: fault.OutOfRange, `{"quality": 1.5}`: fault.InvalidArgument, `{"qualty": 1}`: fault.InvalidArgument,
		`{"format": "../x"}`: fault.InvalidArgument, `{"out": "../x"}`: fault.OutsideWorkspace, `{"sizes": "100,x"}`: fault.InvalidArgument,
	} {
		e.Refuse(code, "workflow_run", `{"workflow": "web-export", "files": ["a.png"], "params": `+params+`}`)
	}
}

func TestAWorkflowCannotRunItselfForever(t *testing.T) {
	e := apptest.New(t)
	e.Put("self.json", []byte(`{"steps": [{"tool": "workflow_run", "args": {"workflow": "self.json"}}]}`))
	e.Refuse(fault.InvalidArgument, "workflow_run", `{"workflow": "self.json"}`)
}
