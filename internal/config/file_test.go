package config

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/pelletier/go-toml/v2"

	"github.com/easel/easel/internal/fault"
)

const sample = `# Mine
workspace = ["Café art", "画"]
allow = ["read", "edit"]
log_level = "info"
job_after = "90s"

[limits]
memory_mb = 2048
`

func fromText(text string) (Settings, error) {
	var s Settings
	values, err := parse("config.toml", []byte(text))
	if err == nil {
		err = s.apply(values)
	}
	return s, err
}

func notepadUnicode(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"))) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	_, work := freshUser(t)
	want := Settings{
		Workspaces: []string{filepath.Join(work, "Café art"), filepath.Join(work, "画")}, Allow: []Level{Read, Edit},
		LogLevel: slog.LevelInfo, JobAfter: 90 * time.Second, Limits: Limits{MemoryMB: 2048},
	}
	edited := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sample) }
	for name, text := range map[string]string{
		"clean":        sample,
		"BOM":          "\uFEFF" + sample,
		"CRLF":         edited("\n", "\r\n"),
		"UTF-16":       notepadUnicode(sample),
		"letter case":  edited("allow", "Allow", "read", "READ", "info", "Info", "limits", "LIMITS"),
		"as flags":     edited("log_level", "log-level", `["read", "edit"]`, `"read, edit"`),
		"numbers":      edited(`"90s"`, "90", "2048", `"2_048"`),
		"dotted key":   edited("[limits]\n", "limits."),
		"inline table": edited("[limits]\n", "limits = {", "2048", "2048}"),
	} {
		t.Run(name, func(t *testing.T) {
			got, err := fromText(text)
			wantError(t, err, "")
			equal(t, got, want)
		})
	}
}

func TestFileErrorsNameTheLineAndTheCause(t *testing.T) {
	for line, want := range map[string]string{
		`workspaces = ["a"]`:              `Did you mean "workspace"?`,
		`megapixels = 900`:                `Did you mean "limits.megapixels"?`,
		`limits.allow = "read"`:           "above the first [table]",
		`telemetry = false`:               "The settings are workspace, allow",
		`config = "other.toml"`:           "not a setting",
		`state = "C:\Users\me"`:           "single quotes",
		`state = "D:\temp\new"`:           "forward slashes",
		`allow = “read”`:                  "curly quotes",
		"allow =\u00a0'read'":             "no-break",
		"state = 'Caf\xe9'":               "UTF-8",
		`allow = read`:                    "in quotes",
		`allow = ["raed"]`:                `Did you mean "read"?`,
		`allow = true`:                    "Bool",
		`allow = [["read"]]`:              "Array",
		`state = 5`:                       "Integer",
		`state = ["a", "b"]`:              "one value",
		`state = []`:                      "one value",
		`workspace = []`:                  "empty",
		`limits.side = 1.5`:               "whole number",
		`LOG_LEVEL = "debug"`:             "set twice",
		`log_level = "debug"`:             "already defined",
		`limits = { side = 1, x = {a=1}}`: `"limits.x.a"`,
	} {
		t.Run(want, func(t *testing.T) {
			_, err := fromText("log_level = 'info'\r\n\r\n" + line + "\r\n")
			wantError(t, err, fault.InvalidSettings, "config.toml, line 3", want)
		})
	}
}

func TestWhatAnEncoderWritesIsReadBack(t *testing.T) {
	_, work := freshUser(t)
	random := rand.New(rand.NewPCG(1, 2))
	count := func() int { return 1 + random.IntN(1<<30) }
	for range 300 {
		letters := []rune(`a Z#='",[]é画🎨`)
		random.Shuffle(len(letters), func(i, j int) { letters[i], letters[j] = letters[j], letters[i] })
		want := Settings{
			State:    filepath.Join(work, string(letters)+"x"),
			Allow:    slices.DeleteFunc(slices.Clone(Levels), func(Level) bool { return random.IntN(2) == 0 }),
			JobAfter: time.Duration(count()) * time.Millisecond,
			Limits:   Limits{count(), count(), int64(count()), count(), count(), count(), int64(count()), count(), count(), count()},
		}
		var text strings.Builder
		encoder := toml.NewEncoder(&text).SetTablesInline(random.IntN(2) == 0).SetArraysMultiline(random.IntN(2) == 0)
		err := encoder.Encode(map[string]any{"state": want.State, "allow": want.Allow, "job_after": want.JobAfter.String(), "limits": want.Limits})
		wantError(t, err, "")
		got, err := fromText(text.String())
		wantError(t, err, "")
		equal(t, got, want)
	}
}

// checkAnyText holds for all input: settings that can be used, or an error that names the file.
func checkAnyText(t *testing.T, text string) {
	s, err := fromText(text)
	if err != nil {
		wantError(t, err, fault.InvalidSettings, "config.toml")
		return
	}
	for _, path := range slices.Concat(s.Workspaces, s.Fonts) {
		if !filepath.IsAbs(path) {
			t.Errorf("%q gave the path %q", text, path)
		}
	}
	if s.JobAfter < 0 || strings.Contains(fmt.Sprint(s.Limits), "-") {
		t.Errorf("%q gave %+v", text, s)
	}
}

func TestDamagedFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	const marks = "[]{}=.,\"'\\#-\n\r\x00\xff 0a"
	for range 5000 {
		data := []byte(sample)
		for range 1 + random.IntN(3) {
			data[random.IntN(len(data))] = marks[random.IntN(len(marks))]
		}
		checkAnyText(t, string(data[:len(data)-random.IntN(20)]))
	}
}

func FuzzFile(f *testing.F) {
	for _, text := range []string{sample, notepadUnicode(sample), "limits={side=1}\n[[a]]\n''=1", "fonts='file:///a'"} {
		f.Add(text)
	}
	f.Fuzz(checkAnyText)
}
