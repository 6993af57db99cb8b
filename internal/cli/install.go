package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/launch"
	"github.com/easel/easel/internal/gimp/plugin"
)

func installCommand() *cobra.Command {
	install := &cobra.Command{
		Use: "install WHAT", Short: "Register Easel with an MCP client, or install a plug-in",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			var known []string
			for _, what := range cmd.Commands() {
				known = append(known, what.Name())
			}
			return fault.New(fault.NotFound, "Easel cannot be installed in %q", args[0]).WithHint("Choose from %s.", strings.Join(known, ", "))
		},
	}
	install.AddCommand(&cobra.Command{
		Use: "gimp", Short: "Install the plug-in through which Easel works in your open GIMP window", Args: cobra.NoArgs,
		Long: "Install or update Easel's plug-in in each of your GIMP 3 profiles, or in the one given to --gimp-profile. " +
			"To remove it, delete the folder that is printed.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := installGIMP(cmd); err != nil {
				return fault.From(err)
			}
			return nil
		},
	})
	install.AddCommand(installPhotoshopCommand())
	install.AddCommand(installClientCommands()...)
	return install
}

func installGIMP(cmd *cobra.Command) error {
	settings, err := config.Load(cmd.Flags())
	if err != nil {
		return err
	}
	profiles, err := launch.New(settings.State, settings.GIMP).UsedProfiles(cmd.Context())
	if err != nil {
		return err
	}
	for _, profile := range profiles {
		done := "Up to date:"
		if !plugin.Installed(profile) {
			done = "Installed:"
		}
		if err := plugin.Install(profile); err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), done, plugin.Folder(profile))
	}
	fmt.Fprintln(cmd.OutOrStdout(), "The plug-in starts with GIMP, so restart GIMP if it is open.")
	return nil
}
