package test

import (
	"os"
	"strings"
	"testing"
)

func TestAnInstalledEntryStartsEaselFromAnywhere(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	check(t, os.Mkdir(u.path("My Art"), 0o700))
	u.env = append(u.env, "EASEL_STATE=state")
	install := []string{"install", "cursor", "--file", "mcp.json", "--workspace", "My Art", "--allow", "read"}
	if u.run(binary, append(install, "--dry-run")...); len(u.files()) != 1 {
		t.Fatal("a dry run made", u.files())
	}
	u.run(binary, install...)
	entry := parse[map[string]map[string]struct {
		Command string
		Args    []string
	}](t, string(readFile(t, u.path("mcp.json"))))["mcpServers"]["easel"]
	status := parse[struct {
		Workspaces, Allow []string
		State             string
	}](t, newUser(t).run(entry.Command, append([]string{"call", "status"}, entry.Args[1:]...)...))
	if status.Workspaces[0] != u.path("My Art") || len(status.Allow) != 1 || status.State != u.path("state") {
		t.Error(status)
	}
}

func TestInstallWritesNothingThatCouldNotStart(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for _, wrong := range [][]string{{"--workspace", "Pictuers"}, {"--toolsets", "edti"}} {
		if o := u.easel(append([]string{"install", "cursor", "--file", "mcp.json"}, wrong...)...); o.status != 1 || !strings.Contains(o.stderr, wrong[1]) || u.files() != nil {
			t.Error(o, u.files())
		}
	}
}

func TestInstallFromTheHomeFolder(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.env = append(u.env, "HOME="+u.dir, "USERPROFILE="+u.dir)
	if shown := u.run(binary, "install", "codex", "--dry-run"); u.files() != nil || !strings.Contains(shown, "[mcp_servers.easel]") {
		t.Fatalf("a dry run made %q, and showed %s", u.files(), shown)
	}
	check(t, os.WriteFile(u.path("mcp.json"), []byte(`{"mcpServers": {"easel": {"args": ["--allow=read"], "env": {"KEY": "hush"}}}}`), 0o600))
	shown := u.run(binary, "install", "cursor", "--file=~/mcp.json")
	if strings.Contains(shown, "hush") || !strings.Contains(shown, "--allow=read") || !strings.Contains(shown, u.path("Easel")) {
		t.Error("it should say what it replaced, and with what, but no secret:", shown)
	}
}
