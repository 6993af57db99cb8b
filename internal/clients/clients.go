// Package clients registers Easel in the settings of MCP clients, and leaves all else in them as it was.
package clients

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/easel/easel/internal/fault"
)

// serverName has no underscore, which Gemini CLI would misread.
const serverName = "easel"

// Client is a program that can start Easel.
type Client struct {
	Name, Title string
	// NeedsTrust is true if it starts no server in a folder that the user has not told it to trust.
	NeedsTrust bool
	syntax     syntax
	// servers is the key of its list of servers.
	servers string
	// path returns where its settings are, given the user's home and config folders.
	path func(home, config string) string
	// fixed is what it needs in an entry besides the command.
	fixed table
	// withheld are the session's variables that it takes for secrets, and passes on only if the entry refers to them.
	withheld []string
}

// sessionVariables differ from one login to the next, so only their names can be stored.
var sessionVariables = []any{"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"}

// All lists the clients.
var All = []Client{
	{Name: "claude-desktop", Title: "Claude Desktop", syntax: jsonSyntax{}, servers: "mcpServers", path: claudeDesktop},
	{
		Name: "claude-code", Title: "Claude Code", NeedsTrust: true, syntax: jsonSyntax{}, servers: "mcpServers", fixed: table{"type": "stdio"},
		path: func(home, _ string) string {
			return filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json")
		},
	},
	{
		Name: "codex", Title: "Codex", syntax: tomlSyntax{}, servers: "mcp_servers", fixed: table{"env_vars": sessionVariables},
		path: func(home, _ string) string {
			return filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex")), "config.toml")
		},
	},
	{
		Name: "cursor", Title: "Cursor", syntax: jsonSyntax{}, servers: "mcpServers",
		path: func(home, _ string) string { return filepath.Join(home, ".cursor", "mcp.json") },
	},
	{
		Name: "vscode", Title: "VS Code", syntax: jsonSyntax{}, servers: "servers", fixed: table{"type": "stdio"},
		path: func(_, config string) string { return filepath.Join(config, "Code", "User", "mcp.json") },
	},
	{
		Name: "gemini", Title: "Gemini CLI", NeedsTrust: true, syntax: jsonSyntax{}, servers: "mcpServers", withheld: []string{"XAUTHORITY"},
		path: func(home, _ string) string {
			return filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini", "settings.json")
		},
	},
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
func (c Client) entry(old table, launch Launch) table {
	theirs, _ := old["env"].(table)
	// An entry for HTTP has nothing else that suits a command.
	if old["url"] != nil || old["httpUrl"] != nil {
		old = nil
	}
	entry, env, args := table{}, table{}, []any{}
	maps.Copy(entry, c.fixed)
	maps.Copy(entry, old)
	for _, name := range c.withheld {
		if os.Getenv(name) != "" {
			env[name] = "$" + name
		}
	}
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
		// A relative one would mean another folder wherever the client is started.
		if filepath.IsAbs(folder) && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return strings.Join(folders, string(filepath.ListSeparator))
}
