package builtin

import (
	"cmp"
	"context"
	"errors"
	"image"
	"math"
	"os"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/vision/model"
	"github.com/easel/easel/internal/vision/model/bpe"
	"github.com/easel/easel/internal/vision/onnx"
	"github.com/easel/easel/internal/vision/worker/protocol"
)

// clipSeg finds all that answers to words, as one mask. Its one graph sees the words and the picture together, so
// there is no embedding to keep.
type clipSeg struct {
	model     model.Model
	tokenizer *bpe.Tokenizer
}

func (*clipSeg) graphs() ([]string, int) { return []string{model.Graph}, 300 }

func (c *clipSeg) find(ctx context.Context, graphs []graph, picture *pixel.Image, r protocol.Request) ([]finding, error) {
	ids, err := c.tokens(r.Prompt)
	if err != nil {
		return nil, fault.New(fault.ProgramFailed, "%w", err)
	}
	if len(ids) > 77 {
		return nil, fault.New(fault.InvalidArgument, "the prompt is %d tokens long, and CLIPSeg reads 77", len(ids)).WithHint("Name the thing in a few English words.")
	}
	pixels, err := pictureTensor(ctx, "pixel_values", picture, inputSize(graphs[0], "pixel_values", 352))
	if err != nil {
		return nil, err
	}
	shape := []int64{1, int64(len(ids))}
	outputs, err := graphs[0].Run(pixels, onnx.Tensor{Name: "input_ids", Shape: shape, Ints: ids},
		onnx.Tensor{Name: "attention_mask", Shape: shape, Ints: slices.Repeat([]int64{1}, len(ids))})
	if err != nil {
		return nil, err
	}
	logits, err := output(outputs, "logits")
	if err != nil {
		return nil, err
	}
	one, err := grids(logits, 1)
	if err != nil {
		return nil, err
	}
	area := picture.Bounds()
	if b := r.Box; b != nil {
		area = area.Intersect(image.Rect(int(b[0]), int(b[1]), int(math.Ceil(b[2])), int(math.Ceil(b[3]))))
	}
	// CLIPSeg is seldom sure, and a threshold of a half would cut into most things.
	threshold := logit(cmp.Or(r.Threshold, 0.2))
	if mask, peak := one[0].mask(picture.Bounds(), area, threshold, cmp.Or(r.Slope, 2)); peak > threshold {
		return []finding{{sigmoid(peak), mask}}, nil
	}
	return nil, nil
}

func (c *clipSeg) tokens(prompt string) ([]int64, error) {
	if c.tokenizer == nil {
		vocabulary, errVocabulary := os.ReadFile(c.model.File(model.Vocabulary))
		merges, errMerges := os.ReadFile(c.model.File(model.Merges))
		err := errors.Join(errVocabulary, errMerges)
		if err == nil {
			c.tokenizer, err = bpe.New(vocabulary, merges)
		}
		if err != nil {
			return nil, err
		}
	}
	return c.tokenizer.Encode(prompt)
}
