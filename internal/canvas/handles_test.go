package canvas_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
)

func TestAHandleIsNotReusedAfterABatchThatLeavesNoStep(t *testing.T) {
	easel := apptest.New(t)
	easel.Call("document_create", `{"width":4,"height":4}`)
	batch := easel.Call("batch", `{"steps":[{"tool":"layer_add","args":{"kind":"pixel","name":"brief"}},{"tool":"layer_delete","args":{"layer":"brief"}}]}`)
	next := easel.Another().Call("layer_add", `{"kind":"pixel"}`).JSON["layer"].(string)
	if answered := fmt.Sprint(batch.JSON); strings.Contains(answered, next) {
		t.Errorf("%s was given out already, in %s", next, answered)
	}
}

func TestADocumentOfAnotherWorkspaceCanBeFound(t *testing.T) {
	easel := apptest.New(t)
	document := easel.Call("document_create", `{"width":4,"height":4}`).JSON["document"].(string)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	elsewhere := easel.Another(func(s *config.Settings) { s.Workspaces = []string{dir} })
	if status := fmt.Sprint(elsewhere.Call("status", `{}`).JSON); !strings.Contains(status, document) {
		t.Errorf("status does not mention %s: %s", document, status)
	}
	if hint := elsewhere.Refuse(fault.DocumentNotFound, "document_info", fmt.Sprintf(`{"document":%q}`, document)).Hint; !strings.Contains(hint, easel.Path("")) {
		t.Errorf("the hint does not name its folder: %s", hint)
	}
}
