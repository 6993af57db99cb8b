package photoshop_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"image/color"
	"io"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/photoshop/bridge/bridgetest"
	"github.com/easel/easel/internal/testenv"
)

// studio is an Easel, and the shipped plug-in running in the double of Photoshop, joined by the real bridge.
type studio struct {
	*apptest.Easel
	t        *testing.T
	requests io.Writer
	answers  *bufio.Reader
}

func allowAll(s *config.Settings) { s.Allow = append(s.Allow, config.Destructive) }

// newStudio fails the test if the plug-in does anything that no source confirms, or leaves anything behind.
func newStudio(t *testing.T, change ...func(*config.Settings)) *studio {
	t.Helper()
	s := launch(t, "plugin", `"namedEvents":true`, change...)
	awaitPlugin(t, s.Easel)
	return s
}

// launch starts the plug-in of a folder, in a double that has these options.
func launch(t *testing.T, folder, options string, change ...func(*config.Settings)) *studio {
	t.Helper()
	node := exec.Command(testenv.Program(t, "node"), "../../test/photoshop/launch.js", folder)
	var violations bytes.Buffer
	node.Stderr = &violations
	requests, err := node.StdinPipe()
	must(t, err)
	answers, err := node.StdoutPipe()
	must(t, err)
	var code string
	easel := apptest.New(t, append(change, func(s *config.Settings) { code = bridgetest.Pair(t, s.State, 3) })...)
	must(t, node.Start())
	t.Cleanup(func() {
		must(t, requests.Close())
		if err := node.Wait(); err != nil {
			t.Errorf("%v: %s", err, &violations)
		}
	})
	s := &studio{Easel: easel, t: t, requests: requests, answers: bufio.NewReader(answers)}
	s.user(nil, "start", `%s,"secureStorage":{"pairing":%q},"localStorage":{"actions":%q}`,
		options, code, `[{"set":"Default Actions","action":"Vignette"}]`)
	return s
}

func awaitPlugin(t *testing.T, easel *apptest.Easel) {
	t.Helper()
	eventually(t, "the plug-in connects", func() bool { _, err := easel.Try("photoshop_actions", `{}`); return err == nil })
}

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// user acts on the double, or looks into it. The fields are JSON without its braces.
func (s *studio) user(result any, verb, fields string, values ...any) {
	s.t.Helper()
	_, err := fmt.Fprintf(s.requests, "{%s}\n", strings.TrimSuffix(fmt.Sprintf(`"do":%q,`, verb)+fmt.Sprintf(fields, values...), ","))
	must(s.t, err)
	line, err := s.answers.ReadBytes('\n')
	must(s.t, err)
	answer := struct {
		Result any
		Error  string
	}{Result: result}
	if must(s.t, json.Unmarshal(line, &answer)); answer.Error != "" {
		s.t.Fatalf("%s: %s", verb, answer.Error)
	}
}

// inside is what the double holds, seen without Easel.
type inside struct {
	Active    int
	Modal     bool
	Documents []document
}

type document struct {
	ID, Width, Height, Step int
	Name                    string
	Saved, Suspended        bool
	Steps, Snapshots        []string
	Active                  []int
	Selection               *sides
	Channels                []struct{ Name string }
	Layers                  []layer
}

type sides struct{ Left, Top, Right, Bottom int }

type layer struct {
	ID, Opacity                      int
	Name, Kind, Blend                string
	Visible, Background, MaskEnabled bool
	Mask, Pixels                     *sides
	Adjustment, Text                 map[string]any
	Filters, Baked                   []struct {
		Name     string
		Settings map[string]any
		OnMask   bool
	}
	Children []layer
}

func (s *studio) inside() (state inside) {
	s.t.Helper()
	s.user(&state, "state", "")
	return state
}

// front is the document that the user sees.
func (s *studio) front() document {
	s.t.Helper()
	state := s.inside()
	for _, d := range state.Documents {
		if d.ID == state.Active {
			return d
		}
	}
	s.t.Fatal("no document is in front")
	return document{}
}

// pixel is one of the composite's.
func (s *studio) pixel(x, y int) color.NRGBA {
	s.t.Helper()
	var picture struct {
		Width int
		RGBA  []byte
	}
	s.user(&picture, "pixels", `"document":%d`, s.front().ID)
	p := picture.RGBA[4*(y*picture.Width+x):]
	return color.NRGBA{p[0], p[1], p[2], p[3]}
}

// unrendered names what has been asked of Photoshop's own rendering since the last look.
func (s *studio) unrendered() (names []string) {
	s.t.Helper()
	var all []struct{ What string }
	s.user(&all, "unrendered", "")
	for _, entry := range all {
		names = append(names, entry.What)
	}
	return names
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// usersDocument makes an orange one of 40 by 30 by hand, and returns its handle.
func (s *studio) usersDocument() string {
	s.t.Helper()
	s.user(nil, "create", `"name":"Theirs","width":40,"height":30,"color":[200,100,50]`)
	return s.handle()
}

// handle is that of the document in front.
func (s *studio) handle() string {
	s.t.Helper()
	for _, d := range s.Call("document_list", `{}`).JSON["documents"].([]any) {
		if summary := d.(map[string]any); summary["active"] == true {
			return summary["document"].(string)
		}
	}
	s.t.Fatal("no document is listed as active")
	return ""
}

// startAfresh closes every document, and makes the user's anew.
func (s *studio) startAfresh() {
	s.t.Helper()
	for _, d := range s.inside().Documents {
		s.user(nil, "close", `"document":%d`, d.ID)
	}
	s.usersDocument()
}

// refusal makes one call, written as in a script, and checks that it fails and changes nothing.
func (s *studio) refusal(code fault.Code, call string) (message string) {
	s.t.Helper()
	before := s.snapshot()
	name, args := s.onFront(call)
	message = s.Refuse(code, name, args).Message
	equal(s.t, "Photoshop after "+call, s.snapshot(), before)
	return message
}

func (s *studio) onFront(call string) (name, args string) {
	s.t.Helper()
	name, args, _ = strings.Cut(strings.TrimSpace(call), " ")
	if tool, err := s.Find(name); err == nil && tool.Takes("document") {
		args = strings.Replace(fmt.Sprintf(`{"document":%q,`, s.handle())+args[1:], ",}", "}", 1)
	}
	return name, args
}

// script makes calls on the document in front. Each line has a tool and its arguments. It returns the last answer.
func (s *studio) script(calls string) (last apptest.Answer) {
	s.t.Helper()
	for line := range strings.Lines(strings.TrimSpace(calls)) {
		last = s.Call(s.onFront(line))
	}
	return last
}
