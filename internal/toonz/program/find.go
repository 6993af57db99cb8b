// Package program runs OpenToonz's tcomposer and tconverter, and ffmpeg for movies. They work in a private folder,
// and nothing that they say of their own success is taken on trust.
package program

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/proc"
)

// Programs finds and runs the programs. It looks for them anew each time, so one can be installed meanwhile.
type Programs struct {
	Settings config.Toonz
	// State is Easel's state folder.
	State string
}

// Name is a program's file name, and its setting.
type Name string

// The programs.
const (
	Composer  Name = "tcomposer"
	Converter Name = "tconverter"
	FFmpeg    Name = "ffmpeg"
)

// Find returns a program's absolute path.
func (p *Programs) Find(name Name) (string, error) {
	setting := "--" + string(name) + " or EASEL_" + strings.ToUpper(string(name))
	set := map[Name]string{Composer: p.Settings.Composer, Converter: p.Settings.Converter, FFmpeg: p.Settings.FFmpeg}[name]
	if set != "" {
		path, err := locate(set)
		if err != nil {
			return "", fault.New(fault.ProgramNotFound, "the setting %s: %w", name, err).
				WithHint("Set %s to the program, or leave it out to have Easel search.", setting)
		}
		return path, nil
	}
	var candidates []string
	for _, sibling := range []string{p.Settings.Composer, p.Settings.Converter} {
		if path, err := locate(sibling); err == nil && name != FFmpeg {
			candidates = append(candidates, filepath.Join(filepath.Dir(path), string(name)))
		}
	}
	candidates = append(candidates, string(name))
	for _, folder := range existing(programFolders(runtime.GOOS, os.Getenv)) {
		candidates = append(candidates, filepath.Join(folder, string(name)))
	}
	for _, candidate := range candidates {
		if path, err := locate(candidate); err == nil {
			return path, nil
		}
	}
	install := "Install OpenToonz from opentoonz.github.io"
	if name == FFmpeg {
		install = "Only MP4 needs it. Install it from ffmpeg.org"
	}
	return "", fault.New(fault.ProgramNotFound, "%s is not installed, or not in any of the usual places", name).
		WithHint("%s, or name the program with %s.", install, setting)
}

func locate(program string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// library returns the installed folder of textures and shaders, or "" if there is none.
func (p *Programs) library(composer string) (string, error) {
	if stuff := p.Settings.Stuff; stuff != "" {
		library := filepath.Join(stuff, "library")
		if _, err := os.Stat(library); err != nil {
			return "", fault.New(fault.InvalidSettings, "the setting toonz_stuff: %s is not OpenToonz's stuff folder, since it holds no library", stuff).
				WithHint("Correct --toonz-stuff or EASEL_TOONZ_STUFF, or leave it out to have Easel search.")
		}
		return library, nil
	}
	var patterns []string
	for _, stuff := range stuffFolders(runtime.GOOS, os.Getenv, filepath.Dir(composer)) {
		patterns = append(patterns, filepath.Join(stuff, "library"))
	}
	return cmp.Or(existing(patterns)...), nil
}

// NotInLibrary returns those of some files, named from the library and perhaps without an extension, that it lacks.
func (p *Programs) NotInLibrary(names []string) (lacking []string) {
	if len(names) == 0 {
		return nil
	}
	// A render reports what is wrong with either.
	composer, _ := p.Find(Composer)
	library, _ := p.library(composer)
	for _, name := range names {
		dir, file := filepath.Split(filepath.Join(library, name))
		var entries []os.DirEntry
		if library != "" {
			entries, _ = os.ReadDir(dir)
		}
		if !slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return strings.HasPrefix(entry.Name()+".", file+".") }) {
			lacking = append(lacking, name)
		}
	}
	return lacking
}

func existing(patterns []string) (paths []string) {
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern)
		// Without its variable, a pattern would start at the working directory.
		paths = append(paths, slices.DeleteFunc(matches, func(path string) bool { return !filepath.IsAbs(path) })...)
	}
	return paths
}

