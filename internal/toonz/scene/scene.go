// Package scene says what a parsed scene file means: its camera, levels, columns and effects, and the files that it
// refers to.
package scene

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/toonz/level"
	"github.com/easel/easel/internal/toonz/tnz"
)

// Scene is an OpenToonz or Tahoma2D scene.
type Scene struct {
	Doc *tnz.Document
	// Version is the file format's, and Generator names the program that saved it.
	Version, Generator string
	// Camera is the one that renders.
	Camera  Camera
	Cameras []Camera
	Output  Output
	// Xsheet is the main one.
	Xsheet
	Levels  []*Level
	Effects []Effect
	// References are in the order of the file.
	References []Reference
	// Flaws keep OpenToonz from loading or rendering the scene. Only the first few are listed.
	Flaws []string
}

// Camera gives the size of the picture.
type Camera struct {
	Width        int     `json:"width"`
	Height       int     `json:"height"`
	WidthInches  float64 `json:"width_inches"`
	HeightInches float64 `json:"height_inches"`
}

// Output holds the scene's own render settings.
type Output struct {
	FPS float64 `json:"fps"`
	// First and Last count from 1, and are 0 when the whole scene is meant.
	First  int    `json:"first,omitempty"`
	Last   int    `json:"last,omitempty"`
	Step   int    `json:"step"`
	Shrink int    `json:"shrink"`
	Path   string `json:"path,omitempty"`
	// Multimedia, unless 0, renders each column to files of its own.
	Multimedia   int  `json:"multimedia,omitempty"`
	Stereoscopic bool `json:"stereoscopic,omitempty"`
	// Stretch is the number of rendered frames to one of the scene, and 0 when time is not stretched.
	Stretch float64 `json:"stretch,omitempty"`
	// Clapperboard is the number of frames that a movie's title card takes.
	Clapperboard int `json:"clapperboard,omitempty"`
}

// Level is a member of the scene's cast.
type Level struct {
	Name string
	Kind level.Kind
	// Path is as the scene has it, aliases included.
	Path string
	// Cells are those that expose the level, in any xsheet.
	Cells []Cells
	// Shown is false if no cell exposes it, or only those of sub-xsheets that are not shown themselves.
	Shown bool
	// Xsheet is a sub-xsheet's content.
	Xsheet *Xsheet

	element tnz.Element
}

// Effect is a node of an effects graph.
type Effect struct {
	Type string `json:"type"`
	Name string `json:"name,omitempty"`
}

// IconFolder lies beside scenes, and holds their thumbnails.
const IconFolder = "sceneIcons"

// IsFile reports whether a name is a scene's.
func IsFile(name string) bool {
	extension := level.Extension(name)
	return extension == "tnz" || extension == "tab"
}

// Tahoma reports whether Tahoma2D saved the scene.
func (s *Scene) Tahoma() bool { return strings.Contains(s.Generator, "Tahoma") }

// SavedFrames is the length that the file claims, which counts sound too.
func (s *Scene) SavedFrames() int { return tnz.Value{Raw: s.Doc.Root().Attribute("framecount")}.Int() }

// Read interprets a parsed scene, whose sub-xsheets may nest to the given depth.
func Read(doc *tnz.Document, nesting int) (*Scene, error) {
	root := doc.Root()
	if name := root.Name(); name != "tnz" && name != "tab" {
		return nil, tnz.Damaged("the file holds <%.40s>, not a scene", name).WithHint("Give a .tnz file that OpenToonz or Tahoma2D saved.")
	}
	s := &Scene{Doc: doc, Version: root.Attribute("version"), Generator: root.Child("generator").Value(0).Name()}
	r := reader{Scene: s, levels: map[string]*Level{}}
	r.checkHeader()
	for e := range root.Descendants() {
		r.visit(e)
	}
	s.Xsheet = r.xsheet(root.Child("xsheet"))
	for _, l := range s.Levels {
		if l.Kind == level.SubXsheet {
			*l.Xsheet = r.xsheet(l.element.Child("xsheet"))
		}
	}
	r.readCameras()
	r.readOutput()
	r.checkNumbers()
	if _, err := depth(&s.Xsheet, nesting, nesting, map[*Xsheet]int{}); err != nil {
		return nil, err
	}
	markShown(&s.Xsheet)
	return s, nil
}

type reader struct {
	*Scene
	// levels holds those that are defined so far, by id.
	levels map[string]*Level
}

func (r *reader) flaw(offset int, format string, args ...any) {
	const most = 10
	if len(r.Flaws) < most {
		r.Flaws = append(r.Flaws, fmt.Sprintf("line %d: %s", r.Doc.Line(offset), fmt.Sprintf(format, args...)))
	}
}

func (r *reader) checkHeader() {
	root := r.Doc.Root()
	if version, err := strconv.ParseFloat(r.Version, 64); err != nil || version == 0 || !strings.Contains(r.Version, ".") {
		r.flaw(root.Offset(), "the scene has no valid version, such as 71.1")
	}
	for e := range root.Children() {
		if !r.Tahoma() && !slices.Contains([]string{"generator", "properties", "palette", "levelSet", "levels", "xsheet", "history"}, e.Name()) {
			r.flaw(e.Offset(), "OpenToonz does not know the tag <%.40s>", e.Name())
		}
	}
}

func (r *reader) checkNumbers() {
	// These hold names, and a name may be any word.
	texts := []string{"name", "level", "soundLevel", "soundTextLevel", "style", "fxId", "text", "frame", "history"}
	for _, stray := range r.Doc.NonFinite() {
		if !slices.Contains(texts, stray.In.Name()) {
			r.flaw(stray.Offset, "<%.40s> holds %.20s where a number belongs", stray.In.Name(), stray.Raw)
		}
	}
}

