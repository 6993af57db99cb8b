package icc

import "math"

// grid is a lattice of colours with an axis for each input. The last axis varies fastest.
type grid struct {
	axes    []axis
	outputs int
	values  []float32
	// tetrahedral picks the faster interpolation, which needs three outputs and three or four inputs.
	tetrahedral bool
}

type axis struct {
	cells int
	// stride is the distance in values between neighbours on the axis.
	stride int
}

// readGrid reads a grid with the given number of points on each axis. It returns nil for a damaged one.
func readGrid(r *reader, points []byte, outputs, size int) *grid {
	g, count := &grid{axes: make([]axis, len(points)), outputs: outputs}, outputs
	for i := len(points) - 1; i >= 0; i-- {
		if points[i] < 2 {
			return nil
		}
		g.axes[i] = axis{cells: int(points[i]) - 1, stride: count}
		count *= int(points[i])
	}
	if g.values = r.samples(count, size); r.Err != nil {
		return nil
	}
	return g
}

// locate returns where the cell that holds v starts in the values, and how far across the cell v lies.
func (a axis) locate(v float32) (start int, fraction float32) {
	if !(v > 0) {
		return 0, 0
	}
	if v >= 1 {
		return (a.cells - 1) * a.stride, 1
	}
	v *= float32(a.cells)
	cell := min(int(v), a.cells-1)
	return cell * a.stride, v - float32(cell)
}

func (g grid) apply(p *planes) {
	if g.tetrahedral {
		g.applyTetrahedral(p)
	} else {
		g.applyMultilinear(p)
	}
}

// applyMultilinear weighs every corner of the cell.
func (g grid) applyMultilinear(p *planes) {
	for i := range p[0] {
		starts, weights := [16]int{}, [16]float32{1}
		corners := 1
		for c, a := range g.axes {
			start, fraction := a.locate(p[c][i])
			for k := range corners {
				starts[k], starts[k+corners] = starts[k]+start, starts[k]+start+a.stride
				weights[k], weights[k+corners] = weights[k]*(1-fraction), weights[k]*fraction
			}
			corners *= 2
		}
		for c := range g.outputs {
			var sum float32
			for k, start := range starts[:corners] {
				sum += weights[k] * g.values[start+c]
			}
			p[c][i] = sum
		}
	}
}

// applyTetrahedral walks from a cell's first corner to its last, along the last three axes in the order of
// their fractions, and weighs the four corners on the way. A fourth input blends two such walks.
func (g grid) applyTetrahedral(p *planes) {
	first := len(g.axes) - 3
	axes, xs, ys, zs := [3]axis(g.axes[first:]), p[first], p[first+1], p[first+2]
	for i, x := range xs {
		startX, fractionX := axes[0].locate(x)
		startY, fractionY := axes[1].locate(ys[i])
		startZ, fractionZ := axes[2].locate(zs[i])
		// Sorting integers takes no branches, which a photograph's noise would make unpredictable.
		a, b, c := step(fractionX, axes[0]), step(fractionY, axes[1]), step(fractionZ, axes[2])
		high, low := max(a, b, c), min(a, b, c)
		middle := a ^ b ^ c ^ high ^ low
		path := walk{
			second: high.stride(), third: high.stride() + middle.stride(), last: axes[0].stride + axes[1].stride + axes[2].stride,
			weights: [4]float32{1 - high.fraction(), high.fraction() - middle.fraction(), middle.fraction() - low.fraction(), low.fraction()},
		}
		start := startX + startY + startZ
		if first == 0 {
			p[0][i], p[1][i], p[2][i] = path.weigh(g.values[start:])
			continue
		}
		outer, t := g.axes[0].locate(p[0][i])
		u0, v0, w0 := path.weigh(g.values[start+outer:])
		u1, v1, w1 := path.weigh(g.values[start+outer+g.axes[0].stride:])
		p[0][i], p[1][i], p[2][i] = u0+(u1-u0)*t, v0+(v1-v0)*t, w0+(w1-w0)*t
	}
}

// sortableStep is a fraction above an axis's stride.
type sortableStep uint64

func step(fraction float32, a axis) sortableStep {
	return sortableStep(math.Float32bits(fraction))<<32 | sortableStep(a.stride)
}

func (s sortableStep) fraction() float32 { return math.Float32frombits(uint32(s >> 32)) }

func (s sortableStep) stride() int { return int(uint32(s)) }

type walk struct {
	second, third, last int
	weights             [4]float32
}

func (w *walk) weigh(values []float32) (float32, float32, float32) {
	a, b, c, d := (*[3]float32)(values), (*[3]float32)(values[w.second:]), (*[3]float32)(values[w.third:]), (*[3]float32)(values[w.last:])
	wa, wb, wc, wd := w.weights[0], w.weights[1], w.weights[2], w.weights[3]
	return wa*a[0] + wb*b[0] + (wc*c[0] + wd*d[0]), wa*a[1] + wb*b[1] + (wc*c[1] + wd*d[1]), wa*a[2] + wb*b[2] + (wc*c[2] + wd*d[2])
}
