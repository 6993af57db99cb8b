package typeset

import (
	"context"
	"image"
	"image/color"
	"math"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
)

// Bounds returns the pixels that Render would cover. The caller checks them against its limits.
func (l *Layout) Bounds(m pixel.Matrix) image.Rectangle {
	_, bounds := l.project(m)
	return bounds
}

// Render draws the text as m maps it, in sRGB with straight alpha. Colour glyphs keep their own colours and take
// only the alpha of ink.
func (l *Layout) Render(ctx context.Context, m pixel.Matrix, ink pixel.Color, depth pixel.Depth) (*pixel.Image, error) {
	marks, bounds := l.project(m)
	if bounds.Empty() {
		return nil, fault.New(fault.OutOfRange, "the transform %v leaves the text no area", m)
	}
	p := painter{ink: ink, samples: 4, origin: bounds.Min, cells: map[image.Point][]*mark{}}
	// The faults that fine sampling hides are a smaller part of larger letters.
	if l.size*magnification(m) > 128 {
		p.samples = 2
	}
	for i := range marks {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		marks[i].shrinkBitmap()
		p.eachCell(marks[i].bounds, func(cell image.Point, _ image.Rectangle) { p.cells[cell] = append(p.cells[cell], &marks[i]) })
	}
	return pixel.Render(ctx, pixel.Func(pixel.Layout{Depth: depth, Alpha: true}, p.paint), bounds)
}

// figure is a glyph scaled and turned, about its origin. All uses of the glyph share it.
type figure struct {
	*glyph
	shape       polygons
	layerShapes []polygons
	picture     *image.RGBA
	// fromPicture maps the pixels of picture to those of the result.
	fromPicture pixel.Matrix
	low, high   point
}

// mark is a figure at its place in the result.
type mark struct {
	*figure
	at     point
	bounds image.Rectangle
}

func (l *Layout) project(m pixel.Matrix) (marks []mark, bounds image.Rectangle) {
	if sum := m.Determinant() + m.X + m.Y; m.Determinant() == 0 || math.IsNaN(sum) || math.IsInf(sum, 0) {
		return nil, bounds
	}
	linear := m
	linear.X, linear.Y = 0, 0
	figures := map[*glyph]*figure{}
	marks = make([]mark, 0, len(l.glyphs))
	for _, g := range l.glyphs {
		f := figures[g.glyph]
		if f == nil {
			f = newFigure(g.glyph, g.toLayout.Then(linear))
			figures[g.glyph] = f
		}
		if f.low.x < f.high.x {
			x, y := m.Apply(g.x, g.y)
			at := point{x, y}
			marks = append(marks, mark{f, at, cover(f.low.plus(at), f.high.plus(at))})
			bounds = bounds.Union(marks[len(marks)-1].bounds)
		}
	}
	return marks, bounds
}

// cover returns the pixels that a box touches. It stops at a size that is past every limit but cannot overflow.
func cover(low, high point) image.Rectangle {
	const far = 1 << 28
	// An edge that misses a whole number only by rounding must not gain a row of pixels.
	slack := point{1e-4, 1e-4}
	low, high = low.plus(slack), high.minus(slack)
	whole := func(v float64) int { return int(min(max(v, -far), far)) }
	return image.Rect(whole(math.Floor(low.x)), whole(math.Floor(low.y)), whole(math.Ceil(high.x)), whole(math.Ceil(high.y)))
}

func newFigure(g *glyph, m pixel.Matrix) *figure {
	f := &figure{glyph: g, shape: g.outline.flatten(m), picture: g.bitmap, fromPicture: m}
	if g.bitmap != nil {
		f.low.x, f.low.y, f.high.x, f.high.y = m.Extent(g.bitmap.Rect)
		return f
	}
	for _, layer := range g.layers {
		f.layerShapes = append(f.layerShapes, layer.outline.flatten(m))
	}
	f.low, f.high = point{math.Inf(1), math.Inf(1)}, point{math.Inf(-1), math.Inf(-1)}
	for _, shape := range append([]polygons{f.shape}, f.layerShapes...) {
		for _, contour := range shape {
			for _, p := range contour {
				f.low, f.high = point{min(f.low.x, p.x), min(f.low.y, p.y)}, point{max(f.high.x, p.x), max(f.high.y, p.y)}
			}
		}
	}
	return f
}

// shrinkBitmap reduces a bitmap once to twice the size that it is drawn at, so that each use of it costs little.
func (f *figure) shrinkBitmap() {
	if f.bitmap == nil || f.picture != f.bitmap {
		return
	}
	factor := 2 * magnification(f.fromPicture)
	if factor >= 1 {
		return
	}
	width, height := float64(f.bitmap.Rect.Dx()), float64(f.bitmap.Rect.Dy())
	newWidth, newHeight := math.Ceil(width*factor), math.Ceil(height*factor)
	f.picture = image.NewRGBA(image.Rect(0, 0, int(newWidth), int(newHeight)))
	draw.CatmullRom.Scale(f.picture, f.picture.Rect, f.bitmap, f.bitmap.Rect, draw.Src, nil)
	f.fromPicture = pixel.Scaling(width/newWidth, height/newHeight).Then(f.fromPicture)
}

