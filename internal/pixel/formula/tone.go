package formula

import "github.com/easel/easel/internal/pixel/sample"

// staircase rises by height wherever v*scale + offset reaches a whole number.
//
//formula:rows
func staircase(v float32, scale, offset, height uniform) float32 {
	return clamp(sample.Floor(v*scale+offset) * height)
}

// weigh is a weighted sum of the channels, kept in range.
//
//formula:rows
func weigh(c color, red, green, blue, offset uniform) float32 {
	return clamp(c.r*red + c.g*green + c.b*blue + offset)
}

// lightness is halfway between the lowest and highest channel.
//
//formula:rows
func lightness(c color) float32 {
	low, high := extremes(c)
	return (low + high) * 0.5
}

// gray is the lowest channel, and some share of the way from there to the highest.
//
//formula:rows
func gray(c color, share float32) float32 {
	low, high := extremes(c)
	return clamp(low + (high-low)*share)
}

// hue is the fraction of a turn from red, by way of yellow.
//
//formula:rows
func hue(c color) float32 {
	low, high := extremes(c)
	chroma := high - low
	along := sample.Pick(c.r == high, c.g-c.b, sample.Pick(c.g == high, c.b-c.r+2*chroma, c.r-c.g+4*chroma))
	turn := along / (6*chroma + tiny)
	return sample.Pick(turn < 0, turn+1, turn)
}

// turnHue turns a colour from its hue by a fraction of the circle, and keeps its lowest and highest value.
//
//formula:rows
func turnHue(c color, hue, by float32) color {
	turn := hue + by
	sixths := 6 * (turn - sample.Floor(turn))
	low, high := extremes(c)
	pure := color{clamp(sample.Abs(sixths-3) - 1), clamp(2 - sample.Abs(sixths-2)), clamp(2 - sample.Abs(sixths-4))}
	return spread(pure, 0, low, high-low)
}

// saturate scales a colour's distance from its lightness, but no further than to full saturation.
//
//formula:rows
func saturate(c color, gain float32) color {
	low, high := extremes(c)
	middle := (low + high) * 0.5
	return spread(c, middle, middle, sample.Min(gain, 2*sample.Min(middle, 1-middle)/(high-low+tiny)))
}

// bleach draws the channels towards the highest of them or, by a negative amount, towards the lowest.
//
//formula:rows
func bleach(c color, amount float32) color {
	low, high := extremes(c)
	towards := sample.Pick(amount > 0, high, low)
	return spread(c, towards, towards, 1-sample.Abs(amount))
}

// easeOut takes 0 to 0 and 1 to 1, where it is level.
func easeOut(v float32) float32 { return v * (2 - v) }

// vividness describes a colour in linear light by its value and saturation. The deepest shadows, whose colour is
// mostly noise, get less strength.
func vividness(c color) (value, saturation, strength float32) {
	low, high := extremes(c)
	return high, (high - low) / (high + tiny), easeOut(sample.Min(16*high, 1))
}

// revive scales a colour's saturation. Its value moves too, most in half-saturated midtones.
func revive(c color, value, saturation, gain, lift float32) color {
	brighter := 1 + lift*(1-value)*easeOut(saturation*(1-saturation))
	return spread(c, value, value*brighter, gain*brighter)
}

// skinHue is how near a hue is to that of skin. It rises from magenta, is 1 from red to 30 degrees, and ends at 45.
//
//formula:rows
func skinHue(hue float32) float32 { return clamp(sample.Max(sample.Max(6*hue-5, 0), 3-24*hue)) }

// raiseVibrance saturates dull colours more than vivid ones, and skin least. The colour is in linear light.
//
//formula:rows
func raiseVibrance(c color, skinHue float32, amount uniform) color {
	value, saturation, strength := vividness(c)
	skin := skinHue * (1 - saturation*saturation)
	const usual, onSkin = 5.0 / 6, 17.0 / 42
	push := amount * strength * (usual + skin*(onSkin-usual)) * (1 + skin*(amount-1))
	dullness := 1 - saturation
	return revive(c, value, saturation, 1/(1-push*dullness*(1-value*dullness)), amount*strength*0.25)
}

// lowerVibrance takes most from dull colours. The colour is in linear light.
//
//formula:rows
func lowerVibrance(c color, amount uniform) color {
	value, saturation, strength := vividness(c)
	pull := amount * strength
	return revive(c, value, saturation, (1-pull*0.25)*(1-pull*(1-saturation*(1+saturation)*0.5)), 0-pull)
}

// intensify scales the distance of a colour in linear light from a grey in which blue has no part. It returns the
// square roots of the channels, which a table can follow into the shadows.
//
//formula:rows
func intensify(c color, gain uniform) color {
	middle := c.g + 0.288*(c.r-c.g)
	c = spread(c, middle, middle, gain)
	return color{sample.Root(clamp(c.r)), sample.Root(clamp(c.g)), sample.Root(clamp(c.b))}
}

// primary is how far a channel stands above both others: how red, green or blue a colour is.
//
//formula:rows
func primary(own, next, last float32) float32 { return sample.Max(own-sample.Max(next, last), 0) }

// secondary is how far a channel lies below both others: how cyan, magenta or yellow a colour is.
//
//formula:rows
func secondary(own, next, last float32) float32 { return sample.Max(sample.Min(next, last)-own, 0) }

// neutrals is how white, how grey and how black a colour is.
//
//formula:rows
func neutrals(c color) (white, middle, black float32) {
	low, high := extremes(c)
	return clamp(2*low - 1), clamp(1 - sample.Abs(high-0.5) - sample.Abs(low-0.5)), clamp(1 - 2*high)
}

// addInk darkens sum by a share of the ink that a sample v can take: a fixed amount, plus a multiple of what it has.
//
//formula:rows
func addInk(sum, v, share float32, fixed, multiple uniform) float32 {
	return sum - share*(v-clamp(v-fixed-multiple*(1-v)))
}
