package icc

import (
	"bytes"
	"cmp"
	"image"
	"slices"
	"sync"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
)

// Transform converts colours from one profile to another. Many goroutines may use it at once.
//
// The intent is relative colorimetric with black point compensation, as is Photoshop's by default: white stays
// white, black stays black, and a colour that the target lacks is clipped.
type Transform struct {
	from, to *Profile
	identity bool
	// keepsGray is whether a grey picture stays grey although the target is RGB.
	keepsGray bool
	stages    pipeline
	// grayTables do the work of all the stages for a single plane.
	grayTables func() planes
}

// NewTransform returns the conversion between two profiles, where nil means sRGB. The target cannot be CMYK.
func NewTransform(from, to *Profile) (*Transform, error) {
	t := &Transform{from: cmp.Or(from, SRGB()), to: cmp.Or(to, SRGB()), keepsGray: to == nil && (from == nil || from.space == Gray)}
	if t.to.space == CMYK {
		return nil, unsupported("colours can be converted from CMYK, but not to %q", to.Description())
	}
	t.grayTables = sync.OnceValue(t.tabulateGrays)
	if t.from.srgb && t.to.srgb && (t.from.space == Gray || t.to.space == RGB) || bytes.Equal(t.from.data, t.to.data) {
		t.identity = t.from.space == t.to.space || t.keepsGray
		return t, nil
	}
	fromXYZ, err := t.to.fromXYZ()
	if err != nil {
		return nil, err
	}
	// Scaling about white takes one black to the other.
	scale := (1 - t.to.black()) / (1 - t.from.black())
	compensation := affine{diagonal(uniform(scale)), d50.times(1 - scale)}
	t.stages = slices.Concat(t.from.toXYZ(), pipeline{compensation}, fromXYZ).merged()
	return t, nil
}

func (t *Transform) tabulateGrays() planes {
	tables := t.stages.ramp()
	if t.from.neutral() && t.to.neutral() {
		// Rounding alone would make the channels differ, and grey would no longer count as grey.
		tables[0], tables[2] = tables[1], tables[1]
	}
	return tables
}

// run is the number of pixels that go through all stages together, and so stay in the nearest cache.
const run = 1024

// Convert converts planes of the source's space, with CMYK as ink coverage, to planes of the target's.
// They may be the same planes. A single source plane is R=G=B, whatever the profile.
func (t *Transform) Convert(dst, src [][]float32) {
	if len(src) == 1 {
		// Backwards, since the first plane may be the source itself.
		for c, plane := range slices.Backward(dst) {
			copy(plane, src[0])
			if t.stages != nil {
				kernel.Lookup(plane[:len(src[0])], t.grayTables()[c])
			}
		}
		return
	}
	scratch := pixel.NewBlock(image.Rect(0, 0, run, planeCount), pixel.Layout{Gray: true})
	defer scratch.Release()
	var p planes
	for start := 0; start < len(src[0]); start += run {
		p = split(scratch.Color[0][:planeCount*min(run, len(src[0])-start)])
		for c, plane := range src {
			copy(p[c], plane[start:])
		}
		t.stages.apply(&p)
		for c, plane := range dst {
			copy(plane[start:], p[c])
		}
	}
}

// Color converts one colour and keeps its alpha. The source must not be CMYK.
func (t *Transform) Color(c pixel.Color) pixel.Color {
	t.refuseInk()
	v := []float32{c.R, c.G, c.B}
	color := [][]float32{v[0:1], v[1:2], v[2:3]}
	if c.Neutral() {
		t.Convert(color, color[:1])
	} else {
		t.Convert(color, color)
	}
	return pixel.Color{R: v[0], G: v[1], B: v[2], A: c.A}
}

// Source converts src as it is read, and keeps its alpha and depth. The source profile must not be CMYK.
//
// An identity returns src itself. Otherwise the result is grey if the target is, or if the target is nil and
// both src and its profile are grey.
func (t *Transform) Source(src pixel.Source) pixel.Source {
	t.refuseInk()
	if t.identity {
		return src
	}
	layout := src.Layout()
	layout.Gray = t.to.space == Gray || t.keepsGray && layout.Gray
	return pixel.Func(layout, func(dst *pixel.Block) {
		block := dst
		if layout != src.Layout() {
			block = pixel.NewBlock(dst.Rect, src.Layout())
			defer block.Release()
		}
		src.Read(block)
		t.Convert(dst.Color, block.Color)
		if block != dst {
			copy(dst.Alpha, block.Alpha)
		}
	})
}

func (t *Transform) refuseInk() {
	if t.from.space == CMYK {
		panic("icc: only Convert takes the four planes of a CMYK profile")
	}
}
