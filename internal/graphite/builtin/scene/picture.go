package scene

import (
	"context"
	"image"
	"math"
	"slices"
	"sync"

	"github.com/easel/easel/internal/pixel"
)

// A Picture is a field of greys, and the colour that each stands for, so a chain of adjustments costs one small
// table, however large the picture is. Only one that has been blurred or mixed has a colour for each pixel.
type Picture struct {
	Size image.Point
	// pixels, unless nil, take the place of all else.
	pixels *pixel.Image
	// levels is nil if the picture is all one grey.
	levels []int16
	// colors belong to the levels from low upwards, and table holds them as they are shown.
	low    int16
	colors []pixel.Color
	table  func() []pixel.Color
}

// white is the level of a grey of 1. It holds each 255th exactly, and leaves room for greys up to 8.
const white = 255 * 16

// Flat returns a picture of one colour.
func Flat(size image.Point, color pixel.Color) *Picture {
	return Picture{Size: size}.colored([]pixel.Color{color})
}

// Compute returns a picture, not empty, of greys in linear light. It calls fill for runs of pixels, on all cores.
func Compute(ctx context.Context, size image.Point, fill func(greys []float32, x, y int)) (*Picture, error) {
	const run = 4096
	p := Picture{Size: size, levels: make([]int16, size.X*size.Y)}
	pieces := (len(p.levels) + run - 1) / run
	lows, highs := make([]int16, pieces), make([]int16, pieces)
	err := pixel.Parallel(ctx, pieces, func(piece int) error {
		var buffer [run]float32
		levels := p.levels[piece*run : min((piece+1)*run, len(p.levels))]
		for done := 0; done < len(levels); {
			at := piece*run + done
			count := min(len(levels)-done, size.X-at%size.X)
			fill(buffer[done:done+count], at%size.X, at/size.X)
			done += count
		}
		for i := range levels {
			if level := buffer[i]*white + 0.5; level > math.MinInt16 && level < math.MaxInt16 {
				levels[i] = int16(level)
			} else if level > 0 {
				levels[i] = math.MaxInt16
			}
		}
		lows[piece], highs[piece] = slices.Min(levels), slices.Max(levels)
		return nil
	})
	if err != nil {
		return nil, err
	}
	p.low = slices.Min(lows)
	colors := make([]pixel.Color, int(slices.Max(highs))-int(p.low)+1)
	for i := range colors {
		v := float32(pixel.EncodeSRGB(float64(i+int(p.low)) / white))
		colors[i] = pixel.Color{R: v, G: v, B: v, A: 1}
	}
	return p.colored(colors), nil
}

// FromPixels returns the picture of an image at the origin.
func FromPixels(m *pixel.Image) *Picture { return &Picture{Size: m.Bounds().Size(), pixels: m} }

// Tabled reports whether the picture's colours are in a table.
func (p *Picture) Tabled() bool { return p.pixels == nil }

// Uniform reports whether the picture is known to be all one colour.
func (p *Picture) Uniform() bool { return p.pixels == nil && p.levels == nil }

// Opaque reports whether no part of the picture is see-through.
func (p *Picture) Opaque() bool {
	if !p.Tabled() {
		return !p.pixels.Layout().Alpha
	}
	return !slices.ContainsFunc(p.colors, func(c pixel.Color) bool { return c.A < 1 })
}

// Source returns the pixels of a picture that is not uniform, with each colour changed, and nothing around them.
func (p *Picture) Source(change func(pixel.Color) pixel.Color) pixel.Source {
	at := func(x, y int) pixel.Color { return change(p.pixels.At(x, y)) }
	if p.Tabled() {
		changed := Recolored(p.colors, change)
		at = func(x, y int) pixel.Color { return changed[p.entry(x, y)] }
	}
	return pixel.Func(pixel.Layout{Depth: pixel.Depth16, Alpha: true}, func(dst *pixel.Block) {
		dst.Clear()
		rect := dst.Rect.Intersect(image.Rectangle{Max: p.Size})
		for y := rect.Min.Y; y < rect.Max.Y; y++ {
			row := [4][]float32{dst.Row(0, y), dst.Row(1, y), dst.Row(2, y), dst.Row(3, y)}
			for x := rect.Min.X; x < rect.Max.X; x++ {
				put(&row, x-dst.Rect.Min.X, at(x, y))
			}
		}
	})
}

func (p *Picture) entry(x, y int) int { return int(p.levels[y*p.Size.X+x]) - int(p.low) }

// Adjusted returns a tabled picture with each colour changed.
func (p *Picture) Adjusted(adjust func(pixel.Color) pixel.Color) *Picture {
	return p.colored(Recolored(p.colors, adjust))
}

// Colors counts the colours that an adjustment has to change.
func (p *Picture) Colors() int { return len(p.colors) }

func (p Picture) colored(colors []pixel.Color) *Picture {
	p.colors, p.table = colors, sync.OnceValue(func() []pixel.Color { return Recolored(colors, shown) })
	return &p
}

// Recolored returns a copy of the colours with each one changed.
func Recolored(colors []pixel.Color, change func(pixel.Color) pixel.Color) []pixel.Color {
	changed := make([]pixel.Color, len(colors))
	for i, c := range colors {
		changed[i] = change(c)
	}
	return changed
}

// shown is how Graphite displays a raster's colour: it takes the light to have been multiplied by alpha already.
func shown(c pixel.Color) pixel.Color {
	if c.A < 0.5/255 {
		return pixel.Color{}
	}
	if c.A != 1 {
		for _, channel := range [...]*float32{&c.R, &c.G, &c.B} {
			*channel = float32(pixel.EncodeSRGB(pixel.DecodeSRGB(float64(*channel)) / float64(c.A)))
		}
	}
	return rounded(c)
}

// rounded is the nearest colour of 8 bits. It also brings a colour into the gamut.
func rounded(c pixel.Color) pixel.Color {
	round := func(v float32) float32 { return float32(toByte(v)) / 255 }
	return pixel.Color{R: round(c.R), G: round(c.G), B: round(c.B), A: round(c.A)}
}

func toByte(v float32) uint8 {
	if !(v > 0) {
		return 0
	}
	return uint8(min(v, 1)*255 + 0.5)
}
