package gimp_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/color"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/gimptest"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/testenv"
)

func (d document) file(name string) string {
	return filepath.Join(d.easel.Settings.State, "gimp", "documents", d.handle, name)
}

func (d document) read(name string) []byte {
	data, err := os.ReadFile(d.file(name))
	must(d, err)
	return data
}

func (d document) put(name string, data []byte) {
	must(d, os.MkdirAll(d.file(""), 0o700))
	must(d, os.WriteFile(d.file(name), data, 0o600))
}

// record is the last whole line of the document's record.
func (d document) record() (record map[string]any) {
	lines := bytes.Split(d.read("record.jsonl"), []byte("\n"))
	must(d, json.Unmarshal(lines[len(lines)-2], &record))
	return record
}

func (d document) amend(change map[string]any) {
	record := d.record()
	maps.Copy(record, change)
	d.put("record.jsonl", append(command.JSON(record), '\n'))
}

// hold keeps Easel away from a document, its autosave too, until release is called.
func (d document) hold() (release func()) {
	lock := flock.New(d.file("lock"))
	must(d, lock.Lock())
	return func() { must(d, lock.Close()) }
}

// remains are what a kill would leave of a document now, under another handle. They cost no start of GIMP to revive.
func (d document) remains(token string) document {
	defer d.hold()()
	left := document{d.TB, d.easel, "headless-" + token}
	entries, err := os.ReadDir(d.file(""))
	must(d, err)
	for _, entry := range entries {
		if entry.Name() != "lock" {
			left.put(entry.Name(), d.read(entry.Name()))
		}
	}
	left.amend(map[string]any{"Run": "deceased"})
	return left
}

// comesBack checks that a kill would change nothing, and returns the document as it would be afterwards.
func (d document) comesBack(token string) document {
	d.Helper()
	left := d.remains(token)
	if left.shows(d.picture(), 0, "after a kill"); left.description() != d.description() {
		d.Errorf("it is %s,\nwant %s", left.description(), d.description())
	}
	return left
}

func (d document) description() string {
	return strings.ReplaceAll(fmt.Sprint(d.call("document_info", ""), d.call("history", "")), d.handle, "")
}

func TestHeadlessWorkSurvives(t *testing.T) {
	easel := apptest.New(t, gimptest.Headless(t))
	for _, c := range []struct {
		name string
		run  func(*testing.T, *apptest.Easel)
	}{
		{"the end of GIMP", survivesGIMP},
		{"with GIMP's own filters", survivesWithFilters},
		{"with a masked group whose filters draw past it", survivesWithSpillingGroup},
		{"with a filtered layer that has grown", survivesWithGrownLayer},
		{"with what only GIMP makes", survivesFromForeignFile},
		{"a change from grey to colour", survivesConversion},
		{"the removal of a font", survivesWithoutFont},
		{"a kill in the middle of an autosave", survivesAutosave},
		{"a disk that takes nothing more", survivesFullDisk},
		{"edits that cannot be brought back", survivesBadCopy},
		{"from format 1", survivesFromFormatOne},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(t, easel) })
	}
}

func survivesGIMP(t *testing.T, easel *apptest.Easel) {
	d := layered(t, easel, "gimp_headless")
	d.call("history", `"action":"checkpoint","name":"full"`)
	full := d.picture()
	d.call("select", `"shape":"save","name":"Oval"`)
	d.call("gimp_invoke", `"name":"gegl:noise-rgb","layer":"Background","merge":true`)
	d.call("document_rotate", `"degrees":90`)
	d.call("layer_update", `"layer":"Hello","opacity":40`)
	undone := d.call("layer_add", `"color":"red"`)["layer"]
	d.call("history", `"action":"undo"`)
	look, description := d.picture(), d.description()
	fresh := start(t, easel, "document_create", `"width":9,"height":9,"host":"gimp_headless"`)

	var quit pdb.Batch
	quit.Call("gimp-quit", true)
	_ = headlessGIMPs(t, easel)[0].Run(t.Context(), &quit) // GIMP may go before it answers.
	eventually(t, "GIMP ends", func() bool { return len(headlessGIMPs(t, easel)) == 0 })

	if got := d.description(); got != description {
		t.Errorf("it is %s,\nwant %s", got, description)
	}
	d.shows(look, 0, "afterwards")
	if d.call("history", `"action":"redo"`); string(d.info().Layers[0].ID) != undone {
		t.Errorf("the redo did not bring back %v", undone)
	}
	if added := d.call("layer_add", "")["layer"]; added == undone {
		t.Errorf("%v was given out again", added)
	}
	d.call("history", `"action":"restore","name":"full"`)
	d.shows(full, 0, "restored")
	if d.call("history", `"action":"restore","name":"opened"`); d.info().Modified || fresh.info().Modified {
		t.Error("a document that is as it was opened counts as modified")
	}
}

