package graph

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/graphite/builtin/expression"
	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/document"
)

const (
	longestFormula = 2000
	operators      = "+ - * / % < <= > >= == !="
)

// functions are listed by how many numbers they take.
var functions = [...]string{1: "abs floor ceil round fract sqrt exp ln sin cos tan alpha", 2: "pow hypot atan2 min max", 3: "clamp"}

func among(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

// A term is a part of a formula: a number, if it reads no node, or else the text for a Math node.
type term struct {
	number float64
	// text has a placeholder for each of the nodes, of which a Math node can read two.
	text  string
	nodes []document.ID
}

func placeholder(id document.ID) string { return fmt.Sprintf("{%d}", id) }

func reading(id document.ID) term { return term{text: placeholder(id), nodes: []document.ID{id}} }

func (t term) String() string {
	if t.nodes == nil {
		return "(" + strconv.FormatFloat(t.number, 'f', -1, 64) + ")"
	}
	return t.text
}

// formula works out what it can from the parameters, and leaves the rest to Math nodes.
// Its syntax is the arithmetic that Go's and Graphite's expressions share.
func (e *expander) formula(tree any, types []catalog.Type) (document.Input, error) {
	source, ok := tree.(string)
	if !ok || len(source) > longestFormula {
		return document.Input{}, expected(fmt.Sprintf("a formula of at most %d characters", longestFormula), tree)
	}
	parsed, err := parser.ParseExpr(markKeywords(spaceSigns(source)))
	if err != nil {
		return document.Input{}, badFormula("the formula %s cannot be read.", document.Quote(source))
	}
	result, err := e.term(parsed)
	if err != nil {
		return document.Input{}, err
	}
	if result.nodes != nil {
		return e.wire(result), nil
	}
	if !accepts(types, "F64", "F32") && accepts(types, "U32", "U64") {
		// The engine does the same to a number that comes from a node.
		result.number = math.Trunc(max(result.number, 0))
	}
	return e.value(result.number, types)
}

// spaceSigns keeps Go from reading "--", "<-" or "//" as one sign, or a line break as the end.
func spaceSigns(source string) string {
	var spaced []byte
	for i, c := range []byte(strings.ReplaceAll(source, "\n", " ")) {
		if i > 0 && strings.IndexByte("+-*/", c) >= 0 && strings.IndexByte("+-*/<", source[i-1]) >= 0 {
			spaced = append(spaced, ' ')
		}
		spaced = append(spaced, c)
	}
	return string(spaced)
}

// keywordMark is a letter that no name is likely to have.
const keywordMark = "\u01c3"

// markKeywords lets a parameter be called range or map.
func markKeywords(source string) string {
	return regexp.MustCompile(`\w+`).ReplaceAllStringFunc(source, func(word string) string {
		if token.IsKeyword(word) {
			return word + keywordMark
		}
		return word
	})
}

func unmarked(name *ast.Ident) string { return strings.ReplaceAll(name.Name, keywordMark, "") }

func badFormula(format string, args ...any) error {
	return invalid(format, args...).WithHint("A formula has numbers, pi, tau, parameters, nodes, %s and the functions%s.", operators, strings.Join(functions[:], " "))
}

// wire returns an input that carries the term.
func (e *expander) wire(t term) document.Input {
	if t.nodes == nil {
		return constant("F64", t.number)
	}
	if t.text == placeholder(t.nodes[0]) {
		return link(t.nodes[0])
	}
	operands := [2]document.Input{1: constant("F64", 0.0)}
	for i, id := range t.nodes {
		operands[i], t.text = link(id), strings.ReplaceAll(t.text, placeholder(id), "AB"[i:i+1])
	}
	return e.helper("Math", operands[0], constant("String", t.text), operands[1])
}

func (e *expander) term(part ast.Expr) (term, error) {
	switch x := part.(type) {
	case *ast.ParenExpr:
		return e.term(x.X)
	case *ast.BasicLit:
		if number, err := strconv.ParseFloat(x.Value, 64); err == nil {
			return term{number: number}, nil
		}
		return term{}, badFormula("%s is not a number.", x.Value)
	case *ast.Ident:
		return e.name(unmarked(x))
	case *ast.UnaryExpr:
		if x.Op == token.SUB || x.Op == token.ADD {
			return e.term(&ast.BinaryExpr{X: &ast.BasicLit{Value: "0"}, Op: x.Op, Y: x.X})
		}
	case *ast.BinaryExpr:
		if among(operators, x.Op.String()) {
			return e.apply(x.Op.String(), x.X, x.Y)
		}
		return term{}, badFormula("a formula cannot use %s; a power is pow(x, y).", x.Op)
	case *ast.CallExpr:
		function, named := x.Fun.(*ast.Ident)
		if !named {
			break
		}
		name := unmarked(function)
		arity := slices.IndexFunc(functions[:], func(names string) bool { return among(names, name) })
		if arity < 0 {
			return term{}, badFormula("there is no function %s.", name)
		} else if len(x.Args) != arity {
			return term{}, badFormula("%s takes %d numbers, not %d.", name, arity, len(x.Args))
		}
		if name == "alpha" {
			return e.alpha(x.Args[0])
		}
		return e.apply(name, x.Args...)
	}
	return term{}, badFormula("the formula holds something other than arithmetic.")
}

func (e *expander) name(name string) (term, error) {
	param, node := e.params[name], e.named[name]
	switch {
	case param != nil && node != nil:
		return term{}, invalid("%s is both a parameter and a node.", name).WithHint("Rename one of them.")
	case node != nil:
		return reading(node.ID), nil
	case param == nil && name == "pi":
		return term{number: math.Pi}, nil
	case param == nil && name == "tau":
		return term{number: 2 * math.Pi}, nil
	}
	switch param := param.(type) {
	case nil:
		return term{}, missing("parameter or node", name, slices.AppendSeq(slices.Collect(maps.Keys(e.params)), maps.Keys(e.named)))
	case float64:
		return term{number: param}, nil
	case bool:
		if param {
			return term{number: 1}, nil
		}
		return term{}, nil
	}
	return term{}, badFormula("the parameter %s is not a number.", name)
}

// alpha is a colour's opacity, or the mean along a gradient. No node of Graphite's can tell it.
func (e *expander) alpha(argument ast.Expr) (term, error) {
	var param any
	if name, ok := argument.(*ast.Ident); ok {
		param = e.params[unmarked(name)]
	}
	stops, isGradient := param.([]any)
	if !isGradient {
		stops = []any{param, param}
	}
	var sum float64
	for i, stop := range stops {
		color, err := parseColor(stop)
		if err != nil {
			return term{}, badFormula("alpha takes the name of a parameter that is a colour or a gradient.")
		}
		if sum += float64(color.A); i == 0 || i == len(stops)-1 {
			sum -= float64(color.A) / 2
		}
	}
	return term{number: sum / float64(len(stops)-1)}, nil
}

func (e *expander) apply(name string, arguments ...ast.Expr) (term, error) {
	terms, numbers := make([]term, len(arguments)), make([]float64, len(arguments))
	for i, argument := range arguments {
		var err error
		if terms[i], err = e.term(argument); err != nil {
			return term{}, err
		}
		numbers[i] = terms[i].number
	}
	if nodesOf(terms) != nil {
		return e.deferred(name, terms), nil
	}
	number, err := compute(name, numbers)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return term{}, badFormula("%s of %v gives no finite number.", name, numbers)
	}
	return term{number: number}, nil
}

