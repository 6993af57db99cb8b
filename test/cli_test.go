package test

import (
	"crypto/sha256"
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestCallKeepsAHandleAcrossProcesses(t *testing.T) {
	t.Parallel()
	u, photo := newUser(t), noise(300, 200, 1)
	writePNG(t, u.path("photo.png"), photo)
	doc := u.call("document_open", `{"path": "photo.png"}`).Document
	u.call("document_create", `{"width": 5, "height": 5}`)
	u.call("document_crop", fmt.Sprintf(`{"document": %q, "width": 100, "height": 50}`, doc))
	u.call("layer_add", fmt.Sprintf(`{"document": %q, "color": "red"}`, doc))

	shown := u.call("preview", fmt.Sprintf(`{"document": %q}`, doc))
	if len(shown.Images) != 1 || readPicture(t, shown.Images[0]).At(9, 9) != (color.NRGBA{255, 0, 0, 255}) {
		t.Errorf("the preview is not red: %+v", shown)
	}
	u.call("history", fmt.Sprintf(`{"document": %q, "action": "undo"}`, doc))
	file := u.call("document_export", fmt.Sprintf(`{"document": %q, "path": "part.png"}`, doc))
	got := readPicture(t, file.Path)
	if _, worst := difference(got, photo, got.Rect); got.Rect != image.Rect(0, 0, 100, 50) || worst != 0 {
		t.Errorf("the export is %v, and off by %d", got.Rect, worst)
	}
	if sum := fmt.Sprintf("%x", sha256.Sum256(readFile(t, u.path("part.png")))); sum != file.SHA256 {
		t.Errorf("the file's SHA-256 is %s, not %s", sum, file.SHA256)
	}
}

func TestCallPrintsErrorsAsJSON(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for _, c := range []struct {
		code string
		args []string
	}{
		{"UNKNOWN_TOOL", []string{"document_opn"}},
		{"INVALID_ARGUMENT", []string{"document_open", `{"path": `}},
		{"INVALID_ARGUMENT", []string{"document_open", `{"file": "a.png"}`}},
		{"FILE_NOT_FOUND", []string{"document_open", `{"path": "a.png"}`}},
		{"PATH_OUTSIDE_WORKSPACE", []string{"document_open", `{"path": "../a.png"}`}},
		{"OUT_OF_RANGE", []string{"document_create", `{"width": 0, "height": 1}`}},
		{"LIMIT_EXCEEDED", []string{"document_create", `{"width": 60000, "height": 60000}`}},
		{"DOCUMENT_NOT_FOUND", []string{"preview", `{"document": "doc9"}`}},
		{"PERMISSION_DENIED", []string{"document_create", `{"width": 1, "height": 1}`, "--allow", "read"}},
		{"INVALID_SETTINGS", []string{"status", "--allow", "most"}},
	} {
		o := u.easel(append([]string{"call"}, c.args...)...)
		if a := parse[answer](t, o.stdout); o.status != 1 || o.stderr != "" || a.Code != c.code || a.Message == "" || a.Hint == "" {
			t.Errorf("%q: want %s, got %+v", c.args, c.code, o)
		}
	}
	u.wantDocuments(0)
}

func TestCallReadsArgumentsFromStdin(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const args = "{\r\n\"width\": 3, \"height\": 2, \"name\": \"Été 写真\"}\r\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(args)
	check(t, err)
	for _, input := range []string{args, "\ufeff" + args, wide} {
		cmd := u.command(binary, "call", "document_create", "-")
		cmd.Stdin = strings.NewReader(input)
		if o := finish(cmd); o.status != 0 || parse[answer](t, o.stdout).Name != "Été 写真" {
			t.Errorf("%q: %+v", input, o)
		}
	}
}

func TestCallWaitsRatherThanAnswerWithAJob(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.env = append(u.env, "EASEL_JOB_AFTER=1ns")
	if a := u.call("document_create", `{"width": 900, "height": 900, "preview": true}`); a.Job != "" || a.Width != 900 {
		t.Errorf("got %+v", a)
	}
}

func TestDoctorShowsTheSettingsInUse(t *testing.T) {
	t.Parallel()
	u, state := newUser(t), t.TempDir()
	u.env = append(u.env, "EASEL_STATE="+state)
	u.call("document_create", `{"width": 1, "height": 1}`)
	output := u.run(binary, "doctor", "--allow", "read,external", "--limits-megapixels", "77")
	for _, want := range []string{u.dir, state, "read external", "77 megapixels", "ready, 1 open"} {
		if !strings.Contains(output, want) {
			t.Errorf("no %q in\n%s", want, output)
		}
	}
}

func TestToolsListsWhatTheServerOffers(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	var printed, offered []string
	for line := range strings.Lines(u.run(binary, "tools")) {
		printed = append(printed, strings.Fields(line)[0])
	}
	for tool, err := range u.serve().session.Tools(t.Context(), nil) {
		check(t, err)
		offered = append(offered, tool.Name)
	}
	if slices.Sort(printed); !slices.Contains(printed, "adjust") || !slices.Equal(printed, slices.Sorted(slices.Values(offered))) {
		t.Errorf("printed %q, but offered %q", printed, offered)
	}
	if output := u.run(binary, "tools", "document_crop"); !strings.Contains(output, "`aspect`") {
		t.Errorf("no aspect in\n%s", output)
	}
	if o := u.easel("tools", "ajust"); o.status != 1 || o.stdout != "" || !strings.Contains(o.stderr, "adjust") {
		t.Errorf("want a suggestion, got %+v", o)
	}
}
