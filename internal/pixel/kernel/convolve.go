package kernel

import "slices"

const lanes = 8

// SumRows sets dst[i] to the sum of rows[r][i]*weights[r]. No row may overlap dst.
func SumRows(dst []float32, rows [][]float32, weights []float32) {
	clear(dst)
	for r, weight := range weights {
		for i, v := range rows[r][:len(dst)] {
			dst[i] += v * weight
		}
	}
}

// Window is the weights of consecutive samples.
type Window struct {
	Start   int
	Weights []float32
}

// Convolution is a list of windows, laid out for Apply.
type Convolution struct {
	count, taps, span int
	starts            []int32
	weights           []float32
}

// NewConvolution prepares windows, none of which starts before 0.
func NewConvolution(windows []Window) *Convolution {
	c := &Convolution{count: len(windows), taps: lanes}
	for _, w := range windows {
		c.taps = max(c.taps, (len(w.Weights)+lanes-1)/lanes*lanes)
	}
	for _, w := range windows {
		c.starts = append(c.starts, int32(w.Start))
		c.weights = append(append(c.weights, w.Weights...), make([]float32, c.taps-len(w.Weights))...)
	}
	c.span = int(slices.Max(c.starts)) + c.taps
	return c
}

// Span is the number of samples that Apply reads.
func (c *Convolution) Span() int { return c.span }

// Apply sets dst[i] to the weighted sum of src in window i.
func (c *Convolution) Apply(dst, src []float32) {
	for i, start := range c.starts {
		var sum float32
		for t, weight := range c.weights[i*c.taps:][:c.taps] {
			sum += src[int(start)+t] * weight
		}
		dst[i] = sum
	}
}

// Line is the points (X + i*DX, Y + i*DY), where whole numbers are the centres of samples.
type Line struct{ X, Y, DX, DY float32 }

// Bicubic sets dst to Catmull-Rom interpolations of src, whose rows are stride long, along a line.
func Bicubic(dst, src []float32, stride int, line Line) {
	for i := range dst {
		x, y := line.X+float32(float32(i)*line.DX), line.Y+float32(float32(i)*line.DY)
		column, row := int(x), int(y)
		across := catmullRom(x - float32(column))
		var sum float32
		for r, weight := range catmullRom(y - float32(row)) {
			s := src[(row-1+r)*stride+column-1:][:4]
			sum += weight * (s[0]*across[0] + s[1]*across[1] + s[2]*across[2] + s[3]*across[3])
		}
		dst[i] = sum
	}
}

func catmullRom(t float32) [4]float32 {
	u := 1 - t
	bend := -0.5 * t * u
	return [4]float32{bend * u, u + bend*(3*t-2), t + bend*(3*u-2), bend * t}
}
