package tone

import (
	"cmp"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel/check"
	"github.com/easel/easel/internal/pixel/formula"
	"github.com/easel/easel/internal/pixel/kernel"
)

// Method says which grey stands for a colour.
type Method string

// The methods.
const (
	// Lightness is halfway between the highest and lowest channel, as in Photoshop's Desaturate. It is the default.
	Lightness Method = "lightness"
	// Luminosity weighs the channels as the eye does, so that yellow stays lighter than blue.
	Luminosity Method = "luminosity"
)

func validateDesaturate(a Adjustment) error {
	return check.OneOf("method", cmp.Or(a.Method, Lightness), Lightness, Luminosity)
}

func compileDesaturate(a Adjustment, _ Encoding) (Func, error) {
	gray := formula.Lightness
	if a.Method == Luminosity {
		gray = formula.Luminosity
	}
	return inRuns(func(color, _ [][]float32) {
		gray(color[0], color)
		repeatFirst(color)
	}), nil
}

func validateGradientMap(a Adjustment) error {
	if settings := a.Gradient.Unsupported(); settings != nil {
		return fault.New(fault.Unsupported, "a gradient map cannot have %s", strings.Join(settings, " or ")).
			WithHint("Give it a list of colours.")
	}
	for _, stop := range a.Gradient.Colors {
		color := []float64{float64(stop.Color[0]), float64(stop.Color[1]), float64(stop.Color[2])}
		err := cmp.Or(check.Within("a stop's place", stop.At, 0, 1), check.Within("a stop's midpoint", stop.Midpoint, 0, 1), allWithin("a stop's colour", color, 0, 1))
		if err != nil {
			return err
		}
	}
	return check.Within("smoothness", a.Gradient.Smoothness, 0, 100)
}

func compileGradientMap(a Adjustment, encoding Encoding) (Func, error) {
	ramp := a.Gradient.Ramp()
	return inRuns(func(color, _ [][]float32) {
		formula.Luminosity(color[0], color)
		encoding.round(color[0])
		ramp.Apply(color, nil)
	}), nil
}

func validateBlackAndWhite(a Adjustment) error {
	err := validateEach("hue", a.Grays, Hues, func(percent float64) error { return check.Within("the grey", percent, -200, 300) })
	if err == nil && a.Tint != nil {
		return allWithin("a channel of the tint", a.Tint[:], 0, 255)
	}
	return err
}

func compileBlackAndWhite(a Adjustment, _ Encoding) (Func, error) {
	shares := make([]float32, len(Hues)+1)
	for i := range shares {
		shares[i] = float32(a.Grays[Hues[i%len(Hues)]] / 100)
	}
	return inRuns(func(color, spare [][]float32) {
		formula.Hue(spare[0], color)
		kernel.Lookup(spare[0], shares)
		formula.Gray(color[0], color, spare[0])
		repeatFirst(color)
		if a.Tint != nil {
			for c, v := range a.Tint {
				kernel.Fill(spare[c], float32(v/255))
			}
			formula.Combine(color, spare, spare, color)
		}
	}), nil
}
