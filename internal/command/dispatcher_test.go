package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/workspace"
)

// counter is a resource with no lock of its own, so the race detector sees any call that is not kept apart.
type counter struct {
	value, pending int
	label          string
	refuse         bool
}

func (c *counter) Commit(_ context.Context, label string) error {
	if c.refuse {
		return errors.New("disk full")
	}
	c.value, c.label = c.value+c.pending, label
	return nil
}

func (c *counter) Release() { c.pending = 0 }

type fixture struct {
	*Dispatcher
	dir      string
	counters map[string]*counter
	cancel   context.CancelFunc
}

type countArgs struct {
	Then  string   `json:"then" selects:"true" enum:"succeed,fail,panic,cancel" default:"succeed"`
	Names []string `json:"names"`
	File  Path     `json:"file"`
	Force bool     `json:"force"`
}

func (f *fixture) count(call *Call, a countArgs) (any, error) {
	for _, name := range a.Names {
		c, err := Hold(call, name, func() (*counter, error) { return f.counters[name], nil })
		if err != nil {
			return nil, err
		}
		c.pending++
		runtime.Gosched()
	}
	if !a.File.IsZero() {
		write := func(w io.Writer) error { _, err := io.WriteString(w, "easel"); return err }
		if _, err := call.WriteFile(Output{Path: a.File.Path, Overwrite: a.Force, Write: write}); err != nil {
			return nil, err
		}
	}
	switch a.Then {
	case "fail":
		return nil, fault.New(fault.InvalidState, "as asked")
	case "panic":
		panic("as asked")
	case "cancel":
		f.cancel()
		<-call.Done()
	}
	return struct{}{}, nil
}

func newFixture(t *testing.T, allow ...config.Level) *fixture {
	f := &fixture{dir: t.TempDir(), counters: map[string]*counter{"a": {}, "b": {}, "c": {}}}
	files, err := workspace.Open([]string{f.dir}, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = files.Close() })
	tools := []*Tool{
		Define(Info{Name: "count", Toolset: CoreToolset, Level: config.Edit, Worst: config.Destructive}, f.count),
		Define(Info{Name: "modest", Toolset: CoreToolset, Level: config.Edit}, f.count),
		Define(Info{Name: "extra", Toolset: "extras", Level: config.Read}, f.count),
	}
	if allow == nil {
		allow = []config.Level{config.Edit, config.External}
	}
	if f.Dispatcher, err = NewDispatcher(tools, config.Settings{Allow: allow, Toolsets: []string{CoreToolset}}, files, &job.Runner{}, nil); err != nil {
		t.Fatal(err)
	}
	return f
}

func (f *fixture) expect(t *testing.T, code fault.Code, tool, args string) (hint string) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.cancel = cancel
	_, err := f.Execute(ctx, Request{Tool: tool, Arguments: []byte(args)})
	if fault.CodeOf(err) != code {
		t.Fatalf("%s %s: got %s, want %q", tool, args, JSON(err), code)
	}
	if err == nil {
		return ""
	}
	return fault.From(err).Hint
}

func (f *fixture) output() string {
	data, _ := os.ReadFile(filepath.Join(f.dir, "out"))
	return string(data)
}

func TestAFailedCallChangesNothing(t *testing.T) {
	for then, code := range map[string]fault.Code{"fail": fault.InvalidState, "panic": fault.Internal, "cancel": fault.Cancelled} {
		f := newFixture(t)
		f.expect(t, code, "count", `{"names": ["a", "b"], "file": "new/folder/out", "then": "`+then+`"}`)
		if left, _ := os.ReadDir(f.dir); len(left) != 0 || *f.counters["a"] != (counter{}) {
			t.Errorf("%s left %v and %+v", then, left, f.counters["a"])
		}
		f.expect(t, "", "count", `{"names": ["a", "a"], "file": "out"}`)
		if want := (counter{value: 2, label: "count succeed"}); *f.counters["a"] != want || f.output() != "easel" {
			t.Errorf("after %s: %+v, %q", then, f.counters["a"], f.output())
		}
	}
}

func TestAFailedCommitTakesFilesBack(t *testing.T) {
	f := newFixture(t)
	f.counters["a"].refuse = true
	f.expect(t, fault.Internal, "count", `{"names": "a", "file": "out"}`)
	if f.output() != "" {
		t.Error("the file is still there")
	}
}

func TestLevels(t *testing.T) {
	if hint := newFixture(t, config.Read).expect(t, fault.PermissionDenied, "count", `{"file": "../outside"}`); !strings.Contains(hint, "--allow read,edit") {
		t.Error(hint)
	}
	newFixture(t, config.Edit).expect(t, fault.PermissionDenied, "count", `{"file": "out"}`)
	newFixture(t).expect(t, fault.OutsideWorkspace, "count", `{"file": "../outside"}`)
	// Annotations promise the worst case, so a tool that would exceed its declaration is a fault in Easel.
	newFixture(t).expect(t, fault.Internal, "modest", `{"file": "out"}`)
}

func TestOnlyEaselsOwnFilesAreReplacedByDefault(t *testing.T) {
	f := newFixture(t)
	f.expect(t, "", "count", `{"file": "out"}`)
	f.expect(t, fault.FileExists, "count", `{"file": "out"}`)
	f.expect(t, "", "count", `{"file": "out", "force": true}`)
	if err := os.WriteFile(filepath.Join(f.dir, "out"), []byte("retouched by hand"), 0o600); err != nil {
		t.Fatal(err)
	}
	f.expect(t, fault.PermissionDenied, "count", `{"file": "out", "force": true}`)
	f.allow = config.Levels
	f.expect(t, fault.FileExists, "count", `{"file": "out"}`)
	f.expect(t, fault.InvalidState, "count", `{"file": "out", "force": true, "then": "fail"}`)
	if got := f.output(); got != "retouched by hand" {
		t.Fatal(got)
	}
	if f.expect(t, "", "count", `{"file": "out", "force": true}`); f.output() != "easel" {
		t.Fatal(f.output())
	}
}

func TestUnknownToolsAndToolsets(t *testing.T) {
	f := newFixture(t)
	for tool, says := range map[string]string{"cuont": `Did you mean "count"?`, "extra": "add extras to --toolsets"} {
		if hint := f.expect(t, fault.UnknownTool, tool, ""); !strings.Contains(hint, says) {
			t.Error(hint)
		}
	}
	_, err := NewDispatcher(f.disabled, config.Settings{Toolsets: []string{"extra"}}, nil, nil, nil)
	if fault.CodeOf(err) != fault.InvalidSettings || !strings.Contains(fault.From(err).Hint, `"extras"`) {
		t.Error(string(JSON(err)))
	}
}

func TestCallsThatLockInOppositeOrdersAllFinish(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	const calls = 300
	var group sync.WaitGroup
	for i := range calls {
		order := []string{`"a","b","c"`, `"c","b","a"`, `"b","c","a"`}[i%3]
		group.Go(func() {
			if _, err := f.Execute(ctx, Request{Tool: "count", Arguments: fmt.Appendf(nil, `{"names": [%s]}`, order)}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	for name, c := range f.counters {
		if c.value != calls {
			t.Errorf("%s counted %d of %d", name, c.value, calls)
		}
	}
	if len(f.locks.taken) != 0 {
		t.Error("locks are left:", f.locks.taken)
	}
}
