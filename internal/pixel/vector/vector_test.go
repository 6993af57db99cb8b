package vector

import (
	"encoding/json"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/pixeltest"
	"github.com/easel/easel/internal/pixel/shape"
)

func box(left, top, right, bottom float64, operation Operation) Figure {
	figure := Polygon([]Point{{left, top}, {right, top}, {right, bottom}, {left, bottom}}, EvenOdd).Figures[0]
	figure.Operation = operation
	return figure
}

// circle has four arcs, as Photoshop's ellipse tool draws it.
func circle(x, y, radius float64) Path {
	const handle = 0.5522847498
	var knots []Knot
	for quarter := range 4 {
		m := pixel.Rotation(90 * float64(quarter))
		knots = append(knots, Knot{Point{1, -handle}.Mapped(m), Point{1, 0}.Mapped(m), Point{1, handle}.Mapped(m)})
	}
	return Path{Figures: []Figure{{Subpaths: []Subpath{{Knots: knots}}}}}.Mapped(pixel.Scaling(radius, radius).Then(pixel.Translation(x, y)))
}

func randomPath(random *rand.Rand, size float64) Path {
	path := Path{Inverted: random.IntN(4) == 0}
	for range 1 + random.IntN(3) {
		corners := make([]Point, 3+random.IntN(6))
		for i := range corners {
			corners[i] = Point{size * (1.4*random.Float64() - 0.2), size * (1.4*random.Float64() - 0.2)}
		}
		figure := Polygon(corners, []Rule{EvenOdd, NonZero}[random.IntN(2)]).Figures[0]
		figure.Operation = []Operation{Combine, Subtract, Intersect, Exclude}[random.IntN(4)]
		path.Figures = append(path.Figures, figure)
	}
	return path
}

// contains casts a ray from a point, for a path whose figures are single polygons.
func contains(path Path, x, y float64) bool {
	inside := path.Figures[0].Operation == Subtract || path.Figures[0].Operation == Intersect
	for _, figure := range path.Figures {
		winding, knots := 0, figure.Subpaths[0].Knots
		for i, knot := range knots {
			a, b := knot.At, knots[(i+1)%len(knots)].At
			if (a.Y < y) != (b.Y < y) && a.X+(b.X-a.X)*(y-a.Y)/(b.Y-a.Y) > x {
				winding += int(math.Copysign(1, b.Y-a.Y))
			}
		}
		within := figure.Rule == NonZero && winding != 0 || figure.Rule == EvenOdd && winding%2 != 0
		inside = figure.Operation == Combine && (inside || within) || figure.Operation == Subtract && inside && !within ||
			figure.Operation == Intersect && inside && within || figure.Operation == Exclude && inside != within
	}
	return inside != path.Inverted
}

func TestMaskMatchesPointSampling(t *testing.T) {
	const size, samples = 12, 48
	random := rand.New(rand.NewPCG(1, 2))
	for range 25 {
		path := randomPath(random, size)
		for i, got := range pixeltest.Read(path.Mask(pixel.Depth16), image.Rect(0, 0, size, size)).Color[0] {
			want := 0.0
			for s := range samples * samples {
				if contains(path, float64(i%size)+(float64(s%samples)+0.5)/samples, float64(i/size)+(float64(s/samples)+0.5)/samples) {
					want += 1.0 / (samples * samples)
				}
			}
			if math.Abs(float64(got)-want) > 1.0/samples {
				t.Fatalf("pixel %d of %+v is %.3f, want %.3f", i, path, got, want)
			}
		}
	}
}

func TestTilesAndHintsChangeNothing(t *testing.T) {
	random, rect := rand.New(rand.NewPCG(3, 4)), image.Rect(-70, -30, 1100, 900)
	for _, path := range []Path{randomPath(random, 900), randomPath(random, 900), circle(500, 450, 430), {Figures: []Figure{box(-500, 10.5, 2000, 700, Combine)}}} {
		mask := path.Mask(pixel.Depth16)
		tiled := pixeltest.Must(t)(pixel.Render(t.Context(), mask, rect))
		if difference := pixeltest.Difference(tiled, pixeltest.Read(mask, rect)); difference > 1e-3 {
			t.Errorf("tiles differ from one block by %g", difference)
		}
	}
}

func TestCurvesFollowAnExactCircle(t *testing.T) {
	rect := image.Rect(8, 16, 56, 64)
	got := pixeltest.Must(t)(pixel.Render(t.Context(), circle(32, 40, 24).Mask(pixel.Depth16), rect.Inset(-2)))
	if difference := pixeltest.Difference(got, pixeltest.Read(shape.Ellipse(rect, pixel.Depth16), rect.Inset(-2))); difference > 8.0/255 {
		t.Errorf("the largest difference is %.1f levels", 255*difference)
	}
	if bounds := circle(32, 40, 24).Bounds(); bounds != rect {
		t.Errorf("the bounds are %v, want %v", bounds, rect)
	}
}

