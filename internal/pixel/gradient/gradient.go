// Package gradient computes Photoshop's gradients: the run of colours, and its layout over a picture.
package gradient

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/easel/easel/internal/pixel/kernel"
)

// ColorStop is a colour at a place along a gradient.
type ColorStop struct {
	// At is from 0 to 1.
	At float64 `json:"at"`
	// Midpoint is where, from 0 at the stop before to 1 at this one, the two mix equally. Zero means halfway.
	Midpoint float64 `json:"midpoint,omitempty"`
	// Color is red, green and blue from 0 to 1, in the picture's encoding.
	Color [3]float32 `json:"color"`
}

// OpacityStop is like ColorStop for opacity, from 0 to 100.
type OpacityStop struct {
	At       float64 `json:"at"`
	Midpoint float64 `json:"midpoint,omitempty"`
	Opacity  float64 `json:"opacity"`
}

// Gradient is a run of colours. It is black without colour stops, and opaque without opacity stops.
type Gradient struct {
	Colors    []ColorStop   `json:"colors"`
	Opacities []OpacityStop `json:"opacities,omitempty"`
	// Smoothness, from 0 to 100, goes from straight lines between the stops to a spline through them.
	Smoothness float64 `json:"smoothness,omitempty"`
	Method     Method  `json:"method,omitempty"`
	Reverse    bool    `json:"reverse,omitempty"`
}

// Unsupported names the settings that cannot be drawn rightly.
func (g Gradient) Unsupported() []string {
	switch {
	case len(g.Colors) == 0:
		return []string{"a gradient without colour stops"}
	case g.Method != "" && g.Method != Classic && g.Method != LinearLight && g.Method != Perceptual:
		return []string{fmt.Sprintf("the gradient method %q", g.Method)}
	}
	return nil
}

// Ramp is a gradient's red, green, blue and alpha at evenly spaced places, as tables for kernel.Lookup.
type Ramp [4][]float32

// rampSteps is the number of places at which Photoshop can put a stop.
const rampSteps = 4096

// Ramp computes the gradient.
func (g Gradient) Ramp() Ramp {
	colors, opacities := []stop{{}}, []stop{{value: [3]float64{1}}}
	if len(g.Colors) > 0 {
		colors = nil
	}
	for _, s := range g.Colors {
		colors = append(colors, stop{s.At, s.Midpoint, g.Method.enter(s.Color)})
	}
	if len(g.Opacities) > 0 {
		opacities = nil
	}
	for _, s := range g.Opacities {
		opacities = append(opacities, stop{s.At, s.Midpoint, [3]float64{s.Opacity / 100}})
	}
	for _, stops := range [][]stop{colors, opacities} {
		slices.SortStableFunc(stops, func(a, b stop) int { return cmp.Compare(a.at, b.at) })
	}
	var ramp Ramp
	for c := range ramp {
		ramp[c] = make([]float32, rampSteps+1)
	}
	for i := range rampSteps + 1 {
		at := float64(i) / rampSteps
		if g.Reverse {
			at = 1 - at
		}
		color := g.Method.leave(interpolate(colors, at, g.Smoothness/100))
		for c, v := range [...]float64{color[0], color[1], color[2], interpolate(opacities, at, g.Smoothness/100)[0]} {
			ramp[c][i] = float32(min(max(v, 0), 1))
		}
	}
	return ramp
}

// Apply replaces the places, from 0 to 1, in the first plane of color by the colours there. A single plane takes
// the red. Alpha is set too, unless it is nil.
func (r Ramp) Apply(color [][]float32, alpha []float32) {
	if alpha != nil {
		copy(alpha, color[0])
		kernel.Lookup(alpha, r[3])
	}
	for c, plane := range slices.Backward(color) {
		copy(plane, color[0])
		kernel.Lookup(plane, r[c])
	}
}

type stop struct {
	at, midpoint float64
	value        [3]float64
}

// interpolate mixes a straight line with a Catmull-Rom spline that counts the first and last stops twice.
func interpolate(stops []stop, at, smoothness float64) (value [3]float64) {
	next := sort.Search(len(stops), func(i int) bool { return stops[i].at > at })
	if next == 0 || next == len(stops) {
		return stops[max(next-1, 0)].value
	}
	before, from, to, after := stops[max(next-2, 0)], stops[next-1], stops[next], stops[min(next+1, len(stops)-1)]
	t := (at - from.at) / (to.at - from.at)
	if middle := to.midpoint; middle > 0 && t < middle {
		t = t / middle / 2
	} else if middle > 0 {
		t = 1 - (1-t)/(1-middle)/2
	}
	for c := range value {
		rise := to.value[c] - from.value[c]
		leaving, arriving := (to.value[c]-before.value[c])/2, (after.value[c]-from.value[c])/2
		bulge := t * (1 - t) * ((1-t)*(leaving-rise) - t*(arriving-rise))
		value[c] = from.value[c] + t*rise + smoothness*bulge
	}
	return value
}
