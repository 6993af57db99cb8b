package test

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// site is an Easel that serves HTTP and the live page.
type site struct {
	t                testing.TB
	mcp, page, token string
}

func (u *user) serveHTTP() site {
	cmd := u.command(binary, "serve", "--http", "0", "--view")
	log, err := cmd.StderrPipe()
	check(u.t, err)
	check(u.t, cmd.Start())
	u.t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	lines := bufio.NewReader(log)
	first, _ := lines.ReadString('\n')
	second, _ := lines.ReadString('\n')
	found := regexp.MustCompile(`page is at (\S+)\nServing MCP at (\S+); .* is in (.+)\n`).FindStringSubmatch(first + second)
	if found == nil {
		u.t.Fatal(first, second)
	}
	return site{u.t, found[2], found[1], strings.TrimSpace(string(readFile(u.t, found[3])))}
}

func (s site) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+s.token)
	return http.DefaultTransport.RoundTrip(r)
}

type httpClient struct {
	*mcp.ClientSession
	t testing.TB
}

func (s site) connect(revision string, options *mcp.ClientOptions) httpClient {
	transport := &mcp.StreamableClientTransport{Endpoint: s.mcp, HTTPClient: &http.Client{Transport: s}}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, options).Connect(s.t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	check(s.t, err)
	s.t.Cleanup(func() { _ = session.Close() })
	return httpClient{session, s.t}
}

func (c httpClient) call(tool, args string) answer {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	check(c.t, err)
	return parse[answer](c.t, result.Content[0].(*mcp.TextContent).Text)
}

func TestHTTPInOldAndNewRevisions(t *testing.T) {
	t.Parallel()
	for _, revision := range []string{"2025-03-26", "2025-11-25", "2026-07-28"} {
		heard := make(chan string, 100)
		c := newUser(t).serveHTTP().connect(revision, &mcp.ClientOptions{
			ResourceUpdatedHandler: func(_ context.Context, r *mcp.ResourceUpdatedNotificationRequest) { heard <- r.Params.URI },
		})
		check(t, c.Subscribe(t.Context(), &mcp.SubscribeParams{URI: "easel://documents"}))
		// In the new revision, a subscription starts in its own time.
		await(t, "a notification in "+revision, func() bool {
			if made := c.call("document_create", `{"width": 7, "height": 5}`); made.Width != 7 {
				t.Fatal(made)
			}
			time.Sleep(100 * time.Millisecond)
			return len(heard) > 0
		})
	}
}

func TestASecondClientDoesNotDisturbTheFirst(t *testing.T) {
	t.Parallel()
	s := newUser(t).serveHTTP()
	first, second := s.connect("2025-11-25", nil), s.connect("2025-11-25", nil)
	mine, theirs := first.call("document_create", `{"width": 7, "height": 5}`), second.call("document_create", `{"width": 9, "height": 9}`)
	if first.call("layer_add", "{}").Document != mine.Document || second.call("layer_add", "{}").Document != theirs.Document {
		t.Error("an edit went to the other client's document")
	}
	first.call("document_close", `{"discard": true}`)
	if stray := first.call("layer_add", "{}"); stray.Code == "" {
		t.Error("with its own closed, the first client edited", stray.Document)
	}
}

func TestHTTPAnswersOnlyThisMachineWithTheToken(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	s := u.serveHTTP()
	bearer, pageToken := "Bearer "+s.token, filepath.Base(s.page)
	for _, c := range []struct {
		method, url, authorization, host, origin string
		status                                   int
	}{
		{"POST", s.mcp, bearer, "", "", http.StatusOK},
		{"POST", s.mcp + "/", bearer, "", "", http.StatusOK},
		{"POST", s.mcp, "", "", "", http.StatusUnauthorized},
		{"POST", s.mcp, "Bearer " + pageToken, "", "", http.StatusUnauthorized},
		{"POST", s.mcp, bearer, "rebound.test", "", http.StatusForbidden},
		{"POST", s.mcp, bearer, "", "http://localhost:1", http.StatusForbidden},
		{"POST", s.mcp, bearer, "", "null", http.StatusForbidden},
		{"GET", s.page + "documents", "", "", "", http.StatusOK},
		{"GET", s.page, "", "rebound.test", "", http.StatusForbidden},
		{"GET", strings.Replace(s.page, pageToken, "x", 1), "", "", "", http.StatusUnauthorized},
		{"POST", s.page + "documents", "", "", "", http.StatusMethodNotAllowed},
		{"GET", s.page + "render/1", "", "", "", http.StatusNotFound},
	} {
		r, err := http.NewRequestWithContext(t.Context(), c.method, c.url, strings.NewReader(
			`{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}}`))
		check(t, err)
		r.Host = c.host
		r.Header = http.Header{"Authorization": {c.authorization}, "Origin": {c.origin}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		response, err := http.DefaultClient.Do(r)
		check(t, err)
		if body, _ := io.ReadAll(response.Body); response.Body.Close() != nil || response.StatusCode != c.status {
			t.Errorf("%+v: %d %s", c, response.StatusCode, body)
		}
	}
	if o := u.easel("serve", "--http", "0.0.0.0:0"); o.status != 1 || !strings.Contains(o.stderr, "loopback") {
		t.Error(o)
	}
}
