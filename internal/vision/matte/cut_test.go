package matte

import (
	"math"
	"math/rand/v2"
	"testing"
)

// energy is what cut must minimise.
func energy(g *grid, leaning []float32, price outline, subject func(i int) bool) (sum float64) {
	for i := range g.cells {
		if subject(i) != (leaning[i] > 0) {
			sum += math.Abs(float64(leaning[i]))
		}
		g.around(i, 1, func(j int) {
			if subject(i) && !subject(j) {
				apart, change := g.place(i).Sub(g.place(j)), float64(g.cells[i].minus(g.cells[j]).length()/price.contrast)
				sum += float64(price.cost) * (leastCost + 1/(1+change*change)) / math.Hypot(float64(apart.X), float64(apart.Y))
			}
		})
	}
	return sum
}

func TestCutFindsTheCheapestOfAllSubjects(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 60 {
		g, price := &grid{width: 4, height: 3}, outline{cost: 0.2 + random.Float32(), contrast: 40}
		var leaning []float32
		for range g.width * g.height {
			g.cells, leaning = append(g.cells, color{1, 1, 1}.times(100*random.Float32())), append(leaning, 6*random.Float32()-3)
		}
		leaning[trial%12], leaning[(trial+5)%12] = certain, -certain
		subject, err := g.cut(t.Context(), leaning, price)
		if err != nil {
			t.Fatal(err)
		}
		least := math.Inf(1)
		for bits := range 1 << len(leaning) {
			least = min(least, energy(g, leaning, price, func(i int) bool { return bits>>i&1 == 1 }))
		}
		if got := energy(g, leaning, price, func(i int) bool { return subject[i] }); got > least+1e-3 {
			t.Errorf("trial %d: the cut costs %g, and the cheapest %g", trial, got, least)
		}
	}
}
