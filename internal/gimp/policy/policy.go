// Package policy says which of GIMP's procedures and GEGL operations a caller may run. It denies by default: a name
// must be on a reviewed list, and what the running GIMP says of it must pass the rules too, in case a newer version
// or someone's plug-in gives the name another meaning.
package policy

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
)

// Class is a section of the list.
type Class string

// The classes. reviewed.txt explains them.
const (
	Read     Class = "read"
	Edit     Class = "edit"
	Context  Class = "context"
	Filter   Class = "filter"
	harmless Class = "harmless"
)

//go:embed reviewed.txt
var reviewed string

var classes = sync.OnceValue(func() map[string]Class {
	classes := map[string]Class{}
	var section Class
	for line := range strings.Lines(reviewed) {
		line, _, _ = strings.Cut(line, "#")
		for name := range strings.FieldsSeq(line) {
			if name[0] == '[' {
				section = Class(strings.Trim(name, "[]"))
			} else {
				classes[name] = section
			}
		}
	}
	return classes
})

// ClassOf is "" for a name that is not on the list.
func ClassOf(name string) Class { return classes()[name] }

// Names lists the names of some classes in order.
func Names(of ...Class) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(classes())), func(name string) bool { return !slices.Contains(of, ClassOf(name)) })
}

// AllowsOperation reports whether a GEGL operation is known to read no file and run no program. GIMP's own
// operations, which start with "gimp:", are not GEGL's and are not listed.
func AllowsOperation(name string) bool { return ClassOf(name) == Filter || ClassOf(name) == harmless }

var (
	plainTypes = []string{"boolean", "integer", "number", "enum", "color"}
	// A procedure may also take these. A GEGL operation may not: its strings are paths and pipelines.
	procedureTypes = []string{
		"string", "choice", "numbers", "GimpImage", "GimpItem", "GimpDrawable", "GimpLayer", "GimpTextLayer", "[]GimpDrawable",
	}
	barredCategories = []string{"input", "output", "hidden", "display", "programming", "video", "debug", "core"}
)

// Check applies the rules to GIMP's description of a name on the list.
func Check(d *pdb.Description) error {
	refuse := func(why string, detail any) error {
		return fault.New(fault.PermissionDenied, "in this GIMP, %s is not what was reviewed: %s %v", d.Name, why, detail).
			WithHint("No setting allows it. Call gimp_search to find another.")
	}
	kind := "internal"
	if AllowsOperation(d.Name) {
		kind = "filter"
	} else if strings.HasPrefix(d.Name, "plug-in-") {
		kind = "plugin"
	}
	if d.Kind != kind {
		return refuse("its kind is", d.Kind)
	}
	if slices.ContainsFunc(d.Categories, func(category string) bool { return slices.Contains(barredCategories, category) }) {
		return refuse("its categories are", d.Categories)
	}
	for _, argument := range d.Arguments {
		// A plug-in could take a string for a path.
		isBarred := kind == "filter" || !slices.Contains(procedureTypes, argument.Type) || kind == "plugin" && argument.Type == "string"
		if isBarred && !slices.Contains(plainTypes, argument.Type) {
			return refuse("its argument "+argument.Name+" has the type", argument.Type)
		}
	}
	return nil
}
