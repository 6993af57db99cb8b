package launch

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/proc"
)

// Program is an installed GIMP 3.
type Program struct{ Path, Version string }

const (
	installHint = "Install GIMP 3 from gimp.org, or name its program with --gimp or EASEL_GIMP. The host canvas needs no app."
	settingHint = "Set --gimp or EASEL_GIMP to GIMP 3's gimp-console program, or leave it out to have Easel search."
)

// Program finds GIMP and asks it for its version, which starts no GIMP.
func (l *Launcher) Program(ctx context.Context) (Program, error) {
	if known := l.program.Load(); known != nil {
		return *known, nil
	}
	program, err := l.search(ctx)
	if err == nil {
		l.program.Store(&program)
	}
	return program, err
}

func (l *Launcher) search(ctx context.Context) (Program, error) {
	if l.settings.Program != "" {
		program, err := examine(ctx, l.settings.Program)
		if err != nil && ctx.Err() == nil {
			err = fault.About("the setting gimp", err).WithHint(settingHint)
		}
		return program, err
	}
	var failure error = fault.New(fault.ProgramNotFound, "GIMP is not installed, or not in any of the usual places").WithHint(installHint)
	for _, path := range l.installed() {
		program, err := examine(ctx, path)
		if err == nil || ctx.Err() != nil {
			return program, err
		}
		if fault.CodeOf(failure) != fault.ProgramTooOld {
			failure = err
		}
	}
	return Program{}, failure
}

// The version line is translated, but always has these two parts.
var versionLine = regexp.MustCompile(`(?:GNU|GIMP).*?\b((\d+)\.\d+\.\d+)`)

func examine(ctx context.Context, path string) (Program, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	output, err := proc.Output(ctx, proc.Command{Path: path, Args: []string{"--version"}, Env: []string{"LANGUAGE=en", "LC_ALL=C"}})
	if err != nil {
		return Program{}, err
	}
	switch found := versionLine.FindStringSubmatch(string(output)); {
	case found == nil:
		return Program{}, fault.New(fault.ProgramNotFound, "%s is not GIMP: its version is %.100q", path, strings.TrimSpace(string(output))).WithHint(installHint)
	case found[2] == "1" || found[2] == "2":
		return Program{}, fault.New(fault.ProgramTooOld, "%s is GIMP %s, and Easel needs GIMP 3", path, found[1]).
			WithHint("GIMP 3 can be installed beside 2.10, from gimp.org or as a Flatpak. The host canvas needs no app.")
	default:
		return Program{path, found[1]}, nil
	}
}

// installedPrograms lists what may be GIMP. Console builds come first: they start sooner and need no display.
func installedPrograms() (paths []string) {
	for _, name := range []string{"gimp-console", "gimp-console-3.2", "gimp-console-3.0", "gimp", "gimp-3.2", "gimp-3.0"} {
		if path, err := exec.LookPath(name); err == nil {
			paths = append(paths, path)
		}
	}
	home, _ := os.UserHomeDir()
	for _, pattern := range usualPlaces(runtime.GOOS, home, os.Getenv) {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches)
		// Without its variable, a pattern would start at the working directory.
		paths = append(paths, slices.DeleteFunc(matches, func(path string) bool { return !filepath.IsAbs(path) })...)
	}
	return paths
}

func usualPlaces(system, home string, getenv func(string) string) (patterns []string) {
	under := func(folders []string, names ...string) {
		for _, name := range names {
			for _, folder := range folders {
				patterns = append(patterns, filepath.Join(folder, name))
			}
		}
	}
	switch system {
	case "windows":
		under([]string{getenv("ProgramFiles"), filepath.Join(getenv("LocalAppData"), "Programs")}, "GIMP */bin/gimp-console-*.exe")
	case "darwin":
		under([]string{"/Applications", filepath.Join(home, "Applications")}, "GIMP*.app/Contents/MacOS/gimp-console", "GIMP*.app/Contents/MacOS/gimp")
	default:
		under([]string{filepath.Join(home, ".local", "share"), "/var/lib"}, "flatpak/exports/bin/org.gimp.GIMP")
	}
	return patterns
}
