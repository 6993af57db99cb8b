package matte

import (
	"context"
	"image"
	"math"
)

// certain is a leaning that no neighbour can outweigh.
const certain = 1e9

// leastCost is the share of its cost that an outline has even along the strongest edge. It keeps it from fraying.
const leastCost = 0.03

// steps lead to a cell's neighbours. The way back along step k is step k^1.
var steps = [8]image.Point{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}, {1, -1}, {-1, 1}}

// outline prices a subject's outline, per cell of its length.
type outline struct {
	// cost applies between equal colours, and half of it between colours that differ by contrast.
	cost, contrast float32
}

// cut returns the subject that best agrees with what each cell leans to, which is positive for the subject, and has
// the cheapest outline.
func (g *grid) cut(ctx context.Context, leaning []float32, price outline) (set, error) {
	numbers, count := make([]int32, len(leaning)), int32(0)
	for i, v := range leaning {
		if numbers[i] = none; v > -certain && v < certain {
			numbers[i] = count
			count++
		}
	}
	net := network{nodes: make([]node, count)}
	err := g.inStrips(ctx, func(top, bottom int) {
		for i := top * g.width; i < bottom*g.width; i++ {
			if numbers[i] == none {
				continue
			}
			n, at := &net.nodes[numbers[i]], g.place(i)
			n.supply = leaning[i]
			for k, step := range steps {
				n.next[k] = none
				if !at.Add(step).In(g.bounds()) {
					continue
				}
				j := i + step.Y*g.width + step.X
				change := g.cells[i].minus(g.cells[j])
				cost := price.cost * (leastCost + 1/(1+change.dot(change)/(price.contrast*price.contrast)))
				if k >= 4 {
					cost /= math.Sqrt2
				}
				if numbers[j] == none {
					n.supply += cost * clamp(leaning[j], -1, 1)
				} else {
					n.next[k], n.room[k] = numbers[j], cost
				}
			}
		}
	})
	if err == nil {
		err = net.saturate(ctx)
	}
	return g.where(func(i int) bool {
		return leaning[i] >= certain || numbers[i] != none && net.nodes[numbers[i]].tree == source
	}), err
}

// network finds a maximum flow, and so a minimum cut, by the method of Boykov and Kolmogorov: a tree grows from each
// terminal until the two meet, and is repaired rather than grown again after flow has been pushed.
type network struct {
	nodes           []node
	active, orphans []int32
	clock           int32
}

type node struct {
	next [8]int32
	room [8]float32
	// supply is what the source can still send here or, if negative, what the sink can still take.
	supply float32
	// depth is the distance from the terminal as it was at the time checked.
	checked, depth int32
	tree, parent   int8
	queued         bool
}

const (
	none         = -1
	source, sink = 1, -1
	// terminal is the parent of a tree's roots. Other parents are steps, or none.
	terminal = 8
)

// along returns the room for flow between a node and a neighbour, in the direction away from a tree's terminal.
func (net *network) along(tree int8, i int32, k int8) *float32 {
	if tree == source {
		return &net.nodes[i].room[k]
	}
	return &net.nodes[net.nodes[i].next[k]].room[k^1]
}

func (net *network) activate(i int32) {
	if n := &net.nodes[i]; !n.queued {
		n.queued, net.active = true, append(net.active, i)
	}
}

func (net *network) saturate(ctx context.Context) error {
	for i := range net.nodes {
		if n := &net.nodes[i]; n.supply != 0 {
			n.tree, n.parent, n.depth = int8(math.Copysign(1, float64(n.supply))), terminal, 1
			net.activate(int32(i))
		}
	}
	for len(net.active) > 0 {
		i := net.active[0]
		k := net.grow(i)
		if k == none {
			net.nodes[i].queued, net.active = false, net.active[1:]
			continue
		}
		if net.clock++; net.clock%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		net.push(i, k)
		for len(net.orphans) > 0 {
			orphan := net.orphans[0]
			net.orphans = net.orphans[1:]
			net.adopt(orphan)
		}
	}
	return nil
}

// grow takes a node's free neighbours into its tree, and returns a step to the other tree if there is one.
func (net *network) grow(i int32) int8 {
	n := &net.nodes[i]
	for k := int8(0); k < 8 && n.tree != 0; k++ {
		if n.next[k] == none || *net.along(n.tree, i, k) == 0 {
			continue
		}
		switch m := &net.nodes[n.next[k]]; {
		case m.tree == -n.tree:
			return k
		case m.tree == 0:
			net.activate(n.next[k])
			fallthrough
		case m.checked <= n.checked && m.depth > n.depth:
			m.tree, m.parent, m.checked, m.depth = n.tree, k^1, n.checked, n.depth+1
		}
	}
	return none
}

// push sends all that fits along the path on which step k from node i joins the trees.
func (net *network) push(i int32, k int8) {
	tree, ends := net.nodes[i].tree, [2]int32{i, net.nodes[i].next[k]}
	flow := *net.along(tree, i, k)
	for _, j := range ends {
		n := &net.nodes[j]
		for ; n.parent != terminal; n = &net.nodes[j] {
			flow, j = min(flow, *net.along(-n.tree, j, n.parent)), n.next[n.parent]
		}
		flow = min(flow, n.supply*float32(n.tree))
	}
	*net.along(tree, i, k) -= flow
	*net.along(-tree, i, k) += flow
	for _, j := range ends {
		n := &net.nodes[j]
		for ; n.parent != terminal; n = &net.nodes[j] {
			room, parent := net.along(-n.tree, j, n.parent), n.next[n.parent]
			*net.along(n.tree, j, n.parent) += flow
			if *room -= flow; *room == 0 {
				net.orphan(j)
			}
			j = parent
		}
		if n.supply -= flow * float32(n.tree); n.supply == 0 {
			net.orphan(j)
		}
	}
}

func (net *network) orphan(i int32) {
	net.nodes[i].parent, net.orphans = none, append(net.orphans, i)
}

// adopt gives an orphan the parent that is nearest to the terminal, or else sets it free.
func (net *network) adopt(i int32) {
	n := &net.nodes[i]
	best, least := int8(none), int32(math.MaxInt32)
	for k := range int8(8) {
		if j := n.next[k]; j != none && net.nodes[j].tree == n.tree && *net.along(-n.tree, i, k) > 0 {
			if depth := net.depth(j); depth < least {
				best, least = k, depth
			}
		}
	}
	if best != none {
		n.parent, n.checked, n.depth = best, net.clock, least+1
		return
	}
	for k := range int8(8) {
		if j := n.next[k]; j != none && net.nodes[j].tree == n.tree {
			if *net.along(-n.tree, i, k) > 0 {
				net.activate(j)
			}
			if net.nodes[j].parent == k^1 {
				net.orphan(j)
			}
		}
	}
	n.tree = 0
}

// depth returns a node's distance from its terminal, or the most possible if it hangs from an orphan.
func (net *network) depth(i int32) (depth int32) {
	n := &net.nodes[i]
	for ; n.checked != net.clock && n.parent != terminal && n.parent != none; n = &net.nodes[n.next[n.parent]] {
		depth++
	}
	switch n.parent {
	case none:
		return math.MaxInt32
	case terminal:
		n.checked, n.depth = net.clock, 1
	}
	depth += n.depth
	for n, d := &net.nodes[i], depth; n.checked != net.clock; n, d = &net.nodes[n.next[n.parent]], d-1 {
		n.checked, n.depth = net.clock, d
	}
	return depth
}
