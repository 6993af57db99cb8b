package policy

import (
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
)

func TestRulesRefuseAListedNameThatHasChanged(t *testing.T) {
	taking := func(kind string) []pdb.Parameter {
		return []pdb.Parameter{{Name: "a", Type: "number"}, {Name: "b", Type: kind}}
	}
	for _, c := range []struct {
		pdb.Description
		want fault.Code
	}{
		{pdb.Description{Name: "gimp-item-set-name", Kind: "internal", Arguments: taking("string")}, ""},
		{pdb.Description{Name: "gegl:vignette", Kind: "filter", Arguments: taking("color"), Categories: []string{"light"}}, ""},
		{pdb.Description{Name: "gimp-item-set-name", Kind: "temporary"}, fault.PermissionDenied},
		{pdb.Description{Name: "gimp-item-set-name", Kind: "internal", Arguments: taking("file")}, fault.PermissionDenied},
		{pdb.Description{Name: "gimp-item-set-name", Kind: "internal", Arguments: taking("GimpDisplay")}, fault.PermissionDenied},
		{pdb.Description{Name: "plug-in-grid", Kind: "plugin", Arguments: taking("string")}, fault.PermissionDenied},
		{pdb.Description{Name: "gegl:vignette", Kind: "filter", Arguments: taking("string")}, fault.PermissionDenied},
		{pdb.Description{Name: "gegl:vignette", Kind: "filter", Categories: []string{"light", "hidden"}}, fault.PermissionDenied},
	} {
		if err := Check(&c.Description); fault.CodeOf(err) != c.want {
			t.Errorf("%+v: got %v", c.Description, err)
		}
	}
}

func TestOperationsInFiles(t *testing.T) {
	for name, want := range map[string]bool{"gegl:gaussian-blur": true, "svg:src": true, "gegl:styles": false, "gimp-pencil": false, "[filter]": false, "": false} {
		if AllowsOperation(name) != want {
			t.Errorf("%q: want %v", name, want)
		}
	}
}
