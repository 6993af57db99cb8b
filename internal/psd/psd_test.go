package psd

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/pixeltest"
)

var limits = config.Limits{Megapixels: 4, Side: 40_000, Layers: 50, Nesting: 4}

func read(t testing.TB, data []byte) (*Document, error) {
	f, err := Open(bytes.NewReader(data), int64(len(data)))
	if err != nil || !f.Layered() {
		return nil, err
	}
	var total int64
	return f.Read(t.Context(), limits, func(bytes int64) error {
		if total += bytes; total > 64<<20 {
			return fault.New(fault.LimitExceeded, "too much memory")
		}
		return nil
	})
}

func write(t testing.TB, d *Document) []byte {
	t.Helper()
	var file bytes.Buffer
	e, err := Encode(t.Context(), d)
	if err == nil {
		err = e.Write(&file, d.Large)
	}
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// maker makes documents that use all that the format has.
type maker struct {
	*rand.Rand
	t      testing.TB
	layout pixel.Layout
	side   int
}

func (m maker) either() bool { return m.IntN(2) == 0 }

func (m maker) image(layout pixel.Layout) *pixel.Image {
	if m.IntN(5) == 0 {
		return nil
	}
	rect := image.Rect(0, 0, 1+m.IntN(m.side), 1+m.IntN(m.side)).Add(image.Pt(m.IntN(20)-10, m.IntN(20)-10))
	return pixeltest.Patchwork(m.t, rect, layout, 1+m.IntN(m.side))
}

func (m maker) mask() *Mask {
	if m.either() {
		return nil
	}
	return &Mask{Pixels: m.image(pixel.MaskLayout(m.layout.Depth)), White: m.either(), Disabled: m.either(), Unlinked: m.either()}
}

func (m maker) layers(depth int) (layers []*Layer) {
	for range 1 + m.IntN(3) {
		l := &Layer{Pixels: m.image(m.layout), Blend: "mul "}
		if depth < 2 && m.IntN(3) == 0 {
			l = NewGroup()
			l.Children, l.Blend = m.layers(depth+1), []string{"pass", "scrn"}[m.IntN(2)]
		}
		l.Name = []string{"Ebene", "レイヤー 1", "طبقة", "🎨", string(bytes.Repeat([]byte("long "), 60))}[m.IntN(5)]
		l.Opacity, l.Clipped, l.Link, l.Mask, l.Rendered = uint8(m.IntN(256)), m.either(), m.IntN(3), m.mask(), m.mask()
		if m.either() {
			l.MaskEdges, l.VectorEdges = Edges{uint8(m.IntN(2)), float64(m.IntN(2))}, Edges{uint8(m.IntN(3)), 2.5 * float64(m.IntN(2))}
		}
		l.Blocks = l.Blocks.With("what", make([]byte, m.IntN(9))).With("PxSD", []byte("long in a PSB"))
		layers = append(layers, l)
	}
	return layers
}

func randomDocument(t testing.TB, seed uint64, side int) *Document {
	m := maker{Rand: rand.New(rand.NewPCG(seed, 0)), t: t, side: side}
	m.layout = pixel.Layout{Depth: []pixel.Depth{8, 16}[seed%2], Gray: seed%3 == 0, Alpha: true}
	d := &Document{Header: Header{seed%4 >= 2, image.Pt(1+m.IntN(side), 1+m.IntN(side)), int(m.layout.Depth), RGB}, Layers: m.layers(0)}
	if m.layout.Gray {
		d.Mode = Gray
	}
	canvas, opaque := image.Rectangle{Max: d.Size}, m.layout
	opaque.Alpha = false
	d.Merged = pixeltest.Patchwork(t, canvas, opaque, 2)
	for i := range m.IntN(3) {
		d.Channels = append(d.Channels, Channel{fmt.Sprint("通道 ", i), 7 + i, make([]byte, displaySize), pixeltest.Patchwork(t, canvas, pixel.MaskLayout(opaque.Depth), 1+i)})
	}
	d.Resources = Resources{{ID: 4000, Name: "odd", Data: []byte{1, 2, 3}}, {ID: 7, signature: "MeSa", Data: []byte{9}}}
	d.Blocks, d.MaskTint = Blocks{{Key: "lnk2", Data: []byte{1}}, {Key: "huge", Data: []byte{2, 3}, long: d.Large}}, []byte{0, 1}
	return d
}

// same leaves out the blocks that writing derives from other fields.
var same = cmp.Options{
	cmp.AllowUnexported(Block{}, Resource{}), cmpopts.IgnoreUnexported(Layer{}, Mask{}), cmpopts.EquateEmpty(),
	cmpopts.IgnoreSliceElements(func(b Block) bool { return b.Key == nameKey || b.Key == "lsct" }),
	cmp.Comparer(func(a, b *pixel.Image) bool { return a == b || a != nil && b != nil && a.Equal(b) }),
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	for seed := range uint64(30) {
		want := randomDocument(t, seed, []int{6, 40, 300}[seed%7%5/2])
		got, err := read(t, write(t, want))
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if diff := cmp.Diff(want, got, same); diff != "" {
			t.Fatalf("seed %d:\n%s", seed, diff)
		}
	}
}

func TestAPackedLayerKeepsAllButItsPixels(t *testing.T) {
	for seed := range uint64(20) {
		for _, l := range Records(randomDocument(t, seed, 4).Layers) {
			got, err := UnpackLayer(l.Pack())
			if diff := cmp.Diff(l, got, same, cmpopts.IgnoreTypes(&pixel.Image{}), cmpopts.IgnoreFields(Layer{}, "Children")); err != nil || diff != "" {
				t.Fatalf("seed %d: %v\n%s", seed, err, diff)
			}
		}
	}
}

func TestTransparencyIsStoredOverWhite(t *testing.T) {
	d := &Document{Header: Header{Size: image.Pt(1, 1), Depth: 8, Mode: RGB}}
	d.Merged = pixel.Solid(image.Rect(0, 0, 1, 1), d.Layout(), pixel.Color{R: 1, G: 0.4, A: 0.2})
	file := write(t, d)
	// Each channel is a run of one literal byte.
	if want := []byte{0, 255, 0, 224, 0, 204, 0, 51}; !bytes.HasSuffix(file, want) {
		t.Errorf("the file ends in %v, not %v", file[len(file)-len(want):], want)
	}
	got, err := read(t, file)
	if err != nil || pixeltest.Difference(got.Merged, pixeltest.Read(d.Merged, d.Merged.Bounds())) > 1.0/255 {
		t.Errorf("it reads back as %v (%v)", got.Merged.At(0, 0), err)
	}
}

func TestEveryCompressionIsRead(t *testing.T) {
	deflated := func(data ...byte) []byte {
		var stream bytes.Buffer
		z := zlib.NewWriter(&stream)
		if _, err := z.Write(data); errors.Join(err, z.Close()) != nil {
			t.Fatal(err)
		}
		return stream.Bytes()
	}
	bytesWanted, wordsWanted := []byte{7, 7, 7, 5, 1, 2, 3, 4}, []byte{255, 1, 1, 2, 2, 1, 1, 1}
	for _, c := range []struct {
		how          compression
		depth        int
		stored, want []byte
	}{
		{raw, 8, bytesWanted, bytesWanted},
		{packBits, 8, []byte{0, 5, 0, 5, 0xfe, 7, 0x80, 0, 5, 3, 1, 2, 3, 4}, bytesWanted},
		{zip, 8, deflated(bytesWanted...), bytesWanted},
		{zipDeltas, 8, deflated(7, 0, 0, 0xfe, 1, 1, 1, 1), bytesWanted},
		{raw, 16, []byte{1, 255, 2, 1, 1, 2, 1, 1}, wordsWanted},
		{zipDeltas, 16, deflated(1, 255, 0, 2, 1, 2, 0xff, 0xff), wordsWanted},
	} {
		if got, err := DecodePlane(t.Context(), int(c.how), c.stored, image.Pt(32/c.depth, 2), c.depth); !bytes.Equal(got, c.want) {
			t.Errorf("compression %d of %d bits gives %v (%v), not %v", c.how, c.depth, got, err, c.want)
		}
	}
}

func TestAFileCutAnywhereIsDamaged(t *testing.T) {
	for seed := range uint64(4) {
		file := write(t, randomDocument(t, seed, 4))
		for length := range file {
			if _, err := read(t, file[:length]); fault.CodeOf(err) != fault.FileDamaged {
				t.Fatalf("seed %d, cut at %d of %d: %v", seed, length, len(file), err)
			}
		}
	}
}

func TestSizesThatTheDataCannotFillAreRefusedBeforeMemoryIsReserved(t *testing.T) {
	d := randomDocument(t, 0, 4)
	d.Layers = []*Layer{{Blend: "norm", Pixels: pixeltest.Patchwork(t, image.Rect(0x1234, 0, 0x1238, 4), d.Layout(), 1)}}
	file := write(t, d)
	bottom := bytes.Index(file, []byte{0, 0, 0x12, 0x34}) + 4
	for _, c := range []struct {
		offset int
		value  uint32
		want   fault.Code
	}{
		{14, 30_000, fault.FileDamaged}, {14, 1 << 31, fault.FileDamaged},
		{bottom, 30_000, fault.FileDamaged}, {bottom + 4, 30_000, fault.FileDamaged}, {bottom, 1 << 30, fault.LimitExceeded},
	} {
		changed := slices.Clone(file)
		binary.BigEndian.PutUint32(changed[c.offset:], c.value)
		f, err := Open(bytes.NewReader(changed), int64(len(changed)))
		if err == nil {
			_, err = f.Read(t.Context(), limits, func(bytes int64) error {
				if bytes > int64(len(file)) {
					t.Errorf("%d at %d reserves %d bytes", c.value, c.offset, bytes)
				}
				return nil
			})
		}
		if fault.CodeOf(err) != c.want {
			t.Errorf("%d at %d: %v", c.value, c.offset, err)
		}
	}
}

func TestAChannelPastTheColorsIsPassedOver(t *testing.T) {
	d := randomDocument(t, 1, 4)
	pixels := pixeltest.Patchwork(t, image.Rect(0, 0, 3, 3), d.Layout(), 1)
	d.Layers = []*Layer{{Blend: "norm", Pixels: pixels, Mask: &Mask{}}}
	file := write(t, d)
	// The mask's channel is the last before the blend mode.
	binary.BigEndian.PutUint16(file[bytes.Index(file, []byte("8BIMnorm"))-6:], 3)
	if got, err := read(t, file); err != nil || !got.Layers[0].Surplus || !got.Layers[0].Pixels.Equal(pixels) {
		t.Errorf("it reads as %+v (%v)", got, err)
	}
}

func TestTreesPastTheLimitsAreRefused(t *testing.T) {
	d := randomDocument(t, 0, 2)
	d.Layers = slices.Repeat([]*Layer{{Blend: "norm"}}, limits.Layers+1)
	if _, err := read(t, write(t, d)); fault.CodeOf(err) != fault.LimitExceeded {
		t.Errorf("too many layers: %v", err)
	}
	d.Layers = nil
	for range limits.Nesting + 1 {
		group := NewGroup()
		group.Blend, group.Children, d.Layers = "pass", d.Layers, []*Layer{group}
	}
	if _, err := read(t, write(t, d)); fault.CodeOf(err) != fault.LimitExceeded {
		t.Errorf("too deep: %v", err)
	}
}

func TestOnlyAPSBHoldsAWideDocument(t *testing.T) {
	for width, want := range map[int]bool{MaxSide: false, MaxSide + 1: true} {
		d := &Document{Header: Header{Large: want, Size: image.Pt(width, 1), Depth: 16, Mode: Gray}}
		d.Merged = pixeltest.Patchwork(t, image.Rectangle{Max: d.Size}, pixel.MaskLayout(pixel.Depth16), 1)
		if e, err := Encode(t.Context(), d); err != nil || e.NeedsLarge() != want {
			t.Errorf("%d wide: a PSB is needed: %t (%v)", width, !want, err)
		}
		if got, err := read(t, write(t, d)); err != nil || !got.Merged.Equal(d.Merged) {
			t.Errorf("%d wide does not read back: %v", width, err)
		}
	}
}

// survives checks that any bytes are refused with a reason, or read as something that can be written and read again.
func survives(t *testing.T, file []byte) {
	d, err := read(t, file)
	if code := fault.CodeOf(err); code != "" && code != fault.FileDamaged && code != fault.LimitExceeded {
		t.Fatal(err)
	}
	if err == nil && d != nil {
		if _, err := read(t, write(t, d)); fault.CodeOf(err) == fault.FileDamaged {
			t.Fatalf("written again: %v", err)
		}
	}
}

func TestChangedBytesAreRefusedOrRead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for seed := range uint64(12) {
		file := write(t, randomDocument(t, seed, 4))
		for range 80 {
			changed := slices.Clone(file)
			changed[random.IntN(len(file))] = []byte{0, 1, 0x7f, 0x80, 0xff, byte(random.Uint32())}[random.IntN(6)]
			survives(t, changed)
		}
	}
}

func FuzzRead(f *testing.F) {
	for seed := range uint64(8) {
		f.Add(write(f, randomDocument(f, seed, 3)))
	}
	f.Fuzz(survives)
}
