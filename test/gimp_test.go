//go:build linux

package test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/gimp/gimptest"
)

// withGIMP returns a user who has GIMP installed, and a way to list the processes that use the private profile.
func withGIMP(t *testing.T) (*user, func() []string) {
	u, settings := newUser(t), config.Settings{State: t.TempDir()}
	gimptest.Headless(t)(&settings)
	u.env = append(u.env, "EASEL_STATE="+settings.State, "EASEL_GIMP="+settings.GIMP.Program)
	return u, func() []string {
		environments, err := filepath.Glob("/proc/[0-9]*/environ")
		check(t, err)
		return slices.DeleteFunc(environments, func(path string) bool {
			environment, _ := os.ReadFile(path) // Others' processes cannot be read, and any may end meanwhile.
			return !bytes.Contains(environment, []byte("GIMP3_DIRECTORY="+settings.State))
		})
	}
}

func TestAHeadlessDocumentLastsFromOneCallToTheNext(t *testing.T) {
	t.Parallel()
	u, gimps := withGIMP(t)
	document := u.call("document_create", `{"width": 60, "height": 40, "host": "gimp_headless"}`).Document
	layer := u.call("layer_add", `{"name": "Kept", "color": "teal"}`).Layer
	u.call("layer_delete", fmt.Sprintf(`{"layer": %q}`, layer))
	u.call("history", `{"action": "undo"}`)
	if got := u.call("document_info", `{}`); got.Document != document || got.Layers[0].Layer != layer {
		t.Errorf("the document is %+v, want %s with %s on top", got, document, layer)
	}
	await(t, "every GIMP to end", func() bool { return len(gimps()) == 0 })
}

func TestTwoServersTakeTurnsInOneGIMP(t *testing.T) {
	t.Parallel()
	u, gimps := withGIMP(t)
	servers := []*server{u.serve("--job-after", "1h"), u.serve("--job-after", "1h")}
	layer := servers[0].call("document_create", `{"width": 60, "height": 40, "host": "gimp"}`).Layers[0].Layer
	running := gimps()
	var wait sync.WaitGroup
	for who, s := range servers {
		wait.Go(func() {
			for i := range 100 {
				name := fmt.Sprintf(`"%d" 🎨 %s%d`, who, strings.Repeat("x", i%2*5000), i)
				if got, err := s.try(t.Context(), "layer_update", fmt.Sprintf(`{"layer": %q, "name": %q}`, layer, name)); got.Name != name {
					t.Errorf("call %d of server %d answered %.100q, %v", i, who, got.Name, err)
					return
				}
			}
		})
	}
	wait.Wait()
	if now := gimps(); len(running) == 0 || len(now) > len(running) {
		t.Errorf("GIMP's processes were %v, and are %v", running, now)
	}
	for _, s := range servers {
		s.stop()
	}
	await(t, "every GIMP to end", func() bool { return len(gimps()) == 0 })
}
