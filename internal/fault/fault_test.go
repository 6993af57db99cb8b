package fault

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestCatalogDescribesEveryCodeOnce(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "code.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	var declared, described []string
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.ValueSpec); ok && fmt.Sprint(spec.Type) == "Code" {
			declared = append(declared, strings.Trim(spec.Values[0].(*ast.BasicLit).Value, `"`))
		}
	}
	for _, entry := range Catalog {
		described = append(described, string(entry.Code))
		if !strings.HasSuffix(entry.Meaning, ".") || !strings.HasSuffix(entry.Hint, ".") {
			t.Errorf("%s needs a sentence for its meaning and one for its hint", entry.Code)
		}
	}
	slices.Sort(declared)
	slices.Sort(described)
	if !slices.Equal(declared, described) || len(slices.Compact(slices.Clone(declared))) != len(declared) {
		t.Errorf("declared  %v\ndescribed %v", declared, described)
	}
}

func TestNewKeepsTheCauseAndGivesTheUsualHint(t *testing.T) {
	e := New(FileDamaged, "a.png ends early: %w", io.ErrUnexpectedEOF)
	if e.Error() != "a.png ends early: unexpected EOF" || !errors.Is(e, io.ErrUnexpectedEOF) || !strings.Contains(e.Hint, "again") {
		t.Errorf("got %+v", *e)
	}
}

func TestJSONShape(t *testing.T) {
	e := New(Ambiguous, "two layers").WithHint("Pick %d.", 1)
	for _, want := range []string{
		`{"code":"AMBIGUOUS","message":"two layers","hint":"Pick 1."}`,
		`{"code":"AMBIGUOUS","message":"two layers","hint":"Pick 1.","candidates":["a","b"],"step":2}`,
	} {
		if got, err := json.Marshal(e); string(got) != want {
			t.Errorf("got %s, %v, want %s", got, err, want)
		}
		e.WithCandidates([]string{"a", "b"}).Step = 2
	}
}

func TestCandidatesAreBounded(t *testing.T) {
	var many []string
	for i := range 1000 {
		many = append(many, strconv.Itoa(i))
	}
	if got := New(Ambiguous, "many").WithCandidates(many).Candidates; !slices.Equal(got, many[:20]) {
		t.Errorf("got %v", got)
	}
}

func TestCodeOf(t *testing.T) {
	for _, c := range []struct {
		err  error
		want Code
	}{
		{nil, ""},
		{fmt.Errorf("step 2: %w", New(Busy, "held")), Busy},
		{New(ProgramFailed, "%w", context.Canceled), ProgramFailed},
		{fmt.Errorf("decode: %w", context.Canceled), Cancelled},
		{context.DeadlineExceeded, Timeout},
		{&fs.PathError{Op: "open", Path: "a", Err: fs.ErrPermission}, IO},
		{&os.LinkError{Op: "rename", Err: fs.ErrExist}, IO},
		{syscall.ENOSPC, IO},
		{errors.New("unforeseen"), Internal},
	} {
		if got := CodeOf(c.err); got != c.want {
			t.Errorf("%v: got %q, want %q", c.err, got, c.want)
		}
	}
}

func TestAboutLeavesTheOriginalAlone(t *testing.T) {
	original := New(NotAnImage, "it is text").WithHint("Look.")
	e := About("a.png", original)
	if e.Message != "a.png: it is text" || e.Code != NotAnImage || e.Hint != "Look." || original.Message != "it is text" {
		t.Errorf("got %+v from %+v", *e, *original)
	}
}

func TestRecover(t *testing.T) {
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	run := func(work func() error) (err error) {
		defer Recover(&err)
		return work()
	}
	if err := run(func() error { return io.EOF }); !errors.Is(err, io.EOF) {
		t.Errorf("an ordinary error became %v", err)
	}
	err := run(func() error { panic("torn tile") })
	if CodeOf(err) != Internal || !strings.Contains(err.Error(), "torn tile") || !strings.Contains(log.String(), "TestRecover") {
		t.Errorf("got %v, with the log %s", err, log.String())
	}
}

func TestClosest(t *testing.T) {
	known := []string{"gaussian_blur", "opacity", "width", "height", "x", "Größe", "blue"}
	for given, want := range map[string]string{
		"opactiy": "opacity", "WIDTH": "width", "heigth": "height", "gaussian": "gaussian_blur", "grösse": "Größe",
		"layer_opacity": "opacity", "height_opacity": "opacity", "blur": "blue", "exposure": "", "": "", strings.Repeat("width", 100): "",
	} {
		if got := Closest(given, known); got != want {
			t.Errorf("%.20q: got %q, want %q", given, got, want)
		}
	}
}

func TestSuggestLeadsTheHint(t *testing.T) {
	for given, want := range map[string]string{"widht": `Did you mean "width"? Fix it.`, "colour": "Fix it."} {
		if got := New(InvalidArgument, "unknown").WithHint("Fix it.").Suggest(given, []string{"width"}).Hint; got != want {
			t.Errorf("%s: got %q, want %q", given, got, want)
		}
	}
}
