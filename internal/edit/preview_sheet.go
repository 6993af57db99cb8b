package edit

import (
	"cmp"
	"image"
	"math"
	"strconv"

	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/look"
)

// showSheet is show for a preview with a grid or an earlier state.
func (t *target) showSheet(view host.View, a previewArgs) (*shown, error) {
	const gutter = 8
	box := image.Pt(a.MaxSize, a.MaxSize)
	if a.Before > 0 {
		box.X = (box.X - gutter) / 2
	}
	view.StepsBack = a.After
	m, picture, err := t.look(view, box, a.Background)
	if err != nil {
		return nil, err
	}
	frame, earlier := m.Bounds(), m
	if a.Before > 0 {
		view.StepsBack = a.Before
		if earlier, _, err = t.look(view, box, a.Background); err != nil {
			return nil, err
		}
		if err := t.noteIfUndone(); err != nil {
			return nil, err
		}
		picture.Offset = earlier.Bounds().Dx() + gutter
		frame = frame.Add(image.Pt(picture.Offset, 0))
	}
	s := look.NewSheet(frame.Union(earlier.Bounds()).Size(), t.Fonts)
	defer s.Release()
	picture.Width, picture.Height = s.Rect.Dx(), s.Rect.Dy()
	s.Draw(m.Moved(frame.Min))
	if a.Grid {
		picture.Grid = gridStep(picture.Scale)
		err = t.drawGrid(s, frame, view.Region, picture.Grid)
	}
	if a.Before > 0 {
		s.Draw(earlier)
		caption := func(text string, in image.Rectangle) error {
			return s.Label(t.call, text, image.Pt(in.Min.X, in.Max.Y-look.LabelHeight), in)
		}
		err = cmp.Or(err, caption("before", earlier.Bounds()), caption("after", frame))
	}
	if err != nil {
		return nil, err
	}
	return picture, s.Attach(t.call)
}

// noteIfUndone keeps a comparison made after an undo from passing for one of what was undone.
func (t *target) noteIfUndone() error {
	history, err := t.session.History(t.call)
	if undone := len(history.Steps) - history.Applied; err == nil && undone > 0 {
		t.note("Neither side has the steps that were undone (%d). To see those, redo, compare, and undo again.", undone)
	}
	return err
}

// gridStep returns the smallest round number of document pixels that leaves room for labels.
func gridStep(scale float64) int {
	const closest = 48
	for decade := 10; ; decade *= 10 {
		for _, step := range [...]int{decade, 2 * decade, 5 * decade} {
			if float64(step)*scale >= closest {
				return step
			}
		}
	}
}

// drawGrid rules a frame that shows a region. Each line is light with a dark side, so that it shows on any picture.
func (t *target) drawGrid(s look.Sheet, frame, region image.Rectangle, step int) error {
	type mark struct {
		value int
		at    image.Point
	}
	var marks []mark
	rule := func(from, length, shown int, axis image.Point) {
		for value := (from + step - 1) / step * step; value < from+length; value += step {
			at := frame.Min.Add(axis.Mul(int(math.Floor(float64(value-from) * float64(shown) / float64(length)))))
			line := image.Rectangle{at, at.Add(image.Pt(axis.X+axis.Y*frame.Dx(), axis.Y+axis.X*frame.Dy()))}
			s.Shade(line.Intersect(frame), white, 0.55)
			s.Shade(line.Add(axis).Intersect(frame), black, 0.35)
			// The top row is for the columns' labels.
			if axis.X == 1 || at.Y >= look.LabelHeight {
				marks = append(marks, mark{value, at.Add(axis)})
			}
		}
	}
	rule(region.Min.X, region.Dx(), frame.Dx(), image.Pt(1, 0))
	rule(region.Min.Y, region.Dy(), frame.Dy(), image.Pt(0, 1))
	for _, m := range marks {
		if err := s.Label(t.call, strconv.Itoa(m.value), m.at, frame); err != nil {
			return err
		}
	}
	return nil
}
