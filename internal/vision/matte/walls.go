package matte

import (
	"context"
	"image"
)

// span is how many cells to each side a broad change is measured over.
const span = 5

// change is how the picture changes at a cell.
type change struct {
	// x and y are the fine change of tone, and broad the size of the broad one.
	x, y, broad float32
	// grain is the fine change that the broad one does not explain.
	grain float32
	// tint is the change of hue.
	tint float32
}

// measureChanges visits every cell. The tones are smoothed along the direction in which an edge would run.
func (g *grid) measureChanges(ctx context.Context) ([]change, error) {
	stride := g.width + 2*span
	tones := make([]float32, stride*(g.height+2*span))
	for y := range g.height + 2*span {
		row := g.cells[g.nearest(0, y-span):][:g.width]
		for x := range stride {
			tones[y*stride+x] = row[min(max(x-span, 0), g.width-1)].tone()
		}
	}
	slope := func(at, across, along int) float32 {
		a, b := at+across, at-across
		return (tones[a-along]+tones[a+along]-tones[b-along]-tones[b+along])/4 + (tones[a]-tones[b])/2
	}
	changes := make([]change, len(g.cells))
	return changes, g.inStrips(ctx, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			above, row, below := g.cells[g.nearest(0, y-2):], g.cells[y*g.width:], g.cells[g.nearest(0, y+2):]
			for x := range g.width {
				at, c := (y+span)*stride+x+span, &changes[y*g.width+x]
				broadX, broadY := slope(at, span, stride), slope(at, span*stride, 1)
				c.x, c.y, c.broad = slope(at, 1, stride), slope(at, stride, 1), hypot(broadX, broadY)
				c.grain = hypot(c.x-broadX/span, c.y-broadY/span)
				c.tint = higher(row[min(x+2, g.width-1)].minus(row[max(x-2, 0)]).tint(row[x]), below[x].minus(above[x]).tint(row[x]))
			}
		}
	})
}

// bend is the change of tone along the direction in which it changes least. Straight edges and long shadows have
// none; textures and small round things have some even when out of focus.
func (g *grid) bend(changes []change, x, y int) float32 {
	var xx, xy, yy float32
	for _, step := range [...]image.Point{{-2, 0}, {2, 0}, {0, -2}, {0, 2}, {-1, -1}, {1, 1}, {-1, 1}, {1, -1}} {
		c := &changes[g.nearest(x+step.X, y+step.Y)]
		xx, xy, yy = xx+c.x*c.x, xy+c.x*c.y, yy+c.y*c.y
	}
	return sqrt(higher((xx+yy)/2-hypot((xx-yy)/2, xy), 0) / 8)
}

// survey finds the walls: the cells that a backdrop does not have, since they are sharp, textured or change in hue.
func (s *studio) survey(ctx context.Context) error {
	// No shadow is as steep as the cliff, however soft the subject's focus. Walls smaller than a speck are noise.
	const cliff, speck = 110, 16
	changes, err := s.measureChanges(ctx)
	if err != nil {
		return err
	}
	s.changes, s.noise = changes, s.measureNoise(changes)
	walls := make(set, len(s.cells))
	s.edges = make(set, len(s.cells))
	if err := s.inStrips(ctx, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			for x, i := 0, y*s.width; x < s.width; x, i = x+1, i+1 {
				c, n := changes[i], s.noise.at(x, y)
				fine := hypot(c.x, c.y)
				s.edges[i] = fine > 0.34*c.broad+1.2+2.2*n.grain+n.toneEcho/3 || c.tint > 3+3*s.noise.tint+0.08*c.broad+n.tintEcho ||
					c.broad > cliff && fine > 0.24*c.broad
				walls[i] = s.edges[i] || c.grain > 0.6+n.grain && s.bend(changes, x, y) > 2+1.5*n.grain+0.1*fine+n.toneEcho/3
			}
		}
	}); err != nil {
		return err
	}
	for _, part := range s.parts(walls) {
		if len(part) < speck {
			walls.put(part, false)
			s.edges.put(part, false)
		}
	}
	s.firm = s.where(func(i int) bool {
		c := changes[i]
		return walls[i] && (c.broad < faint/2 || hypot(c.x, c.y) > 0.5*c.broad || c.tint > 0.15*c.broad)
	})
	s.prolong(walls)
	s.clearance = s.distances(walls)
	s.smooth = s.where(func(i int) bool { return s.clearance[i] > 1 })
	return nil
}

// prolong follows walls a little way along the crests of fainter edges, which closes most gaps in an outline.
func (s *studio) prolong(walls set) {
	const reach = 30
	var ends, next []int
	for i, edge := range s.edges {
		if edge {
			ends = append(ends, i)
		}
	}
	for range reach {
		for _, i := range ends {
			s.around(i, 1, func(j int) {
				if !walls[j] && s.isCrest(j) {
					walls[j], s.edges[j], next = true, true, append(next, j)
				}
			})
		}
		ends, next = next, ends[:0]
	}
}

func (s *studio) isCrest(i int) bool {
	c, at := s.changes[i], s.place(i)
	fine := hypot(c.x, c.y)
	if fine < 0.26*c.broad+0.5+s.noise.at(at.X, at.Y).grain || c.broad < 0.7*fine {
		return false
	}
	dx, dy := int(1.99*c.x/fine), int(1.99*c.y/fine)
	before, after := s.changes[s.nearest(at.X-dx, at.Y-dy)], s.changes[s.nearest(at.X+dx, at.Y+dy)]
	return fine >= hypot(before.x, before.y) && fine >= hypot(after.x, after.y)
}
