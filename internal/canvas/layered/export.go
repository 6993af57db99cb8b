package layered

import (
	"cmp"
	"context"
	"image"
	"maps"
	"reflect"
	"slices"

	"github.com/easel/easel/internal/canvas/render"
	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/psd/setting"
	"github.com/easel/easel/internal/wire"
)

type exporter struct {
	Work
	*setting.Reader
	frame render.Frame
	own   map[int]ownLayer
	// records are by layer number.
	records map[int]*psd.Layer
	lastID  int
	usedIDs map[int]bool
	// copiedText is true if two layers of Photoshop's text came from one.
	copiedText bool
}

// Export makes a file of a frame's scene. It refuses a scene that cannot be drawn, unless the frame is Approximate.
func (w Work) Export(ctx context.Context, frame render.Frame) (*psd.Document, error) {
	s := frame.Scene
	d := &psd.Document{Header: psd.Header{Size: s.Size, Depth: int(s.Depth), Mode: psd.RGB}}
	if s.Gray {
		d.Mode = psd.Gray
	}
	out := exporter{Work: w, Reader: setting.NewReader(s.Gray, nil, nil), frame: frame, own: map[int]ownLayer{}, usedIDs: map[int]bool{}}
	for _, step := range []func(context.Context, *psd.Document) error{out.kept, out.picture, out.tree, out.channels, out.describe} {
		if err := step(ctx, d); err != nil {
			return nil, err
		}
	}
	return d, nil
}

func (out *exporter) kept(_ context.Context, d *psd.Document) error {
	kept := out.frame.Scene.Kept
	resources, err := kept.Resources.Bytes()
	if resources != nil && err == nil {
		d.Resources, err = psd.UnpackResources(resources)
	}
	if err != nil {
		return err
	}
	blocks, err := kept.Blocks.Bytes()
	if err != nil {
		return err
	}
	if d.Blocks, err = psd.UnpackBlocks(blocks); err == nil {
		d.MaskTint, err = kept.MaskTint.Bytes()
	}
	return err
}

func (out *exporter) picture(ctx context.Context, d *psd.Document) error {
	s := out.frame.Scene
	src, err := out.frame.Picture(ctx)
	if err != nil {
		return err
	}
	if d.Merged, err = out.render(ctx, src, s.Bounds()); err != nil || s.Stored.Raster != nil {
		return err
	}
	origin := psd.Origin{Writer: Writer, Placeholder: len(out.frame.Unrendered(s.Layers)) > 0}
	if origin.Placeholder {
		out.Note("The layers are complete, but the file's flat picture lacks what the canvas cannot draw. Photoshop redraws it; other programs may show it as it is.")
	}
	// A thumbnail would show the picture as it was before the edits.
	d.Resources = d.Resources.WithOrigin(origin).Without(psd.Thumbnail, psd.OldThumbnail)
	return nil
}

func (out *exporter) tree(ctx context.Context, d *psd.Document) (err error) {
	s, last := out.frame.Scene, wire.Reader{Rest: d.Resources.Data(psd.LastID)}
	out.lastID = last.Uint(4)
	if only := s.Layers; len(only) == 1 && only[0].Record == nil && only[0].Name == Background && only[0].Visible && s.IsBackground(only[0]) {
		return nil
	}
	out.records = map[int]*psd.Layer{}
	for l := range scene.Walk(s.Layers) {
		record, err := l.Unpack()
		switch {
		case err != nil:
			return err
		case record == nil && l.Kind == host.GroupLayer:
			record = psd.NewGroup()
		case record == nil:
			record = &psd.Layer{Flags: psd.Modern}
		}
		out.records[l.Number], out.lastID = record, max(out.lastID, idOf(record), idOf(cmp.Or(record.End, record)))
	}
	// The oldest of the layers that share an ID keeps it.
	for _, number := range slices.Sorted(maps.Keys(out.records)) {
		if record := out.records[number]; out.identify(record) && setting.ContentOf(record.Blocks) == setting.Text {
			out.copiedText = true
		}
		if end := out.records[number].End; end != nil {
			out.identify(end)
		}
	}
	d.Layers, err = out.layers(ctx, s.Layers)
	return err
}

