package cli

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/easel/easel/internal/app"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/core"
)

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Show the settings in use and what is available", Args: cobra.NoArgs,
		RunE: withApp(func(cmd *cobra.Command, easel *app.App, _ []string) error {
			result, err := easel.Execute(cmd.Context(), command.Request{Tool: "status"})
			if err != nil {
				return err
			}
			status, limits := result.Value.(core.Status), easel.Settings.Limits
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			fmt.Fprintf(table, "Easel\t%s on %s\n", status.Version, status.Platform)
			fmt.Fprintf(table, "Settings file\t%s\n", cmp.Or(status.SettingsFile, "none"))
			fmt.Fprintf(table, "Workspace\t%s\n", strings.Join(status.Workspaces, "\n\t"))
			fmt.Fprintf(table, "State\t%s\n", status.State)
			fmt.Fprintf(table, "Allowed\t%s\n", strings.Trim(fmt.Sprint(status.Allow), "[]"))
			fmt.Fprintf(table, "Toolsets\t%s\n", strings.Join(status.Toolsets, " "))
			fmt.Fprintf(table, "Limits\t%d megapixels, %d px a side, %d MB of pixels, %d layers\n", limits.Megapixels, limits.Side, limits.MemoryMB, limits.Layers)
			for _, h := range status.Hosts {
				state := "unavailable"
				if h.Available {
					state = fmt.Sprintf("ready, %d open", h.Documents)
				}
				fmt.Fprintf(table, "Host %s\t%s: %s\n", h.Host, state, h.Detail)
				if h.Hint != "" {
					fmt.Fprintf(table, "\t%s\n", h.Hint)
				}
			}
			for _, part := range append(status.Parts, status.Extensions...) {
				state := "unavailable"
				if part.Available {
					state = "ready"
				}
				fmt.Fprintf(table, "%s %s\t%s: %s\n", part.Kind, part.Name, state, part.Detail)
				if part.Hint != "" {
					fmt.Fprintf(table, "\t%s\n", part.Hint)
				}
			}
			return table.Flush()
		}),
	}
}
