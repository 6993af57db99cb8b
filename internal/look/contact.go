package look

import (
	"context"
	"image"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/typeset"
)

const (
	contactSide = 1536
	gutter      = 4
	mostColumns = 32
)

// Contact is a contact sheet: labelled pictures in reading order. It keeps only their thumbnails.
type Contact struct {
	columns int
	cell    image.Point
	entries []entry
}

type entry struct {
	thumbnail *pixel.Image
	label     string
}

// NewContact lays out a sheet on which count pictures of about the given size are as large as they can be.
// count is from 1 to 2,000.
func NewContact(count int, size image.Point) *Contact {
	const smallest = 72 // A label still fits.
	c := &Contact{entries: make([]entry, count)}
	best := 0.0
	for columns := 1; columns <= min(count, mostColumns); columns++ {
		rows := (count + columns - 1) / columns
		room := image.Pt((contactSide-gutter)/columns-gutter, (contactSide-gutter)/rows-gutter-LabelHeight)
		if scale := min(float64(room.X)/float64(size.X), float64(room.Y)/float64(size.Y)); scale > best {
			best, c.columns, c.cell = scale, columns, host.Fit(size, room)
			c.cell.X = max(c.cell.X, min(smallest, room.X))
		}
	}
	return c
}

// Cell is the most that is shown of one picture, for a caller that can draw it at that size.
func (c *Contact) Cell() image.Point { return c.cell }

// Put sets a picture, which is nil for an empty cell. Different cells may be set at once.
func (c *Contact) Put(ctx context.Context, index int, m *pixel.Image, label string) (err error) {
	if m != nil {
		m, err = Thumbnail(ctx, m, c.cell)
	}
	c.entries[index] = entry{m, label}
	return err
}

// Attach adds the sheet to a call's result. A label that is wider than its cell is left out.
func (c *Contact) Attach(call *command.Call, fonts *typeset.Library) error {
	pitch := c.cell.Add(image.Pt(gutter, gutter+LabelHeight))
	rows := (len(c.entries) + c.columns - 1) / c.columns
	s := NewSheet(image.Pt(c.columns*pitch.X+gutter, rows*pitch.Y+gutter), fonts)
	defer s.Release()
	for i, e := range c.entries {
		corner := image.Pt(i%c.columns*pitch.X+gutter, i/c.columns*pitch.Y+gutter)
		if e.thumbnail != nil {
			s.Draw(e.thumbnail.Moved(corner.Add(c.cell.Sub(e.thumbnail.Bounds().Size()).Div(2))))
		}
		if e.label == "" {
			continue
		}
		if err := s.Label(call, e.label, corner.Add(image.Pt(0, c.cell.Y)), image.Rectangle{corner, corner.Add(pitch)}); err != nil {
			return err
		}
	}
	return s.Attach(call)
}

// Spread picks at most so many of count frames, evenly from the first to the last.
func Spread(count, most int) []int {
	picked := make([]int, min(count, most))
	for i := range picked {
		picked[i] = i * (count - 1) / max(len(picked)-1, 1)
	}
	return picked
}
