package tone

import (
	"math"

	"github.com/easel/easel/internal/pixel/kernel"
	"github.com/easel/easel/internal/pixel/sample"
)

func (a Adjustment) compileHueSaturation() func(color [][]float32) {
	// Lightness fades towards white or black.
	scale, offset := float32(1-math.Abs(a.Lightness)/100), float32(max(a.Lightness, 0)/100)
	lighten := func(color [][]float32) {
		if a.Lightness != 0 {
			for _, plane := range color {
				kernel.MultiplyAdd(plane, scale, offset)
			}
		}
	}
	if a.Colorize {
		tint := tintTables(a.Hue, a.Saturation)
		return func(color [][]float32) {
			desaturate(color, Lightness)
			lighten(color)
			if len(color) > 1 {
				for c, plane := range color {
					kernel.Lookup(plane, tint[c][:])
				}
			}
		}
	}
	return func(color [][]float32) {
		lighten(color)
		if len(color) > 1 && a.Hue != 0 {
			turnHue(color[0], color[1], color[2], a.Hue)
		}
		if len(color) > 1 && a.Saturation != 0 {
			saturate(color[0], color[1], color[2], float32(a.Saturation/100))
		}
	}
}

// tintTables run from black through the tint to white, for each channel.
func tintTables(hue, saturation float64) (tables [3][3]float32) {
	for c := range tables {
		distance := math.Abs(math.Remainder(hue-120*float64(c), 360))
		tables[c] = [3]float32{0, float32(0.5 + (clamp(2-distance/60)-0.5)*saturation/100), 1}
	}
	return tables
}

// turnHue keeps each pixel's highest and lowest value. Whole sixths of a turn only swap the channels, and mirror
// them between those two values if the number is odd. The rest of the turn slides each channel.
func turnHue(red, green, blue []float32, degrees float64) {
	sixths := math.Mod(degrees+360, 360) / 60
	whole, part := int(sixths), float32(sixths-math.Floor(sixths))
	green, blue = green[:len(red)], blue[:len(red)]
	planes := [3][]float32{red, green, blue}
	toR, toG, toB := planes[2*whole%3][:len(red)], planes[(2*whole+1)%3][:len(red)], planes[(2*whole+2)%3][:len(red)]
	for i, r := range red {
		g, b := green[i], blue[i]
		low, high := sample.Extremes(r, g, b)
		if whole%2 == 1 {
			r, g, b = high-r+low, high-g+low, high-b+low
		}
		step := part * (high - low)
		falling, rising := high-step, low+step
		toR[i] = sample.Clamp(r-g+sample.Pick(g >= b, falling, rising), low, high)
		toG[i] = sample.Clamp(g-b+sample.Pick(b >= r, falling, rising), low, high)
		toB[i] = sample.Clamp(b-r+sample.Pick(r >= g, falling, rising), low, high)
	}
}

// saturate scales each colour's distance from its lightness: by 1+amount downwards, and by 1/(1-amount) upwards,
// but then no further than to full saturation.
func saturate(red, green, blue []float32, amount float32) {
	// This gain takes the faintest 8-bit tint to full saturation. More would only bring out rounding errors.
	const mostGain = 256
	const tiny = 1e-20
	loss := max(1-amount, 1.0/mostGain)
	green, blue = green[:len(red)], blue[:len(red)]
	for i, r := range red {
		g, b := green[i], blue[i]
		low, high := sample.Extremes(r, g, b)
		middle, scale := (high+low)/2, 1+amount
		if amount > 0 {
			room := sample.Min(high+low, 2-high-low) + tiny
			scale = room / sample.Max(high-low, room*loss)
		}
		red[i], green[i], blue[i] = middle+(r-middle)*scale, middle+(g-middle)*scale, middle+(b-middle)*scale
	}
}

func desaturate(color [][]float32, method Method) {
	if len(color) == 1 {
		return
	}
	red := color[0]
	green, blue := color[1][:len(red)], color[2][:len(red)]
	if method == Luminosity {
		for i, g := range green {
			red[i] = sample.Luminosity(red[i], g, blue[i])
		}
	} else {
		for i, g := range green {
			low, high := sample.Extremes(red[i], g, blue[i])
			red[i] = (low + high) / 2
		}
	}
	copy(green, red)
	copy(blue, red)
}
