package core_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/event"
	"github.com/easel/easel/internal/fault"
)

func TestEventsTellOfWhatTookEffect(t *testing.T) {
	easel := apptest.New(t)
	easel.Call("document_create", `{"width": 8, "height": 8}`)
	easel.Call("preview", `{}`)
	easel.Call("layer_update", `{"opacity": 100}`)
	easel.Refuse(fault.LayerNotFound, "batch", `{"steps": [{"tool": "document_export"}, {"tool": "layer_delete", "args": {"layer": "none"}}]}`)
	easel.Call("layer_update", `{"opacity": 50}`)
	easel.Call("history", `{"action": "undo"}`)
	easel.Call("document_export", `{"path": "a.png"}`)
	easel.Call("files_delete", `{"paths": ["a.png"]}`)
	easel.Call("document_close", `{"discard": true}`)

	var got []string
	for _, e := range easel.Call("events", `{"after": 1}`).JSON["events"].([]any) {
		e := e.(map[string]any)
		got = append(got, fmt.Sprint(e["sequence"], " ", e["kind"], " ", e["document"], " ", e["path"], " ", e["detail"]))
	}
	want := []string{
		"2 document_changed doc1 <nil> layer_update", "3 document_changed doc1 <nil> history undo",
		"4 file_written <nil> " + easel.Path("a.png") + " <nil>", "5 file_deleted <nil> " + easel.Path("a.png") + " <nil>",
		"6 document_closed doc1 <nil> document_close",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestEventsAreBoundedAndPaged(t *testing.T) {
	easel := apptest.New(t)
	for range event.Kept + 50 {
		easel.Events.Publish(event.Event{Kind: event.AppNotified})
	}
	var seen, missed, last float64
	for more := true; more; {
		page := easel.Call("events", fmt.Sprintf(`{"after": %v}`, last)).JSON
		lost, _ := page["missed"].(float64)
		seen, missed, last, more = seen+float64(len(page["events"].([]any))), missed+lost, page["last"].(float64), page["more"] == true
	}
	if seen != event.Kept || missed != 50 || last != event.Kept+50 {
		t.Errorf("saw %v and missed %v, up to %v", seen, missed, last)
	}
	if page := easel.Call("events", `{"after": 99999}`).JSON; page["notes"] == nil || len(page["events"].([]any)) == 0 {
		t.Error("a number from before a restart hid the events:", page["last"])
	}
}
