package cli

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/photoshop/bridge"
	"github.com/easel/easel/internal/photoshop/plugin"
)

// TestMain lets the test binary stand in for Adobe's installer.
func TestMain(m *testing.M) {
	says := os.Getenv("STAND_IN_INSTALLER")
	if says == "" {
		os.Exit(m.Run())
	}
	if _, err := zip.OpenReader(os.Args[2]); err != nil || os.Args[1][1:] != "-install" && os.Args[1] != "/install" || says == "crash" {
		os.Exit(3)
	}
	fmt.Println(says, os.Args[2])
}

// home has a workspace, a state folder and settings of a test's own.
type home struct{ work, state, settings string }

func newHome(t *testing.T) home {
	h := home{t.TempDir(), filepath.Join(t.TempDir(), "failed état"), filepath.Join(t.TempDir(), "config.toml")}
	if err := os.WriteFile(h.settings, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	return h
}

func (h home) command(cmd *cobra.Command, args ...string) *cobra.Command {
	config.AddFlags(cmd.PersistentFlags())
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetArgs(append(args, "--workspace", h.work, "--state", h.state, "--config", h.settings, "--gimp-profile", h.work))
	cmd.SetOut(io.Discard)
	return cmd
}

func (h home) install(args ...string) (output, code string, err error) {
	var out bytes.Buffer
	cmd := h.command(installPhotoshopCommand(), args...)
	cmd.SetOut(&out)
	err = cmd.Execute()
	return out.String(), regexp.MustCompile(`[\d,-]+/[A-Z2-7]{26}`).FindString(out.String()), err
}

func TestInstallPhotoshop(t *testing.T) {
	t.Setenv("STAND_IN_INSTALLER", "Installation Successful")
	h, installer := newHome(t), "--installer="+os.Args[0]
	output, code, err := h.install(installer, "--photoshop-ports", "5000-5001")
	if err != nil || !strings.Contains(output, "Installation Successful") || !strings.HasPrefix(code, "5000-5001/") {
		t.Fatalf("%v: %s", err, output)
	}
	written, _ := os.ReadFile(filepath.Join(bridge.Folder(h.state), "Easel.ccx"))
	if same, _ := plugin.Package(); !bytes.Equal(written, same) {
		t.Error("the package is not the one that every user gets")
	}
	if _, again, err := h.install(installer); err != nil || again != code {
		t.Errorf("a second run gives %q, %v", again, err)
	}
	if _, renewed, err := h.install(installer, "--renew"); err != nil || renewed == code || renewed == "" {
		t.Errorf("renewing gives %q, %v", renewed, err)
	}
	_, _, err = h.install("--off")
	if problem := bridge.New(h.state, bridge.Waits{}, bridge.Hooks{}).Status().Problem; err != nil || !strings.Contains(problem.Error(), "not been set up") {
		t.Error("the bridge is still on:", err, problem)
	}
}

func TestInstallPhotoshopSaysHowToDoItByHand(t *testing.T) {
	for _, says := range []string{"crash", "Failed to install, status = -160!"} {
		t.Setenv("STAND_IN_INSTALLER", says)
		_, code, err := newHome(t).install("--installer", os.Args[0])
		if fault.CodeOf(err) != fault.ProgramFailed || !strings.Contains(fault.From(err).Hint, "Double-click") || code == "" {
			t.Errorf("%s: got %v and the code %q", says, err, code)
		}
	}
	// Where Adobe's installer is present, this would really install the plug-in.
	if plugin.FindInstaller() == "" {
		if output, code, err := newHome(t).install(); err != nil || !strings.Contains(output, "Double-click") || code == "" {
			t.Errorf("%v: %s", err, output)
		}
	}
}
