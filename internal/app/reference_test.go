package app_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host/hosttest"
	"github.com/easel/easel/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the generated pages")

const referenceIntro = `# Tools

<!-- Generated from the tools' declarations: go test ./internal/app -update -->

[editing.md](editing.md) explains what the tools share: handles, units, selections, undo and results.
` + "`easel tools NAME`" + ` prints one tool's section. The [error codes](#error-codes) are at the end.
`

// The page shows every name, type, range and default, so it is also the reviewed snapshot of the public contract.
func TestTheToolReferenceIsCurrent(t *testing.T) {
	var page strings.Builder
	page.WriteString(referenceIntro)
	toolset, seen := "", map[string]bool{}
	for _, tool := range apptest.New(t).Tools() {
		if seen[tool.Name] {
			t.Errorf("%s is declared twice", tool.Name)
		}
		if seen[tool.Name] = true; tool.Toolset != toolset {
			toolset = tool.Toolset
			fmt.Fprintf(&page, "\n## Toolset `%s`\n", toolset)
		}
		page.WriteString("\n" + tool.Reference())
	}
	page.WriteString("\n## Error codes\n\n| Code | Means | Usual next step |\n|---|---|---|\n")
	for _, entry := range fault.Catalog {
		fmt.Fprintf(&page, "| `%s` | %s | %s |\n", entry.Code, entry.Meaning, entry.Hint)
	}
	checkGenerated(t, "tools.md", page.String())
}

const hostsIntro = `# What each host supports

<!-- Generated from the conformance suite: go test ./internal/app -update -->

The same arguments give the same picture on every host. One suite checks that, on the canvas and on a real GIMP through both of its
channels, by comparing exported pixels with arithmetic of its own. *Refused* is checked too: the call answers ` + "`UNSUPPORTED`" + `.
*Approximate* is exact only over an opaque layer or at full opacity, and says so; [gimp.md](gimp.md#differences-from-the-canvas) has
the details.

**Nothing here was run in real Photoshop.** In its column, *Yes* means that the plug-in passed against a
[test double](photoshop.md), and *Not run* that the case needs Photoshop's own rendering.

`

func TestTheTableOfHostsIsCurrent(t *testing.T) {
	checkGenerated(t, "hosts.md", hostsIntro+hosttest.Table(hosttest.Host{Name: "canvas"}, hosttest.GIMP("gimp"), hosttest.Photoshop()))
}

func checkGenerated(t *testing.T, name, want string) {
	t.Helper()
	path := filepath.Join(testenv.Root(t), "docs", name)
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if diff := cmp.Diff(string(got), want); err != nil || diff != "" {
		t.Errorf("docs/%s is out of date (%v); run go test ./internal/app -update\n%s", name, err, diff)
	}
}
