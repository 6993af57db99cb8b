package toonz

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/toonz/compose"
	"github.com/easel/easel/internal/toonz/disk"
	"github.com/easel/easel/internal/toonz/level"
	"github.com/easel/easel/internal/toonz/tnz"
	"github.com/easel/easel/internal/workspace"
)

type composeArgs struct {
	Layers     []composeLayer `json:"layers" required:"true" doc:"Back to front."`
	Camera     []cameraKey    `json:"camera"`
	Output     command.Path   `json:"output" doc:"x.tnz"`
	Width      int            `json:"width" range:"1," doc:"Default: first layer's."`
	Height     int            `json:"height" range:"1,"`
	Frames     int            `json:"frames" range:"1,99999"`
	FPS        float64        `json:"fps" range:"1,240" default:"24"`
	Background *host.Color    `json:"background"`
	Overwrite  bool           `json:"overwrite"`
}

type composeLayer struct {
	Path     command.Path `json:"path" required:"true" doc:"Picture, sequence (a..png) or PSD."`
	Layer    string       `json:"layer" doc:"One of the PSD's; default all."`
	From     int          `json:"from" range:"1,99999"`
	To       int          `json:"to" range:"1,99999"`
	Hold     int          `json:"hold" range:"1,99999" doc:"Frames per drawing."`
	Loop     bool         `json:"loop"`
	Drawings []int        `json:"drawings"`
	Opacity  *float64     `json:"opacity" range:"0,100"`
	Keys     []key        `json:"keys"`
}

type composeResult struct {
	workspace.File
	Width  int     `json:"width"`
	Height int     `json:"height"`
	Frames int     `json:"frames"`
	FPS    float64 `json:"fps"`
	// Levels is the folder of the scene's own pictures.
	Levels  string           `json:"levels"`
	Columns []composedColumn `json:"columns"`
	Notes   host.Notes       `json:"notes,omitempty"`
}

// composedColumn tells where a column's keyed point rests, so that a caller can move it from there.
type composedColumn struct {
	Name string  `json:"name"`
	From int     `json:"from"`
	To   int     `json:"to"`
	X    float64 `json:"x"`
	Y    float64 `json:"y"`
}

// composition is one call of toonz_compose.
type composition struct {
	*publisher
	tools *Toolset
	view  *disk.View
	scene compose.Scene
	// folder is beside the scene.
	folder string
	// firstSize is that of the first layer's picture or canvas.
	firstSize image.Point
	columns   []composedColumn
	// last is the PSD that was read last, since the next layer is likely to come from it too.
	last     *compose.Layered
	lastPath string
}

// track is a layer whose drawings are known.
type track struct {
	composeLayer
	source *source
	// order lists the drawings as they are shown.
	order    []string
	exposure compose.Exposure
}

func (t *Toolset) compose(call *command.Call, a composeArgs) (any, error) {
	if len(a.Layers) == 0 {
		return nil, fault.New(fault.InvalidArgument, "layers is empty").WithHint("Give at least one picture.")
	}
	c := composition{publisher: t.publisher(call, a.Overwrite), tools: t, view: disk.New(call, t.Workspace, t.Limits)}
	camera := make([]key, len(a.Camera))
	for i, k := range a.Camera {
		camera[i] = key(k)
	}
	tracks, err := c.plan(a.Layers, a.Frames, lastFrame(camera))
	if err == nil {
		err = c.claimOutput(a.Output, tracks[0].source.path)
	}
	if err != nil {
		return nil, err
	}
	for i, track := range tracks {
		if err := c.add(job.Part(call, i, len(tracks), counted("Adding layer", i, len(tracks))), track); err != nil {
			return nil, fault.About(fmt.Sprintf("layers[%d]", i), err)
		}
	}

	c.scene.Size, c.scene.FPS = image.Pt(cmp.Or(a.Width, c.firstSize.X), cmp.Or(a.Height, c.firstSize.Y)), a.FPS
	c.scene.Background = *cmp.Or(a.Background, &host.Color{255, 255, 255, 0})
	if err := t.Limits.CheckSize(c.scene.Size); err != nil {
		return nil, err
	}
	if c.scene.Camera, err = poses(camera, compose.Centre(image.Rectangle{Max: c.scene.Size})); err != nil {
		return nil, fault.About("camera", err)
	}
	text := c.scene.Marshal()
	if err := tnz.CheckSize(int64(len(text)), t.Limits.SceneMB); err != nil {
		return nil, err
	}
	if err := c.write(c.Path, command.Output{Write: func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	}}); err != nil {
		return nil, err
	}
	size := c.scene.Size
	return composeResult{c.Files[len(c.Files)-1], size.X, size.Y, c.scene.Frames(), a.FPS, filepath.Join(filepath.Dir(c.Path), c.folder), c.columns, c.Notes}, nil
}

