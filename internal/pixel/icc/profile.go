// Package icc reads ICC colour profiles, versions 2 and 4, and converts pixels from one to another.
package icc

import (
	"bytes"
	"encoding/binary"
	"math"
	"strings"
	"sync"

	"github.com/easel/easel/internal/fault"
)

// Space is the kind of pixel that a profile describes.
type Space string

// The spaces.
const (
	Gray Space = "gray"
	RGB  Space = "rgb"
	CMYK Space = "cmyk"
)

var spaces = map[string]Space{"GRAY": Gray, "RGB": RGB, "CMYK": CMYK}

func (s Space) channels() int {
	switch s {
	case Gray:
		return 1
	case CMYK:
		return 4
	default:
		return 3
	}
}

// Profile says which colours a picture's numbers stand for. It is immutable.
type Profile struct {
	data  []byte
	space Space
	// lab is whether the profile's tables speak CIELAB rather than XYZ.
	lab bool
	// shaper is nil in a profile of lookup tables. Grey always has one.
	shaper *shaper
	srgb   bool
	// toXYZ and fromXYZ are built on first use: most profiles are only carried from one file to the next.
	toXYZ   func() pipeline
	fromXYZ func() (pipeline, error)
}

// Offsets in the header.
const (
	versionAt    = 8
	classAt      = 12
	spaceAt      = 16
	connectionAt = 20
	dateAt       = 24
	magicAt      = 36
	illuminantAt = 68
	tagCountAt   = 128
	tagsAt       = 132
	tagEntrySize = 12
)

// Parse reads a grey, RGB or CMYK profile. It fails with fault.FileDamaged or fault.Unsupported.
func Parse(data []byte) (*Profile, error) {
	if len(data) < tagsAt || signature(data, magicAt) != "acsp" {
		return nil, damaged("it has no ICC header")
	}
	size, tags := int64(binary.BigEndian.Uint32(data)), int64(binary.BigEndian.Uint32(data[tagCountAt:]))
	if size > int64(len(data)) {
		return nil, damaged("it has %d of its %d bytes", len(data), size)
	}
	if tagsAt+tags*tagEntrySize > size {
		return nil, damaged("%d tags do not fit in %d bytes", tags, size)
	}
	space := strings.TrimSpace(signature(data, spaceAt))
	p := &Profile{data: bytes.Clone(data[:size]), space: spaces[space]}
	switch class := signature(data, classAt); {
	case class == "link" || class == "abst" || class == "nmcl":
		return nil, unsupported("its class is %q, which does not describe a picture", class)
	case p.space == "":
		return nil, unsupported("it is for %q pixels, not grey, RGB or CMYK", space)
	}
	switch connection := signature(data, connectionAt); connection {
	case "Lab ":
		p.lab = true
	case "XYZ ":
	default:
		return nil, damaged("its connection space is %q", connection)
	}
	if err := p.readModel(); err != nil {
		return nil, err
	}
	return p, nil
}

// readModel prefers tables to a matrix, as the standard asks, and colorimetric tables to perceptual ones.
func (p *Profile) readModel() (err error) {
	var table *lut
	if name := p.firstTag("A2B1", "A2B0"); name != "" {
		if table, err = p.readLUT(name); err != nil {
			return err
		}
	}
	switch {
	case p.space == Gray:
		p.shaper, err = p.readGray(table)
	case table != nil:
		p.toXYZ = sync.OnceValue(table.pipeline)
		p.fromXYZ = sync.OnceValues(p.readInverse)
		return nil
	case p.space == RGB:
		p.shaper, err = p.readShaper()
	default:
		err = damaged("it has no table from ink to colour")
	}
	if err != nil {
		return err
	}
	p.srgb = p.shaper.isSRGB()
	p.toXYZ, p.fromXYZ = sync.OnceValue(p.shaper.toXYZ), sync.OnceValues(p.shaper.fromXYZ)
	return nil
}

func (p *Profile) readInverse() (pipeline, error) {
	if name := p.firstTag("B2A1", "B2A0"); name != "" {
		table, err := p.readLUT(name)
		if err != nil {
			return nil, err
		}
		return table.pipeline(), nil
	}
	if s, err := p.readShaper(); err == nil {
		return s.fromXYZ()
	}
	return nil, unsupported("colours can be converted from %q but not to it", p.Description())
}

// Space is the kind of pixel that the profile describes.
func (p *Profile) Space() Space { return p.space }

// Description is the profile's name for people, or "" if it has none.
func (p *Profile) Description() string { return readText(p.tag("desc")) }

// Bytes is the profile as a file holds it. The caller must not change it.
func (p *Profile) Bytes() []byte { return p.data }

// IsSRGB reports whether the profile's numbers, whatever its name, are those of sRGB or of grey with sRGB's curve.
func (p *Profile) IsSRGB() bool { return p.srgb }

// tag returns a tag's content. One that is missing or lies outside the profile is nil.
func (p *Profile) tag(name string) []byte {
	for i := range int(binary.BigEndian.Uint32(p.data[tagCountAt:])) {
		if entry := p.data[tagsAt+i*tagEntrySize:]; signature(entry, 0) == name {
			r := at(entry, 4)
			offset, size := r.uint32(), r.uint32()
			return at(p.data, offset).Bytes(size)
		}
	}
	return nil
}

func (p *Profile) firstTag(names ...string) string {
	for _, name := range names {
		if p.tag(name) != nil {
			return name
		}
	}
	return ""
}

// neutral reports whether equal samples are a pure grey.
func (p *Profile) neutral() bool {
	return p.srgb || p.shaper != nil && len(p.shaper.curves) == 1 && p.shaper.primaries.apply(uniform(1)).near(d50, 1e-9)
}

// black is the luminance of the darkest neutral that the device is meant to show.
func (p *Profile) black() float64 {
	var darkest [4]float32
	if p.space == CMYK {
		// A press cannot take all four inks in full. The perceptual table knows how much it can.
		darkest = [4]float32{1, 1, 1, 1}
		if table, err := p.readLUT("B2A0"); err == nil {
			darkest = table.pipeline().at([4]float32{})
		}
	}
	// Anything lighter than middle grey is not a black, and compensating for it would wreck the picture.
	y := float64(p.toXYZ().at(darkest)[1])
	if math.IsNaN(y) {
		return 0
	}
	return min(max(y, 0), float64(luminance(0.5)))
}

func signature(data []byte, offset int) string { return string(data[offset : offset+4]) }

const replaceProfile = "Convert the picture to a standard profile, such as sRGB, in the program that made it."

func damaged(format string, args ...any) error {
	return fault.New(fault.FileDamaged, "the colour profile is damaged: "+format, args...).WithHint(replaceProfile)
}

func unsupported(format string, args ...any) error {
	return fault.New(fault.Unsupported, "the colour profile cannot be used: "+format, args...).WithHint(replaceProfile)
}
