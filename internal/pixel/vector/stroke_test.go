package vector

import (
	"math"
	"testing"

	"github.com/easel/easel/internal/pixel"
)

func through(open bool, corners ...Point) []Subpath {
	s := Subpath{Open: open}
	for _, corner := range corners {
		s.Extend(corner)
	}
	return []Subpath{s}
}

func TestStrokesCoverTheAreaThatGeometrySays(t *testing.T) {
	line, square := through(true, Point{0, 0}, Point{60, 80}), through(false, Point{0, 0}, Point{50, 0}, Point{50, 50}, Point{0, 50})
	for name, test := range map[string]struct {
		subpaths []Subpath
		stroke   Stroke
		want     float64
	}{
		"butt":                      {line, Stroke{}, 1000},
		"square":                    {line, Stroke{Cap: SquareCap}, 1100},
		"round":                     {line, Stroke{Cap: RoundCap}, 1000 + 25*math.Pi},
		"mitres":                    {square, Stroke{Join: MiterJoin, MiterLimit: 1.5}, 2000},
		"mitres past their limit":   {square, Stroke{Join: MiterJoin, MiterLimit: 1.4}, 1950},
		"round joins":               {square, Stroke{Join: RoundJoin}, 1900 + 25*math.Pi},
		"there and back":            {through(true, Point{0, 0}, Point{100, 0}, Point{20, 0}), Stroke{Join: RoundJoin}, 1000 + 12.5*math.Pi},
		"dashes":                    {line, Stroke{Dashes: []float64{30, 10}}, 800},
		"an odd pattern, offset":    {line, Stroke{Dashes: []float64{30}, DashOffset: -20}, 500},
		"a dash over the start":     {square, Stroke{Dashes: []float64{40, 160}, DashOffset: 20, Join: MiterJoin, MiterLimit: 4}, 400},
		"a dash longer than a loop": {square, Stroke{Dashes: []float64{900, 1}, Join: MiterJoin, MiterLimit: 4}, 2000},
		"a pattern of no length":    {line, Stroke{Dashes: []float64{0, 0}}, 1000},
		"a point":                   {through(true, Point{3, 3}, Point{3, 3}), Stroke{Cap: RoundCap}, 0},
	} {
		test.stroke.Width = 10
		path, _ := test.stroke.Area(test.subpaths, pixel.Scaling(2, -1), 0.01, 10_000)
		coverage, area := path.Coverage(), 0.0
		for _, shares := range coverage.Spans(coverage.Bounds) {
			for _, share := range shares {
				area += float64(share) / 2
			}
		}
		if math.Abs(area-test.want) > 0.5 {
			t.Errorf("%s: the area is %.2f, want %.2f", name, area, test.want)
		}
	}
}

func TestAStrokeOfTooManyDashesIsRefused(t *testing.T) {
	if _, fits := (Stroke{Width: 1, Dashes: []float64{1e-30}}).Area(through(true, Point{}, Point{1e9, 0}), pixel.Identity, 0.1, 1000); fits {
		t.Error("it fits")
	}
}
