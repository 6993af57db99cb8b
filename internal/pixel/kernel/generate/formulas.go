package main

//nolint:revive // With dot imports, code written for avo reads like the assembly that it generates.
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/easel/easel/internal/pixel/kernel/generate/translate"
)

// A value yields the vector of one number in a formula. Arguments and constants are loaded anew at each use, which
// leaves the sixteen registers to what was computed.
type value func() VecVirtual

func computed(instruction any, sources ...Op) []value {
	v := compute(instruction, sources...)
	return []value{func() VecVirtual { return v }}
}

// binary applies an instruction to two values, in the order of Go's operators.
func binary(instruction any, left, right value) []value {
	return computed(instruction, right(), left())
}

func arithmetic(instruction any) func([]value) []value {
	return func(v []value) []value { return binary(instruction, v[0], v[1]) }
}

func comparison(predicate uint8) func([]value) []value {
	return func(v []value) []value { return computed(VCMPPS, U8(predicate), v[1](), v[0]()) }
}

func lazyConstant(number float32) value { return func() VecVirtual { return constant(number) } }

var machine = translate.Machine[value]{Constant: lazyConstant, Operations: map[string]func(v []value) []value{
	"+": arithmetic(VADDPS), "-": arithmetic(VSUBPS), "*": arithmetic(VMULPS), "/": arithmetic(VDIVPS),
	"==": comparison(0x00), "<": comparison(0x11), "<=": comparison(0x12), ">=": comparison(0x1d), ">": comparison(0x1e),
	"Pick":  func(v []value) []value { return computed(VBLENDVPS, v[0](), v[1](), v[2]()) },
	"Min":   arithmetic(VMINPS),
	"Max":   arithmetic(VMAXPS),
	"Clamp": func(v []value) []value { return binary(VMINPS, binary(VMAXPS, v[0], v[1])[0], v[2]) },
	"Root":  func(v []value) []value { return computed(VSQRTPS, v[0]()) },
	"Floor": func(v []value) []value { const down = 0x09; return computed(VROUNDPS, U8(down), v[0]()) },
	"Abs": func(v []value) []value {
		x := v[0]()
		return computed(VMAXPS, x, compute(VSUBPS, x, constant(0)))
	},
	"Extremes": func(v []value) []value {
		return append(binary(VMINPS, binary(VMINPS, v[0], v[1])[0], v[2]), binary(VMAXPS, binary(VMAXPS, v[0], v[1])[0], v[2])...)
	},
}}

// formulas emits the vector code for the marked functions in a folder, and writes the Go that calls it.
func formulas(folder string) {
	rows := translate.ReadRows(folder)
	for _, r := range rows {
		vectorize(r)
	}
	translate.WriteCallers(folder, rows)
}

func vectorize(r translate.Row) {
	function(r.Name()+"Vector", r.FlatParameters())
	i := counter()
	var arguments []value
	for _, o := range r.Parameters {
		if o.Planes == nil {
			arguments = append(arguments, func() VecVirtual { return broadcastParam(o.Name) })
		}
		for _, name := range o.Planes {
			plane := base(name)
			arguments = append(arguments, func() VecVirtual { return read(at(plane, i, sampleBytes)) })
		}
	}
	var targets []Register
	for _, name := range r.Targets() {
		targets = append(targets, base(name))
	}
	while(i, length(r.Targets()[0]), lanes, func() {
		// Everything is read before anything is written, since a result may replace an argument.
		var results []VecVirtual
		for _, result := range machine.Call(r.Function, arguments) {
			results = append(results, result())
		}
		for k, result := range results {
			VMOVUPS(result, at(targets[k], i, sampleBytes))
		}
	})
	finish()
}
