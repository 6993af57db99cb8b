// Package compose writes new OpenToonz scenes. It takes Easel's units, which are pixels from the top left and degrees
// clockwise, and writes OpenToonz's: inches from the centre with y upwards, and degrees anticlockwise.
package compose

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/toonz/tnz"
)

// DPI is the resolution of the camera and of every level, so that a pixel of one is a pixel of the other.
const DPI = 120

// Scene is a scene to write.
type Scene struct {
	Size image.Point
	// Inches is the width that the camera sees. Zero means its width in pixels at DPI.
	Inches     float64
	FPS        float64
	Background host.Color
	// Columns are from back to front.
	Columns []Column
	// Camera's poses place the middle of the view, and their Scale magnifies it. With none, it rests in the middle.
	Camera []Pose
}

// Column shows one level.
type Column struct {
	Name string
	// File is relative to the scene's folder, with slashes and no double quotes.
	File string
	// Cells names the drawing in each frame, such as 0012 or Still, or is "" where there is none.
	Cells []string
	// Fade is 0 for a column that is opaque, and 1 for one that is invisible.
	Fade float64
	// Pivot is the point that the poses place, scale and turn about, measured from the picture's centre.
	Pivot Point
	// With no poses, the pivot rests in the middle of the scene.
	Poses []Pose
}

// Still is the drawing of a level that has no numbers.
const Still = "-"

// Point is in pixels.
type Point struct{ X, Y float64 }

// Centre returns the middle of a rectangle.
func Centre(r image.Rectangle) Point {
	return Point{float64(r.Min.X+r.Max.X) / 2, float64(r.Min.Y+r.Max.Y) / 2}
}

// Frames is the scene's length.
func (s *Scene) Frames() (count int) {
	for _, column := range s.Columns {
		count = max(count, len(column.Cells))
	}
	return count
}

// Marshal returns the scene's file.
func (s *Scene) Marshal() []byte {
	var w writer
	w.open(`tnz framecount="%d" version="71.1"`, s.Frames())
	w.leaf("generator", tnz.Quote("Easel"))
	s.writeProperties(&w)

	// Objects share one series of ids: for each column its level, itself and its effect, and then the two last effects.
	level, column, effect := func(i int) int { return 3*i + 1 }, func(i int) int { return 3*i + 2 }, func(i int) int { return 3*i + 3 }
	sheetEffect, outputEffect := level(len(s.Columns)), column(len(s.Columns))
	names := s.levelNames()
	w.open("levelSet")
	w.open("levels")
	for i, c := range s.Columns {
		w.open("level id='%d'", level(i))
		w.line(`%s <info dpix="%d" dpiy="%[2]d"/>`, tnz.Quote(names[i]), DPI)
		w.leaf("path", `"$scenefolder/`+c.File+`"`)
		w.close(1)
	}
	w.close(1)
	w.open(`folder name="Cast" type="default"`)
	w.open("levels")
	for i := range s.Columns {
		w.line("<level id='%d'/>", level(i))
	}
	w.close(3)

	w.open("xsheet")
	w.open("columns")
	for i, c := range s.Columns {
		w.open("levelColumn id='%d'", column(i))
		w.leaf("status", 0)
		if c.Fade > 0 {
			w.leaf("camerastand_opacity", math.Round(255*(1-c.Fade)))
		}
		c.writeCells(&w, level(i))
		w.open("fx")
		w.effect("Toonz_columnFx", effect(i), "")
		w.close(2)
	}
	w.close(1)
	s.writePegbars(&w, names)
	w.open("fxnodes")
	w.open("terminal")
	for i := range s.Columns {
		w.leaf("fxnode", fmt.Sprintf("<Toonz_columnFx id='%d'/>", effect(i)))
	}
	w.close(1)
	w.open("xsheet")
	w.effect("Toonz_xsheetFx", sheetEffect, "")
	w.close(1)
	w.open("output")
	w.effect("Toonz_outputFx", outputEffect, fmt.Sprintf("<source><Toonz_xsheetFx id='%d'/></source>", sheetEffect))
	w.close(4)
	return w.Bytes()
}

// levelNames makes the names distinct, and avoids the words that mean an older format where a name is read.
func (s *Scene) levelNames() (names []string) {
	taken := map[string]bool{"": true, "__empty": true, "_raster": true, "__raster": true}
	for _, column := range s.Columns {
		name := column.Name
		for n := 2; taken[strings.ToLower(name)]; n++ {
			name = column.Name + " " + strconv.Itoa(n)
		}
		taken[strings.ToLower(name)] = true
		names = append(names, name)
	}
	return names
}

