package testenv

import (
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"testing"
)

// Ports returns free TCP ports on loopback, in order, that stay the test's own even while nothing listens on them.
// They lie below those that systems hand out for port 0, and the UDP port of the same number keeps other tests away.
func Ports(t testing.TB, count int) (ports []int) {
	t.Helper()
	const lowest, choices = 20000, 8000
	for _, offset := range rand.Perm(choices) {
		address := fmt.Sprint("127.0.0.1:", lowest+offset)
		claim, err := net.ListenPacket("udp4", address)
		if err != nil {
			continue
		}
		t.Cleanup(func() { claim.Close() })
		if listener, err := net.Listen("tcp4", address); err == nil {
			listener.Close()
			ports = append(ports, lowest+offset)
		}
		if len(ports) == count {
			slices.Sort(ports)
			return ports
		}
	}
	t.Fatalf("there are no %d free ports", count)
	return nil
}