// plan finds each layer's drawings and frames. With no length given, the scene lasts until nothing more happens.
func (c *composition) plan(layers []composeLayer, length, lastCameraKey int) ([]*track, error) {
	tracks, needed := make([]*track, len(layers)), lastCameraKey
	for i, layer := range layers {
		t, err := c.track(layer)
		if err != nil {
			return nil, fault.About(fmt.Sprintf("layers[%d]", i), err)
		}
		tracks[i], needed = t, max(needed, lastFrame(t.Keys), cmp.Or(t.To, t.exposure.From-1+len(t.order)*t.exposure.Hold))
	}
	length = cmp.Or(length, needed)
	if length > mostFrames || length*len(tracks) > 100*mostFrames {
		return nil, fault.New(fault.LimitExceeded, "%d layers of %d frames are too long a scene", len(tracks), length).WithHint("Give fewer frames.")
	}
	longest := 0
	for i, t := range tracks {
		if t.exposure.To = cmp.Or(t.To, length); t.exposure.From > t.exposure.To || t.exposure.To > length {
			return nil, fault.New(fault.OutOfRange, "layers[%d] runs from frame %d to %d, in a scene of %d", i, t.exposure.From, t.exposure.To, length).
				WithHint("Keep from at or before to, and both within frames.")
		}
		longest = max(longest, t.exposure.To)
	}
	if longest < length || needed > length {
		c.Notes.Add("The scene ends with its last picture, at frame %d. Keys, drawings and frames that are planned up to frame %d go past that.", longest, max(needed, length))
	}
	return tracks, nil
}

func (c *composition) track(layer composeLayer) (*track, error) {
	source, err := c.tools.openSource(c.call, c.view, layer.Path)
	if err != nil {
		return nil, err
	}
	t := &track{composeLayer: layer, source: source, exposure: compose.Exposure{From: max(layer.From, 1), Hold: max(layer.Hold, 1), Loop: layer.Loop}}
	ids := source.ids()
	switch {
	case source.needsToonz():
		return nil, fault.New(fault.Unsupported, "only OpenToonz reads %s", source.path).WithHint("Make PNGs of it with toonz_convert first.")
	case ids[0] == level.Unnumbered && (layer.Hold != 0 || layer.Loop || layer.Drawings != nil):
		return nil, fault.New(fault.InvalidArgument, "%s is one picture, so hold, loop and drawings mean nothing", source.path).
			WithHint("Time it with from and to, or name a sequence without its number, as a..png or a_.png.")
	case len(layer.Drawings) > 0:
		all := ids
		ids = nil
		for _, number := range layer.Drawings {
			id := level.Drawing{Number: number}
			if _, found := slices.BinarySearchFunc(all, id, level.Drawing.Compare); !found {
				return nil, fault.New(fault.OutOfRange, "%s has no drawing %d", source.path, number).WithHint("Its drawings are: %s.", level.Ranges(all))
			}
			ids = append(ids, id)
		}
	}
	for _, id := range ids {
		t.order = append(t.order, id.String())
	}
	return t, nil
}

// claimOutput chooses the scene's path. The scene gets no project file, which would change the project of every other
// scene in and below its folder.
func (c *composition) claimOutput(output command.Path, firstSource string) error {
	extension, err := outputExtension(output, "tnz")
	if c.Path = output.String(); err == nil && extension == "" {
		c.Path, err = c.inFolder(output, firstSource, ".tnz")
	}
	if err != nil {
		return err
	}
	// OpenToonz would read some characters of a scene's name as part of a path's syntax.
	c.folder = strings.Map(func(r rune) rune {
		if strings.ContainsRune(`"\$`, r) || unicode.IsControl(r) {
			return '-'
		}
		return r
	}, level.Stem(filepath.Base(c.Path))) + "-levels"
	return c.claim(c.Path)
}

