package cli

import (
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/easel/easel/internal/app"
	"github.com/easel/easel/internal/demo"
	"github.com/easel/easel/internal/fault"
)

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use: "demo [PHOTO]", Short: "Edit a picture through a real MCP client", Args: cobra.MaximumNArgs(1),
		Long: "Start easel serve, connect to it as an agent would, and edit PHOTO, or else a generated landscape. PHOTO may " +
			"lie anywhere and is never changed. The results go to new files in the workspace's easel-out folder.",
		// Starting Easel here too makes a wrong setting the same error as in any other command.
		RunE: withApp(func(cmd *cobra.Command, easel *app.App, args []string) error {
			program, err := os.Executable()
			if err != nil {
				return fault.From(err)
			}
			d := demo.Demo{
				Program: program, Flags: givenFlags(cmd.Flags(), "workspace"), Workspaces: easel.Settings.Workspaces,
				Version: app.Version(), Out: cmd.OutOrStdout(), Log: cmd.ErrOrStderr(),
			}
			if len(args) == 0 {
				err = d.EditLandscape(cmd.Context())
			} else {
				err = d.EditPhoto(cmd.Context(), args[0])
			}
			if err != nil {
				return fault.From(err)
			}
			return nil
		}),
	}
}

// givenFlags returns the flags on the command line, but for one, as arguments for another process.
func givenFlags(flags *pflag.FlagSet, except string) (args []string) {
	flags.Visit(func(flag *pflag.Flag) {
		if flag.Name == except {
			return
		}
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			args = append(args, "--"+flag.Name+"="+value)
		}
	})
	return args
}
