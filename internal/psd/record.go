package psd

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/easel/easel/internal/wire"
)

// IDs of a layer's channels. Colours count from 0.
const (
	alphaChannel = -1
	maskChannel  = -2
	// paintedChannel holds the painted mask when maskChannel holds the rendered one.
	paintedChannel = -3
)

// Bits of a mask's flags.
const (
	maskUnlinked = 1 << 0
	maskDisabled = 1 << 1
	maskRendered = 1 << 3
	maskHasEdges = 1 << 4
)

const nameKey = "luni"

type storedChannel struct {
	id     int
	length int
	plane  plane
}

func (l *Layer) channel(id int) *storedChannel {
	if i := slices.IndexFunc(l.channels, func(c storedChannel) bool { return c.id == id }); i >= 0 {
		return &l.channels[i]
	}
	return nil
}

// A record is a head, a table of channels, and a middle that ends with the length of the rest.
const (
	recordHead   = 16 + 2
	recordMiddle = 4 + 4 + 4 + 4
)

// readRecord takes each piece of a record from next, which fails rather than yield fewer bytes.
func readRecord(next func(n int) *wire.Reader, large bool) (*Layer, error) {
	head := next(recordHead)
	l, count := &Layer{bounds: tidy(head.Rect())}, head.Uint(2)
	if count > maxChannels {
		return nil, fmt.Errorf("a layer has %d channels", count)
	}
	r := next(count*(2+lengthSize(large)) + recordMiddle)
	for range count {
		l.channels = append(l.channels, storedChannel{id: r.Int(2), length: r.Uint(lengthSize(large))})
	}
	if signature := r.Key(); signature != blockSignature {
		r.Fail(fmt.Errorf("a layer's blend mode starts with %q", signature))
	}
	l.Blend, l.Opacity, l.Clipped, l.Flags = r.Key(), uint8(r.Uint(1)), r.Uint(1) != 0, uint8(r.Uint(1))
	l.Background = l.channel(alphaChannel) == nil
	r.Uint(1)
	rest := next(r.Uint(4))
	masks := &wire.Reader{Rest: rest.Sized()}
	l.readMasks(masks)
	l.Ranges, l.shortName, l.Blocks = rest.Sized(), rest.Pascal(4), readBlocks(rest, large)
	l.Name = l.storedName()
	for _, r := range []*wire.Reader{head, r, rest, masks} {
		if r.Err != nil {
			return nil, r.Err
		}
	}
	return l, nil
}

// tidy gives every empty rectangle one form. Photoshop writes some of them inside out.
func tidy(r image.Rectangle) image.Rectangle {
	if r.Empty() {
		return image.Rectangle{}
	}
	return r
}

func (l *Layer) storedName() string {
	r := wire.Reader{Rest: l.Blocks.Find(nameKey).Data}
	if name := r.Unicode(); r.Err == nil {
		return name
	}
	return decodeShortName(l.shortName)
}

func newMask(bounds image.Rectangle, beyond, flags int) *Mask {
	return &Mask{bounds: tidy(bounds), White: beyond != 0, Disabled: flags&maskDisabled != 0, Unlinked: flags&maskUnlinked != 0}
}

// readMasks follows Photoshop's files, which put the edges last, rather than its specification.
func (l *Layer) readMasks(r *wire.Reader) {
	if len(r.Rest) == 0 {
		return
	}
	bounds, beyond, flags := r.Rect(), r.Uint(1), r.Uint(1)
	switch first := newMask(bounds, beyond, flags); {
	case l.channel(paintedChannel) != nil:
		flags, beyond := r.Uint(1), r.Uint(1)
		l.Rendered, l.Mask = first, newMask(r.Rect(), beyond, flags)
	case l.channel(maskChannel) == nil:
	case flags&maskRendered != 0:
		l.Rendered = first
	default:
		l.Mask = first
	}
	if flags&maskHasEdges == 0 {
		return
	}
	present := r.Uint(1)
	for _, edges := range []*Edges{&l.MaskEdges, &l.VectorEdges} {
		if present&1 != 0 {
			edges.Lift = ^uint8(r.Uint(1))
		}
		if present&2 != 0 {
			edges.Feather = r.Float()
		}
		if present >>= 2; math.IsNaN(edges.Feather) || edges.Feather < 0 || edges.Feather > MaxFeather {
			r.Fail(fmt.Errorf("a mask is feathered by %v pixels", edges.Feather))
		}
	}
}

func (m *Mask) flagsAndBeyond() (flags, beyond int) {
	if m.Unlinked {
		flags |= maskUnlinked
	}
	if m.Disabled {
		flags |= maskDisabled
	}
	if m.White {
		beyond = math.MaxUint8
	}
	return flags, beyond
}

func (l *Layer) packMasks() []byte {
	var edges wire.Writer
	present := 0
	for i, e := range []Edges{l.MaskEdges, l.VectorEdges} {
		if e.Lift != 0 {
			present |= 1 << (2 * i)
			edges.Int(1, int(^e.Lift))
		}
		if e.Feather != 0 {
			present |= 2 << (2 * i)
			edges.Float(e.Feather)
		}
	}
	first, flags := l.Mask, 0
	switch {
	case l.Rendered != nil:
		first, flags = l.Rendered, maskRendered
	case first == nil && present == 0:
		return nil
	case first == nil:
		first = &Mask{White: true}
	}
	if present != 0 {
		flags |= maskHasEdges
	}
	var w wire.Writer
	own, beyond := first.flagsAndBeyond()
	w.Rect(boundsOf(first.Pixels))
	w.Int(1, beyond, flags|own)
	if l.Rendered != nil && l.Mask != nil {
		own, beyond = l.Mask.flagsAndBeyond()
		w.Int(1, own, beyond)
		w.Rect(boundsOf(l.Mask.Pixels))
	}
	if present != 0 {
		w.Int(1, present)
		w.Bytes(edges)
	}
	w.Pad(4)
	return w
}

