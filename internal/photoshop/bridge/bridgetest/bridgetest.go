// Package bridgetest pairs a test's Easel on ports of its own, so that no test meets a real Photoshop or another Easel.
package bridgetest

import (
	"testing"

	"github.com/easel/easel/internal/photoshop/bridge"
	"github.com/easel/easel/internal/testenv"
)

// Pair sets a state folder up for so many Easel processes at once, and returns the pairing code.
func Pair(t testing.TB, state string, processes int) string {
	t.Helper()
	code, err := bridge.Pair(state, testenv.Ports(t, processes), false)
	if err != nil {
		t.Fatal(err)
	}
	return code
}
