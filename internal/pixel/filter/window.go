package filter

import (
	"image"
	"math"
)

// A window is a neighbourhood, taken apart into steps. Letting each pixel take the highest of itself and the pixel
// one step on, for each step in turn, gives it the highest of the window that has its first pixel there.
//
// That works because a convex shape that is symmetric about its centre is the sum of half of its edges.
type window struct {
	// first is the leftmost pixel of the top row, from the centre. All steps lead onwards in reading order.
	first image.Point
	steps []image.Point
}

func newWindow(shape Shape, radius int) window {
	// halfWidth is how far a row reaches to either side.
	halfWidth := func(y int) int {
		if shape == Round {
			return int(math.Sqrt(float64(radius*(radius+1) - y*y)))
		}
		return radius
	}
	// The outline runs along the top and down the right side, leaving out the corners that do not bulge.
	outline := []image.Point{{-halfWidth(radius), -radius}}
	for y := -radius; y <= radius; y++ {
		corner := image.Pt(halfWidth(y), y)
		for n := len(outline); n > 1; n-- {
			if in, out := outline[n-1].Sub(outline[n-2]), corner.Sub(outline[n-1]); in.X*out.Y > in.Y*out.X {
				break
			}
			outline = outline[:n-1]
		}
		outline = append(outline, corner)
	}
	w := window{first: outline[0]}
	for i, corner := range outline[1:] {
		w.addEdge(corner.Sub(outline[i]))
	}
	return w
}

// addEdge covers the pixels that lie on an edge, with steps that double in length.
func (w *window) addEdge(edge image.Point) {
	length := gcd(max(edge.X, -edge.X), edge.Y)
	for covered := 0; covered < length; {
		step := min(covered+1, length-covered)
		w.steps = append(w.steps, edge.Div(length).Mul(step))
		covered += step
	}
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
