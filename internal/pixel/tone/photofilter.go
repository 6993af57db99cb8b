package tone

import (
	"cmp"

	"github.com/easel/easel/internal/pixel/check"
	"github.com/easel/easel/internal/pixel/formula"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/pixel/kernel"
)

func validatePhotoFilter(a Adjustment) error {
	return cmp.Or(check.Within("the filter's lightness", a.Lab[0], 0, 100), allWithin("the filter's a or b", a.Lab[1:], -128, 128),
		check.Within("density", a.Density, 0, 100))
}

// compilePhotoFilter multiplies X, Y and Z by what the filter lets through of each.
func compilePhotoFilter(a Adjustment, encoding Encoding) (Func, error) {
	toXYZ := encoding.toXYZ()
	fromXYZ, err := icc.NewTransform(linearXYZ(), encoding.Profile)
	if err != nil {
		return nil, err
	}
	var passes [3]float32
	y := (a.Lab[0] + 16) / 116
	for c, root := range []float64{y + a.Lab[1]/500, y, y - a.Lab[2]/200} {
		// CIELAB is linear in cube roots, with a straight toe.
		const knee = 6.0 / 29
		light := root * root * root
		if root < knee {
			light = max(3*knee*knee*(root-4.0/29), 0)
		}
		passes[c] = float32(1 + (light-1)*a.Density/100)
	}
	return inRuns(func(color, spare [][]float32) {
		filtered := spare[:3]
		toXYZ.Convert(filtered, color)
		for c, plane := range filtered {
			kernel.MultiplyAdd(plane, passes[c], 0)
		}
		fromXYZ.Convert(filtered, filtered)
		if a.PreserveLuminosity {
			formula.Combine(color, filtered, filtered, color)
		} else {
			copyPlanes(color, filtered)
		}
	}), nil
}
