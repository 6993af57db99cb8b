package hosttest

import (
	"bytes"
	"image"
	"image/jpeg"
	"os"
	"slices"

	"github.com/easel/easel/internal/fault"
)

func documentCases() []Case {
	fine := paint(canvas, func(p image.Point) rgba { return wave(float64(p.X), float64(p.Y), 0) })
	opens := func(m image.Image, depth int, mode string) func(*trial) {
		return func(t *trial) {
			r := t.call("document_open", args{"path": t.write(m)})
			t.equal("size, depth, mode, layers and modified", []any{r.Width, r.Height, r.Depth, r.Mode, len(r.Layers), r.Modified},
				[]any{canvas.Dx(), canvas.Dy(), depth, mode, 1, false})
			t.shows(fromImage(m), exact)
		}
	}
	creates := func(given args, want rgba, depth int, mode string) func(*trial) {
		return func(t *trial) {
			given["width"], given["height"] = canvas.Dx(), canvas.Dy()
			r := t.call("document_create", given)
			t.equal("depth, mode and layers", []any{r.Depth, r.Mode, len(r.Layers)}, []any{depth, mode, 1})
			t.shows(solid(canvas, want), exact)
		}
	}
	return []Case{
		check("open/rgb", opens(waves(canvas, 0).image(), 8, "rgb")),
		check("open/alpha", opens(veil(canvas, 0).image(), 8, "rgb")),
		check("open/16 bit", opens(fine.into(image.NewNRGBA64(canvas)), 16, "rgb")),
		check("open/gray", opens(fine.into(image.NewGray(canvas)), 8, "gray")),
		check("open/16 bit gray", opens(fine.into(image.NewGray16(canvas)), 16, "gray")),
		check("open/max_size", openSmaller),
		check("create/white", creates(args{}, white, 8, "rgb")),
		check("create/transparent", creates(args{"background": "transparent"}, rgba{}, 8, "rgb")),
		check("create/16 bit", creates(args{"background": "#336699", "depth": 16}, rgba{0.2, 0.4, 0.6, 1}, 16, "rgb")),
		check("create/gray", creates(args{"background": "#666666", "mode": "gray"}, gray(0.4), 8, "gray")),
		check("document/gray takes colour", grayTakesColor),
		check("document/list and close", listAndClose),
		check("export/options", exportOptions),
		check("preview/no side effect", previews),
	}
}

func openSmaller(t *trial) {
	t.call("document_open", args{"path": t.write(waves(canvas, 0).image()), "max_size": 40})
	t.resembles(t.export(nil), stretchedWaves(canvas, image.Rect(0, 0, 40, 28), 0), resampled)
}

func grayTakesColor(t *trial) {
	t.call("document_create", args{"width": canvas.Dx(), "height": canvas.Dy(), "background": "#666666", "mode": "gray"})
	t.edit("layer_add", args{"color": "#333333"})
	t.equal("the mode after adding grey", t.info().Mode, "gray")
	t.shows(solid(canvas, gray(0.2)), exact)
	top := t.place("top", waves(patch, 1))
	t.equal("the mode", t.info().Mode, "rgb")
	t.shows(solid(canvas, gray(0.2)).under(top), rounded)
}

func listAndClose(t *trial) {
	first, kept := t.open(waves(canvas, 0)), t.document
	t.open(waves(canvas, 1))
	t.refused(fault.UnsavedChanges, "document_close", nil)
	t.call("document_close", args{"discard": true})
	t.opened = []string{kept}
	_, err := t.try("document_info", nil)
	t.equal("the error code for a closed document", fault.CodeOf(err), fault.DocumentNotFound)
	listed := t.call("document_list", nil).Documents
	t.require(!slices.ContainsFunc(listed, func(d reply) bool { return d.Document == t.document }), "the closed document is listed")
	t.require(slices.ContainsFunc(listed, func(d reply) bool { return d.Document == kept }), "the open document is not listed")
	closed := t.document
	t.open(waves(canvas, 2))
	t.require(t.document != closed, "the handle %s was used again", closed)
	t.document = kept
	t.shows(first, exact)
}

func exportOptions(t *trial) {
	back := t.open(veil(canvas, 0))
	top := t.place("top", waves(corner, 1))
	t.leavesNoTrace(func() {
		t.alike(t.export(args{"layer": "top"}), top.within(canvas), exact)
		t.alike(t.export(args{"depth": 16}), back.under(top), rounded)
		encoded, err := os.ReadFile(t.call("document_export", args{"path": t.newPath(".jpg"), "quality": 100, "layer": "base"}).Path)
		t.must(err)
		matted, err := jpeg.Decode(bytes.NewReader(encoded))
		t.must(err)
		const lossy = 20
		t.alike(fromImage(matted), solid(canvas, white).under(back), lossy)
	})
}

func previews(t *trial) {
	back := t.open(waves(canvas, 0))
	top := t.place("top", veil(corner, 1))
	t.edit("layer_update", args{"visible": false})
	t.edit("select", rectangle(patch, nil))
	t.leavesNoTrace(func() {
		t.alike(t.preview(nil), back, exact)
		t.alike(t.preview(args{"region": args{"x": 10, "y": 8, "width": 30, "height": 20}}), back.within(patch), exact)
		t.alike(t.preview(args{"layer": "top", "background": "black"}), solid(canvas, black).under(top), compounded)
		t.alike(t.preview(args{"selection": true}), inside(patch).picture(canvas), exact)
		t.resembles(t.preview(args{"max_size": 30}), stretchedWaves(canvas, image.Rect(0, 0, 30, 21), 0), 2*resampled)
	})
	shown := t.edit("layer_update", args{"visible": true, "preview": true})
	t.alike(t.decode(shown.images[0]), back.under(top), rounded)
}
