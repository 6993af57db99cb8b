package pixel

import (
	"image"
	"math"
)

// Touched returns the pixels that an area with fractional edges touches.
func Touched(left, top, right, bottom float64) image.Rectangle {
	return image.Rect(int(math.Floor(left)), int(math.Floor(top)), int(math.Ceil(right)), int(math.Ceil(bottom)))
}

// Halved returns the cells that a rectangle touches after some halvings of the canvas.
func Halved(r image.Rectangle, times int) image.Rectangle {
	up := 1<<times - 1
	return image.Rect(r.Min.X>>times, r.Min.Y>>times, (r.Max.X+up)>>times, (r.Max.Y+up)>>times)
}
