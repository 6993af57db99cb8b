package tone

import (
	"cmp"
	"math"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel/check"
	"github.com/easel/easel/internal/pixel/kernel"
)

// Range is one channel's levels. Tones run from 0 to 255, and a gamma above 1 lightens.
type Range struct {
	InputBlack  float64 `json:"input_black,omitempty"`
	InputWhite  float64 `json:"input_white,omitempty"`
	Gamma       float64 `json:"gamma,omitempty"`
	OutputBlack float64 `json:"output_black,omitempty"`
	OutputWhite float64 `json:"output_white,omitempty"`
}

// FullRange changes nothing.
var FullRange = Range{InputWhite: 255, Gamma: 1, OutputWhite: 255}

func validateLevels(a Adjustment) error { return validateChannels(a.Levels, Range.validate) }

func (r Range) validate() error {
	err := cmp.Or(
		check.Within("input_black", r.InputBlack, 0, 255), check.Within("input_white", r.InputWhite, 0, 255),
		check.Within("gamma", r.Gamma, 0.01, 10),
		check.Within("output_black", r.OutputBlack, 0, 255), check.Within("output_white", r.OutputWhite, 0, 255))
	if err == nil && r.InputBlack >= r.InputWhite {
		return fault.New(fault.InvalidArgument, "input_black (%g) is not below input_white (%g)", r.InputBlack, r.InputWhite).
			WithHint("Lower input_black or raise input_white. To invert, swap output_black and output_white instead.")
	}
	return err
}

func compileLevels(a Adjustment, encoding Encoding) (Func, error) {
	return byChannel(encoding, a.Levels, Range.compile), nil
}

// compile stretches the input range first, so that the whole table serves a range however narrow it is.
func (r Range) compile(encoding Encoding) planeFunc {
	if r == FullRange {
		return nil
	}
	width := r.InputWhite - r.InputBlack
	scale, offset := float32(255/width), float32(-r.InputBlack/width)
	bend := gammaCurve(r.Gamma)
	table := curve(func(v float64) float64 { return (r.OutputBlack + bend(v)*(r.OutputWhite-r.OutputBlack)) / 255 }).table()
	return func(plane []float32) {
		kernel.MultiplyAdd(plane, scale, offset)
		encoding.round(plane)
		kernel.Lookup(plane, table)
	}
}

// gammaCurve is a power curve. One that lightens would leave black vertically and turn the noise there into
// speckle, so Photoshop starts it at the slope 2^gamma, and joins the power curve at twice the tone where a
// line of that slope would cross it.
func gammaCurve(gamma float64) curve {
	if gamma == 1 {
		return func(v float64) float64 { return v }
	}
	plain := func(v float64) float64 { return power(v, 1/gamma) }
	if gamma < 1 {
		return plain
	}
	x := 2 * math.Exp2(-gamma*gamma/(gamma-1))
	black, join := knot{0, 0, math.Exp2(gamma)}, knot{x, plain(x), plain(x) / x / gamma}
	return func(v float64) float64 {
		if v < join.x {
			return hermite(v, black, join)
		}
		return plain(v)
	}
}
