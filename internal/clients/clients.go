// Package clients registers Easel in the settings of MCP clients, and leaves all else in them as it was.
package clients

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/statefile"
)

// serverName has no underscore, which Gemini CLI would misread.
const serverName = "easel"

// Client is a program that can start Easel.
type Client struct {
	Name, Title string
	// servers is the key of its list of servers.
	servers string
	// path returns where its settings are, given the user's home and config folders.
	path func(home, config string) string
	// fixed is what it needs in an entry besides the command.
	fixed map[string]any
}

// sessionVariables differ from one login to the next, so only their names can be stored.
var sessionVariables = []any{"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"}

// All lists the clients.
var All = []Client{
	{Name: "claude-desktop", Title: "Claude Desktop", servers: "mcpServers", path: claudeDesktop},
	{Name: "claude-code", Title: "Claude Code", servers: "mcpServers", fixed: map[string]any{"type": "stdio"}, path: func(home, _ string) string {
		return filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json")
	}},
	{Name: "codex", Title: "Codex", servers: "mcp_servers", fixed: map[string]any{"env_vars": sessionVariables}, path: func(home, _ string) string {
		return filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex")), "config.toml")
	}},
	{Name: "cursor", Title: "Cursor", servers: "mcpServers", path: func(home, _ string) string { return filepath.Join(home, ".cursor", "mcp.json") }},
	{Name: "vscode", Title: "VS Code", servers: "servers", fixed: map[string]any{"type": "stdio"}, path: func(_, config string) string {
		return filepath.Join(config, "Code", "User", "mcp.json")
	}},
	{Name: "gemini", Title: "Gemini CLI", servers: "mcpServers", path: func(home, _ string) string { return filepath.Join(home, ".gemini", "settings.json") }},
}

// claudeDesktop prefers the folder of the app from the Microsoft Store, which does not read the usual one.
func claudeDesktop(_, config string) string {
	const name = "claude_desktop_config.json"
	packaged, _ := filepath.Glob(filepath.Join(os.Getenv("LocalAppData"), "Packages", "Claude_*", "LocalCache", "Roaming", "Claude"))
	if runtime.GOOS == "windows" && len(packaged) > 0 {
		return filepath.Join(packaged[0], name)
	}
	return filepath.Join(config, "Claude", name)
}

// File returns the client's settings file for this user.
func (c Client) File() (string, error) {
	home, homeErr := os.UserHomeDir()
	config, configErr := os.UserConfigDir()
	if err := cmp.Or(homeErr, configErr); err != nil {
		return "", fault.New(fault.InvalidSettings, "%w", err).WithHint("Name the client's settings with --file.")
	}
	return c.path(home, config), nil
}

// Launch is how a client is to start Easel.
type Launch struct {
	Command string
	Args    []string
	Env     map[string]string
}

// entry returns an entry that starts Easel so, with whatever else the user has put in the old one.
func (c Client) entry(old map[string]any, launch Launch) map[string]any {
	theirs, _ := old["env"].(map[string]any)
	// An entry for HTTP has nothing else that suits a command.
	if old["url"] != nil || old["httpUrl"] != nil {
		old = nil
	}
	entry, env, args := map[string]any{}, map[string]any{}, []any{}
	maps.Copy(entry, c.fixed)
	maps.Copy(entry, old)
	maps.Copy(env, theirs)
	for name, value := range launch.Env {
		if earlier, _ := env[name].(string); name == "PATH" {
			value = extendPath(earlier, value)
		}
		env[name] = value
	}
	for _, arg := range launch.Args {
		args = append(args, arg)
	}
	entry["command"], entry["args"], entry["env"] = launch.Command, args, env
	return entry
}

// extendPath keeps the folders that the user has added, and adds those of programs that were installed since.
func extendPath(earlier, now string) string {
	folders := filepath.SplitList(earlier)
	for _, folder := range filepath.SplitList(now) {
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return strings.Join(folders, string(filepath.ListSeparator))
}

// Change is an edit of a client's settings that has not been saved.
type Change struct {
	File string
	// Entry is nil if Easel is being removed.
	Entry         map[string]any
	before, after []byte
}

// Plan works out how to register Easel in a file, or with no launch how to remove it.
func (c Client) Plan(file string, launch *Launch) (*Change, error) {
	// The file may be a link into a repository of settings.
	if target, err := filepath.EvalSymlinks(file); err == nil {
		file = target
	}
	before, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.From(err)
	}
	change, edit := &Change{File: file, before: before}, editJSON
	if c.Name == "codex" {
		edit = editTOML
	}
	const byteOrderMark = "\ufeff"
	text, marked := bytes.CutPrefix(before, []byte(byteOrderMark))
	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	change.after, err = edit(text, c.servers, newline, func(old map[string]any) map[string]any {
		if launch != nil {
			change.Entry = c.entry(old, *launch)
		}
		return change.Entry
	})
	if err != nil {
		return nil, fault.New(fault.FileDamaged, "%s was left as it is: %w", file, err).WithHint("Correct it, or add Easel to it by hand.")
	}
	if marked {
		change.after = append([]byte(byteOrderMark), change.after...)
	}
	return change, nil
}

// Needed is false if the file is already as it should be.
func (c *Change) Needed() bool { return !bytes.Equal(c.before, c.after) }

// Save returns the name of the backup, if there was a file to keep.
func (c *Change) Save() (backup string, err error) {
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(c.File); err == nil {
		mode = info.Mode().Perm()
	}
	if mode&0o200 == 0 {
		return "", fault.New(fault.IO, "%s is write-protected", c.File).WithHint("Allow writing to it, or add the entry by hand.")
	}
	if now, _ := os.ReadFile(c.File); !bytes.Equal(now, c.before) {
		return "", fault.New(fault.Busy, "%s changed just now", c.File).WithHint("Close the client, and try again.")
	}
	if err = os.MkdirAll(filepath.Dir(c.File), 0o700); err == nil && c.before != nil {
		backup = c.File + time.Now().Format(".2006-01-02-150405.000.backup")
		err = statefile.ReplaceDurably(backup, c.before)
	}
	if err == nil {
		err = cmp.Or(statefile.ReplaceDurably(c.File, c.after), os.Chmod(c.File, mode))
	}
	if err != nil {
		return "", fault.From(err)
	}
	return backup, nil
}
