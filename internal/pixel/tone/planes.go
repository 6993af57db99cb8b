package tone

import (
	"image"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/formula"
	"github.com/easel/easel/internal/pixel/kernel"
)

// planeFunc adjusts one plane in place.
type planeFunc func(plane []float32)

func keep([]float32) {}

// everyPlane treats all channels alike.
func (f planeFunc) everyPlane() Func {
	return func(color [][]float32) {
		for _, plane := range color {
			f(plane)
		}
	}
}

// byChannel is for the kinds that have a setting for each channel. compile returns nil for one that does nothing.
func byChannel[V any](encoding Encoding, settings map[Channel]V, compile func(V, Encoding) planeFunc) Func {
	steps := map[Channel]planeFunc{}
	for channel, setting := range settings {
		steps[channel] = compile(setting, encoding)
	}
	gray, own := encoding.chain(nil, steps[Composite]), [3]planeFunc{}
	for c, channel := range colorChannels {
		own[c] = encoding.chain(steps[channel], steps[Composite])
	}
	return func(color [][]float32) {
		if len(color) == 1 {
			gray(color[0])
			return
		}
		for c, plane := range color {
			own[c](plane)
		}
	}
}

// chain joins two steps, either of which may be nil. In 8 bits they become one table of whole tones.
func (e Encoding) chain(first, second planeFunc) planeFunc {
	if first == nil && second == nil {
		return keep
	}
	both := func(plane []float32) {
		if first != nil {
			first(plane)
		}
		if second != nil {
			e.round(plane)
			second(plane)
		}
	}
	if e.Depth != pixel.Depth8 {
		return both
	}
	table := make([]float32, 256)
	for i := range table {
		table[i] = float32(i) / 255
	}
	both(table)
	return func(plane []float32) { kernel.Lookup(plane, table) }
}

// run is the number of pixels that go through all steps together, and so stay in the nearest cache.
const run = 1024

// inRuns is for the kinds that treat a colour as a whole, in several steps. They always get three planes, and six
// spare ones. Of grey, the luminosity of the result is kept.
func inRuns(adjust func(color, spare [][]float32)) Func {
	return func(color [][]float32) {
		var planes [9][]float32
		scratch := pixel.NewBlock(image.Rect(0, 0, run, len(planes)), pixel.Layout{Gray: true})
		defer scratch.Release()
		for start := 0; start < len(color[0]); start += run {
			end := min(start+run, len(color[0]))
			for i := range planes {
				planes[i] = scratch.Span(0, 0, end-start, i)
			}
			for c, plane := range color {
				planes[c] = plane[start:end]
			}
			if len(color) == 1 {
				repeatFirst(planes[:3])
			}
			adjust(planes[:3], planes[3:])
			if len(color) == 1 {
				formula.Luminosity(planes[0], planes[:3])
			}
		}
	}
}

func repeatFirst(color [][]float32) {
	for _, plane := range color[1:] {
		copy(plane, color[0])
	}
}

func copyPlanes(dst, src [][]float32) {
	for c, plane := range src {
		copy(dst[c], plane)
	}
}

// round takes an 8-bit document's samples to whole tones, as Photoshop has them between steps. That shows only
// before a step that magnifies small differences.
func (e Encoding) round(plane []float32) {
	if e.Depth == pixel.Depth8 {
		formula.Staircase(plane, plane, 255, 0.5+slack, 1.0/255)
	}
}
