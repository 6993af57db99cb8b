package scene

import (
	"bufio"
	"context"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"image"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/builtin/ramp"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/vector"
)

// mostSVGBytes leaves out embedded pictures, which have their own limit.
const mostSVGBytes = 256 << 20

// WriteSVG writes the marks as a picture of the given size.
func WriteSVG(ctx context.Context, w io.Writer, marks []Mark, size image.Point) error {
	s := &svg{Writer: bufio.NewWriter(w), ctx: ctx, defined: map[any]string{}, room: mostSVGBytes}
	s.page = fmt.Sprintf(`x="0" y="0" width="%d" height="%d"`, size.X, size.Y)
	s.print(`<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 %d %d" width="%[1]d" height="%[2]d">`, size.X, size.Y)
	s.marks(marks)
	s.print("</svg>")
	if s.err != nil {
		return s.err
	}
	return s.Flush()
}

// An svg leaves errors in writing to its Writer, which keeps the first.
type svg struct {
	*bufio.Writer
	ctx context.Context
	// page is the attributes of a rectangle that covers the picture.
	page string
	ids  int
	// defined holds the ids of the pictures and ramps that are written already.
	defined map[any]string
	// room is the bytes of markup that may still be written.
	room int
	err  error
}

func (s *svg) print(format string, args ...any) {
	written, _ := fmt.Fprintf(s, format+"\n", args...)
	if s.room -= written; s.room < 0 && s.err == nil {
		s.err = fault.New(fault.LimitExceeded, "the SVG would have more than %d MB of shapes", mostSVGBytes>>20).WithHint("Use fewer copies or points, or render a PNG.")
	}
}

func (s *svg) newID() string {
	s.ids++
	return "e" + strconv.Itoa(s.ids)
}

func (s *svg) marks(marks []Mark) {
	for _, m := range marks {
		if s.err == nil {
			s.err = s.ctx.Err()
		}
		if s.err != nil {
			return
		}
		if m.Paint != nil {
			s.painted(m)
		} else {
			s.group(m)
		}
	}
}

func (s *svg) painted(m Mark) {
	switch paint := m.Paint.(type) {
	case Solid:
		s.shape(m.Shape, hex(pixel.Color(paint)), float32(toByte(paint.A))/255)
	case Gradient:
		matrix, id := paint.Matrix, s.newID()
		if m.Shape != nil {
			matrix = matrix.Then(m.Shape.Matrix.Inverse())
		}
		element, geometry := "linearGradient", `x1="0" y1="0" x2="1" y2="0"`
		if paint.Radial {
			element, geometry = "radialGradient", `cx="0" cy="0" r="1"`
		}
		if spread := paint.Ramp.Spread; spread == ramp.Repeat || spread == ramp.Reflect {
			geometry += ` spreadMethod="` + strings.ToLower(string(spread)) + `"`
		}
		stops := s.stops(paint.Ramp)
		s.print(`<%s id="%s" xlink:href="#%s" %s gradientUnits="userSpaceOnUse" gradientTransform="%s"/>`, element, id, stops, geometry, transform(matrix))
		s.shape(m.Shape, "url(#"+id+")", paint.Opacity)
	case Image:
		if paint.Picture.Uniform() {
			s.painted(Mark{Shape: m.Shape, Paint: Solid(paint.Picture.table()[0])})
		} else {
			s.print(`<use xlink:href="#%s" transform="%s"/>`, s.picture(paint.Picture), transform(paint.Matrix))
		}
	}
}

func (s *svg) shape(shape *Shape, paint string, opacity float32) {
	if shape == nil {
		s.print(`<rect %s fill="%s"%s/>`, s.page, paint, fraction("fill-opacity", opacity))
		return
	}
	attributes := fmt.Sprintf(`fill="%s"%s`, paint, fraction("fill-opacity", opacity))
	if pen := shape.Stroke; pen != nil {
		attributes = fmt.Sprintf(`fill="none" stroke="%s"%s stroke-width="%s" stroke-linecap="%s" stroke-linejoin="%s" stroke-miterlimit="%s"`,
			paint, fraction("stroke-opacity", opacity), numbers(pen.Width), pen.Cap, pen.Join, numbers(max(pen.MiterLimit, 1)))
		if len(pen.Dashes) > 0 {
			attributes += fmt.Sprintf(` stroke-dasharray="%s" stroke-dashoffset="%s"`, numbers(pen.Dashes...), numbers(pen.DashOffset))
		}
	}
	if shape.Matrix != pixel.Identity {
		attributes += ` transform="` + transform(shape.Matrix) + `"`
	}
	s.print(`<path d="%s" %s/>`, pathData(shape.Subpaths), attributes)
}

