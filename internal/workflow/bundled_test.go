package workflow_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
)

// extent is the box around the pixels whose tone passes a test.
func extent(m image.Image, passes func(tone int) bool) (box image.Rectangle) {
	for y := range m.Bounds().Dy() {
		for x := range m.Bounds().Dx() {
			if passes(tone(m, x, y)) {
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return box
}

func TestWatermarksAreInProportion(t *testing.T) {
	e := apptest.New(t)
	put(t, e, "photos/wide.png", picture(1000, 500, 0))
	put(t, e, "photos/tall.png", picture(200, 400, 0))
	put(t, e, "photos/logo.png", picture(40, 10, 255))
	expect(t, run(t, e, `{"workflow": "watermark-logo", "files": "photos", "params": {"logo": "photos/logo.png", "format": "png"}}`), 2, 0, 0)
	expect(t, run(t, e, `{"workflow": "watermark", "files": "photos/wide.png", "params": {"text": "HHHH", "format": "png", "out": "text"}}`), 1, 0, 0)
	marked := func(path string) image.Rectangle {
		return extent(decode(t, e.Path(path)), func(tone int) bool { return tone > 90 })
	}
	if wide, tall := marked("easel-out/watermarked/wide.png"), marked("easel-out/watermarked/tall.png"); wide != image.Rect(785, 435, 985, 485) || tall != image.Rect(154, 384, 194, 394) {
		t.Error(wide, tall)
	}
	if text := marked("text/wide.png"); !text.In(image.Rect(780, 380, 987, 487)) || text.Dx() < 180 {
		t.Error(text)
	}
}

// product is a dark red box of 100 × 200, off centre on light grey.
func product() []byte {
	m := image.NewRGBA(image.Rect(0, 0, 400, 300))
	draw.Draw(m, m.Rect, image.NewUniform(color.Gray{215}), image.Point{}, draw.Src)
	draw.Draw(m, image.Rect(40, 50, 140, 250), image.NewUniform(color.RGBA{120, 0, 0, 255}), image.Point{}, draw.Src)
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, m)
	return encoded.Bytes()
}

func TestAProductIsCentredOnWhite(t *testing.T) {
	e := apptest.New(t)
	put(t, e, "photos/box.png", product())
	put(t, e, "photos/empty.png", picture(400, 300, 215))
	expect(t, run(t, e, `{"workflow": "product-cutout", "files": "photos", "params": {"margin": 10, "format": "png"}}`), 1, 0, 1)
	m := decode(t, e.Path("easel-out/cutouts/box.png"))
	box := extent(m, func(tone int) bool { return tone < 250 })
	if size := m.Bounds().Size(); size.X != size.Y || size.X < 240 || size.X > 244 || !image.Rect(72, 22, 170, 220).In(box) || !box.In(image.Rect(68, 18, 174, 224)) {
		t.Error(size, box)
	}
}

func TestATitleCardCrossesTheApps(t *testing.T) {
	e := apptest.New(t)
	put(t, e, "box.png", product())
	report := run(t, e, `{"workflow": "title-card", "files": "box.png", "params": {"title": "A <b> & \"c\"", "frames": 10}}`)
	expect(t, report, 1, 0, 0)
	made := report.Files[0].Result.(map[string]any)
	layers := e.Call("document_open", args("path", made["psd"])).JSON["layers"].([]any)
	if len(layers) != 3 || layers[0].(map[string]any)["kind"] != "text" || layers[1].(map[string]any)["name"] != "Subject" {
		t.Error(layers)
	}
	if scene := e.Call("toonz_inspect", args("path", made["scene"])).JSON; scene["frames"] != 10.0 || len(scene["columns"].([]any)) != 3 {
		t.Error(scene)
	}
	if missing, _ := e.Call("toonz_validate", args("path", made["scene"])).JSON["missing"].([]any); len(missing) > 0 {
		t.Error(missing)
	}
	const retitled = `{"workflow": "title-card", "files": "box.png", "params": {"title": "B", "frames": 10, "overwrite": %t}}`
	expect(t, run(t, e, fmt.Sprintf(retitled, false)), 0, 0, 1)
	expect(t, run(t, e, fmt.Sprintf(retitled, true)), 1, 0, 0)
}

func TestEveryBundledOutputCanBeMovedAndReplaced(t *testing.T) {
	files, err := filepath.Glob("bundled/*.json")
	if err != nil || len(files) == 0 {
		t.Fatal(files, err)
	}
	for _, file := range files {
		text, _ := os.ReadFile(file)
		if outputs := bytes.Count(text, []byte(`"{{params.out}}/`)); outputs == 0 || outputs != bytes.Count(text, []byte(`"overwrite": "{{params.overwrite}}"`)) {
			t.Errorf("%s does not give out and overwrite to each of its outputs", file)
		}
	}
}