// painter draws marks a tile at a time.
type painter struct {
	ink     pixel.Color
	samples int
	// cells holds the marks that touch each tile. Tiles are counted from origin.
	origin image.Point
	cells  map[image.Point][]*mark
}

// eachCell visits the tiles that rect overlaps, with the part of rect in each.
func (p *painter) eachCell(rect image.Rectangle, visit func(cell image.Point, part image.Rectangle)) {
	local := rect.Sub(p.origin)
	for y := local.Min.Y / pixel.TileSize; y*pixel.TileSize < local.Max.Y; y++ {
		for x := local.Min.X / pixel.TileSize; x*pixel.TileSize < local.Max.X; x++ {
			tile := image.Rect(x*pixel.TileSize, y*pixel.TileSize, (x+1)*pixel.TileSize, (y+1)*pixel.TileSize)
			visit(image.Pt(x, y), tile.Add(p.origin).Intersect(rect))
		}
	}
}

func (p *painter) paint(dst *pixel.Block) {
	// Colour that is the same everywhere takes no storage, and leaves no dark fringe when it is resampled.
	for c, value := range [...]float32{p.ink.R, p.ink.G, p.ink.B, 0} {
		kernel.Fill(dst.Planes[c], value)
	}
	r := rasterizers.Get().(*rasterizer)
	defer rasterizers.Put(r)
	p.eachCell(dst.Rect, func(cell image.Point, part image.Rectangle) {
		p.paintOutlines(dst, part, p.cells[cell], r)
		p.paintColors(dst, part, p.cells[cell], r)
	})
	if p.ink.A != 1 {
		kernel.MultiplyAdd(dst.Alpha, p.ink.A, 0)
	}
}

// paintOutlines fills all plain glyphs as one shape, so that translucent ink is no darker where they overlap.
func (p *painter) paintOutlines(dst *pixel.Block, part image.Rectangle, marks []*mark, r *rasterizer) {
	var inked image.Rectangle
	for _, m := range marks {
		if len(m.shape) > 0 {
			inked = inked.Union(m.bounds.Intersect(part))
		}
	}
	if inked.Empty() {
		return
	}
	r.reset(inked, p.samples)
	for _, m := range marks {
		r.add(m.shape, m.at)
	}
	r.finish(func(y int) []float32 { return dst.Span(len(dst.Color), inked.Min.X, inked.Max.X, y) })
}

func (p *painter) paintColors(dst *pixel.Block, part image.Rectangle, marks []*mark, r *rasterizer) {
	var colors *image.RGBA
	for _, m := range marks {
		area := m.bounds.Intersect(part)
		if len(m.shape) > 0 || area.Empty() {
			continue
		}
		if colors == nil {
			colors = image.NewRGBA(part)
		}
		if m.picture != nil {
			to := m.fromPicture.Then(pixel.Translation(m.at.x, m.at.y))
			draw.BiLinear.Transform(colors, f64.Aff3{to.A, to.B, to.X, to.C, to.D, to.Y}, m.picture, m.picture.Rect, draw.Over, nil)
		} else {
			p.paintLayers(colors, area, m, r)
		}
	}
	if colors != nil {
		overlay(dst, colors)
	}
}

func (p *painter) paintLayers(colors *image.RGBA, area image.Rectangle, m *mark, r *rasterizer) {
	coverage, mask := pixel.NewBlock(area, pixel.MaskLayout(pixel.Depth8)), image.NewAlpha(area)
	defer coverage.Release()
	for i, layer := range m.layers {
		r.reset(area, p.samples)
		r.add(m.layerShapes[i], m.at)
		r.finish(func(y int) []float32 { return coverage.Row(0, y) })
		kernel.Store8(mask.Pix, coverage.Planes[0])
		fill := layer.color
		if fill == nil {
			var ink [3]byte
			kernel.Store8(ink[:], []float32{p.ink.R, p.ink.G, p.ink.B})
			fill = color.RGBA{ink[0], ink[1], ink[2], 0xff}
		}
		draw.DrawMask(colors, area, image.NewUniform(fill), image.Point{}, mask, area.Min, draw.Over)
	}
}

// overlay puts premultiplied colours over part of dst.
func overlay(dst *pixel.Block, colors *image.RGBA) {
	for y := colors.Rect.Min.Y; y < colors.Rect.Max.Y; y++ {
		at := (y-dst.Rect.Min.Y)*dst.Rect.Dx() + colors.Rect.Min.X - dst.Rect.Min.X
		for x := range colors.Rect.Dx() {
			top := colors.Pix[colors.PixOffset(colors.Rect.Min.X+x, y):][:4]
			if top[3] == 0 {
				continue
			}
			alpha := float32(top[3]) / 255
			under := dst.Alpha[at+x] * (1 - alpha)
			for c, plane := range dst.Color {
				plane[at+x] = (float32(top[c])/255 + plane[at+x]*under) / (alpha + under)
			}
			dst.Alpha[at+x] = alpha + under
		}
	}
}
