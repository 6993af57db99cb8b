package gimp_test

import (
	"context"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/gimptest"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/host"
)

func TestTheUsersImagesAreListedAndNeverGuessed(t *testing.T) {
	overBothChannels(t, func(t *testing.T, g *gimptest.GIMP) {
		easel, u := together(t, g)
		first, id := u.open(easel, 40, 30)
		if got, err := unnamed(t, easel); got.JSON["document"] != first.handle || got.JSON["opened_by_user"] != true {
			t.Errorf("the only document is %v, %v", got.JSON, err)
		}
		u.do(func(b *pdb.Batch) pdb.Ref {
			return b.AppendFilter(u.layer(id, "Paper"), "gegl:invert-gamma", "Their own", nil)
		})
		if got := first.info().Layers[0].Filters; !slices.Equal(got, []host.LiveFilter{{Name: "Their own", Operation: "gegl:invert-gamma", Visible: true}}) {
			t.Errorf("the filters are %+v", got)
		}
		first.call("layer_duplicate", "")
		first.call("history", `"action":"checkpoint"`)
		u.open(easel, 50, 30)
		if got := list(t, easel); len(got["documents"].([]any)) != 2 || got["notes"] == nil {
			t.Errorf("the list is %v", got)
		}
		if images := u.call("gimp-get-images").IDs(); len(images) != 2 {
			t.Errorf("GIMP has the images %v", images)
		}
		if _, err := unnamed(t, easel); fault.CodeOf(err) != fault.Ambiguous || !strings.Contains(err.Error(), "in front") {
			t.Errorf("with two open, the answer is %v", err)
		}
		first.refuse(fault.PermissionDenied, "document_close", `"discard":true`)
		first.in(easel.Another(allowAll)).call("document_close", `"discard":true`)
		first.refuse(fault.DocumentNotFound, "document_info", "")
	})
}

func TestUndoSparesWorkDoneByHand(t *testing.T) {
	overBothChannels(t, func(t *testing.T, g *gimptest.GIMP) {
		easel, u := together(t, g)
		d, id := u.open(easel, 300, 200)
		d.call("layer_add", `"name":"Wash","color":"#ff000080"`)
		d.call("history", `"action":"checkpoint","name":"washed"`)
		d.call("layer_update", `"layer":"Wash","name":"Tint"`)
		u.dot(u.layer(id, "Tint"), 7, 9)
		d.call("document_rotate", `"degrees":180`)
		d.call("history", `"action":"undo","steps":2`)
		if !hasDot(d.picture(), 7, 9) {
			t.Fatal("undoing other things took the dot")
		}
		d.refuse(fault.InvalidState, "history", `"action":"undo"`)
		d.refuse(fault.InvalidState, "history", `"action":"restore","name":"opened"`)
		d.refuse(fault.InvalidState, "history", `"action":"restore","name":"washed"`)
		d.refuse(fault.LayerNotFound, "batch", `"steps":[{"tool":"layer_merge","args":{"kind":"flatten"}},{"tool":"layer_delete","args":{"layer":"none"}}]`)
		if !hasDot(d.picture(), 7, 9) || !slices.Equal(d.names(), []string{"Wash", "Paper"}) {
			t.Fatal("a refusal or a rollback took the dot")
		}

		d.call("layer_update", `"layer":"Wash","opacity":30`)
		u.call("gimp-layer-set-opacity", u.layer(id, "Wash"), 55)
		d.refuse(fault.InvalidState, "history", `"action":"undo"`)

		d.call("adjust", `"kind":"invert"`)
		u.call("gimp-drawable-filter-set-visible", u.call("gimp-drawable-get-filters", u.layer(id, "Invert")).IDs()[0], false)
		d.refuse(fault.InvalidState, "history", `"action":"undo"`)
	})
}

