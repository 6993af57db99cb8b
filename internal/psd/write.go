package psd

import (
	"bufio"
	"context"
	"io"
	"math"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/wire"
)

// parts are bytes that follow one another, and need not be joined to be written.
type parts [][]byte

func (p parts) length() (total int) {
	for _, part := range p {
		total += len(part)
	}
	return total
}

// sized puts the length first.
func (p parts) sized(lengthSize int) parts {
	var w wire.Writer
	w.Int(lengthSize, p.length())
	return append(parts{w}, p...)
}

// Encoded is a document whose pixels have been compressed, so that its size is known before it is written.
type Encoded struct {
	*Document
	records []*Layer
	// planes has each record's channels.
	planes [][]packed
	merged []packed
}

// Encode compresses a document on all cores. Each image must have the document's depth and, unless it is a mask, its
// colours. Merged and the Channels cover the canvas.
func Encode(ctx context.Context, d *Document) (*Encoded, error) {
	e := &Encoded{Document: d, records: Records(d.Layers)}
	merged, err := pixel.Render(ctx, Matted(d.Merged), d.Merged.Bounds())
	if err != nil {
		return nil, err
	}
	switch most := maxChannels - merged.Layout().Channels(); {
	case len(d.Channels) > most:
		return nil, fault.New(fault.Unsupported, "a PSD holds %d saved channels, and there are %d", most, len(d.Channels)).WithHint("Delete some of them.")
	case len(e.records) > math.MaxInt16:
		return nil, fault.New(fault.Unsupported, "a PSD holds %d layers, counting groups twice", math.MaxInt16).WithHint("Merge some layers.")
	case max(d.Size.X, d.Size.Y) > MaxLargeSide:
		return nil, fault.New(fault.Unsupported, "a PSB holds %d pixels a side", MaxLargeSide).WithHint("Resize the document.")
	}
	var work []func() error
	plan := func(into *packed, m *pixel.Image, channel int, how compression) {
		work = append(work, func() (err error) {
			*into, err = compress(ctx, m, channel, how)
			return err
		})
	}
	// As Photoshop does: runs are rare in 16 bits, and not every reader inflates a merged image.
	how, colors := packBits, d.Mode.Colors()
	if d.Depth == 16 {
		how = zipDeltas
	}
	for _, l := range e.records {
		ids := l.channelIDs(colors)
		planes := make([]packed, len(ids))
		for i, id := range ids {
			switch mask := l.maskIn(id); {
			case mask != nil:
				plan(&planes[i], mask.Pixels, 0, how)
			case id == alphaChannel:
				plan(&planes[i], l.Pixels, colors, how)
			default:
				plan(&planes[i], l.Pixels, id, how)
			}
		}
		e.planes = append(e.planes, planes)
	}
	own := d.Merged.Layout().Channels()
	e.merged = make([]packed, own+len(d.Channels))
	for c := range own {
		plan(&e.merged[c], merged, c, packBits)
	}
	for i, c := range d.Channels {
		plan(&e.merged[own+i], c.Pixels, 0, packBits)
	}
	return e, pixel.Parallel(ctx, len(work), func(i int) error { return work[i]() })
}

// NeedsLarge reports whether only a PSB can hold the document.
func (e *Encoded) NeedsLarge() bool {
	wide := func(l *Layer) bool {
		size := boundsOf(l.Pixels).Size()
		for _, mask := range []*Mask{l.Mask, l.Rendered} {
			if mask != nil {
				size.X = max(size.X, boundsOf(mask.Pixels).Dx())
			}
		}
		return max(size.X, size.Y) > MaxSide
	}
	return max(e.Size.X, e.Size.Y) > MaxSide || slices.ContainsFunc(e.records, wide) || e.parts(false).length() > math.MaxInt32
}

// Write writes a PSD or, if large, a PSB.
func (e *Encoded) Write(w io.Writer, large bool) error {
	all := e.parts(large)
	buffered := bufio.NewWriterSize(w, min(all.length(), 1<<20))
	for _, part := range all {
		_, _ = buffered.Write(part) // Flush reports any error.
	}
	return buffered.Flush()
}

func (e *Encoded) parts(large bool) parts {
	var head, how wire.Writer
	head.Key(Signature)
	head.Int(2, lengthSize(large)/4, 0, 0, 0, len(e.merged))
	head.Int(4, e.Size.Y, e.Size.X)
	head.Int(2, e.Depth, int(e.Mode))
	head.Sized(nil)
	head.Sized(e.resources().Pack())
	how.Int(2, int(packBits))
	all := slices.Concat(parts{head}, e.layerSection(large).sized(lengthSize(large)), parts{how})
	for _, p := range e.merged {
		all = append(all, p.table(large))
	}
	for _, p := range e.merged {
		all = append(all, p.data...)
	}
	return all
}

func (e *Encoded) resources() Resources {
	var links, enabled wire.Writer
	for _, l := range e.records {
		links.Int(2, l.Link)
		enabled.Int(1, 1)
	}
	channels := e.Channels
	if e.Merged.Layout().Alpha {
		channels = append([]Channel{{Name: "Transparency"}}, channels...)
	}
	return e.Resources.With(layerLinks, links).With(linksEnabled, enabled).withChannels(channels)
}

func (e *Encoded) layerSection(large bool) parts {
	layers, tint := e.layerInfo(large), parts{e.MaskTint}.sized(4)
	if e.Depth == 8 || layers == nil {
		return slices.Concat(layers.sized(lengthSize(large)), tint, e.Blocks.parts(large))
	}
	// Deeper layers lie in a block, where a Photoshop too old for them does not look.
	var head wire.Writer
	if e.Merged.Layout().Alpha {
		Block{Key: "Mt16"}.writeHead(&head, 0, large)
	}
	Block{Key: "Lr16"}.writeHead(&head, layers.length(), large)
	return slices.Concat(parts{}.sized(lengthSize(large)), tint, parts{head}, layers, e.Blocks.parts(large))
}

func (e *Encoded) layerInfo(large bool) parts {
	count := len(e.records)
	if count == 0 {
		return nil
	}
	if e.Merged.Layout().Alpha {
		count = -count
	}
	var records wire.Writer
	records.Int(2, count)
	all := make(parts, 1)
	for i, l := range e.records {
		var channels []storedChannel
		for c, id := range l.channelIDs(e.Mode.Colors()) {
			p := e.planes[i][c]
			data := append(parts{{0, byte(p.how)}, p.table(large)}, p.data...)
			channels, all = append(channels, storedChannel{id: id, length: data.length()}), append(all, data...)
		}
		l.asStored().writeRecord(&records, channels, large)
	}
	all[0] = records
	return append(all, make([]byte, wire.Padding(all.length(), 4)))
}
