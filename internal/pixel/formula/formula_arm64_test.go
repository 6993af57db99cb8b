package formula

import (
	"math"
	"testing"
)

// Unlike AVX2, NEON orders floats by their bits as package sample does, and so agrees with it beyond the range too.
func TestVectorsMatchTheirFormulasBeyondTheRange(t *testing.T) {
	special := []float32{-0.25, 1.25, 3, -3, math.SmallestNonzeroFloat32, float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1))}
	for name, function := range rows {
		t.Run(name, func(t *testing.T) { compare(t, function, special, 403) })
	}
}
