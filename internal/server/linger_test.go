package server

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyARequestThatCanBeAnsweredHoldsUpTheEnd(t *testing.T) {
	for method, want := range map[string]time.Duration{"tools/call": lingerTime, "subscriptions/listen": 0} {
		synctest.Test(t, func(t *testing.T) {
			line := `{"jsonrpc": "2.0", "id": 1, "method": "` + method + `"}`
			connection, err := Stdio(strings.NewReader(line), io.Discard).Connect(t.Context())
			start := time.Now()
			for err == nil {
				_, err = connection.Read(t.Context())
			}
			if got := time.Since(start); got != want {
				t.Errorf("after %s, the input ended in %v with %v", method, got, err)
			}
		})
	}
}
