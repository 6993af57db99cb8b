package graph

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/cli/clitest"
	"github.com/easel/easel/internal/graphite/document"
)

// renders reports whether the engine exports the document, and what it said.
func renders(t *testing.T, program string, doc *document.Document) (bool, []byte) {
	t.Helper()
	folder := t.TempDir()
	input, output := filepath.Join(folder, "in.graphite"), filepath.Join(folder, "out.svg")
	if err := os.WriteFile(input, must(doc.Marshal()), 0o600); err != nil {
		t.Fatal(err)
	}
	// The exit status tells nothing, since the engine may crash after writing the file.
	said, _ := exec.CommandContext(t.Context(), program, "export", input, "-o", output, "--width", "64", "--height", "64").CombinedOutput()
	written, _ := os.ReadFile(output)
	return bytes.Contains(written, []byte("<svg")), said
}

func TestRealEngineAgreesWithTheVerdicts(t *testing.T) {
	program := clitest.Real(t).CLI
	for _, test := range verdicts {
		if rendered, said := renders(t, program, test.document(t)); rendered == strings.HasPrefix(test.want, "error") {
			t.Errorf("%s: the verdict is %q, but rendered is %v: %.400s", test.name, test.want, rendered, said)
		}
	}
}

func TestRealEngineHasTheCataloguesNodes(t *testing.T) {
	listed := strings.Fields(string(must(exec.CommandContext(t.Context(), clitest.Real(t).CLI, "list-node-identifiers").Output())))
	var known []string
	for _, node := range catalog.All() {
		known = append(known, node.ID)
	}
	slices.Sort(listed)
	if diff := cmp.Diff(listed, known); diff != "" {
		t.Error(diff)
	}
}
