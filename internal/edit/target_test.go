package edit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
)

func TestWhichDocumentIsMeant(t *testing.T) {
	s := newStudio(t)
	s.refuse(fault.DocumentNotFound, "document_info", `{}`)
	s.putPNG("Café.png", filled(8, 8, red))
	first := s.do("document_open", `{"path":"Café.png"}`)
	equal(t, "the only one open, to a new process", studio{s.Another(), t}.do("document_info", `{}`).Document, first.Document)

	other := studio{s.Another(), t}
	second := other.do("document_create", `{"width":5,"height":5,"name":"poster"}`)
	equal(t, "the one that this process uses", s.do("document_info", `{}`).Document, first.Document)
	equal(t, "the one that the other process uses", other.do("document_info", `{}`).Document, second.Document)
	equal(t, "the candidates", len(s.Another().Refuse(fault.Ambiguous, "document_info", `{}`).Candidates), 2)

	s.refuse(fault.LayerNotFound, "layer_delete", `{"document":"poster","layer":"missing"}`)
	equal(t, "the one in use after a failure on another", s.do("document_info", `{}`).Document, first.Document)
	for _, name := range []string{first.Document, " " + strings.ToUpper(first.Document), "cafe\u0301", "Café.png", first.Path} {
		equal(t, name, s.do("document_info", `{"document":%q}`, name).Document, first.Document)
	}

	layer := second.Layers[0].ID
	equal(t, "the one that a layer belongs to", s.do("layer_update", `{"layer":%q,"opacity":50}`, layer).Document, second.Document)
	s.refuse(fault.Ambiguous, "layer_add", `{}`)
	s.do("layer_add", `{"above":%q,"name":"new"}`, layer)
	equal(t, "the one that a place belongs to", s.do("layer_update", `{"layer":"new","below":%q}`, layer).Document, second.Document)
	s.refuse(fault.LayerNotFound, "layer_delete", fmt.Sprintf(`{"document":%q,"layer":%q}`, first.Document, layer))

	steps := s.do("batch", `{"steps":[{"tool":"document_info","args":{"document":"poster"}},{"tool":"layer_add"},
		{"tool":"document_info","args":{"document":"café"}},{"tool":"layer_add"},
		{"tool":"document_info","args":{"document":"poster"}},{"tool":"layer_add"}]}`).Steps
	for i := 1; i < len(steps); i += 2 {
		equal(t, "the one that the step before used", steps[i].Document, steps[i-1].Document)
	}

	s.do("document_close", `{"document":"poster","discard":true}`)
	equal(t, "the one that is left", s.do("document_info", `{}`).Document, first.Document)
	other.refuse(fault.DocumentNotFound, "document_info", `{}`)
	s.refuse(fault.DocumentNotFound, "document_info", fmt.Sprintf(`{"document":%q}`, second.Document))
}

func TestWhichLayerIsMeant(t *testing.T) {
	s := blank(t)
	upper, lower := s.do("layer_add", `{"name":"Sky"}`).ID, s.do("layer_add", `{"name":"sky"}`).ID
	accented := s.do("layer_add", `{"name":"Été"}`).ID
	s.do("layer_add", `{"name":%q}`, upper)
	selected := s.do("layer_add", `{}`).ID
	for ref, want := range map[string]host.LayerID{"": selected, "Sky": upper, "sky": lower, "e\u0301TÉ": accented, string(upper): upper} {
		equal(t, "the layer "+ref, s.do("layer_update", `{"layer":%q,"visible":true}`, ref).ID, want)
	}
	equal(t, "the candidates", len(s.refuse(fault.Ambiguous, "layer_delete", `{"layer":"SKY"}`).Candidates), 2)
	if failure := s.refuse(fault.LayerNotFound, "layer_delete", `{"layer":"Backgrund"}`); !strings.Contains(failure.Hint+failure.Message, "Background") {
		t.Errorf("no suggestion in %+v", failure)
	}
	s.refuse(fault.InvalidArgument, "layer_delete", `{"layers":[]}`)
	s.refuse(fault.InvalidArgument, "layer_delete", `{"layers":["Sky",""]}`)
}

