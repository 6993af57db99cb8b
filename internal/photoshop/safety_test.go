package photoshop_test

import (
	"fmt"
	"testing"

	"github.com/easel/easel/internal/fault"
)

const groupRed = `layer_add {"kind":"group","name":"g","layers":["red"]}` + "\n"

func TestWhatPhotoshopIgnoresIsNoSuccess(t *testing.T) {
	t.Parallel()
	const saveBox = selectBox + `select {"shape":"save","name":"box"}` + "\n"
	s := newStudio(t, allowAll)
	for _, c := range []struct{ setUp, ignored, call string }{
		{addRed, "Layer.delete", `layer_delete {}`},
		{addRed + groupRed, "Layer.delete", `layer_delete {"layer":"g"}`},
		{redInBox, "(enableMask)", `mask {"action":"disable"}`},
		{redInBox, "(enableMask)", `paint {"kind":"fill","color":"blue","layer":"red"}`},
		{redInBox, "(removeMask)", `mask {"action":"apply"}`},
		{addRed, "(addMask)", `mask {"action":"create"}`},
		{addRed, "(unlockBackground)", `document_rotate {"degrees":10}`},
		{addRed + selectBox, "deselect", `layer_transform {"move":{"x":2,"y":0}}`},
		{addRed, "putSelection", selectBox},
		{saveBox, "Channel.remove", `select {"shape":"forget","name":"box"}`},
		{addRed, "Layer.scale", `layer_transform {"scale":2}`},
		{addText, "Layer.translate", `layer_transform {"move":{"x":2,"y":0}}`},
		{addText, "TextItem.contents=", `text {"layer":"t","text":"Three"}`},
		{`photoshop_smart_object {}`, "(filter)", `filter {"kind":"gaussian_blur","radius":2}`},
		{addRed, "activeHistoryState=", `history {"action":"undo"}`},
		{addRed, "(snapshot)", `history {"action":"checkpoint"}`},
		{addRed, "closeWithoutSaving", `document_close {"discard":true}`},
	} {
		s.startAfresh()
		s.script(c.setUp)
		s.user(nil, "trap", `"fault":"ignore","match":%q`, c.ignored)
		mentions(t, s.refusal(fault.HostRefused, c.call), "Photoshop did not")
	}
}

func TestAnEditNeverGoesToTheDocumentInFrontInstead(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	behind := s.usersDocument()
	s.usersDocument()
	before := s.snapshot()
	s.user(nil, "trap", `"fault":"ignore","match":"activeDocument="`)
	s.Refuse(fault.HostRefused, "adjust", fmt.Sprintf(`{"document":%q,"kind":"invert"}`, behind))
	equal(t, "Photoshop", s.snapshot(), before)
}

func TestTheUsersLocksAndLinksAreHeeded(t *testing.T) {
	t.Parallel()
	const (
		fill = `paint {"kind":"fill","color":"blue","layer":"red"}`
		blur = `filter {"kind":"gaussian_blur","radius":2,"layer":"red"}`
		move = `layer_transform {"layer":"red","move":{"x":2,"y":0}}`
	)
	s := newStudio(t)
	for _, c := range []struct {
		layers, properties string
		refused            []string
		allowed            string
	}{
		{`"red"`, `"lock":"protectAll"`, []string{fill, move, `layer_delete {"layer":"g"}`, `mask {"action":"create","layer":"red"}`,
			`layer_merge {"kind":"flatten"}`, `photoshop_smart_object {"layer":"g"}`}, `layer_update {"layer":"red","visible":false}`},
		{`"g"`, `"lock":"protectComposite"`, []string{fill, blur, `photoshop_camera_raw {"layer":"red","tint":3}`}, move},
		{`"red"`, `"lock":"protectPosition"`, []string{move}, fill},
		{`"red"`, `"lock":"protectTransparency"`, []string{fill}, blur},
		{`"red","empty"`, `"link":1`, []string{move, `layer_transform {"layer":"g","scale":2}`}, fill},
	} {
		s.startAfresh()
		s.script(addRed + groupRed + addEmpty)
		s.user(nil, "alter", `"document":%d,"names":[%s],"properties":{%s}`, s.front().ID, c.layers, c.properties)
		for _, call := range c.refused {
			s.refusal(fault.HostRefused, call)
		}
		equal(t, "changed by "+c.allowed, s.script(c.allowed).JSON["changed"], any(true))
	}
}

