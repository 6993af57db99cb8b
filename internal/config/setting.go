package config

import (
	"log/slog"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/easel/easel/internal/workspace/userpath"
)

// A setting is declared once, below. Its flag and its variable derive from its key in the file.
type setting struct {
	key   string
	shape shape
	// usage is the flag's help. The word in backquotes names the value.
	usage string
	// isPath makes the items absolute before set sees them.
	isPath bool
	// isProgram treats an item as a path unless it is a bare name.
	isProgram bool
	// takesArguments leaves the items after the program as they were typed.
	takesArguments bool
	isSwitch       bool
	set            func(s *Settings, items []string) error
}

type shape int

const (
	single  shape = iota
	words         // separated by commas or spaces
	folders       // separated as in PATH
)

// fileSetting stands apart because the file cannot name itself.
var fileSetting = setting{
	key: "config", isPath: true, usage: "settings `FILE` (default: easel/config.toml in your config folder)",
	set: func(s *Settings, items []string) error { s.File = items[0]; return nil },
}

var settings = slices.Concat(generalSettings, photoshopSettings, graphiteSettings, toonzSettings, visionSettings, limitSettings)

var generalSettings = []setting{
	{
		key: "workspace", shape: folders, isPath: true,
		usage: "`FOLDER` that Easel may read and write; repeatable (default: the working directory)",
		set:   setWorkspaces,
	},
	{
		key: "allow", shape: words,
		usage: "`LEVELS` to allow, of read, edit, external and destructive; or all, or none (default: read,edit,external)",
		set:   setAllow,
	},
	{
		key: "toolsets", shape: words, usage: "`NAMES` of the toolsets to offer (default: all)",
		set: func(s *Settings, items []string) error {
			if s.Toolsets = items; slices.Equal(items, []string{"all"}) {
				s.Toolsets = nil
			}
			return nil
		},
	},
	{
		key: "state", isPath: true, usage: "`FOLDER` for open documents and Easel's own records",
		set: func(s *Settings, items []string) error { s.State = items[0]; return nil },
	},
	{
		key: "fonts", shape: folders, isPath: true, usage: "`FOLDER` of fonts besides the system's; repeatable",
		set: func(s *Settings, items []string) error { s.Fonts = items; return nil },
	},
	{
		key: "extensions", shape: folders, isProgram: true, usage: "`FOLDER` of an extension or of several, or a bundled one's name; repeatable",
		set: func(s *Settings, items []string) error { s.Extensions = items; return nil },
	},
	{key: "log_level", usage: "`LEVEL` of the log on stderr: debug, info, warn or error (default: warn)", set: setLogLevel},
	{key: "job_after", usage: "`TIME` after which a running call answers with a job (default: 40s)", set: setJobAfter},
	{key: "gimp", isProgram: true, usage: "GIMP 3's `PROGRAM`, as a path or a name on PATH (default: found in the usual places)", set: setGIMP},
	{
		key: "gimp_profile", isPath: true, usage: "GIMP's profile `FOLDER`, which holds its plug-ins (default: GIMP's usual ones)",
		set: func(s *Settings, items []string) error { s.GIMP.Profile = items[0]; return nil },
	},
	{key: "gimp_script_fu", usage: "`ADDRESS` of a Script-Fu server, such as 127.0.0.1:10008 (default: none)", set: setScriptFu},
	{key: "gimp_allow_remote", isSwitch: true, usage: "`true` lets that server be on another machine (default: false)", set: setAllowRemote},
}

var limitSettings = []setting{
	limit("megapixels", "megapixels in a picture", func(l *Limits) *int { return &l.Megapixels }),
	limit("side", "pixels along a side", func(l *Limits) *int { return &l.Side }),
	limit("memory_mb", "megabytes of pixel memory", func(l *Limits) *int64 { return &l.MemoryMB }),
	limit("layers", "layers in a document", func(l *Limits) *int { return &l.Layers }),
	limit("nesting", "levels of groups", func(l *Limits) *int { return &l.Nesting }),
	limit("scanned_files", "files scanned for one listing", func(l *Limits) *int { return &l.ScannedFiles }),
	limit("scene_mb", "megabytes in a scene or graph file", func(l *Limits) *int64 { return &l.SceneMB }),
	limit("gif_frames", "frames in a GIF", func(l *Limits) *int { return &l.GIFFrames }),
	limit("batch_steps", "steps in a batch", func(l *Limits) *int { return &l.BatchSteps }),
	limit("history_steps", "undo steps for a document", func(l *Limits) *int { return &l.HistorySteps }),
}

