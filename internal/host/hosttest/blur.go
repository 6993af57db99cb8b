package hosttest

import "image"

// softened is the tolerance for blurs and feathers.
const softened = 2.0

func blurCases() []Case {
	whole := func(sigma float64) func(*trial) {
		return func(t *trial) {
			back := t.open(tiles())
			t.blur(sigma)
			t.shows(back.blurred(sigma), softened+t.host.Blur)
		}
	}
	return []Case{
		check("blur/small, to the edges", whole(1.5)),
		check("blur/large, to the edges", whole(6)),
		check("blur/spreads past its layer", blurSpreads),
		check("blur/selection", blurSelection),
		check("blur/text", blurText),
	}
}

func (t *trial) blur(sigma float64) {
	t.edit("filter", args{"kind": "gaussian_blur", "radius": sigma})
}

// tiles has hard edges, which a blur changes most.
func tiles() picture {
	return paint(canvas, func(p image.Point) rgba { return wave(float64(p.X/8*50), float64(p.Y/8*70), 0).each(toEightBits) })
}

func blurSpreads(t *trial) {
	back, top := t.open(waves(canvas, 0)), t.place("top", waves(patch, 1))
	t.blur(2)
	t.shows(back.under(top.within(canvas).blurred(2)), softened+t.host.Blur)
}

func blurSelection(t *trial) {
	back := t.open(tiles())
	t.edit("select", rectangle(patch, nil))
	t.blur(2)
	got := t.export(nil)
	t.alike(got, back.fadedTo(back.blurred(2), inside(patch)), softened+t.host.Blur)
	t.alike(got.under(back.within(patch)), back, exact)
}

func blurText(t *trial) {
	text := t.caption(nil)
	sharp := t.export(nil)
	t.blur(2)
	t.shows(sharp.blurred(2), softened+t.host.Blur)
	t.equal("the kind of the text's layer", t.call("layer_update", args{"layer": text.Layer, "selected": true}).Kind, "text")
}
