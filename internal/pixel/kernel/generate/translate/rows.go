package translate

import (
	"fmt"
	"go/format"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ReadRows reads the marked functions in a folder.
func ReadRows(folder string) (rows []Row) {
	p := newProgram()
	p.sample = p.read(filepath.Join(folder, "..", "sample"))
	p.read(folder)
	for _, function := range p.marked {
		rows = append(rows, newRow(function))
	}
	return rows
}

// WriteCallers writes the Go that calls the vector code of any processor.
func WriteCallers(folder string, all []Row) {
	var rows, other, list strings.Builder
	for _, r := range all {
		rows.WriteString(r.loop())
		fmt.Fprintf(&other, "func %sVector(%s) {}\n", r.Name(), r.FlatParameters())
		fmt.Fprintf(&list, "%q: %[1]s,\n", r.exportedName())
	}
	for name, text := range map[string]string{
		"rows.go": fmt.Sprintf("package formula\n\nimport %q\n%s", pixelPackage+"/kernel", &rows),
		"rows_other.go": "//go:build !(amd64 || arm64) || purego\n\npackage formula\n\n" +
			"// These are never called: they only let the choice between the two versions compile.\n\n" + other.String(),
		"rows_test.go": "package formula\n\nvar rows = map[string]any{\n" + list.String() + "}\n",
	} {
		source, err := format.Source([]byte("// Code generated from the formulas by go generate. DO NOT EDIT.\n\n" + text))
		check(err)
		check(os.WriteFile(filepath.Join(folder, name), source, 0o644))
	}
}

// Operand is a result or a parameter of a formula.
type Operand struct {
	Name string
	// Planes are the names of its slices. A uniform has none.
	Planes []string
}

// Row is a formula as it is called on rows.
type Row struct {
	Function
	results, Parameters []Operand
}

func newRow(function Function) Row {
	operands := func(variables *types.Tuple) (list []Operand) {
		for v := range variables.Variables() {
			o := Operand{Name: v.Name()}
			if o.Name == "" {
				o.Name = "dst"
			}
			if width(v) > 1 {
				o.Planes = []string{o.Name + "R", o.Name + "G", o.Name + "B"}
			} else if _, uniform := v.Type().(*types.Alias); !uniform {
				o.Planes = []string{o.Name}
			}
			list = append(list, o)
		}
		return list
	}
	return Row{function, operands(function.signature().Results()), operands(function.signature().Params())}
}

func (r Row) exportedName() string {
	return strings.ToUpper(r.Name()[:1]) + r.Name()[1:]
}

func (r Row) operands() []Operand { return slices.Concat(r.results, r.Parameters) }

// spell lists operands by one format for uniforms and another for planes.
func spell(operands []Operand, uniform, plane string) string {
	var words []string
	for _, o := range operands {
		if o.Planes == nil {
			words = append(words, fmt.Sprintf(uniform, o.Name))
		}
		for _, name := range o.Planes {
			words = append(words, fmt.Sprintf(plane, name))
		}
	}
	return strings.Join(words, ", ")
}

// Targets are the planes of the results.
func (r Row) Targets() (planes []string) {
	for _, o := range r.results {
		planes = append(planes, o.Planes...)
	}
	return planes
}

// FlatParameters are those of the vector code.
func (r Row) FlatParameters() string { return spell(r.operands(), "%s float32", "%s []float32") }

// loop is the exported function: it checks the lengths, and leaves to the plain formula what vectors do not take.
func (r Row) loop() string {
	var parameters, arguments, targets []string
	var checks, stores string
	for i, o := range r.operands() {
		kind, one := "float32", spell([]Operand{o}, "%s", "%s[i]")
		target := one
		switch len(o.Planes) {
		case 1:
			kind = "[]float32"
			checks += fmt.Sprintf("%s = %[1]s[:count]\n", o.Name)
		case 3:
			kind, target = "[][]float32", "out"
			checks += fmt.Sprintf("%s := %s[0][:count], %[2]s[1][:count], %[2]s[2][:count]\n", strings.Join(o.Planes, ", "), o.Name)
			if i < len(r.results) {
				stores = one + " = out.r, out.g, out.b\n"
			}
			one = "color{" + one + "}"
		}
		parameters = append(parameters, o.Name+" "+kind)
		if i < len(r.results) {
			targets = append(targets, target)
		} else {
			arguments = append(arguments, one)
		}
	}
	first, assign := r.results[0].Name, "="
	if stores != "" {
		first, assign = first+"[0]", ":="
	}
	doc := strings.TrimSpace(strings.TrimPrefix(r.declaration.Doc.Text(), r.Name()))
	return fmt.Sprintf(`
		// %[1]s %[2]s
		func %[1]s(%[3]s) {
			count := len(%[4]s)
			%[5]sn := kernel.VectorPart(count)
			if n > 0 {
				%[6]sVector(%[7]s)
			}
			for i := n; i < count; i++ {
				%[8]s %[9]s %[6]s(%[10]s)
			%[11]s}
		}
		`, r.exportedName(), strings.ReplaceAll(doc, "\n", "\n// "), strings.Join(parameters, ", "), first, checks, r.Name(),
		spell(r.operands(), "%s", "%s[:n]"), strings.Join(targets, ", "), assign, strings.Join(arguments, ", "), stores)
}
