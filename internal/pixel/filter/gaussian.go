package filter

import (
	"context"
	"image"
	"math"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/resample"
)

const (
	smallestSigma, largestSigma = 0.1, 1000.0
	// directBelow is the sigma from which two passes through a smaller picture cost less than one at full size.
	directBelow = 3
	// The cutoffs are where bells end, in standard deviations. At 4, enlarging needs just one vector of weights.
	directCutoff, coarseCutoff = 4.5, 4
	// widening gives back the variance that the coarse bell loses with its tails.
	widening = 1.0029
)

// GaussianBlur returns the part dst of src, blurred with a standard deviation of sigma pixels. Colour is mixed
// premultiplied. A pixel's value does not depend on dst, and the cost of a pixel does not grow with sigma.
func GaussianBlur(ctx context.Context, src pixel.Source, sigma float64, dst image.Rectangle) (*pixel.Image, error) {
	if !(sigma >= smallestSigma && sigma <= largestSigma) {
		return nil, fault.New(fault.OutOfRange, "the blur radius is %g, not %g to %g", sigma, smallestSigma, largestSigma)
	}
	if sigma < directBelow || dst.Empty() {
		return bell(sigma, directCutoff).Scale(ctx, src, pixel.Identity, dst)
	}
	// Variances add, so shrinking with one bell and enlarging with another is a blur too. The picture between
	// them is smooth enough to need only one pixel for each standard deviation.
	step := coarseStep(sigma)
	shrink := pixel.Scaling(1/step, 1/step)
	coarse, err := bell(1, coarseCutoff).Stage(ctx, src, shrink, shrink.Cover(dst).Inset(-coarseCutoff-1))
	if err != nil {
		return nil, err
	}
	return bell(1, coarseCutoff).Scale(ctx, coarse, pixel.Scaling(step, step), dst)
}

// Reach is the distance beyond which a pixel has no effect at all on a GaussianBlur: up to six times sigma.
func Reach(sigma float64) int {
	if sigma < directBelow {
		return int(math.Ceil(directCutoff * sigma))
	}
	return int(math.Ceil((2*coarseCutoff + 1.1/resample.Headroom) * coarseStep(sigma)))
}

func coarseStep(sigma float64) float64 { return sigma * widening / math.Sqrt2 }

// bell is a Gaussian, lowered so that it ends at zero: a step there would show as bands in 16 bits.
func bell(sigma, cutoff float64) resample.Filter {
	floor := math.Exp(-cutoff * cutoff / 2)
	return resample.Filter{Radius: max(cutoff*sigma, 1), Weight: func(distance float64) float64 {
		return max(math.Exp(-distance*distance/(2*sigma*sigma))-floor, 0)
	}}
}
