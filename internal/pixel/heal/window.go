package heal

import (
	"context"
	"image"
	"math"

	"github.com/easel/easel/internal/pixel"
)

// pyramid is a grid and its reductions.
type pyramid struct {
	*grid
	// levels start with the grid itself, and each is half the last.
	levels []*grid
}

// window is the part of a picture around one hole.
type window struct {
	*pyramid
	// strain is how far the membrane stretches at each pixel of the hole.
	strain []float32
}

// newWindow lays the earlier patches on the picture, and cuts the spots out of it.
func newWindow(picture *pixel.Image, patches []*pixel.Image, healing, waiting []Spot) *window {
	g := newGrid(picture.Bounds())
	w := &window{&pyramid{g, []*grid{g}}, make([]float32, len(g.samples))}
	for _, m := range append([]*pixel.Image{picture}, patches...) {
		w.load(m, 0.5)
	}
	w.cut(healing, blank)
	w.cut(waiting, void)
	w.measureRoughness()
	return w
}

// load takes the pixels that have at least some alpha as sound.
func (g *grid) load(m *pixel.Image, leastAlpha float32) {
	rect := m.Bounds().Intersect(g.rect)
	for y := rect.Min.Y; y < rect.Max.Y; y++ {
		row := pixel.NewBlock(image.Rect(rect.Min.X, y, rect.Max.X, y+1), pixel.Layout{Alpha: true})
		m.Read(row)
		start := g.index(row.Rect.Min)
		for x, alpha := range row.Alpha {
			if alpha >= leastAlpha {
				g.samples[start+x], g.states[start+x] = sample{r: row.Color[0][x], g: row.Color[1][x], b: row.Color[2][x]}, sound
			}
		}
		row.Release()
	}
}

func (g *grid) cut(spots []Spot, to state) {
	for _, spot := range spots {
		for p := range g.cells(spot.Bounds(), sound) {
			if spot.covers(p) {
				g.set(p, sample{}, to)
			}
		}
	}
}

// measureRoughness compares each pixel with the one before it and the one above it.
func (g *grid) measureRoughness() {
	width := g.rect.Dx()
	for start := 0; start < len(g.samples); start += width {
		for i := start; i < start+width; i++ {
			var sum, count float32
			for _, j := range [...]int{max(i-1, start), i - width} {
				if j >= 0 && j != i && g.states[i] == sound && g.states[j] == sound {
					d := g.samples[i].minus(g.samples[j])
					sum, count = sum+float32(math.Sqrt(float64(d.energy()/3))), count+1
				}
			}
			g.samples[i].rough = sum / max(count, 1)
		}
	}
}

// level returns the picture halved n times.
func (w *pyramid) level(n int) *grid {
	for len(w.levels) <= n {
		fine := w.levels[len(w.levels)-1]
		coarse := newGrid(pixel.Halved(fine.rect, 1))
		coarse.shrink(fine, coarse.rect)
		w.levels = append(w.levels, coarse)
	}
	return w.levels[n]
}

// refresh brings the coarse levels up to date after a change.
func (w *pyramid) refresh(changed image.Rectangle) {
	for n := 1; n < len(w.levels); n++ {
		w.levels[n].shrink(w.levels[n-1], pixel.Halved(changed, n).Intersect(w.levels[n].rect))
	}
}

func (g *grid) shrink(fine *grid, rect image.Rectangle) {
	for p := range points(rect) {
		var sum sample
		worst, count := sound, float32(0)
		for _, quarter := range quarters {
			q := p.Mul(2).Add(quarter)
			state := fine.state(q)
			if worst = max(worst, state); state != void {
				sum, count = sum.plus(fine.at(q)), count+1
			}
		}
		g.set(p, sum.times(1/max(count, 1)), worst)
	}
}

// attempt is what the hole holds, kept aside.
type attempt struct {
	*grid
	strain []float32
}

func (w *window) save(box image.Rectangle) attempt {
	a := attempt{grid: newGrid(box)}
	for p := range points(box) {
		a.set(p, w.at(p), w.state(p))
		a.strain = append(a.strain, w.strain[w.index(p)])
	}
	return a
}

func (w *window) restore(a attempt) {
	for p := range points(a.rect) {
		w.set(p, a.at(p), a.state(p))
		w.strain[w.index(p)] = a.strain[a.index(p)]
	}
	w.refresh(a.rect)
}

// render returns the pixels in some states, and is transparent elsewhere.
func (g *grid) render(ctx context.Context, box image.Rectangle, layout pixel.Layout, wanted func(state) bool) (*pixel.Image, error) {
	layout.Alpha = true
	return pixel.Render(ctx, pixel.Func(layout, func(dst *pixel.Block) {
		dst.Clear()
		at := 0
		for p := range points(dst.Rect) {
			if s := g.at(p); wanted(g.state(p)) {
				for c, plane := range dst.Color {
					plane[at] = [...]float32{s.r, s.g, s.b}[c]
				}
				dst.Alpha[at] = 1
			}
			at++
		}
	}), box)
}