func TestChannelsPathsAndGuidesFollowTheCanvasAndComeBack(t *testing.T) {
	overBothChannels(t, func(t *testing.T, g *gimptest.GIMP) {
		easel, u := together(t, g)
		d, id := u.open(easel, 100, 80)
		const replace = 2
		u.call("gimp-image-select-rectangle", id, replace, 10, 10, 30, 20)
		u.call("gimp-item-set-name", u.call("gimp-selection-save", id), "Sky")
		path := u.call("gimp-path-new", id, `A "path"`)
		u.call("gimp-image-insert-path", id, path, pdb.None, 0)
		u.call("gimp-path-bezier-stroke-lineto", path, u.call("gimp-path-bezier-stroke-new-moveto", path, 20, 30), 60, 70)
		u.call("gimp-image-add-vguide", id, 5)
		u.call("gimp-image-add-hguide", id, 40)
		look := func() (seen []any) {
			for guide := u.call("gimp-image-find-next-guide", id, 0).Int(); guide != 0; guide = u.call("gimp-image-find-next-guide", id, guide).Int() {
				seen = append(seen, u.call("gimp-image-get-guide-position", id, guide).Int())
			}
			path := u.call("gimp-image-get-path-by-name", id, `A "path"`)
			start := u.call("gimp-path-stroke-get-point-at-dist", path, u.call("gimp-path-get-strokes", path).Floats()[0], 0, 0.1)
			sky := u.call("gimp-image-get-channel-by-name", id, "Sky")
			return append(seen, int(start.Float()+0.5), int(start.At(1).Float()+0.5), u.call("gimp-drawable-get-pixel", sky, 12, 12).Color().R)
		}
		before := look()
		d.call("document_crop", `"x":10,"y":25`)
		if got := look(); fmt.Sprint(got) != "[15 10 5 0]" {
			t.Errorf("after the crop there is %v", got)
		}
		d.call("history", `"action":"undo"`)
		if got := look(); !slices.Equal(got, before) || *d.info().Selection != (host.Rect{X: 10, Y: 10, Width: 30, Height: 20}) {
			t.Errorf("after the undo there is %v, want %v", got, before)
		}
	})
}

func TestTheUsersTextIsEditedInPlace(t *testing.T) {
	overBothChannels(t, func(t *testing.T, g *gimptest.GIMP) {
		easel, u := together(t, g)
		d, id := u.open(easel, 300, 200)
		const pixels = 0
		layer := u.call("gimp-text-layer-new", id, "Theirs", u.call("gimp-font-get-by-name", "Serif Bold"), 30, pixels)
		u.call("gimp-image-insert-layer", id, layer, pdb.None, 0)
		d.call("text", `"layer":"Theirs","text":"Ours","x":20`)
		d.call("document_resize", `"width":600`)
		if text, size := u.call("gimp-text-layer-get-text", layer).Text(), u.call("gimp-text-layer-get-font-size", layer).Float(); text != "Ours" || size != 60 {
			t.Errorf("GIMP has %q at %v", text, size)
		}
		wrapped := decode[host.Layer](t, d.call("text", `"text":"one two three four five six","size":20,"width":100,"bold":true`))
		if b := wrapped.Bounds; b.Width != 100 || b.Height < 3*20 || b.Height > 7*20 {
			t.Errorf("the wrapped text covers %+v", b)
		}
		d.call("layer_transform", `"rotate":90`)
		turned := decode[host.Layer](t, d.call("text", `"layer":%q,"color":"red"`, wrapped.ID))
		if turned.Kind != host.TextLayer || turned.Bounds.Height != 100 {
			t.Errorf("the turned text is a %s that covers %+v", turned.Kind, turned.Bounds)
		}
	})
}

