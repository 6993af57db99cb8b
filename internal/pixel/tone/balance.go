package tone

import (
	"cmp"
	"math"
	"slices"
)

// Balance is how far some tones move from cyan to red, from magenta to green and from yellow to blue, each from
// -100 to 100.
type Balance [3]float64

func validateBalance(a Adjustment) error {
	return cmp.Or(allWithin("a value of shadows", a.Shadows[:], -100, 100), allWithin("a value of midtones", a.Midtones[:], -100, 100),
		allWithin("a value of highlights", a.Highlights[:], -100, 100))
}

// compileBalance makes levels of the settings, as Photoshop does. Shadows can only raise a black point and
// highlights only lower a white point, so to preserve luminosity a channel gains by the other two losing.
func compileBalance(a Adjustment, encoding Encoding) (Func, error) {
	levels := map[Channel]Range{}
	for c, channel := range colorChannels {
		shadow, midtone, highlight := a.Shadows[c], a.Midtones[c], a.Highlights[c]
		if a.PreserveLuminosity {
			shadow -= slices.Max(a.Shadows[:])
			midtone -= (slices.Min(a.Midtones[:]) + slices.Max(a.Midtones[:])) / 2
			highlight -= slices.Min(a.Highlights[:])
		} else {
			midtone += (shadow + highlight) / 2
		}
		white := 255 - max(highlight, 0)
		// Levels keep their gamma in hundredths.
		gamma := math.Round(100*math.Exp2(midtone/100)) / 100
		levels[channel] = Range{InputBlack: min(max(-shadow, 0), white-1), InputWhite: white, Gamma: gamma, OutputWhite: 255}
	}
	return byChannel(encoding, levels, Range.compile), nil
}
