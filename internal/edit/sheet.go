package edit

import (
	"image"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
	"github.com/easel/easel/internal/typeset"
)

// sheet is a small sRGB picture that is put together for the caller to look at. Release it after use.
type sheet struct{ *pixel.Block }

var sheetLayout = pixel.Layout{Depth: pixel.Depth8}

func newSheet(size image.Point) sheet {
	const charcoal = 0.15
	s := sheet{pixel.NewBlock(image.Rectangle{Max: size}, sheetLayout)}
	for _, plane := range s.Color {
		kernel.Fill(plane, charcoal)
	}
	return s
}

// draw lays an image on the sheet, at its own bounds.
func (s sheet) draw(m *pixel.Image) {
	rect := m.Bounds().Intersect(s.Rect)
	top := pixel.NewBlock(rect, pixel.Layout{Alpha: true})
	defer top.Release()
	m.Read(top)
	for c := range s.Color {
		for y := rect.Min.Y; y < rect.Max.Y; y++ {
			kernel.Lerp(s.Span(c, rect.Min.X, rect.Max.X, y), top.Row(c, y), top.Row(len(top.Color), y))
		}
	}
}

func (s sheet) shade(rect image.Rectangle, color pixel.Color, opacity float32) {
	color.A = opacity
	s.draw(pixel.Solid(rect, pixel.Layout{Depth: pixel.Depth8, Alpha: true}, color))
}

const labelHeight = 17

// label writes white on a dark plate, which can be read on any picture. One that does not fit in room is left out.
func (t *target) label(s sheet, text string, at image.Point, room image.Rectangle) error {
	const size, padding = 13, 3
	layout, err := t.Fonts.Shape(t.call, typeset.Text{Content: text, Size: size})
	if err != nil {
		return err
	}
	letters, err := layout.Render(t.call, pixel.Translation(float64(at.X+padding), float64(at.Y)), white, pixel.Depth8)
	if err != nil {
		return err
	}
	if plate := image.Rect(at.X, at.Y, letters.Bounds().Max.X+padding, at.Y+labelHeight); plate.In(room) {
		s.shade(plate, black, 0.7)
		s.draw(letters)
	}
	return nil
}

func (t *target) attachSheet(s sheet) error {
	m, err := pixel.Render(t.call, pixel.Func(sheetLayout, func(dst *pixel.Block) { dst.Copy(s.Block) }), s.Rect)
	if err != nil {
		return err
	}
	return t.attach(m)
}
