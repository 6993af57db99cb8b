package resample

import (
	"context"
	"image"
	"math"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
)

// Filter weighs pixels by their distance along each axis in turn. Distances are in pixels of the source or of
// the result, whichever are larger.
type Filter struct {
	// Radius is the distance from which weights are zero. It is at least a half.
	Radius float64
	// Weight is asked only about shorter distances. Weights are scaled to add up to 1.
	Weight func(distance float64) float64

	// nests says that shrinking in stages gives the same result as shrinking at once.
	nests bool
	// afterTentX and afterTentY say that the source has been shrunk, and so softened, by a tent.
	afterTentX, afterTentY bool
}

var (
	box     = Filter{Radius: 0.5, Weight: func(float64) float64 { return 1 }, nests: true}
	tent    = Filter{Radius: 1, Weight: func(distance float64) float64 { return 1 - distance }}
	lanczos = Filter{Radius: 3, Weight: lanczosWeight}
	cubic   = Filter{Radius: 2, Weight: catmullRom}
)

func catmullRom(distance float64) float64 {
	if distance < 1 {
		return 1 - distance*distance*(5-3*distance)/2
	}
	return (1 - distance) * (2 - distance) * (2 - distance) / 2
}

func lanczosWeight(distance float64) float64 {
	if distance < 1e-9 {
		return 1
	}
	angle := math.Pi * distance / 3
	sin := math.Sin(angle)
	return sin * sin * (3 - 4*sin*sin) / (3 * angle * angle) // sin 3a = sin a × (3 - 4 sin² a)
}

const (
	// longestStep is the most that one pass shrinks by, which bounds its memory and its rounding errors.
	longestStep = 24
	// Headroom is the least that a filter still has to shrink by after a tent has gone first. The tent then
	// changes the result by less than one level in 255, and widens its reach by about 1/Headroom of a pixel.
	Headroom = 6
	// largestStage is the most pixels that are stored between two passes.
	largestStage = 1 << 30
)

// Scale returns the part dst of src as m maps it. m only moves, and scales by positive factors. A pixel's
// value does not depend on dst.
func (f Filter) Scale(ctx context.Context, src pixel.Source, m pixel.Matrix, dst image.Rectangle) (*pixel.Image, error) {
	return f.render(ctx, src, m, dst, src.Layout().Depth)
}

// Stage is Scale for a result that another pass will read, and only within dst. It keeps 16 bits, and computes
// nothing far outside the core of src.
func (f Filter) Stage(ctx context.Context, src pixel.Source, m pixel.Matrix, dst image.Rectangle) (pixel.Source, error) {
	margin := int(math.Ceil(f.Radius*max(m.A, m.D, 1))) + 2
	dst = pixel.Nearest(dst, m.Cover(pixel.HintsOf(src).Core).Inset(-margin), pixel.AllSides)
	if float64(dst.Dx())*float64(dst.Dy()) > largestStage {
		return nil, fault.New(fault.LimitExceeded, "resampling would need %d×%d pixels on the way", dst.Dx(), dst.Dy()).
			WithHint("Shrink by less, or ask for a smaller area.")
	}
	stage, err := f.render(ctx, src, m, dst, pixel.Depth16)
	if err != nil {
		return nil, err
	}
	return pixel.Extend(stage.As(src.Layout()), dst, pixel.AllSides), nil
}

func (f Filter) render(ctx context.Context, src pixel.Source, m pixel.Matrix, dst image.Rectangle, depth pixel.Depth) (*pixel.Image, error) {
	if first := pixel.Scaling(firstScale(m.A), firstScale(m.D)); first != pixel.Identity && !dst.Empty() {
		coarse := f
		if !f.nests {
			coarse = tent
			f.afterTentX, f.afterTentY = f.afterTentX || first.A < 1, f.afterTentY || first.D < 1
		}
		rest := first.Inverse().Then(m)
		stage, err := coarse.Stage(ctx, src, first, newPass(src, f, rest).reads(dst))
		if err != nil {
			return nil, err
		}
		return f.render(ctx, stage, rest, dst, depth)
	}
	p, layout := newPass(src, f, m), src.Layout()
	layout.Depth = depth
	piece := image.Pt(pieceSide(m.A), pieceSide(m.D))
	return pixel.RenderPieces(ctx, derived(src, layout, p.reads, p.read), dst, piece)
}

// firstScale returns the power of two to shrink by before the filter takes over, or 1.
func firstScale(scale float64) float64 {
	first := 1.0
	if scale*longestStep < 1 {
		for first*longestStep >= 2 && scale*Headroom <= first/2 {
			first /= 2
		}
	}
	return first
}

// pieceSide keeps the part of the source behind one piece of work to a few megapixels.
func pieceSide(scale float64) int {
	const longestRead = 1536
	side := pixel.TileSize
	for side > 1 && float64(side) > longestRead*scale {
		side /= 2
	}
	return side
}

// derived returns a source that computes each rectangle from the part of src that reads names, and so is flat
// wherever that part is.
func derived(src pixel.Source, layout pixel.Layout, reads func(image.Rectangle) image.Rectangle, read func(*pixel.Block)) pixel.Source {
	flat := pixel.HintsOf(src).Flat
	return pixel.WithHints(pixel.Func(layout, read), pixel.Hints{
		Core: pixel.Everywhere,
		Flat: func(rect image.Rectangle) bool { return flat(reads(rect)) },
	})
}
