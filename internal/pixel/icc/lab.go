package icc

import "math"

// CIELAB is linear in the cube roots of X, Y and Z as fractions of white, with a straight toe below knee.
const (
	knee     = 6.0 / 29
	toeSlope = 3 * knee * knee
	toeStart = 4.0 / 29
)

func cube(v float32) float32 {
	if v < knee {
		return (v - toeStart) * toeSlope
	}
	return v * v * v
}

func cubeRoot(v float32) float32 {
	if v < knee*knee*knee {
		return v/toeSlope + toeStart
	}
	return float32(math.Cbrt(float64(v)))
}

// luminance is the Y of a lightness from 0 to 1.
func luminance(lightness float32) float32 { return cube((100*lightness + 16) / 116) }

type cubes struct{}

func (cubes) apply(p *planes) { applyToColor(p, cube) }

type cubeRoots struct{}

func (cubeRoots) apply(p *planes) { applyToColor(p, cubeRoot) }

func applyToColor(p *planes, f func(float32) float32) {
	for _, plane := range p[:3] {
		for i, v := range plane {
			plane[i] = f(v)
		}
	}
}

// encoding says how a table stores colours as numbers from 0 to 1.
type encoding struct {
	lab bool
	// scale is what a stored 1 means: for XYZ its value, and for Lab a multiple of the usual range.
	scale float64
}

// linear maps stored numbers to XYZ or, for Lab, to its cube roots.
func (e encoding) linear() affine {
	if !e.lab {
		return affine{matrix: diagonal(uniform(e.scale))}
	}
	l, a, b := 100*e.scale/116, 255*e.scale/500, 255*e.scale/200
	return affine{matrix{{l, a, 0}, {l, 0, 0}, {l, 0, -b}}, uniform(toeStart).plus(vector{-128.0 / 500, 0, 128.0 / 200})}
}

func (e encoding) toXYZ() pipeline {
	if !e.lab {
		return pipeline{e.linear()}
	}
	return pipeline{e.linear(), cubes{}, affine{matrix: diagonal(d50)}}
}

func (e encoding) fromXYZ() pipeline {
	forward := e.linear()
	inverse := forward.matrix.inverse()
	back := affine{inverse, inverse.apply(forward.offset).times(-1)}
	if !e.lab {
		return pipeline{back}
	}
	return pipeline{affine{matrix: diagonal(d50).inverse()}, cubeRoots{}, back}
}
