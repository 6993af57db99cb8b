package effect

import (
	"image"
	"math"
	"testing"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/kernel"
	"github.com/easel/easel/internal/pixel/pixeltest"
	"github.com/easel/easel/internal/pixel/shape"
)

var (
	black, white, green = [3]float32{}, [3]float32{1, 1, 1}, [3]float32{0, 1, 0}
	rgba                = pixel.Layout{Depth: pixel.Depth16, Alpha: true}
	plainly             = Blending{Mode: blend.Normal, Fill: 1}
)

// scene is a layer of one colour on a backdrop of another.
type scene struct {
	Subject
	color    [3]float32
	backdrop pixel.Color
	how      Blending
	// opacity is Blending.Amount for all pixels, unless it is zero.
	opacity float32
}

// redOn returns a red layer of a shape, on a transparent canvas.
func redOn(canvas image.Rectangle, mask pixel.Source) scene {
	return scene{Subject: Subject{Shape: mask, Box: pixel.HintsOf(mask).Core, Canvas: canvas, Layout: rgba}, color: [3]float32{1, 0, 0}, how: plainly}
}

func square(left, top, side int) pixel.Source {
	return shape.Rectangle(image.Rect(left, top, left+side, top+side), pixel.Depth16)
}

func (s scene) draw(t testing.TB, style Style) *pixel.Image {
	t.Helper()
	prepared, err := style.Prepare(t.Context(), s.Subject)
	if err != nil {
		t.Fatal(err)
	}
	return s.drawPrepared(t, prepared)
}

func (s scene) drawPrepared(t testing.TB, prepared *Prepared) *pixel.Image {
	t.Helper()
	canvas, layout := s.reduced(s.Canvas), s.Layout
	layout.Alpha = true
	backdrop := pixel.Solid(canvas, layout, s.backdrop)
	return pixeltest.Must(t)(pixel.Render(t.Context(), pixel.Func(s.Layout, func(dst *pixel.Block) {
		backdrop.Read(dst)
		if !prepared.bounds.Overlaps(dst.Rect) {
			return
		}
		content, mask, how := read(solid(s.color, layout), dst.Rect), read(s.Shape, dst.Rect), s.how
		defer content.Release()
		defer mask.Release()
		copy(content.Alpha, mask.Color[0])
		if s.opacity > 0 {
			how.Amount = mask.Color[0]
			kernel.Fill(how.Amount, s.opacity)
		}
		prepared.Draw(dst, content, how)
	}), canvas))
}

func styleOf(effects ...Effect) Style { return Style{Effects: effects} }

func stroke(size float64, position Position) Effect {
	return Effect{Kind: Stroke, Blend: blend.Normal, Opacity: 100, Color: green, Size: size, Position: position}
}

func shadow(angle, distance, size, spread float64) Effect {
	return Effect{Kind: DropShadow, Blend: blend.Multiply, Opacity: 100, Angle: angle, Distance: distance, Size: size, Spread: spread}
}

func overlay(color [3]float32, opacity float64) Effect {
	return Effect{Kind: ColorOverlay, Blend: blend.Normal, Opacity: opacity, Color: color}
}

func with(e Effect, change func(*Effect)) Effect {
	change(&e)
	return e
}

// expect compares a pixel, in levels of 255. The colour of a transparent pixel does not count.
func expect(t *testing.T, name string, m *pixel.Image, x, y int, want [4]float64) {
	t.Helper()
	c := m.At(x, y)
	for i, got := range [4]float32{c.R, c.G, c.B, c.A} {
		if math.Abs(255*float64(got)-want[i]) > 1.3 && (want[3] > 0 || i == 3) {
			t.Errorf("%s: (%d, %d) is %.1f, want %v", name, x, y, []float32{255 * c.R, 255 * c.G, 255 * c.B, 255 * c.A}, want)
			return
		}
	}
}
