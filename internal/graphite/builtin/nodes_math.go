package builtin

import (
	"errors"
	"math"
	"slices"

	"github.com/easel/easel/internal/graphite/builtin/expression"
	"github.com/easel/easel/internal/graphite/builtin/noise"
	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/vector"
)

// operands are a node's first inputs, or one coordinate of each.
type operands [3]float64

// arithmetic is a node that computes from its first inputs. If any is a pair it works on each coordinate, and if
// all are whole numbers so is the result.
func arithmetic(count int, compute func(c *call, v operands) float64) definition {
	return definition{run: func(c *call) value {
		var xs, ys operands
		paired, whole := false, true
		for i := range count {
			element, p := c.item(c.input(i)).element, c.pair(c.input(i))
			_, isPair := element.(vector.Point)
			_, isWhole := element.(uint64)
			xs[i], ys[i], paired, whole = p.X, p.Y, paired || isPair, whole && isWhole
		}
		result, x := c.item(c.input(0)), compute(c, xs)
		switch {
		case paired:
			result.element = vector.Point{X: x, Y: compute(c, ys)}
		case whole && count > 1 && !(x >= 0 && x <= math.MaxUint32):
			c.invalid("its inputs are whole numbers, which cannot hold the result %g", x)
		case whole && count > 1:
			result.element = uint64(x)
		default:
			result.element = x
		}
		return result.value()
	}}
}

func unary(compute func(x float64) float64) definition {
	return arithmetic(1, func(_ *call, v operands) float64 { return compute(v[0]) })
}

func binary(compute func(x, y float64) float64) definition {
	return arithmetic(2, func(_ *call, v operands) float64 { return compute(v[0], v[1]) })
}

// angleUnit is the size in radians of the unit that a node's angles are in.
func (c *call) angleUnit() float64 {
	if c.flag("radians") {
		return 1
	}
	return math.Pi / 180
}

func ofAngle(compute func(radians float64) float64) definition {
	return arithmetic(1, func(c *call, v operands) float64 { return compute(v[0] * c.angleUnit()) })
}

func toAngle(compute func(x float64) float64) definition {
	return arithmetic(1, func(c *call, v operands) float64 { return compute(min(max(v[0], -1), 1)) / c.angleUnit() })
}

// giving is a node whose result is a new element.
func giving[T any](compute func(c *call) T) definition {
	return definition{run: func(c *call) value { return single(compute(c)) }}
}

func divide(x, y float64) float64 {
	if y == 0 {
		return 0
	}
	return x / y
}

func mathNodes() map[string]definition {
	return map[string]definition{
		"Math":          giving(formula),
		"Add":           binary(func(x, y float64) float64 { return x + y }),
		"Subtract":      binary(func(x, y float64) float64 { return x - y }),
		"Multiply":      {run: multiply},
		"Divide":        binary(divide),
		"Reciprocal":    unary(func(x float64) float64 { return divide(1, x) }),
		"Modulo":        arithmetic(2, modulo),
		"Exponent":      binary(math.Pow),
		"Root":          binary(root),
		"Logarithm":     binary(logarithm),
		"Min":           binary(math.Min),
		"Max":           binary(math.Max),
		"Clamp":         arithmetic(3, func(_ *call, v operands) float64 { return clamp(v[0], v[1], v[2]) }),
		"Round":         unary(math.Round),
		"Floor":         unary(math.Floor),
		"Ceiling":       unary(math.Ceil),
		"AbsoluteValue": unary(math.Abs),
		"Sign":          unary(expression.Sign),
		"Sine":          ofAngle(math.Sin),
		"Cosine":        ofAngle(math.Cos),
		"Tangent":       ofAngle(math.Tan),
		"SineInverse":   toAngle(math.Asin),
		"CosineInverse": toAngle(math.Acos),

		"TangentInverse": giving(tangentInverse),
		"Lerp":           arithmetic(2, lerp),
		"Remap":          giving(remap),
		"Random":         giving(random),

		"AsF64":           giving(func(c *call) float64 { return c.operand("value") }),
		"AsU32":           giving(func(c *call) uint64 { return uint64(c.count("value")) }),
		"NumberValue":     giving(func(c *call) float64 { return c.operand("number") }),
		"PercentageValue": giving(func(c *call) float64 { return c.operand("percentage") }),
		"Vec2Value":       giving(func(c *call) vector.Point { return c.pair("vec2") }),
		"CombineVec2":     giving(func(c *call) vector.Point { return vector.Point{X: c.operand("x"), Y: c.operand("y")} }),
		"Magnitude":       giving(func(c *call) float64 { return c.pair("vec2").Length() }),
		"Normalize":       giving(func(c *call) vector.Point { return c.pair("vec2").Unit() }),
		"Distance":        giving(func(c *call) float64 { return c.pair("position_to").Minus(c.pair("position_from")).Length() }),
		"ExtractXy": giving(func(c *call) float64 {
			if c.choice("axis") == "Y" {
				return c.pair("vector").Y
			}
			return c.pair("vector").X
		}),
	}
}

