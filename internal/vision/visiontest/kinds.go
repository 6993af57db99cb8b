package visiontest

import (
	"math"
	"slices"
)

func (d dice) backdrop(kind int) (string, paint) {
	first, second, pale := d.color(30, 230), d.color(30, 230), gray(d.between(200, 240)).mix(d.color(0, 255), 0.05)
	slopeY, slopeX := math.Sincos(d.between(0, 2*math.Pi))
	along := func(x, y float64) float64 { return 0.5 + (x*slopeX+y*slopeY)/4 }
	switch kind % 7 {
	case 0:
		return "white", func(_, _ float64) rgb { return gray(255) }
	case 1:
		return "high-key", func(x, y float64) rgb { return pale.lit(0.9).mix(gray(255), along(x, y)) }
	case 2:
		return "coloured", func(_, _ float64) rgb { return first }
	case 3:
		return "gradient", func(x, y float64) rgb { return first.mix(second, along(x, y)*0.7) }
	case 4:
		return "vignette", func(x, y float64) rgb { return pale.lit(1 - 0.13*(x*x+y*y)) }
	case 5:
		return "dark", func(x, y float64) rgb { return first.lit(0.08).mix(gray(40), along(x, y)) }
	}
	return "sweep", func(_, y float64) rgb { return pale.mix(first, 0.3).lit(1 - 0.15*fade(y-0.4, 0.3)) }
}

func disc(x, y, radius float64) float64 { return math.Sqrt(x*x+y*y) - radius }

func slab(x, y, halfWidth, halfHeight, corner float64) float64 {
	x, y = math.Abs(x)-halfWidth+corner, math.Abs(y)-halfHeight+corner
	return disc(max(x, 0), max(y, 0), corner) + min(max(x, y), 0)
}

func (d dice) shape(kind int) (string, shape) {
	name, upright := d.uprightShape(kind)
	sin, cos := math.Sincos(d.between(-0.3, 0.3))
	scale, dx, dy := d.between(0.8, 1.1), d.between(-0.15, 0.15), d.between(-0.08, 0.08)
	return name, func(x, y float64) float64 {
		x, y = (x-dx)/scale, (y-dy)/scale
		return upright(x*cos-y*sin, x*sin+y*cos) * scale
	}
}

func (d dice) uprightShape(kind int) (string, shape) {
	a, b, lobes := d.Float64(), d.Float64(), float64(3+d.IntN(5))
	switch kind % 6 {
	case 0:
		return "blob", func(x, y float64) float64 { return disc(x, y, 0.55+(0.04+0.08*a)*math.Sin(lobes*math.Atan2(y, x))) }
	case 1:
		return "mug", func(x, y float64) float64 {
			return min(slab(x+0.1, y, 0.38, 0.45+0.1*a, 0.08), math.Abs(disc(x-0.32, y, 0.24+0.06*b))-0.045)
		}
	case 2:
		return "bottle", func(x, y float64) float64 {
			return min(slab(x, y-0.2, 0.25+0.1*a, 0.5, 0.12), slab(x, y+0.45, 0.09, 0.25, 0.02))
		}
	case 3:
		return "stool", func(x, y float64) float64 {
			return min(slab(x, y+0.1, 0.5, 0.3, 0.1), slab(math.Abs(x)-0.35, y-0.4, 0.012+0.02*a, 0.3, 0.01), slab(x, y+0.55, 0.008, 0.2, 0.005))
		}
	case 4:
		return "bust", func(x, y float64) float64 { return min(disc(x, y+0.2, 0.36), slab(x, y-1.1, 0.5+0.2*a, 1, 0.35)) }
	}
	return "pair", func(x, y float64) float64 {
		return min(disc(x+0.42, y-0.1, 0.3+0.1*a), slab(x-0.45, y, 0.22, 0.3+0.2*b, 0.03))
	}
}

// fill is shaded, and may have a highlight of just the background's colour.
func (d dice) fill(outline shape, behind rgb, unlike []rgb) (string, paint) {
	pick := func(roll func() rgb) rgb {
		for try := 0.0; ; try++ {
			c := roll()
			if !slices.ContainsFunc(unlike, func(u rgb) bool { return min(c.from(u), c.lit(0.8).from(u)) < 60-try/20 }) {
				return c
			}
		}
	}
	vivid := func() rgb { return d.color(0, 255) }
	first, second, stripes := pick(vivid), pick(vivid), d.between(15, 60)
	name, flat := "plain", paint(func(_, _ float64) rgb { return first })
	switch d.IntN(4) {
	case 0:
		name, flat = "striped", func(x, y float64) rgb { return first.mix(second, fade(math.Sin(stripes*(x/2+y)), 0.6)) }
	case 1:
		name, flat = "knitted", func(x, y float64) rgb { return first.lit(1 + 0.12*math.Sin(4*stripes*x)*math.Sin(4*stripes*y)) }
	case 2:
		if len(unlike) < 3 {
			name, first = "grey", pick(func() rgb { return gray(d.between(10, 250)) })
		}
	}
	shine := float64(d.IntN(2))
	return name, func(x, y float64) rgb {
		c := flat(x, y).lit(0.92 - 0.12*x - 0.05*y)
		return c.mix(behind, shine*fade(disc(x+0.12, y+0.1, 0.08), 0.07)*fade(outline(x, y)+0.1, 0.06))
	}
}
