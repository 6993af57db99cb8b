package tone

import (
	"math"
	"sync"

	"github.com/easel/easel/internal/pixel/icc"
)

// must is for steps that no input can make fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// linearXYZ is a profile whose channels are X, Y and Z in linear light, as fractions of white.
var linearXYZ = sync.OnceValue(func() *icc.Profile {
	return must(icc.FromPrimaries(icc.Primaries{
		White: icc.Chromaticity{X: 0.3457, Y: 0.3585}, Red: icc.Chromaticity{X: 1}, Green: icc.Chromaticity{Y: 1},
	}, 1))
})

// toXYZ cannot fail, since only a target can be unfit.
func (e Encoding) toXYZ() *icc.Transform { return must(icc.NewTransform(e.Profile, linearXYZ())) }

// light is a table of how much light each grey stands for.
func (e Encoding) light() []float32 {
	xyz := [][]float32{grayRamp(), grayRamp()}
	e.toXYZ().Convert(xyz, xyz[:1])
	return xyz[1]
}

// gamma is the plain power that stands in for the profile's curve.
func (e Encoding) gamma() float64 {
	if e.Profile.IsSRGB() {
		return 2.2
	}
	// The limits are for a profile that makes middle grey black or white.
	return min(max(-math.Log2(float64(e.light()[tableSteps/2])), 0.1), 10)
}