func (c *composition) add(ctx context.Context, t *track) error {
	layered, err := c.layered(ctx, t.source.drawings[0].path)
	switch {
	case err != nil:
		return err
	case layered != nil:
		return c.addLayered(ctx, t, layered)
	case t.Layer != "":
		return fault.New(fault.InvalidArgument, "%s has no layers", t.source.path).WithHint("Leave layer out, or give a PSD in RGB or grey.")
	}
	name := level.Stem(filepath.Base(t.source.path))
	file, shown := c.levelFile(name), map[string]bool{}
	if t.source.drawings[0].Drawing != level.Unnumbered {
		file = sequenceName(file)
	}
	for _, id := range t.order {
		shown[id] = true
	}
	var bounds image.Rectangle
	for i, d := range t.source.drawings {
		if !shown[d.String()] {
			continue
		}
		m, err := c.tools.readPicture(job.Part(ctx, i, len(t.source.drawings), "Copying "+filepath.Base(d.path)), c.view, d.path, &c.Notes)
		if err == nil {
			err = c.level(numbered(file, d.Drawing), m)
		}
		if err != nil {
			return err
		}
		if bounds = cmp.Or(bounds, m.Bounds()); bounds != m.Bounds() {
			c.Notes.Add("The drawings of %s differ in size, and are centred on the first.", filepath.Base(t.source.path))
		}
	}
	c.firstSize = cmp.Or(c.firstSize, bounds.Size())
	return c.column(t, name, file, bounds, compose.Centre(bounds))
}

func (c *composition) layered(ctx context.Context, path string) (*compose.Layered, error) {
	if path == c.lastPath {
		return c.last, nil
	}
	file, size, err := c.view.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	c.last, c.lastPath = nil, path
	if c.last, err = compose.OpenLayered(ctx, file, size, c.limits, &c.Notes); err != nil {
		return nil, fault.About(path, err)
	}
	return c.last, nil
}

// addLayered adds one layer of a PSD, which turns about its own centre, or all of them, which turn about the canvas's.
func (c *composition) addLayered(ctx context.Context, t *track, layered *compose.Layered) (err error) {
	pieces := make([]compose.Piece, 1)
	if t.Layer == "" {
		pieces = layered.Pieces()
	} else if pieces[0], err = layered.Find(t.Layer); err != nil {
		return fault.About(t.source.path, err)
	}
	c.firstSize = cmp.Or(c.firstSize, layered.Bounds().Size())
	before := len(c.columns)
	for i, piece := range pieces {
		m, err := layered.Draw(job.Part(ctx, i, len(pieces), "Drawing "+piece.Name), piece)
		if err != nil {
			return err
		}
		if m == nil {
			continue
		}
		file, pivot := c.levelFile(piece.Name), compose.Centre(layered.Bounds())
		if t.Layer != "" {
			pivot = compose.Centre(m.Bounds())
		}
		if err := cmp.Or(c.column(t, piece.Name, file, m.Bounds(), pivot), c.level(file, m)); err != nil {
			return err
		}
	}
	if len(c.columns) == before {
		return fault.New(fault.InvalidState, "nothing shows in %s", strings.TrimSpace(t.source.path+" "+t.Layer)).WithHint("Give a file or a layer that has visible pixels.")
	}
	return nil
}

// levelFile names the next column's picture, with nothing in it that OpenToonz would take for a drawing's number.
func (c *composition) levelFile(name string) string {
	words := strings.FieldsFunc(fmt.Sprintf("%.40s", name), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) })
	return fmt.Sprintf("%s/%s.png", c.folder, strings.Join(append([]string{fmt.Sprintf("%02d", len(c.columns)+1)}, words...), "-"))
}

func (c *composition) level(file string, m *pixel.Image) error {
	return c.picture(filepath.Join(filepath.Dir(c.Path), filepath.FromSlash(file)), m, codec.PNG)
}

// column adds a picture that rests at bounds.
func (c *composition) column(t *track, name, file string, bounds image.Rectangle, pivot compose.Point) (err error) {
	if len(c.columns) == c.limits.Layers {
		return fault.New(fault.LimitExceeded, "the scene would have more than %d columns", c.limits.Layers)
	}
	centre := compose.Centre(bounds)
	column := compose.Column{Name: name, File: file, Cells: t.exposure.Cells(t.order), Pivot: compose.Point{X: pivot.X - centre.X, Y: pivot.Y - centre.Y}}
	if t.Opacity != nil {
		column.Fade = 1 - *t.Opacity/100
	}
	column.Poses, err = poses(t.Keys, pivot)
	c.scene.Columns = append(c.scene.Columns, column)
	c.columns = append(c.columns, composedColumn{name, t.exposure.From, t.exposure.To, pivot.X, pivot.Y})
	return err
}
