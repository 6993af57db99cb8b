package launch

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/easel/easel/internal/fault"
)

// PrivateProfile is the profile of the headless GIMPs that belong to a state folder.
func PrivateProfile(state string) string { return filepath.Join(state, "gimp", "profile") }

// UsedProfiles lists the profiles to install the plug-in in, or says why there is none. It makes none: GIMP would take
// the folder to mean that it has run before, and not carry over the user's settings from its last version.
func (l *Launcher) UsedProfiles(ctx context.Context) ([]string, error) {
	profiles := l.profiles()
	for _, profile := range profiles {
		if _, err := os.Stat(profile); err != nil {
			return nil, fault.New(fault.FileNotFound, "GIMP's profile is not there: %w", err).WithHint(profileHint)
		}
	}
	if len(profiles) > 0 {
		return profiles, nil
	}
	program, err := l.Program(ctx)
	if err != nil {
		return nil, err
	}
	return nil, fault.New(fault.FileNotFound, "GIMP %s has no profile in the usual places", program.Version).WithHint(profileHint)
}

const profileHint = "Start GIMP once, so that it makes its profile. If it has one, give --gimp-profile the folder above the " +
	"first one under Edit > Preferences > Folders > Plug-ins."

// profiles lists the user's GIMP 3 profiles: the one in the settings, or else those that exist. There is one for
// each minor version.
func (l *Launcher) profiles() (profiles []string) {
	if l.settings.Profile != "" {
		return []string{l.settings.Profile}
	}
	home, _ := os.UserHomeDir()
	if chosen := os.Getenv("GIMP3_DIRECTORY"); filepath.IsAbs(chosen) {
		return []string{chosen}
	} else if chosen != "" {
		return []string{filepath.Join(home, chosen)}
	}
	config, _ := os.UserConfigDir()
	roots := []string{config}
	if runtime.GOOS == "linux" {
		// The Flatpak and the Snap ignore XDG_CONFIG_HOME.
		roots = append(roots, filepath.Join(home, ".config"), filepath.Join(home, ".var", "app", "org.gimp.GIMP", "config"),
			filepath.Join(home, "snap", "gimp", "current", ".config"))
	}
	for _, root := range slices.Compact(roots) {
		versions, _ := os.ReadDir(filepath.Join(root, "GIMP"))
		for _, version := range versions {
			minor, isThree := strings.CutPrefix(version.Name(), "3.")
			if isThree && strings.Trim(minor, "0123456789") == "" && filepath.IsAbs(root) {
				profiles = append(profiles, filepath.Join(root, "GIMP", version.Name()))
			}
		}
	}
	return profiles
}
