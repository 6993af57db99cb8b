package journal

import (
	"image"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
)

// entry is a line of the log: a step, a checkpoint, a save, or else a travel. It holds states, not operations, so replaying
// it computes nothing, needs no font, and gives the same pixels in every later version.
type entry struct {
	Step       string `json:"step,omitempty"`
	Checkpoint string `json:"checkpoint,omitempty"`
	// Saved is the file that the scene was written to.
	Saved  string `json:"saved,omitempty"`
	Travel int    `json:"travel,omitempty"`
	// Forget is how many of the oldest steps this one pushes out.
	Forget    int  `json:"forget,omitempty"`
	Forgotten bool `json:"forgotten,omitempty"`
	LastLayer int  `json:"last_layer,omitempty"`

	Scene *sceneRecord `json:"scene,omitempty"`
	// Layers, contents first, and Rasters are those of the scene that the log does not hold yet.
	Layers  []layerRecord  `json:"layers,omitempty"`
	Rasters []rasterRecord `json:"rasters,omitempty"`
}

type sceneRecord struct {
	Width     int             `json:"width"`
	Height    int             `json:"height"`
	Depth     pixel.Depth     `json:"depth"`
	Gray      bool            `json:"gray,omitempty"`
	Layers    []int           `json:"layers"`
	Selection placedRecord    `json:"selection,omitzero"`
	Selected  []int           `json:"selected"`
	Channels  []channelRecord `json:"channels,omitempty"`
	Stored    placedRecord    `json:"stored,omitzero"`
	// These name blobs.
	Resources string `json:"resources,omitempty"`
	Blocks    string `json:"blocks,omitempty"`
	MaskTint  string `json:"mask_tint,omitempty"`
}

type channelRecord struct {
	Name    string       `json:"name"`
	Pixels  placedRecord `json:"pixels,omitzero"`
	ID      int          `json:"id,omitempty"`
	Display []byte       `json:"display,omitempty"`
}

type layerRecord struct {
	Serial int `json:"serial"`
	Number int `json:"number"`
	host.Properties
	scene.Settings
	Pixels placedRecord `json:"pixels,omitzero"`
	Mask   *maskRecord  `json:"mask,omitempty"`
	Vector *maskRecord  `json:"vector,omitempty"`
	Layers []int        `json:"layers,omitempty"`
	// These name blobs.
	Record   string   `json:"record,omitempty"`
	Patterns []string `json:"patterns,omitempty"`
}

type maskRecord struct {
	Enabled  bool         `json:"enabled"`
	Inverted bool         `json:"inverted,omitempty"`
	Pixels   placedRecord `json:"pixels,omitzero"`
	Lift     uint8        `json:"lift,omitempty"`
	Feather  float64      `json:"feather,omitempty"`
}

type placedRecord struct {
	Raster int `json:"raster"`
	X      int `json:"x"`
	Y      int `json:"y"`
}

// serials are the things that the log holds, both ways round.
type serials[T any] struct {
	of   map[*T]int
	by   map[int]*T
	last int
}

func (s *serials[T]) add(serial int, item *T) {
	if s.of == nil {
		s.of, s.by = map[*T]int{}, map[int]*T{}
	}
	s.of[item], s.by[serial], s.last = serial, item, max(s.last, serial)
}

func (s *serials[T]) forget() { s.of, s.by = nil, nil }

// encoder adds a scene to an entry, and stores its new rasters. It keeps the first error.
type encoder struct {
	*Journal
	entry *entry
	err   error
}

func (j *Journal) encode(e *entry, s *scene.Scene) error {
	enc := encoder{Journal: j, entry: e}
	e.Scene = &sceneRecord{
		Width: s.Size.X, Height: s.Size.Y, Depth: s.Depth, Gray: s.Gray, Layers: enc.stack(s.Layers),
		Selection: enc.placed(s.Selection), Selected: s.Selected, Stored: enc.placed(s.Stored),
		Resources: enc.blob(s.Kept.Resources), Blocks: enc.blob(s.Kept.Blocks), MaskTint: enc.blob(s.Kept.MaskTint),
	}
	for _, c := range s.Channels {
		e.Scene.Channels = append(e.Scene.Channels, channelRecord{c.Name, enc.placed(c.Pixels), c.ID, []byte(c.Display)})
	}
	return enc.err
}

func (enc *encoder) stack(layers []*scene.Layer) []int {
	serials := make([]int, len(layers))
	for i, l := range layers {
		if enc.layers.of[l] == 0 {
			record := layerRecord{
				Number: l.Number, Properties: l.Properties, Settings: l.Settings, Pixels: enc.placed(l.Pixels),
				Mask: enc.mask(l.Mask), Vector: enc.mask(l.Vector), Layers: enc.stack(l.Children), Record: enc.blob(l.Record),
			}
			record.Style, record.Patterns = enc.withoutPatterns(l.Style)
			record.Serial = enc.layers.last + 1
			enc.layers.add(record.Serial, l)
			enc.entry.Layers = append(enc.entry.Layers, record)
		}
		serials[i] = enc.layers.of[l]
	}
	return serials
}