// channelIDs lists the channels that the layer is written with.
func (l *Layer) channelIDs(colors int) []int {
	ids := []int{alphaChannel, 0, 1, 2}[:1+colors]
	if l.Background {
		ids = ids[1:]
	}
	if l.Mask != nil || l.Rendered != nil {
		ids = append(ids, maskChannel)
	}
	if l.Mask != nil && l.Rendered != nil {
		ids = append(ids, paintedChannel)
	}
	return ids
}

// maskIn returns the mask that a channel holds, if any.
func (l *Layer) maskIn(id int) *Mask {
	switch {
	case id == maskChannel && l.Rendered != nil:
		return l.Rendered
	case id == maskChannel, id == paintedChannel:
		return l.Mask
	}
	return nil
}

func (l *Layer) writeRecord(w *wire.Writer, channels []storedChannel, large bool) {
	w.Rect(boundsOf(l.Pixels))
	w.Int(2, len(channels))
	for _, c := range channels {
		w.Int(2, c.id)
		w.Int(lengthSize(large), c.length)
	}
	w.Key(blockSignature + l.Blend)
	w.Int(1, int(l.Opacity))
	w.Bool(1, l.Clipped)
	w.Int(1, int(l.Flags), 0)

	blocks, shortName := l.Blocks, l.shortName
	if l.Name != l.storedName() {
		var name wire.Writer
		name.Unicode(l.Name)
		blocks, shortName = blocks.With(nameKey, name), encodeShortName(l.Name)
	}
	var rest wire.Writer
	rest.Sized(l.packMasks())
	rest.Sized(l.Ranges)
	rest.Pascal(shortName, 4)
	for _, block := range blocks {
		padding := len(block.Data) % 2
		block.writeHead(&rest, len(block.Data)+padding, large)
		rest.Bytes(block.Data)
		rest.Bytes(make([]byte, padding))
	}
	w.Sized(rest)
}

// Pack returns all of a layer but its pixels and children: its link, its record as a PSB holds it, and for a group
// the same for its End.
func (l *Layer) Pack() []byte {
	var w wire.Writer
	var channels []storedChannel
	for _, id := range l.channelIDs(0) {
		channels = append(channels, storedChannel{id: id})
	}
	w.Int(2, l.Link)
	if l.writeRecord(&w, channels, true); l.End != nil {
		w.Bytes(l.End.Pack())
	}
	return w
}

// UnpackLayer is the inverse of Pack.
func UnpackLayer(data []byte) (*Layer, error) {
	r := wire.Reader{Rest: data}
	link := r.Uint(2)
	l, err := readRecord(func(n int) *wire.Reader { return &wire.Reader{Rest: r.Bytes(n), Err: r.Err} }, true)
	if err != nil {
		return nil, err
	}
	if l.Link = link; len(r.Rest) > 0 {
		l.End, err = UnpackLayer(r.Rest)
	}
	return l, err
}

// The kinds in a group's block.
const (
	openGroup   = 1
	closedGroup = 2
	groupEnd    = 3
)

// section returns the layer's block that marks either end of a group, with its kind and the rest of its data.
func (l *Layer) section() (key string, kind int, rest []byte) {
	block := l.Blocks.Find("lsdk", "lsct")
	r := wire.Reader{Rest: block.Data}
	return block.Key, r.Uint(4), r.Rest
}

// NewGroup returns an empty group.
func NewGroup() *Layer {
	marked := func(kind byte) Blocks { return Blocks{}.With("lsct", []byte{0, 0, 0, kind}) }
	end := &Layer{Name: "</Layer group>", Blend: "norm", Opacity: math.MaxUint8, Flags: Modern | Derived, Blocks: marked(groupEnd)}
	return &Layer{Flags: Modern | Derived, Blocks: marked(openGroup), End: end}
}

// nest turns records, bottom first, into a tree, and reports how deep its groups go.
func nest(records []*Layer) (layers []*Layer, depth int, err error) {
	open := []*Layer{{}}
	for _, l := range slices.Backward(records) {
		parent := open[len(open)-1]
		switch _, kind, rest := l.section(); kind {
		case groupEnd:
			if len(open) == 1 {
				return nil, 0, errors.New("a group ends that never began")
			}
			parent.End, open = l, open[:len(open)-1]
			continue
		case openGroup, closedGroup:
			if len(rest) >= 8 {
				l.Blend = string(rest[4:8])
			}
			open = append(open, l)
			depth = max(depth, len(open)-1)
		}
		parent.Children = append(parent.Children, l)
	}
	if len(open) > 1 {
		return nil, 0, fmt.Errorf("the group %q never ends", open[1].Name)
	}
	return open[0].Children, depth, nil
}

// Records returns a tree in the file's order: bottom first, with each group after its End and its contents.
func Records(layers []*Layer) (records []*Layer) {
	for _, l := range slices.Backward(layers) {
		if l.End != nil {
			records = append(append(records, l.End), Records(l.Children)...)
		}
		records = append(records, l)
	}
	return records
}

// asStored moves a group's mode into its block, which is the only place for pass-through.
func (l *Layer) asStored() *Layer {
	if l.End == nil {
		return l
	}
	key, kind, rest := l.section()
	var w wire.Writer
	w.Int(4, kind)
	w.Key(blockSignature + l.Blend)
	w.Bytes(rest[min(8, len(rest)):])
	stored := *l
	if stored.Blocks = l.Blocks.With(key, w); l.Blend == "pass" {
		stored.Blend = "norm"
	}
	return &stored
}
