package measure

import (
	"cmp"
	"math"
	"slices"
)

const (
	degree = math.Pi / 180
	// stray is how far an edge's own angle may be from that of its line.
	stray = 8 * degree
)

// line is a straight run of edges: across = offset + slope*along.
type line struct {
	offset, slope float64
	// length counts only the stretches where the line is really there, and from and to are the ends of those.
	length, from, to float64
}

func (l line) angle() float64 { return math.Atan(l.slope) }

func (l line) miss(e edge) float64 { return e.across - l.offset - l.slope*e.along }

// findLines returns the straight lines among the edges, none of which is further than reach from the centre.
func findLines(edges []edge, reach float64) []line {
	const gathered, shortest = 5, 24
	var lines []line
	taken := make([]bool, len(edges))
	for _, guess := range likelyLines(edges, reach) {
		var near []edge
		var indices []int
		angle := guess.angle()
		for i, e := range edges {
			if math.Abs(guess.miss(e)) < gathered && !taken[i] && math.Abs(e.angle-angle) < stray {
				near, indices = append(near, e), append(indices, i)
			}
		}
		fitted := guess
		for _, band := range []float64{3, 2, 1.5, 1.5, 1.5} {
			fitted = fitted.refit(near, band)
		}
		if fitted.length < shortest {
			continue
		}
		lines = append(lines, fitted)
		for _, i := range indices {
			taken[i] = math.Abs(fitted.miss(edges[i])) < 2
		}
	}
	return lines
}

// likelyLines lets each edge vote for the lines that it could lie on, and returns those with the most votes.
func likelyLines(edges []edge, reach float64) []line {
	const angleStep, offsetStep, turns, most, fewestVotes = degree / 4, 2, 180, 120, 16
	slopes := make([]float64, 2*turns+1)
	for turn := range slopes {
		slopes[turn] = math.Tan(float64(turn-turns) * angleStep)
	}
	middle := int(2*reach/offsetStep) + 2
	width := 2*middle + 1
	votes := make([]int32, len(slopes)*width)
	for _, e := range edges {
		first, last := int((e.angle-stray/2)/angleStep+turns), int((e.angle+stray/2)/angleStep+turns)
		for turn := max(first, 0); turn <= min(last, 2*turns); turn++ {
			votes[turn*width+int((e.across-slopes[turn]*e.along)/offsetStep+float64(middle)+0.5)]++
		}
	}
	var peaks []int
	for i := width + 1; i < len(votes)-width-1; i++ {
		if v := votes[i]; v >= fewestVotes && v >= max(votes[i-1], votes[i+1], slices.Max(votes[i-width-1:][:3]), slices.Max(votes[i+width-1:][:3])) {
			peaks = append(peaks, i)
		}
	}
	slices.SortStableFunc(peaks, func(a, b int) int { return cmp.Compare(votes[b], votes[a]) })
	lines := make([]line, min(len(peaks), most))
	for n := range lines {
		lines[n] = line{offset: float64(peaks[n]%width-middle) * offsetStep, slope: slopes[peaks[n]/width]}
	}
	return lines
}

// refit returns the least-squares line through the edges within a band. Texture puts some edges on any line, so only
// stretches that are nearly unbroken count.
func (l line) refit(edges []edge, band float64) line {
	const stretch, unbroken = 12, 9
	stretchOf := func(e edge) int { return int(math.Floor(e.along / stretch)) }
	counts := map[int]int{}
	for _, e := range edges {
		if math.Abs(l.miss(e)) < band {
			counts[stretchOf(e)]++
		}
	}
	fitted := line{from: math.Inf(1), to: math.Inf(-1)}
	var n, x, y, xx, xy float64
	for _, e := range edges {
		if miss := l.miss(e) / band; math.Abs(miss) < 1 && counts[stretchOf(e)] >= unbroken {
			w := 1 - miss*miss
			n, x, y, xx, xy = n+w, x+w*e.along, y+w*e.across, xx+w*e.along*e.along, xy+w*e.along*e.across
			fitted.length, fitted.from, fitted.to = fitted.length+1, min(fitted.from, e.along), max(fitted.to, e.along)
		}
	}
	if fitted.length == 0 {
		return line{offset: l.offset, slope: l.slope}
	}
	fitted.slope = (n*xy - x*y) / (n*xx - x*x)
	fitted.offset = (y - fitted.slope*x) / n
	return fitted
}
