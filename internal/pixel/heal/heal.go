// Package heal removes spots from a picture, and fills them with what their surroundings suggest.
//
// A hole takes the nearby piece of the picture whose surroundings look most like its own, so grain and texture are
// real, and an edge that crosses the hole goes on. A membrane then takes up the difference in colour along the
// seam. Where it has to stretch, the piece did not fit, and smaller pieces are tried.
package heal

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/pixel"
)

// Spot is a circle to remove.
type Spot struct{ X, Y, Radius float64 }

const (
	// margin is how many pixels past its radius a spot is always replaced, since a blemish has a soft rim.
	margin = 2
	// longestGroup bounds the memory that a chain of spots, such as a scratch, takes at a time.
	longestGroup = 1024
)

// Bounds holds the spot and its margin.
func (s Spot) Bounds() image.Rectangle {
	r := s.Radius + margin
	return pixel.Touched(s.X-r, s.Y-r, s.X+r, s.Y+r)
}

func (s Spot) covers(p image.Point) bool {
	dx, dy, r := float64(p.X)+0.5-s.X, float64(p.Y)+0.5-s.Y, s.Radius+margin
	return dx*dx+dy*dy <= r*r
}

func (s Spot) touches(other Spot) bool {
	return math.Hypot(s.X-other.X, s.Y-other.Y) <= s.Radius+other.Radius+2*margin+1
}

// Spots returns patches that hide the spots when laid on a picture with the given bounds. It calls read for just the
// parts of the picture that it needs. What is mostly transparent is neither copied nor covered. The same input
// always gives the same patches.
func Spots(ctx context.Context, spots []Spot, bounds image.Rectangle, read func(image.Rectangle) (*pixel.Image, error)) ([]*pixel.Image, error) {
	var patches []*pixel.Image
	for total := len(spots); len(spots) > 0; {
		job.Part(ctx, total-len(spots), total, "Healing")
		var group []Spot
		group, spots = firstGroup(spots)
		box, radius := extent(group)
		if !box.Overlaps(bounds) {
			continue
		}
		picture, err := read(box.Inset(-widestHalo - searchDistance(radius) - ringWidth(radius)).Intersect(bounds))
		if err != nil {
			return nil, err
		}
		w := newWindow(picture, patches, group, spots)
		box, radius = extent(w.cutHalos(group))
		box = box.Intersect(bounds)
		if !w.guessSmoothly(box) {
			return nil, fault.New(fault.InvalidArgument, "the spot at %g, %g has no picture around it to heal from", group[0].X, group[0].Y).
				WithHint("Give a smaller radius, and a place where the picture is not transparent.")
		}
		if err := w.mend(ctx, box, radius); err != nil {
			return nil, err
		}
		patch, err := w.render(ctx, box, picture.Layout(), state.healing)
		if err != nil {
			return nil, err
		}
		patches = append(patches, patch)
	}
	return patches, nil
}

// extent returns the bounds of some spots, and the largest radius with its margin.
func extent(spots []Spot) (box image.Rectangle, radius int) {
	for _, spot := range spots {
		box, radius = box.Union(spot.Bounds()), max(radius, int(spot.Radius)+margin)
	}
	return box, radius
}

// Memory is about the most that Spots takes for a part of the picture that it reads.
func Memory(size image.Point) int64 { return 40 * int64(size.X) * int64(size.Y) }

// firstGroup splits off the first spot and those that form one hole with it.
func firstGroup(spots []Spot) (group, rest []Spot) {
	group, rest = []Spot{spots[0]}, slices.Clone(spots[1:])
	box := spots[0].Bounds()
	for i := 0; i < len(group); i++ {
		rest = slices.DeleteFunc(rest, func(spot Spot) bool {
			grown := box.Union(spot.Bounds())
			joins := spot.touches(group[i]) && max(grown.Dx(), grown.Dy()) <= longestGroup
			if joins {
				group, box = append(group, spot), grown
			}
			return joins
		})
	}
	return group, rest
}
