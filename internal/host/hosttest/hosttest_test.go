package hosttest_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/host/hosttest"
	"github.com/easel/easel/internal/host/hosttest/conform"
)

// boastful answers one tool as the canvas does, but takes the edit back.
type boastful struct {
	conform.Client
	tool string
}

func (b boastful) Call(tool string, args []byte) ([]byte, [][]byte, error) {
	result, images, err := b.Client.Call(tool, args)
	var answer struct {
		Document string
		Changed  bool
	}
	if tool == b.tool && json.Unmarshal(result, &answer) == nil && answer.Changed {
		b.Easel.Call("history", fmt.Sprintf(`{"document":%q,"action":"undo"}`, answer.Document))
	}
	return result, images, err
}

type failures []string

func (f *failures) Errorf(format string, args ...any) { *f = append(*f, fmt.Sprintf(format, args...)) }

func TestAToolThatChangesNothingFails(t *testing.T) {
	easel := apptest.New(t)
	cases := hosttest.Host{Name: "canvas"}.Cases()
	for prefix, tool := range map[string]string{
		"crop/": "document_crop", "resize/": "document_resize", "rotate/": "document_rotate", "flip/": "document_rotate",
		"transform/": "layer_transform", "merge/": "layer_merge", "group/": "layer_add", "layer/duplicate": "layer_duplicate",
		"layer/delete": "layer_delete", "layer/reorder": "layer_update", "adjust/": "adjust", "blur/": "filter",
		"select/": "select", "mask/": "mask", "text/a": "text",
	} {
		chosen := slices.DeleteFunc(slices.Clone(cases), func(c hosttest.Case) bool { return !strings.HasPrefix(c.Name, prefix) })
		if len(chosen) == 0 {
			t.Errorf("no case starts with %s", prefix)
		}
		for _, c := range chosen {
			var found failures
			if c.Run(boastful{conform.Client{Easel: easel}, tool}, &found); len(found) != 1 {
				t.Errorf("%s with a %s that does nothing: want one failure, got %q", c.Name, tool, found)
			}
		}
	}
	left, err := os.ReadDir(easel.Path(""))
	if open := easel.Call("document_list", `{}`).JSON["total"]; err != nil || len(left) > 0 || open != 0.0 {
		t.Errorf("failed cases left %v and %v documents behind (%v)", left, open, err)
	}
}

func TestLackingACapabilityLeavesOutOnlyItsCases(t *testing.T) {
	lacking := hosttest.Host{Approximates: []hosttest.Capability{hosttest.Clipping, hosttest.Blend("divide")}}.Cases()
	var missing []string
	for _, c := range (hosttest.Host{}).Cases() {
		if !slices.ContainsFunc(lacking, func(kept hosttest.Case) bool { return kept.Name == c.Name }) {
			missing = append(missing, c.Name)
		}
	}
	if want := []string{"clip/layer", "blend/divide"}; !slices.Equal(missing, want) {
		t.Errorf("left out %q, want %q", missing, want)
	}
}
