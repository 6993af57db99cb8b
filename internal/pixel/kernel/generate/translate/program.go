// Package translate turns Go functions that are plain arithmetic into the vector instructions of any processor.
package translate

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"path/filepath"
	"slices"
	"strings"
)

const pixelPackage = "github.com/easel/easel/internal/pixel"

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// program is some Go, with its types.
type program struct {
	files     *token.FileSet
	info      *types.Info
	sample    *types.Package
	functions map[types.Object]Function
	marked    []Function
}

// Function can be translated.
type Function struct {
	*program
	declaration *ast.FuncDecl
}

// Name is the function's name in Go.
func (f Function) Name() string { return f.declaration.Name.Name }

func (f Function) signature() *types.Signature {
	return f.info.Defs[f.declaration.Name].Type().(*types.Signature)
}

func newProgram() *program {
	return &program{files: token.NewFileSet(), functions: map[types.Object]Function{}, info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}}
}

func (p *program) Import(path string) (*types.Package, error) {
	if path == pixelPackage+"/sample" {
		return p.sample, nil
	}
	return importer.Default().Import(path)
}

func (p *program) parse(path string) *ast.File {
	file, err := parser.ParseFile(p.files, path, nil, parser.ParseComments)
	check(err)
	return file
}

func (p *program) read(folder string) *types.Package {
	paths, err := filepath.Glob(filepath.Join(folder, "*.go"))
	check(err)
	var files []*ast.File
	for _, path := range paths {
		if generated := strings.HasPrefix(filepath.Base(path), "rows"); !generated && !strings.HasSuffix(path, "_test.go") {
			files = append(files, p.parse(path))
		}
	}
	checked, err := (&types.Config{Importer: p}).Check(folder, p.files, files, p.info)
	check(err)
	for _, file := range files {
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok {
				p.functions[p.info.Defs[function.Name]] = Function{p, function}
				if function.Doc != nil && function.Doc.List[len(function.Doc.List)-1].Text == "//formula:rows" {
					p.marked = append(p.marked, Function{p, function})
				}
			}
		}
	}
	return checked
}

// ReadFunction reads one function that needs nothing else of its package.
func ReadFunction(path, name string) Function {
	p := newProgram()
	file := p.parse(path)
	// The rest of the file does not compile alone. Whatever is amiss in the function itself is refused later.
	_, _ = (&types.Config{Importer: p, Error: func(error) {}}).Check(path, p.files, []*ast.File{file}, p.info)
	i := slices.IndexFunc(file.Decls, func(d ast.Decl) bool {
		function, ok := d.(*ast.FuncDecl)
		return ok && function.Name.Name == name
	})
	if i < 0 {
		log.Fatalf("%s has no function %s", path, name)
	}
	return Function{p, file.Decls[i].(*ast.FuncDecl)}
}