func TestAreasAreExact(t *testing.T) {
	open := circle(5, 5, 4)
	open.Figures[0].Subpaths[0].Open = true
	for name, c := range map[string]struct {
		path      Path
		area      float64
		unbounded bool
	}{
		"nothing":               {Path{}, 0, false},
		"initial fill":          {Path{Filled: true}, 100, true},
		"inverted initial fill": {Path{Filled: true, Inverted: true}, 0, false},
		"fill and a figure":     {Path{Filled: true, Figures: []Figure{box(1, 1, 3, 3, Combine)}}, 4, false},
		"first subtracts":       {Path{Figures: []Figure{box(1, 1, 3, 3, Subtract)}}, 96, true},
		"first intersects":      {Path{Figures: []Figure{box(1, 1, 3, 3, Intersect)}}, 4, false},
		"first excludes":        {Path{Figures: []Figure{box(1, 1, 3, 3, Exclude)}}, 4, false},
		"no seam":               {Path{Figures: []Figure{box(1, 1.25, 3.5, 3, Combine), box(3.5, 1.25, 5, 3, Combine)}}, 7, false},
		"no ghost":              {Path{Figures: []Figure{box(1.5, 1.5, 3.5, 3.5, Combine), box(1.5, 1.5, 3.5, 3.5, Subtract)}}, 0, false},
		"a line":                {Polygon([]Point{{1, 1}, {8, 5}}, NonZero), 0, false},
		"no corners":            {Polygon(nil, NonZero), 0, false},
		"far corners":           {Polygon([]Point{{-1e12, 2}, {1e12, 2}, {1e12, 5}, {-1e12, 5}}, NonZero), 30, false},
		"open, closed by chord": {open, 12*math.Pi + 8, false},
	} {
		area := 0.0
		for _, v := range pixeltest.Read(c.path.Mask(pixel.Depth8), image.Rect(0, 0, 10, 10)).Color[0] {
			area += float64(v)
		}
		if math.Abs(area-c.area) > 0.01*c.area+1e-5 || c.path.Unbounded() != c.unbounded {
			t.Errorf("%s: the area is %g, want %g; unbounded is %t", name, area, c.area, c.path.Unbounded())
		}
	}
}

func TestMappedLeavesTheOriginal(t *testing.T) {
	path := circle(5, 5, 4)
	left, top, right, bottom := path.Mapped(pixel.Scaling(-0.5, 2)).Extent()
	if got := [4]float64{left, top, right, bottom}; got != [4]float64{-4.5, 2, -0.5, 18} || !reflect.DeepEqual(path, circle(5, 5, 4)) {
		t.Errorf("the extent is %v and the original is %+v", got, path)
	}
}

func TestStoredFormIsStable(t *testing.T) {
	const stored = `{"figures":[{"operation":"subtract","rule":"non_zero","subpaths":[{"knots":[` +
		`{"before":{"x":1,"y":2},"at":{"x":3,"y":4},"after":{"x":5,"y":6}}],"open":true}]}],"filled":true,"inverted":true}`
	path := Path{[]Figure{{Subtract, NonZero, []Subpath{{[]Knot{{Point{1, 2}, Point{3, 4}, Point{5, 6}}}, true}}}}, true, true, 0}
	if got, err := json.Marshal(path); err != nil || string(got) != stored {
		t.Errorf("got %s, %v", got, err)
	}
}

func FuzzMask(f *testing.F) {
	f.Add(1.0, 2.0, 7.5, 3.25, 4.0, 9.0)
	f.Add(math.NaN(), math.Inf(1), -1e300, 3.0, 1e-300, math.Inf(-1))
	f.Fuzz(func(t *testing.T, a, b, c, d, e, g float64) {
		path := Path{Figures: []Figure{{Subpaths: []Subpath{{Knots: []Knot{
			{Point{a, b}, Point{c, d}, Point{e, g}}, {Point{b, c}, Point{d, a}, Point{g, e}}, {Point{e, a}, Point{e, g}, Point{b, d}},
		}}}}}}
		for _, v := range pixeltest.Read(path.Mask(pixel.Depth8), image.Rect(0, 0, 10, 10)).Color[0] {
			if !(v >= 0 && v <= 1) {
				t.Fatalf("a pixel is %g", v)
			}
		}
	})
}

func BenchmarkMask24MP(b *testing.B) {
	for _, count := range []int{10, 1000, 100000} {
		corners := make([]Point, count)
		for i := range corners {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(count))
			radius := 1800 + 150*math.Sin(40*math.Atan2(sin, cos))
			corners[i] = Point{3000 + 1.5*radius*cos, 2000 + radius*sin}
		}
		b.Run(fmt.Sprint(count, " corners"), func(b *testing.B) {
			for b.Loop() {
				pixeltest.Must(b)(pixel.Render(b.Context(), Polygon(corners, EvenOdd).Mask(pixel.Depth8), image.Rect(0, 0, 6000, 4000)))
			}
		})
	}
}