func formula(c *call) float64 {
	text := c.text("expression")
	f, parsed := c.formulas[text]
	if !parsed {
		var err error
		if f, err = expression.Parse(text); errors.Is(err, expression.ErrComplex) {
			c.refuse(err.Error())
		} else if err != nil {
			// Graphite would carry on with zero, and draw something that nobody meant.
			c.invalid("the expression %s cannot be read: %v", document.Quote(text), err)
		}
		c.formulas[text] = f
	}
	if !c.spend(float64(len(text)) / 32) {
		return 0
	}
	return f(c.operand("operand_a"), c.operand("operand_b"))
}

func multiply(c *call) value {
	if first, isMatrix := c.item("multiplier").element.(pixel.Matrix); isMatrix {
		return single(c.matrix("multiplicand").Then(first))
	}
	return binary(func(x, y float64) float64 { return x * y }).run(c)
}

func modulo(c *call, v operands) float64 {
	rest := math.Mod(v[0], v[1])
	if c.flag("always_positive") {
		return math.Mod(rest+v[1], v[1])
	}
	return rest
}

func root(x, degree float64) float64 {
	switch {
	case degree == 3:
		return math.Cbrt(x)
	case degree <= 0:
		return 0
	}
	return math.Pow(x, 1/degree)
}

// logarithm is exact for the powers of the usual bases.
func logarithm(x, base float64) float64 {
	if power := math.Round(math.Log(x) / math.Log(base)); math.Pow(base, power) == x {
		return power
	}
	return math.Log(x) / math.Log(base)
}

// clamp takes its limits in either order.
func clamp(x, one, other float64) float64 { return min(max(x, min(one, other)), max(one, other)) }

func tangentInverse(c *call) float64 {
	if p, isPair := c.item("value").element.(vector.Point); isPair {
		return math.Atan2(p.Y, p.X) / c.angleUnit()
	}
	return math.Atan(c.operand("value")) / c.angleUnit()
}

func lerp(c *call, v operands) float64 {
	share := c.operand("factor")
	if c.flag("clamped") {
		share = clamp(share, 0, 1)
	}
	return v[0]*(1-share) + v[1]*share
}

func remap(c *call) float64 {
	low, from, to := c.operand("input_min"), c.operand("output_min"), c.operand("output_max")
	result := from + divide(c.operand("value")-low, c.operand("input_max")-low)*(to-from)
	if c.flag("clamped") {
		return clamp(result, from, to)
	}
	return result
}

func random(c *call) float64 {
	seed, whole := c.item("seed").element.(uint64)
	if !whole {
		seed = uint64(clamp(c.number("seed"), 0, math.Nextafter(1<<64, 0)))
	}
	limits := []float64{c.operand("min"), c.operand("max")}
	slices.Sort(limits)
	return limits[0] + noise.NewDice(seed).Roll()*(limits[1]-limits[0])
}
