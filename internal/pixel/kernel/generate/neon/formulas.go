package main

import (
	"github.com/easel/easel/internal/pixel/kernel/generate/translate"
)

func direct(i instruction) func([]vector) []vector {
	return func(v []vector) []vector { return []vector{compute(i, v...)} }
}

func swapped(i instruction) func([]vector) []vector {
	return func(v []vector) []vector { return []vector{compute(i, v[1], v[0])} }
}

// machine finds the lesser and greater of floats by their bits, as package sample does.
var machine = translate.Machine[vector]{Constant: constant, Operations: map[string]func(v []vector) []vector{
	"+": direct(fadd), "-": direct(fsub), "*": direct(fmul), "/": direct(fdiv),
	"==": direct(fcmeq), ">": direct(fcmgt), ">=": direct(fcmge), "<": swapped(fcmgt), "<=": swapped(fcmge),
	"Min": direct(smin), "Max": direct(smax), "Abs": direct(fabs), "Root": direct(fsqrt), "Floor": direct(frintm),
	"Pick":  func(v []vector) []vector { return []vector{update(bsl, v[0], v[1], v[2])} },
	"Clamp": func(v []vector) []vector { return []vector{compute(smin, compute(smax, v[0], v[1]), v[2])} },
	"Extremes": func(v []vector) []vector {
		return []vector{compute(smin, compute(smin, v[0], v[1]), v[2]), compute(smax, compute(smax, v[0], v[1]), v[2])}
	},
}}

// borrow translates a reference's helper that is plain arithmetic.
func borrow(path, name string) func(arguments ...vector) []vector {
	helper := translate.ReadFunction(path, name)
	return func(arguments ...vector) []vector { return machine.Call(helper, arguments) }
}

func formulas(folder string) {
	for _, row := range translate.ReadRows(folder) {
		function(row.Name(), row.FlatParameters(), func() { vectorize(row) })
	}
}

func vectorize(row translate.Row) {
	var inputs []func() vector
	for _, o := range row.Parameters {
		if o.Planes == nil {
			uniform := broadcastParam(o.Name)
			inputs = append(inputs, func() vector { return uniform })
		}
		for _, name := range o.Planes {
			plane := base(name)
			inputs = append(inputs, func() vector { return take(vectorBytes, plane) })
		}
	}
	var targets []register
	for _, name := range row.Targets() {
		targets = append(targets, base(name))
	}
	repeat(length(row.Targets()[0]), lanes, func() {
		// Everything is read before anything is written, since a result may replace an argument.
		var arguments []vector
		for _, input := range inputs {
			arguments = append(arguments, input())
		}
		for k, result := range machine.Call(row.Function, arguments) {
			put(vectorBytes, targets[k], result)
		}
	})
}
