package setting

import (
	"cmp"
	"math"

	"github.com/easel/easel/internal/pixel/gradient"
	"github.com/easel/easel/internal/pixel/tone"
	"github.com/easel/easel/internal/psd/descriptor"
)

// The spaces of a colour that is stored as four numbers.
const (
	rgbSpace  = 0
	hsbSpace  = 1
	labSpace  = 7
	graySpace = 8
)

func (r *reading) storedColor() [3]float32 {
	space := r.data.Uint(2)
	var v [4]float64
	for i := range v {
		v[i] = float64(r.data.Uint(2)) / math.MaxUint16
	}
	switch space {
	case rgbSpace:
		return r.rgb(v[0], v[1], v[2])
	case hsbSpace:
		return r.hsb(v[0], v[1], v[2])
	case graySpace:
		return r.ink(v[0]*math.MaxUint16/10000, &r.gaps)
	}
	r.gaps.add(foreignColor)
	return [3]float32{}
}

// methodVersion is the first version of a gradient map that says how its colours mix.
const methodVersion = 3

func (r *reading) gradientMap() {
	g, version := &r.Gradient, r.data.Uint(2)
	if g.Reverse, g.Method = r.data.Uint(2)>>8 != 0, gradient.Classic; version >= methodVersion {
		g.Method = orRaw(gradientMethods, r.data.Key())
	}
	r.data.Unicode()
	for count := r.data.Uint(2); count > 0 && r.data.Err == nil; count-- {
		g.Colors = append(g.Colors, gradient.ColorStop{
			At: float64(r.data.Uint(4)) / gradientScale, Midpoint: float64(r.data.Uint(4)) / 100, Color: r.storedColor(),
		})
		r.data.Uint(2)
	}
	const opacityStop = 10
	r.data.Bytes(r.data.Uint(2)*opacityStop + 2)
	g.Smoothness = r.short() * 100 / gradientScale
	if r.data.Uint(2); r.data.Uint(2) != 0 {
		r.gaps.add("a noise gradient")
	}
}

func (w *writing) gradientMap() {
	g, version := w.Gradient, 1
	if cmp.Or(g.Method, gradient.Classic) != gradient.Classic {
		version = methodVersion
	}
	w.Int(2, version)
	w.Bool(1, g.Reverse)
	if w.Int(1, 0); version == methodVersion {
		w.Key(gradientMethods.stored(g.Method))
	}
	w.Unicode("Custom\x00")
	w.Int(2, len(g.Colors))
	for _, stop := range g.Colors {
		w.Int(4, whole(stop.At*gradientScale), midpoint(stop.Midpoint))
		w.Int(2, rgbSpace)
		for _, value := range stop.Color {
			w.shorts(float64(value) * math.MaxUint16)
		}
		w.Int(2, 0, 0)
	}
	w.Int(2, 2)
	for _, at := range []int{0, gradientScale} {
		w.Int(4, at, 50)
		w.Int(2, math.MaxUint8)
	}
	w.shorts(2, g.Smoothness*gradientScale/100)
	// The rest is for noise gradients: a length, a seed, switches, a roughness, a colour model and its range.
	w.Int(2, 32, 0, 0, 0, 0, 0, 0, 2048, 3, 0, 0, 0, 0, 0x8000, 0x8000, 0x8000, 0x8000, 0)
}

// grayKeys are in the order of tone.Hues.
var grayKeys = []string{"Rd  ", "Yllw", "Grn ", "Cyn ", "Bl  ", "Mgnt"}

func (r *reading) blackAndWhite() {
	o := descriptor.Read(&r.data)
	for i, family := range tone.Hues {
		r.Grays = with(r.Grays, family, o.Number(grayKeys[i], 0))
	}
	if o.Bool("useTint", false) {
		tint := r.color(o.Object("tintColor"), &r.gaps)
		r.Tint = &[3]float64{255 * float64(tint[0]), 255 * float64(tint[1]), 255 * float64(tint[2])}
	}
}

func (w *writing) blackAndWhite() {
	o := descriptor.New("null")
	for i, family := range tone.Hues {
		o.Set(grayKeys[i], whole(w.Grays[family]))
	}
	tint := cmp.Or(w.Tint, &[3]float64{225, 211, 179})
	o.Set("useTint", w.Tint != nil)
	o.Set("tintColor", descriptor.New("RGBC", "Rd  ", tint[0], "Grn ", tint[1], "Bl  ", tint[2]))
	descriptor.Write(&w.Writer, o)
}

// mixer reads rows of four colours and a constant. The fourth colour is for CMYK.
func (r *reading) mixer() {
	r.data.Uint(2)
	channels := channelsOf(false)[1:]
	if r.data.Uint(2) != 0 {
		channels = []tone.Channel{tone.Composite}
	}
	r.Mixes = map[tone.Channel]tone.Mix{}
	for _, channel := range channels {
		var row [5]float64
		r.shorts(row[:])
		r.Mixes[channel] = tone.Mix{row[0], row[1], row[2], row[4]}
	}
}

func (w *writing) mixer() {
	gray, monochrome := w.Mixes[tone.Composite]
	w.Int(2, 1)
	w.Bool(2, monochrome)
	for i, channel := range channelsOf(false)[1:] {
		mix, set := w.Mixes[channel]
		if monochrome {
			mix = gray
		} else if !set {
			mix[i] = 100
		}
		w.shorts(mix[0], mix[1], mix[2], 0, mix[3])
	}
	w.shorts(0, 0, 0, 100, 0)
}

func (r *reading) selective() {
	r.data.Uint(2)
	r.Absolute = r.data.Uint(2) != 0
	r.data.Bytes(8)
	for _, family := range tone.Families {
		var inks tone.Inks
		if r.shorts(inks[:]); inks != (tone.Inks{}) {
			r.Inks = with(r.Inks, family, inks)
		}
	}
}

func (w *writing) selective() {
	w.Int(2, 1)
	w.Bool(2, w.Absolute)
	w.Int(8, 0)
	for _, family := range tone.Families {
		inks := w.Inks[family]
		w.shorts(inks[:]...)
	}
}

func (r *reading) photoFilter() {
	if r.data.Uint(2) != 2 || r.data.Uint(2) != labSpace {
		r.gaps.add("a Photo Filter of a custom colour")
		return
	}
	r.Lab = [3]float64{r.short() / 100, r.short() / 100, r.short() / 100}
	r.data.Uint(2)
	r.Density, r.PreserveLuminosity = float64(r.data.Uint(4)), r.data.Uint(1) != 0
}

func (w *writing) photoFilter() {
	w.shorts(2, labSpace, w.Lab[0]*100, w.Lab[1]*100, w.Lab[2]*100, 0)
	w.Int(4, whole(w.Density))
	w.Bool(1, w.PreserveLuminosity)
}
