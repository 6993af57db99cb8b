package setting

import (
	"cmp"
	"math"
	"slices"

	"github.com/easel/easel/internal/pixel/gradient"
	"github.com/easel/easel/internal/pixel/pattern"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/psd/descriptor"
	"github.com/easel/easel/internal/wire"
)

// Paint is what a fill, an overlay or a stroke is drawn with.
type Paint struct {
	Color [3]float32
	// Gradient or Pattern takes the place of Color.
	Gradient *gradient.Fill
	Pattern  *pattern.Fill
	// Unaligned ties the gradient or pattern to the canvas instead of the layer.
	Unaligned bool
}

// Solid reports whether the paint is one colour.
func (p Paint) Solid() bool { return p.Gradient == nil && p.Pattern == nil }

// Paint reads what a fill layer is filled with.
func (r *Reader) Paint(blocks psd.Blocks) (paint Paint, gaps Gaps) {
	d := describe(blocks, fillKeys...)
	kind := d.key
	if kind == "vscg" {
		kind = string(d.head)
	}
	if Outlined(blocks) || !describe(blocks, "vstk").Bool("fillEnabled", true) {
		gaps.add("a shape's outline")
	}
	return r.paint(kind, d.Object, blocks, &gaps), gaps
}

// Outlined reports whether a shape has a stroke of its own.
func Outlined(blocks psd.Blocks) bool { return describe(blocks, "vstk").Bool("strokeEnabled", false) }

// Opaque reports whether a shape with this paint is sure to cover all of its path.
func Opaque(blocks psd.Blocks, paint Paint) bool {
	seeThrough := func(stop gradient.OpacityStop) bool { return stop.Opacity < 100 }
	return describe(blocks, "vstk").Bool("fillEnabled", true) && paint.Pattern == nil &&
		(paint.Gradient == nil || !slices.ContainsFunc(paint.Gradient.Gradient.Opacities, seeThrough))
}

// paint takes the key of a fill's block as its kind.
func (r *Reader) paint(kind string, o *descriptor.Object, blocks psd.Blocks, gaps *Gaps) Paint {
	p := Paint{Unaligned: !aligned(o)}
	switch kind {
	case "GdFl":
		p.Gradient = r.gradientFill(o, gaps)
	case "PtFl":
		fill := r.patterns.load(o.Object("Ptrn").Text("Idnt"))
		fill.X, fill.Y, fill.Scale = o.Object("phase").Number("Hrzn", 0), o.Object("phase").Number("Vrtc", 0), o.Number("Scl ", 100)
		if x, y, ok := reference(blocks); ok && !p.Unaligned {
			fill.X, fill.Y = fill.X+x, fill.Y+y
		}
		if o.Number("Angl", 0) != 0 {
			gaps.add("a turned pattern")
		}
		gaps.add(fill.Unsupported()...)
		p.Pattern = &fill
	default:
		return Paint{Color: r.color(o.Object("Clr "), gaps)}
	}
	return p
}

func aligned(o *descriptor.Object) bool { return o.Bool("Algn", true) && o.Bool("Lnkd", true) }

// reference is the point that a layer's patterns are laid out from.
func reference(blocks psd.Blocks) (x, y float64, ok bool) {
	r := wire.Reader{Rest: blocks.Find("fxrp").Data}
	x, y = r.Float(), r.Float()
	return x, y, r.Err == nil && math.Abs(x)+math.Abs(y) < math.MaxInt32
}

func (r *Reader) color(o *descriptor.Object, gaps *Gaps) [3]float32 {
	switch {
	case o.Get("Rd  ") != nil:
		return r.rgb(o.Number("Rd  ", 0)/255, o.Number("Grn ", 0)/255, o.Number("Bl  ", 0)/255)
	case o.Get("redFloat") != nil:
		return r.rgb(o.Number("redFloat", 0), o.Number("greenFloat", 0), o.Number("blueFloat", 0))
	case o.Get("Brgh") != nil:
		return r.hsb(o.Number("H   ", 0)/360, o.Number("Strt", 0)/100, o.Number("Brgh", 0)/100)
	case o.Get("Gry ") != nil:
		return r.ink(o.Number("Gry ", 0)/100, gaps)
	}
	gaps.add(foreignColor)
	return [3]float32{}
}

const foreignColor = "a colour given in another colour mode"

func (r *Reader) rgb(red, green, blue float64) [3]float32 {
	if r.gray && (red != green || green != blue) {
		red = 0.3*red + 0.59*green + 0.11*blue
		green, blue = red, red
	}
	unit := func(v float64) float32 { return float32(min(max(v, 0), 1)) }
	return [3]float32{unit(red), unit(green), unit(blue)}
}

func (r *Reader) hsb(hue, saturation, brightness float64) [3]float32 {
	channel := func(offset float64) float64 {
		sector := math.Mod(offset+6*(hue-math.Floor(hue)), 6)
		return brightness * (1 - saturation*max(min(sector, 4-sector, 1), 0))
	}
	return r.rgb(channel(5), channel(3), channel(1))
}

