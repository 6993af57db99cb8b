package photoshop_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/photoshop"
)

func mentions(t *testing.T, text, words string) {
	t.Helper()
	if !strings.Contains(text, words) {
		t.Errorf("%q does not mention %q", text, words)
	}
}

func TestWithPhotoshopClosed(t *testing.T) {
	t.Parallel()
	easel := apptest.New(t)
	for tool, args := range map[string]string{
		"document_create": `{"width":4,"height":4,"host":"photoshop"}`, "document_info": `{"document":"ps-abcdef-7"}`, "photoshop_actions": `{}`,
	} {
		mentions(t, easel.Refuse(fault.HostNotConnected, tool, args).Hint, "easel install photoshop")
	}
	status := hostStatus(easel.Call("status", `{}`))
	equal(t, "available", status["available"], any(false))
	mentions(t, status["detail"].(string), "not been run against real Photoshop; easel selftest --host photoshop")
	easel.Call("document_create", `{"width":4,"height":4}`)
	equal(t, "the notes of document_list", easel.Call("document_list", `{}`).JSON["notes"], nil)
	easel.Refuse(fault.Unsupported, "photoshop_smart_object", `{}`)
	mentions(t, easel.Refuse(fault.Unsupported, "select", `{"shape":"sky"}`).Hint, "photoshop")
}

func TestAPluginOfAnotherVersion(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	must(t, os.CopyFS(folder, os.DirFS("plugin")))
	path := filepath.Join(folder, "bridge_handshake.js")
	source, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, bytes.Replace(source, []byte("const protocol = "), []byte("const protocol = 100 + "), 1), 0o600))
	s := launch(t, folder, `"namedEvents":false`)
	eventually(t, "the plug-in dials in", func() bool {
		_, err := s.Try("photoshop_actions", `{}`)
		return fault.CodeOf(err) == fault.VersionMismatch
	})
	mentions(t, s.Refuse(fault.VersionMismatch, "document_create", `{"width":4,"height":4,"host":"photoshop"}`).Hint, "easel install photoshop")
	mentions(t, fmt.Sprint(s.Call("document_list", `{}`).JSON["notes"]), "speaks protocol")
	s.Call("document_create", `{"width":4,"height":4}`)
	s.Call("layer_add", `{}`)
}

func TestNotificationsArriveOnceIfAllOfThemAreHeard(t *testing.T) {
	t.Parallel()
	s := launch(t, "plugin", `"developerMode":true,"namedEvents":true`)
	awaitPlugin(t, s.Easel)
	s.user(nil, "notify", `"event":"save"`)
	s.user(nil, "notify", `"event":"liquify"`)
	var events string
	eventually(t, "the last one arrives", func() bool {
		events = fmt.Sprint(s.Call("events", `{}`).JSON["events"])
		return strings.Contains(events, "photoshop liquify")
	})
	equal(t, "the notices of saving", strings.Count(events, "photoshop save"), 1)
}

// snapshot is all that the user would notice.
func (s *studio) snapshot() string {
	var state any
	s.user(&state, "state", "")
	return fmt.Sprint(state)
}

func TestAFailureInTheMiddleChangesNothing(t *testing.T) {
	t.Parallel()
	const batch = `{"steps":[{"tool":"layer_update","args":{"name":"renamed","visible":false}},{"tool":"layer_add","args":{"color":"blue"}}]}`
	s := newStudio(t)
	s.usersDocument()
	s.script(addRed + addEmpty + `history {"action":"undo"}`)
	before := s.snapshot()
	for name, want := range map[string]struct {
		code  fault.Code
		words string
	}{
		"drop":   {fault.HostLost, "none of it was committed"},
		"cancel": {fault.Cancelled, "the user cancelled"},
		"fail":   {fault.HostRefused, "nicht verfügbar"},
	} {
		s.user(nil, "trap", `"fault":%q,"match":"imaging.putPixels"`, name)
		mentions(t, s.Refuse(want.code, "batch", batch).Message, want.words)
		eventually(t, "the scope ends after "+name, func() bool { return !s.inside().Modal })
		awaitPlugin(t, s.Easel)
		equal(t, "Photoshop after "+name, s.snapshot(), before)
	}
	s.Call("batch", batch)
	equal(t, "the steps", fmt.Sprint(len(s.front().Steps), s.front().Steps[2]), "3Easel: batch")
}

func TestAnEaselThatGoesAwayIsRolledBack(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	s.usersDocument()
	s.stalledJob()
	s.user(nil, "drop", "")
	equal(t, "the layers", s.afterStall(), "Background")
}

func TestATransactionLastsAsLongAsEaselRenewsIt(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	handle := s.usersDocument()
	h := photoshop.New(s.Settings, nil, nil)
	defer h.Close()
	eventually(t, "the plug-in connects", func() bool { return h.Status(t.Context()).Available })
	begin := func(name string) host.Session {
		session, err := h.Acquire(t.Context(), handle)
		must(t, err)
		_, err = session.Apply(t.Context(), host.AddGroup{Added: host.Added{As: host.New(0), Name: name}})
		must(t, err)
		return session
	}
	skip := func(ms int) (leaseLeft int) {
		s.user(&leaseLeft, "skip", `"ms":%d`, ms)
		return leaseLeft
	}

	patient := begin("kept")
	for range 9 {
		eventually(t, "the lease is renewed", func() bool { return skip(0) > 28_000 })
		skip(20_000)
	}
	must(t, patient.Commit(t.Context(), "three idle minutes"))
	patient.Release()

	frozen := begin("lost")
	defer frozen.Release()
	skip(31_000)
	equal(t, "the layers", s.afterStall(), "kept() Background")
	equal(t, "the code of a late commit", fault.CodeOf(frozen.Commit(t.Context(), "late")), fault.Timeout)
}

