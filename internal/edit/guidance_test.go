package edit_test

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
)

func TestOneGreyRemovesACastFromAllTones(t *testing.T) {
	s := newStudio(t)
	sample := func(x int) map[string]any {
		return s.Call("measure", fmt.Sprintf(`{"kind":"pixel","x":%d,"y":0}`, x)).JSON
	}
	s.do("document_create", `{"width":4,"height":4,"background":"#e0c8a8"}`)
	s.do("select", `{"shape":"rectangle","x":2,"y":0,"width":2,"height":4}`)
	s.do("paint", `{"kind":"fill","color":"#706454"}`)
	s.do("select", `{"shape":"none"}`)
	for channel, white := range sample(0)["neutral_input_white"].(map[string]any) {
		s.do("adjust", `{"kind":"levels","channel":%q,"input_white":%v,"layer":"root"}`, channel, white)
	}
	for x, want := range map[int]float64{0: 0xe0, 3: 0x70} {
		for _, channel := range []string{"red", "green", "blue"} {
			if tone := sample(x)[channel].(float64); math.Abs(tone-want) > 1 {
				t.Errorf("at %d, %s is %v", x, channel, tone)
			}
		}
	}
	for _, color := range []string{"black", "white", "gray", "red", "#100c0c"} {
		s.do("layer_add", `{"color":%q}`, color)
		equal(t, "the levels for "+color, sample(0)["neutral_input_white"], nil)
	}
}

func TestComparingAfterAnUndoSaysWhatIsMissing(t *testing.T) {
	s := blank(t)
	s.do("adjust", `{"kind":"invert"}`)
	s.do("layer_add", `{}`)
	equal(t, "a note before the undo", s.do("preview", `{"before":1}`).noted("undone"), false)
	s.do("history", `{"action":"undo"}`)
	equal(t, "a note after it", s.do("preview", `{"before":1}`).noted("undone"), true)
}

func TestALayersExportIsNamedAfterIt(t *testing.T) {
	s := blank(t)
	s.do("layer_add", `{"name":"sky/sea","color":"blue"}`)
	equal(t, "the name", filepath.Base(s.do("document_export", `{"layer":"sky/sea"}`).Path), "Untitled-sky-sea.png")
}

func TestAMissingAppPointsToTheCanvas(t *testing.T) {
	failure := newStudio(t).Refuse(fault.HostNotConnected, "document_create", `{"width":4,"height":4,"host":"photoshop"}`)
	if !strings.Contains(failure.Hint, "easel install photoshop") || !strings.Contains(failure.Hint, "canvas") {
		t.Errorf("the hint is %q", failure.Hint)
	}
}
