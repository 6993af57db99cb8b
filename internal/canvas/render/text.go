package render

import (
	"math"

	"github.com/easel/easel/internal/pixel"
)

// textGamma is that of the space in which Photoshop has mixed its text with the backdrop since CS6, unless told not to.
const textGamma = 1.45

// mixAsText changes the colour of src so that laying it on dst in the usual way mixes the two in that space.
func mixAsText(src, dst *pixel.Block, fill float32, clipped bool) {
	for i, alpha := range src.Alpha {
		share, below := alpha*fill, float32(1)
		if dst.Alpha != nil && !clipped {
			below = dst.Alpha[i]
		}
		if share < 1.0/512 || share >= 1 || below == 0 {
			continue
		}
		share /= below + share*(1-below)
		for c, plane := range src.Color {
			back := dst.Color[c][i]
			from, to := toTextSpace(back), toTextSpace(plane[i])
			plane[i] = back + (fromTextSpace(from+(to-from)*float64(share))-back)/share
		}
	}
}

func toTextSpace(srgb float32) float64 {
	return math.Pow(pixel.DecodeSRGB(max(float64(srgb), 0)), 1/textGamma)
}

func fromTextSpace(value float64) float32 {
	return float32(pixel.EncodeSRGB(math.Pow(value, textGamma)))
}
