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
	// Load reads the image back. It is nil until the image is stored.
	Load func(context.Context) (*pixel.Image, error)

	image *pixel.Image
	// pyramid holds the reductions that were last used, newest first.
	pyramid []reduction
}

type reduction struct {
	grid
	image *pixel.Image
}

// grid is all that a reduction depends on. Cells align with the canvas, so that layers can be composited cell by
// cell, and phase is where the raster starts within one.
type grid struct {
	level   int
	phase   image.Point
	repeat  pixel.Sides
	mask    bool
	feather float64
}

const keptReductions = 3

// Resident returns the image if it is in memory.
func (r *Raster) Resident() *pixel.Image { return r.image }

// Evict frees the memory of a raster that is stored.
func (r *Raster) Evict() {
	if r.Load != nil {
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
		loaded, err := p.Raster.Load(ctx)
		if err != nil {
			return nil, err
		}
		p.Raster.image = loaded
	}
	return p.Raster.image.Moved(p.At), nil
}

// Reduced returns the pixels of a layer as they lie on the canvas when it is halved level times.
func (p Placed) Reduced(ctx context.Context, level int, canvas image.Rectangle) (*pixel.Image, error) {
	return p.reduced(ctx, grid{level: level}, canvas)
}

// Feathered is Reduced for a mask, which it also blurs.
func (p Placed) Feathered(ctx context.Context, level int, canvas image.Rectangle, feather float64) (*pixel.Image, error) {
	return p.reduced(ctx, grid{level: level, mask: true, feather: feather}, canvas)
}

// FeatherReach is how far a feathered mask spreads.
func FeatherReach(feather float64) int {
	if feather == 0 {
		return 0
	}
	return filter.Reach(feather)
}

func (p Placed) reduced(ctx context.Context, wanted grid, canvas image.Rectangle) (*pixel.Image, error) {
	level := wanted.level
	if level == 0 && wanted.feather == 0 || p.Raster == nil {
		return p.Image(ctx)
	}
	r, origin := p.Raster, image.Pt(p.At.X>>level, p.At.Y>>level)
	wanted.phase, wanted.repeat = p.At.Sub(origin.Mul(1<<level)), pixel.SidesReaching(p.Bounds(), canvas)
	if i := slices.IndexFunc(r.pyramid, func(kept reduction) bool { return kept.grid == wanted }); i >= 0 {
		return r.pyramid[i].image.Moved(origin), nil
	}
	m, err := Placed{r, wanted.phase}.Image(ctx)
	if err == nil && level > 0 {
		m, err = resample.Reduce(ctx, host.Surround(m, wanted.repeat, wanted.mask), level, Shrink(m.Bounds(), level))
	}
	if sigma := wanted.feather / float64(int(1)<<level); err == nil && sigma > 0 {
		m, err = filter.GaussianBlur(ctx, host.Surround(m, wanted.repeat, true), sigma, m.Bounds().Inset(-filter.Reach(sigma)))
	}
	if err != nil {
		return nil, err
	}
	r.pyramid = append([]reduction{{wanted, m}}, r.pyramid[:min(len(r.pyramid), keptReductions-1)]...)
	return m.Moved(origin), nil
}

// Shrink returns the cells that a rectangle touches when the canvas is halved level times.
func Shrink(r image.Rectangle, level int) image.Rectangle {
	up := 1<<level - 1
	return image.Rect(r.Min.X>>level, r.Min.Y>>level, (r.Max.X+up)>>level, (r.Max.Y+up)>>level)
}
