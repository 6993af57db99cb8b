// Package apptest runs Easel inside a test, with a workspace and a state folder of its own.
package apptest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/easel/easel/internal/app"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
)

// Easel is a running app that fails its test when a call does not go as expected.
type Easel struct {
	*app.App
	t testing.TB
}

// New starts Easel with the default settings, after change has had its say.
func New(t testing.TB, change ...func(*config.Settings)) *Easel {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	settings := config.Settings{
		Workspaces: []string{dir}, State: t.TempDir(), Limits: config.DefaultLimits(),
		Allow: []config.Level{config.Read, config.Edit, config.External},
		// An empty profile leads to no GIMP that the developer has running.
		GIMP: config.GIMP{Profile: t.TempDir()},
	}
	for _, apply := range change {
		apply(&settings)
	}
	running, err := app.New(settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(running.Close)
	return &Easel{running, t}
}

// Another starts a second Easel with the same settings. It shares only what is on disk, as another process would.
func (e *Easel) Another(change ...func(*config.Settings)) *Easel {
	e.t.Helper()
	return New(e.t, append([]func(*config.Settings){func(s *config.Settings) { *s = e.Settings }}, change...)...)
}

// Path returns the absolute path of a name in the workspace.
func (e *Easel) Path(name string) string { return filepath.Join(e.Settings.Workspaces[0], name) }

// Put writes a file into the workspace, as the user.
func (e *Easel) Put(name string, data []byte) {
	e.t.Helper()
	if err := os.WriteFile(e.Path(name), data, 0o600); err != nil {
		e.t.Fatal(err)
	}
}

// Answer is a result as a client sees it.
type Answer struct {
	JSON   map[string]any
	Images []command.Image
}

// Try makes a call with JSON arguments. It may be used from any goroutine.
func (e *Easel) Try(tool, args string) (Answer, error) {
	result, err := e.Execute(e.t.Context(), command.Request{Tool: tool, Arguments: []byte(args)})
	if err != nil {
		return Answer{}, err
	}
	answer := Answer{Images: result.Images}
	err = json.Unmarshal(command.JSON(result.Value), &answer.JSON)
	return answer, err
}

// Call makes a call that must succeed.
func (e *Easel) Call(tool, args string) Answer {
	e.t.Helper()
	answer, err := e.Try(tool, args)
	if err != nil {
		e.t.Fatalf("%s %s: %s", tool, args, command.JSON(fault.From(err)))
	}
	return answer
}

// Refuse makes a call that must fail with the code, and with a hint.
func (e *Easel) Refuse(code fault.Code, tool, args string) fault.Error {
	e.t.Helper()
	answer, err := e.Try(tool, args)
	if err == nil {
		e.t.Fatalf("%s %s: want %s, got %v", tool, args, code, answer.JSON)
	}
	failure := fault.From(err)
	if failure.Code != code || failure.Hint == "" {
		e.t.Fatalf("%s %s: want %s with a hint, got %s", tool, args, code, command.JSON(failure))
	}
	return *failure
}