func survivesWithFilters(t *testing.T, easel *apptest.Easel) {
	d := layered(t, easel, "gimp_headless")
	if notes := d.call("gimp_invoke", `"name":"gegl:pixelize","layer":"Background"`)["notes"]; !strings.Contains(fmt.Sprint(notes), "in the layer's pixels") {
		t.Errorf("the notes on a filter within a selection are %v", notes)
	}
	d.call("select", `"shape":"none"`)
	d.call("gimp_invoke", `"name":"gegl:vignette","layer":"Background"`)
	d.remains("filtered").shows(d.picture(), 0, "with filters on a layer")
	d.call("layer_add", `"kind":"group","name":"Set","layers":["Hello"]`)
	if notes := d.call("gimp_invoke", `"name":"gegl:pixelize","layer":"Set"`)["notes"]; !strings.Contains(fmt.Sprint(notes), "may look different") {
		t.Errorf("the notes on a group's filter are %v", notes)
	}
	d.remains("ingroups").shows(d.picture(), 0, "with a filter on a group")

	deep := start(t, easel, "document_create", `"width":9,"height":9,"depth":16,"host":"gimp_headless"`)
	deep.call("adjust", `"kind":"invert"`)
	deep.remains("16bitdoc").shows(deep.picture(), 0, "with an adjustment in 16 bits")
}

func survivesWithSpillingGroup(t *testing.T, easel *apptest.Easel) {
	d := start(t, easel, "document_create", `"width":40,"height":30,"host":"gimp_headless"`)
	d.call("layer_add", `"name":"Wash","color":"#f008"`)
	d.call("gimp_invoke", `"name":"gegl:dropshadow"`)
	d.call("layer_add", `"kind":"group","name":"Set","layers":["Wash"]`)
	d.call("mask", `"action":"gradient"`)
	masked := d.picture()
	d.call("mask", `"action":"invert"`)
	left := d.comesBack("spilling")
	left.call("history", `"action":"undo"`)
	left.shows(masked, 0, "after an undo")
	left.call("layer_duplicate", `"layer":"Set","name":"Twin"`)
	left.call("layer_delete", `"layer":"Set"`)
	left.shows(masked, 0, "with a duplicate in its place")
	left.call("layer_merge", `"layer":"Twin"`)
	left.shows(masked, 1, "merged")
}

func survivesWithGrownLayer(t *testing.T, easel *apptest.Easel) {
	easel.Put("back.png", pattern(t, 40, 30, false))
	d := start(t, easel, "document_open", `"path":"back.png","host":"gimp_headless"`)
	d.call("filter", `"kind":"gaussian_blur","radius":3`)
	d.call("gimp_invoke", `"name":"gegl:dropshadow","merge":true`)
	d.comesBack("hasgrown")

	d.call("history", `"action":"restore","name":"opened"`)
	d.call("mask", `"action":"gradient"`)
	d.call("gimp_invoke", `"name":"gegl:dropshadow"`)
	d.call("gimp_invoke", `"name":"gimp-drawable-merge-filters"`)
	d.comesBack("outgrown")
	d.call("document_save", `"path":"grown.xcf"`)
	start(t, easel, "document_open", `"path":"grown.xcf"`).shows(d.picture(), 0, "saved and opened")
}

