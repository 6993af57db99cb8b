package icc

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/wire"
)

// Chromaticity is a colour's place in the CIE xy diagram.
type Chromaticity struct{ X, Y float64 }

// Primaries are the white and the three pure colours of an RGB space.
type Primaries struct{ White, Red, Green, Blue Chromaticity }

// SRGBPrimaries returns those of sRGB.
func SRGBPrimaries() Primaries {
	return Primaries{Chromaticity{0.3127, 0.3290}, Chromaticity{0.64, 0.33}, Chromaticity{0.30, 0.60}, Chromaticity{0.15, 0.06}}
}

func (c Chromaticity) xyz() vector { return vector{c.X, c.Y, 1 - c.X - c.Y} }

func (p Primaries) white() vector { return p.White.xyz().times(1 / p.White.Y) }

// adaptation is the Bradford transform from the space's own white to D50.
func (p Primaries) adaptation() matrix {
	cones := matrix{{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}
	return cones.inverse().times(diagonal(cones.apply(d50).over(cones.apply(p.white())))).times(cones)
}

// toXYZ maps linear RGB to the connection space.
func (p Primaries) toXYZ() matrix {
	m := matrix{p.Red.xyz(), p.Green.xyz(), p.Blue.xyz()}.transposed()
	return p.adaptation().times(m).times(diagonal(m.inverse().apply(p.white())))
}

var srgb = sync.OnceValue(func() *Profile {
	p, err := Parse(write("sRGB", SRGBPrimaries(), parametricTag(srgbParameters)))
	if err != nil {
		panic(err)
	}
	return p
})

// SRGB returns the profile of sRGB.
func SRGB() *Profile { return srgb() }

// FromPrimaries returns an RGB profile in which light is a sample to the power of gamma, such as 2.2.
// A gamma of 0 stands for sRGB's curve.
func FromPrimaries(primaries Primaries, gamma float64) (*Profile, error) {
	if m := primaries.toXYZ(); !m.invertible() || !m.near(matrix{}, 100) || !primaries.adaptation().near(matrix{}, 100) {
		return nil, damaged("the primaries %v span no range of colours", primaries)
	}
	if gamma == 0 {
		return Parse(write("RGB with the sRGB curve", primaries, parametricTag(srgbParameters)))
	}
	if !(gamma >= 0.01 && gamma <= 100) {
		return nil, damaged("its gamma is %g", gamma)
	}
	return Parse(write(fmt.Sprintf("RGB with gamma %.3g", gamma), primaries, parametricTag([]float64{gamma})))
}

// AsRGB returns, for a grey profile, an RGB one in which R=G=B=v looks the same as the grey v. Its primaries
// are sRGB's. An RGB profile returns itself.
func (p *Profile) AsRGB() (*Profile, error) {
	switch {
	case p.space == RGB:
		return p, nil
	case p.space == CMYK:
		return nil, fault.New(fault.Unsupported, "the CMYK profile %q has no RGB form", p.Description()).WithHint(replaceProfile)
	case p.srgb:
		return SRGB(), nil
	}
	curveTag := p.tag("kTRC")
	if p.lab || p.firstTag("A2B1", "A2B0") != "" {
		curveTag = sampledTag(p.shaper.curves[0])
	}
	return Parse(write(strings.TrimSpace(p.Description()+" as RGB"), SRGBPrimaries(), curveTag))
}

// write returns a display profile of version 4.
func write(description string, primaries Primaries, curveTag []byte) []byte {
	columns, adaptation := primaries.toXYZ().transposed(), primaries.adaptation()
	tags := []struct {
		names   []string
		content []byte
	}{
		{[]string{"desc"}, textTag(description)},
		{[]string{"cprt"}, textTag("No rights reserved")},
		{[]string{"wtpt"}, appendVectors(newTag("XYZ "), d50)},
		{[]string{"chad"}, appendVectors(newTag("sf32"), adaptation[:]...)},
		{[]string{"rXYZ"}, appendVectors(newTag("XYZ "), columns[0])},
		{[]string{"gXYZ"}, appendVectors(newTag("XYZ "), columns[1])},
		{[]string{"bXYZ"}, appendVectors(newTag("XYZ "), columns[2])},
		{[]string{"rTRC", "gTRC", "bTRC"}, curveTag},
	}
	count := 0
	for _, tag := range tags {
		count += len(tag.names)
	}
	data := make([]byte, tagsAt+count*tagEntrySize)
	entry := tagsAt
	for _, tag := range tags {
		for _, name := range tag.names {
			entry += copy(data[entry:], appendUint32([]byte(name), len(data), len(tag.content)))
		}
		data = append(data, tag.content...)
		data = append(data, make([]byte, -len(data)&3)...)
	}
	copy(data, appendUint32(nil, len(data)))
	copy(data[versionAt:], "\x04\x30\x00\x00mntrRGB XYZ ")
	// A fixed date, 1 January 2000, keeps exports repeatable.
	copy(data[dateAt:], appendUint32(nil, 2000<<16|1, 1<<16))
	copy(data[magicAt:], "acsp")
	copy(data[illuminantAt:], appendVectors(nil, d50))
	copy(data[tagCountAt:], appendUint32(nil, count))
	return data
}

func newTag(kind string) []byte { return append([]byte(kind), 0, 0, 0, 0) }

func textTag(text string) []byte {
	const records, recordSize, textAt = 1, 12, 28
	units := utf16.Encode([]rune(text))
	tag := append(appendUint32(newTag("mluc"), records, recordSize), "enUS"...)
	tag = appendUint32(tag, 2*len(units), textAt)
	for _, unit := range units {
		tag = binary.BigEndian.AppendUint16(tag, unit)
	}
	return tag
}

func parametricTag(parameters []float64) []byte {
	kind := slices.Index(parameterCounts, len(parameters))
	return appendFixed(appendUint32(newTag("para"), kind<<16), parameters...)
}

func sampledTag(f curve) []byte {
	const steps = 255 * 4
	tag := appendUint32(newTag("curv"), steps+1)
	for i := range steps + 1 {
		tag = binary.BigEndian.AppendUint16(tag, uint16(clamp(f(float64(i)/steps))*0xffff+0.5))
	}
	return tag
}

func appendUint32(data []byte, values ...int) []byte { return append(data, wire.Ints(4, values...)...) }

func appendFixed(data []byte, values ...float64) []byte {
	for _, v := range values {
		data = appendUint32(data, int(math.Round(v*0x10000)))
	}
	return data
}

func appendVectors(data []byte, vectors ...vector) []byte {
	for _, v := range vectors {
		data = appendFixed(data, v[:]...)
	}
	return data
}
