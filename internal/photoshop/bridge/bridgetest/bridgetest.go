// Package bridgetest pairs a test's Easel on ports of its own, so that no test meets a real Photoshop or another Easel.
package bridgetest

import (
	"net"
	"slices"
	"testing"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/photoshop/bridge"
)

// Ports returns ports that the system has just found free.
func Ports(t testing.TB, count int) (ports config.Ports) {
	t.Helper()
	for range count {
		listener, err := net.Listen("tcp4", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	slices.Sort(ports)
	return ports
}

// Pair sets a state folder up for so many Easel processes at once, and returns the pairing code.
func Pair(t testing.TB, state string, processes int) string {
	t.Helper()
	code, err := bridge.Pair(state, Ports(t, processes), false)
	if err != nil {
		t.Fatal(err)
	}
	return code
}
