package clients_test

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/easel/easel/internal/clients"
	"github.com/easel/easel/internal/fault"
)

var launch = &clients.Launch{Command: `C:\Art & "Co"\画's\easel`, Args: []string{"serve"}, Env: map[string]string{"PATH": "/bin"}}

func client(name string) clients.Client {
	return clients.All[slices.IndexFunc(clients.All, func(c clients.Client) bool { return c.Name == name })]
}

// edit returns the file's text afterwards. It checks that a second time changes nothing, and that the backup is whole.
func edit(t *testing.T, name, text string, launch *clients.Launch) (string, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "settings")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	change, err := client(name).Plan(file, launch)
	if err != nil {
		return "", err
	}
	backup, err := change.Save()
	kept, _ := os.ReadFile(backup)
	after, _ := os.ReadFile(file)
	if again, againErr := client(name).Plan(file, launch); err != nil || againErr != nil || again.Needed() || string(kept) != text {
		t.Fatalf("%q became %q, with the backup %q: %v, %v", text, after, kept, err, againErr)
	}
	return string(after), nil
}

func TestEveryClientGetsAnEntryThatItCanRead(t *testing.T) {
	for _, c := range clients.All {
		text, err := edit(t, c.Name, "", launch)
		var settings map[string]map[string]map[string]any
		if c.Name == "codex" {
			err = toml.Unmarshal([]byte(text), &settings)
		} else if err == nil {
			err = json.Unmarshal([]byte(text), &settings)
		}
		key := map[string]string{"codex": "mcp_servers", "vscode": "servers"}[c.Name]
		if key == "" {
			key = "mcpServers"
		}
		if entry := settings[key]["easel"]; err != nil || entry["command"] != launch.Command || !reflect.DeepEqual(entry["args"], []any{"serve"}) {
			t.Errorf("%s: %v in %s", c.Name, err, text)
		}
	}
}

const theirJSON = `// Mine.
{
	"big": 12345678901234567890,
	"mcpServers": {
		/* First */ "other": {"command": "x"} // Keep this.
	}
}`

const theirTOML = `# Mine.
model = "m"

[mcp_servers."easel"]
command = "old"
args = [
  "a",
]
startup_timeout_sec = 30

[mcp_servers.easel.env]
SECRET = "s"

# About the other.
[mcp_servers.easel_two]
command = "x"
`

func TestAllElseStaysAsItWas(t *testing.T) {
	for _, saved := range []func(string) string{strings.Clone, func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }} {
		short := &clients.Launch{Command: "/easel", Args: []string{"serve"}}
		added, _ := edit(t, "cursor", saved(theirJSON), short)
		want := strings.Replace(theirJSON, "} // Keep this.\n", "}, // Keep this.\n"+`		"easel": {
			"args": [
				"serve"
			],
			"command": "/easel",
			"env": {}
		}
`, 1)
		if removed, _ := edit(t, "cursor", added, nil); added != saved(want) || removed != saved(theirJSON) {
			t.Errorf("added %q, removed %q", added, removed)
		}

		added, _ = edit(t, "codex", saved(theirTOML), short)
		removed, _ := edit(t, "codex", added, nil)
		const rest = "# Mine.\nmodel = \"m\"\n\n# About the other.\n[mcp_servers.easel_two]\ncommand = \"x\"\n\n"
		if removed != saved(rest) || strings.Contains(added, "old") || !strings.Contains(added, "SECRET") || !strings.Contains(added, "startup_timeout_sec = 30") {
			t.Errorf("added %q, removed %q", added, removed)
		}
	}
}

func TestAFileThatCannotBeEditedSafelyIsRefused(t *testing.T) {
	for _, c := range [][2]string{{"cursor", `{"a": `}, {"cursor", `[]`}, {"cursor", `{"mcpServers": 1}`},
		{"cursor", `{"mcpServers": {}, "mcpServers": {}}`}, {"cursor", `{"mcpServers": {"easel": {}, "easel": {}}}`}, {"codex", `a = `}, {"codex", `mcp_servers = {easel = {command = "x"}}`}} {
		if _, err := edit(t, c[0], c[1], launch); fault.CodeOf(err) != fault.FileDamaged {
			t.Error(c[1], err)
		}
	}
}

func TestInstallingAgainBringsTheEntryUpToDate(t *testing.T) {
	const old = `{"mcpServers": {"easel": {"httpUrl": "http://127.0.0.1:1", "env": {"PATH": "/theirs", "XDG_STATE_HOME": "/old", "OWN": "kept"}}}}`
	text, err := edit(t, "gemini", old, &clients.Launch{Command: "/easel", Env: map[string]string{"PATH": "/new", "XDG_STATE_HOME": "/new"}})
	var settings struct {
		MCPServers struct{ Easel map[string]any }
	}
	want := map[string]any{"command": "/easel", "args": []any{},
		"env": map[string]any{"PATH": "/theirs" + string(filepath.ListSeparator) + "/new", "XDG_STATE_HOME": "/new", "OWN": "kept"}}
	if json.Unmarshal([]byte(text), &settings) != nil || !reflect.DeepEqual(settings.MCPServers.Easel, want) {
		t.Error(text, err)
	}
}

func TestAWriteProtectedFileIsLeftAlone(t *testing.T) {
	file := filepath.Join(t.TempDir(), "settings")
	if err := os.WriteFile(file, []byte("{}"), 0o400); err != nil {
		t.Fatal(err)
	}
	change, err := client("cursor").Plan(file, launch)
	if err == nil {
		_, err = change.Save()
	}
	if after, _ := os.ReadFile(file); fault.CodeOf(err) != fault.IO || string(after) != "{}" {
		t.Errorf("%v, leaving %s", err, after)
	}
}

func checkEdits(t *testing.T, text string) {
	for _, name := range []string{"cursor", "codex"} {
		if added, err := edit(t, name, text, launch); err == nil && !strings.Contains(added, "serve") {
			t.Fatalf("%q became %q", text, added)
		}
	}
}

func TestDamagedSettingsAreEditedOrRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		for _, text := range []string{theirJSON, theirTOML} {
			start := random.IntN(len(text))
			checkEdits(t, text[:start]+text[min(start+random.IntN(20), len(text)):])
		}
	}
}

func FuzzEdits(f *testing.F) {
	f.Add(theirJSON)
	f.Add(theirTOML)
	f.Fuzz(checkEdits)
}