func nodesOf(terms []term) []document.ID {
	var nodes []document.ID
	for _, t := range terms {
		nodes = append(nodes, t.nodes...)
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// deferred returns an operation that only the engine can work out.
func (e *expander) deferred(name string, terms []term) term {
	// Math has no min or max, and its clamp crashes on bounds that cross.
	switch name {
	case "min", "max":
		return reading(e.helper(name, e.wire(terms[0]), e.wire(terms[1])).Node)
	case "clamp":
		return reading(e.helper("Min", e.helper("Max", e.wire(terms[0]), e.wire(terms[1])), e.wire(terms[2])).Node)
	}
	for i := range terms {
		if len(nodesOf(terms)) > 2 && len(terms[i].nodes) == 2 {
			terms[i] = reading(e.wire(terms[i]).Node)
		}
	}
	operands := make([]any, len(terms))
	for i, t := range terms {
		operands[i] = t
	}
	return term{text: spell(name, operands...), nodes: nodesOf(terms)}
}

// compute works an operation out as the built-in engine would.
func compute(name string, x []float64) (float64, error) {
	switch name {
	case "min":
		return slices.Min(x), nil
	case "max":
		return slices.Max(x), nil
	case "clamp":
		return min(max(x[0], x[1]), x[2]), nil
	}
	formula, err := expression.Parse(spell(name, []any{"A", "B"}[:len(x)]...))
	if err != nil {
		return 0, err
	}
	return formula(x[0], x[len(x)-1]), nil
}

// spell writes an operation on one or two operands for a Math node.
func spell(name string, operands ...any) string {
	switch {
	case !token.IsIdentifier(name):
		return fmt.Sprintf("(%s %s %s)", operands[0], name, operands[1])
	case len(operands) == 1:
		return fmt.Sprintf("%s(%s)", name, operands[0])
	}
	return fmt.Sprintf("%s(%s, %s)", name, operands[0], operands[1])
}
