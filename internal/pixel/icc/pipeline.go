package icc

import (
	"math"
	"slices"

	"github.com/easel/easel/internal/pixel/kernel"
)

// planes are a run of pixels on their way through a pipeline: up to four channels, then three spare planes.
type planes [planeCount][]float32

const (
	firstSpare = 4
	planeCount = firstSpare + 3
)

// split divides samples evenly among the planes.
func split(samples []float32) (p planes) {
	size := len(samples) / planeCount
	for c := range p {
		p[c] = samples[c*size : (c+1)*size]
	}
	return p
}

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
	p := split(append(v[:], 0, 0, 0))
	stages.apply(&p)
	return [4]float32{p[0][0], p[1][0], p[2][0], p[3][0]}
}

// ramp converts every grey, which gives a table for each channel.
func (stages pipeline) ramp() planes {
	grays := curve(func(x float64) float64 { return x }).table()
	p := split(slices.Repeat(grays, planeCount))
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
	for c, row := range s.matrix {
		kernel.SumRows(p[firstSpare+c], p[:3], []float32{float32(row[0]), float32(row[1]), float32(row[2])})
		if s.offset[c] != 0 {
			kernel.MultiplyAdd(p[firstSpare+c], 1, float32(s.offset[c]))
		}
	}
	for c := range s.matrix {
		p[c], p[firstSpare+c] = p[firstSpare+c], p[c]
	}
}
