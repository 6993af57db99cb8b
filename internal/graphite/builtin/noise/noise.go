// Package noise computes Graphite's noise and random numbers, value for value, so that a seed means the same
// picture in both engines. Graphite's noise is the function that the FastNoiseLite library defines.
package noise

import "math"

// Settings describe a noise. Its choices have Graphite's names.
type Settings struct {
	Seed      int32
	Frequency float32
	Kind      string

	Fractal                               string
	Octaves                               int
	Lacunarity, Gain, Weighting, PingPong float32

	Warp          string
	WarpAmplitude float32

	// Metric, Result and Jitter are for cellular noise.
	Metric, Result string
	Jitter         float32
}

// A Field is noise over the plane, mostly from -1 to 1.
type Field struct {
	Settings
	lattice lattice
	base    func(l lattice, x, y float32) float32
	// push is nil without a warp.
	push func(l lattice, x, y float32) pair
	// fold turns an octave's noise into its share of the sum, and into the weight of the next octave.
	fold func(noise float32) (share, weight float32)
	// amplitude is that of the first octave, such that those of all octaves add up to 1.
	amplitude float32
}

// New returns the noise.
func New(s Settings) *Field {
	f := &Field{Settings: s, lattice: lattice{s.Seed, slopes(), drifts()}}
	switch s.Kind {
	case "Perlin":
		f.base = perlin
	case "OpenSimplex2":
		f.base = simplex
	case "OpenSimplex2S":
		f.base = smoothSimplex
	case "Value":
		f.base = value
	case "ValueCubic":
		f.base = valueCubic
	default:
		f.base = cellular(s.Metric, s.Result, s.Jitter)
	}
	if s.WarpAmplitude > 0 {
		f.push = pusher(s.Warp)
	}
	switch s.Fractal {
	case "FBm":
		f.fold = func(n float32) (float32, float32) { return n, min(n+1, 2) / 2 }
	case "Ridged":
		f.fold = func(n float32) (float32, float32) { return 1 - 2*abs(n), 1 - abs(n) }
	case "PingPong":
		f.fold = func(n float32) (float32, float32) {
			n = (n + 1) * s.PingPong
			n = 1 - abs(n-2*float32(int32(n/2))-1)
			return 2*n - 1, n
		}
	}
	total := float32(1)
	for range s.Octaves - 1 {
		total = 1 + total*abs(s.Gain)
	}
	f.amplitude = 1 / total
	return f
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

// At returns the noise at a point.
func (f *Field) At(x, y float32) float32 {
	if f.push != nil {
		x, y = f.warp(x, y)
	}
	x, y = x*f.Frequency, y*f.Frequency
	if f.fold == nil {
		return f.base(f.lattice, x, y)
	}
	l, sum, amplitude := f.lattice, float32(0), f.amplitude
	for range f.Octaves {
		share, weight := f.fold(f.base(l, x, y))
		sum += share * amplitude
		amplitude *= mix(1, weight, f.Weighting) * f.Gain
		x, y = x*f.Lacunarity, y*f.Lacunarity
		l.seed++
	}
	return sum
}