func (s *Scene) writeProperties(w *writer) {
	w.open("properties")
	w.open("cameras")
	s.writeCamera(w)
	w.close(1)
	w.open("outputs")
	for _, name := range []string{"main", "preview"} {
		w.open("output name=%q", name)
		w.leaf("range", 0, -1)
		w.leaf("step", 1)
		w.leaf("shrink", 1)
		w.leaf("fps", s.FPS)
		w.leaf("path", `"+outputs/.png"`)
		w.close(1)
	}
	w.close(1)
	w.leaf("bgColor", s.Background[0], s.Background[1], s.Background[2], s.Background[3])
	w.leaf("columnColorFilterOnRender", 1) // Otherwise a column's opacity shows only in the viewer.
	w.close(1)
}

func (s *Scene) writeCamera(w *writer) {
	inches := s.Inches
	if inches == 0 {
		inches = float64(s.Size.X) / DPI
	}
	w.open("camera")
	w.leaf("cameraSize", inches, inches*float64(s.Size.Y)/float64(s.Size.X))
	w.leaf("cameraRes", s.Size.X, s.Size.Y)
	w.close(1)
}

// writeCells writes each hold as one run, except that a drawing with a suffix cannot be repeated within one.
func (c Column) writeCells(w *writer, level int) {
	w.open("cells")
	for row := 0; row < len(c.Cells); {
		drawing, count := c.Cells[row], 1
		_, notNumber := strconv.Atoi(drawing)
		repeats := notNumber == nil || drawing == Still
		for repeats && row+count < len(c.Cells) && c.Cells[row+count] == drawing {
			count++
		}
		if drawing != "" {
			w.leaf("cell", row, count, fmt.Sprintf("<level id='%d'/>", level)+tnz.Quote(drawing), 0)
		}
		row += count
	}
	w.close(1)
}

func (s *Scene) writePegbars(w *writer, names []string) {
	const parent = `<parent handle="B" id="%s" parentHandle="B"></parent>`
	middle := Centre(image.Rectangle{Max: s.Size})
	w.open("pegbars")
	w.open(`pegbar id="Table"`)
	w.line(parent, "None")
	w.close(1)
	w.open(`pegbar activeboth="yes" id="Camera1"`)
	w.line(parent, "None")
	// A camera that is scaled up sees more.
	writePoses(w, s.Camera, middle, func(zoom float64) float64 { return 1 / zoom })
	s.writeCamera(w)
	w.close(1)
	for i, c := range s.Columns {
		w.open(`pegbar id="Col%d"`, i+1)
		w.line(parent, "Table")
		w.leaf("name", tnz.Quote(names[i]))
		w.leaf("center", c.Pivot.X/DPI, -c.Pivot.Y/DPI, 0, 0)
		writePoses(w, c.Poses, middle, func(scale float64) float64 { return scale })
		w.close(1)
	}
	w.close(1)
}

// writer writes nested tags, one to a line.
type writer struct {
	bytes.Buffer
	opened []string
}

func (w *writer) line(format string, args ...any) {
	w.WriteString(strings.Repeat("  ", len(w.opened)))
	fmt.Fprintf(w, format+"\n", args...)
}

func (w *writer) open(format string, args ...any) {
	w.line("<"+format+">", args...)
	name, _, _ := strings.Cut(format, " ")
	w.opened = append(w.opened, name)
}

func (w *writer) close(count int) {
	for range count {
		name := w.opened[len(w.opened)-1]
		w.opened = w.opened[:len(w.opened)-1]
		w.line("</%s>", name)
	}
}

func (w *writer) leaf(tag string, values ...any) { w.line("<%s>%s</%[1]s>", tag, tokens(values...)) }

func (w *writer) effect(kind string, id int, ports string) {
	w.line("<%s id='%d'><params></params><ports>%s</ports></%[1]s>", kind, id, ports)
}

func tokens(values ...any) string {
	texts := make([]string, len(values))
	for i, value := range values {
		if number, ok := value.(float64); ok {
			value = strconv.FormatFloat(number+0, 'f', -1, 64) // Adding zero turns -0 into 0.
		}
		texts[i] = fmt.Sprint(value)
	}
	return strings.Join(texts, " ")
}
