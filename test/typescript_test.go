package test

import (
	"path/filepath"
	"testing"

	"github.com/easel/easel/internal/testenv"
)

// node runs a script under test/client.
func (u *user) node(script string, args ...string) outcome {
	u.t.Helper()
	dir := filepath.Join(testenv.Root(u.t), "test", "client")
	testenv.File(u.t, filepath.Join(dir, "node_modules"), "npm ci in test/client")
	path := filepath.Join(dir, filepath.FromSlash(script))
	// Reading the script tells the test cache of it.
	readFile(u.t, path)
	return finish(u.command(testenv.Program(u.t, "node"), append([]string{path}, args...)...))
}

func TestTheTypeScriptSDKSeesAnEditAndANewExtension(t *testing.T) {
	t.Parallel()
	if o := newUser(t).node("subscribe.js", binary); o.status != 0 {
		t.Fatalf("%+v", o)
	}
}

func TestInspectorHasNoFinding(t *testing.T) {
	t.Parallel()
	for _, era := range []string{"legacy", "modern"} {
		t.Run(era, func(t *testing.T) {
			t.Parallel()
			o := newUser(t).node("node_modules/.bin/mcp-inspector", "--cli", binary, "--method", "tools/list", "--strict", "--protocol-era", era)
			// A warning leaves the status at 0, and shows on stderr.
			if o.status != 0 || o.stderr != "" {
				t.Fatalf("status %d: %s", o.status, o.stderr)
			}
			if tools := parse[struct{ Tools []answer }](t, o.stdout).Tools; len(tools) < 20 {
				t.Errorf("it saw only %+v", tools)
			}
		})
	}
}
