package gimp_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/gimptest"
)

func TestHeadlessWorkIsKeptWhileEditsGoOn(t *testing.T) {
	easel := apptest.New(t, gimptest.Headless(t))
	created := easel.Call("document_create", `{"width":9,"height":9,"host":"gimp"}`).JSON
	if notes := fmt.Sprint(created["notes"]); !strings.Contains(notes, "headless") || !strings.Contains(notes, "easel install gimp") {
		t.Errorf("the notes on falling back are %s", notes)
	}
	d := document{t, easel, created["document"].(string)}
	defer d.call("document_close", `"discard":true`)
	for edits := 0; listed(t, easel)[0].Recovery == ""; edits++ {
		if edits == 20 {
			t.Fatal("nothing was kept")
		}
		d.call("layer_add", "")
		time.Sleep(time.Second)
	}

	d.call("layer_add", `"name":"Before the filter"`)
	d.call("gimp_invoke", `"name":"gegl:oilify","merge":true`)
	kept, err := os.ReadFile(listed(t, easel)[0].Recovery)
	must(t, err)
	easel.Put("kept.xcf", kept)
	recovered := start(t, easel, "document_open", `"path":"kept.xcf"`)
	if names := recovered.names(); !slices.Contains(names, "Before the filter") {
		t.Errorf("the recovery file has %v", names)
	}
	recovered.call("document_close", "")
}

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
