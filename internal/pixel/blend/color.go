package blend

// mixColors handles the modes that treat a colour as a whole.
func mixColors(top, back [][]float32, mode Mode) {
	if len(top) == 1 {
		mixGrays(top[0], back[0], mode)
		return
	}
	n := len(top[0])
	topR, topG, topB := top[0], top[1][:n], top[2][:n]
	backR, backG, backB := back[0][:n], back[1][:n], back[2][:n]
	formula := colorFormula(mode)
	for i := range topR {
		mixed := formula(rgb{topR[i], topG[i], topB[i]}, rgb{backR[i], backG[i], backB[i]})
		topR[i], topG[i], topB[i] = mixed.r, mixed.g, mixed.b
	}
}

// mixGrays is what the formulas come to when there is no hue or saturation.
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

func colorFormula(mode Mode) func(t, b rgb) rgb {
	switch mode {
	case DarkerColor:
		return func(t, b rgb) rgb {
			if t.luminosity() < b.luminosity() {
				return t
			}
			return b
		}
	case LighterColor:
		return func(t, b rgb) rgb {
			if t.luminosity() > b.luminosity() {
				return t
			}
			return b
		}
	case Hue:
		return func(t, b rgb) rgb { return t.withChroma(b.chroma()).withLuminosity(b.luminosity()) }
	case Saturation:
		return func(t, b rgb) rgb { return b.withChroma(t.chroma()).withLuminosity(b.luminosity()) }
	case Color:
		return func(t, b rgb) rgb { return t.withLuminosity(b.luminosity()) }
	default:
		return func(t, b rgb) rgb { return b.withLuminosity(t.luminosity()) }
	}
}

type rgb struct{ r, g, b float32 }

func (c rgb) luminosity() float32 { return c.g + 0.3*(c.r-c.g) + 0.11*(c.b-c.g) }

func (c rgb) low() float32 { return lesser(lesser(c.r, c.g), c.b) }

func (c rgb) high() float32 { return greater(greater(c.r, c.g), c.b) }

func (c rgb) chroma() float32 { return c.high() - c.low() }

// scaled stretches the colour about the grey from, and moves that grey to another.
func (c rgb) scaled(from, scale, to float32) rgb {
	return rgb{(c.r-from)*scale + to, (c.g-from)*scale + to, (c.b-from)*scale + to}
}

// withChroma keeps only the hue. A grey, even one that rounding has tinted, has none.
func (c rgb) withChroma(chroma float32) rgb {
	low, high := c.low(), c.high()
	if high-low < tie {
		return rgb{}
	}
	return c.scaled(low, chroma/(high-low), 0)
}

// withLuminosity gives up as much chroma as it must to stay in range.
func (c rgb) withLuminosity(target float32) rgb {
	own, scale := c.luminosity(), float32(1)
	if below := own - c.low(); below > target {
		scale = target / below
	} else if above := c.high() - own; above > 1-target {
		scale = (1 - target) / above
	}
	return c.scaled(own, scale, target)
}
