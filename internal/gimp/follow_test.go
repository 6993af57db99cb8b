package gimp_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/gimptest"
	"github.com/easel/easel/internal/host"
)

func smallTwins(t *testing.T) twins {
	easel := apptest.New(t, gimptest.Plugin(t).Configure, allowAll)
	easel.Put("back.png", pattern(t, 120, 80, false))
	return openTwins(t, easel, "back.png")
}

func TestAnAdjustmentsMaskOutlastsACrop(t *testing.T) {
	for _, kind := range []string{"invert", "threshold"} {
		t.Run(kind, func(t *testing.T) {
			pair := smallTwins(t)
			defer pair.close()
			pair.call("adjust", `"kind":%q`, kind)
			pair.call("mask", `"action":"gradient","start":[0,0],"end":[120,0]`)
			for _, trim := range []bool{false, true} {
				pair.call("document_crop", `"x":30,"y":30,"width":30,"height":30,"trim":%t`, trim)
				pair.call("layer_update", `"blend":"multiply"`)
				pair.call("layer_update", `"blend":"normal"`)
				pair.call("document_crop", `"x":-30,"y":-30,"width":120,"height":80`)
				if trim {
					pair.call("layer_add", `"color":"#c08040","position":"bottom"`)
				}
				pair[1].shows(pair[0].picture(), 2, fmt.Sprint("with trim ", trim))
			}
		})
	}
}

func TestAFiltersRegionFollowsTheCanvas(t *testing.T) {
	pair := smallTwins(t)
	defer pair.close()
	d := pair[1]
	d.call("select", `"shape":"ellipse","x":10,"y":10,"width":40,"height":30`)
	d.call("gimp_invoke", `"name":"gegl:invert-gamma"`)
	d.call("select", `"shape":"rectangle","x":30,"y":20,"width":40,"height":30`)
	flat := start(t, d.easel, "document_open", `"path":%q`, d.call("document_export", `"format":"png"`)["path"])
	for _, step := range [][2]string{
		{"document_rotate", `"flip":"horizontal"`}, {"document_rotate", `"degrees":90`}, {"document_crop", `"x":20,"y":15`},
	} {
		both := twins{flat, d}
		both.call(step[0], "%s", step[1])
		d.shows(flat.picture(), 1, "after "+step[1])
		both.call("history", `"action":"undo"`)
	}
}

func TestEaselsBlurStaysLiveThroughATurn(t *testing.T) {
	pair := smallTwins(t)
	defer pair.close()
	pair.call("filter", `"kind":"gaussian_blur","radius":3`)
	pair.call("document_rotate", `"degrees":90`)
	if pair[1].shows(pair[0].picture(), 3, "after the turn"); !*pair[1].info().Layers[0].Editable {
		t.Error("the blur was baked")
	}
}

func TestATextsShadowFollowsAResize(t *testing.T) {
	pair := smallTwins(t)
	defer pair.close()
	d := pair[1]
	d.call("text", `"text":"HH","size":36,"color":"white","x":10,"y":5`)
	d.call("gimp_invoke", `"name":"gegl:dropshadow","args":{"x":20,"y":20,"radius":2,"opacity":1}`)
	flat := start(t, d.easel, "document_open", `"path":%q`, d.call("document_export", `"format":"png"`)["path"])
	flat.call("document_resize", `"width":60`)
	notes := d.call("document_resize", `"width":60`)["notes"]
	if _, mean := difference(d.picture(), flat.picture()); mean > 1.5 || notes == nil {
		t.Errorf("the picture is off by %.2f on average, and the notes are %v", mean, notes)
	}
	if d.call("history", `"action":"undo"`); d.info().Layers[0].Kind != host.TextLayer {
		t.Error("undo did not bring the text back")
	}
	d.call("text", `"layer":"HH","width":100`)
	d.refuse(fault.Unsupported, "text", `"layer":"HH","width":0`)
}

func TestAMaskedShadowLooksTheSameAfterATurn(t *testing.T) {
	pair := smallTwins(t)
	defer pair.close()
	d := pair[1]
	d.call("text", `"text":"HH","size":36,"color":"white","x":10,"y":5`)
	d.call("gimp_invoke", `"name":"gegl:dropshadow","args":{"x":20,"y":20,"radius":2,"opacity":1}`)
	d.call("mask", `"action":"gradient","start":[120,0],"end":[0,0]`)
	flat := start(t, d.easel, "document_open", `"path":%q`, d.call("document_export", `"format":"png"`)["path"])
	twins{flat, d}.call("document_rotate", `"degrees":90`)
	d.shows(flat.picture(), 2, "after the turn")
}

func TestAMotionBlurLeavesTheBackgroundOpaque(t *testing.T) {
	pair := smallTwins(t)
	defer pair.close()
	d := pair[1]
	for _, name := range []string{"gegl:motion-blur-linear", "gegl:motion-blur-circular"} {
		d.call("gimp_invoke", `"name":%q,"merge":true`, name)
		merged := d.picture()
		d.call("history", `"action":"undo"`)
		d.call("gimp_invoke", `"name":%q`, name)
		if d.shows(merged, 1, "with a live "+name); !merged.Opaque() {
			t.Errorf("a merged %s is see-through", name)
		}
		d.call("history", `"action":"undo"`)
	}
}

