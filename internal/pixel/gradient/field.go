package gradient

import (
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/easel/easel/internal/pixel"
)

// Style is the form in which a gradient spreads. The zero value acts as Linear.
type Style string

// The styles. All but Linear spread from a centre.
const (
	Linear Style = "linear"
	Radial Style = "radial"
	// Angle sweeps clockwise around the centre.
	Angle     Style = "angle"
	Reflected Style = "reflected"
	Diamond   Style = "diamond"
)

// Styles lists every style.
var Styles = []Style{Linear, Radial, Angle, Reflected, Diamond}

// Field is a gradient laid over the plane.
type Field struct {
	Gradient Gradient
	Style    Style
	// toUnit takes the start of the gradient to the origin, and its end to (1, 0).
	toUnit pixel.Matrix
}

// Between lays the gradient from one point to another, in the continuous coordinates of pixel.Matrix. If the two
// are the same, it shows its last colour.
func (g Gradient) Between(style Style, fromX, fromY, toX, toY float64) Field {
	dx, dy := toX-fromX, toY-fromY
	if dx == 0 && dy == 0 {
		return Field{g, Linear, pixel.Matrix{X: 1}}
	}
	return Field{g, style, pixel.Matrix{A: dx, B: -dy, C: dy, D: dx, X: fromX, Y: fromY}.Inverse()}
}

// Mapped returns the field as m maps it.
func (f Field) Mapped(m pixel.Matrix) Field {
	f.toUnit = m.Inverse().Then(f.toUnit)
	return f
}

// Source draws the field. A grey layout uses the red values, and one without alpha ignores the opacity stops.
func (f Field) Source(layout pixel.Layout) pixel.Source {
	ramp := f.Gradient.Ramp()
	return pixel.Func(layout, func(dst *pixel.Block) {
		for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
			f.places(dst.Row(0, y), float64(dst.Rect.Min.X)+0.5, float64(y)+0.5)
		}
		ramp.Apply(dst.Color, dst.Alpha)
	})
}

// places finds how far along the gradient each pixel of a row is, given the centre of the first.
func (f Field) places(row []float32, x, y float64) {
	u0, v0 := f.toUnit.Apply(x, y)
	du, dv := f.toUnit.A, f.toUnit.C
	switch f.Style {
	case Radial:
		for i := range row {
			u, v := u0+float64(i)*du, v0+float64(i)*dv
			row[i] = float32(math.Sqrt(u*u + v*v))
		}
	case Angle:
		for i := range row {
			// The nudges keep rounding from scattering the centre and the seam between the two ends.
			turn := math.Atan2(v0+float64(i)*dv+1e-11, u0+float64(i)*du+1e-6) / (2 * math.Pi)
			row[i] = float32(turn - math.Floor(turn))
		}
	case Reflected:
		for i := range row {
			row[i] = float32(math.Abs(u0 + float64(i)*du))
		}
	case Diamond:
		for i := range row {
			row[i] = float32(math.Abs(u0+float64(i)*du) + math.Abs(v0+float64(i)*dv))
		}
	default:
		for i := range row {
			row[i] = float32(u0 + float64(i)*du)
		}
	}
}

// Fill is a gradient that fits itself to a box, as in a fill layer or a layer style.
type Fill struct {
	Gradient Gradient `json:"gradient"`
	Style    Style    `json:"style,omitempty"`
	// Angle is the direction in which it runs, in degrees anticlockwise from the right, as Photoshop counts.
	Angle float64 `json:"angle"`
	// Scale is its length as a percentage of the way across the box. Zero means 100.
	Scale float64 `json:"scale,omitempty"`
	// The offsets move its centre, by a percentage of the box's width and height.
	OffsetX float64 `json:"offset_x,omitempty"`
	OffsetY float64 `json:"offset_y,omitempty"`
}

// Unsupported names the settings that cannot be drawn rightly.
func (f Fill) Unsupported() []string {
	if f.Style != "" && !slices.Contains(Styles, f.Style) {
		return []string{fmt.Sprintf("the gradient style %q", f.Style)}
	}
	return f.Gradient.Unsupported()
}

// In lays the gradient over a box.
func (f Fill) In(box image.Rectangle) Field { return f.Within(pixel.Identity.Extent(box)) }

// Within lays the gradient over a box whose sides need not lie between pixels, such as that of a path. Like
// Photoshop, it starts and ends on whole pixels, and a scaled gradient is equally long on both sides of one.
func (f Fill) Within(left, top, right, bottom float64) Field {
	// A coordinate that misses a whole number only by rounding must not lose a pixel.
	const slack = 1e-6
	width, height := max(right-left, 1), max(bottom-top, 1)
	x, y := left+width*(0.5+f.OffsetX/100), top+height*(0.5+f.OffsetY/100)
	sin, cos := math.Sincos(f.Angle * math.Pi / 180)
	reach := min(width/math.Abs(cos), height/math.Abs(sin)) / 2
	dx, dy := reach*cos, -reach*sin
	if f.Scale != 0 && f.Scale != 100 {
		dx, dy = math.Trunc(dx*(f.Scale/100+slack)), math.Trunc(dy*(f.Scale/100+slack))
	}
	fromX, fromY := x, y
	if f.Style == Linear || f.Style == "" {
		fromX, fromY = x-dx, y-dy
	}
	centre := func(v float64) float64 { return math.Floor(v+slack) + 0.5 }
	return f.Gradient.Between(f.Style, centre(fromX), centre(fromY), centre(x+dx), centre(y+dy))
}
