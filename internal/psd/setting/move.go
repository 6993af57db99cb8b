package setting

import (
	"math"
	"slices"

	"github.com/easel/easel/internal/pixel/effect"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/psd/descriptor"
	"github.com/easel/easel/internal/wire"
)

// Path moves a layer's vector mask, if it has one. It reports false if the result cannot be stored.
func (m Move) Path(blocks psd.Blocks) (psd.Blocks, bool) {
	for _, key := range pathKeys {
		if data := blocks.Find(key).Data; len(data) >= pathHead {
			records, ok := m.path(data[pathHead:])
			if !ok {
				return nil, false
			}
			blocks = blocks.With(key, slices.Concat(data[:pathHead], records))
		}
	}
	// This is the rectangle or ellipse that the path was made from. Without it, the path is an ordinary one.
	origin := describe(blocks, "vogk")
	if origin.Object == nil || !m.Slides() {
		return blocks.Without("vogk"), true
	}
	for _, shape := range origin.Objects("keyDescriptorList") {
		m.rect(shape.Object("keyOriginShapeBBox"))
		points := []*descriptor.Object{shape.Object("keyOriginLineStart"), shape.Object("keyOriginLineEnd")}
		for _, corner := range "ABCD" {
			points = append(points, shape.Object("keyOriginBoxCorners").Object("rectangleCorner"+string(corner)))
		}
		for _, point := range points {
			change(point, "Hrzn", func(x float64) float64 { return x + m.X })
			change(point, "Vrtc", func(y float64) float64 { return y + m.Y })
		}
	}
	return origin.into(blocks), true
}

// change replaces a number, if it is there, and keeps its unit.
func change(o *descriptor.Object, key string, to func(float64) float64) {
	switch value := o.Get(key).(type) {
	case float64:
		o.Set(key, to(value))
	case descriptor.Unit:
		o.Set(key, descriptor.Unit{Unit: value.Unit, Value: to(value.Value)})
	}
}

func (m Move) rect(o *descriptor.Object) {
	x0, y0 := m.Apply(o.Number("Left", 0), o.Number("Top ", 0))
	x1, y1 := m.Apply(o.Number("Rght", 0), o.Number("Btom", 0))
	sides := [...]float64{min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)}
	for i, key := range [...]string{"Left", "Top ", "Rght", "Btom"} {
		change(o, key, func(float64) float64 { return sides[i] })
	}
}

// Artboard moves an artboard, which must stay upright.
func (m Move) Artboard(blocks psd.Blocks) psd.Blocks {
	d := describe(blocks, artboardKeys...)
	if d.Object == nil {
		return blocks
	}
	m.rect(d.Object.Object("artboardRect"))
	return d.into(blocks)
}

// Text moves Photoshop's text. It reports false if it cannot.
func (m Move) Text(blocks psd.Blocks) (psd.Blocks, bool) {
	r := wire.Reader{Rest: blocks.Find("TySh").Data}
	w := wire.Writer(slices.Clone(r.Bytes(2)))
	// The matrix is two directions and then an origin.
	for range 2 {
		x, y := m.Apply(r.Float(), r.Float())
		w.Float(x-m.X, y-m.Y)
	}
	w.Float(m.Apply(r.Float(), r.Float()))
	w.Bytes(r.Rest)
	return blocks.With("TySh", w), r.Err == nil
}

// SmartObject moves the corners of a smart object. It reports false for one whose filters or frames are tied to
// the canvas.
func (m Move) SmartObject(blocks psd.Blocks) (psd.Blocks, bool) {
	d := describe(blocks, "SoLd", "SoLE")
	if d.Object == nil || d.Get("filterFX") != nil || blocks.Has("plLd", "PxSc", "PxSD") {
		return nil, false
	}
	for _, key := range []string{"Trnf", "nonAffineTransform"} {
		corners, _ := d.Get(key).(descriptor.List)
		for i := 1; i < len(corners); i += 2 {
			x, _ := corners[i-1].(float64)
			y, _ := corners[i].(float64)
			corners[i-1], corners[i] = m.Apply(x, y)
		}
	}
	if blocks = d.into(blocks); !blocks.Has("PlLd") {
		return blocks, true
	}
	// Older versions read the corners here, after a type, a version, an identity and four numbers.
	data := blocks.Find("PlLd").Data
	r := wire.Reader{Rest: data}
	r.Bytes(8)
	r.Pascal(1)
	r.Bytes(16)
	w := wire.Writer(slices.Clone(data[:len(data)-len(r.Rest)]))
	for range 4 {
		w.Float(m.Apply(r.Float(), r.Float()))
	}
	w.Bytes(r.Rest)
	return blocks.With("PlLd", w), r.Err == nil
}

func (m Move) scale() float64 { return math.Sqrt(math.Abs(m.Determinant())) }

// Style moves the origin of a layer's patterns and scales the lengths in its effects, known or not.
func (m Move) Style(blocks psd.Blocks) psd.Blocks {
	if x, y, ok := reference(blocks); ok || blocks.Has(styleKeys...) && !blocks.Has("fxrp") {
		var w wire.Writer
		w.Float(m.Apply(x, y))
		blocks = blocks.With("fxrp", w)
	}
	d, scale := describe(blocks, styleKeys...), m.scale()
	if d.Object == nil || m.A == 1 && m.B == 0 && m.C == 0 && m.D == 1 {
		return blocks
	}
	for _, s := range slots {
		for _, o := range s.objects(d.Object) {
			for key, most := range map[string]float64{"blur": effect.MaxSize, "Sz  ": effect.MaxSize, "Sftn": 16, "Dstn": effect.MaxDistance} {
				change(o, key, func(length float64) float64 { return min(length*scale, most) })
			}
			if phase := o.Object("phase"); o.Get("Ptrn") != nil && aligned(o) {
				x, y := m.Apply(phase.Number("Hrzn", 0), phase.Number("Vrtc", 0))
				change(o, "Scl ", func(percent float64) float64 { return percent * scale })
				change(phase, "Hrzn", func(float64) float64 { return x - m.X })
				change(phase, "Vrtc", func(float64) float64 { return y - m.Y })
			}
		}
	}
	return d.into(blocks.Without(oldStyleKey))
}

// Resources moves a file's saved paths and guides with its canvas. Guides stay where they were if it is not upright.
// It reports false if a path had to be dropped.
func (m Move) Resources(resources psd.Resources) (psd.Resources, bool) {
	complete := true
	for _, resource := range resources {
		if resource.ID == psd.WorkPath || resource.ID >= psd.FirstPath && resource.ID <= psd.LastPath {
			records, ok := m.path(resource.Data)
			resources, complete = resources.With(resource.ID, records), complete && ok
		}
	}
	const head, guideSize, perPixel = 16, 5, 32
	r := wire.Reader{Rest: resources.Data(psd.Guides)}
	w := wire.Writer(slices.Clone(r.Bytes(head)))
	if r.Err != nil || !m.Upright() {
		return resources, complete
	}
	for len(r.Rest) >= guideSize {
		at, level := float64(r.Int(4))/perPixel, r.Uint(1) != 0
		x, y := m.Apply(at, at)
		// A quarter turn swaps the two directions.
		if level = level != (m.A == 0); level {
			x = y
		}
		w.Int(4, whole(x*perPixel))
		w.Bool(1, level)
	}
	return resources.With(psd.Guides, w), complete
}

// Feather scales the feather of a mask.
func (m Move) Feather(feather float64) float64 { return min(feather*m.scale(), psd.MaxFeather) }
