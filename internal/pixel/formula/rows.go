// Code generated from the formulas by go generate. DO NOT EDIT.

package formula

import "github.com/easel/easel/internal/pixel/kernel"

// Multiply darkens as two slides do, one on the other.
func Multiply(dst []float32, top []float32, back []float32) {
	count := len(dst)
	dst = dst[:count]
	top = top[:count]
	back = back[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		multiplyVector(dst[:n], top[:n], back[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = multiply(top[i], back[i])
	}
}

// Screen lightens as two projectors do.
func Screen(dst []float32, top []float32, back []float32) {
	count := len(dst)
	dst = dst[:count]
	top = top[:count]
	back = back[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		screenVector(dst[:n], top[:n], back[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = screen(top[i], back[i])
	}
}

// ColorBurn steepens the back, about white.
func ColorBurn(dst []float32, top []float32, back []float32) {
	count := len(dst)
	dst = dst[:count]
	top = top[:count]
	back = back[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		colorBurnVector(dst[:n], top[:n], back[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = colorBurn(top[i], back[i])
	}
}

// ColorDodge steepens the back, about black.
func ColorDodge(dst []float32, top []float32, back []float32) {
	count := len(dst)
	dst = dst[:count]
	top = top[:count]
	back = back[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		colorDodgeVector(dst[:n], top[:n], back[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = colorDodge(top[i], back[i])
	}
}

// LinearBurn adds the darkness of both.
func LinearBurn(dst []float32, top []float32, back []float32) {
	count := len(dst)
	dst = dst[:count]
	top = top[:count]
	back = back[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		linearBurnVector(dst[:n], top[:n], back[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = linearBurn(top[i], back[i])
	}
}

// LinearDodge adds the light of both.
func LinearDodge(dst []float32, top []float32, back []float32) {
	count := len(dst)
	dst = dst[:count]
	top = top[:count]
	back = back[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		linearDodgeVector(dst[:n], top[:n], back[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = linearDodge(top[i], back[i])
	}
}

// HardLight multiplies below middle grey and screens above it.
func HardLight(dst []float32, top []float32, back []float32) {
	count := len(dst)
	dst = dst[:count]
	top = top[:count]
	back = back[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		hardLightVector(dst[:n], top[:n], back[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = hardLight(top[i], back[i])
	}
}

// Overlay is hard light in which the back decides.
func Overlay(dst []float32, top []float32, back []float32) {
	count := len(dst)
	dst = dst[:count]
	top = top[:count]
	back = back[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		overlayVector(dst[:n], top[:n], back[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = overlay(top[i], back[i])
	}
}

// SoftLight leans towards the square of the back or towards its root. Below a quarter, a cubic stands in for the root.
func SoftLight(dst []float32, top []float32, back []float32) {
	count := len(dst)
	dst = dst[:count]
	top = top[:count]
	back = back[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		softLightVector(dst[:n], top[:n], back[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = softLight(top[i], back[i])
	}
}

// VividLight burns below middle grey and dodges above it. Unlike in those modes, a black or white top always wins.
func VividLight(dst []float32, top []float32, back []float32) {
	count := len(dst)
	dst = dst[:count]
	top = top[:count]
	back = back[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		vividLightVector(dst[:n], top[:n], back[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = vividLight(top[i], back[i])
	}
}

// LinearLight adds twice the top's distance from middle grey.
func LinearLight(dst []float32, top []float32, back []float32) {
	count := len(dst)
	dst = dst[:count]
	top = top[:count]
	back = back[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		linearLightVector(dst[:n], top[:n], back[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = linearLight(top[i], back[i])
	}
}

// PinLight darkens below middle grey and lightens above it.
func PinLight(dst []float32, top []float32, back []float32) {
	count := len(dst)
	dst = dst[:count]
	top = top[:count]
	back = back[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		pinLightVector(dst[:n], top[:n], back[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = pinLight(top[i], back[i])
	}
}

// HardMix is white where the samples add up to more than 1. Where they make exactly 1, the back decides.
func HardMix(dst []float32, top []float32, back []float32) {
	count := len(dst)
	dst = dst[:count]
	top = top[:count]
	back = back[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		hardMixVector(dst[:n], top[:n], back[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = hardMix(top[i], back[i])
	}
}

// SoftenedMix is hard mix at a fill opacity below 1, which turns its step into a slope.
func SoftenedMix(dst []float32, top []float32, back []float32, fill float32) {
	count := len(dst)
	dst = dst[:count]
	top = top[:count]
	back = back[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		softenedMixVector(dst[:n], top[:n], back[:n], fill)
	}
	for i := n; i < count; i++ {
		dst[i] = softenedMix(top[i], back[i], fill)
	}
}

// Weaken keeps some share of a sample's distance from a neutral tone.
func Weaken(dst []float32, top []float32, share []float32, neutral float32) {
	count := len(dst)
	dst = dst[:count]
	top = top[:count]
	share = share[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		weakenVector(dst[:n], top[:n], share[:n], neutral)
	}
	for i := n; i < count; i++ {
		dst[i] = weaken(top[i], share[i], neutral)
	}
}

// Difference is the distance between the samples.
func Difference(dst []float32, top []float32, back []float32) {
	count := len(dst)
	dst = dst[:count]
	top = top[:count]
	back = back[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		differenceVector(dst[:n], top[:n], back[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = difference(top[i], back[i])
	}
}

// Exclusion inverts the back as far as the top is light.
func Exclusion(dst []float32, top []float32, back []float32) {
	count := len(dst)
	dst = dst[:count]
	top = top[:count]
	back = back[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		exclusionVector(dst[:n], top[:n], back[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = exclusion(top[i], back[i])
	}
}

// Subtract takes the top's light from the back.
func Subtract(dst []float32, top []float32, back []float32) {
	count := len(dst)
	dst = dst[:count]
	top = top[:count]
	back = back[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		subtractVector(dst[:n], top[:n], back[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = subtract(top[i], back[i])
	}
}

// Divide undoes multiply.
func Divide(dst []float32, top []float32, back []float32) {
	count := len(dst)
	dst = dst[:count]
	top = top[:count]
	back = back[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		divideVector(dst[:n], top[:n], back[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = divide(top[i], back[i])
	}
}

// Choose is the top if its luminosity lies in the given direction from the back's, and otherwise the back.
func Choose(dst [][]float32, top [][]float32, back [][]float32, direction float32) {
	count := len(dst[0])
	dstR, dstG, dstB := dst[0][:count], dst[1][:count], dst[2][:count]
	topR, topG, topB := top[0][:count], top[1][:count], top[2][:count]
	backR, backG, backB := back[0][:count], back[1][:count], back[2][:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		chooseVector(dstR[:n], dstG[:n], dstB[:n], topR[:n], topG[:n], topB[:n], backR[:n], backG[:n], backB[:n], direction)
	}
	for i := n; i < count; i++ {
		out := choose(color{topR[i], topG[i], topB[i]}, color{backR[i], backG[i], backB[i]}, direction)
		dstR[i], dstG[i], dstB[i] = out.r, out.g, out.b
	}
}

// Combine makes a colour from the hue of one, the chroma of a second and the luminosity of a third. It gives up as
// much chroma as it must to stay in range.
func Combine(dst [][]float32, hue [][]float32, chroma [][]float32, light [][]float32) {
	count := len(dst[0])
	dstR, dstG, dstB := dst[0][:count], dst[1][:count], dst[2][:count]
	hueR, hueG, hueB := hue[0][:count], hue[1][:count], hue[2][:count]
	chromaR, chromaG, chromaB := chroma[0][:count], chroma[1][:count], chroma[2][:count]
	lightR, lightG, lightB := light[0][:count], light[1][:count], light[2][:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		combineVector(dstR[:n], dstG[:n], dstB[:n], hueR[:n], hueG[:n], hueB[:n], chromaR[:n], chromaG[:n], chromaB[:n], lightR[:n], lightG[:n], lightB[:n])
	}
	for i := n; i < count; i++ {
		out := combine(color{hueR[i], hueG[i], hueB[i]}, color{chromaR[i], chromaG[i], chromaB[i]}, color{lightR[i], lightG[i], lightB[i]})
		dstR[i], dstG[i], dstB[i] = out.r, out.g, out.b
	}
}

// Unite is the alpha of two layers together, and the upper one's share of that.
func Unite(alpha []float32, share []float32, top []float32, back []float32) {
	count := len(alpha)
	alpha = alpha[:count]
	share = share[:count]
	top = top[:count]
	back = back[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		uniteVector(alpha[:n], share[:n], top[:n], back[:n])
	}
	for i := n; i < count; i++ {
		alpha[i], share[i] = unite(top[i], back[i])
	}
}

// Fade is an alpha moved some amount of the way to another, and the other's share of that.
func Fade(alpha []float32, share []float32, from []float32, to []float32, amount []float32) {
	count := len(alpha)
	alpha = alpha[:count]
	share = share[:count]
	from = from[:count]
	to = to[:count]
	amount = amount[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		fadeVector(alpha[:n], share[:n], from[:n], to[:n], amount[:n])
	}
	for i := n; i < count; i++ {
		alpha[i], share[i] = fade(from[i], to[i], amount[i])
	}
}

// HighPass is what a blur removed, about middle grey.
func HighPass(dst []float32, sharp []float32, blurred []float32, middle float32) {
	count := len(dst)
	dst = dst[:count]
	sharp = sharp[:count]
	blurred = blurred[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		highPassVector(dst[:n], sharp[:n], blurred[:n], middle)
	}
	for i := n; i < count; i++ {
		dst[i] = highPass(sharp[i], blurred[i], middle)
	}
}

// UnsharpMask adds an amount of what a blur removed, as far as that exceeds the threshold.
func UnsharpMask(dst []float32, sharp []float32, blurred []float32, amount float32, threshold float32) {
	count := len(dst)
	dst = dst[:count]
	sharp = sharp[:count]
	blurred = blurred[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		unsharpMaskVector(dst[:n], sharp[:n], blurred[:n], amount, threshold)
	}
	for i := n; i < count; i++ {
		dst[i] = unsharpMask(sharp[i], blurred[i], amount, threshold)
	}
}

// Shown is a sample where its pixel is at all visible, and elsewhere zero.
func Shown(dst []float32, v []float32, alpha []float32) {
	count := len(dst)
	dst = dst[:count]
	v = v[:count]
	alpha = alpha[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		shownVector(dst[:n], v[:n], alpha[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = shown(v[i], alpha[i])
	}
}

// Clamp limits a sample to the range 0 to 1.
func Clamp(dst []float32, v []float32) {
	count := len(dst)
	dst = dst[:count]
	v = v[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		clampVector(dst[:n], v[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = clamp(v[i])
	}
}

// Least is the lower of two samples.
func Least(dst []float32, a []float32, b []float32) {
	count := len(dst)
	dst = dst[:count]
	a = a[:count]
	b = b[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		leastVector(dst[:n], a[:n], b[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = least(a[i], b[i])
	}
}

// Greatest is the higher of two samples.
func Greatest(dst []float32, a []float32, b []float32) {
	count := len(dst)
	dst = dst[:count]
	a = a[:count]
	b = b[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		greatestVector(dst[:n], a[:n], b[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = greatest(a[i], b[i])
	}
}

// Luminosity weighs the channels as the eye does.
func Luminosity(dst []float32, c [][]float32) {
	count := len(dst)
	dst = dst[:count]
	cR, cG, cB := c[0][:count], c[1][:count], c[2][:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		luminosityVector(dst[:n], cR[:n], cG[:n], cB[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = luminosity(color{cR[i], cG[i], cB[i]})
	}
}

// Staircase rises by height wherever v*scale + offset reaches a whole number.
func Staircase(dst []float32, v []float32, scale float32, offset float32, height float32) {
	count := len(dst)
	dst = dst[:count]
	v = v[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		staircaseVector(dst[:n], v[:n], scale, offset, height)
	}
	for i := n; i < count; i++ {
		dst[i] = staircase(v[i], scale, offset, height)
	}
}

// Weigh is a weighted sum of the channels, kept in range.
func Weigh(dst []float32, c [][]float32, red float32, green float32, blue float32, offset float32) {
	count := len(dst)
	dst = dst[:count]
	cR, cG, cB := c[0][:count], c[1][:count], c[2][:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		weighVector(dst[:n], cR[:n], cG[:n], cB[:n], red, green, blue, offset)
	}
	for i := n; i < count; i++ {
		dst[i] = weigh(color{cR[i], cG[i], cB[i]}, red, green, blue, offset)
	}
}

// Lightness is halfway between the lowest and highest channel.
func Lightness(dst []float32, c [][]float32) {
	count := len(dst)
	dst = dst[:count]
	cR, cG, cB := c[0][:count], c[1][:count], c[2][:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		lightnessVector(dst[:n], cR[:n], cG[:n], cB[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = lightness(color{cR[i], cG[i], cB[i]})
	}
}

// Gray is the lowest channel, and some share of the way from there to the highest.
func Gray(dst []float32, c [][]float32, share []float32) {
	count := len(dst)
	dst = dst[:count]
	cR, cG, cB := c[0][:count], c[1][:count], c[2][:count]
	share = share[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		grayVector(dst[:n], cR[:n], cG[:n], cB[:n], share[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = gray(color{cR[i], cG[i], cB[i]}, share[i])
	}
}

// Hue is the fraction of a turn from red, by way of yellow.
func Hue(dst []float32, c [][]float32) {
	count := len(dst)
	dst = dst[:count]
	cR, cG, cB := c[0][:count], c[1][:count], c[2][:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		hueVector(dst[:n], cR[:n], cG[:n], cB[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = hue(color{cR[i], cG[i], cB[i]})
	}
}

// TurnHue turns a colour from its hue by a fraction of the circle, and keeps its lowest and highest value.
func TurnHue(dst [][]float32, c [][]float32, hue []float32, by []float32) {
	count := len(dst[0])
	dstR, dstG, dstB := dst[0][:count], dst[1][:count], dst[2][:count]
	cR, cG, cB := c[0][:count], c[1][:count], c[2][:count]
	hue = hue[:count]
	by = by[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		turnHueVector(dstR[:n], dstG[:n], dstB[:n], cR[:n], cG[:n], cB[:n], hue[:n], by[:n])
	}
	for i := n; i < count; i++ {
		out := turnHue(color{cR[i], cG[i], cB[i]}, hue[i], by[i])
		dstR[i], dstG[i], dstB[i] = out.r, out.g, out.b
	}
}

// Saturate scales a colour's distance from its lightness, but no further than to full saturation.
func Saturate(dst [][]float32, c [][]float32, gain []float32) {
	count := len(dst[0])
	dstR, dstG, dstB := dst[0][:count], dst[1][:count], dst[2][:count]
	cR, cG, cB := c[0][:count], c[1][:count], c[2][:count]
	gain = gain[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		saturateVector(dstR[:n], dstG[:n], dstB[:n], cR[:n], cG[:n], cB[:n], gain[:n])
	}
	for i := n; i < count; i++ {
		out := saturate(color{cR[i], cG[i], cB[i]}, gain[i])
		dstR[i], dstG[i], dstB[i] = out.r, out.g, out.b
	}
}

// Bleach draws the channels towards the highest of them or, by a negative amount, towards the lowest.
func Bleach(dst [][]float32, c [][]float32, amount []float32) {
	count := len(dst[0])
	dstR, dstG, dstB := dst[0][:count], dst[1][:count], dst[2][:count]
	cR, cG, cB := c[0][:count], c[1][:count], c[2][:count]
	amount = amount[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		bleachVector(dstR[:n], dstG[:n], dstB[:n], cR[:n], cG[:n], cB[:n], amount[:n])
	}
	for i := n; i < count; i++ {
		out := bleach(color{cR[i], cG[i], cB[i]}, amount[i])
		dstR[i], dstG[i], dstB[i] = out.r, out.g, out.b
	}
}

// SkinHue is how near a hue is to that of skin. It rises from magenta, is 1 from red to 30 degrees, and ends at 45.
func SkinHue(dst []float32, hue []float32) {
	count := len(dst)
	dst = dst[:count]
	hue = hue[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		skinHueVector(dst[:n], hue[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = skinHue(hue[i])
	}
}

// RaiseVibrance saturates dull colours more than vivid ones, and skin least. The colour is in linear light.
func RaiseVibrance(dst [][]float32, c [][]float32, skinHue []float32, amount float32) {
	count := len(dst[0])
	dstR, dstG, dstB := dst[0][:count], dst[1][:count], dst[2][:count]
	cR, cG, cB := c[0][:count], c[1][:count], c[2][:count]
	skinHue = skinHue[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		raiseVibranceVector(dstR[:n], dstG[:n], dstB[:n], cR[:n], cG[:n], cB[:n], skinHue[:n], amount)
	}
	for i := n; i < count; i++ {
		out := raiseVibrance(color{cR[i], cG[i], cB[i]}, skinHue[i], amount)
		dstR[i], dstG[i], dstB[i] = out.r, out.g, out.b
	}
}

// LowerVibrance takes most from dull colours. The colour is in linear light.
func LowerVibrance(dst [][]float32, c [][]float32, amount float32) {
	count := len(dst[0])
	dstR, dstG, dstB := dst[0][:count], dst[1][:count], dst[2][:count]
	cR, cG, cB := c[0][:count], c[1][:count], c[2][:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		lowerVibranceVector(dstR[:n], dstG[:n], dstB[:n], cR[:n], cG[:n], cB[:n], amount)
	}
	for i := n; i < count; i++ {
		out := lowerVibrance(color{cR[i], cG[i], cB[i]}, amount)
		dstR[i], dstG[i], dstB[i] = out.r, out.g, out.b
	}
}

// Intensify scales the distance of a colour in linear light from a grey in which blue has no part. It returns the
// square roots of the channels, which a table can follow into the shadows.
func Intensify(dst [][]float32, c [][]float32, gain float32) {
	count := len(dst[0])
	dstR, dstG, dstB := dst[0][:count], dst[1][:count], dst[2][:count]
	cR, cG, cB := c[0][:count], c[1][:count], c[2][:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		intensifyVector(dstR[:n], dstG[:n], dstB[:n], cR[:n], cG[:n], cB[:n], gain)
	}
	for i := n; i < count; i++ {
		out := intensify(color{cR[i], cG[i], cB[i]}, gain)
		dstR[i], dstG[i], dstB[i] = out.r, out.g, out.b
	}
}

// Primary is how far a channel stands above both others: how red, green or blue a colour is.
func Primary(dst []float32, own []float32, next []float32, last []float32) {
	count := len(dst)
	dst = dst[:count]
	own = own[:count]
	next = next[:count]
	last = last[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		primaryVector(dst[:n], own[:n], next[:n], last[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = primary(own[i], next[i], last[i])
	}
}

// Secondary is how far a channel lies below both others: how cyan, magenta or yellow a colour is.
func Secondary(dst []float32, own []float32, next []float32, last []float32) {
	count := len(dst)
	dst = dst[:count]
	own = own[:count]
	next = next[:count]
	last = last[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		secondaryVector(dst[:n], own[:n], next[:n], last[:n])
	}
	for i := n; i < count; i++ {
		dst[i] = secondary(own[i], next[i], last[i])
	}
}

// Neutrals is how white, how grey and how black a colour is.
func Neutrals(white []float32, middle []float32, black []float32, c [][]float32) {
	count := len(white)
	white = white[:count]
	middle = middle[:count]
	black = black[:count]
	cR, cG, cB := c[0][:count], c[1][:count], c[2][:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		neutralsVector(white[:n], middle[:n], black[:n], cR[:n], cG[:n], cB[:n])
	}
	for i := n; i < count; i++ {
		white[i], middle[i], black[i] = neutrals(color{cR[i], cG[i], cB[i]})
	}
}

// AddInk darkens sum by a share of the ink that a sample v can take: a fixed amount, plus a multiple of what it has.
func AddInk(dst []float32, sum []float32, v []float32, share []float32, fixed float32, multiple float32) {
	count := len(dst)
	dst = dst[:count]
	sum = sum[:count]
	v = v[:count]
	share = share[:count]
	n := kernel.VectorPart(count)
	if n > 0 {
		addInkVector(dst[:n], sum[:n], v[:n], share[:n], fixed, multiple)
	}
	for i := n; i < count; i++ {
		dst[i] = addInk(sum[i], v[i], share[i], fixed, multiple)
	}
}
