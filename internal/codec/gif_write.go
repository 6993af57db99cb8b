package codec

import (
	"bytes"
	"compress/lzw"
	"context"
	"encoding/binary"
	"image"
	"io"
	"math"
	"math/bits"
	"runtime"
	"slices"

	"github.com/easel/easel/internal/codec/quantize"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
)

const (
	// GIFMaxFPS is the fastest that viewers play: they slow a delay of one hundredth of a second to ten.
	GIFMaxFPS = 50
	// gifColors leaves an entry for pixels that are not drawn.
	gifColors = 255
	// gifHeldPixels bounds the frames that are kept for the palette, and again those that are being worked on.
	gifHeldPixels = 16 << 20
)

// Animation is a loop of sRGB frames. A pixel that is less than half opaque is clear, and any other is opaque.
type Animation struct {
	Size   image.Point
	Frames int
	FPS    float64
	// Frame is called once for each index, from several goroutines and in no fixed order.
	Frame func(ctx context.Context, index int) (*pixel.Image, error)
}

// Seconds is how long the loop plays for.
func (a Animation) Seconds() float64 { return float64(a.startOf(a.Frames)) / 100 }

// startOf is in hundredths of a second. Rounding the starts and not the delays keeps the loop from drifting.
func (a Animation) startOf(frame int) int { return int(math.Round(float64(frame) * 100 / a.FPS)) }

// gifPicture is a frame before it has a palette.
type gifPicture struct {
	pixels []quantize.Color
	// holed says that some pixels are clear, so that the frame before must be wiped.
	holed bool
}

type gifWriter struct {
	Animation
	shared *quantize.Palette
	// sampled holds the frames that the palette was made from, until their turn comes.
	sampled map[int]*gifPicture
}

// EncodeGIF writes an animation, with memory that does not grow with the number of frames. Frames share one palette,
// unless one has colours that it lacks, and an opaque frame stores only the pixels that changed.
func EncodeGIF(ctx context.Context, w io.Writer, a Animation) error {
	if err := (Options{Format: GIF, Policy: None}).check(a.Size); err != nil {
		return err
	}
	if a.Frames < 1 || !(a.FPS >= 0.01 && a.FPS <= GIFMaxFPS) {
		return fault.New(fault.OutOfRange, "a GIF needs a frame or more at 0.01 to %d fps, not %d at %v", GIFMaxFPS, a.Frames, a.FPS)
	}
	g := &gifWriter{Animation: a, sampled: map[int]*gifPicture{}}
	held := max(gifHeldPixels/(a.Size.X*a.Size.Y), 1)
	if err := g.choosePalette(ctx, min(a.Frames, held, 12)); err != nil {
		return err
	}
	if _, err := w.Write(g.header()); err != nil {
		return err
	}
	batch := min(held, 4*runtime.GOMAXPROCS(0))
	// A frame is stored in the light of its neighbours, so the window starts one before the first that is waiting.
	window, start := []*gifPicture{nil}, &gifPicture{holed: g.sampled[0].holed}
	for drawn, written := 0, 0; written < a.Frames; {
		frames, err := g.draw(ctx, min(batch, a.Frames-drawn), func(i int) int { return drawn + i })
		if err != nil {
			return err
		}
		if window, drawn = append(window, frames...), drawn+len(frames); drawn == a.Frames {
			window = append(window, start)
		}
		ready := len(window) - 2
		err = inOrder(ctx, ready,
			func(i int) ([]byte, error) { return g.compress(written+i, window[i], window[i+1], window[i+2].holed) },
			func(block []byte) error { return writeAll(w, block) })
		if err != nil {
			return err
		}
		window, written = slices.Delete(window, 0, ready), written+ready
	}
	return writeAll(w, []byte{gifTrailer})
}

func (g *gifWriter) choosePalette(ctx context.Context, count int) error {
	index := func(i int) int { return i * g.Frames / count }
	frames, err := g.draw(ctx, count, index)
	if err != nil {
		return err
	}
	var all [][]quantize.Color
	for i, frame := range frames {
		g.sampled[index(i)], all = frame, append(all, frame.pixels)
	}
	g.shared = samplePalette(1<<18, all...)
	return nil
}

// samplePalette looks at about so many pixels. The gaps between them vary, so as not to fall in step with a pattern.
func samplePalette(most int, frames ...[]quantize.Color) *quantize.Palette {
	gap := uint32(len(frames) * len(frames[0]) / most)
	samples, random := make([]quantize.Color, 0, min(most, len(frames)*len(frames[0]))), uint32(1)
	for _, frame := range frames {
		for i := 0; i < len(frame); i += 1 + int(random>>8%(2*gap+1)) {
			if random = random*1664525 + 1013904223; frame[i] != quantize.Skip {
				samples = append(samples, frame[i])
			}
		}
	}
	return quantize.New(samples, gifColors)
}

func (g *gifWriter) draw(ctx context.Context, count int, index func(int) int) ([]*gifPicture, error) {
	frames := make([]*gifPicture, count)
	for i := range frames {
		frames[i] = g.sampled[index(i)]
		delete(g.sampled, index(i))
	}
	return frames, pixel.Parallel(ctx, count, func(i int) error {
		if frames[i] != nil {
			return nil
		}
		m, err := g.Frame(ctx, index(i))
		if err != nil {
			return err
		}
		if size := m.Bounds().Size(); size != g.Size {
			return fault.New(fault.Internal, "frame %d is %v, in an animation of %v", index(i), size, g.Size)
		}
		frames[i] = g.pack(m)
		return nil
	})
}

