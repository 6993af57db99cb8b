package look

import (
	"context"
	"image"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
	"github.com/easel/easel/internal/typeset"
)

// Sheet is a small sRGB picture that is put together for the caller to look at. Release it after use.
type Sheet struct {
	*pixel.Block
	fonts *typeset.Library
}

var sheetLayout = pixel.Layout{Depth: pixel.Depth8}

// NewSheet returns a dark, empty sheet.
func NewSheet(size image.Point, fonts *typeset.Library) Sheet {
	const charcoal = 0.15
	s := Sheet{pixel.NewBlock(image.Rectangle{Max: size}, sheetLayout), fonts}
	for _, plane := range s.Color {
		kernel.Fill(plane, charcoal)
	}
	return s
}

// Draw lays an image on the sheet, at its own bounds.
func (s Sheet) Draw(m *pixel.Image) {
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

// Shade lays a colour over a rectangle.
func (s Sheet) Shade(rect image.Rectangle, color pixel.Color, opacity float32) {
	color.A = opacity
	s.Draw(pixel.Solid(rect, pixel.Layout{Depth: pixel.Depth8, Alpha: true}, color))
}

// LabelHeight is the height of a label's plate.
const LabelHeight = 17

// Label writes white on a dark plate, which can be read on any picture. One that does not fit in room is left out.
func (s Sheet) Label(ctx context.Context, text string, at image.Point, room image.Rectangle) error {
	const size, padding = 13, 3
	layout, err := s.fonts.Shape(ctx, typeset.Text{Content: text, Size: size})
	if err != nil {
		return err
	}
	letters, err := layout.Render(ctx, pixel.Translation(float64(at.X+padding), float64(at.Y)), pixel.Color{R: 1, G: 1, B: 1, A: 1}, pixel.Depth8)
	if err != nil {
		return err
	}
	if plate := image.Rect(at.X, at.Y, letters.Bounds().Max.X+padding, at.Y+LabelHeight); plate.In(room) {
		s.Shade(plate, pixel.Color{}, 0.7)
		s.Draw(letters)
	}
	return nil
}

// Attach adds the sheet to a call's result.
func (s Sheet) Attach(call *command.Call) error {
	m, err := pixel.Render(call, pixel.Func(sheetLayout, func(dst *pixel.Block) { dst.Copy(s.Block) }), s.Rect)
	if err != nil {
		return err
	}
	return Attach(call, m)
}
