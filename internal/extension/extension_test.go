package extension_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
)

const saver = `{"namespace": "saver",
"permissions": ["external"],
"tools": {"save": {"description": "Export.", "params": {"to": {"type": "path"}},
"steps": [{"tool": "document_export", "args": {"path": "{{params.to}}", "overwrite": true}}]}}}`

func install(t *testing.T, dir, name, manifest string) {
	t.Helper()
	err := os.MkdirAll(filepath.Join(dir, name), 0o700)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, name, "Extension.json"), []byte(manifest), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func with(t testing.TB, allow []config.Level, enabled ...string) *apptest.Easel {
	return apptest.New(t, func(s *config.Settings) { s.Extensions, s.Allow = enabled, allow })
}

func status(e *apptest.Easel) string { return fmt.Sprint(e.Call("status", "").JSON["extensions"]) }

func TestTheExampleIsOneUndoStep(t *testing.T) {
	apptest.New(t).Refuse(fault.UnknownTool, "example_size", "")
	e := with(t, config.Levels, "Example")
	e.Call("document_create", `{"width": 30, "height": 20, "background": "#808080"}`)
	e.Call("document_create", `{"width": 5, "height": 5}`)
	e.Refuse(fault.OutOfRange, "example_soft_glow", `{"radius": 999}`)
	e.Call("example_soft_glow", `{"document": "doc1", "strength": 100}`)
	// Screening 128 over itself gives 192.
	if pixel := fmt.Sprint(e.Call("measure", `{"document": "doc1", "kind": "pixel", "x": 5, "y": 5}`).JSON); !strings.Contains(pixel, "#c0c0c0") {
		t.Error(pixel)
	}
	if undo := fmt.Sprint(e.Call("history", `{"document": "doc1"}`).JSON["undo"]); undo != "[example_soft_glow]" {
		t.Error(undo)
	}
	if size := fmt.Sprint(e.Call("example_size", `{"document": "doc1"}`).JSON); size != "map[height:20 width:30]" {
		t.Error(size)
	}
}

func TestNeitherTheCeilingNorTheServersLevelsAreExceeded(t *testing.T) {
	dir := t.TempDir()
	install(t, dir, "saver", saver)
	install(t, dir, "sly", `{"namespace": "sly", "permissions": ["read"], "tools": {"go": {"description": "Go.",
		"params": {"flow": {"type": "string"}}, "steps": [{"tool": "workflow_run", "args": {"workflow": "{{params.flow}}"}}]}}}`)
	e := with(t, config.Levels, dir)
	e.Call("document_create", `{"width": 4, "height": 4}`)
	e.Call("saver_save", `{"to": "new.png"}`)
	e.Put("theirs.png", []byte("the user's"))
	e.Refuse(fault.OutsideWorkspace, "saver_save", `{"to": "../new.png"}`)
	e.Put("edit.json", []byte(`{"steps": [{"tool": "layer_add"}]}`))
	e.Put("borrow.json", []byte(`{"steps": [{"tool": "saver_save", "args": {"to": "borrowed.png"}}]}`))
	for _, call := range [][2]string{{"saver_save", `{"to": "theirs.png"}`}, {"sly_go", `{"flow": "edit.json"}`}, {"sly_go", `{"flow": "borrow.json"}`}} {
		if failure := e.Refuse(fault.PermissionDenied, call[0], call[1]); !strings.Contains(failure.Message, "has not declared") {
			t.Error(failure.Message)
		}
	}
	e.Another(func(s *config.Settings) { s.Allow = []config.Level{config.Read, config.Edit} }).Refuse(fault.PermissionDenied, "saver_save", `{"to": "other.png"}`)
}

func TestABrokenOneIsReportedAndHarmsNoOther(t *testing.T) {
	for _, c := range [][3]string{
		{`"saver"`, `"layer"`, `line 1, namespace: Easel or another extension already uses "layer"`},
		{`"saver"`, `"example"`, `line 1, namespace: Easel or another`},
		{`"saver"`, `"my_own"`, `line 1, namespace: "my_own" cannot be`},
		{`["external"]`, `["read"]`, `line 4, tools.save.steps[0].tool: document_export needs the level "external"`},
		{`["external"]`, `["root"]`, `line 2, permissions`},
		{`"save":`, `"Save it":`, `line 3, tools.Save it`},
		{`"document_export"`, `"example_size"`, `line 4, tools.save.steps[0].tool: there is no tool`},
		{`"overwrite"`, `"overwite"`, `line 4, tools.save.steps[0].args.overwite: there is no argument`},
		{`{{params.to}}`, `{{params.from}}`, `line 4, tools.save.steps[0].args.path`},
		{`"tools"`, `"main": "index.js", "tools"`, `line 3, main: there is no such field`},
		{`}}}`, `}}`, `line `},
	} {
		dir := t.TempDir()
		install(t, dir, "broken", strings.Replace(saver, c[0], c[1], 1))
		e := with(t, config.Levels, "example", dir, "exmple", filepath.Join(dir, "absent"))
		for _, want := range []string{"Extension.json, " + c[2], "example_soft_glow", `Did you mean "example"`, "there is no extension.json in"} {
			if got := status(e); !strings.Contains(got, want) {
				t.Errorf("%s: status lacks %s: %s", c[1], want, got)
			}
		}
		e.Refuse(fault.UnknownTool, "saver_save", "")
	}
}

func TestChangesAreLoaded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		e := with(t, config.Levels, dir)
		go e.Extensions.Watch(t.Context())
		offered := func(manifest, tool string) bool {
			install(t, dir, "saver", manifest)
			time.Sleep(2100 * time.Millisecond)
			_, err := e.Find(tool)
			return err == nil
		}
		renamed := strings.Replace(saver, `"save"`, `"keep"`, 1)
		if !offered(saver, "saver_save") || offered(renamed, "saver_save") || !offered(renamed, "saver_keep") || offered("{", "saver_keep") {
			t.Error(status(e))
		}
		if events, _ := e.Events.After(0); len(events) != 3 {
			t.Error(events)
		}
	})
}

func FuzzManifest(f *testing.F) {
	example, err := os.ReadFile("bundled/example/extension.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(saver)
	f.Add(string(example))
	dir := f.TempDir()
	e := with(f, config.Levels, "example", dir)
	f.Fuzz(func(t *testing.T, manifest string) {
		install(t, dir, "fuzzed", manifest)
		e.Extensions.Reload()
		parts := e.Extensions.Parts()
		if _, err := e.Find("example_soft_glow"); err != nil || len(parts) < 3 {
			t.Errorf("the good one is harmed, or the other goes unreported: %v, %+v", err, parts)
		}
		for _, part := range parts {
			if !part.Available && part.Hint == "" {
				t.Errorf("there is no next step for %+v", part)
			}
		}
	})
}
