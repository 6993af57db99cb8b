package psd

import (
	"cmp"
	"context"
	"fmt"
	"image"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/wire"
)

// Read reads all of a Layered file. Before it spends memory, it checks every length against the file and every size
// against the limits, and passes the bytes that it will take to reserve.
func (f *File) Read(ctx context.Context, limits config.Limits, reserve func(bytes int64) error) (*Document, error) {
	d, err := f.read(ctx, limits, reserve)
	return d, explain(err)
}

func (f *File) read(ctx context.Context, limits config.Limits, reserve func(int64) error) (*Document, error) {
	if err := limits.CheckSize(f.Size); err != nil {
		return nil, err
	}
	records, err := f.readRecords(limits, reserve)
	if err != nil {
		return nil, err
	}
	d := &Document{Header: f.Header, Resources: f.Resources.Without(layerLinks, linksEnabled)}
	var depth int
	if d.Layers, depth, err = nest(records); err != nil {
		return nil, err
	}
	count := 0
	links := wire.Reader{Rest: f.Resources.Data(layerLinks)}
	for _, l := range records {
		if _, kind, _ := l.section(); kind != groupEnd {
			count++
		}
		l.Link = links.Uint(2)
	}
	if err := cmp.Or(checkTree(count, depth, limits), reserve(f.bytes(records))); err != nil {
		return nil, err
	}
	tint := f.maskTint
	d.MaskTint = tint.next(int(tint.left())).Rest
	for _, b := range f.blocks {
		if b.Data = b.data.next(int(b.data.left())).Rest; b.data.err != nil {
			return nil, b.data.err
		}
		d.Blocks = append(d.Blocks, b.Block)
	}
	for _, l := range records {
		if err := l.decode(ctx, f.Layout()); err != nil {
			return nil, fmt.Errorf("the layer %q: %w", l.Name, err)
		}
	}
	return d, f.readMerged(ctx, d)
}

func checkTree(count, depth int, limits config.Limits) error {
	switch {
	case count > limits.Layers:
		return fault.New(fault.LimitExceeded, "the file has %d layers, and the limit is %d", count, limits.Layers).
			WithHint("Ask the user to raise limits.layers in the settings.")
	case depth > limits.Nesting:
		return fault.New(fault.LimitExceeded, "the file's groups nest %d deep, and the limit is %d", depth, limits.Nesting).
			WithHint("Ask the user to raise limits.nesting in the settings.")
	}
	return nil
}

// bytes is the memory for all that the file holds, and for one image on its way into tiles.
func (f *File) bytes(records []*Layer) int64 {
	total, largest := f.merged.bytes()+f.maskTint.left(), f.merged.bytes()
	for _, b := range f.blocks {
		total += b.data.left()
	}
	for _, l := range records {
		var own int64
		for _, c := range l.channels {
			own += c.plane.bytes()
		}
		total, largest = total+own, max(largest, own)
	}
	return total + largest
}

func (f *File) readRecords(limits config.Limits, reserve func(int64) error) ([]*Layer, error) {
	s := f.layers
	if s.left() == 0 {
		return nil, nil
	}
	next := func(n int) *wire.Reader {
		if s.err == nil && int64(n) <= s.left() {
			s.err = reserve(int64(n))
		}
		return s.next(n)
	}
	var records []*Layer
	for count := s.next(2).Int(2); len(records) < max(count, -count); {
		l, err := readRecord(next, f.Large)
		if err != nil {
			return nil, err
		}
		records = append(records, l)
	}
	for _, l := range records {
		if err := f.locateChannels(l, &s, limits); err != nil {
			return nil, fmt.Errorf("the layer %q: %w", l.Name, err)
		}
	}
	return records, s.err
}

