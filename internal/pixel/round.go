package pixel

import "math"

// Rounded keeps some decimal places of a measurement.
func Rounded(v float64, places int) float64 {
	// Adding zero turns -0 into 0.
	return math.Round(v*math.Pow10(places))/math.Pow10(places) + 0
}
