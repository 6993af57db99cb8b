package tone

import (
	"cmp"
	"math"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel/check"
	"github.com/easel/easel/internal/pixel/formula"
	"github.com/easel/easel/internal/pixel/kernel"
)

// Band shifts only a part of the colour circle. Its Lightness leads to a grey, not to white or black.
type Band struct {
	// Edges are the degrees at which the band begins, reaches full strength, starts to fade, and ends.
	Edges      [4]float64 `json:"edges"`
	Hue        float64    `json:"hue,omitempty"`
	Saturation float64    `json:"saturation,omitempty"`
	Lightness  float64    `json:"lightness,omitempty"`
}

// UsualBand has Photoshop's default edges for one of the Hues, and shifts nothing.
func UsualBand(hue Family) Band {
	var band Band
	for i, offset := range []int{315, 345, 15, 45} {
		band.Edges[i] = float64((60*slices.Index(Hues, hue) + offset) % 360)
	}
	return band
}

func (b Band) validate() error {
	return cmp.Or(allWithin("an edge", b.Edges[:], 0, 360), check.Within("hue", b.Hue, -180, 180),
		check.Within("saturation", b.Saturation, -100, 100), check.Within("lightness", b.Lightness, -100, 100))
}

// strength is the band's share at a hue.
func (b Band) strength(degrees float64) float64 {
	past := func(degrees float64) float64 {
		if degrees < b.Edges[0] {
			degrees += 360
		}
		return degrees - b.Edges[0]
	}
	at, full, fading, end := past(degrees), past(b.Edges[1]), past(b.Edges[2]), past(b.Edges[3])
	switch {
	case at < full:
		return at / full
	case at <= fading:
		return 1
	case at < end:
		return (end - at) / (end - fading)
	}
	return 0
}

func validateHueSaturation(a Adjustment) error {
	if a.Colorize && a.Saturation < 0 {
		return fault.New(fault.OutOfRange, "saturation is %g, but with colorize it is the strength of the tint", a.Saturation).
			WithHint("Use a saturation from 0 to 100, such as 25.")
	}
	master := Band{Hue: a.Hue, Saturation: a.Saturation, Lightness: a.Lightness}
	return cmp.Or(master.validate(), validateEach("band", a.Bands, Hues, Band.validate))
}

// SaturationGain is the factor on chroma: 1 + amount downwards, and nearly 1/(1 - amount) upwards, where Photoshop
// counts in 255ths and stops short of dividing by zero.
func SaturationGain(percent float64) float64 {
	if percent <= 0 {
		return 1 + percent/100
	}
	return 255 / (255 - min(math.Floor(percent*254/100), 253))
}

// lighten fades towards white or black, by an amount that Photoshop counts in 255ths.
func lighten(percent float64) planeFunc {
	if percent == 0 {
		return keep
	}
	amount := math.Trunc(percent*255/100) / 255
	return func(plane []float32) { kernel.MultiplyAdd(plane, float32(1-math.Abs(amount)), float32(max(amount, 0))) }
}

func compileHueSaturation(a Adjustment, encoding Encoding) (Func, error) {
	if a.Colorize {
		return compileColorize(a), nil
	}
	light, round := lighten(a.Lightness).everyPlane(), planeFunc(encoding.round).everyPlane()
	bleach, turn, gain := a.hueTables()
	bleaches, turns, saturates := bleach.differs(0), turn.differs(0), gain.differs(1)
	return inRuns(func(color, spare [][]float32) {
		hue, amount := spare[0], spare[1]
		light(color)
		if a.Saturation > 0 || len(a.Bands) > 0 {
			round(color)
		}
		if turns || len(a.Bands) > 0 {
			formula.Hue(hue, color)
		}
		if bleaches {
			formula.Bleach(color, color, bleach.at(hue, amount))
		}
		if turns {
			formula.TurnHue(color, color, hue, turn.at(hue, amount))
		}
		if saturates {
			formula.Saturate(color, color, gain.at(hue, amount))
		}
	}), nil
}

// hueTable has amounts for evenly spaced hues, or just one for all.
type hueTable []float32

func (t hueTable) differs(from float32) bool { return len(t) > 1 || t[0] != from }

// at fills and returns amounts.
func (t hueTable) at(hues, amounts []float32) []float32 {
	if len(t) == 1 {
		kernel.Fill(amounts, t[0])
	} else {
		copy(amounts, hues)
		kernel.Lookup(amounts, t)
	}
	return amounts
}

// hueTables say what happens to each hue.
func (a Adjustment) hueTables() (bleach, turn, gain hueTable) {
	// Photoshop has this many hues, and puts the last of them at 359 degrees.
	const hues = 6 * 256
	var bands []Band
	for _, hue := range Hues {
		if band, ok := a.Bands[hue]; ok {
			bands = append(bands, band)
		}
	}
	for i := range hues + 1 {
		lightness, degrees, saturation := 0.0, a.Hue, 1.0
		for _, band := range bands {
			share := band.strength(float64(i) * 359 / (hues - 1))
			lightness = min(max(lightness+share*band.Lightness/100, -1), 1)
			degrees += share * band.Hue
			saturation = max(saturation+share*(SaturationGain(band.Saturation)-1), 0)
		}
		bleach, turn = append(bleach, float32(lightness)), append(turn, float32(degrees/360))
		gain = append(gain, float32(saturation*SaturationGain(a.Saturation)))
	}
	shorten := func(table hueTable) hueTable {
		if slices.Min(table) == slices.Max(table) {
			return table[:1]
		}
		return table
	}
	return shorten(bleach), shorten(turn), shorten(gain)
}

// compileColorize runs each channel from black through the tint to white.
func compileColorize(a Adjustment) Func {
	var tables [3][3]float32
	for c := range tables {
		distance := math.Abs(math.Remainder(a.Hue-120*float64(c), 360))
		tables[c] = [3]float32{0, float32(0.5 + (clamp(2-distance/60)-0.5)*a.Saturation/100), 1}
	}
	light := lighten(a.Lightness)
	return inRuns(func(color, _ [][]float32) {
		formula.Lightness(color[0], color)
		light(color[0])
		repeatFirst(color)
		for c, plane := range color {
			kernel.Lookup(plane, tables[c][:])
		}
	})
}
