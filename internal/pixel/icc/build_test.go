package icc

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"testing"
)

// The system has no profiles with version 4 tables and none with RGB tables, so the tests make their own.

func assemble(version byte, classAndSpaces string, tags map[string][]byte) []byte {
	data := slices.Clone(SRGB().Bytes()[:tagCountAt])
	data[versionAt] = version
	copy(data[classAt:], classAndSpaces)
	data = appendUint32(data, len(tags))
	var contents []byte
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		data = appendUint32(append(data, name...), tagsAt+len(tags)*tagEntrySize+len(contents), len(tags[name]))
		contents = padded(append(contents, tags[name]...))
	}
	data = append(data, contents...)
	binary.BigEndian.PutUint32(data, uint32(len(data)))
	return data
}

func padded(data []byte) []byte { return append(data, make([]byte, -len(data)&3)...) }

// appendGrid appends the outputs of f at each point of a grid, as samples of size bytes.
func appendGrid(data []byte, points []byte, size int, f func(in []float64) []float64, chosen ...float64) []byte {
	if len(chosen) < len(points) {
		count := int(points[len(chosen)])
		for i := range count {
			data = appendGrid(data, points, size, f, append(chosen, float64(i)/float64(count-1))...)
		}
		return data
	}
	for _, v := range f(chosen) {
		if size == 1 {
			data = append(data, byte(clamp(v)*0xff+0.5))
		} else {
			data = binary.BigEndian.AppendUint16(data, uint16(clamp(v)*0xffff+0.5))
		}
	}
	return data
}

// press turns grey, RGB or CMYK into made-up but plausible Lab, stored from 0 to 1, whose black is not quite black.
func press(in []float64) []float64 {
	r, g, b := in[0], in[1%len(in)], in[2%len(in)]
	if len(in) == 4 {
		paper := 1 - in[3]
		r, g, b = (1-r)*paper, (1-g)*paper, (1-b)*paper
	}
	return []float64{0.08 + 0.92*math.Sqrt(0.3*r*r+0.6*g*g+0.1*b*b), 128.0/255 + 0.15*(r-g), 128.0/255 + 0.1*(r*g-b*b)}
}

// separate turns stored Lab into RGB, and keeps black black.
func separate(in []float64) []float64 {
	l, a, b := in[0], in[1]-128.0/255, in[2]-128.0/255
	return []float64{l * (1 + a), l * (1 - a*b - a/2), l * (1 - b)}
}

func unchanged(in []float64) []float64 { return in }

func classicTag(size int, m matrix, f func([]float64) []float64) []byte {
	const inputs, points, entries = 3, 5, 256
	tag := appendVectors(append(newTag([]string{"mft1", "mft2"}[size-1]), inputs, 3, points, 0), m[:]...)
	if size == 2 {
		tag = appendUint32(tag, entries<<16|entries)
	}
	appendCurves := func(count int) {
		for c := range count {
			for i := range entries {
				v := float64(i) / (entries - 1)
				tag = appendGrid(tag, nil, size, func([]float64) []float64 { return []float64{v + 0.02*float64(c)*v*(1-v)} })
			}
		}
	}
	appendCurves(inputs)
	tag = appendGrid(tag, slices.Repeat([]byte{points}, inputs), size, f)
	appendCurves(3)
	return tag
}

// modernTag takes the parts in the order of their offsets: B curves, matrix, M curves, grid and A curves.
func modernTag(kind string, inputs byte, parts ...[]byte) []byte {
	tag := append(newTag(kind), inputs, 3, 0, 0)
	var contents []byte
	for _, part := range parts {
		if part == nil {
			tag = appendUint32(tag, 0)
			continue
		}
		tag = appendUint32(tag, 32+len(contents))
		contents = padded(append(contents, part...))
	}
	return append(tag, contents...)
}

func modernGrid(points []byte, size int, f func([]float64) []float64) []byte {
	header := make([]byte, 20)
	copy(header, points)
	header[16] = byte(size)
	return appendGrid(header, points, size, f)
}

func gammas(exponents ...float64) (curves []byte) {
	for _, g := range exponents {
		curves = append(curves, parametricTag([]float64{g})...)
	}
	return curves
}

