package builtin

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/resample"
	"github.com/easel/easel/internal/vision/onnx"
)

// inputSize returns the size of picture that an input takes, or the usual square if the graph leaves it open.
func inputSize(g graph, name string, usual int) image.Point {
	if shape := g.Inputs()[name]; len(shape) == 4 && shape[2] > 0 && shape[3] > 0 {
		return image.Pt(int(shape[3]), int(shape[2]))
	}
	return image.Pt(usual, usual)
}

// pictureTensor prepares a picture as all these models were trained: squashed to their size with a bilinear filter,
// and normalised by the statistics of ImageNet.
func pictureTensor(ctx context.Context, name string, picture *pixel.Image, size image.Point) (onnx.Tensor, error) {
	from, to := picture.Bounds(), image.Rectangle{Max: size}
	bilinear := resample.Filter{Radius: 1, Weight: func(distance float64) float64 { return 1 - distance }}
	scaling := pixel.Scaling(float64(size.X)/float64(from.Dx()), float64(size.Y)/float64(from.Dy()))
	scaled, err := bilinear.Scale(ctx, pixel.Extend(picture, from, pixel.AllSides), scaling, to)
	if err != nil {
		return onnx.Tensor{}, err
	}
	block := pixel.NewBlock(to, pixel.Layout{Alpha: picture.Layout().Alpha})
	defer block.Release()
	scaled.Read(block)
	t := onnx.Tensor{Name: name, Shape: []int64{1, 3, int64(size.Y), int64(size.X)}, Floats: make([]float32, 0, 3*size.X*size.Y)}
	mean, deviation := [3]float32{0.485, 0.456, 0.406}, [3]float32{0.229, 0.224, 0.225}
	for c, plane := range block.Color {
		for _, value := range plane[:size.X*size.Y] {
			t.Floats = append(t.Floats, (value-mean[c])/deviation[c])
		}
	}
	return t, nil
}

func output(outputs []onnx.Tensor, name string) (onnx.Tensor, error) {
	if i := slices.IndexFunc(outputs, func(t onnx.Tensor) bool { return t.Name == name }); i >= 0 {
		return outputs[i], nil
	}
	return onnx.Tensor{}, fault.New(fault.ProgramFailed, "it has no output named %s", name)
}

// grid is a model's log-odds over the whole picture.
type grid struct {
	width, height int
	logits        []float32
}

// grids splits a tensor along all but its last two sides, and checks that this gives count of them.
func grids(t onnx.Tensor, count int) (all []grid, _ error) {
	rank := len(t.Shape)
	if rank < 2 || len(t.Floats) == 0 || len(t.Floats) != count*int(t.Shape[rank-1]*t.Shape[rank-2]) {
		return nil, fault.New(fault.ProgramFailed, "its output %s has the shape %v, which is not that of %d masks", t.Name, t.Shape, count)
	}
	for logits := range slices.Chunk(t.Floats, len(t.Floats)/count) {
		all = append(all, grid{width: int(t.Shape[rank-1]), height: int(t.Shape[rank-2]), logits: logits})
	}
	return all, finite(t)
}

func finite(t onnx.Tensor) error {
	if slices.ContainsFunc(t.Floats, func(value float32) bool { return value*0 != 0 }) {
		return fault.New(fault.ProgramFailed, "its output %s holds values that are not numbers", t.Name)
	}
	return nil
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
func logit(p float64) float64   { return math.Log(p / (1 - p)) }

// mask enlarges the grid to a picture's bounds, and only then turns it into coverage, which keeps edges smooth. The
// mask is half covered at the logit middle, and empty outside area. peak is the highest logit inside.
func (g grid) mask(bounds, area image.Rectangle, middle, slope float64) (mask *image.Gray, peak float64) {
	// Past this, the sigmoid rounds to 0 or 255.
	const saturated = 6.3
	mask, peak = image.NewGray(bounds), math.Inf(-1)
	columns, rows := taps(g.width, bounds.Dx()), taps(g.height, bounds.Dy())
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row, out := rows[y], mask.Pix[y*mask.Stride:]
		above, below := g.logits[row.first*g.width:], g.logits[row.second*g.width:]
		for x := area.Min.X; x < area.Max.X; x++ {
			c := columns[x]
			value := float64(row.mix(c.mix(above[c.first], above[c.second]), c.mix(below[c.first], below[c.second])))
			if value > peak {
				peak = value
			}
			if value = (value - middle) * slope; value > saturated {
				out[x] = 255
			} else if value > -saturated {
				out[x] = uint8(255*sigmoid(value) + 0.5)
			}
		}
	}
	return mask, peak
}

// tap is the two cells of a grid that a pixel lies between.
type tap struct {
	first, second int
	share         float32
}

func (t tap) mix(first, second float32) float32 { return first + (second-first)*t.share }

func taps(cells, pixels int) []tap {
	all := make([]tap, pixels)
	for i := range all {
		at := max((float64(i)+0.5)*float64(cells)/float64(pixels)-0.5, 0)
		all[i] = tap{first: int(at), second: min(int(at)+1, cells-1), share: float32(at - math.Floor(at))}
	}
	return all
}
