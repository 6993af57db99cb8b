package kernel

import "math"

// SumRows sets dst[i] to the sum of rows[r][i]*weights[r]. No row may overlap dst.
func SumRows(dst []float32, rows [][]float32, weights []float32) {
	for _, row := range rows[:len(weights)] {
		if len(row) < len(dst) {
			panic("kernel: a row is too short")
		}
	}
	if useVectors {
		sumRowsVector(dst, rows, weights)
	} else {
		sumRows(dst, rows, weights)
	}
}

// Window is the weights of consecutive samples.
type Window struct {
	Start   int
	Weights []float32
}

// Convolution is a list of windows, padded with zeros so that their number and length are whole vectors.
type Convolution struct {
	count, taps, span int
	starts            []int32
	weights           []float32
}

// NewConvolution prepares windows, none of which starts before 0.
func NewConvolution(windows []Window) *Convolution {
	c := &Convolution{count: len(windows), taps: lanes, starts: make([]int32, wholeVectors(len(windows)))}
	for _, w := range windows {
		c.taps = max(c.taps, wholeVectors(len(w.Weights)))
	}
	c.weights = make([]float32, len(c.starts)*c.taps)
	for i, w := range windows {
		if w.Start < 0 || w.Start > math.MaxInt32 {
			panic("kernel: a window starts outside its row")
		}
		c.starts[i], c.span = int32(w.Start), max(c.span, w.Start+c.taps)
		for tap := 0; tap < len(w.Weights); tap += lanes {
			copy(c.weights[c.place(i, tap):][:lanes], w.Weights[tap:])
		}
	}
	return c
}

func wholeVectors(count int) int { return (count + lanes - 1) &^ (lanes - 1) }

// place locates a vector of a window's weights. Eight windows are interleaved, in the order that they are read.
func (c *Convolution) place(window, tap int) int {
	lane := window & (lanes - 1)
	return (window-lane)*c.taps + (tap+lane)*lanes
}

// Span is the number of samples that Apply reads. All must be finite, even those in no window.
func (c *Convolution) Span() int { return c.span }

// Apply sets dst[i] to the weighted sum of src in window i.
func (c *Convolution) Apply(dst, src []float32) {
	dst, src = dst[:c.count], src[:c.span]
	if !useVectors {
		c.convolve(dst, src)
		return
	}
	n := VectorPart(len(dst))
	convolveVector(dst[:n], src, c.starts, c.weights, c.taps)
	if n < len(dst) {
		var rest [lanes]float32
		convolveVector(rest[:], src, c.starts[n:], c.weights[c.place(n, 0):], c.taps)
		copy(dst[n:], rest[:])
	}
}

// Line is the points (X + i*DX, Y + i*DY), where whole numbers are the centres of samples.
type Line struct{ X, Y, DX, DY float32 }

func (l Line) at(i int) (x, y float32) {
	return l.X + float32(float32(i)*l.DX), l.Y + float32(float32(i)*l.DY)
}

// Bicubic sets dst to Catmull-Rom interpolations of src, whose rows are stride long, along a line. Each point
// needs one sample before it and two after it, both across and down.
func Bicubic(dst, src []float32, stride int, line Line) {
	if len(dst) == 0 {
		return
	}
	// Up to this size float32 counts exactly, and rounding keeps the points in order, between the two ends.
	const largest = 1 << 24
	last := len(dst) - 1
	for _, end := range [...]int{0, last} {
		x, y := line.at(end)
		inside := x >= 1 && x < float32(stride-2) && y >= 1 && y < float32(len(src)/stride-2)
		if !inside || max(len(src), len(dst)) > largest {
			panic("kernel: a line leaves its samples")
		}
	}
	if !useVectors {
		bicubic(dst, src, stride, line)
		return
	}
	n := VectorPart(len(dst))
	bicubicVector(dst[:n], src, stride, 0, last, line.X, line.Y, line.DX, line.DY)
	if n < len(dst) {
		var rest [lanes]float32
		bicubicVector(rest[:], src, stride, n, last, line.X, line.Y, line.DX, line.DY)
		copy(dst[n:], rest[:])
	}
}
