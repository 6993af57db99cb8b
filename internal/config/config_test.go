package config

import (
	"errors"
	"fmt"
	"image"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"

	"github.com/easel/easel/internal/fault"
)

// freshUser gives the test an empty home folder, no settings and a working directory of its own.
func freshUser(t *testing.T) (home, work string) {
	t.Helper()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, variablePrefix) || strings.HasPrefix(name, "XDG_") {
			t.Setenv(name, "")
		}
	}
	home, work = t.TempDir(), t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "AppData", "LocalAppData"} {
		t.Setenv(name, home)
	}
	t.Chdir(work)
	return home, work
}

func save(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func load(args ...string) (Settings, error) {
	flags := pflag.NewFlagSet("easel", pflag.ContinueOnError)
	AddFlags(flags)
	if err := flags.Parse(args); err != nil {
		return Settings{}, err
	}
	return Load(flags)
}

func mustLoad(t *testing.T, args ...string) Settings {
	t.Helper()
	s, err := load(args...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func wantError(t *testing.T, err error, code fault.Code, parts ...string) {
	t.Helper()
	if fault.CodeOf(err) != code {
		t.Fatalf("got %s (%v), want %s", fault.CodeOf(err), err, code)
	}
	for _, part := range parts {
		if text := err.Error() + " " + fault.From(err).Hint; !strings.Contains(text, part) {
			t.Errorf("%q is missing from: %s", part, text)
		}
	}
}

func TestDefaults(t *testing.T) {
	home, work := freshUser(t)
	save(t, filepath.Join(work, "config.toml"), `allow = "all"`)
	save(t, filepath.Join(work, "easel", "config.toml"), `allow = "all"`)
	s := mustLoad(t)
	if !strings.HasPrefix(s.State, home) || s.Limits.MemoryMB < 1 {
		t.Errorf("state %s, memory %d", s.State, s.Limits.MemoryMB)
	}
	equal(t, s, Settings{
		Workspaces: []string{work}, Allow: []Level{Read, Edit, External}, State: s.State, LogLevel: slog.LevelWarn,
		JobAfter: 40 * time.Second, Limits: Limits{500, 65535, s.Limits.MemoryMB, 8000, 64, 200000, 64, 2000, 1000, 500},
	})
	equal(t, s.Private(), []string{usualFile()})
}

func TestHomeAndRootAreNeverTheDefaultWorkspace(t *testing.T) {
	home, _ := freshUser(t)
	for _, dir := range []string{home, filepath.VolumeName(home) + string(filepath.Separator)} {
		t.Chdir(dir)
		equal(t, mustLoad(t).Workspaces, []string{filepath.Join(home, "Easel")})
		if err := os.Remove(filepath.Join(home, "Easel")); err != nil {
			t.Errorf("the folder was not created: %v", err)
		}
	}
	equal(t, mustLoad(t, "--workspace", "~").Workspaces, []string{home})
}

func TestNoHomeFolder(t *testing.T) {
	_, work := freshUser(t)
	for _, name := range []string{"HOME", "USERPROFILE", "AppData", "LocalAppData"} {
		t.Setenv(name, "")
	}
	_, err := load()
	wantError(t, err, fault.InvalidSettings, "--state")
	equal(t, mustLoad(t, "--state", "s").State, filepath.Join(work, "s"))
}

func TestFlagsBeatVariablesWhichBeatTheFile(t *testing.T) {
	freshUser(t)
	save(t, usualFile(), "allow = 'all'\n[limits]\nside = 1\nlayers = 1\nnesting = 1")
	t.Setenv("EASEL_ALLOW", "edit")
	t.Setenv("EASEL_LIMITS_LAYERS", "2")
	t.Setenv("EASEL_LIMITS_NESTING", "2")
	s := mustLoad(t, "--limits-nesting=3", "--allow=read")
	equal(t, []int{s.Limits.Side, s.Limits.Layers, s.Limits.Nesting}, []int{1, 2, 3})
	equal(t, s.Allow, []Level{Read})
	equal(t, s.File, usualFile())
}

func TestPaths(t *testing.T) {
	home, work := freshUser(t)
	file := filepath.Join(home, "mine", "easel.toml")
	save(t, file, `workspace = ["art", "~/My Scans"]`+"\nstate = '../state'")
	t.Setenv("EASEL_CONFIG", "~/mine/easel.toml")
	t.Setenv("EASEL_FONTS", strings.Join([]string{"a", "", "~/b"}, string(filepath.ListSeparator)))
	s := mustLoad(t)
	equal(t, s.Workspaces, []string{filepath.Join(home, "mine", "art"), filepath.Join(home, "My Scans")})
	equal(t, s.State, filepath.Join(home, "state"))
	equal(t, s.Fonts, []string{filepath.Join(work, "a"), filepath.Join(home, "b")})
	equal(t, s.Private(), []string{file, usualFile()})
	equal(t, mustLoad(t, "--workspace", "Smith, Jo", "--workspace", `"B"`).Workspaces, []string{filepath.Join(work, "Smith, Jo"), filepath.Join(work, "B")})
}

func TestWordsAsPeopleTypeThem(t *testing.T) {
	freshUser(t)
	for text, want := range map[string][]Level{"ALL": Levels, "None": {}, "": {}, "Edit, READ,edit,": {Read, Edit}, "destructive": {Destructive}} {
		equal(t, mustLoad(t, "--allow", text).Allow, want)
	}
	for text, want := range map[string]time.Duration{"90": 90 * time.Second, "0.5": time.Second / 2, "2 M": 2 * time.Minute} {
		equal(t, mustLoad(t, "--job-after", text).JobAfter, want)
	}
	equal(t, mustLoad(t, "--toolsets", "Core, edit", "--toolsets", "gimp").Toolsets, []string{"core", "edit", "gimp"})
	equal(t, mustLoad(t, "--toolsets", "All").Toolsets, nil)
	equal(t, mustLoad(t, "--log-level", "Warning").LogLevel, slog.LevelWarn)
}

func TestErrorsNameTheirSource(t *testing.T) {
	for _, c := range []struct{ flag, value, want string }{
		{"allow", "read,edti", `Did you mean "edit"?`},
		{"allow", "none,read", "contradicts"},
		{"log-level", "dbug", `Did you mean "debug"?`},
		{"job-after", "-1s", "above zero"},
		{"job-after", "soon", `"soon"`},
		{"limits-side", "0", "from 1"},
		{"limits-memory-mb", "4GB", "digits"},
		{"limits-megapixels", "99999999999999999999", "whole number"},
		{"state", `""`, "empty"},
	} {
		t.Run(c.flag, func(t *testing.T) {
			freshUser(t)
			_, err := load("--"+c.flag, c.value)
			wantError(t, err, fault.InvalidSettings, "--"+c.flag+": ", c.want)
			variable := "EASEL_" + strings.ToUpper(strings.ReplaceAll(c.flag, "-", "_"))
			t.Setenv(variable, c.value)
			_, err = load()
			wantError(t, err, fault.InvalidSettings, variable+": ", c.want)
		})
	}
}

func TestMisspelledVariable(t *testing.T) {
	freshUser(t)
	t.Setenv("EASEL_GIMP", "gimp")
	mustLoad(t)
	t.Setenv("EASEL_ALOW", "read")
	_, err := load()
	wantError(t, err, fault.InvalidSettings, "Did you mean EASEL_ALLOW?")
}

func TestUnreadableFiles(t *testing.T) {
	home, _ := freshUser(t)
	save(t, "big.toml", strings.Repeat("\n", largestFile+1))
	for _, path := range []string{"missing.toml", "big.toml", home} {
		_, err := load("--config", path)
		wantError(t, err, fault.InvalidSettings, path)
	}
	save(t, usualFile()+".txt", "allow = 'read'")
	_, err := load()
	wantError(t, err, fault.InvalidSettings, "Rename it to config.toml")
}

func TestEveryLimitIsASettingUnderItsTag(t *testing.T) {
	freshUser(t)
	for field := range reflect.TypeFor[Limits]().Fields() {
		save(t, usualFile(), "limits."+field.Tag.Get("toml")+" = 7")
		equal(t, reflect.ValueOf(mustLoad(t).Limits).FieldByIndex(field.Index).Int(), 7)
		equal(t, field.Tag.Get("json"), field.Tag.Get("toml"))
	}
}

// twoBytes is a layout of two bytes a pixel.
type twoBytes struct{}

func (twoBytes) Bytes(size image.Point) int64 { return 2 * int64(size.X) * int64(size.Y) }

func TestCheckPicture(t *testing.T) {
	limits := Limits{Megapixels: 1, Side: 2000, MemoryMB: 1}
	wantError(t, limits.CheckPicture(image.Pt(1024, 512), twoBytes{}), "")
	wantError(t, limits.CheckPicture(image.Pt(1024, 513), twoBytes{}), fault.LimitExceeded, "limits.memory_mb")
	wantError(t, limits.CheckPicture(image.Pt(2001, 1), twoBytes{}), fault.LimitExceeded, "limits.side")
}

func TestCheckSize(t *testing.T) {
	limits := DefaultLimits()
	for _, size := range []image.Point{{}, {65535, 1}, {25000, 20000}} {
		wantError(t, limits.CheckSize(size), "")
	}
	wantError(t, limits.CheckSize(image.Pt(1, 65536)), fault.LimitExceeded, "1×65536", "65535", "limits.side")
	wantError(t, limits.CheckSize(image.Pt(25000, 20001)), fault.LimitExceeded, "500 megapixels", "--limits-megapixels")
	wantError(t, limits.CheckSize(image.Pt(-5, -5)), fault.OutOfRange)
	limits.Side, limits.Megapixels = math.MaxInt, math.MaxInt
	wantError(t, limits.CheckSize(image.Pt(math.MaxInt, math.MaxInt)), fault.LimitExceeded)
}

func TestUsableMemory(t *testing.T) {
	has := func(bytes uint64) func() (uint64, error) { return func() (uint64, error) { return bytes, nil } }
	unknown := func() (uint64, error) { return 0, errors.ErrUnsupported }
	equal(t,
		[]uint64{usableMemory(has(8), has(2)), usableMemory(has(8), has(16)), usableMemory(has(8), unknown), usableMemory(unknown, unknown)},
		[]uint64{2, 8, 8, 4 << 30})
}

func TestGIMPSettings(t *testing.T) {
	values, err := parse(filepath.Join(t.TempDir(), "config.toml"), []byte("gimp = 'GIMP-console'\ngimp_script_fu = 10008\ngimp_allow_remote = true\n"))
	var s Settings
	if err == nil {
		err = s.apply(values)
	}
	if want := (GIMP{Program: "GIMP-console", ScriptFu: "127.0.0.1:10008", AllowRemote: true}); err != nil || s.GIMP != want {
		t.Errorf("got %+v, %v", s.GIMP, err)
	}
	for _, bad := range []string{"gimp = 3", "gimp = ' '", "gimp_script_fu = 'localhost'", "gimp_script_fu = ':1'", "gimp_script_fu = 70000", "gimp_allow_remote = 'maybe'"} {
		if values, err = parse("config.toml", []byte(bad)); err == nil {
			err = s.apply(values)
		}
		if fault.CodeOf(err) != fault.InvalidSettings {
			t.Errorf("%s: got %v", bad, err)
		}
	}
}

func TestTheManualListsEverySettingOnce(t *testing.T) {
	var page string
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, name := range pages {
		data, err := os.ReadFile(name)
		wantError(t, err, "")
		page += string(data)
	}
	equal(t, strings.Count(page, "\n| `--"), len(everySetting()))
	for _, s := range everySetting() {
		start := fmt.Sprintf("| `--%s` | `%s` | `%s` | ", s.flag(), s.variable(), s.key)
		_, rest, found := strings.Cut(page, strings.Replace(start, "`config` ", "", 1))
		if !found {
			t.Errorf("the manual needs a row that starts with %s", start)
		}
		// A default that is written as a value must change nothing.
		if literal, isValue := strings.CutPrefix(rest, "`"); isValue {
			literal, _, _ = strings.Cut(literal, "`")
			got := defaults()
			wantError(t, got.apply([]value{{setting: s, items: []string{literal}}}), "")
			equal(t, got, defaults())
		}
	}
	if i := slices.IndexFunc(Levels, func(level Level) bool { return !strings.Contains(page, "\n| `"+string(level)+"` |") }); i >= 0 {
		t.Errorf("the page needs a row for the level %s", Levels[i])
	}
	megapixels := 0
	for _, example := range strings.Split(page, "```toml\n")[1:] {
		example, _, _ = strings.Cut(example, "```")
		s, err := fromText(example)
		wantError(t, err, "")
		megapixels = max(megapixels, s.Limits.Megapixels)
	}
	equal(t, megapixels, 1200)
}
