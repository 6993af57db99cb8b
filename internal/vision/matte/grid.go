package matte

import (
	"context"
	"image"
	"math"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/resample"
)

// color is in tones from 0 to 255, as are all the thresholds in this package. It is a struct so that it stays in registers.
type color struct{ r, g, b float32 }

func (c color) plus(d color) color    { return color{c.r + d.r, c.g + d.g, c.b + d.b} }
func (c color) minus(d color) color   { return color{c.r - d.r, c.g - d.g, c.b - d.b} }
func (c color) times(k float32) color { return color{c.r * k, c.g * k, c.b * k} }
func (c color) tone() float32         { return (c.r + c.g + c.b) * (1.0 / 3) }

// dot is scaled so that the length of a grey is its tone.
func (c color) dot(d color) float32 { return (c.r*d.r + c.g*d.g + c.b*d.b) * (1.0 / 3) }
func (c color) length() float32     { return sqrt(c.dot(c)) }

// tint is the part of a change from a colour that more or less light on that colour cannot explain.
func (c color) tint(from color) float32 {
	// The offset gives black a hue: neutral.
	from = from.plus(color{12, 12, 12})
	along := c.dot(from)
	return sqrt(higher(c.dot(c)-along*along/from.dot(from), 0))
}

func colorAt(b *pixel.Block, i int) color {
	last := len(b.Color) - 1
	return color{b.Color[0][i], b.Color[last/2][i], b.Color[last][i]}.times(255)
}

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }

func hypot(x, y float32) float32 { return sqrt(x*x + y*y) }

// higher is max without the care for NaN, which is slow.
func higher(a, b float32) float32 {
	if a > b {
		return a
	}
	return b
}

func clamp(v, low, high float32) float32 {
	if v < low {
		return low
	} else if v > high {
		return high
	}
	return v
}

// ramp is 0 at from and 1 at to.
func ramp(v, from, to float32) float32 { return clamp((v-from)/(to-from), 0, 1) }

// grid is a part of a picture, reduced. Its cells are numbered in reading order.
type grid struct {
	picture Picture
	region  image.Rectangle
	// factor is the side of a cell, in pixels.
	factor        int
	width, height int
	cells         []color
}

// factorFor is the least that reduces an area to so many cells.
func factorFor(area image.Rectangle, cells int) int {
	return int(math.Ceil(math.Sqrt(float64(area.Dx()) * float64(area.Dy()) / float64(cells))))
}

// finerFactor is the whole picture's, since that is the scale at which its edges are sharp, unless a part would then
// have few cells.
func finerFactor(p Picture, part image.Rectangle) int {
	return min(factorFor(p.Bounds, fineCells), factorFor(part, fineCells/3))
}

func reduce(ctx context.Context, p Picture, region image.Rectangle, factor int) (*grid, error) {
	g := &grid{picture: p, region: region, factor: factor, width: (region.Dx() + factor - 1) / factor, height: (region.Dy() + factor - 1) / factor}
	mean := resample.Filter{Radius: 0.5, Weight: func(float64) float64 { return 1 }}
	reduced, err := mean.Stage(ctx, pixel.Extend(p.Source, p.Bounds, pixel.AllSides), g.toCells(), g.bounds())
	if err != nil {
		return nil, err
	}
	g.cells = make([]color, g.width*g.height)
	return g, g.read(ctx, reduced, func(i int, c color) { g.cells[i] = c })
}

// read passes on each cell of a source that is laid out as the grid is.
func (g *grid) read(ctx context.Context, src pixel.Source, each func(i int, c color)) error {
	return g.inStrips(ctx, func(top, bottom int) {
		block := pixel.NewBlock(image.Rect(0, top, g.width, bottom), src.Layout())
		defer block.Release()
		src.Read(block)
		for i := range block.Color[0] {
			each(top*g.width+i, colorAt(block, i))
		}
	})
}

// inStrips shares the rows among all cores.
func (g *grid) inStrips(ctx context.Context, work func(top, bottom int)) error {
	const rows = 32
	return pixel.Parallel(ctx, (g.height+rows-1)/rows, func(strip int) error {
		work(strip*rows, min((strip+1)*rows, g.height))
		return nil
	})
}

func (g *grid) bounds() image.Rectangle { return image.Rect(0, 0, g.width, g.height) }

func (g *grid) toCells() pixel.Matrix {
	scale := 1 / float64(g.factor)
	return pixel.Translation(float64(-g.region.Min.X), float64(-g.region.Min.Y)).Then(pixel.Scaling(scale, scale))
}

func (g *grid) place(i int) image.Point { return image.Pt(i%g.width, i/g.width) }

func (g *grid) square(i int) image.Rectangle { return image.Rect(0, 0, 1, 1).Add(g.place(i)) }

// nearest returns the cell at a place, or the nearest one.
func (g *grid) nearest(x, y int) int {
	return min(max(y, 0), g.height-1)*g.width + min(max(x, 0), g.width-1)
}

// under returns the cells in which points of the picture lie.
func (g *grid) under(points []image.Point) (cells []int) {
	for _, p := range points {
		if p.In(g.region) {
			p = p.Sub(g.region.Min).Div(g.factor)
			cells = append(cells, g.nearest(p.X, p.Y))
		}
	}
	return cells
}

// around calls visit for the cells within a square.
func (g *grid) around(i, radius int, visit func(j int)) {
	p := g.place(i)
	for y := max(p.Y-radius, 0); y <= min(p.Y+radius, g.height-1); y++ {
		for x := max(p.X-radius, 0); x <= min(p.X+radius, g.width-1); x++ {
			visit(y*g.width + x)
		}
	}
}

// frame lists the outermost cells, clockwise from the top left.
func (g *grid) frame() (cells []int) {
	var at image.Point
	for _, step := range [...]image.Point{{1, 0}, {0, 1}, {-1, 0}, {0, -1}} {
		for ; at.Add(step).In(g.bounds()); at = at.Add(step) {
			cells = append(cells, at.Y*g.width+at.X)
		}
	}
	return cells
}
