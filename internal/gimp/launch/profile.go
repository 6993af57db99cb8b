package launch

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// PrivateProfile is the profile of the headless GIMPs that belong to a state folder.
func PrivateProfile(state string) string { return filepath.Join(state, "gimp", "profile") }

// Profiles lists the user's GIMP 3 profiles: the one in the settings, or else those that exist. There is one for
// each minor version.
func (l *Launcher) Profiles() (profiles []string) {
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
