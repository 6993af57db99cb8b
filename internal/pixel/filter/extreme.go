package filter

import (
	"context"
	"image"
	"slices"
	"sync"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/formula"
	"github.com/easel/easel/internal/pixel/kernel"
)

// extreme is Minimum and Maximum. It works in square pieces of whole tiles, which grow with the radius so that the
// margin around each stays in proportion.
func (f Filter) extreme(ctx context.Context, src pixel.Source, dst image.Rectangle) (*pixel.Image, error) {
	if dst.Empty() {
		return pixel.Render(ctx, src, dst)
	}
	side := (3*f.Reach()/pixel.TileSize + 1) * pixel.TileSize
	across, down := (dst.Dx()+side-1)/side, (dst.Dy()+side-1)/side
	s := spreader{src: src, kind: f.Kind, radius: f.Reach(), window: newWindow(f.Shape, f.Reach())}
	pieces := make([]*pixel.Image, across*down)
	err := pixel.Parallel(ctx, len(pieces), func(i int) (err error) {
		corner := dst.Min.Add(image.Pt(i%across, i/across).Mul(side))
		pieces[i], err = s.piece(ctx, image.Rect(0, 0, side, side).Add(corner).Intersect(dst))
		return err
	})
	if err != nil {
		return nil, err
	}
	return join(dst, src.Layout(), pieces)
}

// join makes one image of pieces that are cut along its tiles' edges. Those that are opaque have lost their alpha.
func join(rect image.Rectangle, layout pixel.Layout, pieces []*pixel.Image) (*pixel.Image, error) {
	tiles := func(length int) int { return (length + pixel.TileSize - 1) / pixel.TileSize }
	layout.Alpha = slices.ContainsFunc(pieces, func(piece *pixel.Image) bool { return piece.Layout().Alpha })
	planes := make([][]pixel.Tile, layout.Channels())
	for c := range planes {
		planes[c] = make([]pixel.Tile, tiles(rect.Dx())*tiles(rect.Dy()))
		for _, piece := range pieces {
			own, columns := piece.Tiles(), tiles(piece.Bounds().Dx())
			first := piece.Bounds().Min.Sub(rect.Min).Div(pixel.TileSize)
			for i := range own[0] {
				tile := pixel.Tile{Fill: layout.Depth.Max()}
				if c < len(own) {
					tile = own[c][i]
				}
				planes[c][(first.Y+i/columns)*tiles(rect.Dx())+first.X+i%columns] = tile
			}
		}
	}
	return pixel.FromTiles(rect, layout, planes)
}

// spreader finds the highest samples. For the lowest, it turns a channel over before and after.
type spreader struct {
	src     pixel.Source
	kind    Kind
	radius  int
	window  window
	buffers sync.Pool
}

// piece works on stored samples, of which a vector holds two or four times as many as of floats.
func (s *spreader) piece(ctx context.Context, rect image.Rectangle) (*pixel.Image, error) {
	from, layout := rect.Inset(-s.radius), s.src.Layout()
	if pixel.HintsOf(s.src).Flat(from) {
		return pixel.Render(ctx, s.src, rect)
	}
	size, store, load, highest := layout.Depth.Bytes(), kernel.Store8, kernel.Load8, kernel.Highest8
	if layout.Depth == pixel.Depth16 {
		store, load, highest = kernel.Store16, kernel.Load16, kernel.Highest16
	}
	// In a plane with no gaps between its rows, a step in any direction is one offset.
	offset := func(p image.Point) int { return (p.Y*from.Dx() + p.X) * size }
	length := offset(image.Pt(0, from.Dy()))
	buffer, _ := s.buffers.Get().(*[]byte)
	if buffer == nil || len(*buffer) < length*layout.Channels() {
		buffer = new(make([]byte, length*layout.Channels()))
	}
	defer s.buffers.Put(buffer)
	plane := func(c int) []byte { return (*buffer)[c*length:][:length] }

	const stripHeight = 32
	for y := from.Min.Y; y < from.Max.Y && ctx.Err() == nil; y += stripHeight {
		strip := s.read(image.Rect(from.Min.X, y, from.Max.X, min(y+stripHeight, from.Max.Y)))
		for c, samples := range strip.Planes {
			store(plane(c)[offset(strip.Rect.Min.Sub(from.Min)):], samples)
		}
		strip.Release()
	}
	for c := range layout.Channels() {
		rest := plane(c)
		for i := 0; i < len(s.window.steps) && ctx.Err() == nil; i++ {
			ahead := rest[offset(s.window.steps[i]):]
			rest = rest[:len(ahead)]
			highest(rest, ahead)
		}
	}
	return pixel.Render(ctx, pixel.Func(layout, func(dst *pixel.Block) {
		for c, samples := range dst.Planes {
			for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
				load(dst.Row(c, y), plane(c)[offset(image.Pt(dst.Rect.Min.X, y).Add(s.window.first).Sub(from.Min)):])
			}
			s.turn(samples, c)
		}
		hide(dst)
	}), rect)
}

func (s *spreader) read(rect image.Rectangle) *pixel.Block {
	block := pixel.NewBlock(rect, s.src.Layout())
	s.src.Read(block)
	for c, plane := range block.Color {
		s.turn(plane, c)
	}
	hide(block)
	s.turn(block.Alpha, len(block.Color))
	return block
}

func (s *spreader) turn(plane []float32, channel int) {
	if isColor := channel < s.src.Layout().Colors(); isColor == (s.kind == Minimum) {
		kernel.MultiplyAdd(plane, -1, 1)
	}
}

// hide makes transparent pixels black, so that they never win and a blank tile takes no memory.
func hide(block *pixel.Block) {
	if block.Alpha != nil {
		for _, plane := range block.Color {
			formula.Shown(plane, plane, block.Alpha)
		}
	}
}