func (s *svg) group(m Mark) {
	var attributes strings.Builder
	mask := func(kind string, content func()) {
		id := s.newID()
		s.print(`<mask id="%s" maskUnits="userSpaceOnUse" %s style="mask-type:%s">`, id, s.page, kind)
		content()
		s.print("</mask>")
		fmt.Fprintf(&attributes, ` mask="url(#%s)"`, id)
	}
	if m.Shape != nil && m.Shape.Stroke != nil {
		mask("luminance", func() { s.shape(m.Shape, "#fff", 1) })
	} else if m.Shape != nil {
		id := s.newID()
		s.print(`<clipPath id="%s">`, id)
		s.shape(m.Shape, "#fff", 1)
		s.print("</clipPath>")
		fmt.Fprintf(&attributes, ` clip-path="url(#%s)"`, id)
	}
	if l := m.Layer; l != nil {
		if l.Mask != nil {
			mask("alpha", func() { s.marks(l.Mask) })
		} else if l.Hole != nil {
			mask("luminance", func() {
				s.shape(nil, "#fff", 1)
				s.shape(l.Hole, "#000", 1)
			})
		}
		attributes.WriteString(fraction("opacity", l.Opacity))
		if l.Blend != blend.Normal {
			fmt.Fprintf(&attributes, ` style="mix-blend-mode:%s"`, strings.ReplaceAll(string(l.Blend), "_", "-"))
		}
	}
	s.print("<g%s>", attributes.String())
	if m.Text != "" {
		var text strings.Builder
		_ = xml.EscapeText(&text, []byte(m.Text))
		s.print("<title>%s</title>", text.String())
	}
	s.marks(m.Children)
	s.print("</g>")
}

// stops defines a ramp with as few stops as keep it true, since SVG mixes only in sRGB, and returns its id.
func (s *svg) stops(r *ramp.Ramp) string {
	if id, found := s.defined[r]; found {
		return id
	}
	id, planes := s.newID(), r.Table()
	table := make([]pixel.Color, ramp.TableSize)
	for i := range table {
		table[i] = pixel.Color{R: planes[0][i], G: planes[1][i], B: planes[2][i], A: planes[3][i]}
	}
	s.defined[r] = id
	stop := func(i int, opacity float32) {
		s.print(`<stop offset="%.4f" stop-color="%s"%s/>`, float64(i)/(ramp.TableSize-1), hex(table[i]), fraction("stop-opacity", opacity*table[i].A))
	}
	var between func(from, to int)
	between = func(from, to int) {
		worst, most := 0, float32(0.5/255)
		for i := from + 1; i < to; i++ {
			if miss := deviation(table[from], table[i], table[to], float32(i-from)/float32(to-from)); miss > most {
				worst, most = i, miss
			}
		}
		if worst > 0 {
			between(from, worst)
			stop(worst, 1)
			between(worst, to)
		}
	}
	s.print(`<linearGradient id="%s">`, id)
	if r.Spread == ramp.Clear {
		stop(0, 0)
	}
	stop(0, 1)
	between(0, ramp.TableSize-1)
	stop(ramp.TableSize-1, 1)
	if r.Spread == ramp.Clear {
		stop(ramp.TableSize-1, 0)
	}
	s.print("</linearGradient>")
	return id
}

// deviation is how far a colour lies from a plain mix of two others.
func deviation(from, c, to pixel.Color, share float32) float32 {
	miss := func(from, v, to float32) float32 { return float32(math.Abs(float64(from + (to-from)*share - v))) }
	return max(miss(from.R, c.R, to.R), miss(from.G, c.G, to.G), miss(from.B, c.B, to.B), miss(from.A, c.A, to.A))
}

// picture defines a picture as a PNG, and returns its id.
func (s *svg) picture(p *Picture) string {
	if id, found := s.defined[p]; found {
		return id
	}
	id := s.newID()
	s.defined[p] = id
	pixels, err := Draw(s.ctx, []Mark{{Paint: Image{p, pixel.Identity}}}, p.Size)
	if err != nil {
		s.err = err
		return id
	}
	fmt.Fprintf(s, `<defs><image id="%s" width="%d" height="%d" xlink:href="data:image/png;base64,`, id, p.Size.X, p.Size.Y)
	text := base64.NewEncoder(base64.StdEncoding, s)
	_, s.err = codec.Encode(s.ctx, text, pixels, codec.Options{Format: codec.PNG})
	text.Close()
	s.print(`"/></defs>`)
	return id
}

func hex(c pixel.Color) string {
	return fmt.Sprintf("#%02x%02x%02x", toByte(c.R), toByte(c.G), toByte(c.B))
}

// fraction is an attribute that may be left out at 1.
func fraction(name string, value float32) string {
	if value >= 1 {
		return ""
	}
	return fmt.Sprintf(` %s="%.4f"`, name, max(value, 0))
}

// numbers have the precision and range with which viewers draw.
func numbers(values ...float64) string {
	var text []byte
	for _, v := range values {
		if !(math.Abs(v) >= 1e-12) {
			v = 0
		}
		text = strconv.AppendFloat(append(text, ' '), min(max(v, -math.MaxFloat32), math.MaxFloat32), 'g', -1, 32)
	}
	return string(text[1:])
}

func transform(m pixel.Matrix) string { return "matrix(" + numbers(m.A, m.C, m.B, m.D, m.X, m.Y) + ")" }

func pathData(subpaths []vector.Subpath) string {
	var data strings.Builder
	for _, subpath := range subpaths {
		data.WriteString("M" + numbers(subpath.Knots[0].At.X, subpath.Knots[0].At.Y))
		for from, to := range subpath.Curves() {
			if from.Straight(to) {
				data.WriteString("L" + numbers(to.At.X, to.At.Y))
			} else {
				data.WriteString("C" + numbers(from.After.X, from.After.Y, to.Before.X, to.Before.Y, to.At.X, to.At.Y))
			}
		}
		if !subpath.Open {
			data.WriteByte('Z')
		}
	}
	return data.String()
}