func TestPixelToolsLookPastASelectedAdjustment(t *testing.T) {
	s := blank(t)
	s.do("adjust", `{"kind":"desaturate"}`)
	equal(t, "the filtered layer", s.do("filter", `{"kind":"gaussian_blur","radius":1}`).Name, "Background")
	s.refuse(fault.InvalidArgument, "filter", `{"kind":"gaussian_blur","radius":1,"layer":"Desaturate"}`)
	s.do("layer_add", `{}`)
	s.do("adjust", `{"kind":"desaturate"}`)
	s.refuse(fault.Ambiguous, "filter", `{"kind":"gaussian_blur","radius":1}`)
}

func TestDefaultNamesWorkAsHandles(t *testing.T) {
	s := blank(t)
	s.do("layer_add", `{}`)
	s.do("layer_add", `{}`)
	s.do("text", `{"text":" two\n words "}`)
	equal(t, "the layers", s.stack(), "two_words Layer_2 Layer Background")

	s = blank(t)
	s.do("layer_add", `{"name":"Background"}`)
	s.do("layer_update", `{"layer":"doc1.1","selected":true,"extend":true}`)
	s.do("layer_duplicate", `{}`)
	equal(t, "copies of namesakes", s.stack(), "Background_copy_2 Background Background_copy Background")
}

func TestCheckpointNames(t *testing.T) {
	s := blank(t)
	s.refuse(fault.Ambiguous, "history", `{"action":"restore"}`)
	s.do("history", `{"action":"checkpoint","name":"Checkpoint 1"}`)
	s.do("layer_add", `{}`)
	equal(t, "the only checkpoint", s.do("history", `{"action":"restore"}`).Checkpoint, "Checkpoint 1")
	equal(t, "the first free name", s.do("history", `{"action":"checkpoint"}`).Checkpoint, "checkpoint 2")
	s.refuse(fault.InvalidState, "history", `{"action":"checkpoint","name":"OPENED"}`)
	s.refuse(fault.InvalidArgument, "history", `{"action":"restore","name":"other"}`)
}

func TestLongTreesArePaged(t *testing.T) {
	s, all := crowded(t, 400)
	s.do("layer_add", `{"kind":"group","layers":%s}`, all)
	seen := map[host.LayerID]int{}
	for page, more := (result{}), true; more; more = page.NextOffset > 0 {
		page = s.do("document_info", `{"offset":%d}`, page.NextOffset)
		equal(t, "the total", page.Total, 402)
		equal(t, "the first layer of each page", page.Layers[0].Name, "Group")
		for layer := range host.Walk(page.Layers) {
			seen[layer.ID]++
		}
		if size := len(asJSON(t, page.Layers)); size > 22_000 {
			t.Errorf("a page has %d bytes", size)
		}
	}
	equal(t, "the layers seen", len(seen), 402)
	equal(t, "a limited page", outline(s.do("document_info", `{"offset":400,"limit":1}`).Layers), "Group(dot)")
	if r := s.do("layer_update", `{"layers":%s,"opacity":50}`, all); len(r.Layers) >= 400 || !r.noted("of the 400 layers") {
		t.Errorf("an edit lists %d layers, with the notes %q", len(r.Layers), r.Notes)
	}
}

func TestClosingLosesNoCheckpoint(t *testing.T) {
	s := blank(t)
	s.do("layer_add", `{}`)
	s.do("history", `{"action":"checkpoint"}`)
	s.do("history", `{"action":"restore","name":"opened"}`)
	s.refuse(fault.UnsavedChanges, "document_close", `{}`)
	blank(t).do("document_close", `{}`)
}

func TestDeletingSelectsANeighbour(t *testing.T) {
	s := clippedStack(t)
	for _, step := range [][2]string{{"top", "b"}, {"Background", "group"}, {"inner", "group"}} {
		s.do("layer_update", `{"layer":%q,"selected":true}`, step[0])
		s.do("layer_delete", `{}`)
		equal(t, "the layer selected after "+step[0], s.do("layer_update", `{"visible":true}`).Name, step[1])
	}
}

func TestARestoreListsNoStepsThatItHasOutdated(t *testing.T) {
	s := newStudio(t)
	s.do("document_create", `{"width":9,"height":9}`)
	s.do("layer_add", `{}`)
	s.do("layer_add", `{}`)
	s.do("history", `{"action":"undo"}`)
	equal(t, "the steps to redo", s.Call("history", `{"action":"restore","name":"opened"}`).JSON["redo_count"], nil)
	equal(t, "those listed afterwards", s.Call("history", `{}`).JSON["redo_count"], any(0.0))
}
