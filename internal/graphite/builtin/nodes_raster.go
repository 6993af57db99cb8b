package builtin

import (
	"image"
	"math"

	"github.com/easel/easel/internal/graphite/builtin/mesh"
	"github.com/easel/easel/internal/graphite/builtin/noise"
	"github.com/easel/easel/internal/graphite/builtin/scene"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/vector"
)

// mostOctaves is more than single precision can tell apart at the usual lacunarity.
const mostOctaves = 32

// mostRegionPixels is the most that Graphite renders at once.
const mostRegionPixels = 1280 * 1280

func rasterNodes() map[string]definition {
	return map[string]definition{
		"EmptyImage":   {run: emptyImage},
		"Blur":         {run: blur},
		"Mix":          {run: mix},
		"NoisePattern": {run: noisePattern, reads: needs{footprint: true}},
		"Mandelbrot":   {run: mandelbrot, reads: needs{footprint: true}},
	}
}

// stretch is the length to which a transform takes a unit along each axis.
func stretch(m pixel.Matrix) vector.Point {
	return vector.Point{X: vector.Point{X: m.A, Y: m.C}.Length(), Y: vector.Point{X: m.B, Y: m.D}.Length()}
}

func emptyImage(c *call) value {
	m := c.matrix("transform")
	// One pixel of a colour looks the same as any number of them.
	size := image.Pt(int(min(stretch(m).X, 1)), int(min(stretch(m).Y, 1)))
	return c.moved(*newItem(scene.Flat(size, c.color("color"))), m).value()
}

// A window is the part of the plane that a node computes, and the pixels that it takes in the view.
type window struct {
	box  mesh.Box
	size image.Point
}

// window returns what can be seen of an area, and its size in pixels.
func (f footprint) window(area mesh.Box) (box mesh.Box, width, height float64) {
	box = mesh.Box{High: vector.Point{X: float64(f.size.X), Y: float64(f.size.Y)}}.Mapped(f.toView.Inverse()).Intersect(area)
	// Graphite rounds down. The slack keeps an error in the last digit from costing a whole pixel.
	const slack = 1e-9
	return box, math.Floor(box.Size().X*stretch(f.toView).X + slack), math.Floor(box.Size().Y*stretch(f.toView).Y + slack)
}

// tiled is the view as Graphite renders it, grown to whole tiles.
func (f footprint) tiled() footprint {
	const side = 256
	f.size = f.size.Add(image.Pt(side-1, side-1)).Div(side).Mul(side)
	return f
}

// window pays for the pixels of what can be seen of an area.
func (c *call) window(area mesh.Box) window {
	box, width, height := c.setting.footprint.window(area)
	if !invertible(c.setting.footprint.toView) || !(width >= 1 && height >= 1) {
		return window{}
	}
	if !c.reserve(width, height, 1) {
		return window{}
	}
	return window{box, image.Pt(int(width), int(height))}
}

// reserve pays for a raster with so many channels.
func (c *call) reserve(width, height float64, channels int) bool {
	if left := c.pixels / channels; width*height > float64(left) {
		c.exceed(c.step, "it needs %.0f by %.0f pixels, and the frame's rasters have %d left", width, height, left)
	} else {
		c.pixels -= int(width*height) * channels
	}
	return c.err == nil
}

// raster computes a window's greys.
func (c *call) raster(w window, fill func(greys []float32, x, y int)) value {
	if w.size == (image.Point{}) || c.err != nil {
		return single(scene.Flat(image.Point{}, pixel.Color{}))
	}
	picture, err := scene.Compute(c.ctx, w.size, fill)
	if err != nil {
		c.fail(err)
		return value{}
	}
	c.spend(float64(picture.Colors()))
	return c.moved(*newItem(picture), pixel.Scaling(w.box.Size().X, w.box.Size().Y).Then(translation(w.box.Low))).value()
}

// grid returns the window's corner and the size of its pixels, in the precision that Graphite samples with.
func (w window) grid() (left, top, width, height float32) {
	return float32(w.box.Low.X), float32(w.box.Low.Y), float32(w.box.Size().X) / float32(w.size.X), float32(w.box.Size().Y) / float32(w.size.Y)
}

func noisePattern(c *call) value {
	area := mesh.Box{Low: mesh.NoBox().High, High: mesh.NoBox().Low}
	if c.flag("clip") {
		area = square(100)
	}
	w, seed := c.window(area), uint32(c.count("seed"))
	single := func(name string) float32 { return float32(c.number(name)) }
	s := noise.Settings{
		Seed: int32(seed), Frequency: 1 / max(single("scale"), 1.1920929e-7), Kind: string(c.choice("noise_type")),
		Fractal: string(c.choice("fractal_type")), Octaves: c.count("fractal_octaves"), Lacunarity: single("fractal_lacunarity"),
		Gain: single("fractal_gain"), Weighting: single("fractal_weighted_strength"), PingPong: single("fractal_ping_pong_strength"),
		Warp: string(c.choice("domain_warp_type")), WarpAmplitude: single("domain_warp_amplitude"),
		Metric: string(c.choice("cellular_distance_function")), Result: string(c.choice("cellular_return_type")), Jitter: single("cellular_jitter"),
	}
	if s.Octaves > mostOctaves {
		c.exceed(c.step, "fractal_octaves is %d, and the limit is %d", s.Octaves, mostOctaves)
		return value{}
	}
	if s.Kind == "WhiteNoise" {
		// The grain runs on from row to row, so it depends on how wide Graphite's rows are.
		view := c.setting.footprint.tiled()
		if view.size.X*view.size.Y > mostRegionPixels {
			c.program.note("White noise has another grain than in Graphite, which starts it afresh in each part of a picture this large.")
		}
		_, stride, _ := view.window(area)
		return c.raster(w, func(greys []float32, x, y int) { noise.White(greys, seed, y*int(stride)+x) })
	}
	field := noise.New(s)
	left, top, width, height := w.grid()
	return c.raster(w, func(greys []float32, x, y int) {
		for i := range greys {
			greys[i] = (field.At(float32(x+i)*width+left, float32(y)*height+top) + 1) / 2
		}
	})
}

// mandelbrot fits the set into the unit square.
func mandelbrot(c *call) value {
	w := c.window(square(1))
	left, top, width, height := w.grid()
	return c.raster(w, func(greys []float32, x, y int) {
		for i := range greys {
			greys[i] = escape(3*(float32(x+i)*width+left)-2, 3*(float32(y)*height+top)-1.5)
		}
	})
}

// escape is the share of the iterations for which a point stays near the origin.
func escape(x, y float32) float32 {
	const iterations = 255
	// The main cardioid and the largest bulb never escape, and would take most of the time.
	if q := (x-0.25)*(x-0.25) + y*y; q*(q+x-0.25) < y*y/4 || (x+1)*(x+1)+y*y < 1.0/16 {
		return 1
	}
	var re, im float32
	for i := range iterations {
		if re, im = re*re-im*im+x, 2*re*im+y; re*re+im*im > 4 {
			return float32(i) / iterations
		}
	}
	return 1
}
