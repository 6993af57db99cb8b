package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/easel/easel/internal/app"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/workflow"
)

type runFlags struct {
	set           []string
	shard         string
	dryRun, again bool
}

func runCommand() *cobra.Command {
	var flags runFlags
	run := &cobra.Command{
		Use: "run WORKFLOW [FILE...]", Short: "Run a workflow, once or on each of many files", Args: cobra.MinimumNArgs(1),
		Long: "Run a workflow, and print a result for each file as JSON. A FILE may be a folder or a pattern. Running it again " +
			"skips the files that are finished. easel call workflow_list lists the workflows and their parameters.",
		Example: "  easel run web-export photos --set sizes=1600,800\n  easel run watermark 'photos/**/*.jpg' --set 'text=© Studio'",
		RunE: withApp(func(cmd *cobra.Command, easel *app.App, args []string) error {
			arguments, err := flags.arguments(easel.Settings.Workspaces[0], args)
			if err != nil {
				return err
			}
			bar := newProgressBar(cmd.ErrOrStderr())
			result, err := easel.Execute(cmd.Context(), command.Request{Tool: "workflow_run", Arguments: command.JSON(arguments), Watch: bar.show})
			if bar.clear(); err != nil {
				return err
			}
			report, many := result.Value.(workflow.Report)
			if !many {
				fmt.Fprintf(cmd.OutOrStdout(), "%s\n", command.JSON(result.Value))
				return nil
			}
			report.Files = report.All
			fmt.Fprintf(cmd.OutOrStdout(), "%s\n", command.JSON(report))
			return summarize(cmd.ErrOrStderr(), report)
		}),
	}
	run.Flags().StringArrayVar(&flags.set, "set", nil, "a parameter, as `NAME=VALUE`; repeatable")
	run.Flags().StringVar(&flags.shard, "shard", "", "do only share `I/N` of the files, counted from 1")
	run.Flags().BoolVar(&flags.dryRun, "dry-run", false, "check everything, and say what would be done")
	run.Flags().BoolVar(&flags.again, "again", false, "redo finished files too")
	return run
}

func (f runFlags) arguments(workspace string, args []string) (command.Arguments, error) {
	params := command.Arguments{}
	for _, pair := range f.set {
		name, value, ok := strings.Cut(pair, "=")
		if name = strings.TrimSpace(name); !ok || params[name] != nil {
			return nil, fault.New(fault.InvalidArgument, "--set %s has no value, or is given twice", name).
				WithHint(`Give each parameter once, like --set quality=80, --set sizes=800,400 or --set 'names=["a","b"]'.`)
		}
		params[name] = value
	}
	for i := range args {
		if i == 0 && filepath.Ext(args[0]) == "" {
			continue
		}
		var err error
		if args[i], err = asTyped(workspace, args[i]); err != nil {
			return nil, err
		}
	}
	arguments := command.Arguments{"workflow": args[0], "params": params, "dry_run": f.dryRun, "again": f.again}
	if len(args) > 1 {
		arguments["files"] = args[1:]
	}
	if f.shard != "" {
		arguments["shard"] = f.shard
	}
	return arguments, nil
}

// asTyped finds a relative path in the working directory too, since that is where a shell expands its patterns.
func asTyped(workspace, path string) (string, error) {
	if absolute, err := filepath.Abs(path); err == nil && strings.Contains(path, "*") && strings.HasPrefix(absolute, workspace+string(filepath.Separator)) {
		return absolute, nil
	}
	here, err := os.Stat(path)
	if err != nil || filepath.IsAbs(path) {
		return path, nil
	}
	if there, err := os.Stat(filepath.Join(workspace, path)); err == nil && !os.SameFile(here, there) {
		return "", fault.New(fault.Ambiguous, "%s is both in the working directory and in the workspace %s", path, workspace).WithHint("Give its full path.")
	}
	return filepath.Abs(path)
}

func summarize(w io.Writer, report workflow.Report) error {
	var hints []string
	for _, outcome := range report.All {
		if outcome.Error == nil {
			continue
		}
		fmt.Fprintf(w, "%s: %s\n", outcome.File, outcome.Error.Message)
		if !slices.Contains(hints, outcome.Error.Hint) {
			hints = append(hints, outcome.Error.Hint)
		}
	}
	for _, note := range append(hints, report.Notes...) {
		fmt.Fprintln(w, note)
	}
	if report.Planned > 0 {
		fmt.Fprintf(w, "%d to do, ", report.Planned)
	}
	fmt.Fprintf(w, "%d done, %d already done, %d failed\n", report.Done, report.Skipped, report.Failed)
	if report.Failed > 0 {
		return errReported
	}
	return nil
}