// ink reads a grey. In an RGB document, Photoshop converts it through a profile that the file does not hold.
func (r *Reader) ink(amount float64, gaps *Gaps) [3]float32 {
	if !r.gray && amount > 0 && amount < 1 {
		gaps.add(foreignColor)
	}
	return r.rgb(1-amount, 1-amount, 1-amount)
}

func describeColor(c [3]float32) *descriptor.Object {
	return descriptor.New("RGBC", "Rd  ", float64(c[0])*255, "Grn ", float64(c[1])*255, "Bl  ", float64(c[2])*255)
}

var (
	gradientStyles = codes[gradient.Style]{
		{gradient.Linear, "Lnr "}, {gradient.Radial, "Rdl "}, {gradient.Angle, "Angl"}, {gradient.Reflected, "Rflc"}, {gradient.Diamond, "Dmnd"},
	}
	gradientMethods = codes[gradient.Method]{{gradient.Classic, "Gcls"}, {gradient.LinearLight, "Lnr "}, {gradient.Perceptual, "Perc"}}
)

// gradientScale is the length of a gradient, and its full smoothness.
const gradientScale = 4096

// orRaw passes on a code that is not known, for its package to name as unsupported.
func orRaw[T ~string](c codes[T], stored string) T {
	word, _ := c.word(stored)
	return cmp.Or(word, T(stored))
}

func (r *Reader) gradientFill(o *descriptor.Object, gaps *Gaps) *gradient.Fill {
	stops := o.Object("Grad")
	g := gradient.Gradient{
		Smoothness: stops.Number("Intr", gradientScale) * 100 / gradientScale, Reverse: o.Bool("Rvrs", false),
		Method: orRaw(gradientMethods, cmp.Or(o.Choice("gs99"), o.Choice("gradientsInterpolationMethod"))),
	}
	for _, stop := range stops.Objects("Clrs") {
		g.Colors = append(g.Colors, gradient.ColorStop{
			At: stop.Number("Lctn", 0) / gradientScale, Midpoint: stop.Number("Mdpn", 50) / 100, Color: r.color(stop.Object("Clr "), gaps),
		})
	}
	for _, stop := range stops.Objects("Trns") {
		g.Opacities = append(g.Opacities, gradient.OpacityStop{
			At: stop.Number("Lctn", 0) / gradientScale, Midpoint: stop.Number("Mdpn", 50) / 100, Opacity: stop.Number("Opct", 100),
		})
	}
	fill := &gradient.Fill{
		Gradient: g, Style: orRaw(gradientStyles, o.Choice("Type")), Angle: o.Number("Angl", 0), Scale: o.Number("Scl ", 100),
		OffsetX: o.Object("Ofst").Number("Hrzn", 0), OffsetY: o.Object("Ofst").Number("Vrtc", 0),
	}
	gaps.add(fill.Unsupported()...)
	return fill
}

func whole(v float64) int { return int(math.Round(v)) }

func percent(v float64) descriptor.Unit { return descriptor.Unit{Unit: descriptor.Percent, Value: v} }

func pixels(v float64) descriptor.Unit { return descriptor.Unit{Unit: descriptor.Pixels, Value: v} }

func degrees(v float64) descriptor.Unit { return descriptor.Unit{Unit: descriptor.Degrees, Value: v} }

func choice(of, value string) descriptor.Enum { return descriptor.Enum{Type: of, Value: value} }

// opacities returns a gradient's opacity stops, of which Photoshop wants at least two.
func opacities(g gradient.Gradient) []gradient.OpacityStop {
	if len(g.Opacities) == 0 {
		return []gradient.OpacityStop{{Opacity: 100}, {At: 1, Opacity: 100}}
	}
	return g.Opacities
}

func midpoint(share float64) int { return whole(100 * cmp.Or(share, 0.5)) }

// describeGradient is the inverse of gradientFill.
func describeGradient(o *descriptor.Object, fill gradient.Fill, aligned bool) {
	g := fill.Gradient
	var colors, alphas descriptor.List
	for _, stop := range g.Colors {
		colors = append(colors, descriptor.New("Clrt", "Clr ", describeColor(stop.Color), "Type", choice("Clry", "UsrS"),
			"Lctn", whole(stop.At*gradientScale), "Mdpn", midpoint(stop.Midpoint)))
	}
	for _, stop := range opacities(g) {
		alphas = append(alphas, descriptor.New("TrnS", "Opct", percent(stop.Opacity), "Lctn", whole(stop.At*gradientScale), "Mdpn", midpoint(stop.Midpoint)))
	}
	stops := descriptor.New("Grdn", "Nm  ", "Custom", "GrdF", choice("GrdF", "CstS"), "Intr", g.Smoothness*gradientScale/100, "Clrs", colors, "Trns", alphas)
	o.Items = append(o.Items, descriptor.New("",
		"Grad", stops, "Angl", degrees(fill.Angle), "Type", choice("GrdT", gradientStyles.stored(fill.Style)), "Rvrs", g.Reverse, "Dthr", false,
		"gs99", choice("gradientInterpolationMethodType", gradientMethods.stored(g.Method)), "Algn", aligned, "Scl ", percent(cmp.Or(fill.Scale, 100)),
		"Ofst", descriptor.New("Pnt ", "Hrzn", percent(fill.OffsetX), "Vrtc", percent(fill.OffsetY)),
	).Items...)
}
