package xcf

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/easel/easel/internal/wire"
)

// The numbers of the properties and argument types that are written.
const (
	propMode           = 7
	propVisible        = 8
	propCompression    = 17
	propGroup          = 29
	propOpacity        = 33
	propCompositeMode  = 35
	propCompositeSpace = 36
	propBlendSpace     = 37
	propFilterRegion   = 44
	propFilterArgument = 45
	propFilterClip     = 46

	floatArgument  = 3
	enumArgument   = 5
	configArgument = 6
)

// Filter is a live filter.
type Filter struct {
	Name, Operation string
	arguments       []byte
}

// NewFilter returns a filter whose other arguments have their defaults.
func NewFilter(name, operation string) Filter { return Filter{Name: name, Operation: operation} }

// Number sets an argument.
func (f Filter) Number(name string, value float64) Filter {
	return f.with(name, floatArgument, float(value))
}

// Enum sets an argument by its value's number.
func (f Filter) Enum(name string, value int) Filter { return f.with(name, enumArgument, words(value)) }

func (f Filter) config(serialized string) Filter {
	return f.with("config", configArgument, text(serialized))
}

func (f Filter) with(name string, kind int, value []byte) Filter {
	f.arguments = slices.Concat(f.arguments, property(propFilterArgument, text(name), words(kind), value))
	return f
}

// CurveSamples is the number of evenly spaced inputs that a curve of GIMP's has outputs for.
const CurveSamples = 256

// Curves maps the stored tones of red, green and blue, from 0 to 1.
func Curves(name string, outputs [][]float32) Filter {
	const nonLinear = 1
	channels := []string{"red", "green", "blue"}
	if slices.Equal(outputs[0], outputs[1]) && slices.Equal(outputs[0], outputs[2]) {
		channels = []string{"value"}
	}
	var config strings.Builder
	config.WriteString("(trc non-linear)")
	for c, channel := range channels {
		fmt.Fprintf(&config, "(channel %s) (curve (curve-type free) (n-samples %d) (samples %[2]d", channel, CurveSamples)
		for _, output := range outputs[c] {
			fmt.Fprintf(&config, " %.8f", min(max(output, 0), 1))
		}
		config.WriteString("))")
	}
	return NewFilter(name, "gimp:curves").config(config.String()).Enum("trc", nonLinear)
}

// HueSaturation turns the hue, and multiplies the saturation by a factor from 0 to 2.
func HueSaturation(name string, degrees, factor float64) Filter {
	return NewFilter(name, "gimp:hue-saturation").config(fmt.Sprintf("(range all) (hue %.8f) (saturation %.8f)", degrees/180, factor-1))
}

// Carrier returns a file with one empty layer or group that has the filters, given in the order in which they act.
// GIMP 3.0 crashes when the PDB configures its own colour filters, but it loads them from a file.
// The GimpPrecision must be that of the image that they are for: a filter's mask keeps its own, and GIMP drops a filter
// with a mask of another when it next loads the image.
func Carrier(precision int, group bool, filters []Filter) []byte {
	const rgb, withAlpha, pointerBytes = 0, 1, 8
	// The hundreds are integers of 8, 16 and 32 bits, and from five on, floats of 16, 32 and 64.
	sampleBytes := map[int]int{1: 1, 2: 2, 3: 4, 5: 2, 6: 4, 7: 8}[precision/100]
	file := slices.Concat([]byte(Magic+"v022\x00"), words(1, 1, rgb, precision), property(propCompression, []byte{0}), property(0))
	// One layer, and then the ends of the lists of layers, channels and paths.
	file = append(file, pointers(len(file)+4*pointerBytes, 0, 0, 0)...)
	file = slices.Concat(file, words(1, 1, withAlpha), text("Easel"), property(propVisible, words(1)))
	if group {
		file = append(file, property(propGroup)...)
	}
	file = append(file, property(0)...)

	// The pixels and the mask, then the filters, the last to act first, and the end of their list.
	table := len(file)
	file = append(file, make([]byte, (3+len(filters))*pointerBytes)...)
	copy(file[table:], pointers(len(file)))
	file = appendBlankPixels(file, 4*sampleBytes)
	for i, filter := range slices.Backward(filters) {
		copy(file[table+(1+len(filters)-i)*pointerBytes:], pointers(len(file)))
		file = append(file, filter.encode()...)
		file = slices.Concat(file, pointers(len(file)+pointerBytes), words(1, 1), text("mask"), property(0))
		file = appendBlankPixels(append(file, pointers(len(file)+pointerBytes)...), sampleBytes)
	}
	return file
}

func (f Filter) encode() []byte {
	const replace, automatic = 62, 0
	return slices.Concat(
		text(f.Name), text("gimp-gegl"), text(f.Operation), text("0:0"),
		property(propVisible, words(1)), property(propOpacity, float(1)), property(propMode, words(replace)),
		property(propBlendSpace, words(automatic)), property(propCompositeSpace, words(automatic)), property(propCompositeMode, words(automatic)),
		property(propFilterClip, words(0)), property(propFilterRegion, words(0)), f.arguments, property(0))
}

// appendBlankPixels appends a hierarchy of one pixel, whose only level has no tile.
func appendBlankPixels(file []byte, bytesPerPixel int) []byte {
	const hierarchyBytes = 3*4 + 2*8
	return slices.Concat(file, words(1, 1, bytesPerPixel), pointers(len(file)+hierarchyBytes, 0), words(1, 1), pointers(0))
}

func property(kind int, parts ...[]byte) []byte {
	data := slices.Concat(parts...)
	return append(words(kind, len(data)), data...)
}

func text(s string) []byte { return append(append(words(len(s)+1), s...), 0) }

func float(v float64) []byte { return binary.BigEndian.AppendUint32(nil, math.Float32bits(float32(v))) }

func words(values ...int) []byte { return wire.Ints(4, values...) }

func pointers(values ...int) []byte { return wire.Ints(8, values...) }
