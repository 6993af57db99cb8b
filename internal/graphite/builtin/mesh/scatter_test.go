package mesh

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/vector"
)

func TestAScatterFillsARingAndKeepsItsDistance(t *testing.T) {
	const outer, inner, separation = 60, 25, 7
	hole := Ellipse(vector.Point{X: inner, Y: inner}).Mapped(pixel.Scaling(-1, 1))
	ring := New(slices.Concat(Ellipse(vector.Point{X: outer, Y: outer}).Subpaths(), hole.Subpaths())...)
	for seed := range uint64(5) {
		points := Scatter{separation, rand.New(rand.NewPCG(seed, 0)).Float64, func(float64) bool { return true }}.Over(ring).Points
		for i, p := range points {
			// Like Graphite, it overlooks a hole that cuts only the corner off a square.
			if p.Length() > outer+0.1 || p.Length() < inner-2.5 {
				t.Errorf("seed %d: %v is outside the ring", seed, p)
			}
			if slices.ContainsFunc(points[:i], func(q Point) bool { return p.Minus(q.Point).Length() < separation }) {
				t.Errorf("seed %d: %v is too near to another", seed, p)
			}
		}
		for turn := 0.0; turn < 6.3; turn += 0.05 {
			if at := vector.Heading(turn).Times(42); !slices.ContainsFunc(points, func(q Point) bool { return at.Minus(q.Point).Length() < 1.01*separation }) {
				t.Errorf("seed %d: there is room at %v", seed, at)
			}
		}
	}
}
