package test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// server is a running easel serve, with the Go SDK's client connected to it.
type server struct {
	*user
	cmd      *exec.Cmd
	stdin    io.WriteCloser
	stdout   io.Closer
	stderr   bytes.Buffer
	session  *mcp.ClientSession
	progress chan *mcp.ProgressNotificationParams
}

func (u *user) serve(flags ...string) *server {
	u.t.Helper()
	return u.serveWith(u.command(binary, append([]string{"serve"}, flags...)...))
}

func (u *user) serveWith(cmd *exec.Cmd) *server {
	u.t.Helper()
	s := &server{user: u, cmd: cmd, progress: make(chan *mcp.ProgressNotificationParams, 1000)}
	s.cmd.Stderr = &s.stderr
	stdin, errIn := s.cmd.StdinPipe()
	stdout, errOut := s.cmd.StdoutPipe()
	check(u.t, errors.Join(errIn, errOut, s.cmd.Start()))
	// The test's context has killed it by then.
	u.t.Cleanup(func() { _ = s.cmd.Wait() })
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, request *mcp.ProgressNotificationClientRequest) { s.progress <- request.Params },
	})
	session, err := client.Connect(u.t.Context(), &mcp.IOTransport{Reader: stdout, Writer: stdin}, nil)
	check(u.t, err)
	s.stdin, s.stdout, s.session = stdin, stdout, session
	return s
}

// try may be used from any goroutine. Its error is the connection's, or the JSON of the tool's.
func (s *server) try(ctx context.Context, tool, args string) (a answer, err error) {
	params := &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)}
	params.SetProgressToken(tool)
	result, err := s.session.CallTool(ctx, params)
	if err != nil {
		return a, err
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if err = json.Unmarshal([]byte(text), &a); result.IsError {
		err = errors.New(text)
	}
	return a, err
}

func (s *server) call(tool, args string) answer {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	a, err := s.try(ctx, tool, args)
	if err != nil {
		s.t.Fatalf("%s %.200s: %v", tool, args, err)
	}
	return a
}

// awaitExit requires the server to end by itself, and to report success.
func (s *server) awaitExit() {
	s.t.Helper()
	defer time.AfterFunc(patience, func() { _ = s.cmd.Process.Kill() }).Stop()
	if err := s.cmd.Wait(); err != nil {
		s.t.Fatalf("easel serve: %v\n%s", err, &s.stderr)
	}
}

func (s *server) stop() {
	s.t.Helper()
	check(s.t, s.stdin.Close())
	s.awaitExit()
}
