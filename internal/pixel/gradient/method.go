package gradient

import (
	"math"

	"github.com/easel/easel/internal/pixel"
)

// Method is the space in which colours are mixed. The zero value acts as Classic.
type Method string

// The methods. All but Classic take the picture's encoding to be sRGB.
const (
	// Classic mixes the stored values.
	Classic     Method = "classic"
	LinearLight Method = "linear"
	// Perceptual mixes in Oklab.
	Perceptual Method = "perceptual"
)

// The matrices between linear sRGB and the cone responses of Oklab. The rest of Oklab is linear in the cube roots
// of those, so mixing the roots is mixing in Oklab.
var (
	toCones   = [3][3]float64{{0.4122214708, 0.5363325363, 0.0514459929}, {0.2119034982, 0.6806995451, 0.1073969566}, {0.0883024619, 0.2817188376, 0.6299787005}}
	fromCones = [3][3]float64{{4.0767416621, -3.3077115913, 0.2309699292}, {-1.2684380046, 2.6097574011, -0.3413193965}, {-0.0041960863, -0.7034186147, 1.7076147010}}
)

// Mixer returns the colours on the way from one colour, at 0, to another, at 1. They may lie outside the gamut.
func (m Method) Mixer(from, to pixel.Color) func(share float64) pixel.Color {
	start, end := m.enter([3]float32{from.R, from.G, from.B}), m.enter([3]float32{to.R, to.G, to.B})
	return func(share float64) pixel.Color {
		var v [3]float64
		for c := range v {
			v[c] = start[c] + (end[c]-start[c])*share
		}
		v = m.leave(v)
		return pixel.Color{R: float32(v[0]), G: float32(v[1]), B: float32(v[2]), A: from.A + (to.A-from.A)*float32(share)}
	}
}

func (m Method) enter(color [3]float32) [3]float64 {
	v := [3]float64{float64(color[0]), float64(color[1]), float64(color[2])}
	switch m {
	case LinearLight:
		return each(v, pixel.DecodeSRGB)
	case Perceptual:
		return each(times(toCones, each(v, pixel.DecodeSRGB)), math.Cbrt)
	default:
		return v
	}
}

func (m Method) leave(v [3]float64) [3]float64 {
	switch m {
	case LinearLight:
		return each(v, pixel.EncodeSRGB)
	case Perceptual:
		return each(times(fromCones, each(v, func(root float64) float64 { return root * root * root })), pixel.EncodeSRGB)
	default:
		return v
	}
}

func each(v [3]float64, f func(float64) float64) [3]float64 {
	return [3]float64{f(v[0]), f(v[1]), f(v[2])}
}

func times(m [3][3]float64, v [3]float64) (product [3]float64) {
	for i, row := range m {
		product[i] = row[0]*v[0] + row[1]*v[1] + row[2]*v[2]
	}
	return product
}