func TestEachObstacleHasItsOwnMessage(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	handle := s.usersDocument()
	s.script(addRed)
	before := s.snapshot()
	s.user(nil, "dialog", `"open":true`)
	mentions(t, s.Refuse(fault.HostBusy, "layer_add", `{}`).Message, "dialog")
	s.user(nil, "dialog", `"open":false`)
	mentions(t, s.Refuse(fault.FontNotFound, "text", `{"text":"a","font":"Ariel"}`).Message, `Photoshop has no font "Ariel"`)
	mentions(t, s.Refuse(fault.FontNotFound, "text", `{"text":"a","font":"Arial","italic":true}`).Message, "not in that style")
	s.Refuse(fault.Unsupported, "text", `{"text":"a","width":20}`)
	s.Refuse(fault.OutOfRange, "text", `{"text":"a","size":2000}`)
	s.Refuse(fault.InvalidState, "layer_update", `{"layer":"Background","clipped":true}`)
	s.Refuse(fault.InvalidArgument, "photoshop_camera_raw", `{}`)
	s.Refuse(fault.NotFound, "photoshop_actions", `{"set":"None such"}`)
	s.Refuse(fault.Unsupported, "document_save", `{"metadata":"none"}`)
	s.Refuse(fault.FileNotFound, "document_open", `{"path":"none.psd","host":"photoshop"}`)
	s.Put("raw.cr2", []byte("not a picture that Easel knows"))
	s.Refuse(fault.NotAnImage, "document_open", `{"path":"raw.cr2","host":"photoshop"}`)
	mentions(t, s.Refuse(fault.DocumentNotFound, "document_info", `{"document":"ps-0-`+strings.Split(handle, "-")[2]+`"}`).Message, "restarted")
	equal(t, "Photoshop", s.snapshot(), before)

	s.user(nil, "create", `"name":"Print","width":4,"height":4,"otherMode":"CMYKColorMode"`)
	mentions(t, s.Refuse(fault.Unsupported, "document_info", fmt.Sprintf(`{"document":%q}`, s.handle())).Message, "CMYK")
	equal(t, "whether the scope is left open", s.inside().Modal, false)
}

func TestTheUsersWorkNeedsTheDestructiveLevel(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	s.usersDocument()
	s.Refuse(fault.PermissionDenied, "document_close", `{}`)
	s.Refuse(fault.PermissionDenied, "photoshop_run_action", `{"set":"Default Actions","action":"Vignette"}`)
	for _, byHand := range []bool{false, true} {
		s.Call("document_create", `{"width":4,"height":4,"host":"photoshop"}`)
		closing := fmt.Sprintf(`{"document":%q,"discard":true}`, s.handle())
		if s.script(addRed); !byHand {
			s.Call("document_close", closing)
			continue
		}
		s.user(nil, "edit", `"document":%d`, s.front().ID)
		s.script(addEmpty)
		s.Refuse(fault.PermissionDenied, "document_close", closing)
		s.script(`history {"action":"undo","steps":3}`)
		s.Refuse(fault.PermissionDenied, "document_close", closing)
	}
	equal(t, "the documents left", len(s.inside().Documents), 2)

	trusted := s.Another(allowAll)
	awaitPlugin(t, trusted)
	refusal := trusted.Refuse(fault.PermissionDenied, "photoshop_run_action", `{"set":"Default Actions","action":"Sepia Toning"}`)
	mentions(t, refusal.Hint, "panel")
}

func TestANewProcessFindsTheUsersDocument(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	handle := s.usersDocument()
	for _, tool := range []string{"document_list", "document_info"} {
		other := s.Another()
		mentions(t, fmt.Sprint(other.Call(tool, `{}`).JSON), handle)
		other.Close()
	}
}

func TestProcessesTakeTurns(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	handle, other := s.usersDocument(), s.Another()
	awaitPlugin(t, other)
	var both sync.WaitGroup
	for name, easel := range map[string]*apptest.Easel{"a": s.Easel, "b": other} {
		both.Go(func() {
			step := fmt.Sprintf(`{"tool":"layer_add","args":{"document":%q,"name":%q}}`, handle, name)
			for range 4 {
				if _, err := easel.Try("batch", `{"steps":[`+step+","+step+`]}`); err != nil {
					t.Error(err)
				}
			}
		})
	}
	both.Wait()
	equal(t, "the layers that are not in pairs", strings.NewReplacer("a a ", "", "b b ", "").Replace(outline(s.front().Layers)), "Background")
	equal(t, "the steps", len(s.front().Steps), 9)
	info := fmt.Sprintf(`{"document":%q}`, handle)
	equal(t, "what the other sees", fmt.Sprint(other.Call("document_info", info).JSON), fmt.Sprint(s.Call("document_info", info).JSON))
}
