package vector

import (
	"iter"
	"math"
	"slices"
)

// dashes yields the parts of a line along which the pen is down. On a closed line, a dash runs on over the start.
func (p *pen) dashes(line polyline) iter.Seq[polyline] {
	return func(yield func(polyline) bool) {
		pattern := slices.Concat(p.Dashes, p.Dashes)
		period := 0.0
		for _, length := range pattern {
			period += length
		}
		if !(period > 0) || len(line.corners) < 2 {
			yield(line)
			return
		}
		// left is how far the present dash or gap still runs.
		index, left := 0, pattern[0]-math.Mod(math.Mod(p.DashOffset, period)+period, period)
		next := func() {
			index++
			left += pattern[index%len(pattern)]
		}
		for left < 0 {
			next()
		}
		corners := line.corners
		if line.closed {
			corners = append(corners, corners[0])
		}
		var first polyline
		dash, holdFirst := polyline{corners: []corner{corners[0]}}, line.closed && index%2 == 0
		for i, to := range corners[1:] {
			from := corners[i].Point
			length := to.Minus(from).Length()
			for ; left < length; next() {
				cut := corner{Point: from.Towards(to.Point, left/length)}
				if dash.add(cut); holdFirst {
					first, holdFirst = dash, false
				} else if index%2 == 0 && !yield(dash) {
					return
				}
				dash = polyline{corners: []corner{cut}}
			}
			left -= length
			dash.add(to)
		}
		switch {
		case holdFirst:
			yield(line)
		case index%2 == 0:
			for _, c := range first.corners {
				dash.add(c)
			}
			yield(dash)
		default:
			yield(first)
		}
	}
}
