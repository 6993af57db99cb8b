// Package test runs the real binary as its users do: from a shell, and through MCP clients.
package test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	// The test cache cannot see what the binary is built from, unless the tests import it.
	_ "github.com/easel/easel/internal/cli"
)

// patience only ends a test that would hang, so it is long enough for the busiest machine.
const patience = time.Minute

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "easel-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	if binary = filepath.Join(dir, "easel"); runtime.GOOS == "windows" {
		binary += ".exe"
	}
	if output, err := exec.Command("go", "build", "-o", binary, "../cmd/easel").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("go build: %v\n%s", err, output))
	}
	m.Run()
}

// user has a home folder and a working directory that no other test shares, and no settings.
type user struct {
	t   testing.TB
	dir string
	env []string
}

func newUser(t testing.TB) *user {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	u, home := &user{t: t, dir: dir}, t.TempDir()
	u.env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "EASEL_") || strings.HasPrefix(entry, "XDG_")
	})
	for _, name := range []string{"HOME", "USERPROFILE", "AppData", "LocalAppData"} {
		u.env = append(u.env, name+"="+home)
	}
	return u
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (u *user) path(name string) string { return filepath.Join(u.dir, filepath.FromSlash(name)) }

// files lists all that is in the working directory, hidden files included.
func (u *user) files() (names []string) {
	u.t.Helper()
	check(u.t, fs.WalkDir(os.DirFS(u.dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if name != "." {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func (u *user) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(u.t.Context(), 10*patience)
	u.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = u.dir, u.env
	return cmd
}

type outcome struct {
	stdout, stderr string
	status         int
}

// finish may be used from any goroutine.
func finish(cmd *exec.Cmd) outcome {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && cmd.ProcessState == nil {
		stderr.WriteString(err.Error())
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (u *user) easel(args ...string) outcome { return finish(u.command(binary, args...)) }

// run returns the output of a program that must succeed.
func (u *user) run(program string, args ...string) string {
	u.t.Helper()
	o := finish(u.command(program, args...))
	if o.status != 0 {
		u.t.Fatalf("%s %q: %+v", program, args, o)
	}
	return o.stdout
}

// call runs easel call, which must succeed.
func (u *user) call(tool, args string) answer {
	u.t.Helper()
	return parse[answer](u.t, u.run(binary, "call", tool, args))
}

// answer has those members of the tools' results and errors that the tests read.
type answer struct {
	Document, Layer, Name, Path, SHA256 string
	Width, Height, Failed, Skipped      int
	Layers, Documents, Jobs             []answer
	Images                              []string
	Code, Message, Hint                 string
	Job, State                          string
	Result, Error                       *answer
}

func (a answer) layerNames() (names []string) {
	for _, layer := range a.Layers {
		names = append(names, layer.Name)
	}
	return names
}

func parse[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return value
}

func step(tool, args string) string { return fmt.Sprintf(`{"tool": %q, "args": %s}`, tool, args) }

func batchOf(steps ...string) string { return `{"steps": [` + strings.Join(steps, ",") + `]}` }

func await(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