// visit sees every element, because an object is defined wherever it is first needed.
func (r *reader) visit(e tnz.Element) {
	switch name := e.Name(); name {
	case "level", "soundLevel", "paletteLevel", "childLevel", "soundTextLevel":
		r.level(e)
	case "F":
		r.refer(Curve, e.Value(1), nil)
	case "imgPath":
		if inLibrary := e.Value(0).Int() == 1; !inLibrary {
			r.refer(Clapperboard, e.Value(1), nil)
		}
	case "overlayFile":
		r.refer(Overlay, e.Value(0), nil)
	case "style":
		r.References = append(r.References, styleReferences(e)...)
	default:
		// An effect's tag is its family and type, such as STD_blurFx. The family Toonz is the graph's own plumbing.
		if strings.Contains(name, "_") && !strings.HasPrefix(name, "Toonz_") && e.Child("params").Exists() {
			r.Effects = append(r.Effects, Effect{name, cmp.Or(e.Child("name").Value(0).Name(), e.Child("fxId").Value(0).Name())})
		}
	}
}

func (r *reader) level(e tnz.Element) {
	id := e.Attribute("id")
	if e.SelfClosing() {
		if id != "" && r.levels[id] == nil {
			r.flaw(e.Offset(), "the level with the id %.20s is used but not defined", id)
		}
		return
	}
	// An effect may have a parameter called level.
	path := e.Child("path").Value(0)
	if id == "" && path.Raw == "" {
		return
	}
	l := &Level{Name: e.Child("name").Value(0).Name(), Path: path.Path(), element: e}
	switch e.Name() {
	case "level":
		if l.Name = e.Value(0).Name(); l.Name == "__empty" {
			l.Name = e.Value(1).Name()
		}
		if l.Name == "_raster" || l.Name == "__raster" {
			r.flaw(e.Offset(), "a level is in a form from before OpenToonz, whose file Easel cannot tell")
		}
		l.Kind = cmp.Or(level.KindOf(l.Path), level.Raster)
	case "soundLevel":
		l.Name, l.Kind = e.Value(0).Name(), level.Sound
	case "paletteLevel":
		l.Kind = level.Palette
	case "childLevel":
		l.Kind, l.Xsheet = level.SubXsheet, &Xsheet{}
	default:
		l.Name, l.Kind = e.Value(0).Name(), level.Note
	}
	if l.Path == "" && l.Kind != level.SubXsheet && l.Kind != level.Note {
		r.flaw(e.Offset(), "the level %.40q has no path", l.Name)
	}
	r.refer(Content, path, l)
	r.refer(Scan, e.Child("scannedPath").Value(0), l)
	r.levels[id], r.Levels = l, append(r.Levels, l)
}

// readCameras prefers the cameras in the properties to those on the stage, as OpenToonz does.
func (r *reader) readCameras() {
	for e := range r.Doc.Root().Child("properties", "cameras").Children() {
		r.Cameras = append(r.Cameras, camera(e))
	}
	number, staged := 1, tnz.Element{}
	for e := range r.Doc.Root().Child("xsheet", "pegbars").Children() {
		digits, isCamera := strings.CutPrefix(e.Attribute("id"), "Camera")
		if isCamera && (e.Attribute("active") == "yes" || e.Attribute("activeboth") == "yes" || digits == "1" && !staged.Exists()) {
			number, staged = tnz.Value{Raw: digits}.Int(), e.Child("camera")
		}
	}
	if r.Camera = camera(staged); 1 <= number && number <= len(r.Cameras) {
		r.Camera = r.Cameras[number-1]
	}
}

func camera(e tnz.Element) Camera {
	pixels, inches := e.Child("cameraRes"), e.Child("cameraSize")
	c := Camera{1920, 1080, 16, 9}
	if pixels.Exists() {
		c.Width, c.Height = pixels.Value(0).Int(), pixels.Value(1).Int()
	}
	if inches.Exists() {
		c.WidthInches, c.HeightInches = inches.Value(0).Float(), inches.Value(1).Float()
	}
	return c
}

func (r *reader) readOutput() {
	var main tnz.Element
	for e := range r.Doc.Root().Child("properties", "outputs").Children() {
		if e.Attribute("name") == "main" {
			main = e
		}
	}
	first := func(names ...string) tnz.Value { return main.Child(names...).Value(0) }
	r.Output = Output{
		FPS: cmp.Or(first("fps").Float(), 24), Step: cmp.Or(first("step").Int(), 1), Shrink: cmp.Or(first("shrink").Int(), 1),
		Path: first("path").Path(), Multimedia: first("multimedia").Int(), Stereoscopic: first("stereoscopic").Int() != 0,
	}
	if from, to := first("range").Int(), main.Child("range").Value(1); to.Raw != "" && from <= to.Int() {
		r.Output.First, r.Output.Last = from+1, to.Int()+1
	}
	stretch := main.Child("timestretch")
	if from, to := stretch.Value(0).Int(), stretch.Value(1).Int(); stretch.Exists() && min(from, to) < 1 {
		r.flaw(stretch.Offset(), "time is stretched from %d to %d frames a second, on which a render hangs", from, to)
	} else if from != to {
		r.Output.Stretch = float64(to) / float64(from)
	}
	if first("clapperboardSettings", "active").Int() == 1 {
		r.Output.Clapperboard = first("clapperboardSettings", "duration").Int()
	}
}
