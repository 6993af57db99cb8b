package hosttest

import (
	"image"
	"image/color"
	"image/draw"
	"iter"
	"math"
)

// rgba is red, green, blue and straight alpha, each from 0 to 1.
type rgba [4]float64

var (
	black = gray(0)
	white = gray(1)
)

func gray(v float64) rgba { return rgba{v, v, v, 1} }

func (c rgba) tones() rgba { return rgba{c[0] * 255, c[1] * 255, c[2] * 255, c[3] * 255} }

// each changes the three colours.
func (c rgba) each(change func(float64) float64) rgba {
	return rgba{change(c[0]), change(c[1]), change(c[2]), c[3]}
}

func (c rgba) premultiplied() rgba { return c.each(func(v float64) float64 { return v * c[3] }) }

// distance is in tones of 255.
func distance(a, b rgba) (d float64) {
	a, b = a.premultiplied(), b.premultiplied()
	for i := range a {
		d = max(d, 255*math.Abs(a[i]-b[i]))
	}
	return d
}

// mixture is a weighted sum of colours, in which transparent ones lend no colour.
type mixture rgba

func (m *mixture) add(c rgba, weight float64) {
	for i, v := range c.premultiplied() {
		m[i] += v * weight
	}
}

func (m *mixture) color() rgba {
	if m[3] == 0 {
		return rgba{}
	}
	return rgba(*m).each(func(v float64) float64 { return v / m[3] })
}

// picture is transparent outside its rectangle.
type picture struct {
	image.Rectangle
	pixels []rgba
}

func points(r image.Rectangle) iter.Seq[image.Point] {
	return func(yield func(image.Point) bool) {
		for i := range r.Dx() * r.Dy() {
			if !yield(r.Min.Add(image.Pt(i%r.Dx(), i/r.Dx()))) {
				return
			}
		}
	}
}

func paint(r image.Rectangle, at func(image.Point) rgba) picture {
	p := picture{Rectangle: r}
	for point := range points(r) {
		p.pixels = append(p.pixels, at(point))
	}
	return p
}

func (p picture) at(point image.Point) rgba {
	if !point.In(p.Rectangle) {
		return rgba{}
	}
	return p.pixels[(point.Y-p.Min.Y)*p.Dx()+point.X-p.Min.X]
}

func fromImage(m image.Image) picture {
	return paint(m.Bounds(), func(p image.Point) rgba {
		r, g, b, a := m.At(p.X, p.Y).RGBA()
		sum := mixture{float64(r) / 0xffff, float64(g) / 0xffff, float64(b) / 0xffff, float64(a) / 0xffff}
		return sum.color()
	})
}

// image has 8 bits, which the pictures that cases start from fit exactly.
func (p picture) image() image.Image {
	m := image.NewNRGBA(p.Rectangle)
	for point := range points(p.Rectangle) {
		c := p.at(point).tones()
		m.SetNRGBA(point.X, point.Y, color.NRGBA{uint8(c[0] + 0.5), uint8(c[1] + 0.5), uint8(c[2] + 0.5), uint8(c[3] + 0.5)})
	}
	return m
}

// into draws the picture in another colour model.
func (p picture) into(m draw.Image) image.Image {
	for point := range points(p.Rectangle) {
		c := p.at(point)
		m.Set(point.X, point.Y, color.NRGBA64{uint16(c[0] * 0xffff), uint16(c[1] * 0xffff), uint16(c[2] * 0xffff), uint16(c[3] * 0xffff)})
	}
	return m
}

// canvas is the size of most cases' documents: not square, and odd, so that swapped axes and half pixels show.
var canvas = image.Rect(0, 0, 61, 43)

// patch and corner are where layers go. They overlap, and corner reaches past the canvas.
var patch, corner = image.Rect(10, 8, 40, 28), image.Rect(30, 20, 70, 50)

// waves is opaque and smooth, and differs in every direction and channel, and for each seed.
func waves(r image.Rectangle, seed float64) picture {
	return paint(r, func(p image.Point) rgba { return wave(float64(p.X), float64(p.Y), seed).each(toEightBits) })
}

func wave(x, y, seed float64) rgba {
	sine := func(angle float64) float64 { return 0.5 + 0.45*math.Sin(angle) }
	return rgba{sine(x/7 + y/19 + seed), sine(y/6 - x/23 + 2*seed), sine((x+y)/9 + 4*seed + 1), 1}
}

