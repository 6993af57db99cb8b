package onnx

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/easel/easel/internal/fault"
)

// ONNX's numbers for the types of element.
const (
	float32Type = 1
	int64Type   = 7
)

// Tensor holds Floats, unless Ints is not nil.
type Tensor struct {
	Name   string
	Shape  []int64
	Floats []float32
	Ints   []int64
}

func elements(shape []int64) int {
	count := 1
	for _, side := range shape {
		count *= int(side)
	}
	return count
}

// Session is a loaded model.
type Session struct {
	r       *Runtime
	session handle
	inputs  map[string][]int64
	outputs []string
}

// Close gives the model's memory back.
func (s *Session) Close() { s.r.release(releaseSession, &s.session) }

// Inputs returns the shape of each input, in which a side that may vary is negative.
func (s *Session) Inputs() map[string][]int64 { return s.inputs }

func (s *Session) names(c *calls, getCount, getName int) (names []string) {
	var count int
	c.do(getCount, s.session, &count)
	for i := range count {
		var name *byte
		if c.do(getName, s.session, i, s.r.allocator, &name); c.err != nil {
			return nil
		}
		length := 0
		for *(*byte)(unsafe.Add(unsafe.Pointer(name), length)) != 0 {
			length++
		}
		names = append(names, string(unsafe.Slice(name, length)))
		c.do(allocatorFree, s.r.allocator, name)
	}
	return names
}

// Run returns the model's outputs in its own order. They must all be of float32.
func (s *Session) Run(inputs ...Tensor) (outputs []Tensor, err error) {
	values := make([]handle, len(inputs)+len(s.outputs))
	defer func() {
		for i := range values {
			s.r.release(releaseValue, &values[i])
		}
	}()
	c := calls{r: s.r}
	var names []string
	for i, t := range inputs {
		if names = append(names, t.Name); t.Ints != nil {
			put(&c, &values[i], int64Type, t.Shape, t.Ints)
		} else {
			put(&c, &values[i], float32Type, t.Shape, t.Floats)
		}
	}
	results := values[len(inputs):]
	c.do(run, s.session, 0, cStrings(names...), values, len(inputs), cStrings(s.outputs...), len(results), results)
	for i, value := range results {
		outputs = append(outputs, c.take(s.outputs[i], value))
	}
	if c.err != nil {
		return nil, c.err
	}
	return outputs, nil
}

// put copies samples into a value of the library's, which therefore never holds on to Go's memory.
func put[T float32 | int64](c *calls, value *handle, kind int, shape []int64, samples []T) {
	if len(samples) != elements(shape) {
		c.err = cmp.Or[error](c.err, fault.New(fault.Internal, "%d samples do not make a tensor of %v", len(samples), shape))
	}
	var data *T
	c.do(createTensorAsOrtValue, c.r.allocator, shape, len(shape), kind, value)
	if c.do(getTensorMutableData, *value, &data); c.err == nil {
		copy(unsafe.Slice(data, len(samples)), samples)
	}
}

func (c *calls) take(name string, value handle) Tensor {
	var info handle
	var kind int32
	var data *float32
	defer c.r.release(releaseTensorTypeAndShapeInfo, &info)
	c.do(getTensorTypeAndShape, value, &info)
	if c.do(getTensorElementType, info, &kind); c.err == nil && kind != float32Type {
		c.err = fault.New(fault.ProgramFailed, "the output %s is not of float32", name)
	}
	t := Tensor{Name: name, Shape: c.shape(info)}
	if c.do(getTensorMutableData, value, &data); c.err == nil {
		t.Floats = slices.Clone(unsafe.Slice(data, elements(t.Shape)))
	}
	return t
}
