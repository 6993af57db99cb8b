package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/easel/easel/internal/app"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/core"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host/hosttest"
	"github.com/easel/easel/internal/workspace"
)

func selftestCommand() *cobra.Command {
	var name, only string
	cmd := &cobra.Command{
		Use: "selftest --host HOST", Short: "Run the conformance suite against a host, and write a report", Args: cobra.NoArgs,
		Long: "Check that a host edits as Easel promises, in scratch documents that are closed afterwards. Your documents are " +
			"not touched, but leave the app alone while it runs. The report goes to the workspace's easel-out folder, and " +
			"holds no personal paths. The exit status is 1 if a case fails or the run is cut short.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			report, err := selftest(cmd, name, only)
			switch {
			case err != nil:
				return fault.From(err)
			case report.count(failed) > 0:
				return errReported
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&name, "host", "", "the `HOST` to check: canvas, gimp, gimp_headless or photoshop")
	cmd.Flags().StringVar(&only, "only", "", "run only the cases whose names have this `TEXT`")
	return cmd
}

func hostUnderTest(name string) (hosttest.Host, error) {
	var names []string
	for _, h := range []hosttest.Host{{Name: "canvas"}, hosttest.GIMP("gimp"), hosttest.GIMP("gimp_headless"), hosttest.Photoshop()} {
		if names = append(names, h.Name); strings.EqualFold(h.Name, name) {
			return h, nil
		}
	}
	return hosttest.Host{}, fault.New(fault.InvalidArgument, "%q is not a host", name).
		WithHint("Give --host one of %s.", strings.Join(names, ", ")).Suggest(name, names)
}

// selftest writes its report even if the host goes away or the user interrupts, and then returns why.
func selftest(cmd *cobra.Command, name, only string) (*selftestReport, error) {
	host, err := hostUnderTest(name)
	if err != nil {
		return nil, err
	}
	report := newSelftestReport(host, only)
	if len(report.cases) == 0 {
		return nil, fault.New(fault.InvalidArgument, "no case has %q in its name", only).WithHint("Give --only a part of a name in an earlier report.")
	}
	settings, err := config.Load(cmd.Flags())
	if err != nil {
		return nil, err
	}
	files, err := workspace.Open(settings.Workspaces, settings.State, settings.Private()...)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	path, err := files.Output("selftest-"+host.Name, "txt")
	if err != nil {
		return nil, err
	}
	client, err := newScratchClient(settings, host.Name)
	if err != nil {
		return nil, err
	}
	defer client.close()

	stopped := report.run(cmd.Context(), client, cmd.OutOrStdout())
	report.app = client.describe(host.Name)
	text := withoutPaths(report.String(), client.folder, settings.State)
	_, change, err := files.Write(context.WithoutCancel(cmd.Context()), path, workspace.WriteOptions{}, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "\n%s\nReport: %s\n", report.summary(), path)
	return report, cmp.Or(change.Keep(), stopped)
}

// scratchClient is a hosttest.Client on an Easel that can reach no file of the user's.
type scratchClient struct {
	easel  *app.App
	folder string
	// gone is why the host cannot be reached, once a call has found so.
	gone error
}

func newScratchClient(settings config.Settings, host string) (*scratchClient, error) {
	folder, err := os.MkdirTemp("", "easel-selftest-")
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	if err != nil {
		return nil, err
	}
	c := &scratchClient{folder: folder}
	settings.Workspaces, settings.Toolsets, settings.Limits = []string{c.Workspace()}, nil, config.DefaultLimits()
	settings.Allow = []config.Level{config.Read, config.Edit, config.External}
	// These hosts keep the user's documents in the state folder. The others need it to reach the user's app.
	if host == "canvas" || host == "gimp_headless" {
		settings.State = filepath.Join(folder, "state")
	}
	if err = os.Mkdir(c.Workspace(), 0o700); err == nil {
		c.easel, err = app.New(settings)
	}
	if err != nil {
		os.RemoveAll(folder)
		return nil, err
	}
	return c, nil
}

func (c *scratchClient) close() {
	c.easel.Close()
	os.RemoveAll(c.folder)
}

func (c *scratchClient) Workspace() string { return filepath.Join(c.folder, "work") }

// Call is not cancelled by an interrupt, so that the running case can close its documents.
func (c *scratchClient) Call(tool string, args []byte) (result []byte, images [][]byte, err error) {
	answer, err := c.easel.Execute(context.Background(), command.Request{Tool: tool, Arguments: args})
	switch fault.CodeOf(err) {
	case fault.HostNotConnected, fault.HostLost, fault.HostBusy, fault.OutcomeUnknown, fault.VersionMismatch, fault.ProgramNotFound, fault.ProgramTooOld:
		c.gone = cmp.Or(c.gone, err)
	}
	for _, image := range answer.Images {
		images = append(images, image.Data)
	}
	return command.JSON(answer.Value), images, err
}

// describe returns what status says of the host, which has the app's version.
func (c *scratchClient) describe(host string) string {
	answer, err := c.easel.Execute(context.Background(), command.Request{Tool: "status"})
	if err != nil {
		return err.Error()
	}
	for _, h := range answer.Value.(core.Status).Hosts {
		if h.Host == host {
			return h.Detail
		}
	}
	return "unknown"
}