func toEightBits(v float64) float64 { return math.Round(v*255) / 255 }

// veil is waves that go from transparent at the left to opaque at the right.
func veil(r image.Rectangle, seed float64) picture {
	return waves(r, seed).masked(func(p image.Point) float64 { return toEightBits(float64(p.X-r.Min.X) / float64(r.Dx()-1)) })
}

func solid(r image.Rectangle, c rgba) picture { return paint(r, func(image.Point) rgba { return c }) }

// coverage is a mask or a selection.
type coverage func(image.Point) float64

func inside(r image.Rectangle) coverage {
	return func(p image.Point) float64 {
		if p.In(r) {
			return 1
		}
		return 0
	}
}

func evenly(amount float64) coverage { return func(image.Point) float64 { return amount } }

func (c coverage) picture(r image.Rectangle) picture {
	return paint(r, func(p image.Point) rgba { return gray(c(p)) })
}

func (p picture) alpha(point image.Point) float64 { return p.at(point)[3] }

func (p picture) within(r image.Rectangle) picture { return paint(r, p.at) }

func (p picture) moved(x, y int) picture { return picture{p.Add(image.Pt(x, y)), p.pixels} }

func (p picture) mapped(change func(rgba) rgba) picture {
	return paint(p.Rectangle, func(point image.Point) rgba { return change(p.at(point)) })
}

func (p picture) masked(by coverage) picture {
	return paint(p.Rectangle, func(point image.Point) rgba {
		c := p.at(point)
		c[3] *= by(point)
		return c
	})
}

// fadedTo is the other picture as far as the coverage says.
func (p picture) fadedTo(other picture, by coverage) picture {
	return paint(p.Rectangle, func(point image.Point) rgba {
		var sum mixture
		sum.add(p.at(point), 1-by(point))
		sum.add(other.at(point), by(point))
		return sum.color()
	})
}

// under lays pictures on p, the lowest first.
func (p picture) under(tops ...picture) picture {
	for _, top := range tops {
		p = p.blended(top, func(top, _ rgba) rgba { return top })
	}
	return p
}

// blended follows the W3C's compositing rules.
func (p picture) blended(top picture, mode func(top, back rgba) rgba) picture {
	return paint(p.Rectangle, func(point image.Point) rgba {
		over, back := top.at(point), p.at(point)
		both := mode(over, back)
		both[3] = over[3] * back[3]
		var sum mixture
		sum.add(over, 1-back[3])
		sum.add(back, 1-over[3])
		sum.add(both, 1)
		return sum.color()
	})
}

// turned is a quarter turn clockwise, with the top left corner where it was.
func (p picture) turned() picture {
	return paint(image.Rect(0, 0, p.Dy(), p.Dx()), func(to image.Point) rgba {
		return p.at(image.Pt(p.Min.X+to.Y, p.Max.Y-1-to.X))
	}).moved(p.Min.X, p.Min.Y)
}

func (p picture) mirrored() picture {
	return paint(p.Rectangle, func(to image.Point) rgba { return p.at(image.Pt(p.Min.X+p.Max.X-1-to.X, to.Y)) })
}

// blurred repeats the pixels at the picture's edges.
func (p picture) blurred(sigma float64) picture {
	reach := int(math.Ceil(5 * sigma))
	weights, total := make([]float64, 2*reach+1), 0.0
	for i := range weights {
		weights[i] = math.Exp(-float64((i-reach)*(i-reach)) / (2 * sigma * sigma))
		total += weights[i]
	}
	for _, step := range []image.Point{{1, 0}, {0, 1}} {
		from := p
		p = paint(p.Rectangle, func(point image.Point) rgba {
			var sum mixture
			for i, weight := range weights {
				near := point.Add(step.Mul(i - reach))
				sum.add(from.at(image.Pt(min(max(near.X, from.Min.X), from.Max.X-1), min(max(near.Y, from.Min.Y), from.Max.Y-1))), weight/total)
			}
			return sum.color()
		})
	}
	return p
}

// occupied bounds the pixels that are more than faintly there.
func (p picture) occupied() (r image.Rectangle) {
	for point := range points(p.Rectangle) {
		if p.alpha(point) > 0.1 {
			r = r.Union(image.Rectangle{point, point.Add(image.Pt(1, 1))})
		}
	}
	return r
}