func TestTheStackIsWhatWasAskedFor(t *testing.T) {
	t.Parallel()
	const groups = addRed + groupRed + `layer_add {"kind":"group","name":"h","above":"g"}` + "\n"
	s := newStudio(t)
	for calls, want := range map[string]string{
		groups + `layer_update {"layer":"g","parent":"h"}` + "\n" + `layer_delete {"layer":"h"}`: "Background",
		groups + `layer_add {"name":"between","above":"g"}`:                                      "h() between g(red) Background",
		groups + `layer_update {"layer":"red","below":"h"}`:                                      "h() red g() Background",
		groups + `layer_add {"name":"low","below":"Background"}`:                                 "h() g(red) Background low",
	} {
		s.startAfresh()
		equal(t, calls, stack(s, s.script(calls)), any(want))
	}
}

func TestNewTextUsesNothingUp(t *testing.T) {
	t.Parallel()
	for _, fate := range []string{"kept", "replaced", "converted"} {
		s := launch(t, "plugin", fmt.Sprintf(`"emptyLayer":%q`, fate))
		awaitPlugin(t, s.Easel)
		s.usersDocument()
		a := s.script(addEmpty + selectBox + addText)
		equal(t, "where an empty layer is "+fate, fmt.Sprintf("%v %v", stack(s, a), selected(s, a)), "t empty Background &{10 5 30 15}")
	}
}

func TestAHiddenLayerMovesAndStaysHidden(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	s.usersDocument()
	s.script(addRed + `layer_update {"visible":false}` + "\n" + `layer_transform {"move":{"x":2,"y":0}}`)
	moved := s.front().Layers[0]
	equal(t, "the layer", fmt.Sprint(moved.Visible, *moved.Pixels), "false {2 0 42 30}")
}

func TestTransparentAreasCanBeRead(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	s.Call("document_create", `{"width":100,"height":100,"background":"transparent","host":"photoshop"}`)
	const none = "{0 0 0 0}"
	s.script(`preview {"max_size":16}` + "\n" + `document_export {"path":"empty.png"}`)
	equal(t, "the export", describePicture(t, s.file("empty.png"), decodePNG), "(100,100) "+none+" "+none)
	// The bands between the first two dabs are empty when the third is painted.
	a := s.script(`paint {"kind":"dab","color":"red","x":5,"y":5,"radius":4,"name":"dabs"}
		paint {"kind":"dab","color":"red","x":95,"y":95,"radius":4,"layer":"dabs"}
		paint {"kind":"dab","color":"red","x":50,"y":50,"radius":4,"layer":"dabs"}`)
	equal(t, "the dabs", shows(5, 5, 95, 95, 50, 50, 5, 95)(s, a), any(red+red+red+none))
	s.user(nil, "trap", `"fault":"fail","match":"getPixels"`) // Any other failure must not pass for emptiness.
	s.refusal(fault.HostRefused, `paint {"kind":"fill","color":"blue","opacity":50,"layer":"dabs"}`)
}

func TestUndoingTheUsersStepsLosesNothing(t *testing.T) {
	t.Parallel()
	const undo = `history {"action":"undo"}` + "\n"
	s := newStudio(t)
	s.usersDocument()
	equal(t, "after undoing Easel's step", fmt.Sprint(s.script(addRed + undo).JSON["checkpoints"]), "[opened]")
	for _, name := range []string{"one", "two"} {
		s.user(nil, "edit", `"document":%d,"name":%q`, s.front().ID, name)
	}
	equal(t, "after undoing the user's", fmt.Sprint(s.script(undo + undo).JSON["checkpoints"]), "[opened before undo 1]")
	equal(t, "the layers", stack(s, s.script(addEmpty+`history {"action":"restore","name":"before undo 1"}`)), any("two one Background"))
}
