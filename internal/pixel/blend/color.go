package blend

import "github.com/easel/easel/internal/pixel/sample"

// mixColors handles the modes that treat a colour as a whole.
func mixColors(top, back [][]float32, mode Mode) {
	if len(top) == 1 {
		mixGrays(top[0], back[0], mode)
		return
	}
	t, b := rgb(top), rgb(back)
	switch mode {
	case DarkerColor:
		t.choose(b, -1)
	case LighterColor:
		t.choose(b, 1)
	case Hue:
		t.combine(t, b, b)
	case Saturation:
		t.combine(b, t, b)
	case Color:
		t.combine(t, t, b)
	default:
		t.combine(b, b, t)
	}
}

// mixGrays is what those modes come to when there is no hue or saturation.
func mixGrays(top, back []float32, mode Mode) {
	switch mode {
	case DarkerColor:
		mixChannel(top, back, Darken)
	case LighterColor:
		mixChannel(top, back, Lighten)
	case Luminosity:
	default:
		copy(top, back)
	}
}

type rgb [3][]float32

func (p *rgb) at(i int) (r, g, b float32) { return p[0][i], p[1][i], p[2][i] }

// choose keeps the pixels whose luminosity lies in the given direction from that of back, and takes back's for the rest.
func (p *rgb) choose(back rgb, direction float32) {
	for i := range p[0] {
		r, g, b := p.at(i)
		backR, backG, backB := back.at(i)
		keep := direction*sample.Luminosity(r-backR, g-backG, b-backB) > 0
		p[0][i], p[1][i], p[2][i] = sample.Pick(keep, r, backR), sample.Pick(keep, g, backG), sample.Pick(keep, b, backB)
	}
}

// combine makes colours from the hue of one picture, the chroma of a second and the luminosity of a third.
// They give up as much chroma as they must to stay in range.
func (p *rgb) combine(hue, chroma, luminosity rgb) {
	for i := range p[0] {
		r, g, b := hue.at(i)
		low, high := sample.Extremes(r, g, b)
		r, g, b, high = r-low, g-low, b-low, high-low
		chromaLow, chromaHigh := sample.Extremes(chroma.at(i))
		own, target := sample.Luminosity(r, g, b), sample.Luminosity(luminosity.at(i))
		limit := sample.Min(target/(own+tiny), (1-target)/(high-own+tiny))
		// A grey, even one that rounding has tinted, has no hue to strengthen.
		scale := sample.Pick(high > tie, sample.Min((chromaHigh-chromaLow)/high, limit), 0)
		p[0][i], p[1][i], p[2][i] = target+(r-own)*scale, target+(g-own)*scale, target+(b-own)*scale
	}
}
