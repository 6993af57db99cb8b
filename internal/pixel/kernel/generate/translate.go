package main

//nolint:revive // With dot imports, code written for avo reads like the assembly that it generates.
import (
	"go/ast"
	exact "go/constant"
	"go/token"
	"go/types"
	"log"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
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

var (
	arithmetic = map[token.Token]any{token.ADD: VADDPS, token.SUB: VSUBPS, token.MUL: VMULPS, token.QUO: VDIVPS}
	predicates = map[token.Token]uint8{token.EQL: 0x00, token.LSS: 0x11, token.LEQ: 0x12, token.GEQ: 0x1d, token.GTR: 0x1e}
)

// intrinsics are the functions of package sample that work on the bits of floats, and have instructions instead.
var intrinsics = map[string]func(v []value) []value{
	"Pick":  func(v []value) []value { return computed(VBLENDVPS, v[0](), v[1](), v[2]()) },
	"Min":   func(v []value) []value { return binary(VMINPS, v[0], v[1]) },
	"Max":   func(v []value) []value { return binary(VMAXPS, v[0], v[1]) },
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
}

// width is how many numbers a variable holds.
func width(variable types.Object) int {
	if fields, ok := variable.Type().Underlying().(*types.Struct); ok {
		return fields.NumFields()
	}
	return 1
}

// frame is one call of a formula. Every call is inlined.
type frame struct {
	*program
	variables map[types.Object][]value
}

// call emits the body of a function. Structs and multiple results are flat lists of values.
func (p *program) call(function *ast.FuncDecl, arguments []value) []value {
	f := frame{p, map[types.Object][]value{}}
	for parameter := range p.signature(function).Params().Variables() {
		f.variables[parameter], arguments = arguments[:width(parameter)], arguments[width(parameter):]
	}
	for _, statement := range function.Body.List {
		switch s := statement.(type) {
		case *ast.DeclStmt:
			// Constants are folded where they are used.
		case *ast.AssignStmt:
			f.assign(s)
		case *ast.ReturnStmt:
			return f.list(s.Results)
		default:
			p.refuse(s)
		}
	}
	return p.refuse(function)
}

func (f frame) assign(s *ast.AssignStmt) {
	values := f.list(s.Rhs)
	for _, left := range s.Lhs {
		name, ok := left.(*ast.Ident)
		if !ok || s.Tok != token.DEFINE && s.Tok != token.ASSIGN {
			f.refuse(s)
		}
		variable := f.info.ObjectOf(name)
		f.variables[variable], values = values[:width(variable)], values[width(variable):]
	}
}

func (f frame) list(expressions []ast.Expr) (values []value) {
	for _, e := range expressions {
		values = slices.Concat(values, f.evaluate(e))
	}
	return values
}

func (f frame) evaluate(expression ast.Expr) []value {
	if known := f.info.Types[expression].Value; known != nil {
		number, _ := exact.Float32Val(known)
		return []value{func() VecVirtual { return constant(number) }}
	}
	switch e := ast.Unparen(expression).(type) {
	case *ast.Ident:
		return f.variables[f.info.ObjectOf(e)]
	case *ast.SelectorExpr:
		return f.evaluate(e.X)[f.info.Selections[e].Index()[0]:][:1]
	case *ast.CompositeLit:
		return f.list(e.Elts)
	case *ast.BinaryExpr:
		operands := f.list([]ast.Expr{e.X, e.Y})
		if instruction, ok := arithmetic[e.Op]; ok {
			return binary(instruction, operands[0], operands[1])
		}
		if predicate, ok := predicates[e.Op]; ok {
			return computed(VCMPPS, U8(predicate), operands[1](), operands[0]())
		}
	case *ast.CallExpr:
		name, _ := e.Fun.(*ast.Ident)
		if qualified, ok := e.Fun.(*ast.SelectorExpr); ok {
			name = qualified.Sel
		}
		if intrinsic, ok := intrinsics[name.Name]; ok {
			return intrinsic(f.list(e.Args))
		}
		if function, ok := f.functions[f.info.ObjectOf(name)]; ok {
			return f.call(function, f.list(e.Args))
		}
	}
	return f.refuse(expression)
}

func (p *program) refuse(node ast.Node) []value {
	log.Fatalf("%s: this has no translation", p.files.Position(node.Pos()))
	return nil
}
