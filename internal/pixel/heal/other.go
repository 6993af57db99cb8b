package heal

import (
	"context"
	"image"

	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/brush"
)

// By returns what stands in for Spots where something else, such as an app, fills the holes that a mask marks.
func By(fill func(ctx context.Context, picture, holes *pixel.Image) (*pixel.Image, error)) func(context.Context, []Spot, image.Rectangle, func(image.Rectangle) (*pixel.Image, error)) ([]*pixel.Image, error) {
	return func(ctx context.Context, spots []Spot, bounds image.Rectangle, read func(image.Rectangle) (*pixel.Image, error)) (patches []*pixel.Image, err error) {
		// Every spot is a hole each time, so that none is copied into another.
		all := discs(spots)
		for total := len(spots); len(spots) > 0; {
			job.Part(ctx, total-len(spots), total, "Healing")
			var group []Spot
			group, spots = firstGroup(spots)
			box, radius := extent(group)
			if box = box.Intersect(bounds); box.Empty() {
				continue
			}
			picture, err := read(box.Inset(-searchDistance(radius)).Intersect(bounds))
			if err != nil {
				return nil, err
			}
			holes, err := pixel.Render(ctx, all, picture.Bounds())
			if err != nil {
				return nil, err
			}
			filled, err := fill(ctx, picture, holes)
			if err != nil {
				return nil, err
			}
			patch, err := pixel.Render(ctx, pixel.Masked(filled, discs(group)), box)
			if err != nil {
				return nil, err
			}
			patches = append(patches, patch)
		}
		return patches, nil
	}
}

func discs(spots []Spot) pixel.Source {
	dabs := make([]brush.Dab, len(spots))
	for i, spot := range spots {
		dabs[i] = brush.Dab{X: spot.X, Y: spot.Y, Radius: spot.Radius + margin, Strength: 1, Hardness: 1}
	}
	mask, _ := brush.Mask(dabs, pixel.Depth8)
	return mask
}
