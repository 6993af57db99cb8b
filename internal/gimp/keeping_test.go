package gimp_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/gimptest"
)

func TestSavingTheUsersImageElsewhereMakesACopy(t *testing.T) {
	easel, u := together(t, gimptest.Plugin(t), allowAll)
	d, id := u.open(easel, 40, 30)
	d.call("document_save", `"path":"theirs.xcf"`)
	d.call("layer_add", "")
	for _, arguments := range []string{"", `"path":"other.xcf"`} {
		saved := d.call("document_save", "%s", arguments)
		file, dirty := u.call("gimp-image-get-file", id).Text(), u.call("gimp-image-is-dirty", id).Bool()
		if file != easel.Path("theirs.xcf") || !dirty || !strings.Contains(fmt.Sprint(saved["notes"]), "copy") {
			t.Errorf("after %v the file is %s, and dirty is %v", saved, file, dirty)
		}
	}
	if d.call("document_save", `"overwrite":true`); u.call("gimp-image-is-dirty", id).Bool() {
		t.Error("a save to its own file left the image unsaved")
	}
}

func TestDiscardingWorkDoneByHandIsDestructive(t *testing.T) {
	easel, u := together(t, gimptest.Plugin(t))
	for _, editsAfter := range []bool{false, true} {
		d := start(t, easel, "document_create", `"width":300,"height":200,"host":"gimp"`)
		id := slices.Max(u.call("gimp-get-images").IDs())
		u.call("gimp-pencil", u.layer(id, "Background"), []float64{5, 5, 9, 9})
		if editsAfter {
			d.call("document_rotate", `"degrees":180`)
		}
		d.refuse(fault.PermissionDenied, "document_close", `"discard":true`)
		d.in(easel.Another(allowAll)).call("document_close", `"discard":true`)
	}
	layered(t, easel, "gimp").call("document_close", `"discard":true`)
}
