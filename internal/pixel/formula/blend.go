package formula

import "github.com/easel/easel/internal/pixel/sample"

// quotient is a/b, from 0 to 1. Zero divided by zero is zero.
func quotient(a, b float32) float32 { return clamp(a / (b + tiny)) }

// multiply darkens as two slides do, one on the other.
//
//formula:rows
func multiply(top, back float32) float32 { return top * back }

// screen lightens as two projectors do.
//
//formula:rows
func screen(top, back float32) float32 { return top + back*(1-top) }

// colorBurn steepens the back, about white.
//
//formula:rows
func colorBurn(top, back float32) float32 { return 1 - quotient(1-back, top) }

// colorDodge steepens the back, about black.
//
//formula:rows
func colorDodge(top, back float32) float32 { return quotient(back, 1-top) }

// linearBurn adds the darkness of both.
//
//formula:rows
func linearBurn(top, back float32) float32 { return sample.Max(top+back-1, 0) }

// linearDodge adds the light of both.
//
//formula:rows
func linearDodge(top, back float32) float32 { return sample.Min(top+back, 1) }

// hardLight multiplies below middle grey and screens above it.
//
//formula:rows
func hardLight(top, back float32) float32 {
	return sample.Pick(top > 0.5, 1-2*(1-top)*(1-back), 2*top*back)
}

// overlay is hard light in which the back decides.
//
//formula:rows
func overlay(top, back float32) float32 { return hardLight(back, top) }

// softLight leans towards the square of the back or towards its root. Below a quarter, a cubic stands in for the root.
//
//formula:rows
func softLight(top, back float32) float32 {
	root := sample.Pick(back > 0.25, sample.Root(sample.Max(back, 0.25)), ((16*back-12)*back+4)*back)
	return back + (2*top-1)*sample.Pick(top > 0.5, root-back, back*(1-back))
}

// vividLight burns below middle grey and dodges above it. Unlike in those modes, a black or white top always wins.
//
//formula:rows
func vividLight(top, back float32) float32 {
	dodges := top > 0.5
	q := sample.Min((sample.Pick(dodges, back, 1-back)+tiny)/(2*sample.Min(top, 1-top)+tiny), 1)
	return sample.Pick(dodges, q, 1-q)
}

// linearLight adds twice the top's distance from middle grey.
//
//formula:rows
func linearLight(top, back float32) float32 { return clamp(back + 2*top - 1) }

// pinLight darkens below middle grey and lightens above it.
//
//formula:rows
func pinLight(top, back float32) float32 { return sample.Min(sample.Max(back, 2*top-1), 2*top) }

// hardMix is white where the samples add up to more than 1. Where they make exactly 1, the back decides.
//
//formula:rows
func hardMix(top, back float32) float32 {
	return sample.Pick(top+back > sample.Pick(back > 0.5, 1-tie, 1+tie), 1, 0)
}

// softenedMix is hard mix at a fill opacity below 1, which turns its step into a slope.
//
//formula:rows
func softenedMix(top, back float32, fill uniform) float32 { return quotient(back-(1-top)*fill, 1-fill) }

// weaken keeps some share of a sample's distance from a neutral tone.
//
//formula:rows
func weaken(top, share float32, neutral uniform) float32 { return neutral + (top-neutral)*share }

// difference is the distance between the samples.
//
//formula:rows
func difference(top, back float32) float32 { return sample.Abs(top - back) }

// exclusion inverts the back as far as the top is light.
//
//formula:rows
func exclusion(top, back float32) float32 { return top*(1-back) + back*(1-top) }

// subtract takes the top's light from the back.
//
//formula:rows
func subtract(top, back float32) float32 { return sample.Max(back-top, 0) }

// divide undoes multiply.
//
//formula:rows
func divide(top, back float32) float32 { return quotient(back, top) }

// choose is the top if its luminosity lies in the given direction from the back's, and otherwise the back.
//
//formula:rows
func choose(top, back color, direction uniform) color {
	keep := direction*sample.Luminosity(top.r-back.r, top.g-back.g, top.b-back.b) > 0
	return color{sample.Pick(keep, top.r, back.r), sample.Pick(keep, top.g, back.g), sample.Pick(keep, top.b, back.b)}
}

// combine makes a colour from the hue of one, the chroma of a second and the luminosity of a third. It gives up as
// much chroma as it must to stay in range.
//
//formula:rows
func combine(hue, chroma, light color) color {
	low, high := extremes(hue)
	pure, top := color{hue.r - low, hue.g - low, hue.b - low}, high-low
	chromaLow, chromaHigh := extremes(chroma)
	own, target := luminosity(pure), luminosity(light)
	limit := sample.Min(target/(own+tiny), (1-target)/(top-own+tiny))
	// A grey, even one that rounding has tinted, has no hue to strengthen.
	return spread(pure, own, target, sample.Pick(top > tie, sample.Min((chromaHigh-chromaLow)/top, limit), 0))
}

// unite is the alpha of two layers together, and the upper one's share of that.
//
//formula:rows
func unite(top, back float32) (alpha, share float32) {
	total := back + top*(1-back)
	return total, sample.Pick(top > 0, top/total, 0)
}

// fade is an alpha moved some amount of the way to another, and the other's share of that.
//
//formula:rows
func fade(from, to, amount float32) (alpha, share float32) {
	gained := to * amount
	total := from*(1-amount) + gained
	return total, sample.Pick(total > 0, gained/total, amount)
}