func TestTwoEaselsInterleave(t *testing.T) {
	overBothChannels(t, func(t *testing.T, g *gimptest.GIMP) {
		easel, u := together(t, g)
		d, _ := u.open(easel, 40, 30)
		d.call("layer_add", `"name":"Shared"`)
		var wait sync.WaitGroup
		for who, own := range []*apptest.Easel{easel, easel.Another()} {
			wait.Go(func() {
				for i := range 100 {
					name := fmt.Sprintf(`"%d" 🎨 \ %d`, who, i)
					if i%25 == 0 {
						name += strings.Repeat("é", 5000)
					}
					got, err := own.Try("layer_update", d.arguments(`"name":%s,"opacity":%d`, command.JSON(name), i))
					if err != nil || got.JSON["name"] != name || got.JSON["opacity"] != float64(i) {
						t.Errorf("call %d of %d answered %.300s, %v", i, who, command.JSON(got.JSON), err)
						return
					}
				}
			})
		}
		wait.Wait()
		if steps := d.call("history", "")["undo_count"]; steps != 201.0 {
			t.Errorf("there are %v steps", steps)
		}
	})
}

func TestLayersMayShareAName(t *testing.T) {
	easel, u := together(t, gimptest.Plugin(t))
	d, _ := u.open(easel, 40, 30)
	d.call("layer_add", `"name":"Paper"`)
	d.call("layer_add", `"name":"Paper #1"`)
	d.call("document_rotate", `"degrees":90`)
	d.call("history", `"action":"undo"`)
	if got := d.names(); !slices.Equal(got, []string{"Paper #1", "Paper", "Paper"}) {
		t.Errorf("the layers are %q", got)
	}
}

// GIMP's PSD importer leaves tattoos like these.
func TestHandlesAreDistinctWhateverTheTattoos(t *testing.T) {
	easel, u := together(t, gimptest.Plugin(t))
	theirs, id := u.open(easel, 40, 30)
	twin, path := u.call("gimp-layer-copy", u.layer(id, "Paper")), u.call("gimp-path-new", id, "Outline")
	u.call("gimp-image-insert-layer", id, twin, pdb.None, 0)
	u.call("gimp-image-insert-path", id, path, pdb.None, 0)
	next := u.call("gimp-image-get-tattoo-state", id).Int() + 1
	for _, item := range []pdb.ID{u.layer(id, "Paper"), twin.ID(), path.ID()} {
		u.call("gimp-item-set-tattoo", item, next)
	}
	u.call("gimp-xcf-save", 1, id, easel.Path("tangled.xcf"))
	opened := start(t, easel, "document_open", `"path":"tangled.xcf"`)
	defer opened.call("document_close", `"discard":true`)
	for _, d := range []document{theirs, opened} {
		d.call("layer_add", "")
		handles := map[host.LayerID]bool{}
		for _, layer := range d.info().Layers {
			handles[layer.ID] = true
		}
		if len(handles) != 3 {
			t.Errorf("three layers have the handles %v", handles)
		}
	}
}

func TestACancelledBatchLeavesNothing(t *testing.T) {
	easel, u := together(t, gimptest.Plugin(t))
	d, _ := u.open(easel, 200, 100)
	before, look := d.info(), d.picture()
	steps := strings.Repeat(`{"tool":"layer_add","args":{"color":"#00f8"}},{"tool":"adjust","args":{"kind":"invert"}},{"tool":"document_rotate","args":{"degrees":90}},`, 200)
	for _, patience := range []time.Duration{5, 40, 90, 170, 400} {
		ctx, cancel := context.WithTimeout(t.Context(), patience*time.Millisecond)
		_, err := easel.Execute(ctx, command.Request{Tool: "batch", Arguments: []byte(d.arguments(`"steps":[%s]`, strings.TrimSuffix(steps, ",")))})
		if cancel(); err == nil {
			t.Fatal("the batch was not cancelled")
		}
		if got := d.info(); string(command.JSON(got)) != string(command.JSON(before)) {
			t.Fatalf("after %d ms and %v, the document is %s", patience, err, command.JSON(got))
		}
		d.shows(look, 0, "after the cancellation")
	}
	if images := u.call("gimp-get-images").IDs(); len(images) != 1 {
		t.Errorf("GIMP has the images %v", images)
	}
}

