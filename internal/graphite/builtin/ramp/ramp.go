// Package ramp evaluates Graphite's gradients. Its colours are sRGB with straight alpha.
package ramp

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/formula"
	"github.com/easel/easel/internal/pixel/gradient"
)

// Spread says what lies past a gradient's ends.
type Spread string

// The spreads, with Graphite's names.
const (
	Pad     Spread = "Pad"
	Repeat  Spread = "Repeat"
	Reflect Spread = "Reflect"
	Clear   Spread = "Clear"
)

// Fold returns the place from 0 to 1 whose colour shows at t, or false if none does.
func (s Spread) Fold(t float64) (float64, bool) {
	switch {
	case t >= 0 && t < 1:
		return t, true
	case s == Repeat:
		t -= math.Floor(t)
	case s == Reflect:
		t = math.Abs(t - 2*math.Round(t/2))
	}
	if !(t > 0) {
		return 0, s != Clear
	}
	return min(t, 1), s != Clear || t == 1
}

// Definition is a gradient as a graph states it.
type Definition struct {
	Colors []pixel.Color
	// Positions and Midpoints repeat their last value if they are short. Empty ones mean even and halfway.
	Positions, Midpoints []float64
	Method               gradient.Method
	Spread               Spread
	// Cyclic blends the last colour back into the first. Stepped blends none.
	Cyclic, Stepped bool
}

// A Ramp is a gradient that is ready to use, from many goroutines.
type Ramp struct {
	Definition
	stops func() []stop
	// Table returns the colours at evenly spaced places, brought into the gamut.
	Table func() gradient.Ramp
}

// TableSize is the number of colours that Graphite draws a gradient with.
const TableSize = 512

type stop struct {
	at, midpoint float64
	color        pixel.Color
	// onward mixes the way to the next stop.
	onward func(share float64) pixel.Color
}

// New does no work until the ramp is used.
func New(d Definition) *Ramp {
	r := &Ramp{Definition: d, stops: sync.OnceValue(d.sorted)}
	r.Table = sync.OnceValue(func() (table gradient.Ramp) {
		for c := range table {
			table[c] = make([]float32, TableSize)
		}
		for i := range TableSize {
			color := r.within(float64(i) / (TableSize - 1))
			table[0][i], table[1][i], table[2][i], table[3][i] = color.R, color.G, color.B, color.A
		}
		for _, plane := range table {
			formula.Clamp(plane, plane)
		}
		return table
	})
	return r
}

func (d Definition) stop(i int) stop {
	s := stop{midpoint: 0.5, color: d.Colors[i]}
	switch {
	case len(d.Positions) > 0:
		s.at = d.Positions[min(i, len(d.Positions)-1)]
	case d.Cyclic:
		s.at = float64(i) / float64(len(d.Colors))
	case i > 0:
		s.at = float64(i) / float64(len(d.Colors)-1)
	}
	if len(d.Midpoints) > 0 {
		s.midpoint = min(max(d.Midpoints[min(i, len(d.Midpoints)-1)], 0.01), 0.99)
	}
	return s
}

func (d Definition) sorted() []stop {
	if len(d.Colors) == 0 {
		return []stop{{color: pixel.Color{A: 1}}}
	}
	stops := make([]stop, len(d.Colors))
	for i := range stops {
		if stops[i] = d.stop(i); d.Cyclic {
			stops[i].at = min(max(stops[i].at, 0), 1)
		}
	}
	slices.SortStableFunc(stops, func(a, b stop) int { return cmp.Compare(a.at, b.at) })
	if d.Cyclic {
		before, after := stops[len(stops)-1], stops[0]
		before.at--
		after.at++
		stops = slices.Concat([]stop{before}, stops, []stop{after})
	}
	for i, next := range stops[1:] {
		stops[i].onward = d.Method.Mixer(stops[i].color, next.color)
	}
	return stops
}

// At returns the colour at t.
func (r *Ramp) At(t float64) pixel.Color {
	if t, shows := r.Spread.Fold(t); shows {
		return r.within(t)
	}
	return pixel.Color{}
}

func (r *Ramp) within(t float64) pixel.Color {
	stops := r.stops()
	next := sort.Search(len(stops), func(i int) bool { return stops[i].at > t || stops[i].at == t && !r.Stepped })
	if next == 0 || next == len(stops) || r.Stepped {
		return stops[max(next-1, 0)].color
	}
	from := stops[next-1]
	share := (t - from.at) / (stops[next].at - from.at)
	if from.midpoint < 0.5 {
		share = 1 - math.Pow(1-share, -1/math.Log2(1-from.midpoint))
	} else if from.midpoint > 0.5 {
		share = math.Pow(share, -1/math.Log2(from.midpoint))
	}
	return from.onward(share)
}

// Reversed returns the gradient running the other way.
func (d Definition) Reversed() Definition {
	count := len(d.Colors)
	colors, positions, midpoints := make([]pixel.Color, count), make([]float64, count), make([]float64, count)
	for i := range count {
		s := d.stop(count - 1 - i)
		colors[i], positions[i] = s.color, 1-s.at
		// A midpoint belongs to the stop before it, which is now the one after.
		midpoints[i] = 1 - d.stop((2*count-2-i)%count).midpoint
	}
	d.Colors, d.Positions, d.Midpoints = colors, positions, midpoints
	return d
}

// Shifted returns the gradient with its stops moved along. Those of a cyclic one come round again.
func (d Definition) Shifted(by float64) Definition {
	positions := make([]float64, len(d.Colors))
	for i := range positions {
		if positions[i] = d.stop(i).at + by; d.Cyclic && by != math.Floor(by) {
			positions[i] -= math.Floor(positions[i])
		} else if d.Cyclic {
			positions[i] -= by
		}
	}
	d.Positions = positions
	return d
}
