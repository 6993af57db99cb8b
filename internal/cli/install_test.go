package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/easel/easel/internal/gimp/plugin"
)

func TestInstallGIMP(t *testing.T) {
	dir := t.TempDir()
	profile, settings := filepath.Join(dir, "profile"), filepath.Join(dir, "config.toml")
	install := func(what string) int {
		return Main([]string{"install", what, "--gimp-profile", profile, "--state", dir, "--workspace", dir, "--config", settings})
	}
	if err := os.WriteFile(settings, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if install("gimp") == 0 || os.Mkdir(profile, 0o700) != nil {
		t.Fatal("a profile that GIMP has not made was accepted")
	}
	if install("krita") == 0 || install("gimp") != 0 || install("gimp") != 0 || !plugin.Installed(profile) {
		t.Error("the plug-in was not installed, or something unknown was")
	}
}

func TestOnlyGoRunsOwnBinariesCountAsTemporary(t *testing.T) {
	for path, want := range map[string]bool{
		"/tmp/go-build1234/b001/exe/easel":                   true,
		"/cache/ab/" + strings.Repeat("ab", 32) + "-d/easel": true,
		"/home/me/go-builds/easel":                           false,
	} {
		if madeByGoRun(path) != want {
			t.Error(path)
		}
	}
}