func TestSnapshotsDoNotPileUp(t *testing.T) {
	easel, u := together(t, gimptest.Plugin(t), func(s *config.Settings) { s.Limits.HistorySteps, s.Allow = 3, config.Levels })
	d, id := u.open(easel, 40, 30)
	first := u.layer(id, "Paper")
	u.call("gimp-image-undo-disable", id)
	living := func() (count int) {
		last := u.call("gimp-layer-copy", u.layer(id, "Paper")).ID()
		u.call("gimp-item-delete", last)
		for item := first; item < last; item++ {
			if u.call("gimp-item-id-is-layer", item).Bool() {
				count++
			}
		}
		return count
	}
	for range 20 {
		d.call("document_rotate", `"degrees":90`)
		d.picture()
	}
	// The layer, its copy for the checkpoint opened, and one at each end of three steps.
	if count := living(); count != 6 {
		t.Errorf("GIMP holds %d layers", count)
	}
	folder := filepath.Join(easel.Settings.State, "gimp", "documents", d.handle)
	if files, _ := os.ReadDir(folder); len(files) != 6 {
		t.Errorf("the state folder holds %v", files)
	}
	kept := u.call("gimp-layer-copy", first).ID()
	u.call("gimp-item-delete", kept)
	d.call("document_close", `"discard":true`)
	for item := first; item < kept; item++ {
		if u.call("gimp-item-id-is-layer", item).Bool() {
			t.Errorf("the layer %d outlived its image", item)
		}
	}
	theirs, id := u.open(easel, 40, 30)
	theirs.call("document_rotate", `"degrees":90`)
	u.call("gimp-image-delete", id)
	listed(t, easel)
	if left, _ := os.ReadDir(filepath.Dir(folder)); len(left) != 0 {
		t.Errorf("the histories %v outlived their images", left)
	}
}

func TestInTheWindowACallIsOneStepOfTheUsersHistory(t *testing.T) {
	g := gimptest.Window(t)
	easel, u := together(t, g)
	behind, _ := u.open(easel, 200, 100)
	d, id := u.open(easel, 320, 200)
	if got, err := unnamed(t, easel); got.JSON["document"] != d.handle {
		t.Errorf("%s is in front of %s, but the answer is %v, %v", d.handle, behind.handle, got.JSON, err)
	}
	u.call("gimp-layer-set-opacity", u.layer(id, "Paper"), 90)
	theirs := d.picture()

	putPhoto(t, easel)
	d.call("batch", `"steps":[
		{"tool":"layer_add","args":{"kind":"file","path":"photo.jpg","name":"Photo"}},
		{"tool":"layer_transform","args":{"height":200,"align":"center"}},
		{"tool":"filter","args":{"kind":"gaussian_blur","radius":2}},
		{"tool":"select","args":{"shape":"ellipse","x":60,"y":25,"width":200,"height":130,"feather":10}},
		{"tool":"select","args":{"shape":"invert"}},
		{"tool":"adjust","args":{"kind":"desaturate"}},
		{"tool":"select","args":{"shape":"none"}},
		{"tool":"adjust","args":{"kind":"curves","points":[[0,0],[128,150],[255,255]]}},
		{"tool":"text","args":{"text":"Easel was here","size":34,"bold":true,"color":"#fa0ac8","x":160,"y":155,"align":"center"}}]`)
	edited := d.picture()
	var screen image.Image
	captioned := func() bool {
		screen = g.Screenshot(t)
		found := 0
		for y := range screen.Bounds().Dy() {
			for x := range screen.Bounds().Dx() {
				if r, g, b, _ := screen.At(x, y).RGBA(); r>>8 == 0xfa && g>>8 == 0x0a && b>>8 == 0xc8 {
					found++
				}
			}
		}
		return found > 500
	}
	eventually(t, "the window shows the edit", captioned)
	keep(t, "window-edited", screen)

	g.Keys(t, "ctrl+z")
	eventually(t, "Edit > Undo removes it", func() bool { return !captioned() })
	d.shows(theirs, 0, "after one Edit > Undo")
	keep(t, "window-undone", g.Screenshot(t))
	if got := d.call("history", ""); got["undo_count"] != 0.0 || got["redo_count"] != 1.0 {
		t.Errorf("Easel's history is %v", got)
	}
	d.call("history", `"action":"redo"`)
	eventually(t, "Easel's redo brings it back", captioned)
	d.shows(edited, 0, "after Easel's redo")

	d.call("history", `"action":"undo"`)
	d.shows(theirs, 0, "after Easel's undo")
	g.Keys(t, "ctrl+z", "ctrl+z", "ctrl+z")
	eventually(t, "the user's own step is undone from their history", func() bool {
		layers := d.info().Layers
		return len(layers) == 1 && layers[0].Opacity == 100
	})

	opened := start(t, easel, "document_open", `"path":"photo.jpg","host":"gimp"`)
	if front := summaryOf(t, easel, func(s host.Summary) bool { return s.Active }); front.ID != opened.handle || front.OpenedByUser || front.Modified {
		t.Errorf("in front is %+v", front)
	}
	opened.call("layer_duplicate", "")
	opened.call("document_close", `"discard":true`)
	if all := listed(t, easel); len(all) != 2 {
		t.Errorf("the documents are %+v", all)
	}
}

