package cli

import (
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/easel/easel/internal/app"
)

func toolsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "tools [TOOL]", Short: "List the tools, or describe one's arguments", Args: cobra.MaximumNArgs(1),
		RunE: withApp(func(cmd *cobra.Command, easel *app.App, args []string) error {
			if len(args) == 1 {
				tool, err := easel.Find(args[0])
				if err == nil {
					fmt.Fprint(cmd.OutOrStdout(), tool.Reference())
				}
				return err
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, tool := range easel.Tools() {
				fmt.Fprintf(table, "%s\t%s\t%s\n", tool.Name, tool.Level, tool.Title)
			}
			return table.Flush()
		}),
	}
}