func madeProfiles() map[string][]byte {
	// XYZ is stored at half its value.
	half := diagonal(uniform(32768.0 / 65535)).times(SRGBPrimaries().toXYZ())
	back, identity, none := half.inverse(), diagonal(uniform(1)), gammas(1, 1, 1)
	withOffset := func(m matrix, offset vector) []byte { return appendVectors(nil, m[0], m[1], m[2], offset) }
	// A gamma stored as a table of one entry needs padding before the next curve.
	shortGammas := slices.Repeat(padded(append(appendUint32(newTag("curv"), 1), 1, 20)), 4)
	shaperTags := map[string][]byte{
		"rTRC": parametricTag([]float64{2.2, 1.1, -0.1}), "gTRC": parametricTag([]float64{1.8, 1, 0, 0}),
		"bTRC": parametricTag([]float64{2, 0.9, 0.05, 0.3, 0.1, 0.0975, 0.0871}),
	}
	for _, name := range []string{"rXYZ", "gXYZ", "bXYZ"} {
		shaperTags[name] = SRGB().tag(name)
	}
	return map[string][]byte{
		"parametric curves": assemble(4, "mntrRGB XYZ ", shaperTags),
		"8-bit Lab tables": assemble(2, "scnrRGB Lab ", map[string][]byte{
			"A2B0": classicTag(1, identity, separate), "A2B1": classicTag(1, identity, press),
		}),
		"16-bit XYZ tables": assemble(2, "mntrRGB XYZ ", map[string][]byte{
			"A2B1": classicTag(2, identity, func(in []float64) []float64 { v := half.apply(vector(in)); return v[:] }),
			"B2A1": classicTag(2, back, unchanged),
		}),
		"version 4 Lab tables": assemble(4, "spacRGB Lab ", map[string][]byte{
			"A2B1": modernTag("mAB ", 3, none, withOffset(diagonal(vector{1 / 0.92, 1, 1}), vector{-0.08 / 0.92, 0, 0}), gammas(1, 1.01, 0.99), modernGrid([]byte{4, 6, 5}, 2, press), shortGammas),
			"B2A1": modernTag("mBA ", 3, gammas(1.01, 1, 1), nil, nil, modernGrid([]byte{3, 5, 7}, 2, separate), gammas(0.9, 0.93, 0.96)),
		}),
		"version 4 XYZ matrices": assemble(4, "mntrRGB XYZ ", map[string][]byte{
			"A2B0": modernTag("mAB ", 3, none, withOffset(half, vector{}), gammas(1.2, 1.3, 1.4), nil, nil),
			"B2A0": modernTag("mBA ", 3, none, withOffset(back, vector{}), gammas(1/1.2, 1/1.3, 1/1.4), nil, nil),
		}),
		"version 4 CMYK": assemble(4, "scnrCMYKLab ", map[string][]byte{
			"A2B1": modernTag("mAB ", 4, none, nil, nil, modernGrid([]byte{3, 4, 5, 6}, 1, press), shortGammas),
		}),
		"grey table": assemble(4, "prtrGRAYLab ", map[string][]byte{
			"A2B1": modernTag("mAB ", 1, none, nil, nil, modernGrid([]byte{9}, 2, press), gammas(1.2)),
		}),
	}
}

func parse(t testing.TB, data []byte) *Profile {
	t.Helper()
	p, err := Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func transform(t testing.TB, from, to *Profile) *Transform {
	t.Helper()
	conversion, err := NewTransform(from, to)
	if err != nil {
		t.Fatal(err)
	}
	return conversion
}

func displayP3(t testing.TB, gamma float64) *Profile {
	t.Helper()
	primaries := SRGBPrimaries()
	primaries.Red, primaries.Green = Chromaticity{0.68, 0.32}, Chromaticity{0.265, 0.69}
	p, err := FromPrimaries(primaries, gamma)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func grayGamma(t testing.TB, parameters ...float64) *Profile {
	t.Helper()
	return parse(t, assemble(4, "mntrGRAYXYZ ", map[string][]byte{"kTRC": parametricTag(parameters), "desc": textTag("Grå")}))
}
