package builtin

import (
	"context"
	"errors"
	"slices"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/vision/model"
	"github.com/easel/easel/internal/vision/onnx"
	"github.com/easel/easel/internal/vision/worker/protocol"
)

// sam2 gives rival readings of points and a box. Nearly all its time goes into the picture's embedding.
type sam2 struct {
	picture   *pixel.Image
	embedding []onnx.Tensor
}

func (*sam2) graphs() ([]string, int) { return []string{model.Encoder, model.Decoder}, 1200 }

func (s *sam2) find(ctx context.Context, graphs []graph, picture *pixel.Image, r protocol.Request) (found []finding, _ error) {
	encoder, decoder := graphs[0], graphs[1]
	bounds, size := picture.Bounds(), inputSize(encoder, "pixel_values", 1024)
	if s.picture != picture {
		pixels, err := pictureTensor(ctx, "pixel_values", picture, size)
		if err != nil {
			return nil, err
		}
		embedding, err := encoder.Run(pixels)
		if err != nil {
			return nil, err
		}
		s.picture, s.embedding = picture, embedding
	}
	// The model counts whole pixels, and itself adds the half that leads to their middles.
	place := func(x, y float64) []float32 {
		return []float32{float32(x*float64(size.X)/float64(bounds.Dx()) - 0.5), float32(y*float64(size.Y)/float64(bounds.Dy()) - 0.5)}
	}
	points := onnx.Tensor{Name: "input_points", Shape: []int64{1, 1, int64(len(r.Points)), 2}}
	labels := onnx.Tensor{Name: "input_labels", Shape: points.Shape[:3], Ints: make([]int64, len(r.Points))}
	for i, p := range r.Points {
		if points.Floats = append(points.Floats, place(p.X, p.Y)...); !p.Exclude {
			labels.Ints[i] = 1
		}
	}
	boxes := onnx.Tensor{Name: "input_boxes", Shape: []int64{1, 0, 4}}
	if b := r.Box; b != nil {
		boxes.Shape[1], boxes.Floats = 1, append(place(b[0], b[1]), place(b[2], b[3])...)
	}
	outputs, err := decoder.Run(slices.Concat(s.embedding, []onnx.Tensor{points, labels, boxes})...)
	if err != nil {
		return nil, err
	}
	scores, errScores := output(outputs, "iou_scores")
	masks, errMasks := output(outputs, "pred_masks")
	if err := errors.Join(errScores, errMasks, finite(scores)); err != nil {
		return nil, err
	}
	all, err := grids(masks, len(scores.Floats))
	if err != nil {
		return nil, err
	}
	for i, g := range all {
		// These logits say which side of the edge a pixel is on. Taken for coverage, they would make any doubtful part see-through.
		const firm = 16
		if mask, peak := g.mask(bounds, bounds, 0, firm); peak > 0 {
			found = append(found, finding{float64(scores.Floats[i]), mask})
		}
	}
	return found, nil
}
