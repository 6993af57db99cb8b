package icc

import (
	"math"
	"slices"

	"github.com/easel/easel/internal/pixel/kernel"
)

// planes are a run of pixels on their way through a pipeline. All four have the same length, used or not.
type planes [4][]float32

// A stage changes a run of pixels in place.
type stage interface{ apply(p *planes) }

// A pipeline is stages in order. Each works on a whole run, so its loop is tight and most are vector kernels.
type pipeline []stage

func (stages pipeline) apply(p *planes) {
	for _, s := range stages {
		s.apply(p)
	}
}

// at converts one pixel.
func (stages pipeline) at(v [4]float32) [4]float32 {
	stages.apply(&planes{v[0:1], v[1:2], v[2:3], v[3:4]})
	return v
}

// ramp converts every grey, which gives a table for each channel.
func (stages pipeline) ramp() planes {
	grays := curve(func(x float64) float64 { return x }).table()
	p := planes{grays, slices.Clone(grays), slices.Clone(grays), slices.Clone(grays)}
	stages.apply(&p)
	return p
}

// merged multiplies neighbouring matrices into one.
func (stages pipeline) merged() pipeline {
	var merged pipeline
	for _, s := range stages {
		if next, ok := s.(affine); ok && len(merged) > 0 {
			if last, ok := merged[len(merged)-1].(affine); ok {
				merged[len(merged)-1] = affine{next.matrix.times(last.matrix), next.matrix.apply(last.offset).plus(next.offset)}
				continue
			}
		}
		merged = append(merged, s)
	}
	return merged
}

// lookup returns the stages that apply a curve to each plane. A lone curve serves the first three.
func lookup(curves []curve) pipeline {
	var stages pipeline
	for c, f := range curves {
		s := tabulated{planes: []int{c}, root: f.steep()}
		if len(curves) == 1 {
			s.planes = []int{0, 1, 2}
		}
		if s.root {
			s.table = curve(func(x float64) float64 { return f(x * x) }).table()
		} else {
			s.table = f.table()
		}
		stages = append(stages, s)
	}
	return stages
}

type tabulated struct {
	planes []int
	table  []float32
	// root is whether the table is indexed by the square root, to crowd its entries near zero.
	root bool
}

func (s tabulated) apply(p *planes) {
	for _, c := range s.planes {
		plane := p[c]
		if s.root {
			for i, v := range plane {
				// The root of a negative sample is NaN, which Lookup takes for 0.
				plane[i] = float32(math.Sqrt(float64(v)))
			}
		}
		kernel.Lookup(plane, s.table)
	}
}

type affine struct {
	matrix matrix
	offset vector
}

func (s affine) apply(p *planes) {
	var m [3][4]float32
	for i, row := range s.matrix {
		m[i] = [4]float32{float32(row[0]), float32(row[1]), float32(row[2]), float32(s.offset[i])}
	}
	xs := p[0]
	ys, zs := p[1][:len(xs)], p[2][:len(xs)]
	for i, x := range xs {
		y, z := ys[i], zs[i]
		xs[i] = m[0][0]*x + m[0][1]*y + (m[0][2]*z + m[0][3])
		ys[i] = m[1][0]*x + m[1][1]*y + (m[1][2]*z + m[1][3])
		zs[i] = m[2][0]*x + m[2][1]*y + (m[2][2]*z + m[2][3])
	}
}
