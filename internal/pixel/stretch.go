package pixel

import "image"

// Stretching maps one rectangle onto another.
func Stretching(from, to image.Rectangle) Matrix {
	return Translation(float64(-from.Min.X), float64(-from.Min.Y)).
		Then(Scaling(float64(to.Dx())/float64(from.Dx()), float64(to.Dy())/float64(from.Dy()))).
		Then(Translation(float64(to.Min.X), float64(to.Min.Y)))
}
