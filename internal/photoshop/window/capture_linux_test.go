package window

import (
	"testing"

	"github.com/easel/easel/internal/fault"
)

func TestLinuxIsUnsupported(t *testing.T) {
	if _, err := Capture(t.Context()); fault.CodeOf(err) != fault.Unsupported {
		t.Errorf("got %v", err)
	}
}
