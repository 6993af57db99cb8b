package jfif

import (
	"image"

	"github.com/easel/easel/internal/pixel/kernel"
)

// MostHalvings is how often a picture can be halved while it is decoded: each block is then one sample.
const MostHalvings = 3

// Plane is one channel of a scan, at some scale.
type Plane struct {
	// Scale is the pixels that a sample spans, across and down.
	Scale image.Point

	scan *Scan
	channel
	// samples is the size of a decoded block.
	samples image.Point
	// places says where each level goes. Those that are not wanted go where the mean is written afterwards.
	places  [256]uint8
	last    uint8
	factors [levels]float32
}

// Planes returns the channels of the picture when it is halved so many times. A pixel that reaches past the right
// or the bottom edge is kept.
func (s *Scan) Planes(halvings int) []*Plane {
	var planes []*Plane
	for _, c := range s.channels {
		// pixels is what a block covers.
		pixels := image.Pt(s.channels[0].blocks.X/c.blocks.X, s.channels[0].blocks.Y/c.blocks.Y).Mul(side >> halvings)
		p := &Plane{scan: s, channel: *c, samples: image.Pt(min(pixels.X, side), min(pixels.Y, side))}
		p.Scale = cover(pixels, p.samples)
		// Doubling the frequencies leaves the block at half its size in the first samples of the transform.
		spread := cover(image.Pt(side, side), p.samples)
		for k, place := range zigzag {
			if across, down := int(place/side)*spread.X, int(place%side)*spread.Y; across < side && down < side {
				to := across*side + down
				p.places[k], p.last, p.factors[to] = uint8(to), uint8(k), float32(float64(c.steps[k])*kernel.Gain(to)/8)
			}
		}
		planes = append(planes, p)
	}
	return planes
}

// Read fills dst with a rectangle of samples, row by row. Many goroutines may call it at once.
func (p *Plane) Read(dst []byte, rect image.Rectangle) {
	// A piece of this many blocks is a little wider than a tile.
	const most = 40
	const stride = most * side
	var spectra [most]kernel.Spectrum
	var samples [side * stride]byte
	end := cover(rect.Max, p.samples)
	for row := rect.Min.Y / p.samples.Y; row < end.Y; row++ {
		for column := rect.Min.X / p.samples.X; column < end.X; column += most {
			piece := spectra[:min(most, end.X-column)]
			p.readSpectra(piece, column, row)
			kernel.InverseDCT(samples[:], stride, p.samples.X, piece, &p.factors)

			corner := image.Pt(column*p.samples.X, row*p.samples.Y)
			part := image.Rect(0, 0, len(piece)*p.samples.X, p.samples.Y).Add(corner).Intersect(rect)
			for y := part.Min.Y; y < part.Max.Y; y++ {
				copy(dst[(y-rect.Min.Y)*rect.Dx()+part.Min.X-rect.Min.X:][:part.Dx()], samples[(y-corner.Y)*stride+part.Min.X-corner.X:])
			}
		}
	}
}

// readSpectra reads blocks that lie side by side.
func (p *Plane) readSpectra(spectra []kernel.Spectrum, column, row int) {
	s := p.scan
	blocks := s.blocks[row/p.blocks.Y*s.units.X*s.unitBlocks+p.first+row%p.blocks.Y*p.blocks.X:]
	// A unit is one or two blocks wide.
	wide := (p.blocks.X - 1) & 1
	clear(spectra)
	for i := range spectra {
		b := blocks[(column+i)>>wide*s.unitBlocks+(column+i)&wide]
		w, position := windowAt(s.data, b.position())
		p.levels.read(&spectra[i], &p.places, p.last, w, position)
		spectra[i][0] = int16(b)
	}
}
