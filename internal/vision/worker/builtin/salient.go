package builtin

import (
	"context"
	"slices"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/vision/model"
	"github.com/easel/easel/internal/vision/onnx"
	"github.com/easel/easel/internal/vision/worker/protocol"
)

// salient finds the subject with a model that has one input, the picture, and a mask for its first output.
type salient struct {
	picture *pixel.Image
	found   []finding
}

func (*salient) graphs() ([]string, int) { return []string{model.Graph}, 4000 }

func (s *salient) find(ctx context.Context, graphs []graph, picture *pixel.Image, _ protocol.Request) ([]finding, error) {
	if s.picture == picture {
		return s.found, nil
	}
	var inputs []onnx.Tensor
	for name := range graphs[0].Inputs() {
		pixels, err := pictureTensor(ctx, name, picture, inputSize(graphs[0], name, 1024))
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, pixels)
	}
	outputs, err := graphs[0].Run(inputs...)
	if err != nil {
		return nil, err
	}
	one, err := grids(outputs[0], 1)
	if err != nil {
		return nil, err
	}
	// BiRefNet ends in logits, and U²-Net in probabilities. Only those stay within 0 to 1.
	if values := one[0].logits; slices.Min(values) > -1e-3 && slices.Max(values) < 1+1e-3 {
		for i, p := range values {
			values[i] = float32(logit(min(max(float64(p), 1e-3), 1-1e-3)))
		}
	}
	mask, _ := one[0].mask(picture.Bounds(), picture.Bounds(), 0, 1)
	var sum, count float64
	for _, value := range mask.Pix {
		if value > 128 {
			sum, count = sum+float64(value)/255, count+1
		}
	}
	if s.picture, s.found = picture, nil; count > 0 {
		s.found = []finding{{sum / count, mask}}
	}
	return s.found, nil
}
