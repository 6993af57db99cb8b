package hosttest

import (
	"encoding/json"
	"image"
	"math"

	"github.com/easel/easel/internal/fault"
)

// Hindsight shows the picture as it was some steps ago.
const Hindsight Capability = "earlier states"

func lookingCases() []Case {
	return []Case{
		check("measure/statistics and pixel", measureColors),
		check("measure/tilt, levelled and cropped", levelHorizon),
		check("preview/before and after", beforeAndAfter, Hindsight),
	}
}

// measurement is what measure answers.
type measurement struct {
	Pixels, Red, Degrees float64
	Channels             map[string]struct{ Mean, Max float64 }
}

func (t *trial) measure(given args) (m measurement) {
	encoded, err := json.Marshal(with(given, args{"document": t.document}))
	t.must(err)
	encoded, _, err = t.client.Call("measure", encoded)
	t.must(err)
	t.must(json.Unmarshal(encoded, &m))
	return m
}

func (t *trial) measures(what string, got, want, tolerance float64) {
	t.require(math.Abs(got-want) <= tolerance, "%s is %v, want %v within %v", what, got, want, tolerance)
}

func measureColors(t *trial) {
	back := t.open(waves(canvas, 0))
	t.edit("select", rectangle(patch, nil))
	var sum, highest float64
	for p := range points(patch) {
		sum, highest = sum+back.at(p).tones()[1], max(highest, back.at(p).tones()[2])
	}
	t.leavesNoTrace(func() {
		m := t.measure(args{"kind": "statistics"})
		t.measures("the number of pixels", m.Pixels, 600, 0)
		t.measures("the mean green", m.Channels["green"].Mean, sum/600, exact)
		t.measures("the highest blue", m.Channels["blue"].Max, highest, exact)
		t.measures("a pixel's red", t.measure(args{"kind": "pixel", "x": 50, "y": 3}).Red, back.at(image.Pt(50, 3)).tones()[0], exact)
	})
}

func levelHorizon(t *trial) {
	t.open(paint(image.Rect(0, 0, 300, 200), func(p image.Point) rgba {
		return gray(0.8 - 0.6*clamp(float64(p.Y)-80-float64(p.X)*math.Tan(4*math.Pi/180)))
	}))
	tilt := t.measure(args{"kind": "tilt"}).Degrees
	t.measures("the tilt", tilt, 4, 0.1)
	t.edit("document_rotate", args{"degrees": -tilt, "crop": true})
	t.measures("the tilt that is left", t.measure(args{"kind": "tilt"}).Degrees, 0, 0.1)
	level := t.export(nil)
	for p := range points(level.Rectangle) {
		t.measures("the alpha after the safe crop", 255*level.alpha(p), 255, t.host.Resampling)
	}
}

func beforeAndAfter(t *trial) {
	// The captions are below these rows.
	const gutter, rows = 8, 25
	back, top := t.open(waves(canvas, 0)), t.place("top", waves(patch, 1))
	t.edit("layer_update", args{"opacity": 40})
	shows := func(given args, left, right picture) {
		both, panel := t.preview(given), image.Rect(0, 0, canvas.Dx(), rows)
		t.alike(both.within(panel), left.within(panel), rounded)
		t.alike(both.moved(-canvas.Dx()-gutter, 0).within(panel), right.within(panel), rounded)
	}
	t.leavesNoTrace(func() {
		shows(args{"before": 1}, back.under(top), back.under(top.masked(evenly(0.4))))
		shows(args{"before": 2, "after": 1}, back, back.under(top))
	})
	t.refused(fault.InvalidState, "preview", args{"before": 9})
}
