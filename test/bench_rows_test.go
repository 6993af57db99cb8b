//go:build linux

package test

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
)

// reach is what a call's cost can depend on.
type reach int

const (
	// onDocument is timed at every size and number of layers, and in GIMP.
	onDocument reach = iota
	// onCanvas is the same, but not in GIMP.
	onCanvas
	// onSize is timed at every size.
	onSize
	// onNothing is timed once, and onGIMP once in GIMP.
	onNothing
	onGIMP
)

type toolCall struct{ tool, args string }

// row is a call to time. Whatever it and the calls before it change is undone after each round, and the folder out is emptied.
// In its arguments, $document is the one that the last of those calls answered with.
type row struct {
	toolCall
	// variant tells the rows of one tool apart.
	variant string
	reach   reach
	before  []toolCall
	// sharp is the job that makes the same picture, if there is one.
	sharp sharpJob
	// output is the file that both write.
	output string
	// needs is the setting that names a program, for a call that cannot run without it.
	needs string
}

func (r row) name() string { return strings.TrimSuffix(r.tool+"-"+r.variant, "-") }

func call(tool, format string, args ...any) toolCall {
	return toolCall{tool, fmt.Sprintf(format, args...)}
}

// untimed gives the reason why each tool that has no row has none.
var untimed = map[string]string{
	"job_cancel":             "Its time is that of the job's next check",
	"photoshop_actions":      "Needs Photoshop",
	"photoshop_camera_raw":   "Needs Photoshop",
	"photoshop_run_action":   "Needs Photoshop",
	"photoshop_smart_object": "Needs Photoshop",
	"photoshop_window":       "Needs Photoshop",
}

func TestEveryToolIsTimedOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	timed := map[string]bool{}
	for _, r := range rows(usualSize) {
		timed[r.tool] = true
	}
	listed, err := newUser(t).serve().session.ListTools(t.Context(), nil)
	check(t, err)
	for _, tool := range listed.Tools {
		if timed[tool.Name] == (untimed[tool.Name] != "") {
			t.Errorf("%s needs either a row in the benchmark, or a reason in untimed", tool.Name)
		}
	}
	if known := len(timed) + len(untimed); known != len(listed.Tools) {
		t.Errorf("the benchmark knows %d tools, and there are %d", known, len(listed.Tools))
	}
}

// rows are for a document of the given size, whose lowest layer is a photo and is selected.
func rows(size image.Point) []row {
	return slices.Concat(documentRows(size), layerRows(size), retouchRows(size), otherRows(size))
}

func documentRows(size image.Point) []row {
	w, h := size.X, size.Y
	save, third := call("document_save", `{"path": "out/saved.psd"}`), w*34/100
	export := func(format, extension string) row {
		path := "out/picture." + extension
		return row{toolCall: call("document_export", `{"path": %q}`, path), variant: format, sharp: sharpJob{"export", path}, output: path}
	}
	return []row{
		{toolCall: call("document_open", `{"path": "photo.jpg", "host": "$host"}`), variant: "jpeg", sharp: sharpJob{"decode", "photo.jpg"}},
		{toolCall: call("document_open", `{"path": "out/saved.psd"}`), variant: "psd", reach: onCanvas, before: []toolCall{save}},
		{toolCall: call("document_create", `{"width": %d, "height": %d}`, w, h), reach: onSize},
		{toolCall: call("document_close", `{"document": "$document"}`), reach: onSize, before: []toolCall{{"document_open", openPhoto}}},
		{toolCall: call("document_list", `{}`)},
		{toolCall: call("document_info", `{}`)},
		{toolCall: call("document_resize", `{"width": %d}`, third), sharp: sharpJob{"edit", "resize", third}},
		{
			toolCall: call("document_crop", `{"aspect": "1:1", "trim": true}`), variant: "trim",
			sharp: sharpJob{"edit", "crop", map[string]int{"left": (w - h) / 2, "top": 0, "width": h, "height": h}},
		},
		{toolCall: call("document_rotate", `{"degrees": 90}`), variant: "90", sharp: sharpJob{"edit", "rotate", 90}},
		{toolCall: call("document_rotate", `{"degrees": 3}`), variant: "3", sharp: sharpJob{"edit", "rotate", 3}},
		{toolCall: save, reach: onCanvas},
		export("jpeg", "jpg"), export("png", "png"), export("tiff", "tif"), export("webp", "webp"),
		{toolCall: call("document_export", `{"path": "out/small.jpg", "width": %d}`, third), variant: "smaller", sharp: sharpJob{"export", "out/small.jpg", "resize", third}},
		{toolCall: call("preview", `{}`), sharp: sharpJob{"preview", "", "resize"}},
		{toolCall: call("preview", `{"region": {"x": 200, "y": 100, "width": 600, "height": 400}}`), variant: "detail"},
		{toolCall: call("history", undo), variant: "undo", before: []toolCall{{"adjust", "{" + levels + "}"}}},
		{toolCall: call("measure", `{}`), variant: "statistics", sharp: sharpJob{"statistics"}},
		{toolCall: call("measure", `{"kind": "pixel", "x": 300, "y": 300}`), variant: "pixel"},
		{toolCall: call("measure", `{"kind": "tilt"}`), variant: "tilt"},
	}
}

