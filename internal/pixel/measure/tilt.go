package measure

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/resample"
)

// Axis is what lines are meant to be parallel to.
type Axis int

// The axes.
const (
	Horizontal Axis = iota
	Vertical
)

// TiltSize is the longest side at which a picture is best given to Tilts. More pixels add time, not precision.
const TiltSize = 1400

// Tilt is how far the lines near one axis lean.
type Tilt struct {
	// Degrees are clockwise.
	Degrees float64
	// Confidence runs from 0 to 1. It is high when the lines are long and agree with each other.
	Confidence float64
	// From and To are the ends of the longest line that agrees, from the picture's top left.
	From, To [2]float64
	// Converging is true for verticals that lean towards each other. Degrees is then their lean at the centre.
	Converging bool
}

// Clear reports whether the tilt is worth acting on.
func (t Tilt) Clear() bool { return t.Confidence >= 0.35 }

// Likelier returns the axis to level a picture by. Trees and poles lean by themselves, so verticals have more to prove.
func Likelier(tilts [2]Tilt) Axis {
	if tilts[Vertical].Confidence > max(2*tilts[Horizontal].Confidence, 0.5) {
		return Vertical
	}
	return Horizontal
}

// witness is a line, in the pixels of the full picture, and its say in the result.
type witness struct {
	line
	weight float64
}

// Tilts measures the picture against both axes. It also looks at it reduced, where a soft or rippled horizon is a line.
func Tilts(ctx context.Context, m *pixel.Image) (tilts [2]Tilt, err error) {
	const levels, smallest = 3, 16
	m = m.Moved(m.Bounds().Min.Mul(-1))
	size := m.Bounds().Size()
	var witnesses [2][]witness
	for level := 0; level < levels && min(size.X, size.Y)>>level >= smallest; level++ {
		if level > 0 {
			if m, err = resample.Reduce(ctx, m.As(deep(m.Layout())), 1, image.Rectangle{Max: m.Bounds().Max.Div(2)}); err != nil {
				return tilts, err
			}
		}
		found, err := edges(ctx, m)
		if err != nil {
			return tilts, err
		}
		scale := float64(int(1) << level)
		for axis, points := range found {
			for _, l := range findLines(points, float64(max(size.X, size.Y)>>level)/2) {
				l.offset, l.length, l.from, l.to = l.offset*scale, l.length*scale, l.from*scale, l.to*scale
				// One long line tells more than many short ones, and a steep one is seldom meant to be level.
				steepness := l.angle() / (20 * degree)
				witnesses[axis] = append(witnesses[axis], witness{l, l.length * l.length * l.length / (scale * scale) / (1 + steepness*steepness)})
			}
		}
	}
	for axis := range tilts {
		tilts[axis] = verdict(witnesses[axis], Axis(axis), size)
	}
	return tilts, nil
}

// fan is lines that meet in one point, or are parallel: their slope is slope + spread*offset.
type fan struct{ slope, spread float64 }

// agreement is 1 for a line of the fan, and falls to 0 within the tolerance.
func (f fan) agreement(l line, tolerance float64) float64 {
	miss := (l.angle() - math.Atan(f.slope+f.spread*l.offset)) / tolerance
	return math.Exp(-2 * miss * miss)
}

func (f fan) support(witnesses []witness, tolerance float64) (sum float64) {
	for _, w := range witnesses {
		sum += w.weight * f.agreement(w.line, tolerance)
	}
	return sum
}

// The tolerances of agreement.
const exactly, closely, roughly = 0.15 * degree, 0.6 * degree, 2 * degree

// bestFan returns the fan that most lines agree with. Verticals converge when the camera looks up or down, but it
// takes strong lines on both sides of the centre to show it.
func bestFan(witnesses []witness, converging bool, breadth float64) (best fan) {
	const handicap = 1.5
	var most float64
	try := func(f fan, handicap float64) {
		if support := f.support(witnesses, closely) / handicap; support > most {
			best, most = f, support
		}
	}
	for _, w := range witnesses {
		try(fan{slope: w.slope}, 1)
	}
	strong := most / 20
	for _, a := range witnesses {
		for _, b := range witnesses {
			if converging && a.offset < -breadth/20 && b.offset > breadth/20 && min(a.weight, b.weight) > strong {
				spread := (b.slope - a.slope) / (b.offset - a.offset)
				try(fan{a.slope - spread*a.offset, spread}, handicap)
			}
		}
	}
	return best
}

func verdict(witnesses []witness, axis Axis, size image.Point) Tilt {
	if witnesses == nil {
		return Tilt{}
	}
	f := bestFan(witnesses, axis == Vertical, float64(size.X))
	var total float64
	for _, w := range witnesses {
		total += w.weight
	}
	share := f.support(witnesses, roughly) / total
	// Perspective gives the lines of one scene slightly different angles. Their mean would be that of no line, and
	// would shift with the crop, so the longest decides, together with those that match it.
	longest := slices.MaxFunc(witnesses, func(a, b witness) int {
		return cmp.Compare(a.weight*f.agreement(a.line, 2*roughly), b.weight*f.agreement(b.line, 2*roughly))
	})
	if f.spread == 0 {
		f.slope = longest.slope
	}
	var pull float64
	for _, w := range witnesses {
		pull += w.weight * f.agreement(w.line, exactly) * (w.slope - f.slope - f.spread*w.offset)
	}
	f.slope += pull / f.support(witnesses, exactly)
	// A line convinces when it crosses half the picture, and has enough pixels to fix an angle.
	const tooShort, enoughPixels = 0.12, 120
	length := min((longest.length/span(size, axis)-tooShort)/(0.5-tooShort), longest.length/enoughPixels)
	end := func(along float64) [2]float64 {
		x, y := along, longest.offset+longest.slope*along
		if axis == Vertical {
			x, y = -y, x
		}
		return [2]float64{x + float64(size.X)/2, y + float64(size.Y)/2}
	}
	return Tilt{
		Degrees: math.Atan(f.slope) / degree, Confidence: min(max(length, 0), 1) * share,
		From: end(longest.from), To: end(longest.to), Converging: f.spread != 0,
	}
}
