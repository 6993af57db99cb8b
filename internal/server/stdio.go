package server

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const maxMessage = 16 << 20

// Stdio returns the transport for one message to a line. A line that is not a message gets an error in reply, where
// the SDK alone would end the connection, and every call in flight with it.
func Stdio(in io.Reader, out io.Writer) mcp.Transport {
	messages, forward := io.Pipe()
	replies := &sharedWriter{w: out}
	go func() { forward.CloseWithError(sift(bufio.NewReader(in), forward, replies)) }()
	return &lingering{transport: &mcp.IOTransport{Reader: messages, Writer: replies, MaxLineLength: -1}}
}

func sift(lines *bufio.Reader, forward, replies io.Writer) error {
	for {
		line, err := readLine(lines)
		if err != nil {
			return err
		}
		if len(line) == 0 {
			continue
		}
		if code, problem := check(line); problem == nil {
			_, err = forward.Write(append(line, '\n'))
		} else {
			slog.Warn("a line of input is not an MCP message", "problem", problem)
			message, _ := json.Marshal(problem.Error())
			_, err = fmt.Fprintf(replies, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%s}}`+"\n", code, message)
		}
		if err != nil {
			return err
		}
	}
}

// readLine keeps no more of a line than is needed to see that it is too long.
func readLine(lines *bufio.Reader) ([]byte, error) {
	var line []byte
	for more := true; more; {
		part, isPrefix, err := lines.ReadLine()
		if err != nil {
			return nil, err
		}
		if more = isPrefix; len(line) <= maxMessage {
			line = append(line, part...)
		}
	}
	if len(line) > maxMessage {
		return line, nil
	}
	return bytes.Trim(line, " \t\r\ufeff"), nil
}

func check(line []byte) (code int, problem error) {
	switch {
	case len(line) > maxMessage:
		return jsonrpc.CodeInvalidRequest, fmt.Errorf("a message may have at most %d MB", maxMessage>>20)
	case !json.Valid(line):
		return jsonrpc.CodeParseError, errors.New("the line is not JSON; send one JSON-RPC message to a line")
	}
	_, problem = jsonrpc.DecodeMessage(line)
	return jsonrpc.CodeInvalidRequest, problem
}

// sharedWriter keeps the SDK's messages and sift's whole.
type sharedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (s *sharedWriter) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.w.Write(p)
}

func (s *sharedWriter) Close() error { return nil }
