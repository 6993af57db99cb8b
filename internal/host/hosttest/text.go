package hosttest

import (
	"image"
	"maps"
	"math"

	"github.com/easel/easel/internal/fault"
)

// Hosts have different fonts, so the cases measure the ink of capitals, whose height fonts nearly agree on.

func textCases() []Case {
	return []Case{
		check("text/add", addText),
		check("text/change", changeText),
		check("text/align", alignText),
		check("text/stays editable", textStaysEditable),
		check("text/fonts", fonts),
	}
}

// caption starts a transparent document with some text.
func (t *trial) caption(more args) reply {
	t.call("document_create", args{"width": 200, "height": 120, "background": "transparent"})
	all := args{"text": "HH", "x": 20, "y": 10, "size": 40, "color": "#336699"}
	maps.Copy(all, more)
	return t.edit("text", all)
}

func (t *trial) ink() image.Rectangle { return t.export(nil).occupied() }

func (t *trial) near(what string, got, want int, pixels float64) {
	pixels += t.host.Text
	t.require(math.Abs(float64(got-want)) <= pixels, "%s is %d, want %d within %v", what, got, want, pixels)
}

func (t *trial) inkIs(c rgba) {
	got := t.export(nil)
	t.alike(got, solid(got.Rectangle, c).masked(got.alpha), rounded)
}

func addText(t *trial) {
	r := t.caption(nil)
	t.equal("kind, text and size", []any{r.Kind, r.Text["text"], r.Text["size"]}, []any{"text", "HH", 40.0})
	ink := t.ink()
	t.near("the left of the ink", ink.Min.X, 23, 3)
	t.near("the top of the ink", ink.Min.Y, 19, 6)
	t.near("the height of the ink", ink.Dy(), 29, 3)
	t.require(ink.In(r.Bounds.rect()), "the ink, %v, is not within the bounds, %v", ink, r.Bounds.rect())
	t.inkIs(rgba{0.2, 0.4, 0.6, 1})
}

func changeText(t *trial) {
	layer := t.caption(nil).Layer
	first := t.ink()
	t.equal("the layer", t.edit("text", args{"layer": layer, "color": "red", "x": 50}).Layer, layer)
	t.equal("the ink", t.ink(), first.Add(image.Pt(30, 0)))
	t.inkIs(rgba{1, 0, 0, 1})
	t.edit("text", args{"layer": layer, "size": 80})
	t.near("the height of the ink", t.ink().Dy(), 2*first.Dy(), 2)
	t.edit("text", args{"layer": layer, "size": 40, "letter_spacing": 15})
	t.near("the width of the ink", t.ink().Dx(), first.Dx()+15, 1)
	t.edit("text", args{"layer": layer, "text": "HH\nHH", "line_height": 1.5})
	t.near("the height of two lines", t.ink().Dy(), first.Dy()+60, 1)
	const odd = `"a" \b <i>&amp; (x) é`
	t.equal("the text", t.edit("text", args{"layer": layer, "text": odd}).Text["text"], odd)
}

func alignText(t *trial) {
	layer := t.caption(args{"align": "center", "x": 100}).Layer
	ink := t.ink()
	t.near("the centre of the ink", (ink.Min.X+ink.Max.X)/2, 100, 2)
	t.edit("text", args{"layer": layer, "align": "right"})
	t.near("the right of the ink", t.ink().Max.X, 97, 3)
}

func textStaysEditable(t *trial) {
	layer := t.caption(nil).Layer
	first := t.ink()
	t.edit("layer_transform", args{"move": args{"x": 30, "y": 20}})
	t.edit("document_crop", args{"x": 10, "y": 5})
	t.edit("text", args{"layer": layer, "color": "black"})
	t.equal("the ink", t.ink(), first.Add(image.Pt(20, 15)))
	t.edit("document_resize", args{"width": 380})
	t.equal("the size", t.edit("text", args{"layer": layer, "color": "white"}).Text["size"], 80.0)
	t.near("the height of the ink", t.ink().Dy(), 2*first.Dy(), 2)
	t.near("the left of the ink", t.ink().Min.X, 2*(first.Min.X+20), 2)
	t.inkIs(white)
}

func fonts(t *trial) {
	t.caption(nil)
	t.require(len(t.call("font_list", nil).Fonts) > 0, "no font is listed")
	t.refused(fault.FontNotFound, "text", args{"text": "a", "font": "No Such Family Anywhere"})
}
