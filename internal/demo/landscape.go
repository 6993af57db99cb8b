package demo

import (
	"context"
	"errors"
	"image"
	"math"
	"os"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/pixel"
)

// The landscape is a mountain lake at sunset. Its lengths are in picture heights, from the top left.
const (
	columns, rows = 2100, 1400
	middle        = 0.5 * columns / rows
	shore         = 0.56
	sunX, sunY    = 0.80, 0.35
	sunRadius     = 0.05
)

type rgb [3]float64

func (c rgb) toward(other rgb, share float64) rgb {
	return rgb{mix(c[0], other[0], share), mix(c[1], other[1], share), mix(c[2], other[2], share)}
}

// ridge is a range of hills. It has the colour mist at its foot, and crest where it is highest.
type ridge struct {
	crest, mist rgb
	// tops holds the y of its outline for each column.
	tops []float64
}

// landscape is its ridges, the farthest first.
type landscape []ridge

func writeLandscape(ctx context.Context, path string) error {
	picture, err := pixel.Render(ctx, pixel.Func(pixel.Layout{Depth: pixel.Depth8}, newLandscape().paint), image.Rect(0, 0, columns, rows))
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = codec.Encode(ctx, file, picture, codec.Options{Format: codec.PNG})
	return errors.Join(err, file.Close())
}

func newLandscape() landscape {
	// A valley opens toward the sun.
	peaks := func(seed, base, rise, rough float64) func(float64) float64 {
		return func(x float64) float64 {
			return base + rise*smoothstep(0, 0.7, math.Abs(x-sunX)) + rough*(fractal(x*4+seed, seed, 7)-0.5)
		}
	}
	bank := func(x float64) float64 { return 0.06*smoothstep(0.2, 0.85, math.Abs(x-middle)) - 0.004 }
	return landscape{
		newRidge(rgb{0.70, 0.45, 0.56}, rgb{0.98, 0.70, 0.56}, peaks(3, 0.185, 0.12, 0.20)),
		newRidge(rgb{0.49, 0.33, 0.54}, rgb{0.89, 0.56, 0.54}, peaks(17, 0.115, 0.12, 0.16)),
		newRidge(rgb{0.29, 0.25, 0.47}, rgb{0.66, 0.41, 0.52}, peaks(41, 0.045, 0.11, 0.10)),
		newRidge(rgb{0.11, 0.13, 0.26}, rgb{0.19, 0.18, 0.33}, func(x float64) float64 { return bank(x) + pines(x, bank) }),
	}
}

func newRidge(crest, mist rgb, altitude func(x float64) float64) ridge {
	r := ridge{crest, mist, make([]float64, columns)}
	for column := range r.tops {
		r.tops[column] = shore - altitude(float64(column)/rows)
	}
	return r
}

// pines returns the height of a row of trees, which grow taller where the bank is higher.
func pines(x float64, bank func(float64) float64) (tallest float64) {
	const spacing, slope = 0.013, 4.5
	for near := range 7 {
		tree := math.Floor(x/spacing) + float64(near-3)
		trunk := (tree + hash(tree, 1)) * spacing
		aside := math.Abs(x - trunk)
		boughs := 0.006 * math.Mod(aside*500, 1)
		tallest = max(tallest, 1.9*bank(trunk)*(0.35+hash(tree, 2))-slope*aside+boughs)
	}
	return tallest
}

func (l landscape) paint(dst *pixel.Block) {
	left, right := dst.Rect.Min.X, dst.Rect.Max.X
	for row := dst.Rect.Min.Y; row < dst.Rect.Max.Y; row++ {
		planes := [...][]float32{dst.Span(0, left, right, row), dst.Span(1, left, right, row), dst.Span(2, left, right, row)}
		for column := left; column < right; column++ {
			// Grain of one level keeps the gradients from showing bands.
			grain := (hash(float64(column), float64(row)) - 0.5) / 255
			for c, value := range l.at(float64(column)/rows, float64(row)/rows) {
				planes[c][column-left] = float32(value + grain)
			}
		}
	}
}

func (l landscape) at(x, y float64) rgb {
	if y < shore {
		return l.aboveWater(x, y)
	}
	// Ripples look wider and farther apart the nearer they are.
	near := y - shore
	ripple := fractal((x-middle)*2.2/(near+0.12), 16/(near+0.12), 2) - 0.5
	mirrored := l.aboveWater(x+ripple*(0.004+near*0.09), shore-near*(1.4-ripple*0.3))
	return mirrored.toward(rgb{0.13, 0.19, 0.38}, 0.12+near*0.6+ripple*0.08)
}

func (l landscape) aboveWater(x, y float64) rgb {
	fromSun := math.Hypot(x-sunX, y-sunY)
	color := sky(x, y, fromSun)
	column := min(max(int(x*rows+0.5), 0), columns-1)
	for _, r := range l {
		if below := y - r.tops[column]; below > 0 {
			haze := 0.35*smoothstep(0, 0.16, below) + 0.65*smoothstep(shore-0.26, shore, y)
			color = color.toward(r.crest.toward(r.mist, haze), min(below*rows/1.5, 1))
		}
	}
	return color.toward(rgb{1, 0.82, 0.58}, 0.55/(1+fromSun*fromSun*70))
}

func sky(x, y, fromSun float64) rgb {
	color := rgb{0.20, 0.27, 0.52}.
		toward(rgb{0.56, 0.42, 0.63}, smoothstep(0, 0.21, y)).
		toward(rgb{0.93, 0.56, 0.54}, smoothstep(0.10, 0.32, y)).
		toward(rgb{1, 0.78, 0.50}, smoothstep(0.23, 0.44, y))
	cloud := smoothstep(0.5, 0.85, fractal(x*2.2+5, y*19+x*1.5, 4))
	color = color.toward(rgb{1, 0.74, 0.66}, cloud*0.6)
	return color.toward(rgb{1, 1, 0.96}, smoothstep(sunRadius+0.002, sunRadius-0.002, fromSun))
}

func mix(a, b, share float64) float64 { return a + (b-a)*share }

// smoothstep eases from 0 to 1 as v goes from start to end.
func smoothstep(start, end, v float64) float64 {
	t := min(max((v-start)/(end-start), 0), 1)
	return t * t * (3 - 2*t)
}

// fractal is smooth noise from 0 to 1, with finer and fainter detail for each octave.
func fractal(x, y float64, octaves int) float64 {
	sum, weight := 0.5, 0.5
	for range octaves {
		left, top := math.Floor(x), math.Floor(y)
		across, down := smoothstep(0, 1, x-left), smoothstep(0, 1, y-top)
		sum += weight * (mix(mix(hash(left, top), hash(left+1, top), across), mix(hash(left, top+1), hash(left+1, top+1), across), down) - 0.5)
		x, y, weight = x*2.1+7, y*2.1+3, weight/2
	}
	return sum
}

// hash gives each point with whole coordinates a fixed value from 0 to 1.
func hash(x, y float64) float64 {
	const golden = 0x9e3779b97f4a7c15
	h := uint64(int64(x)<<32+int64(y)) * golden
	h = (h ^ h>>32) * golden
	return float64(int64(h>>40)) / (1 << 24)
}
