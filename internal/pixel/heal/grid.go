package heal

import (
	"image"
	"iter"
)

// sample is a colour, and how rough the picture is there. Without the roughness, the smoothest piece would always
// seem the best match.
type sample struct{ r, g, b, rough float32 }

func (s sample) plus(t sample) sample {
	return sample{s.r + t.r, s.g + t.g, s.b + t.b, s.rough + t.rough}
}

func (s sample) minus(t sample) sample {
	return sample{s.r - t.r, s.g - t.g, s.b - t.b, s.rough - t.rough}
}

func (s sample) times(k float32) sample { return sample{s.r * k, s.g * k, s.b * k, s.rough * k} }

// energy is the square of the colour's length.
func (s sample) energy() float32 { return s.r*s.r + s.g*s.g + s.b*s.b }

// state is what a cell holds. A coarse cell has the highest state of its pixels.
type state uint8

const (
	// sound cells can be copied and matched.
	sound state = iota
	// hole cells are being healed. They can be matched, but not copied.
	hole
	// void cells say nothing: they are transparent, or in a spot whose turn has not come.
	void
	// blank cells are in the hole, and hold only a smooth guess so far.
	blank
)

func (s state) known() bool { return s <= hole }

func (s state) healing() bool { return s == hole || s == blank }

// grid is a picture, at its own size or halved some times.
type grid struct {
	rect    image.Rectangle
	samples []sample
	states  []state
}

func newGrid(rect image.Rectangle) *grid {
	g := &grid{rect, make([]sample, rect.Dx()*rect.Dy()), make([]state, rect.Dx()*rect.Dy())}
	for i := range g.states {
		g.states[i] = void
	}
	return g
}

func (g *grid) index(p image.Point) int { return (p.Y-g.rect.Min.Y)*g.rect.Dx() + p.X - g.rect.Min.X }

func (g *grid) at(p image.Point) sample { return g.samples[g.index(p)] }

func (g *grid) set(p image.Point, s sample, to state) {
	i := g.index(p)
	g.samples[i], g.states[i] = s, to
}

func (g *grid) state(p image.Point) state {
	if !p.In(g.rect) {
		return void
	}
	return g.states[g.index(p)]
}

// cells yields the cells of a rectangle that are in a state.
func (g *grid) cells(rect image.Rectangle, in state) iter.Seq[image.Point] {
	return func(yield func(image.Point) bool) {
		for p := range points(rect.Intersect(g.rect)) {
			if g.states[g.index(p)] == in && !yield(p) {
				return
			}
		}
	}
}

var (
	neighbours = [...]image.Point{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}
	quarters   = [...]image.Point{{0, 0}, {1, 0}, {0, 1}, {1, 1}}
)

func points(r image.Rectangle) iter.Seq[image.Point] {
	return func(yield func(image.Point) bool) {
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				if !yield(image.Pt(x, y)) {
					return
				}
			}
		}
	}
}

// around returns the square of cells within a distance of one.
func around(p image.Point, distance int) image.Rectangle {
	return image.Rectangle{p, p.Add(image.Pt(1, 1))}.Inset(-distance)
}

// middle returns the pixel in the middle of a cell that was halved some times.
func middle(cell image.Point, times int) image.Point {
	return cell.Mul(1 << times).Add(image.Pt(1<<times/2, 1<<times/2))
}
