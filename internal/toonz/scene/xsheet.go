package scene

import (
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/toonz/level"
	"github.com/easel/easel/internal/toonz/tnz"
)

// Xsheet is a timeline.
type Xsheet struct {
	// Frames reaches to the last cell, whatever the file's header says. Sound is not counted.
	Frames int
	// Columns are in the order of drawing, the bottom one first.
	Columns []Column
}

// Column is a track of an xsheet.
type Column struct {
	Name string
	// Kind is level, sound, note, palette, mesh or effect, or in Tahoma2D also folder or pegbar.
	Kind string
	// Hidden columns are left out of renders.
	Hidden bool
	// Effect is the type that an effect column draws.
	Effect string
	Cells  []Cells

	element tnz.Element
}

// Cells is a run of cells in a column.
type Cells struct {
	// Row counts from 0. Count is 0 for a sound, which is as long as its file.
	Row, Count int
	// Level is nil in an effect column.
	Level *Level
	// Drawing is the first cell's, and each further cell adds Increment to its number. Blank cells have none.
	Drawing   level.Drawing
	Increment int
	Blank     bool
}

func (r *reader) xsheet(e tnz.Element) Xsheet {
	names := map[string]string{}
	for pegbar := range e.Child("pegbars").Children() {
		names[pegbar.Attribute("id")] = pegbar.Child("name").Value(0).Name()
	}
	var x Xsheet
	for element := range e.Child("columns").Children() {
		column := r.column(element)
		column.Name = names["Col"+strconv.Itoa(len(x.Columns)+1)]
		for _, cells := range column.Cells {
			if cells.Count > 0 {
				x.Frames = max(x.Frames, cells.Row+cells.Count)
			}
			if cells.Level != nil {
				cells.Level.Cells = append(cells.Level.Cells, cells)
			}
		}
		x.Columns = append(x.Columns, column)
	}
	return x
}

func (r *reader) column(e tnz.Element) Column {
	const hiddenInRenders = 2
	c := Column{Kind: strings.TrimSuffix(e.Name(), "Column"), element: e}
	status := e.Child("status").Value(0)
	switch c.Kind {
	case "level":
		r.checkLevelColumn(e)
	case "palette", "mesh":
	case "soundText":
		c.Kind = "note"
	case "zeraryFx":
		c.Kind = "effect"
		for inner := range e.Child("Toonz_zeraryColumnFx").Children() {
			if inner.Attribute("id") != "" {
				c.Effect = inner.Name()
			}
		}
	case "sound":
		status = e.Value(2)
		for clip := range e.Children() {
			if l := r.levelIn(clip); clip.Name() == "SoundCells" && l != nil {
				c.Cells = append(c.Cells, Cells{Row: clip.Value(2).Int() + clip.Value(0).Int(), Level: l, Blank: true})
			}
		}
	default:
		if !r.Tahoma() {
			r.flaw(e.Offset(), "OpenToonz does not know the column <%.40s>", e.Name())
		}
	}
	c.Hidden = status.Int()&hiddenInRenders != 0
	for cell := range e.Child("cells").Children() {
		c.Cells = append(c.Cells, r.cells(cell, c.Kind))
	}
	return c
}

func (r *reader) checkLevelColumn(e tnz.Element) {
	known := []string{"status", "camerastand_opacity", "filter_color_id", "cells", "fx", "fxnodes", "cellMarks"}
	for child := range e.Children() {
		if !r.Tahoma() && !slices.Contains(known, child.Name()) {
			r.flaw(child.Offset(), "OpenToonz does not know the tag <%.40s> in a column", child.Name())
		}
	}
}

func (r *reader) cells(e tnz.Element, kind string) Cells {
	var values [4]tnz.Value
	n := 0
	for value := range e.Values() {
		if values[n], n = value, n+1; n == len(values) {
			break
		}
	}
	c := Cells{Row: values[0].Int(), Count: values[1].Int(), Level: r.levelIn(e), Increment: values[3].Int()}
	if kind == "note" {
		first, last, _ := strings.Cut(values[0].Text(), "-")
		c.Row = tnz.Value{Raw: first}.Int()
		c.Count = max(tnz.Value{Raw: last}.Int()-c.Row, 0) + 1
	}
	drawing, ok := level.ParseDrawing(values[2].Text())
	if text := values[2].Text(); text == "x" || text == "-3" {
		drawing, ok = level.Stop, true
	}
	c.Drawing, c.Blank = drawing, !ok
	return c
}

func (r *reader) levelIn(e tnz.Element) *Level {
	for child := range e.Children() {
		return r.levels[child.Attribute("id")]
	}
	return nil
}

// markShown finds the levels that an xsheet shows, itself or through its sub-xsheets.
func markShown(x *Xsheet) {
	for _, column := range x.Columns {
		for _, cells := range column.Cells {
			if l := cells.Level; l != nil && !l.Shown {
				if l.Shown = true; l.Xsheet != nil {
					markShown(l.Xsheet)
				}
			}
		}
	}
}

// depth returns how deep sub-xsheets nest in x, and refuses more than left. Known holds -1 for those being entered.
func depth(x *Xsheet, left, limit int, known map[*Xsheet]int) (int, error) {
	deepest, seen := known[x]
	switch {
	case deepest < 0:
		return 0, tnz.Damaged("a sub-xsheet is exposed inside itself")
	case deepest > left:
		return 0, fault.New(fault.LimitExceeded, "sub-xsheets are nested more than %d deep", limit).
			WithHint("Ask the user to raise limits.nesting in the settings.")
	case seen:
		return deepest, nil
	}
	known[x] = -1
	for _, column := range x.Columns {
		for _, cells := range column.Cells {
			if cells.Level == nil || cells.Level.Xsheet == nil {
				continue
			}
			below, err := depth(cells.Level.Xsheet, left-1, limit, known)
			if err != nil {
				return 0, err
			}
			deepest = max(deepest, below+1)
		}
	}
	known[x] = deepest
	return deepest, nil
}
