package tone

import (
	"math"

	"github.com/easel/easel/internal/pixel/kernel"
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
		low, high := min(r, g, b), max(r, g, b)
		if whole%2 == 1 {
			r, g, b = high-r+low, high-g+low, high-b+low
		}
		step := part * (high - low)
		falling, rising := high-step, low+step
		toR[i] = min(max(r-g+pick(g >= b, falling, rising), low), high)
		toG[i] = min(max(g-b+pick(b >= r, falling, rising), low), high)
		toB[i] = min(max(b-r+pick(r >= g, falling, rising), low), high)
	}
}

func pick(condition bool, yes, no float32) float32 {
	bits, other := math.Float32bits(no), math.Float32bits(yes)
	if condition {
		bits = other
	}
	return math.Float32frombits(bits)
}

// saturate scales each colour's distance from its lightness, but no further than to full saturation.
func saturate(red, green, blue []float32, amount float32) {
	green, blue = green[:len(red)], blue[:len(red)]
	for i, r := range red {
		g, b := green[i], blue[i]
		low, high := extremes(r, g, b)
		middle, scale := (high+low)/2, 1+amount
		if amount > 0 && high > low {
			room := lesser(high+low, 2-high-low)
			scale = room / greater(high-low, room*(1-amount))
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
			red[i] = g + 0.3*(red[i]-g) + 0.11*(blue[i]-g)
		}
	} else {
		for i, g := range green {
			low, high := extremes(red[i], g, blue[i])
			red[i] = (low + high) / 2
		}
	}
	copy(green, red)
	copy(blue, red)
}

func extremes(r, g, b float32) (low, high float32) { return min(r, g, b), max(r, g, b) }

func lesser(a, b float32) float32 { return min(a, b) }

func greater(a, b float32) float32 { return max(a, b) }