// The file has a lock, a channel that is selected, and a masked group that is smaller than the canvas.
func survivesFromForeignFile(t *testing.T, easel *apptest.Easel) {
	start(t, easel, "document_create", `"width":9,"height":9,"host":"gimp_headless"`)
	u := user{t, headlessGIMPs(t, easel)[0]}
	_, id := u.open(easel, 40, 30)
	u.call("gimp-item-set-lock-position", u.layer(id, "Paper"), true)
	const white, rgba, normal = 0, 1, 28
	group := u.call("gimp-group-layer-new", id, "Set")
	u.call("gimp-image-insert-layer", id, group, pdb.None, 0)
	u.call("gimp-image-insert-layer", id, u.call("gimp-layer-new", id, "Patch", 9, 9, rgba, 100, normal), group, 0)
	u.call("gimp-layer-set-offsets", u.layer(id, "Patch"), 10, 10)
	u.call("gimp-layer-add-mask", group, u.call("gimp-layer-create-mask", group, white))
	u.call("gimp-selection-save", id)
	u.call("gimp-xcf-save", 1, id, easel.Path("locked.xcf"))

	d := start(t, easel, "document_open", `"path":"locked.xcf","host":"gimp_headless"`)
	blank := d.picture()
	d.call("gimp_invoke", `"name":"gimp-drawable-invert","layer":"Paper"`)
	left := d.comesBack("withlock")
	left.refuse(fault.HostRefused, "layer_transform", `"layer":"Paper","move":{"x":5}`)
	left.call("history", `"action":"undo"`)
	left.shows(blank, 0, "after an undo")

	// Whether an empty group adds to the bounds of the one around it depends on how it got there.
	d.call("layer_add", `"kind":"group","parent":"Set"`)
	d = d.remains("inagroup")
	d.call("gimp_invoke", `"name":"gegl:invert-gamma","layer":"Set"`)
	d.comesBack("regroups").call("history", `"action":"undo","steps":3`)
}

func survivesConversion(t *testing.T, easel *apptest.Easel) {
	withProfile, err := os.ReadFile(testenv.Corpus(t, "psd/gray0.psb"))
	must(t, err)
	easel.Put("grey.psb", withProfile)
	d := start(t, easel, "document_open", `"path":"grey.psb","host":"gimp_headless"`)
	grey := d.picture()
	d.call("layer_add", `"name":"Wash","color":"#f008"`)
	// A group's filter has the recovery file written at once.
	d.call("layer_add", `"kind":"group","layers":["Wash"]`)
	d.call("gimp_invoke", `"name":"gegl:invert-gamma"`)
	left := d.remains("coloured")
	left.call("history", `"action":"restore","name":"opened"`)
	left.shows(grey, 0, "grey again")
}

func survivesWithoutFont(t *testing.T, easel *apptest.Easel) {
	d := start(t, easel, "document_create", `"width":40,"height":30,"host":"gimp_headless"`)
	blank := d.picture()
	d.call("text", `"text":"Hi","size":20`)
	left := d.remains("fontless")
	state := fmt.Sprintf("state-%v.json", left.record()["Present"])
	left.put(state, bytes.Replace(left.read(state), []byte(`"Face":"`), []byte(`"Face":"Removed `), 1))
	left.call("history", `"action":"undo"`)
	left.shows(blank, 0, "after an undo")
}

func survivesAutosave(t *testing.T, easel *apptest.Easel) {
	d := start(t, easel, "document_create", `"width":9,"height":9,"host":"gimp_headless"`)
	blank, first := d.picture(), d.read("recovery.xcf")
	d.call("paint", `"kind":"fill","color":"teal","layer":"Background"`)
	var left document
	opacity := 70
	eventually(t, "the recovery file catches up, though edits go on", func() bool {
		opacity = 150 - opacity
		d.call("layer_update", `"opacity":%d`, opacity)
		left = d.remains("halfdone")
		return !bytes.Equal(left.read("recovery.xcf"), first)
	})
	must(t, os.Rename(left.file("recovery.xcf"), left.file(fmt.Sprintf("staged-%v.xcf", left.record()["Parked"]))))
	left.put("recovery.xcf", first)
	left.shows(d.picture(), 0, "with the new file not yet in its place")
	left.call("history", `"action":"restore","name":"opened"`)
	left.shows(blank, 0, "as the old file had it")

	unopened := document{t, easel, "headless-unopened"}
	unopened.put("recovery.xcf", first)
	must(t, os.Chtimes(unopened.file(""), time.Time{}, time.Now().AddDate(0, 0, -2)))
	list(t, easel)
	if _, err := os.Stat(unopened.file("")); err == nil {
		t.Error("what a kill left of an opening is still there")
	}
}

