package sample

import (
	"math"
	"testing"
)

func TestChoicesAgreeWithBuiltIns(t *testing.T) {
	samples := []float32{0, 1e-20, 1.0 / 65535, 0.25, 0.5, 1, 2, float32(math.Inf(1))}
	for _, a := range append([]float32{-2, -1e-9}, samples...) {
		for _, b := range samples {
			if Min(a, b) != min(a, b) || Max(a, b) != max(a, b) || Pick(true, a, b) != a || Pick(false, a, b) != b {
				t.Errorf("%g and %g: Min is %g and Max is %g", a, b, Min(a, b), Max(a, b))
			}
			if low, high := Extremes(b, a, 0.5); low != min(a, b, 0.5) || high != max(a, b, 0.5) {
				t.Errorf("Extremes(%g, %g, 0.5) = %g, %g", b, a, low, high)
			}
			if got := Clamp(a, 0, b); got != min(max(a, 0), b) {
				t.Errorf("Clamp(%g, 0, %g) = %g", a, b, got)
			}
		}
	}
}
