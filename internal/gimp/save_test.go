package gimp_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/gimp/gimptest"
	"github.com/easel/easel/internal/testenv"
)

func TestAnXCFHoldsTheLocationOnlyIfAsked(t *testing.T) {
	exiftool := testenv.Program(t, "exiftool")
	easel := apptest.New(t, gimptest.Plugin(t).Configure)
	putPhoto(t, easel)
	must(t, exec.CommandContext(t.Context(), exiftool, "-overwrite_original", "-GPSLatitude=59", easel.Path("photo.jpg")).Run())
	photo := start(t, easel, "document_open", `"path":"photo.jpg","host":"gimp"`)
	defer photo.call("document_close", `"discard":true`)
	located := func(result map[string]any) bool { return strings.Contains(fmt.Sprint(result["kept"]), "location") }
	for i, more := range []string{"", `,"metadata":"all"`, ""} {
		saved := photo.call("document_save", `"path":"%d.xcf"%s`, i, more)
		again := start(t, easel, "document_open", `"path":%q`, saved["path"])
		if held := located(again.call("document_export", `"metadata":"all","width":50`)); held != (more != "") || located(saved) != held {
			t.Errorf("holding the location is %v after %v", held, saved)
		}
		again.call("document_close", "")
	}
}
