package main

//nolint:revive // With dot imports, code written for avo reads like the assembly that it generates.
import (
	"fmt"
	"go/ast"
	"go/format"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/reg"
)

const pixelPackage = "github.com/easel/easel/internal/pixel"

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// program is the formulas and package sample, with their types.
type program struct {
	files     *token.FileSet
	info      *types.Info
	sample    *types.Package
	functions map[types.Object]*ast.FuncDecl
	marked    []*ast.FuncDecl
}

func (p *program) Import(path string) (*types.Package, error) {
	if path == pixelPackage+"/sample" {
		return p.sample, nil
	}
	return importer.Default().Import(path)
}

func (p *program) read(folder string) *types.Package {
	paths, err := filepath.Glob(filepath.Join(folder, "*.go"))
	check(err)
	var files []*ast.File
	for _, path := range paths {
		if generated := strings.HasPrefix(filepath.Base(path), "rows"); !generated && !strings.HasSuffix(path, "_test.go") {
			file, err := parser.ParseFile(p.files, path, nil, parser.ParseComments)
			check(err)
			files = append(files, file)
		}
	}
	checked, err := (&types.Config{Importer: p}).Check(folder, p.files, files, p.info)
	check(err)
	for _, file := range files {
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok {
				p.functions[p.info.Defs[function.Name]] = function
				if function.Doc != nil && function.Doc.List[len(function.Doc.List)-1].Text == "//formula:rows" {
					p.marked = append(p.marked, function)
				}
			}
		}
	}
	return checked
}

func (p *program) signature(function *ast.FuncDecl) *types.Signature {
	return p.info.Defs[function.Name].Type().(*types.Signature)
}

// formulas emits the vector code for the marked functions in a folder, and writes the Go that calls it.
func formulas(folder string) {
	p := &program{files: token.NewFileSet(), functions: map[types.Object]*ast.FuncDecl{}, info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}}
	p.sample = p.read(filepath.Join(folder, "..", "sample"))
	p.read(folder)
	var rows, other, list strings.Builder
	for _, function := range p.marked {
		r := p.row(function)
		p.vectorize(r)
		rows.WriteString(r.loop())
		fmt.Fprintf(&other, "func %sAVX2(%s) {}\n", function.Name, r.flatParameters())
		fmt.Fprintf(&list, "%q: %[1]s,\n", r.name())
	}
	for name, text := range map[string]string{
		"rows.go": fmt.Sprintf("package formula\n\nimport %q\n%s", pixelPackage+"/kernel", &rows),
		"rows_other.go": "//go:build !amd64 || purego\n\npackage formula\n\n" +
			"// These are never called: they only let the choice between the two versions compile.\n\n" + other.String(),
		"rows_test.go": "package formula\n\nvar rows = map[string]any{\n" + list.String() + "}\n",
	} {
		source, err := format.Source([]byte("// Code generated from the formulas by go generate. DO NOT EDIT.\n\n" + text))
		check(err)
		check(os.WriteFile(filepath.Join(folder, name), source, 0o644))
	}
}

// operand is a result or a parameter of a formula.
type operand struct {
	name string
	// planes are the names of its slices. A uniform has none.
	planes []string
}

// row is a formula as it is called on rows.
type row struct {
	function            *ast.FuncDecl
	results, parameters []operand
}

func (p *program) row(function *ast.FuncDecl) row {
	operands := func(variables *types.Tuple) (list []operand) {
		for v := range variables.Variables() {
			o := operand{name: v.Name()}
			if o.name == "" {
				o.name = "dst"
			}
			if width(v) > 1 {
				o.planes = []string{o.name + "R", o.name + "G", o.name + "B"}
			} else if _, uniform := v.Type().(*types.Alias); !uniform {
				o.planes = []string{o.name}
			}
			list = append(list, o)
		}
		return list
	}
	return row{function, operands(p.signature(function).Results()), operands(p.signature(function).Params())}
}

func (r row) name() string {
	return strings.ToUpper(r.function.Name.Name[:1]) + r.function.Name.Name[1:]
}

func (r row) operands() []operand { return slices.Concat(r.results, r.parameters) }

// spell lists operands by one format for uniforms and another for planes.
func spell(operands []operand, uniform, plane string) string {
	var words []string
	for _, o := range operands {
		if o.planes == nil {
			words = append(words, fmt.Sprintf(uniform, o.name))
		}
		for _, name := range o.planes {
			words = append(words, fmt.Sprintf(plane, name))
		}
	}
	return strings.Join(words, ", ")
}

func (r row) flatParameters() string { return spell(r.operands(), "%s float32", "%s []float32") }

// loop is the exported function: it checks the lengths, and leaves to the plain formula what vectors do not take.
func (r row) loop() string {
	var parameters, arguments, targets []string
	var checks, stores string
	for i, o := range r.operands() {
		kind, one := "float32", spell([]operand{o}, "%s", "%s[i]")
		target := one
		switch len(o.planes) {
		case 1:
			kind = "[]float32"
			checks += fmt.Sprintf("%s = %[1]s[:count]\n", o.name)
		case 3:
			kind, target = "[][]float32", "out"
			checks += fmt.Sprintf("%s := %s[0][:count], %[2]s[1][:count], %[2]s[2][:count]\n", strings.Join(o.planes, ", "), o.name)
			if i < len(r.results) {
				stores = one + " = out.r, out.g, out.b\n"
			}
			one = "color{" + one + "}"
		}
		parameters = append(parameters, o.name+" "+kind)
		if i < len(r.results) {
			targets = append(targets, target)
		} else {
			arguments = append(arguments, one)
		}
	}
	first, assign := r.results[0].name, "="
	if stores != "" {
		first, assign = first+"[0]", ":="
	}
	doc := strings.TrimSpace(strings.TrimPrefix(r.function.Doc.Text(), r.function.Name.Name))
	return fmt.Sprintf(`
		// %[1]s %[2]s
		func %[1]s(%[3]s) {
			count := len(%[4]s)
			%[5]sn := kernel.VectorPart(count)
			if n > 0 {
				%[6]sAVX2(%[7]s)
			}
			for i := n; i < count; i++ {
				%[8]s %[9]s %[6]s(%[10]s)
			%[11]s}
		}
		`, r.name(), strings.ReplaceAll(doc, "\n", "\n// "), strings.Join(parameters, ", "), first, checks, r.function.Name,
		spell(r.operands(), "%s", "%s[:n]"), strings.Join(targets, ", "), assign, strings.Join(arguments, ", "), stores)
}

func (p *program) vectorize(r row) {
	function(r.function.Name.Name+"AVX2", r.flatParameters())
	i := counter()
	var arguments []value
	for _, o := range r.parameters {
		if o.planes == nil {
			arguments = append(arguments, func() VecVirtual { return broadcastParam(o.name) })
		}
		for _, name := range o.planes {
			plane := base(name)
			arguments = append(arguments, func() VecVirtual { return read(at(plane, i, sampleBytes)) })
		}
	}
	var targets []Register
	for _, o := range r.results {
		for _, name := range o.planes {
			targets = append(targets, base(name))
		}
	}
	while(i, length(r.results[0].planes[0]), lanes, func() {
		// Everything is read before anything is written, since a result may replace an argument.
		var results []VecVirtual
		for _, result := range p.call(r.function, arguments) {
			results = append(results, result())
		}
		for k, result := range results {
			VMOVUPS(result, at(targets[k], i, sampleBytes))
		}
	})
	finish()
}
