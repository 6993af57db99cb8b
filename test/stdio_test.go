package test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
)

type message struct {
	JSONRPC string
	ID      any
	Result  *struct{ IsError bool }
	Error   *struct{ Code int }
}

// converse writes lines to easel with no client between, and reads one reply to each. It requires that nothing else
// appears on stdout.
func (u *user) converse(lines ...string) (replies []message, log string) {
	u.t.Helper()
	var stderr bytes.Buffer
	cmd := u.command(binary, "--log-level", "debug")
	cmd.Stderr = &stderr
	stdin, errIn := cmd.StdinPipe()
	pipe, errOut := cmd.StdoutPipe()
	check(u.t, errors.Join(errIn, errOut, cmd.Start()))
	stdout := bufio.NewReader(pipe)
	exchange := func(line string) message {
		_, errWrite := fmt.Fprintln(stdin, line)
		text, errRead := stdout.ReadString('\n')
		check(u.t, errors.Join(errWrite, errRead))
		reply := parse[message](u.t, text)
		if reply.JSONRPC != "2.0" || (reply.Result == nil) == (reply.Error == nil) {
			u.t.Fatalf("%.200s is not a JSON-RPC reply", text)
		}
		return reply
	}
	exchange(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`)
	fmt.Fprintln(stdin, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	for _, line := range lines {
		replies = append(replies, exchange(line))
	}
	check(u.t, stdin.Close())
	rest, err := io.ReadAll(stdout)
	if err = errors.Join(err, cmd.Wait()); err != nil || len(rest) > 0 {
		u.t.Fatalf("at the end: error %v, stdout %q", err, rest)
	}
	return replies, stderr.String()
}

func request(id int, tool, args string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, args)
}

func TestStdoutIsProtocolAndStderrTiesEachCallsLinesTogether(t *testing.T) {
	t.Parallel()
	replies, log := newUser(t).converse(
		request(1, "document_create", `{"width": 200, "height": 100}`),
		request(2, "text", `{"text": "Hello", "preview": true}`),
		request(3, "text", `{"text": "Hello", "font": "No Such Font"}`),
		request(4, "document_export", `{}`),
	)
	for i, reply := range replies {
		if reply.ID != float64(i+1) || reply.Result == nil || reply.Result.IsError != (i == 2) {
			t.Errorf("reply %d is %+v", i+1, reply)
		}
	}
	events := map[string]int{}
	for _, match := range regexp.MustCompile(`level=DEBUG .* call=(\w+) tool=\w+`).FindAllStringSubmatch(log, -1) {
		events[match[1]]++
	}
	if len(events) != len(replies) {
		t.Errorf("want an id for each of %d calls in\n%s", len(replies), log)
	}
	for id, count := range events {
		if count < 2 {
			t.Errorf("want the start and the end of call %s in\n%s", id, log)
		}
	}
}

func TestGarbageOnStdinDoesNotEndTheConnection(t *testing.T) {
	t.Parallel()
	const parseError, invalidRequest = -32700, -32600
	for _, c := range []struct {
		line string
		code int
	}{
		{"hello", parseError},
		{`{"jsonrpc":"2.0","id":7,"meth`, parseError},
		{"\x00\xff\xfe", parseError},
		{"42", invalidRequest},
		{"null", invalidRequest},
		{"[]", invalidRequest},
		{`{"hello":"world"}`, invalidRequest},
		{`"` + strings.Repeat("long", 5<<20) + `"`, invalidRequest},
	} {
		// Blank lines, a byte-order mark and CRLF are harmless.
		replies, _ := newUser(t).converse(c.line, "\r\n\n\ufeff"+request(1, "document_list", "{}")+"\r")
		if replies[0].Error == nil || replies[0].Error.Code != c.code {
			t.Errorf("%.40q: want error %d, got %+v", c.line, c.code, replies[0].Error)
		}
		if replies[1].Result == nil || replies[1].Result.IsError {
			t.Errorf("%.40q: the next call got %+v", c.line, replies[1])
		}
	}
}
