package plugin

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/proc"
)

// FindInstaller returns the path of the plug-in installer that comes with Creative Cloud, or "".
func FindInstaller() string {
	const agent = "UnifiedPluginInstallerAgent"
	const folder = "Adobe/Adobe Desktop Common/RemoteComponents/UPI/" + agent
	path := map[string]string{
		"windows": filepath.Join(os.Getenv("CommonProgramFiles"), folder, agent+".exe"),
		"darwin":  filepath.Join("/Library/Application Support", folder, agent+".app/Contents/MacOS", agent),
	}[runtime.GOOS]
	// Without its variable, the path would start at the working directory.
	if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) {
		return ""
	}
	return path
}

// Install hands a package to Adobe's installer, and returns what that said.
func Install(ctx context.Context, installer, ccx string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	option := "--install"
	if runtime.GOOS == "windows" {
		option = "/install"
	}
	output, err := proc.Output(ctx, proc.Command{Path: installer, Args: []string{option, ccx}})
	said := strings.TrimSpace(string(output))
	// Adobe documents no exit status, so the words count too. The path may be among them.
	if err == nil && strings.Contains(strings.ToLower(strings.ReplaceAll(said, ccx, "")), "failed") {
		err = fault.New(fault.ProgramFailed, "Adobe's installer did not install the plug-in")
	}
	return said, err
}