func survivesFullDisk(t *testing.T, easel *apptest.Easel) {
	d := start(t, easel, "document_create", `"width":9,"height":9,"host":"gimp_headless"`)
	look, description := d.picture(), d.description()
	obstacle := d.file(fmt.Sprintf("copy-%v.xcf", d.record()["Last"].(float64)+1))
	must(t, os.MkdirAll(filepath.Join(obstacle, "in the way"), 0o700))
	d.refuse(fault.IO, "paint", `"kind":"fill","color":"teal","layer":"Background"`)
	must(t, os.RemoveAll(obstacle))
	for _, d := range []document{d, d.remains("diskfull")} {
		if d.shows(look, 0, "after the failure"); d.description() != description {
			t.Errorf("it is %s,\nwant %s", d.description(), description)
		}
	}
}

func survivesBadCopy(t *testing.T, easel *apptest.Easel) {
	d := start(t, easel, "document_create", `"width":9,"height":9,"host":"gimp_headless"`)
	blank, first, opened := d.picture(), d.read("recovery.xcf"), d.record()
	d.call("layer_add", `"color":"teal"`)
	left := d.remains("cutshort")
	// However slow the machine, this is how things stand before the autosave.
	left.put("recovery.xcf", first)
	left.amend(map[string]any{"Parked": opened["Parked"]})
	name := fmt.Sprintf("copy-%v.xcf", opened["Last"].(float64)+1)
	whole := left.read(name)
	left.put(name, whole[:len(whole)-1])

	_, err := easel.Execute(t.Context(), command.Request{Tool: "document_info", Arguments: command.JSON(command.Arguments{"document": left.handle}), Peek: true})
	if fault.CodeOf(err) != fault.HostLost {
		t.Errorf("the live page gets %v", err)
	}
	if loss := left.refuse(fault.HostLost, "document_info", ""); !strings.Contains(loss.Message, "could not be brought back") {
		t.Errorf("the agent is told %s", loss.Message)
	}
	left.shows(blank, 0, "without the edit")
	left.put(name, whole)
	left.call("history", `"action":"undo"`)
	left.shows(d.picture(), 0, "after another try")
}

// formatOne is the folder of a white picture, to which a red layer was added and then faded, as the first Easel left
// it on exit. Users have folders like it, so this text never changes.
var formatOne = func() map[string]string {
	const (
		blend      = `"Blend":{"Mode":28,"BlendSpace":0,"CompositeSpace":2,"CompositeMode":%d},"Bounds":{"Min":{"X":0,"Y":0},"Max":{"X":4,"Y":3}}`
		background = `{"Tattoo":2,"Name":"Background","Visible":true,"Opacity":100,` + blend + `,"Content":1}`
		red        = `{"Tattoo":1003,"Name":"Red","Visible":true,"Opacity":%d,` + blend + `,"Alpha":true,"Content":3},`
		head       = `{"Base":0,"Precision":150,"Size":{"X":4,"Y":3},"Resolution":[72,72],"Layers":[`
		tail       = `],"Selected":[%d],"Selection":{"Bounds":{"Min":{"X":0,"Y":0},"Max":{"X":0,"Y":0}}}}`
		stored     = `{"Item":0,"Stored":true,"Format":{"Base":0,"Precision":150},"Bytes":48}`
	)
	return map[string]string{
		"state-2.json": fmt.Sprintf(head+background+tail, 0, 2),
		"state-4.json": fmt.Sprintf(head+red+background+tail, 100, 1, 0, 1003),
		"state-5.json": fmt.Sprintf(head+red+background+tail, 20, 1, 0, 1003),
		"record.jsonl": `{"Format":1,"Revision":11,"Run":"","Image":1,"Display":-1,"Opened":"2027-01-04T20:23:45Z","Name":"Untitled","Path":"",` +
			`"Home":"/art","Size":{"X":4,"Y":3},"Modified":true,"Last":5,"LastTattoo":1003,"Present":5,"Saved":2,"Parked":5,"Marker":0,` +
			`"Steps":[{"Label":"layer_add pixel","From":2,"To":4},{"Label":"layer_update","From":4,"To":5}],"Applied":2,"Forgotten":false,` +
			`"Checkpoints":{"opened":{"State":2,"HandEdits":0}},"Copies":{"1":` + stored + `,"3":` + stored + `},"HandEdits":0,"SavedHandEdits":0,"Dropped":0}` + "\n",
	}
}()

