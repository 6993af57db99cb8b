package config

import (
	"os"
	"path/filepath"
	"runtime"

	"github.com/easel/easel/internal/workspace/userpath"
)

// usualFile returns where the settings are unless --config says otherwise, or "" without a home folder.
func usualFile() string {
	dir, err := os.UserConfigDir()
	if err != nil || !filepath.IsAbs(dir) {
		return ""
	}
	return filepath.Join(dir, "easel", "config.toml")
}

// fillFolders works out the default folders last, so that a user who names them needs no home folder.
func (s *Settings) fillFolders() error {
	if s.State == "" {
		state, err := defaultState()
		if err != nil {
			return invalid("there is no place for the state folder: %w", err).WithHint("Name a folder with --state or EASEL_STATE.")
		}
		s.State = state
	}
	if s.Workspaces == nil {
		dir, err := defaultWorkspace()
		if err != nil {
			return noWorkspace(err)
		}
		info, err := os.Stat(dir)
		s.Workspaces, s.NewWorkspace = []string{dir}, err != nil || !info.IsDir()
	}
	return nil
}

func noWorkspace(cause error) error {
	return invalid("there is no default workspace: %w", cause).WithHint("Name a folder with --workspace or EASEL_WORKSPACE.")
}

func defaultState() (string, error) {
	switch runtime.GOOS {
	case "windows":
		// This is %LocalAppData%, which unlike the config folder does not roam between machines.
		dir, err := os.UserCacheDir()
		return filepath.Join(dir, "easel", "state"), err
	case "darwin":
		dir, err := os.UserConfigDir()
		return filepath.Join(dir, "easel", "state"), err
	}
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "easel"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state", "easel"), err
}

// defaultWorkspace avoids the root and the home folder. Desktop clients start their servers there, and the
// user did not mean to hand over every file.
func defaultWorkspace() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	home, err := os.UserHomeDir()
	if root := filepath.VolumeName(dir) + string(filepath.Separator); !userpath.Same(dir, root) && !userpath.Same(dir, home) {
		return dir, nil
	}
	return filepath.Join(home, "Easel"), err
}
