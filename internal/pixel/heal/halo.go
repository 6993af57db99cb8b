package heal

import "math"

// widestHalo is a block of JPEG, as far as it spreads ripples around a spot.
const widestHalo = 8

// cutHalos widens the hole around each spot that has a halo, and returns the spots as they then are.
func (w *window) cutHalos(spots []Spot) []Spot {
	widened := make([]Spot, len(spots))
	for i, spot := range spots {
		widened[i] = Spot{spot.X, spot.Y, spot.Radius + float64(w.halo(spot))}
	}
	w.cut(widened, blank)
	return widened
}

// halo returns how many pixels past a spot's margin the picture is clearly rougher than it is further out.
func (g *grid) halo(s Spot) int {
	const clearly = 2
	var sums, counts [widestHalo + 1]float32
	for p := range g.cells(s.Bounds().Inset(-2*widestHalo), sound) {
		if ring := int(math.Hypot(float64(p.X)+0.5-s.X, float64(p.Y)+0.5-s.Y) - s.Radius - margin); ring < 2*widestHalo {
			ring = min(ring, widestHalo)
			sums[ring], counts[ring] = sums[ring]+g.at(p).rough, counts[ring]+1
		}
	}
	if counts[widestHalo] == 0 {
		return 0
	}
	usual, width := sums[widestHalo]/counts[widestHalo], 0
	for width < widestHalo && sums[width] > counts[width]*(clearly*usual+faintest/4) {
		width++
	}
	return width
}