// identify reports whether it had to give the record a new ID.
func (out *exporter) identify(record *psd.Layer) bool {
	id := idOf(record)
	if id != 0 && !out.usedIDs[id] {
		out.usedIDs[id] = true
		return false
	}
	out.lastID++
	record.Blocks = record.Blocks.With(idKey, wire.Ints(4, out.lastID))
	return true
}

func (out *exporter) layers(ctx context.Context, layers []*scene.Layer) (records []*psd.Layer, err error) {
	for _, l := range layers {
		record := out.records[l.Number]
		out.settings(l, record)
		if err := cmp.Or(out.pixels(ctx, l, record), out.masks(ctx, l, record)); err != nil {
			return nil, err
		}
		out.remember(l, record)
		if record.Children, err = out.layers(ctx, l.Children); err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}

func withFlag(flags, flag uint8, set bool) uint8 {
	if set {
		return flags | flag
	}
	return flags &^ flag
}

// settings changes only what the scene has changed, so that the rest keeps its bytes.
func (out *exporter) settings(l *scene.Layer, record *psd.Layer) {
	record.Name, record.Opacity, record.Clipped = l.Name, setting.Byte(l.Opacity), l.Clipped
	record.Flags = withFlag(record.Flags, psd.Hidden, !l.Visible)
	if stored, _ := modeOf(record); stored != l.Blend || record.Blend == "" || len(l.Gaps.Mode) == 0 {
		record.Blend = setting.ModeCode(l.Blend)
	}
	if record.Background = out.frame.Scene.IsBackground(l); l.Background && !record.Background {
		// The locks and the name's origin go with the role.
		record.Flags, record.Blocks = record.Flags&^psd.TransparencyLocked, record.Blocks.Without("lspf", "lnsr")
	}
	record.Blocks = setting.WithFillOpacity(record.Blocks, l.FillOpacity())
	if l.Record == nil && l.Style != nil {
		record.Blocks = setting.WithStyle(record.Blocks, nil, l.Style)
	}
	if stored, _ := out.Adjustment(record.Blocks); l.Adjustment != nil && !reflect.DeepEqual(stored, l.Adjustment) {
		record.Blocks, record.Flags = setting.WithAdjustment(record.Blocks, *l.Adjustment, out.frame.Scene.Gray), record.Flags|psd.Derived
	}
}

func (out *exporter) remember(l *scene.Layer, record *psd.Layer) {
	own := ownLayer{Gaps: l.Gaps}
	if l.Text != nil {
		own.Text = &ownText{*l.Text, l.Pixels.At, sumOf(record.Pixels)}
		out.Note("Text is stored as pixels with its settings beside them: Easel reopens it as text, and other programs see a pixel layer.")
	}
	if stored, _ := out.Adjustment(record.Blocks); l.Adjustment != nil && !reflect.DeepEqual(stored, l.Adjustment) {
		own.Adjustment = l.Adjustment
	}
	if !reflect.ValueOf(own).IsZero() {
		out.own[idOf(record)] = own
	}
}

// stored returns pixels in a layout of the file's, or nil if there are none.
func (out *exporter) stored(ctx context.Context, p scene.Placed, layout pixel.Layout) (*pixel.Image, error) {
	if p.Raster == nil {
		return nil, nil
	}
	m, err := p.Image(ctx)
	if layout.Alpha = p.Raster.Layout.Alpha; err != nil || layout == m.Layout() {
		return m, err
	}
	return out.render(ctx, m.As(layout), m.Bounds())
}

func (out *exporter) pixels(ctx context.Context, l *scene.Layer, record *psd.Layer) (err error) {
	layout := out.frame.Scene.Layout()
	if record.Pixels, err = out.stored(ctx, l.Pixels, layout); err != nil || l.Kind != host.ShapeLayer || !l.Vector.Present || l.Vector.Inverted {
		return err
	}
	// A shape with a soft path is one colour behind a mask here, and Photoshop stores the two as one.
	path, err := l.Vector.Pixels.Image(ctx)
	if err == nil {
		record.Pixels, err = out.render(ctx, through(pixel.Solid(path.Bounds(), layout, record.Pixels.At(0, 0)).Transparent(), path), path.Bounds())
	}
	return err
}

func (out *exporter) masks(ctx context.Context, l *scene.Layer, record *psd.Layer) (err error) {
	old, rendered := record.Mask, record.Rendered
	record.Mask, record.MaskEdges = nil, psd.Edges{Lift: l.Mask.Lift, Feather: l.Mask.Feather}
	if l.Vector.Present {
		record.VectorEdges = psd.Edges{Lift: l.Vector.Lift, Feather: l.Vector.Feather}
	}
	if l.Mask.Present {
		record.Mask = &psd.Mask{White: l.Mask.Inverted, Disabled: !l.Mask.Enabled, Unlinked: old != nil && old.Unlinked}
		if record.Mask.Pixels, err = out.maskPixels(ctx, l.Mask.Pixels.Bounds(), bare(l.Mask)); err != nil {
			return err
		}
	}
	if rendered == nil {
		return nil
	}
	// Programs that do not draw paths use this product of the path and the painted mask.
	path := bare(l.Vector)
	if !l.Vector.Present && record.Pixels != nil {
		if path.Pixels, err = out.place(ctx, host.AlphaOf(record.Pixels), record.Pixels.Bounds()); err != nil {
			return err
		}
	}
	factors, area := []scene.Mask{path}, path.Pixels.Bounds()
	if rendered.White = path.Inverted; l.Mask.Enabled {
		factors, rendered.White = append(factors, scene.Mask{Inverted: l.Mask.Inverted, Pixels: l.Mask.Pixels, Feather: l.Mask.Feather}), path.Inverted && l.Mask.Inverted
		if path.Inverted {
			area = area.Union(l.Mask.Pixels.Bounds())
		}
	}
	rendered.Pixels, err = out.maskPixels(ctx, area, factors...)
	return err
}

func bare(m scene.Mask) scene.Mask { return scene.Mask{Inverted: m.Inverted, Pixels: m.Pixels} }

// maskPixels multiplies masks within an area.
func (out *exporter) maskPixels(ctx context.Context, area image.Rectangle, masks ...scene.Mask) (*pixel.Image, error) {
	var product pixel.Source
	for _, mask := range masks {
		src, err := out.frame.Mask(ctx, mask)
		if err != nil {
			return nil, err
		}
		if product != nil {
			src = through(product, src)
		}
		product = src
	}
	return out.render(ctx, product, area)
}

func (out *exporter) channels(ctx context.Context, d *psd.Document) error {
	for _, c := range out.frame.Scene.Channels {
		out.lastID = max(out.lastID, c.ID)
	}
	for _, c := range out.frame.Scene.Channels {
		m, err := out.maskPixels(ctx, out.frame.Scene.Bounds(), scene.Mask{Pixels: c.Pixels})
		if err != nil {
			return err
		}
		channel := psd.Channel{Name: c.Name, ID: c.ID, Pixels: m}
		if c.ID == 0 {
			out.lastID++
			channel.ID = out.lastID
		}
		if c.Display != "" {
			channel.Display = []byte(c.Display)
		}
		d.Channels = append(d.Channels, channel)
	}
	return nil
}

// describe writes the resources that speak of the layers, and the profile.
func (out *exporter) describe(_ context.Context, d *psd.Document) (err error) {
	var selected []int
	records, index := psd.Records(d.Layers), 0
	for _, number := range out.frame.Scene.Selected {
		if record := out.records[number]; record != nil {
			selected, index = append(selected, idOf(record)), slices.Index(records, record)
		}
	}
	if d.Resources = d.Resources.Without(psd.SelectedIndex, psd.SelectedIDs); selected != nil {
		d.Resources = d.Resources.With(psd.SelectedIndex, wire.Ints(2, index)).With(psd.SelectedIDs, slices.Concat(wire.Ints(2, len(selected)), wire.Ints(4, selected...)))
	}
	if last := (wire.Reader{Rest: d.Resources.Data(psd.LastID)}); out.lastID > last.Uint(4) {
		d.Resources = d.Resources.With(psd.LastID, wire.Ints(4, out.lastID))
	}
	if out.frame.Profile != nil {
		d.Resources = d.Resources.With(psd.Profile, out.frame.Profile.Bytes()).Without(psd.Untagged)
	}
	if out.copiedText {
		d.Blocks = d.Blocks.Without(allTextKey)
	}
	d.Resources, err = withOwn(d.Resources, out.own)
	return err
}
