package matte

import (
	"context"
	"slices"
)

// change is how the picture changes at a cell.
type change struct {
	// sharp is the change of tone that is too sudden for shading or a soft shadow.
	sharp float32
	// broad is the change of tone over six cells, and tint that of hue over four.
	broad, tint float32
	// grain is the fine change that the broad one does not explain.
	grain float32
}

// changes measures every cell. The tones are smoothed along the direction in which an edge would run.
func (g *grid) changes(ctx context.Context) ([]change, error) {
	const pad = 3
	stride := g.width + 2*pad
	tones := make([]float32, stride*(g.height+2*pad))
	for y := range g.height + 2*pad {
		row := g.cells[g.nearest(0, y-pad):][:g.width]
		for x := range stride {
			tones[y*stride+x] = row[min(max(x-pad, 0), g.width-1)].tone()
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
				at := (y+pad)*stride + x + pad
				fineX, fineY := slope(at, 1, stride), slope(at, stride, 1)
				broadX, broadY := slope(at, pad, stride), slope(at, pad*stride, 1)
				c := &changes[y*g.width+x]
				c.broad = sqrt(broadX*broadX + broadY*broadY)
				c.sharp = sqrt(fineX*fineX+fineY*fineY) - 0.6*c.broad
				fineX, fineY = fineX-broadX/pad, fineY-broadY/pad
				c.grain = sqrt(fineX*fineX + fineY*fineY)
				c.tint = max(row[min(x+2, g.width-1)].minus(row[max(x-2, 0)]).tint(row[x]), below[x].minus(above[x]).tint(row[x]))
			}
		}
	})
}

// walls returns the cells that a backdrop does not have, since they are sharp, textured or change in hue, and the
// grain of the picture near its frame.
func (g *grid) walls(ctx context.Context) (walls set, grain float32, err error) {
	// No shadow is as steep as this, however soft the subject's focus.
	const cliff = 80
	changes, err := g.changes(ctx)
	if err != nil {
		return nil, 0, err
	}
	var grains, tints []float32
	for _, i := range g.frame() {
		at := g.place(i)
		i = g.nearest(min(max(at.X, 3), g.width-4), min(max(at.Y, 3), g.height-4))
		grains, tints = append(grains, changes[i].grain), append(tints, changes[i].tint)
	}
	grain = quantile(grains, 0.5)
	sharp, tint := 1.2+2.2*grain, 3+3*quantile(tints, 0.5)
	return g.where(func(i int) bool {
		c := changes[i]
		return c.sharp > sharp || c.tint > tint+0.15*c.broad || c.broad > cliff
	}), grain, nil
}

// quantile sorts the values, of which there is at least one.
func quantile(values []float32, share float32) float32 {
	slices.Sort(values)
	return values[int(share*float32(len(values)-1))]
}