func everySetting() []setting { return append([]setting{fileSetting}, settings...) }

const variablePrefix = "EASEL_"

func (s setting) flag() string {
	return strings.ReplaceAll(strings.ReplaceAll(s.key, ".", "-"), "_", "-")
}

func (s setting) variable() string {
	return variablePrefix + strings.ToUpper(strings.ReplaceAll(s.key, ".", "_"))
}

// clean returns the items as set expects them: absolute paths, or lower-case words.
func (v value) clean() ([]string, error) {
	if v.setting.shape == single && len(v.items) != 1 {
		return nil, invalid("one value is needed, not a list of %d", len(v.items))
	}
	var items []string
	for i, item := range v.items {
		switch {
		case v.setting.takesArguments && i > 0:
			items = append(items, item)
		case v.setting.isProgram && !strings.ContainsAny(item, `/\`):
			items = append(items, strings.TrimSpace(item))
		case v.setting.isPath || v.setting.isProgram:
			path, err := absolute(item, v.base)
			if err != nil {
				return nil, err
			}
			items = append(items, path)
		case v.setting.shape == words:
			items = append(items, strings.FieldsFunc(strings.ToLower(item), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })...)
		default:
			items = append(items, strings.ToLower(strings.TrimSpace(item)))
		}
	}
	return items, nil
}

func absolute(given, base string) (string, error) {
	path, err := userpath.Expand(given)
	if err != nil {
		return "", err
	}
	// On Windows, \Art is not absolute and yet does not start at base.
	if path = filepath.FromSlash(path); !filepath.IsAbs(path) && path[0] != filepath.Separator {
		path = filepath.Join(base, path)
	}
	return filepath.Abs(path)
}

func setWorkspaces(s *Settings, items []string) error {
	if len(items) == 0 {
		return invalid("the list of workspaces is empty").WithHint("Name a folder, or leave the setting out to use the working directory.")
	}
	s.Workspaces = items
	return nil
}

func setAllow(s *Settings, items []string) error {
	known := []string{"all", "none"}
	for _, level := range Levels {
		known = append(known, string(level))
	}
	for _, item := range items {
		if !slices.Contains(known, item) {
			return unknownWord(item, known)
		}
		if item != "none" && slices.Contains(items, "none") {
			return invalid("none contradicts %s", item).WithHint("Give either none or the levels to allow.")
		}
	}
	s.Allow = slices.DeleteFunc(slices.Clone(Levels), func(level Level) bool {
		return !slices.Contains(items, "all") && !slices.Contains(items, string(level))
	})
	return nil
}

func setLogLevel(s *Settings, items []string) error {
	known := []string{"debug", "info", "warn", "error"}
	if items[0] == "warning" {
		s.LogLevel = slog.LevelWarn
		return nil
	}
	if !slices.Contains(known, items[0]) {
		return unknownWord(items[0], known)
	}
	return s.LogLevel.UnmarshalText([]byte(items[0]))
}

// checkProgram refuses an empty name, which would otherwise mean "look in the usual places".
func checkProgram(items []string, which string) error {
	if len(items) == 0 || items[0] == "" {
		return invalid("the program's name is empty").WithHint("Name %s, or leave the setting out.", which)
	}
	return nil
}

func unknownWord(word string, known []string) error {
	return invalid("%q is not a known value", word).WithHint("Choose from %s.", strings.Join(known, ", ")).Suggest(word, known)
}

func setJobAfter(s *Settings, items []string) (err error) {
	s.JobAfter, err = lengthOfTime(items[0])
	return err
}

// lengthOfTime takes a bare number for seconds.
func lengthOfTime(given string) (time.Duration, error) {
	text := strings.ReplaceAll(given, " ", "")
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		return 0, invalid("%q is not a length of time above zero", given).WithHint(`Write it like "40s", "2m" or "500ms".`)
	}
	return duration, nil
}

func limit[T int | int64](name, what string, field func(*Limits) *T) setting {
	return setting{key: "limits." + name, usage: "at most `N` " + what, set: func(s *Settings, items []string) error {
		// 32 bits leave room to multiply a limit by its unit.
		n, err := strconv.ParseInt(strings.ReplaceAll(items[0], "_", ""), 10, 32)
		if err != nil || n < 1 {
			return invalid("%q is not a whole number from 1 to %d", items[0], math.MaxInt32).
				WithHint("Give the most %s, in digits alone.", what)
		}
		*field(&s.Limits) = T(n)
		return nil
	}}
}
