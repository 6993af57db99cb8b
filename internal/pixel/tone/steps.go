package tone

import (
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/check"
	"github.com/easel/easel/internal/pixel/formula"
	"github.com/easel/easel/internal/pixel/kernel"
)

// slack, in tones, is more than a rounding error and less than a 16-bit step. It settles a sample that lies exactly
// on the edge of a step.
const slack = 1e-3

func compileInvert(Adjustment, Encoding) (Func, error) {
	return planeFunc(func(plane []float32) { kernel.MultiplyAdd(plane, -1, 1) }).everyPlane(), nil
}

func validateThreshold(a Adjustment) error { return check.Within("threshold", a.Threshold, 1, 255) }

func compileThreshold(a Adjustment, encoding Encoding) (Func, error) {
	edge := a.Threshold - slack
	if encoding.Depth == pixel.Depth8 {
		edge -= 0.5
	}
	return inRuns(func(color, _ [][]float32) {
		formula.Luminosity(color[0], color)
		formula.Staircase(color[0], color[0], 1, float32(1-edge/255), 1)
		repeatFirst(color)
	}), nil
}

func validatePosterize(a Adjustment) error { return check.Within("steps", float64(a.Steps), 2, 255) }

// compilePosterize cuts the tones into equal parts, and spreads the parts from black to white.
func compilePosterize(a Adjustment, encoding Encoding) (Func, error) {
	steps := float32(a.Steps)
	if encoding.Depth != pixel.Depth8 {
		return planeFunc(func(plane []float32) { formula.Staircase(plane, plane, steps, 0, 1/(steps-1)) }).everyPlane(), nil
	}
	return planeFunc(func(plane []float32) {
		encoding.round(plane)
		formula.Staircase(plane, plane, steps*255/256, slack, 1/(steps-1))
		formula.Staircase(plane, plane, 255, slack, 1.0/255)
	}).everyPlane(), nil
}