func TestATransformWithinASelectionLeavesNothingFloating(t *testing.T) {
	pair := smallTwins(t)
	defer pair.close()
	d := pair[1]
	before := d.picture()
	d.call("select", `"shape":"rectangle","x":10,"y":10,"width":40,"height":30`)
	d.call("gimp_invoke", `"name":"gimp-item-transform-flip","args":{"x0":30,"y0":0,"x1":30,"y1":9}`)
	after := d.picture()
	if after.At(15, 20) != before.At(44, 20) || after.At(60, 20) != before.At(60, 20) || len(d.names()) != 1 {
		t.Errorf("the layers are %q, and the mirrored pixel is %v, want %v", d.names(), after.At(15, 20), before.At(44, 20))
	}
	d.call("history", `"action":"undo"`)
	d.shows(before, 0, "after an undo")
}

func TestPaintUnderALiveFilterSpreads(t *testing.T) {
	pair := smallTwins(t)
	defer pair.close()
	d := pair[1]
	d.call("gimp_invoke", `"name":"gegl:gaussian-blur","args":{"std-dev-x":4,"std-dev-y":4}`)
	before := d.picture()
	d.call("paint", `"kind":"dab","color":"white","x":60,"y":40,"radius":4,"layer":"Background"`)
	if got, was := d.picture().NRGBAAt(67, 40), before.NRGBAAt(67, 40); got.R <= was.R {
		t.Errorf("beside the dab, %v became %v", was, got)
	}
}

func TestAGreyImageWithAnEmptyGroupTakesColour(t *testing.T) {
	d := start(t, apptest.New(t, gimptest.Plugin(t).Configure), "document_create", `"width":9,"height":9,"mode":"gray","host":"gimp"`)
	defer d.call("document_close", `"discard":true`)
	d.call("layer_add", `"kind":"group","name":"Set"`)
	d.call("layer_update", `"layer":"Background","selected":true`)
	grey := withoutHandles(d)
	d.call("paint", `"kind":"fill","color":"red","layer":"Background"`)
	if got := d.picture().NRGBAAt(4, 4); got.G != 0 || !slices.Equal(d.names(), []string{"Set", "Background"}) || !d.info().Layers[1].Selected {
		t.Errorf("the picture is %v, and the layers are %s", got, withoutHandles(d))
	}
	if d.call("history", `"action":"undo"`); withoutHandles(d) != grey {
		t.Errorf("after an undo the layers are %s, want %s", withoutHandles(d), grey)
	}
}

func TestAGroupsFiltersAreNotLeftBehind(t *testing.T) {
	pair := smallTwins(t)
	defer pair.close()
	d := pair[1]
	d.call("layer_add", `"kind":"group","name":"Set"`)
	d.call("layer_add", `"color":"red","parent":"Set"`)
	d.call("layer_update", `"layer":"Set","selected":true`)
	d.call("gimp_invoke", `"name":"gegl:dropshadow"`)
	d.refuse(fault.Unsupported, "document_resize", `"width":60`)
	d.call("document_crop", `"x":10,"y":10`)
}

func TestHandWorkUnderABakedAdjustmentIsSeen(t *testing.T) {
	easel, u := together(t, gimptest.Plugin(t))
	d, id := u.open(easel, 40, 30)
	d.call("adjust", `"kind":"vibrance","vibrance":40`)
	d.call("adjust", `"kind":"threshold"`)
	dark := func(x int, when string) {
		t.Helper()
		if got := d.picture().NRGBAAt(x, 9); got.R != 0 {
			t.Errorf("%s, the dot is %v", when, got)
		}
	}
	u.dot(u.layer(id, "Paper"), 7, 9)
	dark(7, "in an export")
	d.call("layer_add", `"kind":"stamp","name":"Stamp"`)
	dark(7, "in a stamp")
	d.call("layer_delete", `"layer":"Stamp"`)
	u.dot(u.layer(id, "Paper"), 20, 9)
	d.call("layer_merge", `"kind":"flatten"`)
	dark(20, "after flattening")
}

func TestMergeDownPassesOverAKeptSource(t *testing.T) {
	pair := smallTwins(t)
	defer pair.close()
	pair.call("layer_duplicate", `"name":"Detail"`)
	pair.call("filter", `"kind":"high_pass","radius":3`)
	pair.call("layer_update", `"blend":"overlay"`)
	pair.call("layer_merge", `"kind":"down"`)
	pair[1].shows(pair[0].picture(), 2, "after the merge")
	if names := pair[1].names(); !slices.Equal(names, []string{"Detail (unfiltered)", "Background"}) {
		t.Errorf("the layers are %q", names)
	}
}
