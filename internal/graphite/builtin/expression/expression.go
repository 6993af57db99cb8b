// Package expression evaluates the formulas of Graphite's Math node, in real numbers.
package expression

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Formula computes a number from the operands A and B.
type Formula func(a, b float64) float64

// ErrComplex is the error for a formula that uses the imaginary unit.
var ErrComplex = errors.New("complex numbers")

// mostBytes also bounds how deeply a formula can nest.
const mostBytes = 4096

// Parse reads a formula.
func Parse(text string) (Formula, error) {
	if len(text) > mostBytes {
		return nil, fmt.Errorf("it is longer than %d bytes", mostBytes)
	}
	p := parser{tokens: tokenPattern().FindAllString(text, -1)}
	formula := p.binary(0)
	if len(p.tokens) > 0 {
		p.unexpected()
	}
	return formula, p.err
}

var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[0-9.]+(?:[eE][-+]?[0-9]*)?|\pL[\pL\pN_]*|[<>=!]=|&&|\|\||[^\s\pZ]`)
})

type parser struct {
	tokens []string
	err    error
}

func (p *parser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0]
}

func (p *parser) take(token string) bool {
	found := p.peek() == token
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

// fail keeps the first error, and ends the parse by leaving it nothing to read.
func (p *parser) fail(err error) Formula {
	if p.tokens = nil; p.err == nil {
		p.err = err
	}
	return nil
}

func (p *parser) unexpected() Formula {
	if len(p.tokens) == 0 {
		return p.fail(errors.New("it ends too soon"))
	}
	return p.fail(fmt.Errorf("%q is out of place", p.peek()))
}

// levels are the operators that group from the left, loosest first.
var levels = [...][]string{{"||"}, {"&&"}, {"<", "<=", "≤", ">", ">=", "≥", "==", "!=", "≠"}, {"+", "-"}, {"*", "/", "%"}}

func (p *parser) binary(level int) Formula {
	if level == len(levels) {
		return p.unary()
	}
	left := p.binary(level + 1)
	for {
		switch token := p.peek(); {
		case slices.Contains(levels[level], token):
			p.take(token)
			left = combine(operator(token), left, p.binary(level+1))
		// A name or a bracket straight after an operand multiplies it, as in 2pi. A number does not.
		case level == len(levels)-1 && (token == "(" || token != "" && !strings.ContainsAny(token[:1], "0123456789.),!^") && operator(token) == nil):
			left = combine(operator("*"), left, p.power())
		default:
			return left
		}
	}
}

func combine(op func(x, y float64) float64, left, right Formula) Formula {
	return func(a, b float64) float64 { return op(left(a, b), right(a, b)) }
}

func apply(op func(float64) float64, operand Formula) Formula {
	return func(a, b float64) float64 { return op(operand(a, b)) }
}

func (p *parser) unary() Formula {
	switch {
	case p.take("-"):
		return apply(func(x float64) float64 { return -x }, p.unary())
	case p.take("!"):
		return apply(func(x float64) float64 { return decide(x, 0, 1) }, p.unary())
	}
	return p.power()
}

func (p *parser) power() Formula {
	base := p.atom()
	for p.take("!") {
		base = apply(factorial, base)
	}
	if p.take("^") {
		return combine(math.Pow, base, p.unary())
	}
	return base
}

func (p *parser) atom() Formula {
	token := p.peek()
	if token == "" || token == ")" || token == "," || operator(token) != nil {
		return p.unexpected()
	}
	p.take(token)
	if value, known := constant(token); known {
		return func(_, _ float64) float64 { return value }
	}
	switch token {
	case "A", "a":
		return func(a, _ float64) float64 { return a }
	case "B", "b":
		return func(_, b float64) float64 { return b }
	case "i":
		return p.fail(ErrComplex)
	case "(":
		inner := p.binary(0)
		if !p.take(")") {
			return p.unexpected()
		}
		return inner
	}
	if !p.take("(") {
		return p.fail(fmt.Errorf("%q is neither a number, A, B nor a constant", token))
	}
	arguments := []Formula{p.binary(0)}
	for p.take(",") {
		arguments = append(arguments, p.binary(0))
	}
	if !p.take(")") {
		return p.unexpected()
	}
	if formula := call(token, arguments); formula != nil {
		return formula
	}
	return p.fail(fmt.Errorf("no function %s takes %d arguments", token, len(arguments)))
}

func constant(token string) (float64, bool) {
	switch token {
	case "pi", "π":
		return math.Pi, true
	case "tau", "τ":
		return 2 * math.Pi, true
	case "e":
		return math.E, true
	case "phi", "φ":
		return math.Phi, true
	case "inf", "∞":
		return math.Inf(1), true
	case "G":
		return 9.80665, true
	}
	value, err := strconv.ParseFloat(token, 64)
	return value, err == nil && token[0] <= '9'
}