func programFolders(system string, getenv func(string) string) []string {
	switch system {
	case "windows":
		return []string{filepath.Join(getenv("ProgramFiles"), "OpenToonz*")}
	case "darwin":
		// An app that was started from the Dock has no package manager's folder on its PATH.
		return []string{
			"/Applications/OpenToonz*/OpenToonz*.app/Contents/MacOS", "/Applications/OpenToonz*.app/Contents/MacOS",
			filepath.Join(getenv("HOME"), "Applications/OpenToonz*.app/Contents/MacOS"), "/opt/homebrew/bin", "/usr/local/bin",
		}
	}
	return []string{"/opt/opentoonz/bin"}
}

func stuffFolders(system string, getenv func(string) string, programs string) []string {
	portable := filepath.Join(programs, "portablestuff")
	switch system {
	case "windows":
		return []string{portable, getenv("SystemDrive") + `\OpenToonz*stuff`}
	case "darwin":
		return []string{filepath.Join(programs, "../../../portablestuff"), "/Applications/OpenToonz*/OpenToonz*stuff"}
	}
	return []string{portable, filepath.Join(getenv("HOME"), ".config/OpenToonz/stuff"), filepath.Join(programs, "../share/opentoonz/stuff")}
}

// Probe reports the programs for status.
func (p *Programs) Probe(ctx context.Context) (parts []command.Part) {
	for _, name := range []Name{Composer, Converter, FFmpeg} {
		part := command.Part{Kind: "program", Name: string(name)}
		var err error
		if part.Detail, err = p.describe(ctx, name); err != nil {
			part.Detail, part.Hint = fault.From(err).Message, fault.From(err).Hint
		}
		part.Available = err == nil
		parts = append(parts, part)
	}
	return parts
}

func (p *Programs) describe(ctx context.Context, name Name) (string, error) {
	path, err := p.Find(name)
	if err != nil || name == FFmpeg {
		return path, err
	}
	version, err := versionOf(ctx, path)
	detail := "OpenToonz " + version + " at " + path
	if err != nil || name != Composer {
		return detail, err
	}
	library, err := p.library(path)
	if library == "" {
		detail += "; no stuff folder, which library textures and shaders need"
	}
	if _, err := findDisplay(); err != nil {
		detail += "; no Xvfb or display, which vector levels need"
	}
	return detail, err
}

func versionOf(ctx context.Context, path string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	// It exits with 1 when it has printed its version, and the error then has what it printed there.
	output, err := proc.Output(ctx, proc.Command{Path: path, Args: []string{"-version"}, Env: platformEnv(path)})
	said := strings.TrimSpace(string(output))
	if err != nil {
		said = strings.TrimSpace(said + " " + err.Error())
	}
	found := regexp.MustCompile(`OpenToonz\s+v?(\d+(?:\.\d+)+)`).FindStringSubmatch(said)
	if found == nil {
		return "", fault.New(fault.ProgramNotFound, "%s does not run as OpenToonz's: asked for its version, it says %.200q", path, said)
	}
	return found[1], nil
}

// usesX11 is true where windows and OpenGL come from an X server.
const usesX11 = runtime.GOOS != "windows" && runtime.GOOS != "darwin"

// platformEnv is what the programs need in order to start at all.
func platformEnv(program string) []string {
	if !usesX11 {
		return nil
	}
	// Qt takes the first platform that was shipped, and the encoding of file names from the locale.
	env := []string{"QT_QPA_PLATFORM=offscreen;xcb", "LC_ALL=C.UTF-8"}
	// An installed OpenToonz leaves it to a launcher script to name its libraries.
	if own := existing([]string{filepath.Join(filepath.Dir(program), "../lib/opentoonz")}); own != nil {
		search := slices.Concat(own, filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")))
		env = append(env, "LD_LIBRARY_PATH="+strings.Join(search, string(filepath.ListSeparator)))
	}
	return env
}