func (g *gifWriter) pack(m *pixel.Image) *gifPicture {
	e := &export{source: m, origin: m.Bounds().Min, size: g.Size, layout: pixel.Layout{Depth: pixel.Depth8, Alpha: m.Layout().Alpha}}
	reader, packed := e.newRows(), &gifPicture{pixels: make([]quantize.Color, g.Size.X*g.Size.Y)}
	for y := range g.Size.Y {
		planes, row := reader.read(y), packed.pixels[y*g.Size.X:][:g.Size.X]
		red, green, blue := planes[0][:len(row)], planes[1][:len(row)], planes[2][:len(row)]
		for x := range row {
			row[x] = quantize.Color(red[x])<<16 | quantize.Color(green[x])<<8 | quantize.Color(blue[x])
		}
		if e.layout.Alpha {
			for x, alpha := range planes[3] {
				if alpha < 128 {
					row[x], packed.holed = quantize.Skip, true
				}
			}
		}
	}
	return packed
}

func (g *gifWriter) header() []byte {
	flags, table := colorTable(g.shared)
	const fullDepth = 0x70
	header := append(appendPoint([]byte("GIF89a"), g.Size), flags|fullDepth, byte(len(g.shared.Colors)), 0)
	return append(append(header, table...), "\x21\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"...) // Loop for ever.
}

func appendPoint(dst []byte, p image.Point) []byte {
	return binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(dst, uint16(p.X)), uint16(p.Y))
}

// entryBits counts the entry for skipped pixels too.
func entryBits(p *quantize.Palette) int { return max(bits.Len(uint(len(p.Colors))), 2) }

func colorTable(p *quantize.Palette) (flags byte, table []byte) {
	table = make([]byte, 3<<entryBits(p))
	for i, c := range p.Colors {
		table[3*i], table[3*i+1], table[3*i+2] = byte(c>>16), byte(c>>8), byte(c)
	}
	return 0x80 | byte(entryBits(p)-1), table
}

// compress returns a frame's blocks. With wipe, the frame is cleared away before the next is drawn.
func (g *gifWriter) compress(index int, before, picture *gifPicture, wipe bool) ([]byte, error) {
	const kept, wiped, hasTransparency = 1 << 2, 2 << 2, 1
	control, frame := byte(kept), picture.pixels
	if wipe {
		control = wiped
	}
	if before != nil || picture.holed || wipe {
		control |= hasTransparency
	}
	if before != nil && !picture.holed {
		frame = changes(frame, before.pixels)
	}
	// So few strangers are edge pixels that sampling passed over, and not worth a palette.
	const fewStrangers = 24
	colors, entries := g.shared, make([]byte, len(frame))
	flags, table := byte(0), []byte(nil)
	if colors.Dither(entries, frame, g.Size.X) > fewStrangers {
		colors = samplePalette(1<<21, frame)
		colors.Dither(entries, frame, g.Size.X)
		flags, table = colorTable(colors)
	}
	skipped, rect := byte(len(colors.Colors)), image.Rectangle{Max: g.Size}
	if !wipe && !picture.holed {
		rect = drawnPart(entries, g.Size.X, skipped)
	}
	var packed bytes.Buffer
	compressor := lzw.NewWriter(&packed, lzw.LSB, entryBits(colors))
	for y := rect.Min.Y; y < rect.Max.Y; y++ {
		if _, err := compressor.Write(entries[y*g.Size.X:][rect.Min.X:rect.Max.X]); err != nil {
			return nil, err
		}
	}
	if err := compressor.Close(); err != nil {
		return nil, err
	}
	out := binary.LittleEndian.AppendUint16([]byte{gifExtension, gifControl, 4, control}, uint16(g.startOf(index+1)-g.startOf(index)))
	out = appendPoint(appendPoint(append(out, skipped, 0, gifFrame), rect.Min), rect.Size())
	out = append(append(append(out, flags), table...), byte(entryBits(colors)))
	for piece := range slices.Chunk(packed.Bytes(), 255) {
		out = append(append(out, byte(len(piece))), piece...)
	}
	return append(out, 0), nil
}

func changes(frame, before []quantize.Color) []quantize.Color {
	changed := make([]quantize.Color, len(frame))
	for i, c := range frame {
		if c == before[i] {
			c = quantize.Skip
		}
		changed[i] = c
	}
	return changed
}

// drawnPart is never empty, since a frame needs a pixel.
func drawnPart(entries []byte, width int, skipped byte) (rect image.Rectangle) {
	for y := range len(entries) / width {
		row, left, right := entries[y*width:][:width], 0, width
		for left < right && row[left] == skipped {
			left++
		}
		for left < right && row[right-1] == skipped {
			right--
		}
		rect = rect.Union(image.Rect(left, y, right, y+1))
	}
	if rect.Empty() {
		return image.Rect(0, 0, 1, 1)
	}
	return rect
}
