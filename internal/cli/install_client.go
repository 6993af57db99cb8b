package cli

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/easel/easel/internal/clients"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/workspace/userpath"
)

type clientInstall struct {
	clients.Client
	file                 string
	dryRun, remove, view bool
}

func installClientCommands() (commands []*cobra.Command) {
	for _, client := range clients.All {
		install := &clientInstall{Client: client}
		cmd := &cobra.Command{
			Use: client.Name, Short: "Register Easel with " + client.Title, Args: cobra.NoArgs,
			Long: "Register Easel with " + client.Title + ", with the workspace and the other flags and variables that this command has. " +
				"The rest of its settings stay as they are, and a backup is made.",
			RunE: func(cmd *cobra.Command, _ []string) error { return install.run(cmd) },
		}
		cmd.Flags().StringVar(&install.file, "file", "", "the client's settings `FILE`, such as a project's (default: the user's)")
		cmd.Flags().BoolVar(&install.dryRun, "dry-run", false, "only show what would be written")
		cmd.Flags().BoolVar(&install.remove, "remove", false, "take Easel out again")
		cmd.Flags().BoolVar(&install.view, "view", false, "have it serve the live page too")
		commands = append(commands, cmd)
	}
	return commands
}

func (i *clientInstall) run(cmd *cobra.Command) (err error) {
	if i.file == "" {
		i.file, err = i.File()
	} else {
		i.file, err = userpath.Expand(i.file)
	}
	var launch *clients.Launch
	if err == nil && !i.remove {
		launch, err = i.launch(cmd)
	}
	if err != nil {
		return fault.From(err)
	}
	out := cmd.OutOrStdout()
	err = i.edit(out, launch)
	if launch != nil && (i.dryRun || err != nil) {
		fmt.Fprintf(out, "Easel's entry is:\n\n%s\n", i.Sample(*launch))
	}
	return err
}

// edit prints none of the entry's variables, since the user may have put secrets among them.
func (i *clientInstall) edit(out io.Writer, launch *clients.Launch) error {
	change, err := i.Plan(i.file, launch)
	if err != nil {
		return err
	}
	switch {
	case !change.Needed():
		fmt.Fprintf(out, "%s needs no change.\n", change.File)
	case i.dryRun:
		fmt.Fprintf(out, "%s would be changed.\n", change.File)
	default:
		backup, err := change.Save()
		if err != nil {
			return err
		}
		if fmt.Fprintf(out, "Wrote %s. Restart %s.\n", change.File, i.Title); backup != "" {
			fmt.Fprintf(out, "The earlier file is %s.\n", backup)
		} else {
			fmt.Fprintf(out, "There was no such file before. If %s keeps its settings elsewhere, name them with --file.\n", i.Title)
		}
	}
	if launch == nil {
		return nil
	}
	fmt.Fprintf(out, "The command is: %s\n", readable(append([]string{launch.Command}, launch.Args...)))
	if change.Replaces != nil {
		fmt.Fprintf(out, "In place of:    %s\n", readable(change.Replaces))
	}
	if i.NeedsTrust {
		fmt.Fprintf(out, "%s starts servers only in a folder that you have told it to trust.\n", i.Title)
	}
	return nil
}

func readable(words []string) (line string) {
	for _, word := range words {
		if strings.Contains(word, " ") {
			word = `"` + word + `"`
		}
		line += " " + word
	}
	return line[1:]
}

// launch spells everything out, since a client starts Easel in another directory and with few variables.
func (i *clientInstall) launch(cmd *cobra.Command) (*clients.Launch, error) {
	settings, err := config.Inspect(cmd.Flags())
	if err != nil {
		return nil, err
	}
	// A client would show a wrong setting only as a lost connection. A dry run must not make the default workspace.
	if !i.dryRun || !settings.NewWorkspace {
		trial, err := start(cmd)
		if err != nil {
			return nil, err
		}
		trial.Close()
	}
	launch := &clients.Launch{Args: []string{"serve"}, Env: map[string]string{}}
	if launch.Command, err = lastingPath(); err != nil {
		return nil, err
	}
	if i.view {
		launch.Args = append(launch.Args, "--view")
	}
	for _, dir := range settings.Workspaces {
		launch.Args = append(launch.Args, "--workspace="+dir)
	}
	flags, err := config.AsFlags(cmd.Flags())
	launch.Args = append(launch.Args, flags...)
	for _, name := range []string{"PATH", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "GIMP3_DIRECTORY", "CARGO_HOME"} {
		if value := os.Getenv(name); value != "" {
			launch.Env[name] = value
		}
	}
	return launch, err
}

// lastingPath prefers the name that Easel was started by, since a package manager's link outlives the version behind it.
func lastingPath() (string, error) {
	path, err := exec.LookPath(os.Args[0])
	if err != nil {
		path, err = os.Executable()
	}
	if err != nil {
		return "", err
	}
	if madeByGoRun(path) {
		return "", fault.New(fault.InvalidState, "go run made this program, and will delete it").WithHint("Run go install ./cmd/easel, and then that easel.")
	}
	return filepath.Abs(path)
}

// madeByGoRun knows go run's two places: a temporary folder, and from the second time on, the build cache.
func madeByGoRun(path string) bool {
	return regexp.MustCompile(`/(go-build\d+/b\d+/exe|[0-9a-f]{64}-d)/[^/]+$`).MatchString(filepath.ToSlash(path))
}
