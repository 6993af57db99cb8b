package scene

import (
	"fmt"
	"slices"
	"strings"

	"github.com/easel/easel/internal/toonz/level"
	"github.com/easel/easel/internal/toonz/tnz"
)

// Holds returns the edits that spell out what Tahoma2D leaves implicit: a drawing stays until the column's next cell,
// or to the end. OpenToonz would show nothing there.
func (s *Scene) Holds() (edits []tnz.Edit) {
	for _, column := range s.Columns {
		edits = append(edits, column.holds(s.Frames)...)
	}
	for _, l := range s.Levels {
		if l.Xsheet == nil {
			continue
		}
		// A sub-xsheet lasts as long as it is shown.
		frames := l.Xsheet.Frames
		for _, cells := range l.Cells {
			frames = max(frames, cells.Drawing.Number, cells.last().Number)
		}
		for _, column := range l.Xsheet.Columns {
			edits = append(edits, column.holds(frames)...)
		}
	}
	return edits
}

func (c Cells) last() level.Drawing {
	if c.Count == 1 {
		return c.Drawing
	}
	return level.Drawing{Number: c.Drawing.Number + (c.Count-1)*c.Increment}
}

// holds adds cells after the column's own, where they take the place of any in the same rows.
func (c Column) holds(frames int) (edits []tnz.Edit) {
	if c.Kind == "sound" || c.Kind == "note" {
		return nil
	}
	var added strings.Builder
	elements := slices.Collect(c.element.Child("cells").Children())
	for i, cells := range c.Cells {
		start, end := cells.Row+cells.Count, frames
		if i+1 < len(c.Cells) {
			end = c.Cells[i+1].Row
		}
		if cells.Level == nil {
			if count := elements[i].Value(1); elements[i].Attribute("stopframe") == "yes" && count.Raw != "" {
				edits = append(edits, tnz.Edit{Old: count, New: "0"})
			} else if start < end {
				fmt.Fprintf(&added, "<cell>%d %d</cell>", start, end-start)
			}
			continue
		}
		add := func(row, count int, drawing level.Drawing, increment int) {
			defined := cells.Level.element
			fmt.Fprintf(&added, "<cell>%d %d <%s id=%s/>%s %d</cell>",
				row, count, defined.Name(), tnz.Quote(defined.Attribute("id")), tnz.Quote(drawing.String()), increment)
		}
		// OpenToonz gives a stop another number, and so would miscount the drawings that follow it in a run.
		if cells.Drawing == level.Stop && cells.Count > 1 && cells.Increment > 0 {
			add(cells.Row+1, cells.Count-1, level.Drawing{Number: level.Stop.Number + cells.Increment}, cells.Increment)
		}
		const longest = 100_000
		switch held := cells.last(); {
		case held == level.Stop || cells.Blank || start >= end:
		case held.Suffix == "":
			add(start, end-start, held, 0)
		default:
			// A run loses its drawing's suffix.
			for row := start; row < min(end, longest); row++ {
				add(row, 1, held, 0)
			}
		}
	}
	if added.Len() > 0 {
		last := elements[len(elements)-1]
		edits = append(edits, tnz.Edit{Old: tnz.Value{Offset: last.Offset() + len(last.Source())}, New: added.String()})
	}
	return edits
}
