// Package config reads Easel's settings: from flags, then EASEL_* variables, then one TOML file.
package config

import (
	"cmp"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/pflag"

	"github.com/easel/easel/internal/fault"
)

// Level is a kind of effect that a call may have.
type Level string

// The levels. None includes another.
const (
	Read        Level = "read"
	Edit        Level = "edit"
	External    Level = "external"
	Destructive Level = "destructive"
)

// Levels lists the levels from the mildest to the gravest.
var Levels = []Level{Read, Edit, External, Destructive}

// Settings is what the user chose, with defaults for the rest. Its paths are absolute.
type Settings struct {
	// Workspaces is never empty.
	Workspaces []string
	// NewWorkspace is true if the workspace defaults to ~/Easel, and there was no such folder.
	NewWorkspace bool
	// Allow is in the order of Levels.
	Allow []Level
	// Toolsets is in lower case, and empty for all of them. The names are not checked here.
	Toolsets []string
	State    string
	// Fonts are folders to search besides the system's.
	Fonts    []string
	LogLevel slog.Level
	// JobAfter is how long a call may run before it answers with a job.
	JobAfter  time.Duration
	Limits    Limits
	GIMP      GIMP
	Photoshop Photoshop
	Graphite  Graphite
	Toonz     Toonz
	// Extensions are absolute folders, and the bare names of bundled ones.
	Extensions []string
	Processors []ProcessorKey
	Vision     Vision
	// File is the settings file that was read, or "".
	File string
}

// Private lists the paths that no tool may touch. The usual settings file is among them even when it is
// absent, or a call could create it and so choose the permissions of the next start.
func (s Settings) Private() []string {
	return slices.DeleteFunc([]string{s.File, usualFile()}, func(path string) bool { return path == "" })
}

// AddFlags declares a flag for each setting.
func AddFlags(flags *pflag.FlagSet) {
	for _, s := range everySetting() {
		if s.shape == single {
			flags.String(s.flag(), "", s.usage)
		} else {
			flags.StringArray(s.flag(), nil, s.usage)
		}
	}
}

// Load is Inspect, and creates the workspace if that is the default one and absent.
func Load(flags *pflag.FlagSet) (Settings, error) {
	s, err := Inspect(flags)
	if err == nil && s.NewWorkspace {
		if err := os.MkdirAll(s.Workspaces[0], 0o777); err != nil {
			return Settings{}, noWorkspace(err)
		}
	}
	return s, err
}

// Inspect reads the settings. A wrong value is an error even where another source overrides it.
func Inspect(flags *pflag.FlagSet) (Settings, error) {
	s := defaults()
	if err := checkVariableNames(); err != nil {
		return Settings{}, err
	}
	if err := s.apply(fromProcess(flags, fileSetting)); err != nil {
		return Settings{}, err
	}
	values, err := s.readFile()
	if err != nil {
		return Settings{}, err
	}
	if err := s.apply(append(values, fromProcess(flags, settings...)...)); err != nil {
		return Settings{}, err
	}
	if err := s.fillFolders(); err != nil {
		return Settings{}, err
	}
	return s, nil
}

func defaults() Settings {
	return Settings{Allow: []Level{Read, Edit, External}, LogLevel: slog.LevelWarn, JobAfter: 40 * time.Second, Limits: DefaultLimits()}
}

// value is one setting as one source gives it.
type value struct {
	setting setting
	items   []string
	// source names the flag, the variable, or the file and line.
	source string
	// base is where relative paths start; "" is the working directory.
	base string
}

// apply lets later values override earlier ones.
func (s *Settings) apply(values []value) error {
	for _, v := range values {
		items, err := v.clean()
		if err == nil {
			err = v.setting.set(s, items)
		}
		if err != nil {
			e := fault.About(v.source, err)
			e.Code = fault.InvalidSettings
			return e
		}
	}
	return nil
}

// fromProcess returns what the variables say, then what the flags say. An empty variable counts as unset.
func fromProcess(flags *pflag.FlagSet, wanted ...setting) []value {
	var values []value
	for _, s := range wanted {
		if text := os.Getenv(s.variable()); strings.TrimSpace(text) != "" {
			items := []string{text}
			if s.shape == folders {
				items = slices.DeleteFunc(filepath.SplitList(text), func(item string) bool { return item == "" })
			}
			values = append(values, value{setting: s, items: items, source: s.variable()})
		}
		if flag := flags.Lookup(s.flag()); flag != nil && flag.Changed {
			items := []string{flag.Value.String()}
			if list, ok := flag.Value.(pflag.SliceValue); ok {
				items = list.GetSlice()
			}
			values = append(values, value{setting: s, items: items, source: "--" + s.flag()})
		}
	}
	return values
}

// checkVariableNames refuses a name that is one slip away from a setting's, since EASEL_ALOW=read would leave
// everything allowed. Other EASEL_* names belong to other packages.
func checkVariableNames() error {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, variablePrefix) {
			continue
		}
		for _, s := range everySetting() {
			if levenshtein.ComputeDistance(strings.ToUpper(name), s.variable()) == 1 {
				return invalid("%s is not a setting", name).WithHint("Did you mean %s?", s.variable())
			}
		}
	}
	return nil
}

func invalid(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidSettings, format, args...)
}

// readFile reads the chosen file, or else the usual one if it exists.
func (s *Settings) readFile() ([]value, error) {
	path := cmp.Or(s.File, usualFile())
	data, err := readSmall(path)
	switch {
	case s.File == "" && isAbsent(err):
		return nil, checkMisnamed(path)
	case err != nil:
		return nil, invalid("the settings file cannot be read: %w", err).WithHint("Give a TOML file to --config or EASEL_CONFIG.")
	}
	s.File = path
	return parse(path, data)
}