func (f *File) locateChannels(l *Layer, s *section, limits config.Limits) (err error) {
	for i := range l.channels {
		c, bounds := &l.channels[i], l.bounds
		data := s.cut(c.length)
		switch mask := l.maskIn(c.id); {
		case mask != nil:
			bounds = mask.bounds
		case c.id == maskChannel:
			bounds = image.Rectangle{}
		case c.id < paintedChannel, l.channel(c.id) != c:
			return fmt.Errorf("it has a second or unknown channel %d", c.id)
		case c.id >= f.Mode.Colors():
			l.Surplus, bounds = true, image.Rectangle{}
		}
		if bounds.Empty() {
			continue
		}
		if err := limits.CheckSize(bounds.Size()); err != nil {
			return fault.About(fmt.Sprintf("the layer %q", l.Name), err)
		}
		if c.plane, err = locatePlane(data, compression(data.next(2).Uint(2)), bounds.Size(), f.Depth, f.Large); err != nil {
			return err
		}
	}
	for id := range f.Mode.Colors() {
		if !l.bounds.Empty() && l.channel(id) == nil {
			return fmt.Errorf("it lacks channel %d", id)
		}
	}
	if l.Rendered != nil && l.channel(maskChannel) == nil {
		l.Rendered = nil
	}
	return s.err
}

func (l *Layer) decode(ctx context.Context, layout pixel.Layout) error {
	samples := make([][]byte, len(l.channels))
	err := pixel.Parallel(ctx, len(samples), func(i int) (err error) {
		samples[i], err = l.channels[i].plane.decode(ctx)
		return err
	})
	layout.Alpha = !l.Background
	planes := make([][]byte, layout.Channels())
	for i, c := range l.channels {
		switch mask := l.maskIn(c.id); {
		case err != nil:
		case mask != nil:
			mask.Pixels, err = tiled(ctx, mask.bounds, pixel.MaskLayout(layout.Depth), samples[i:i+1])
		case c.id == alphaChannel:
			planes[layout.Colors()] = samples[i]
		case c.id >= 0 && c.id < layout.Colors():
			planes[c.id] = samples[i]
		}
	}
	if l.channels = nil; err == nil {
		l.Pixels, err = tiled(ctx, l.bounds, layout, planes)
	}
	return err
}

func tiled(ctx context.Context, bounds image.Rectangle, layout pixel.Layout, planes [][]byte) (*pixel.Image, error) {
	if bounds.Empty() {
		return nil, nil
	}
	return pixel.FromRows(ctx, bounds, layout, func(y int, rows [][]byte) {
		for c, row := range rows {
			copy(row, planes[c][(y-bounds.Min.Y)*len(row):])
		}
	})
}

func (f *File) readMerged(ctx context.Context, d *Document) error {
	planes, err := f.MergedPlanes(ctx)
	if err != nil {
		return err
	}
	bounds, layout := image.Rectangle{Max: f.Size}, f.Layout()
	d.Channels, d.Resources = d.Resources.takeChannels(f.channels - layout.Colors())
	if layout.Alpha = f.Transparent; layout.Alpha {
		// Writers other than Photoshop may not describe the transparency, and then the list starts after it.
		if last := len(d.Channels) - 1; d.Channels[0].Name != "" && d.Channels[last].Name == "" {
			d.Channels = d.Channels[:last]
		} else {
			d.Channels = d.Channels[1:]
		}
	}
	for i := range d.Channels {
		if d.Channels[i].Pixels, err = tiled(ctx, bounds, pixel.MaskLayout(layout.Depth), planes[layout.Channels()+i:]); err != nil {
			return err
		}
	}
	d.Merged, err = tiled(ctx, bounds, layout, planes)
	return err
}

// LayerNames returns the names of all layers and groups, without reading their pixels.
func (f *File) LayerNames(limits config.Limits) ([]string, error) {
	records, err := f.readRecords(limits, func(int64) error { return nil })
	names := make([]string, len(records))
	for i, l := range records {
		names[i] = l.Name
	}
	return names, explain(err)
}
