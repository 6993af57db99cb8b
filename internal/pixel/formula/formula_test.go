package formula

import (
	"cmp"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
)

// Packages blend, tone and filter test what the formulas compute.

// samples are noise, and half of them special.
func samples(random *rand.Rand, count int, special []float32) []float32 {
	row := make([]float32, count)
	for i := range row {
		if row[i] = random.Float32(); random.IntN(2) == 0 {
			row[i] = special[random.IntN(len(special))]
		}
	}
	return row
}

// run calls a row function on random rows, in parts of the given length, and returns all the rows. The first and
// last sample of each are left out of every call.
func run(function reflect.Value, count, part int, special []float32) (all [][]float32) {
	random := rand.New(rand.NewPCG(1, uint64(count)))
	var arguments []func(from, to int) any
	for parameter := range function.Type().Ins() {
		color := [][]float32{samples(random, count+2, special), samples(random, count+2, special), samples(random, count+2, special)}
		all = append(all, color...)
		uniform := random.Float32()
		arguments = append(arguments, func(from, to int) any {
			switch parameter {
			case reflect.TypeFor[float32]():
				return uniform
			case reflect.TypeFor[[]float32]():
				return color[0][from:to:to]
			}
			return [][]float32{color[0][from:to:to], color[1][from:to:to], color[2][from:to:to]}
		})
	}
	for from := 1; from <= count; from += part {
		var values []reflect.Value
		for _, argument := range arguments {
			values = append(values, reflect.ValueOf(argument(from, from+part)))
		}
		function.Call(values)
	}
	return all
}

// near allows for compilers that fuse multiplications with additions.
func near(got, want float64) bool {
	if math.IsNaN(want) || math.IsInf(want, 0) {
		return cmp.Compare(got, want) == 0
	}
	return math.Abs(got-want) <= 4e-6*max(1, math.Abs(want))
}

// A row of one pixel is too short for vectors, and so runs the formula itself.
func compare(t *testing.T, function any, special []float32, counts ...int) {
	for _, count := range counts {
		fast, plain := run(reflect.ValueOf(function), count, count, special), run(reflect.ValueOf(function), count, 1, special)
		for r, row := range plain {
			for i, want := range row {
				if got := fast[r][i]; !near(float64(got), float64(want)) {
					t.Fatalf("sample %d of %d in row %d is %g, want %g", i-1, count, r, got, want)
				}
			}
		}
	}
}

func TestVectorsMatchTheirFormulas(t *testing.T) {
	// Formulas have their special cases at the ends and in the middle.
	special := []float32{0, 0, 1.0 / 255, 0.25, 0.5, 128.0 / 255, 1, 1}
	for name, function := range rows {
		t.Run(name, func(t *testing.T) { compare(t, function, special, 4, 7, 8, 9, 12, 15, 16, 17, 31, 2003) })
	}
}
