package heal

import (
	"cmp"
	"image"
	"math"
	"math/bits"
	"slices"

	"github.com/easel/easel/internal/pixel"
)

// searchDistance is how far from a region its piece may come.
func searchDistance(radius int) int { return min(6*radius+40, 3*radius+200) }

// ringWidth is how much of a region's surroundings is compared.
func ringWidth(radius int) int { return max(radius/3, 4) }

// The weights in a match's cost, against 1 for differences in the ring's pattern.
const (
	// shiftWeight is for a difference in the mean colour, which the membrane mostly takes up.
	shiftWeight = 0.08
	// innerWeight is for differences from the guess so far, which keeps stray objects out.
	innerWeight = 0.15
	// growingWeight is innerWeight for a growing region, whose guess would pull its edges off their course.
	growingWeight = 0.02
	// roughWeight is for a difference in the mean roughness.
	roughWeight = 12
	// distanceWeight makes the farthest piece this much dearer: light, focus and scale are most alike nearby.
	distanceWeight = 0.3
)

type match struct {
	offset image.Point
	cost   float32
}

// coarseLevel is the level at which a region is a few cells across.
func coarseLevel(radius int) int { return bits.Len(uint(radius / 11)) }

// piece is pixels that could fill a region: those at an offset from it. The zero value is none.
type piece struct {
	from *pyramid
	match
}

// search returns the piece that suits a region best. It tries every offset at a coarse level, and follows the best of
// them down to full size.
func (w *window) search(r region, from *pyramid) piece {
	const followed = 12
	level := coarseLevel(r.radius)
	offsets := offsetsWithin(searchDistance(r.radius) >> level)
	for ; ; level-- {
		best := w.template(r, from, level).best(offsets, followed)
		if level == 0 {
			if i := slices.IndexFunc(best, func(m match) bool { return from.canCopy(r, m.offset) }); i >= 0 {
				return piece{from, best[i]}
			}
			return piece{}
		}
		offsets = offsets[:0]
		for _, m := range best {
			for step := range points(around(image.Point{}, 1)) {
				if offset := m.offset.Mul(2).Add(step); !slices.Contains(offsets, offset) {
					offsets = append(offsets, offset)
				}
			}
		}
	}
}

// offsetsWithin lists the nearest first, since an early good match lets the others be dismissed sooner.
func offsetsWithin(reach int) []image.Point {
	offsets := make([]image.Point, 0, 4*reach*(reach+1))
	for d := 1; d <= reach; d++ {
		for along := -d; along < d; along++ {
			offsets = append(offsets, image.Pt(along, -d), image.Pt(d, along), image.Pt(-along, d), image.Pt(-d, -along))
		}
	}
	return offsets
}

// canCopy checks every pixel of a piece, where a template looks at only some.
func (g *grid) canCopy(r region, offset image.Point) bool {
	for p := range points(r.outline.rect) {
		if r.outline.state(p) != void && g.state(p.Add(offset)) != sound {
			return false
		}
	}
	return true
}

// template is what a piece is compared with, at one level.
type template struct {
	// grid is where the pieces come from.
	*grid
	ring, inner []probe
	// bounds holds all the probes.
	bounds                   image.Rectangle
	reach                    float32
	shiftWeight, innerWeight float32
}

// probe is a cell to compare. The weights in a list add up to 1.
type probe struct {
	index  int
	weight float32
	want   sample
}

func (w *window) template(r region, from *pyramid, level int) *template {
	const mostInRing, mostInside = 700, 300
	own := w.level(level)
	t := &template{grid: from.level(level), reach: float32(searchDistance(r.radius) >> level), shiftWeight: shiftWeight, innerWeight: innerWeight}
	width := max(ringWidth(r.radius)>>level, 2)
	if r.growing {
		width, t.innerWeight = 2*width, growingWeight
	}
	box := pixel.Halved(r.outline.rect, level).Inset(-width).Intersect(t.rect)
	distances := distancesFrom(box, func(p image.Point) bool { return r.outline.state(middle(p, level)) == hole })
	at := 0
	for p := range points(box) {
		distance, i := distances[at], t.index(p)
		if at++; distance > float32(width) || own.state(p) == void {
			continue
		}
		t.bounds = t.bounds.Union(around(p, 0))
		if distance == 0 {
			t.inner = append(t.inner, probe{i, 1, own.at(p)})
		} else if own.state(p).known() {
			t.ring = append(t.ring, probe{i, 1 / distance, own.at(p)})
		}
	}
	t.ring, t.inner = scatter(t.ring, mostInRing), scatter(t.inner, mostInside)
	return t
}

