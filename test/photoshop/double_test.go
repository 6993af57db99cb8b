// Package photoshop_test runs the tests of the double of Photoshop, which is JavaScript.
package photoshop_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/easel/easel/internal/testenv"
)

func TestTheDoubleKeepsItsOwnRules(t *testing.T) {
	// Listing the folder makes Go's test cache notice a changed script.
	if _, err := os.ReadDir("."); err != nil {
		t.Fatal(err)
	}
	output, err := exec.CommandContext(t.Context(), testenv.Program(t, "node"), "--test", "double.test.js").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
