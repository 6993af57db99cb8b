package icc

import (
	"slices"
	"strings"
)

// lut is a tag of lookup tables, from a device to the connection space or back. Any part may be missing.
type lut struct {
	fromDevice bool
	encoding   encoding
	// The parts are named as in the standard, and listed from the device's side.
	a      []curve
	grid   *grid
	m      []curve
	matrix *affine
	b      []curve
	// xyzMatrix is the older tags' matrix, which comes before everything else when XYZ is the input.
	xyzMatrix *affine
}

func (p *Profile) readLUT(name string) (*lut, error) {
	l := &lut{fromDevice: strings.HasPrefix(name, "A2B"), encoding: encoding{scale: 65535.0 / 32768}}
	inputs, outputs, modernKind := 3, p.space.channels(), "mBA "
	if l.fromDevice {
		inputs, outputs, modernKind = outputs, inputs, "mAB "
	}
	tag := p.tag(name)
	r := at(tag, 0)
	kind := r.kind()
	if p.lab {
		l.encoding = encoding{lab: true, scale: 1}
		if kind == "mft2" {
			l.encoding.scale = 65535.0 / 0xff00
		}
	}
	ok := slices.Equal(r.Bytes(2), []byte{byte(inputs), byte(outputs)})
	switch kind {
	case "mft1":
		ok = ok && l.readClassic(r, inputs, outputs, 1)
	case "mft2":
		ok = ok && l.readClassic(r, inputs, outputs, 2)
	default:
		ok = ok && kind == modernKind && l.readModern(tag, r, inputs, outputs)
	}
	if !ok {
		return nil, badTag(name)
	}
	if l.grid != nil {
		// Neutrals lie along the diagonal of a device's grid or an XYZ one, but not of a Lab one.
		l.grid.tetrahedral = outputs == 3 && inputs >= 3 && (l.fromDevice || !p.lab)
	}
	return l, nil
}

// readClassic reads the rest of a tag from version 2, whose samples have size bytes.
func (l *lut) readClassic(r *reader, inputs, outputs, size int) bool {
	points := slices.Repeat([]byte{byte(r.Uint(2) >> 8)}, inputs)
	if m := r.matrix(); !l.fromDevice && !l.encoding.lab {
		l.xyzMatrix = &affine{matrix: m}
	}
	inputEntries, outputEntries := 256, 256
	if size == 2 {
		inputEntries, outputEntries = r.Uint(2), r.Uint(2)
	}
	readCurves := func(count, entries int) (curves []curve) {
		for range count {
			curves = append(curves, sampled(r.samples(entries, size)))
		}
		return curves
	}
	l.a = readCurves(inputs, inputEntries)
	l.grid = readGrid(r, points, outputs, size)
	l.m = readCurves(outputs, outputEntries)
	if !l.fromDevice {
		l.a, l.m = l.m, l.a
	}
	return l.grid != nil && r.Err == nil && inputEntries >= 2 && outputEntries >= 2
}

// readModern reads the rest of a tag from version 4, which starts with the offset of each part that it has.
func (l *lut) readModern(tag []byte, r *reader, inputs, outputs int) bool {
	r.Bytes(2)
	ok := true
	part := func(read func(*reader) bool) {
		if offset := r.uint32(); offset != 0 {
			content := at(tag, offset)
			ok = read(content) && content.Err == nil && ok
		}
	}
	curves := func(into *[]curve, count int) {
		part(func(r *reader) bool {
			for range count {
				*into = append(*into, readCurve(r))
			}
			return !slices.ContainsFunc(*into, func(f curve) bool { return f == nil })
		})
	}
	curves(&l.b, 3)
	part(func(r *reader) bool {
		l.matrix = &affine{r.matrix(), r.vector()}
		return true
	})
	curves(&l.m, 3)
	part(func(r *reader) bool {
		points, size := at(r.Bytes(16), 0).Bytes(inputs), r.uint32()>>24
		if size == 1 || size == 2 {
			l.grid = readGrid(r, points, outputs, size)
		}
		return l.grid != nil
	})
	if l.fromDevice {
		curves(&l.a, inputs)
	} else {
		curves(&l.a, outputs)
	}
	// The standard has curves on both sides of the matrix and of the grid, and they keep the samples in range.
	complete := l.b != nil && (l.matrix == nil || l.m != nil) && (l.grid == nil || l.a != nil)
	return ok && r.Err == nil && complete && (l.grid != nil || inputs == outputs)
}

// pipeline runs between the device's numbers and XYZ.
func (l *lut) pipeline() pipeline {
	parts := []pipeline{lookup(l.a), optional(l.grid), lookup(l.m), optional(l.matrix), lookup(l.b), optional(l.xyzMatrix)}
	if l.fromDevice {
		return slices.Concat(append(parts, l.encoding.toXYZ())...)
	}
	parts = append(parts, l.encoding.fromXYZ())
	slices.Reverse(parts)
	return slices.Concat(parts...)
}

func optional[S stage](s *S) pipeline {
	if s == nil {
		return nil
	}
	return pipeline{*s}
}
