package canvas_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
)

func TestADamagedDocumentCanOnlyBeDiscarded(t *testing.T) {
	easel := apptest.New(t)
	easel.Call("document_create", `{"width":4,"height":4}`)
	err := filepath.WalkDir(filepath.Join(easel.Settings.State, "documents", "doc1"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return os.WriteFile(path, []byte("overwritten\n"), 0o600)
	})
	if err != nil {
		t.Fatal(err)
	}
	later := easel.Another()
	later.Refuse(fault.JournalDamaged, "layer_add", `{}`)
	later.Refuse(fault.JournalDamaged, "document_close", `{}`)
	later.Call("document_close", `{"discard":true}`)
	later.Refuse(fault.DocumentNotFound, "document_info", `{"document":"doc1"}`)
}

func TestAnotherWorkspaceCannotReachADocument(t *testing.T) {
	easel := apptest.New(t)
	easel.Call("document_create", `{"width":4,"height":4}`)
	elsewhere := easel.Another(func(s *config.Settings) { s.Workspaces = []string{t.TempDir()} })
	elsewhere.Refuse(fault.DocumentNotFound, "preview", `{"document":"doc1"}`)
	elsewhere.Refuse(fault.DocumentNotFound, "document_close", `{"document":"doc1","discard":true}`)
	if listed := elsewhere.Call("document_list", `{}`).JSON; listed["total"] != 0.0 {
		t.Errorf("it lists %v", listed)
	}
}