// putFormatOne has GIMP make the folder's XCF files.
func putFormatOne(t *testing.T, easel *apptest.Easel, token string) document {
	d := document{t, easel, "headless-" + token}
	for name, text := range formatOne {
		d.put(name, []byte(text))
	}
	d.amend(map[string]any{"Home": easel.Path("old.png")})
	const rgb, rgba, normal, foreground, onTones, quietly = 0, 1, 28, 0, 2, 1
	var b pdb.Batch
	image := b.Call("gimp-image-new", 4, 3, rgb)
	add := func(name string, kind, tattoo int, fill pdb.Color, file string) pdb.Ref {
		layer := b.Call("gimp-layer-new", image, name, 4, 3, kind, 100, normal)
		b.Call("gimp-image-insert-layer", image, layer, pdb.None, 0)
		b.Call("gimp-item-set-tattoo", layer, tattoo)
		b.Call("gimp-layer-set-composite-space", layer, onTones)
		b.Call("gimp-context-set-foreground", fill)
		b.Call("gimp-drawable-fill", layer, foreground)
		b.Call("gimp-xcf-save", quietly, image, d.file(file))
		return layer
	}
	add("Background", rgb, 2, pdb.Color{R: 255, G: 255, B: 255, A: 255}, "copy-1.xcf")
	b.Call("gimp-layer-set-opacity", add("Red", rgba, 1003, pdb.Color{R: 255, A: 255}, "copy-3.xcf"), 20)
	b.Call("gimp-xcf-save", quietly, image, d.file("recovery.xcf"))
	b.Call("gimp-image-delete", image)
	must(t, headlessGIMPs(t, easel)[0].Run(t.Context(), &b))
	return d
}

func survivesFromFormatOne(t *testing.T, easel *apptest.Easel) {
	start(t, easel, "document_create", `"width":9,"height":9,"host":"gimp_headless"`)
	wantColor := func(d document, want color.NRGBA) {
		t.Helper()
		if got := d.picture().NRGBAAt(3, 2); got != want {
			t.Errorf("the picture is %v, want %v", got, want)
		}
	}
	pink := color.NRGBA{255, 204, 204, 255}
	d := putFormatOne(t, easel, "formerly")
	wantColor(d, pink)
	d.call("history", `"action":"undo","steps":2`)
	wantColor(d, color.NRGBA{255, 255, 255, 255})
	d.call("history", `"action":"redo"`)
	d.call("layer_update", `"layer":"%s.1003","opacity":60`, d.handle)
	wantColor(d.remains("latterly"), color.NRGBA{255, 102, 102, 255})

	// That Easel wrote the copies last of all, and nothing for the first few seconds.
	killed := putFormatOne(t, easel, "itskills")
	killed.amend(map[string]any{"Copies": map[string]any{"1": struct{}{}, "3": struct{}{}, "6": struct{}{}}, "Last": 6})
	killed.refuse(fault.HostLost, "document_info", "")
	if wantColor(killed, pink); !slices.Equal(killed.names(), []string{"Red", "Background"}) || killed.call("history", "")["undo_count"] != 0.0 {
		t.Errorf("after the loss it is %s", killed.description())
	}
	unkept := putFormatOne(t, easel, "tooearly")
	unkept.amend(map[string]any{"Parked": 0})
	unkept.refuse(fault.HostLost, "document_info", "")
	unkept.call("document_close", `"discard":true`)
}
