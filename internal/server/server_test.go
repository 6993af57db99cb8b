package server_test

import (
	"bufio"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/server"
)

func newServer(t *testing.T, easel *apptest.Easel) *mcp.Server {
	return server.New(t.Context(), server.Options{Dispatcher: easel.Dispatcher, Events: easel.Events, Patience: time.Minute})
}

// serve returns the client's ends of a server's stdio.
func serve(t *testing.T, easel *apptest.Easel) (io.WriteCloser, io.ReadCloser) {
	in, requests := io.Pipe()
	replies, out := io.Pipe()
	s := newServer(t, easel)
	go func() { _ = s.Run(t.Context(), server.Stdio(in, out)) }()
	t.Cleanup(func() { _, _ = requests.Close(), replies.Close() })
	return requests, replies
}

func connect(t *testing.T) *mcp.ClientSession {
	requests, replies := serve(t, apptest.New(t))
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.IOTransport{Reader: replies, Writer: requests}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return session
}

func TestEveryClientAcceptsTheToolList(t *testing.T) {
	session := connect(t)
	list, err := session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if size := len(command.JSON(list)); len(list.Tools) > 64 || size > 64<<10 || len(session.InitializeResult().Instructions) > 2048 {
		t.Errorf("%d tools in %d bytes", len(list.Tools), size)
	}
	for _, tool := range list.Tools {
		if size := len(command.JSON(tool.InputSchema)); size >= 4000 || len(tool.Description) > 2048 || tool.Title == "" {
			t.Errorf("%s has %d bytes of schema, %d of description, and the title %q", tool.Name, size, len(tool.Description), tool.Title)
		}
		if !regexp.MustCompile(`^[a-z][a-z_]{0,31}$`).MatchString(tool.Name) || tool.OutputSchema != nil {
			t.Error(tool.Name)
		}
		if a := tool.Annotations; a.DestructiveHint == nil || a.OpenWorldHint == nil || a.ReadOnlyHint && *a.DestructiveHint {
			t.Errorf("%s: %+v", tool.Name, a)
		}
		checkSchema(t, tool.Name, tool.InputSchema)
	}
}

// selfEvident arguments may go without a description, to keep the list within its size.
var selfEvident = strings.Fields(`x y width height name path overwrite params args tool job template graph layer box set query category
	from to step frame frames loop keys camera rotate drawings background visible action`)

func checkSchema(t *testing.T, path string, value any) {
	schema, _ := value.(map[string]any)
	kind, single := schema["type"].(string)
	if !single {
		t.Errorf("%s does not have one type: %v", path, value)
	}
	for _, keyword := range []string{"$ref", "oneOf", "anyOf", "allOf"} {
		if schema[keyword] != nil {
			t.Errorf("%s uses %s", path, keyword)
		}
	}
	if kind == "array" {
		checkSchema(t, path+"[]", schema["items"])
	}
	properties, _ := schema["properties"].(map[string]any)
	for name, property := range properties {
		checkSchema(t, path+"."+name, property)
		if property := property.(map[string]any); property["description"] == nil && property["enum"] == nil && !slices.Contains(selfEvident, name) {
			t.Errorf("%s.%s has no description", path, name)
		}
	}
}

func TestAnswersAreOneJSONObjectAndThenPictures(t *testing.T) {
	session := connect(t)
	for _, c := range []struct {
		tool, args, key string
		failed          bool
		blocks          int
	}{
		{"document_create", `{"width": 8, "height": 8, "name": "<&>", "preview": true}`, "document", false, 2},
		{"document_crate", `{}`, "hint", true, 1},
		{"document_resize", `{"width": "wide"}`, "code", true, 1},
	} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: json.RawMessage(c.args)})
		if err != nil {
			t.Fatal(err)
		}
		text := result.Content[0].(*mcp.TextContent).Text
		var object map[string]any
		if err := json.Unmarshal([]byte(text), &object); err != nil || object[c.key] == nil || strings.Contains(text, `\u00`) {
			t.Errorf("%s: %s", c.tool, text)
		}
		if result.IsError != c.failed || len(result.Content) != c.blocks || result.StructuredContent != nil {
			t.Errorf("%s: %+v", c.tool, result)
		}
	}
}

func TestABadLineDoesNotEndTheConnection(t *testing.T) {
	requests, replies := serve(t, apptest.New(t))
	lines := bufio.NewReader(replies)
	for _, c := range []struct{ line, reply string }{
		{"Welcome to your shell!", `"code":-32700`},
		{`{"jsonrpc": "2.0", "id": 1, "method": "ping"`, `"code":-32700`},
		{`{"hello": "world"}`, `"code":-32600`},
		{`[]`, `"code":-32600`},
		{`"` + strings.Repeat("x", 17<<20) + `"`, "at most 16 MB"},
		{"\n\ufeff" + `{"jsonrpc": "2.0", "id": 7, "method": "ping"} ` + "\r", `"id":7,"result"`},
	} {
		go func() { _, _ = io.WriteString(requests, c.line+"\n") }()
		if reply, err := lines.ReadString('\n'); err != nil || !json.Valid([]byte(reply)) || !strings.Contains(reply, c.reply) {
			t.Fatalf("%.50q: got %q, %v", c.line, reply, err)
		}
	}
}

func TestLinesPipedInAreAnsweredBeforeTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var replies strings.Builder
		transport := server.Stdio(strings.NewReader(`{"jsonrpc": "2.0", "id": 7, "method": "ping"}`), &replies)
		if err := newServer(t, apptest.New(t)).Run(t.Context(), transport); err != nil || !strings.Contains(replies.String(), `"id":7,"result"`) {
			t.Fatal(replies.String(), err)
		}
	})
}
