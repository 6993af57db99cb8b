// Package pick makes masks of the pixels that have certain colours.
package pick

import (
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/sample"
)

// halfLevel lets a colour given in 8 bits stand for all the 16-bit colours that round to it.
const halfLevel = 0.5 / 255

// Color picks what is like a colour. Going by the channel that differs most, a pixel is wholly picked up to half the
// fuzziness away, and not at all from the whole of it. Fuzziness runs from 0 to 1.
func Color(src pixel.Source, color pixel.Color, fuzziness float32) pixel.Source {
	return byColor(src, func(r, g, b float32) float32 {
		return fade(max(sample.Abs(r-color.R), sample.Abs(g-color.G), sample.Abs(b-color.B))-fuzziness/2, fuzziness/2)
	})
}

// Band is a range of luminosities, from 0 to 1.
type Band struct{ Low, High float32 }

// Bands are the ranges that Photoshop's Color Range starts with.
var Bands = map[string]Band{
	"shadows":    {0, 65.0 / 255},
	"midtones":   {105.0 / 255, 150.0 / 255},
	"highlights": {190.0 / 255, 1},
}

// Tones wholly picks a band, and fades out over the fuzziness on either side of it.
func Tones(src pixel.Source, band Band, fuzziness float32) pixel.Source {
	return byColor(src, func(r, g, b float32) float32 {
		tone := sample.Luminosity(r, g, b)
		return fade(max(band.Low-tone, tone-band.High), fuzziness)
	})
}

// fade is 1 up to a distance of 0, and falls to 0 over the width.
func fade(distance, width float32) float32 {
	switch {
	case distance <= halfLevel:
		return 1
	case distance >= width:
		return 0
	}
	return 1 - distance/width
}

// byColor picks a pixel no more than it is opaque.
func byColor(src pixel.Source, amount func(r, g, b float32) float32) pixel.Source {
	return pixel.WithHints(pixel.Func(pixel.MaskLayout(src.Layout().Depth), func(dst *pixel.Block) {
		block := pixel.NewBlock(dst.Rect, src.Layout())
		defer block.Release()
		src.Read(block)
		red, green, blue := block.Color[0], block.Color[1%len(block.Color)], block.Color[2%len(block.Color)]
		for i := range dst.Color[0] {
			dst.Color[0][i] = amount(red[i], green[i], blue[i])
		}
		for i, alpha := range block.Alpha {
			dst.Color[0][i] *= alpha
		}
	}), pixel.HintsOf(src))
}
