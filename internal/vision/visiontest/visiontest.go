// Package visiontest makes pictures of a subject whose true alpha and colours are known.
package visiontest

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/pixeltest"
)

// Scene is a subject before a background.
type Scene struct {
	Name    string
	Picture *image.NRGBA
	// Truth is the subject alone, and Box bounds it.
	Truth *image.NRGBA
	Box   image.Rectangle
}

type rgb [3]float64

func (c rgb) mix(d rgb, share float64) rgb {
	return rgb{c[0] + (d[0]-c[0])*share, c[1] + (d[1]-c[1])*share, c[2] + (d[2]-c[2])*share}
}

func (c rgb) lit(light float64) rgb { return rgb{}.mix(c, light) }

func (c rgb) from(d rgb) float64 {
	return math.Hypot(math.Hypot(c[0]-d[0], c[1]-d[1]), c[2]-d[2]) / math.Sqrt(3)
}

func (c rgb) stored(alpha float64) color.NRGBA {
	tone := func(v float64) uint8 { return uint8(min(max(v, 0), 255) + 0.5) }
	return color.NRGBA{tone(c[0]), tone(c[1]), tone(c[2]), tone(255 * alpha)}
}

// Paints and shapes are functions of a place, measured from the middle in halves of the picture's shorter side.
type (
	paint func(x, y float64) rgb
	// shape is about the distance from an outline, and negative inside it.
	shape func(x, y float64) float64
)

type dice struct{ *rand.Rand }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }

func (d dice) color(low, high float64) rgb {
	return rgb{d.between(low, high), d.between(low, high), d.between(low, high)}
}

func gray(tone float64) rgb { return rgb{tone, tone, tone} }

// fade goes smoothly from 1 to 0 as a distance passes through a width around zero.
func fade(distance, width float64) float64 {
	t := min(max(0.5-distance/width, 0), 1)
	return t * t * (3 - 2*t)
}

// Plain returns a scene with a plain background. The seed chooses the kinds of subject, background, shadow and damage.
func Plain(t testing.TB, seed uint64, size image.Point) Scene {
	d := dice{rand.New(rand.NewPCG(seed, 1))}
	name, behind := d.backdrop(int(seed))
	return d.scene(t, fmt.Sprint(seed, " ", name), size, behind, int(seed), behind(0, 0), behind(0, 0).lit(0.7))
}

// Busy returns a scene whose background is a heap of discs, in colours that the subject lacks.
func Busy(t testing.TB, seed uint64, size image.Point) Scene {
	d := dice{rand.New(rand.NewPCG(seed, 2))}
	const across = 16
	var discs [across * across]struct {
		x, y  float64
		color rgb
	}
	usual := d.color(70, 190)
	for i := range discs {
		discs[i].x, discs[i].y, discs[i].color = d.Float64(), d.Float64(), usual.mix(d.color(0, 255), 0.3).lit(d.between(0.7, 1.3))
	}
	return d.scene(t, fmt.Sprint(seed, " busy"), size, func(x, y float64) (c rgb) {
		x, y = x*9+100, y*9+100
		least := math.Inf(1)
		for n := range 9 {
			column, row := int(x)+n%3-1, int(y)+n/3-1
			disc := discs[row%across*across+column%across]
			if dx, dy := float64(column)+disc.x-x, float64(row)+disc.y-y; dx*dx+dy*dy < least {
				least, c = dx*dx+dy*dy, disc.color
			}
		}
		return c
	}, int(seed), usual.lit(0.7), usual, usual.lit(1.3))
}

func (d dice) scene(t testing.TB, name string, size image.Point, behind paint, kind int, unlike ...rgb) Scene {
	shapeName, outline := d.shape(kind)
	fillName, front := d.fill(outline, behind(0, 0), unlike)
	unit := float64(min(size.X, size.Y)) / 2
	blur, noise, quality := []float64{1.5, 1.5, 2.5, 4}[d.IntN(4)], []float64{0, 1, 2, 4}[d.IntN(4)], []int{0, 92, 85, 75}[d.IntN(4)]
	shadow, softness, dropX, dropY := []float64{0, 0.2, 0.4}[d.IntN(3)], d.between(0.12, 0.3), d.between(-0.1, 0.1), d.between(0.03, 0.12)
	bounds := image.Rectangle{Max: size}
	s := Scene{
		Name:    fmt.Sprintf("%s %s %s blur %g noise %g shadow %g jpeg %d", name, fillName, shapeName, blur, noise, shadow, quality),
		Picture: image.NewNRGBA(bounds), Truth: image.NewNRGBA(bounds),
	}
	for row := range size.Y {
		for column := range size.X {
			x, y := (float64(column)+0.5-float64(size.X)/2)/unit, (float64(row)+0.5-float64(size.Y)/2)/unit
			c := behind(x, y)
			if shadow > 0 {
				c = c.lit(1 - shadow*fade(outline(x-dropX, y-dropY), softness))
			}
			if alpha := fade(outline(x, y), blur/unit); alpha > 0 {
				own := front(x, y)
				c, s.Box = c.mix(own, alpha), s.Box.Union(image.Rect(column, row, column+1, row+1))
				s.Truth.SetNRGBA(column, row, own.stored(alpha))
			}
			for i := 0; i < len(c) && noise > 0; i++ {
				c[i] += d.NormFloat64() * noise
			}
			s.Picture.SetNRGBA(column, row, c.stored(1))
		}
	}
	if quality > 0 {
		var file bytes.Buffer
		if err := jpeg.Encode(&file, s.Picture, &jpeg.Options{Quality: quality}); err != nil {
			t.Fatal(err)
		}
		damaged, err := jpeg.Decode(&file)
		if err != nil {
			t.Fatal(err)
		}
		draw.Draw(s.Picture, bounds, damaged, image.Point{}, draw.Src)
	}
	return s
}

// IoU compares a mask with the true alpha: what they share over what either has, partial alpha included.
func (s Scene) IoU(alpha func(x, y int) float64) float64 {
	var shared, either float64
	for y := range s.Truth.Rect.Dy() {
		for x := range s.Truth.Rect.Dx() {
			want, got := float64(s.Truth.NRGBAAt(x, y).A)/255, alpha(x, y)
			shared, either = shared+min(want, got), either+max(want, got)
		}
	}
	return shared / either
}

// Image returns the picture with another layout, which lacks alpha.
func (s Scene) Image(t testing.TB, layout pixel.Layout) *pixel.Image {
	return pixeltest.Draw(t, s.Picture.Rect, layout, func(channel, x, y int) float64 {
		return float64(s.Picture.Pix[s.Picture.PixOffset(x, y)+channel]) / 255
	})
}
