package edit_test

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
)

func TestNeutralGammaRemovesACast(t *testing.T) {
	s := newStudio(t)
	sample := func() map[string]any { return s.Call("measure", `{"kind":"pixel","x":1,"y":1}`).JSON }
	s.do("document_create", `{"width":4,"height":4,"background":"#9f8862"}`)
	for channel, gamma := range sample()["neutral_gamma"].(map[string]any) {
		s.do("adjust", `{"kind":"levels","channel":%q,"gamma":%v,"layer":"root"}`, channel, gamma)
	}
	for _, channel := range []string{"red", "green", "blue"} {
		if tone := sample()[channel].(float64); math.Abs(tone-(0x9f+0x88+0x62)/3) > 1 {
			t.Errorf("%s is %v", channel, tone)
		}
	}
	for _, color := range []string{"black", "white", "gray", "red", "#ffeedd"} {
		s.do("layer_add", `{"color":%q}`, color)
		equal(t, "the gammas for "+color, sample()["neutral_gamma"], nil)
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
