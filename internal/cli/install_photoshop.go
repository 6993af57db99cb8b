package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/photoshop/bridge"
	"github.com/easel/easel/internal/photoshop/plugin"
	"github.com/easel/easel/internal/statefile"
)

type photoshopInstall struct {
	renew, off bool
	installer  string
}

func installPhotoshopCommand() *cobra.Command {
	var install photoshopInstall
	cmd := &cobra.Command{
		Use: "photoshop", Short: "Install and pair the plug-in through which Easel works in Photoshop", Args: cobra.NoArgs,
		Long: "Write Easel's plug-in as a .ccx, install it if Creative Cloud's installer is found, and print the code that pairs " +
			"it with Easel. Running it again updates the plug-in and prints the same code. Until it has been run, Easel opens no port.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := install.run(cmd); err != nil {
				return fault.From(err)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&install.renew, "renew", false, "make a new pairing code, so that the old one no longer works")
	cmd.Flags().BoolVar(&install.off, "off", false, "forget the pairing code, so that Easel opens no port")
	cmd.Flags().StringVar(&install.installer, "installer", "", "Adobe's UnifiedPluginInstallerAgent `PROGRAM` (default: found in the usual place)")
	cmd.MarkFlagsMutuallyExclusive("off", "renew")
	return cmd
}

func (p photoshopInstall) run(cmd *cobra.Command) error {
	settings, err := config.Load(cmd.Flags())
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if p.off {
		if err := bridge.Unpair(settings.State); err != nil {
			return err
		}
		fmt.Fprintln(out, "Easel no longer connects to Photoshop. Remove the plug-in in Creative Cloud, under Manage Plugins.")
		return nil
	}
	ccx, err := writePackage(bridge.Folder(settings.State))
	if err != nil {
		return err
	}
	code, err := bridge.Pair(settings.State, settings.Photoshop.Ports, p.renew)
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "Wrote", ccx)
	const byHand = "Double-click that file to install it with Creative Cloud, which will warn that it is not from Adobe's marketplace."
	said := "Adobe's plug-in installer was not found. " + byHand
	if installer := cmp.Or(p.installer, plugin.FindInstaller()); installer != "" {
		said, err = plugin.Install(cmd.Context(), installer, ccx)
		said = "Adobe's installer says: " + cmp.Or(said, "nothing")
	}
	fmt.Fprintf(out, "%s\n\nIn Photoshop, open Plugins > Easel and enter this pairing code. Keep it private.\n\n    %s\n\n", said, code)
	fmt.Fprintln(out, "This plug-in has not been run against a real Photoshop. To check it with yours: easel selftest --host photoshop")
	if err != nil {
		return fault.From(err).WithHint("%s", byHand)
	}
	return nil
}

func writePackage(folder string) (path string, err error) {
	packed, err := plugin.Package()
	if err == nil {
		err = os.MkdirAll(folder, 0o700)
	}
	if err != nil {
		return "", err
	}
	path = filepath.Join(folder, "Easel.ccx")
	return path, statefile.ReplaceUnlocked(path, packed)
}
