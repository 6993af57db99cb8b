package app_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

// layers are the rows of the diagram in architecture.md, counted from the top, by the packages in them.
type layers map[string]int

func readLayers(t *testing.T) layers {
	page, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := layers{}
	for row, match := range regexp.MustCompile(`(?m)│(.*)$`).FindAllStringSubmatch(string(page), -1) {
		for name := range strings.FieldsSeq(match[1]) {
			rows[name] = row
		}
	}
	return rows
}

// partOf returns the nearest name in the diagram that a package has or lies under, or "." if there is none.
func (l layers) partOf(dir string) string {
	if _, drawn := l[dir]; drawn || dir == "." {
		return dir
	}
	return l.partOf(path.Dir(dir))
}

func TestImportsPointDownInTheDiagram(t *testing.T) {
	// hosttest is in the product, as easel selftest.
	forTests := regexp.MustCompile(`^(app/apptest|host/hosttest/conform|testenv|(gimp|graphite|photoshop|pixel|toonz|vision)/.*test)$`)
	rows, internal := readLayers(t), os.DirFS("..")
	for name := range rows {
		if _, err := fs.Stat(internal, name); err != nil {
			t.Errorf("the diagram has a package that is gone: %v", err)
		}
	}
	err := fs.WalkDir(internal, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || forTests.MatchString(path.Dir(name)) {
			return err
		}
		from := rows.partOf(path.Dir(name))
		if from == "." {
			t.Errorf("the diagram lacks %s", path.Dir(name))
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported, own := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "github.com/easel/easel/internal/")
			if to := rows.partOf(imported); own && (forTests.MatchString(imported) || to != from && rows[to] <= rows[from]) {
				t.Errorf("%s imports %s, which is not below it", name, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
