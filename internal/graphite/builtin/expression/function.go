package expression

import (
	"math"
	"strings"
)

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// decide chooses by a condition, which may be neither true nor false.
func decide(condition, yes, no float64) float64 {
	switch {
	case math.IsNaN(condition):
		return condition
	case condition != 0:
		return yes
	}
	return no
}

// operator returns nil for a token that is none.
func operator(token string) func(x, y float64) float64 {
	switch token {
	case "+":
		return func(x, y float64) float64 { return x + y }
	case "-":
		return func(x, y float64) float64 { return x - y }
	case "*":
		return func(x, y float64) float64 { return x * y }
	case "/":
		return func(x, y float64) float64 { return x / y }
	case "%":
		return math.Mod
	case "<":
		return func(x, y float64) float64 { return truth(x < y) }
	case "<=", "≤":
		return func(x, y float64) float64 { return truth(x <= y) }
	case ">":
		return func(x, y float64) float64 { return truth(x > y) }
	case ">=", "≥":
		return func(x, y float64) float64 { return truth(x >= y) }
	case "==":
		return func(x, y float64) float64 { return truth(x == y) }
	case "!=", "≠":
		return func(x, y float64) float64 { return truth(x != y) }
	case "&&":
		return func(x, y float64) float64 { return decide(x, 1, 0) * decide(y, 1, 0) }
	case "||":
		return func(x, y float64) float64 { return max(decide(x, 1, 0), decide(y, 1, 0)) }
	}
	return nil
}

func factorial(x float64) float64 {
	if x < 0 || x != math.Trunc(x) {
		return math.NaN()
	}
	return math.Round(math.Gamma(x + 1))
}

// Sign is 1, -1 or 0.
func Sign(x float64) float64 { return truth(x > 0) - truth(x < 0) }

// call returns nil if no function has this name and so many arguments.
func call(name string, arguments []Formula) Formula {
	if f := ofOne(name); f != nil && len(arguments) == 1 {
		return apply(f, arguments[0])
	}
	if f := ofTwo(name); f != nil && len(arguments) == 2 {
		return combine(f, arguments[0], arguments[1])
	}
	f, count := ofSeveral(name)
	if count != len(arguments) {
		return nil
	}
	return func(a, b float64) float64 {
		var values [5]float64
		for i, argument := range arguments {
			values[i] = argument(a, b)
		}
		return f(values)
	}
}

var (
	elementary = map[string]func(float64) float64{
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"ln": math.Log, "log": math.Log10, "log2": math.Log2, "exp": math.Exp, "sqrt": math.Sqrt, "cbrt": math.Cbrt,
		"abs": math.Abs, "floor": math.Floor, "ceil": math.Ceil, "round": math.Round, "trunc": math.Trunc, "sign": Sign,
		"fract": func(x float64) float64 { return x - math.Trunc(x) },
		"isnan": func(x float64) float64 { return truth(math.IsNaN(x)) },
		"real":  func(x float64) float64 { return x },
		"conj":  func(x float64) float64 { return x },
		"imag":  func(float64) float64 { return 0 },
		"arg":   func(x float64) float64 { return math.Pi * truth(x < 0) },
	}
	reciprocals = map[string]string{"csc": "sin", "sec": "cos", "cot": "tan", "csch": "sinh", "sech": "cosh", "coth": "tanh"}
)

func ofOne(name string) func(float64) float64 {
	if rest, found := strings.CutPrefix(name, "inv"); found && len(rest) == 3 {
		name = "a" + rest
	}
	if f := elementary[reciprocals[name]]; f != nil {
		return func(x float64) float64 { return 1 / f(x) }
	}
	if f := elementary["a"+reciprocals[strings.TrimPrefix(name, "a")]]; f != nil {
		return func(x float64) float64 { return f(1 / x) }
	}
	return elementary[name]
}

func ofTwo(name string) func(x, y float64) float64 {
	switch name {
	case "pow":
		return math.Pow
	case "hypot":
		return math.Hypot
	case "atan2":
		return math.Atan2
	case "eq":
		return operator("==")
	case "greater":
		return operator(">")
	case "log":
		return func(x, base float64) float64 { return math.Log(x) / math.Log(base) }
	case "root":
		return func(x, degree float64) float64 {
			if x < 0 && math.Abs(math.Mod(degree, 2)) == 1 {
				return -math.Pow(-x, 1/degree)
			}
			return math.Pow(x, 1/degree)
		}
	case "gcd":
		return gcd
	case "lcm":
		return func(x, y float64) float64 { return math.Abs(math.Trunc(x) / max(gcd(x, y), 1) * math.Trunc(y)) }
	}
	return nil
}

func gcd(x, y float64) float64 {
	x, y = math.Abs(math.Trunc(x)), math.Abs(math.Trunc(y))
	if !(max(x, y) <= 1<<53) {
		return math.NaN()
	}
	for y != 0 {
		x, y = y, math.Mod(x, y)
	}
	return x
}

func ofSeveral(name string) (f func(v [5]float64) float64, arguments int) {
	switch name {
	case "if":
		return func(v [5]float64) float64 { return decide(v[0], v[1], v[2]) }, 3
	case "clamp":
		return func(v [5]float64) float64 { return min(max(v[0], v[1]), v[2]) }, 3
	case "lerp":
		return func(v [5]float64) float64 { return v[0] + (v[1]-v[0])*v[2] }, 3
	case "remap":
		return func(v [5]float64) float64 { return v[3] + (v[0]-v[1])/(v[2]-v[1])*(v[4]-v[3]) }, 5
	}
	return nil, 0
}
