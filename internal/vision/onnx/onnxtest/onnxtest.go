// Package onnxtest writes tiny ONNX models, for tests to run on the real runtime.
package onnxtest

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/easel/easel/internal/testenv"
	"github.com/easel/easel/internal/vision/onnx"
)

// Library returns the path of ONNX Runtime's library.
func Library(t testing.TB) string {
	t.Helper()
	path := os.Getenv("EASEL_TEST_ONNXRUNTIME")
	if err := onnx.Supported(); err != nil || path == "" {
		testenv.Missing(t, "EASEL_TEST_ONNXRUNTIME does not name ONNX Runtime's library, or the build is static")
	}
	t.Setenv("ORT_DISABLE_TELEMETRY", "1")
	return path
}

// Type is a type of element.
type Type int64

// The types.
const (
	Float Type = 1
	Int   Type = 7
)

// Graph is a model's graph. Its methods take and return the names of values; the field numbers are onnx.proto's.
type Graph struct{ fields []byte }

func number(field int, value int64) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(nil, uint64(field)<<3), uint64(value))
}

func nested(field int, parts ...[]byte) []byte {
	content := slices.Concat(parts...)
	return append(binary.AppendUvarint(binary.AppendUvarint(nil, uint64(field)<<3|2), uint64(len(content))), content...)
}

func text(field int, value string) []byte { return nested(field, []byte(value)) }

// Input declares an input. A negative side may vary.
func (g *Graph) Input(name string, kind Type, shape ...int64) string {
	var sides []byte
	for _, side := range shape {
		if side < 0 {
			sides = append(sides, nested(1)...)
		} else {
			sides = append(sides, nested(1, number(1, side))...)
		}
	}
	g.fields = append(g.fields, nested(11, text(1, name), nested(2, nested(1, number(1, int64(kind)), nested(2, sides))))...)
	return name
}

// Output declares a value to be an output.
func (g *Graph) Output(name string, kind Type, value string) {
	g.fields = append(g.fields, nested(1, text(1, value), text(2, name), text(4, "Identity"))...)
	g.fields = append(g.fields, nested(12, text(1, name), nested(2, nested(1, number(1, int64(kind)))))...)
}

// Attribute is an operator's whole-numbered setting.
type Attribute struct {
	Name  string
	Value int64
}

// Op adds an operator. Each argument is a value's name, a float64 for a constant, or an Attribute.
func (g *Graph) Op(operator string, args ...any) string {
	node := text(4, operator)
	for _, arg := range args {
		switch arg := arg.(type) {
		case string:
			node = append(node, text(1, arg)...)
		case float64:
			name := g.newName()
			raw := binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(arg)))
			g.fields = append(g.fields, nested(5, number(1, 1), number(2, int64(Float)), text(8, name), nested(9, raw))...)
			node = append(node, text(1, name)...)
		case Attribute:
			node = append(node, nested(5, text(1, arg.Name), number(3, arg.Value), number(20, 2))...)
		}
	}
	name := g.newName()
	g.fields = append(g.fields, nested(1, node, text(2, name))...)
	return name
}

func (g *Graph) newName() string { return fmt.Sprint("value", len(g.fields)) }

// Sum adds up all of a value, as one float.
func (g *Graph) Sum(value string) string {
	return g.Op("ReduceSum", g.Op("Cast", value, Attribute{"to", int64(Float)}), Attribute{"keepdims", 0})
}

// Redness takes a picture of the given size, normalised for ImageNet, and returns logits: 9.1 for red and -8.7 for white.
func (g *Graph) Redness(input string, width, height int64) string {
	g.Input(input, Float, 1, 3, height, width)
	channel := func(index float64) string {
		return g.Op("Gather", input, g.Op("Cast", index, Attribute{"to", int64(Int)}), Attribute{"axis", 1})
	}
	return g.Op("Sub", g.Op("Mul", g.Op("Sub", channel(0), channel(1)), 4.0), 8.0)
}

// Save writes the model into a folder, and returns its path.
func (g *Graph) Save(t testing.TB, folder, name string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	model := slices.Concat(number(1, 8), nested(8, number(2, 17)), nested(7, g.fields, text(2, "test")))
	if err := os.WriteFile(path, model, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