func (enc *encoder) mask(m scene.Mask) *maskRecord {
	if !m.Present {
		return nil
	}
	return &maskRecord{m.Enabled, m.Inverted, enc.placed(m.Pixels), m.Lift, m.Feather}
}

func (enc *encoder) placed(p scene.Placed) placedRecord {
	if p.Raster == nil || enc.err != nil {
		return placedRecord{}
	}
	if enc.rasterInfo[p.Raster] == nil {
		if enc.err = enc.writePack(p.Raster, enc.rasters.last+1); enc.err != nil {
			return placedRecord{}
		}
	}
	record := enc.rasterInfo[p.Raster].rasterRecord
	if enc.rasters.of[p.Raster] == 0 {
		enc.rasters.add(record.Serial, p.Raster)
		enc.entry.Rasters = append(enc.entry.Rasters, record)
	}
	return placedRecord{record.Serial, p.At.X, p.At.Y}
}

// decoder is the inverse of encoder. It notes the first thing that makes no sense.
type decoder struct {
	*Journal
	err error
}

// decode returns the entry's scene, or nil if it has none.
func (j *Journal) decode(e entry) (*scene.Scene, error) {
	dec := decoder{Journal: j}
	for _, r := range e.Rasters {
		dec.check(validSize(r.Width, r.Height, r.Depth) && r.Serial > 0, "raster", r.Serial)
		raster := &scene.Raster{Size: image.Pt(r.Width, r.Height), Layout: r.layout(), Bytes: r.Bytes}
		j.rasters.add(r.Serial, raster)
		j.remember(raster, r, nil)
	}
	for _, r := range e.Layers {
		dec.check((r.Kind == host.AdjustmentLayer || r.Adjustment == nil) && (r.Kind == host.TextLayer) == (r.Text != nil), "layer", r.Serial)
		layer := &scene.Layer{
			Number: r.Number, Properties: r.Properties, Settings: r.Settings, Pixels: dec.placed(r.Pixels),
			Mask: dec.mask(r.Mask), Vector: dec.mask(r.Vector), Children: dec.stack(r.Layers), Record: dec.blob(r.Record),
		}
		layer.Style = dec.withPatterns(r.Style, r.Patterns)
		j.layers.add(r.Serial, layer)
	}
	r := e.Scene
	if r == nil {
		return nil, dec.err
	}
	dec.check(validSize(r.Width, r.Height, r.Depth), "scene in entry", j.log.entries+1)
	s := &scene.Scene{
		Size: image.Pt(r.Width, r.Height), Depth: r.Depth, Gray: r.Gray, Layers: dec.stack(r.Layers),
		Selection: dec.placed(r.Selection), Selected: r.Selected, Stored: dec.placed(r.Stored),
		Kept: scene.Kept{Resources: dec.blob(r.Resources), Blocks: dec.blob(r.Blocks), MaskTint: dec.blob(r.MaskTint)},
	}
	for _, c := range r.Channels {
		s.Channels = append(s.Channels, scene.Channel{Name: c.Name, Pixels: dec.placed(c.Pixels), ID: c.ID, Display: string(c.Display)})
	}
	return s, dec.err
}

func validSize(width, height int, depth pixel.Depth) bool {
	return width > 0 && height > 0 && (depth == pixel.Depth8 || depth == pixel.Depth16)
}

func (dec *decoder) check(ok bool, what string, number int) {
	if !ok && dec.err == nil {
		dec.err = damaged("%s %d is missing or makes no sense", what, number)
	}
}

func (dec *decoder) stack(serials []int) []*scene.Layer {
	var layers []*scene.Layer
	for _, serial := range serials {
		layer := dec.layers.by[serial]
		dec.check(layer != nil, "layer", serial)
		layers = append(layers, layer)
	}
	return layers
}

func (dec *decoder) mask(r *maskRecord) scene.Mask {
	if r == nil {
		return scene.Mask{}
	}
	return scene.Mask{Present: true, Enabled: r.Enabled, Inverted: r.Inverted, Pixels: dec.placed(r.Pixels), Lift: r.Lift, Feather: r.Feather}
}

func (dec *decoder) placed(r placedRecord) scene.Placed {
	raster := dec.rasters.by[r.Raster]
	dec.check(raster != nil || r.Raster == 0, "raster", r.Raster)
	return scene.Placed{Raster: raster, At: image.Pt(r.X, r.Y)}
}
