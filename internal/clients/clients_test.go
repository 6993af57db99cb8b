package clients_test

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/easel/easel/internal/clients"
	"github.com/easel/easel/internal/fault"
)

var launch = &clients.Launch{Command: `C:\Art & "Co"\画's\easel`, Args: []string{"serve"}, Env: map[string]string{"XDG_DATA_HOME": "/bin"}}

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
command = "old" # Why.
args = [
  "a",
]
startup_timeout_sec = 30

[mcp_servers.easel.env]
SECRET = "s"

# About the other.
[mcp_servers.easel_two]
command = "x"

[projects."/home/画 家/art"]
notes = """
[mcp_servers.easel]
"""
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
		want = strings.NewReplacer(`"old" # Why.`, `'/easel' # Why.`, "[\n  \"a\",\n]", "['serve']",
			"= 30\n", "= 30\nenv_vars = ['DISPLAY', 'WAYLAND_DISPLAY', 'XAUTHORITY', 'DBUS_SESSION_BUS_ADDRESS', 'XDG_RUNTIME_DIR']\n").Replace(theirTOML)
		_, below, _ := strings.Cut(theirTOML, "SECRET = \"s\"\n")
		rest := "# Mine.\nmodel = \"m\"\n" + below
		if added != saved(want) || removed != saved(rest) {
			t.Errorf("added %q, removed %q", added, removed)
		}
	}
}

func TestRemovingGivesBackTheSameText(t *testing.T) {
	for _, c := range [][2]string{
		{"vscode", "{\n  \"servers\": {\n    \"a\": {},\n  },\n}\n"},
		{"codex", "model = 'm'\n\n[mcp_servers]\na = {command = 'x'} # Mine.\n"},
		{"codex", "mcp_servers.a.command = 'x'\n"},
		{"codex", "mcp_servers = {a = {command = 'x'}} # Mine.\n"},
	} {
		added, err := edit(t, c[0], c[1], launch)
		if removed, _ := edit(t, c[0], added, nil); removed != c[1] || !strings.Contains(added, "serve") {
			t.Errorf("%q became %q, and then %q: %v", c[1], added, removed, err)
		}
	}
}

func TestWhatTheUserWroteStaysHoweverItIsLaidOut(t *testing.T) {
	for _, c := range [][2]string{
		{"vscode", "// kept"},
		{"cursor", `{"mcpServers": null, "a": "kept"}`},
		{"cursor", "{\"mcpServers\": {\"easel\": {\n// kept\n\"command\": \"old\"}}}"},
		{"codex", "[mcp_servers]\neasel = {command = 'old', env = {A = 'kept'}}"},
		{"codex", "[mcp_servers]\neasel.command = 'old'\neasel.env.A = 'kept'\nother.command = 'x'"},
		{"codex", "[mcp_servers.easel.env]\nA = 'kept'"},
		{"codex", "[mcp_servers.easel]\nurl = 'old'\n[mcp_servers.easel.http_headers]\nA = 'old'\n[\"画\"]\nA = [\n['kept'],\n]"},
	} {
		if added, err := edit(t, c[0], c[1], launch); !strings.Contains(added, "kept") || !strings.Contains(added, "/bin") || strings.Contains(added, "old") {
			t.Errorf("%q became %q: %v", c[1], added, err)
		}
	}
}

func TestStrictJSONStaysStrict(t *testing.T) {
	if removed, err := edit(t, "claude-desktop", "{\"mcpServers\":\n{ \"a\": {}\n, \"easel\": {}\n}}", nil); !json.Valid([]byte(removed)) {
		t.Error(removed, err)
	}
}

func TestLinksStayAndTheBackupIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege there, and files have no mode")
	}
	dotfiles, file := t.TempDir(), filepath.Join(t.TempDir(), "mcp.json")
	target, second := filepath.Join(dotfiles, "not made yet"), filepath.Join(dotfiles, "second name")
	must(t, os.Symlink(target, file))
	save(t, file, launch)
	must(t, errors.Join(os.Link(target, second), os.Chmod(target, 0o644)))
	backup, err := os.Stat(save(t, file, nil))
	must(t, err)
	there, _ := os.ReadDir(dotfiles)
	if text, _ := os.ReadFile(second); !json.Valid(text) || strings.Contains(string(text), "easel") || len(there) != 2 || backup.Mode() != 0o600 {
		t.Error(string(text), there, backup.Mode())
	}
}

func TestTheFileIsReplacedInOneStep(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "mcp.json")
	must(t, os.WriteFile(file, []byte("{}"), 0o600))
	identity := func() os.FileInfo {
		opened, err := os.Open(file)
		must(t, err)
		defer opened.Close()
		info, err := opened.Stat()
		must(t, err)
		return info
	}
	before := identity()
	save(t, file, launch)
	if left, _ := os.ReadDir(dir); os.SameFile(before, identity()) || len(left) != 2 {
		t.Error("it was written in place, or more than a backup lies beside it:", left)
	}
}

func save(t *testing.T, file string, launch *clients.Launch) (backup string) {
	t.Helper()
	change, err := client("cursor").Plan(file, launch)
	must(t, err)
	backup, err = change.Save()
	must(t, err)
	return backup
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAFileThatCannotBeEditedSafelyIsRefused(t *testing.T) {
	for _, c := range [][2]string{{"cursor", `{"a": `}, {"cursor", `[]`}, {"cursor", `{"mcpServers": 1}`},
		{"cursor", `{"mcpServers": {}, "mcpServers": {}}`}, {"cursor", `{"mcpServers": {"easel": {}, "easel": {}}}`},
		{"codex", `a = `}, {"codex", `[[mcp_servers]]`}, {"cursor", "\xff\xfe{\x00}\x00"}} {
		if _, err := edit(t, c[0], c[1], launch); fault.CodeOf(err) != fault.FileDamaged {
			t.Error(c[1], err)
		}
	}
}

func TestInstallingAgainBringsTheEntryUpToDate(t *testing.T) {
	const old = `{"mcpServers": {"easel": {"httpUrl": "http://127.0.0.1:1", "env": {"PATH": "/theirs", "XDG_STATE_HOME": "/old", "OWN": "kept"}}}}`
	t.Setenv("XAUTHORITY", "/run/this-login")
	programs, and := t.TempDir(), string(filepath.ListSeparator)
	text, err := edit(t, "gemini", old, &clients.Launch{Command: "/easel", Env: map[string]string{"PATH": programs + and + ".", "XDG_STATE_HOME": "/new"}})
	var settings struct {
		MCPServers struct{ Easel map[string]any }
	}
	want := map[string]any{"command": "/easel", "args": []any{},
		"env": map[string]any{"PATH": "/theirs" + and + programs, "XDG_STATE_HOME": "/new", "OWN": "kept", "XAUTHORITY": "$XAUTHORITY"}}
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
