package server

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

func FuzzLines(f *testing.F) {
	f.Add("\ufeff" + `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "status"}}` + "\r\n\n[1]\nnot \"JSON\"\n{}")
	f.Fuzz(func(t *testing.T, input string) {
		var forwarded, replies bytes.Buffer
		if err := sift(bufio.NewReader(strings.NewReader(input)), &forwarded, &replies); !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
		for line := range bytes.Lines(forwarded.Bytes()) {
			if _, err := jsonrpc.DecodeMessage(line); err != nil {
				t.Errorf("%q would end the connection: %v", line, err)
			}
		}
		for line := range bytes.Lines(replies.Bytes()) {
			if !json.Valid(line) {
				t.Errorf("the reply %q is not JSON", line)
			}
		}
	})
}
