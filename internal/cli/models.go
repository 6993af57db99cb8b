package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/vision/model"
	"github.com/easel/easel/internal/vision/onnx"
	"github.com/easel/easel/internal/vision/worker"
	"github.com/easel/easel/internal/vision/worker/sam3"
)

func modelsCommand() *cobra.Command {
	models := &cobra.Command{Use: "models", Short: "List, download and check vision models", Args: cobra.NoArgs, RunE: withSettings(listModels)}
	models.AddCommand(
		&cobra.Command{Use: "list", Short: "List the models, and say which are installed", Args: cobra.NoArgs, RunE: models.RunE},
		&cobra.Command{
			Use: "pull NAME...", Short: "Download models, and the runtime if it is missing", Args: cobra.MinimumNArgs(1), RunE: withSettings(pullModels),
			Long: "Download models from their publishers, and the runtime if it is missing. This is Easel's only use of the network. " +
				"HF_ENDPOINT names another hub.",
			Example: "  easel models pull birefnet sam2 clipseg",
		},
		&cobra.Command{Use: "check", Short: "Run each model on a small picture, and say where it ran", Args: cobra.NoArgs, RunE: withSettings(checkModels)},
		&cobra.Command{
			Use: "sam3-worker", Short: "Print the Python worker for SAM 3", Args: cobra.NoArgs, Example: "  easel models sam3-worker > sam3_worker.py",
			RunE: func(cmd *cobra.Command, _ []string) error {
				_, err := io.WriteString(cmd.OutOrStdout(), sam3.Script)
				return err
			},
		},
	)
	return models
}

func withSettings(run func(cmd *cobra.Command, settings config.Settings, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		settings, err := config.Load(cmd.Flags())
		if err != nil {
			return fault.From(err)
		}
		return run(cmd, settings, args)
	}
}

func listModels(cmd *cobra.Command, settings config.Settings, _ []string) error {
	store := model.NewStore(settings)
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tPURPOSE\tMB\tLICENCE\tINSTALLED")
	for _, p := range model.Catalog() {
		where, err := store.Locate(p)
		if fault.CodeOf(err) == fault.ModelUnavailable {
			where = "no: easel models pull " + p.Name
		} else if err != nil {
			where = "no: " + fault.From(err).Message
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\n", p.Name, p.Purpose, p.MB, p.License, where)
	}
	if settings.Vision.Worker != nil {
		fmt.Fprintln(table, "None of these is used while the settings name a vision_worker.")
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return onnx.Supported()
}

func pullModels(cmd *cobra.Command, settings config.Settings, names []string) error {
	if err := onnx.Supported(); err != nil {
		return err
	}
	var known []string
	for _, p := range model.Catalog() {
		known = append(known, p.Name)
	}
	for i, name := range names {
		if names[i] = strings.ToLower(name); !slices.Contains(known, names[i]) {
			return fault.New(fault.NotFound, "no model is named %q", name).WithHint("Choose from %s.", strings.Join(known, ", ")).Suggest(name, known)
		}
	}
	store, from := model.NewStore(settings), model.Publishers()
	if _, err := store.Runtime(); fault.CodeOf(err) == fault.ModelUnavailable {
		names = append(names, model.RuntimeName)
	}
	bar := newProgressBar(cmd.ErrOrStderr())
	var shown int64
	from.Progress = func(name string, done, total int64) {
		if step := done >> 18; step != shown {
			shown = step
			bar.show(job.Progress{Percent: 100 * float64(done) / float64(max(total, done)), Message: fmt.Sprintf("%d MB of %s", done/1e6, name)})
		}
	}
	for _, p := range model.Catalog() {
		if !slices.Contains(names, p.Name) {
			continue
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s %s. About %d MB. Licence: %s, at %s\n", p.Name, p.Purpose, p.MB, p.License, p.Home)
		err := store.Pull(cmd.Context(), from, p)
		if bar.clear(); err != nil {
			return err
		}
		against := "the hashes that the hub states"
		if p.Name == model.RuntimeName {
			against = "the SHA-256 that Easel knows"
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Checked against %s, and installed in %s\n", against, store.Folder(p))
	}
	return nil
}

func checkModels(cmd *cobra.Command, settings config.Settings, _ []string) error {
	client := worker.New(settings)
	defer client.Close()
	err := client.Check(cmd.Context())
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, part := range client.Probe(cmd.Context()) {
		fmt.Fprintf(table, "%s\t%s\n", part.Name, part.Detail)
	}
	table.Flush()
	return err
}
