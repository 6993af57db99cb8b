package tone

import (
	"cmp"

	"github.com/easel/easel/internal/pixel/check"
	"github.com/easel/easel/internal/pixel/formula"
	"github.com/easel/easel/internal/pixel/kernel"
)

func validateVibrance(a Adjustment) error {
	return cmp.Or(check.Within("vibrance", a.Vibrance, -100, 100), check.Within("saturation", a.Saturation, -100, 100))
}

// compileVibrance works in linear light, on the document's own primaries.
func compileVibrance(a Adjustment, encoding Encoding) (Func, error) {
	if a.Vibrance == 0 && a.Saturation == 0 {
		return planeFunc(keep).everyPlane(), nil
	}
	light := encoding.light()
	encode := inverse(light)
	encodeRoots := curve(func(root float64) float64 { return encode(root * root) }).compile().everyPlane()
	return inRuns(func(color, spare [][]float32) {
		for _, plane := range color {
			kernel.Lookup(plane, light)
		}
		if a.Vibrance > 0 {
			formula.Hue(spare[0], color)
			formula.SkinHue(spare[0], spare[0])
			formula.RaiseVibrance(color, color, spare[0], float32(a.Vibrance/100))
		} else {
			formula.LowerVibrance(color, color, float32(-a.Vibrance/100))
		}
		formula.Intensify(color, color, float32(1+a.Saturation/100))
		encodeRoots(color)
	}), nil
}
