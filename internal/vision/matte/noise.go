package matte

import (
	"image"
	"slices"
)

// jpegBlock is the side, in pixels, of the squares within which JPEG spreads an edge's errors.
const jpegBlock = 16

// noise says how much of the change in a picture means nothing.
type noise struct {
	// grain and tint are the usual changes near the frame.
	grain, tint float32
	// side is that of the squares of cells that share a value.
	side, width int
	squares     []localNoise
}

type localNoise struct {
	grain float32
	// The echoes are what JPEG makes of a strong edge nearby.
	toneEcho, tintEcho float32
}

func (n *noise) at(x, y int) localNoise {
	return n.squares[int(uint32(y)/uint32(n.side))*n.width+int(uint32(x)/uint32(n.side))]
}

func (g *grid) measureNoise(changes []change) *noise {
	side := max(jpegBlock/2/g.factor, 4)
	squares := grid{width: (g.width + side - 1) / side, height: (g.height + side - 1) / side}
	n := &noise{side: side, width: squares.width, squares: make([]localNoise, squares.width*squares.height)}
	strongest := make([]change, len(n.squares))
	for y := range g.height {
		row := strongest[y/side*squares.width:]
		for x, c := range changes[y*g.width:][:g.width] {
			most := &row[uint32(x)/uint32(side)]
			most.broad, most.tint = higher(most.broad, c.broad), higher(most.tint, c.tint)
		}
	}
	samples, factor := n.sampleFrame(g, changes), float32(g.factor)
	for i := range n.squares {
		local := &n.squares[i]
		// The errors in tone are fine, and soon average out in a cell. Those in hue are broad.
		squares.around(i, 1, func(j int) {
			local.toneEcho = higher(local.toneEcho, 0.06*strongest[j].broad/(factor*factor*factor))
			local.tintEcho = higher(local.tintEcho, 0.3*strongest[j].tint/(factor*factor))
		})
		var weights float32
		at := squares.place(i).Mul(side)
		for _, sample := range samples {
			d := sample.at.Sub(at)
			weight := 1 / float32(1+d.X*d.X+d.Y*d.Y)
			local.grain, weights = local.grain+sample.grain*weight*weight, weights+weight*weight
		}
		// Even a picture without grain has bands.
		local.grain = higher(local.grain/weights, 0.7/factor)
	}
	return n
}

type grainSample struct {
	at    image.Point
	grain float32
}

// sampleFrame finds the usual changes, and the grain at places all round, since a wall and a floor may differ in it.
func (n *noise) sampleFrame(g *grid, changes []change) (samples []grainSample) {
	const places = 20
	var grains, tints []float32
	frame := g.frame()
	for _, i := range frame {
		at := g.place(i)
		c := changes[g.nearest(min(max(at.X, span), g.width-1-span), min(max(at.Y, span), g.height-1-span))]
		grains, tints = append(grains, c.grain), append(tints, c.tint)
	}
	n.grain, n.tint = quantile(slices.Clone(grains), 0.5), quantile(tints, 0.5)
	for k := range places {
		from, to := k*len(frame)/places, (k+1)*len(frame)/places
		// Far more grain than usual is the subject's.
		samples = append(samples, grainSample{g.place(frame[(from+to)/2]), min(quantile(grains[from:to], 0.5), 2*n.grain)})
	}
	return samples
}

// quantile sorts the values, of which there is at least one.
func quantile(values []float32, share float32) float32 {
	slices.Sort(values)
	return values[int(share*float32(len(values)-1))]
}
