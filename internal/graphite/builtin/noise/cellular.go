package noise

import "math"

// cellular returns noise that depends on the distances to the two nearest of the lattice's jittered points.
func cellular(metric, result string, jitter float32) func(l lattice, x, y float32) float32 {
	// Every metric is a sum of the squared distance and the distance along the axes.
	squared, axial, rooted := float32(1), float32(0), metric == "Euclidean"
	switch metric {
	case "Manhattan":
		squared, axial = 0, 1
	case "Hybrid":
		axial = 1
	}
	combine := combiner(result)
	return func(l lattice, x, y float32) float32 {
		i, u := cell(x + 0.5)
		j, v := cell(y + 0.5)
		nearest, next, owner := float32(math.MaxFloat32), float32(math.MaxFloat32), int32(0)
		for di := int32(-1); di <= 1; di++ {
			for dj := int32(-1); dj <= 1; dj++ {
				hash := l.hash(i+di, j+dj)
				way := pair{float32(di) + 0.5 - u, float32(dj) + 0.5 - v}.plus(l.drift(hash), 0.43701595*jitter)
				if distance := squared*way.dot(way.x, way.y) + axial*(abs(way.x)+abs(way.y)); distance < nearest {
					nearest, next, owner = distance, nearest, hash
				} else if distance < next {
					next = distance
				}
			}
		}
		if combine == nil {
			return float32(owner) / (1 << 31)
		}
		if rooted {
			nearest, next = float32(math.Sqrt(float64(nearest))), float32(math.Sqrt(float64(next)))
		}
		return combine(nearest, next) - 1
	}
}

// combiner returns nil for the result that is the nearest point's own value.
func combiner(result string) func(nearest, next float32) float32 {
	switch result {
	case "Nearest":
		return func(nearest, _ float32) float32 { return nearest }
	case "NextNearest":
		return func(_, next float32) float32 { return next }
	case "Average":
		return func(nearest, next float32) float32 { return (nearest + next) / 2 }
	case "Difference":
		return func(nearest, next float32) float32 { return next - nearest }
	case "Product":
		return func(nearest, next float32) float32 { return nearest * next / 2 }
	case "Division":
		return func(nearest, next float32) float32 { return nearest / next }
	}
	return nil
}
