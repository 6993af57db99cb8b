package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/proc"
)

// client is a connection to a server of its own. An interruption takes effect only between calls: the server must
// live on to close the document, and an abandoned document_open could leave one whose handle nobody knows.
type client struct {
	server  *proc.Process
	session *mcp.ClientSession
	// document is named in every call after the one that opened it, since the user may have others open.
	document string
}

// result is what the demo reads of any tool's answer.
type result struct {
	Document string   `json:"document"`
	Path     string   `json:"path"`
	SHA256   string   `json:"sha256"`
	Notes    []string `json:"notes"`
}

func (d Demo) connect(ctx context.Context, workspaces []string) (*client, error) {
	ctx = context.WithoutCancel(ctx)
	// Unlike an agent's client, this one has no time-out that would call for jobs.
	arguments := slices.Concat([]string{"serve"}, d.Flags, []string{"--job-after=24h"})
	for _, dir := range workspaces {
		arguments = append(arguments, "--workspace="+dir)
	}
	server, err := proc.Start(ctx, proc.Command{Path: d.Program, Args: arguments})
	if err != nil {
		return nil, err
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "easel-demo", Version: d.Version}, nil).
		Connect(ctx, &mcp.IOTransport{Reader: server.Stdout, Writer: server.Stdin}, nil)
	if err != nil {
		server.Stop()
		return nil, fault.New(fault.ProgramFailed, "easel serve did not answer (%w): %s", err, server.Stderr())
	}
	return &client{server: server, session: session}, nil
}

func (c *client) call(ctx context.Context, tool string, arguments args) (result result, err error) {
	if err := ctx.Err(); err != nil {
		return result, err
	}
	if c.document != "" {
		arguments["document"] = c.document
	}
	answer, err := c.session.CallTool(context.WithoutCancel(ctx), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return result, fault.New(fault.ProgramFailed, "easel serve did not answer %s: %w", tool, err)
	}
	text := []byte(answer.Content[0].(*mcp.TextContent).Text)
	if answer.IsError {
		failure := new(fault.Error)
		return result, cmp.Or(json.Unmarshal(text, failure), error(failure))
	}
	err = json.Unmarshal(text, &result)
	c.document = cmp.Or(c.document, result.Document)
	return result, err
}

// close discards the document and ends the server.
func (c *client) close(ctx context.Context, log io.Writer) (err error) {
	if c.document != "" {
		_, err = c.call(context.WithoutCancel(ctx), "document_close", args{"discard": true})
	}
	_ = c.session.Close() // Stop ends the server whatever state the pipes are in.
	c.server.Stop()
	if text := c.server.Stderr(); text != "" {
		fmt.Fprintln(log, text)
	}
	return err
}
