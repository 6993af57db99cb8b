package gimptest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// GIMP starts in one second instead of ten if its profile has a list of its plug-ins and names the language of that
// list. So both are passed on from test to test. GIMP checks each entry against the plug-in's time stamp.
func kept(name string) string {
	return filepath.Join(os.TempDir(), fmt.Sprintf("easel-gimp-%s-%d", name, os.Getuid()))
}

// warm makes a profile, if there is none. It is only a shortcut, so what fails here is left for GIMP to report.
func warm(profile, preferences string) {
	if _, err := os.Stat(profile); err == nil {
		return
	}
	_ = os.MkdirAll(profile, 0o700)
	language, _ := os.ReadFile(kept("language"))
	_ = os.WriteFile(filepath.Join(profile, "gimprc"), append([]byte("(check-updates no)\n"+preferences), language...), 0o600)
	if list, err := os.ReadFile(kept("pluginrc")); err == nil {
		_ = os.WriteFile(filepath.Join(profile, "pluginrc"), list, 0o600)
	}
}

func keepWarm(profile string) {
	path := filepath.Join(profile, "gimprc")
	preferences, _ := os.ReadFile(path)
	// Renaming is atomic, for the packages that are tested at the same time.
	if language := regexp.MustCompile(`\(prev-language .*\n`).Find(preferences); language != nil && os.WriteFile(path, language, 0o600) == nil {
		_ = os.Rename(path, kept("language"))
		_ = os.Rename(filepath.Join(profile, "pluginrc"), kept("pluginrc"))
	}
}