func layerRows(size image.Point) []row {
	duplicate, tone := call("layer_duplicate", `{"name": "Copy"}`), `{"name": "Tone", `+levels+"}"
	onTop := []toolCall{{"adjust", tone}, {"layer_update", `{"layer": "Tone", "position": "top"}`}}
	caption := call("text", `{"text": "Harbour lights at the end of the day", "name": "Caption"}`)
	return []row{
		{toolCall: call("layer_add", `{"kind": "stamp"}`), variant: "stamp"},
		{toolCall: duplicate},
		{toolCall: call("layer_delete", `{"layer": "Copy"}`), before: []toolCall{duplicate}},
		{toolCall: call("layer_merge", `{"kind": "flatten"}`), before: onTop, sharp: sharpJob{"edit", "tone"}},
		{toolCall: call("layer_update", `{"opacity": 50}`)},
		{toolCall: call("layer_transform", `{"scale": 0.5}`), sharp: sharpJob{"edit", "resize", size.X / 2}},
		{toolCall: call("layer_style", `{"kind": "drop_shadow", "layer": "Caption", "preview": true}`), reach: onCanvas, before: []toolCall{caption}},
		{
			toolCall: call("adjust", `{"layer": "Tone", "kind": "levels", "input_black": 30, "preview": true}`), variant: "preview",
			before: append(onTop, call("preview", `{}`)), sharp: sharpJob{"preview", "", "develop"},
		},
		{toolCall: caption},
		{toolCall: call("batch", "%s", batchOf(slices.Repeat([]string{step("layer_add", `{}`)}, 100)...)), variant: "100-layers", reach: onCanvas},
	}
}

func retouchRows(size image.Point) []row {
	w, h := size.X, size.Y
	ellipse := call("select", `{"shape": "ellipse", "feather": %d}`, w/100)
	subject := []toolCall{
		call("paint", `{"kind": "fill", "layer": "Background", "color": "white", "opacity": 98}`),
		call("paint", `{"kind": "dab", "layer": "Background", "color": "fuchsia", "x": %d, "y": %d, "radius": %d, "hardness": 90, "strength": 100}`, w/2, h/2, h/5),
	}
	box := fmt.Sprintf(`{"layer": "Background", "box": {"x": %d, "y": %d, "width": %d, "height": %d}}`, w/4, h/4, w/2, h/2)
	return []row{
		{toolCall: call("filter", blur), variant: "blur", sharp: sharpJob{"edit", "blur", 8}},
		{toolCall: call("filter", `{"kind": "sharpen", "radius": 2}`), variant: "sharpen"},
		{toolCall: ellipse, variant: "ellipse"},
		{toolCall: call("select", `{"shape": "color_range", "tones": "highlights"}`), variant: "tones"},
		{toolCall: call("mask", `{"action": "create", "from": "selection"}`), before: []toolCall{ellipse}},
		{toolCall: call("paint", `{"kind": "gradient", "colors": ["navy", "gold"], "start": [0, 0], "end": [%d, %d], "opacity": 50}`, w, h), variant: "gradient"},
		{toolCall: call("paint", `{"kind": "heal", "spots": [{"x": 300, "y": 300, "radius": 20}]}`), variant: "heal"},
		{toolCall: call("segment", "%s", box), reach: onCanvas, before: subject},
		{toolCall: call("isolate_subject", "%s", box), reach: onCanvas, before: subject},
		{toolCall: call("separate_layers", `{"layer": "Background"}`), reach: onCanvas, before: subject},
		{toolCall: call("processor_run", `{"name": "copy"}`), reach: onCanvas},
	}
}

func otherRows(size image.Point) []row {
	const scene, composer = `{"path": "toonz/dwanko_run.tnz"}`, "EASEL_TCOMPOSER"
	once := func(tool, args string, before ...toolCall) row {
		return row{toolCall: toolCall{tool, args}, reach: onNothing, before: before}
	}
	compose := call("toonz_compose", `{"layers": [{"path": "photo.jpg"}], "frames": 4, "output": "out/shot.tnz"}`)
	sized := fmt.Sprintf(`"width": %d, "height": %d`, size.X, size.Y)
	return []row{
		{toolCall: call("workflow_run", `{"workflow": "web-export", "files": ["photo.jpg"], "params": {"out": "out"}, "again": true}`), variant: "web-export", reach: onSize},
		{toolCall: call("graphite_render", `{"template": "layered-hills", "output": "out/hills.jpg", %s}`, sized), reach: onSize},
		{toolCall: compose, reach: onSize},
		once("status", `{}`), once("job_status", `{}`), once("events", `{}`), once("font_list", `{}`), once("workflow_list", `{}`),
		once("files_list", `{"recursive": true}`),
		once("files_delete", `{"paths": ["out/old.jpg"]}`, call("document_export", `{"path": "out/old.jpg"}`)),
		once("graphite_variants", `{"template": "arc-tiles", "variants": [{"seed": 1}, {"seed": 2}, {"seed": 3}, {"seed": 4}], "output": "out/tiles.png"}`),
		once("graphite_validate", `{"template": "layered-hills"}`), once("graphite_templates", `{}`), once("graphite_nodes", `{"query": "noise"}`),
		once("toonz_list", `{}`), once("toonz_inspect", scene), once("toonz_validate", scene),
		once("toonz_collect", `{"path": "toonz/dwanko_run.tnz", "output": "out/collected"}`),
		once("toonz_convert", `{"path": "toonz/BG/01_sky.tif", "output": "out/sky.png"}`),
		{toolCall: call("toonz_preview", `{"path": "out/shot.tnz", "frame": 1}`), reach: onNothing, before: []toolCall{compose}, needs: composer},
		{toolCall: call("toonz_render", `{"path": "out/shot.tnz", "output": "out/frame.png", "to": 4}`), reach: onNothing, before: []toolCall{compose}, needs: composer},
		{toolCall: call("gimp_search", `{"query": "blur"}`), reach: onGIMP},
		{toolCall: call("gimp_describe", `{"name": "gegl:pixelize"}`), reach: onGIMP},
		{toolCall: call("gimp_invoke", `{"name": "gegl:pixelize"}`), reach: onGIMP},
	}
}