// distancesFrom returns, row by row, about how far each cell of a box is from the nearest that is inside.
func distancesFrom(box image.Rectangle, inside func(image.Point) bool) []float32 {
	width := box.Dx()
	distances := make([]float32, 0, width*box.Dy())
	for p := range points(box) {
		if inside(p) {
			distances = append(distances, 0)
		} else {
			distances = append(distances, math.MaxFloat32)
		}
	}
	// The second pass is the first one on the box turned upside down.
	for range 2 {
		for i, d := range distances {
			x := i % width
			if x > 0 {
				d = min(d, distances[i-1]+1)
			}
			if i >= width {
				d = min(d, distances[i-width]+1, distances[i-width-min(x, 1)]+math.Sqrt2, distances[i-width+min(width-1-x, 1)]+math.Sqrt2)
			}
			distances[i] = d
		}
		slices.Reverse(distances)
	}
	return distances
}

// scatter keeps a limited number of probes, in an order that covers the whole area early.
func scatter(probes []probe, most int) []probe {
	const goldenTurn = 0x9e3779b9
	slices.SortFunc(probes, func(a, b probe) int { return cmp.Compare(uint32(a.index)*goldenTurn, uint32(b.index)*goldenTurn) })
	probes = probes[:min(len(probes), most)]
	var total float32
	for _, p := range probes {
		total += p.weight
	}
	for i := range probes {
		probes[i].weight /= total
	}
	return probes
}

// best returns the cheapest of the offsets, cheapest first.
func (t *template) best(offsets []image.Point, count int) []match {
	var best []match
	limit := float32(math.MaxFloat32)
	for _, offset := range offsets {
		if !t.bounds.Add(offset).In(t.rect) {
			continue
		}
		penalty := 1 + distanceWeight*float32(math.Sqrt(float64(offset.X*offset.X+offset.Y*offset.Y)))/t.reach
		cost, ok := t.cost(offset.Y*t.rect.Dx()+offset.X, limit/penalty)
		if !ok {
			continue
		}
		m := match{offset, cost * penalty}
		i, _ := slices.BinarySearchFunc(best, m, func(a, b match) int { return cmp.Compare(a.cost, b.cost) })
		if best = slices.Insert(best, i, m); len(best) > count {
			best, limit = best[:count], best[count-1].cost
		}
	}
	return best
}

// cost says how badly the piece at an offset suits. It gives up at the limit, and on a piece that is not all sound.
func (t *template) cost(offset int, limit float32) (float32, bool) {
	var shift sample
	var squares, weight float32
	for n := range t.ring {
		p := &t.ring[n]
		if t.states[p.index+offset] != sound {
			return 0, false
		}
		difference := p.want.minus(t.samples[p.index+offset])
		shift = shift.plus(difference.times(p.weight))
		squares, weight = squares+p.weight*difference.energy(), weight+p.weight
		if n%4 == 3 && squares-(1-t.shiftWeight)*shift.energy()/weight > limit {
			return 0, false
		}
	}
	cost := squares - (1-t.shiftWeight)*shift.energy() + roughWeight*shift.rough*shift.rough
	var rough float32
	for n := range t.inner {
		p := &t.inner[n]
		if cost > limit || t.states[p.index+offset] != sound {
			return 0, false
		}
		difference := p.want.minus(t.samples[p.index+offset])
		rough += p.weight * difference.rough
		cost += t.innerWeight * p.weight * difference.minus(shift).energy()
	}
	cost += roughWeight * rough * rough
	return cost, cost < limit
}
