package translate

import (
	"go/ast"
	exact "go/constant"
	"go/token"
	"go/types"
	"log"
	"slices"
)

// Machine emits the instructions of one processor, on which a V stands for the vector of one number.
type Machine[V any] struct {
	Constant func(float32) V
	// Operations are Go's operators, and the functions of package sample that work on the bits of floats.
	Operations map[string]func(operands []V) []V
}

// width is how many numbers a variable holds.
func width(variable types.Object) int {
	if fields, ok := variable.Type().Underlying().(*types.Struct); ok {
		return fields.NumFields()
	}
	return 1
}

// frame is one call of a formula. Every call is inlined.
type frame[V any] struct {
	*program
	Machine[V]
	variables map[types.Object][]V
}

// Call emits the body of a function. Structs, arrays and multiple results are flat lists of values.
func (m Machine[V]) Call(function Function, arguments []V) []V {
	f := frame[V]{function.program, m, map[types.Object][]V{}}
	for parameter := range function.signature().Params().Variables() {
		f.variables[parameter], arguments = arguments[:width(parameter)], arguments[width(parameter):]
	}
	for _, statement := range function.declaration.Body.List {
		switch s := statement.(type) {
		case *ast.DeclStmt:
			// Constants are folded where they are used.
		case *ast.AssignStmt:
			f.assign(s)
		case *ast.ReturnStmt:
			return f.list(s.Results)
		default:
			f.refuse(s)
		}
	}
	return f.refuse(function.declaration)
}

func (f frame[V]) assign(s *ast.AssignStmt) {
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

func (f frame[V]) list(expressions []ast.Expr) (values []V) {
	for _, e := range expressions {
		values = slices.Concat(values, f.evaluate(e))
	}
	return values
}

func (f frame[V]) evaluate(expression ast.Expr) []V {
	if known := f.info.Types[expression].Value; known != nil {
		number, _ := exact.Float32Val(known)
		return []V{f.Constant(number)}
	}
	switch e := ast.Unparen(expression).(type) {
	case *ast.Ident:
		return f.variables[f.info.ObjectOf(e)]
	case *ast.SelectorExpr:
		return f.evaluate(e.X)[f.info.Selections[e].Index()[0]:][:1]
	case *ast.CompositeLit:
		return f.list(e.Elts)
	case *ast.BinaryExpr:
		if operation, ok := f.Operations[e.Op.String()]; ok {
			return operation(f.list([]ast.Expr{e.X, e.Y}))
		}
	case *ast.CallExpr:
		if types.Identical(f.info.TypeOf(e.Fun), types.Typ[types.Float32]) {
			return f.list(e.Args)
		}
		name, _ := e.Fun.(*ast.Ident)
		if qualified, ok := e.Fun.(*ast.SelectorExpr); ok {
			name = qualified.Sel
		}
		if operation, ok := f.Operations[name.Name]; ok {
			return operation(f.list(e.Args))
		}
		if function, ok := f.functions[f.info.ObjectOf(name)]; ok {
			return f.Call(function, f.list(e.Args))
		}
	}
	return f.refuse(expression)
}

func (f frame[V]) refuse(node ast.Node) []V {
	log.Fatalf("%s: this has no translation", f.files.Position(node.Pos()))
	return nil
}
