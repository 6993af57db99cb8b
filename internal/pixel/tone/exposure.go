package tone

import (
	"cmp"
	"math"

	"github.com/easel/easel/internal/pixel/check"
)

func validateExposure(a Adjustment) error {
	return cmp.Or(check.Within("exposure", a.Exposure, -20, 20), check.Within("offset", a.Offset, -0.5, 0.5), check.Within("gamma", cmp.Or(a.Gamma, 1), 0.01, 10))
}

func compileExposure(a Adjustment, encoding Encoding) (Func, error) {
	gamma := encoding.gamma()
	gain, back := math.Exp2(a.Exposure), 1/gamma/cmp.Or(a.Gamma, 1)
	return curve(func(v float64) float64 { return power(clamp(power(v, gamma)*gain+a.Offset), back) }).compile().everyPlane(), nil
}

// power is twice as fast as math.Pow. The exponent is positive.
func power(v, exponent float64) float64 { return math.Exp(math.Log(v) * exponent) }
