package icc

import (
	"bytes"
	"slices"
)

// shaper is the model of nearly every RGB profile: a curve to linear light for each channel, then a matrix to XYZ.
// Grey is the case R=G=B of a shaper with sRGB's primaries.
type shaper struct {
	// curves has one element if all channels share it.
	curves    []curve
	primaries matrix
	gray      bool
}

func (p *Profile) readShaper() (*shaper, error) {
	var columns matrix
	for c, name := range []string{"rXYZ", "gXYZ", "bXYZ"} {
		r := at(p.tag(name), 0)
		kind := r.kind()
		if columns[c] = r.vector(); kind != "XYZ " || r.Err != nil {
			return nil, badTag(name)
		}
	}
	s := &shaper{primaries: columns.transposed()}
	if !s.primaries.invertible() {
		return nil, damaged("its three primaries span no range of colours")
	}
	// Stored primaries are rounded and miss white by a little, which would tint every grey.
	if scales := s.primaries.inverse().apply(d50); scales.near(uniform(1), 0.002) {
		s.primaries = s.primaries.times(diagonal(scales))
	}
	names := []string{"rTRC", "gTRC", "bTRC"}
	if red := p.tag("rTRC"); bytes.Equal(red, p.tag("gTRC")) && bytes.Equal(red, p.tag("bTRC")) {
		names = names[:1]
	}
	for _, name := range names {
		f := readCurve(at(p.tag(name), 0))
		if f == nil {
			return nil, badTag(name)
		}
		s.curves = append(s.curves, f)
	}
	return s, nil
}

// readGray finds the luminance of each grey, from the table if there is one.
func (p *Profile) readGray(table *lut) (*shaper, error) {
	f := readCurve(at(p.tag("kTRC"), 0))
	switch {
	case table != nil:
		f = sampled(table.pipeline().ramp()[1])
	case f == nil:
		return nil, badTag("kTRC")
	case p.lab:
		lightness := f
		f = func(x float64) float64 { return float64(luminance(float32(lightness(x)))) }
	}
	return &shaper{curves: []curve{f}, primaries: SRGBPrimaries().toXYZ(), gray: true}, nil
}

func badTag(name string) error { return damaged("its %s tag is missing or cannot be read", name) }

func (s *shaper) toXYZ() pipeline { return append(lookup(s.curves), affine{matrix: s.primaries}) }

func (s *shaper) fromXYZ() (pipeline, error) {
	linear := affine{matrix: s.primaries.inverse()}
	if s.gray {
		y := vector{1: 1}
		linear.matrix = matrix{y, y, y}
	}
	var inverses []curve
	for _, f := range s.curves {
		if f(0) == f(1) {
			return nil, unsupported("its black and white are the same colour")
		}
		inverses = append(inverses, f.inverse())
	}
	return append(pipeline{linear}, lookup(inverses)...), nil
}

// isSRGB allows for the ways in which vendors have rounded sRGB's primaries and shortened its curve.
func (s *shaper) isSRGB() bool {
	srgb := parametric(srgbParameters)
	strays := func(f curve) bool {
		const tolerance = 0.75
		for tone := 0.0; tone <= 255; tone++ {
			if y := f(tone / 255); y < srgb((tone-tolerance)/255) || y > srgb((tone+tolerance)/255) {
				return true
			}
		}
		return false
	}
	return s.primaries.near(SRGBPrimaries().toXYZ(), 0.001) && !slices.ContainsFunc(s.curves, strays)
}
