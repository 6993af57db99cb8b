package scene

import (
	"context"
	"image"
	"slices"

	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/filter"
	"github.com/easel/easel/internal/pixel/resample"
)

// Raster is an image that may be on disk rather than in memory. It has no position, so moving a layer stores
// nothing. Only the session that holds its document may use it.
type Raster struct {
	Size   image.Point
	Layout pixel.Layout
	// Bytes is the memory that the image takes when it is loaded.
	Bytes int64
	// Disk is nil until the image is stored.
	Disk Disk

	image *pixel.Image
	// pyramid holds the reductions that were last used, newest first.
	pyramid []reduction
}

// Disk holds a raster.
type Disk interface {
	// Load reads the image back. Tiles outside the part are left black.
	Load(ctx context.Context, part image.Rectangle) (*pixel.Image, error)
	// Reduction returns what an earlier process made for the grid, or else calls reduce and may store the result.
	Reduction(ctx context.Context, grid Grid, reduce func() (*pixel.Image, error)) (*pixel.Image, error)
}

type reduction struct {
	Grid
	image *pixel.Image
}

// Grid is all that a reduction depends on. Cells align with the canvas, so that layers can be composited cell by
// cell, and Phase is where the raster starts within one.
type Grid struct {
	Level   int
	Phase   image.Point
	Repeat  pixel.Sides
	Mask    bool
	Feather float64
}

const keptReductions = 3

// Resident returns the image if it is in memory.
func (r *Raster) Resident() *pixel.Image { return r.image }

// Memory is the bytes of the image and its reductions that are in memory.
func (r *Raster) Memory() (bytes int64) {
	for _, kept := range r.pyramid {
		bytes += kept.image.Bytes()
	}
	if r.image != nil {
		bytes += r.Bytes
	}
	return bytes
}

// Evict frees the memory of a raster that is stored.
func (r *Raster) Evict() {
	if r.Disk != nil {
		r.image, r.pyramid = nil, nil
	}
}

// Placed is a raster at a position. The zero value has no pixels.
type Placed struct {
	Raster *Raster
	At     image.Point
}

// Place makes a raster of an image.
func Place(m *pixel.Image) Placed {
	if m.Bounds().Empty() {
		return Placed{}
	}
	at := m.Bounds().Min
	return Placed{&Raster{Size: m.Bounds().Size(), Layout: m.Layout(), Bytes: m.Bytes(), image: m.Moved(at.Mul(-1))}, at}
}

// Bounds is where the pixels lie on the canvas.
func (p Placed) Bounds() image.Rectangle {
	if p.Raster == nil {
		return image.Rectangle{}
	}
	return image.Rectangle{p.At, p.At.Add(p.Raster.Size)}
}

// Image returns the pixels at their position.
func (p Placed) Image(ctx context.Context) (*pixel.Image, error) {
	if p.Raster == nil {
		return pixel.Solid(image.Rectangle{}, pixel.MaskLayout(pixel.Depth8), pixel.Color{}), nil
	}
	if p.Raster.image == nil {
		loaded, err := p.Raster.Disk.Load(ctx, image.Rectangle{Max: p.Raster.Size})
		if err != nil {
			return nil, err
		}
		p.Raster.image = loaded
	}
	return p.Raster.image.Moved(p.At), nil
}

// part is Image for one who reads only within an area. A small part of a large raster is not worth loading the rest for.
func (p Placed) part(ctx context.Context, area image.Rectangle) (*pixel.Image, error) {
	const share = 8
	r, area := p.Raster, area.Intersect(p.Bounds()).Sub(p.At)
	if r == nil || r.image != nil || share*(area.Dx()+pixel.TileSize)*(area.Dy()+pixel.TileSize) > r.Size.X*r.Size.Y {
		return p.Image(ctx)
	}
	m, err := r.Disk.Load(ctx, area)
	if err != nil {
		return nil, err
	}
	return m.Moved(p.At), nil
}

// Sight is how pixels will be read: with the canvas halved Level times, and only within Area, which is at full size.
type Sight struct {
	Level        int
	Canvas, Area image.Rectangle
}

// Reduced returns the pixels of a layer as they lie on the halved canvas.
func (p Placed) Reduced(ctx context.Context, sight Sight) (*pixel.Image, error) {
	return p.reduced(ctx, sight, Grid{})
}

// Feathered is Reduced for a mask, which it also blurs.
func (p Placed) Feathered(ctx context.Context, sight Sight, feather float64) (*pixel.Image, error) {
	return p.reduced(ctx, sight, Grid{Mask: true, Feather: feather})
}

// FeatherReach is how far a feathered mask spreads.
func FeatherReach(feather float64) int {
	if feather == 0 {
		return 0
	}
	return filter.Reach(feather)
}

func (p Placed) reduced(ctx context.Context, sight Sight, wanted Grid) (m *pixel.Image, err error) {
	level := sight.Level
	if level == 0 && wanted.Feather == 0 || p.Raster == nil {
		return p.part(ctx, sight.Area)
	}
	r, origin := p.Raster, image.Pt(p.At.X>>level, p.At.Y>>level)
	wanted.Level, wanted.Phase, wanted.Repeat = level, p.At.Sub(origin.Mul(1<<level)), pixel.SidesReaching(p.Bounds(), sight.Canvas)
	if i := slices.IndexFunc(r.pyramid, func(kept reduction) bool { return kept.Grid == wanted }); i >= 0 {
		return r.pyramid[i].image.Moved(origin), nil
	}
	if r.Disk == nil {
		m, err = r.reduce(ctx, wanted)
	} else {
		m, err = r.Disk.Reduction(ctx, wanted, func() (*pixel.Image, error) { return r.reduce(ctx, wanted) })
	}
	if err != nil {
		return nil, err
	}
	r.pyramid = append([]reduction{{wanted, m}}, r.pyramid[:min(len(r.pyramid), keptReductions-1)]...)
	return m.Moved(origin), nil
}

func (r *Raster) reduce(ctx context.Context, g Grid) (*pixel.Image, error) {
	m, err := Placed{r, g.Phase}.Image(ctx)
	if err == nil && g.Level > 0 {
		m, err = resample.Reduce(ctx, host.Surround(m, g.Repeat, g.Mask), g.Level, pixel.Halved(m.Bounds(), g.Level))
	}
	if sigma := g.Feather / float64(int(1)<<g.Level); err == nil && sigma > 0 {
		m, err = filter.GaussianBlur(ctx, host.Surround(m, g.Repeat, true), sigma, m.Bounds().Inset(-filter.Reach(sigma)))
	}
	return m, err
}