func TestABakedAdjustmentFollowsUntilItIsPaintedOn(t *testing.T) {
	easel, u := together(t, gimptest.Plugin(t))
	d, id := u.open(easel, 40, 30)
	if baked := d.call("adjust", `"kind":"threshold","name":"Baked"`); baked["editable"] != false || baked["kind"] != "adjustment" {
		t.Errorf("the adjustment is %v", baked)
	}
	d.call("layer_add", `"color":"#666","below":"Baked","name":"Grey"`)
	if got := d.picture().NRGBAAt(5, 5); got.R != 0 {
		t.Errorf("a dark grey below it became %v", got)
	}
	u.dot(u.layer(id, "Baked"), 5, 5)
	if notes := d.call("layer_delete", `"layer":"Grey"`)["notes"]; notes == nil || !hasDot(d.picture(), 5, 5) {
		t.Errorf("the user's dot is gone, or nothing says why the layer no longer follows: %v", notes)
	}
}

func TestImagesThatEaselWouldNotMake(t *testing.T) {
	overBothChannels(t, func(t *testing.T, g *gimptest.GIMP) {
		easel, u := together(t, g)
		d, id := u.open(easel, 40, 30)
		u.dot(u.layer(id, "Paper"), 3, 4)
		look := d.picture()

		u.call("gimp-item-set-lock-content", u.layer(id, "Paper"), true)
		d.refuse(fault.HostRefused, "filter", `"kind":"gaussian_blur","radius":2`)
		d.refuse(fault.HostRefused, "document_rotate", `"degrees":90`)
		d.shows(look, 0, "after edits of a locked layer")
		u.call("gimp-item-set-lock-content", u.layer(id, "Paper"), false)

		const floatLinear, eightBits = 600, 150
		u.call("gimp-image-convert-precision", id, floatLinear)
		d.shows(look, 1, "in floating point")
		d.call("document_rotate", `"flip":"horizontal"`)
		if got := d.picture(); got.NRGBAAt(36, 4).R > 2 {
			t.Error("the dot was not mirrored")
		}
		d.call("filter", `"kind":"gaussian_blur","radius":2`)
		d.call("history", `"action":"undo","steps":2`)
		d.shows(look, 1, "after undoing in floating point")

		u.call("gimp-image-convert-precision", id, eightBits)
		u.call("gimp-image-convert-grayscale", id)
		grey := d.picture()
		d.call("layer_add", `"color":"#f008"`)
		d.call("history", `"action":"undo"`)
		if d.shows(grey, 0, "grey again"); d.call("document_info", "")["mode"] != "gray" {
			t.Error("the undo left the image RGB")
		}

		u.call("gimp-image-convert-indexed", id, 0, 0, 4, false, false, "")
		d.shows(grey, 0, "with indexed colours")
		d.refuse(fault.Unsupported, "layer_add", "")
	})
}
