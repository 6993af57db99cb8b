// Package server offers the tools over the Model Context Protocol.
package server

import (
	"context"
	"log/slog"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/job"
)

const instructions = `Easel edits images in layers on the user's machine.
Start with document_open or document_create (on the built-in canvas, or in GIMP with host: gimp), edit, look with preview (or preview: true on any edit), then document_export for a flat image or document_save to keep the layers. The file that was opened is never changed.
Units: pixels from the top left, degrees clockwise, opacity 0-100, tones 0-255, colours as sRGB hex or CSS names.
Documents (doc1) and layers (doc1.2) have stable handles; a layer's unique name works too. A new layer becomes the selected one, which tools use when layer is left out.
A call is one undo step, and one that fails changes nothing. Use batch to make several steps one, and to save round trips.
A selection limits adjust, filter and paint until you select none.
Paths must lie in the workspace, which status shows; relative paths start there.
Read the notes in a result. An error has a code, a message and a hint that says what to do next.`

// New returns a server for the dispatcher's tools. A call that takes longer than patience answers with a job.
func New(dispatcher *command.Dispatcher, version string, patience time.Duration) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "easel", Title: "Easel", Version: version}, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	handle := func(ctx context.Context, request *mcp.CallToolRequest) *mcp.CallToolResult {
		return answer(dispatcher.Execute(ctx, command.Request{
			Tool: request.Params.Name, Arguments: request.Params.Arguments, Patience: patience, Watch: progressOf(ctx, request),
		}))
	}
	for _, tool := range dispatcher.Tools() {
		server.AddTool(describe(tool), func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return handle(ctx, request), nil
		})
	}
	// The SDK would answer an unknown name with a protocol error, which a model never sees and so cannot correct.
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if call, ok := request.(*mcp.CallToolRequest); ok && call.Params != nil {
				if _, err := dispatcher.Find(call.Params.Name); err != nil {
					return handle(ctx, call), nil
				}
			}
			return next(ctx, method, request)
		}
	})
	return server
}

// describe annotates a tool with the worst that it can do.
func describe(tool *command.Tool) *mcp.Tool {
	return &mcp.Tool{
		Name: tool.Name, Title: tool.Title, Description: tool.Description, InputSchema: tool.Schema(),
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint:    tool.Worst == config.Read,
			DestructiveHint: new(tool.Worst == config.Destructive || tool.Irreversible),
			OpenWorldHint:   new(false),
		},
	}
}

// answer never sets structured content: given that, some clients drop the pictures.
func answer(result command.Result, err error) *mcp.CallToolResult {
	if err != nil {
		result = command.Result{Value: err}
	}
	content := []mcp.Content{&mcp.TextContent{Text: string(command.JSON(result.Value))}}
	for _, image := range result.Images {
		content = append(content, &mcp.ImageContent{MIMEType: image.MediaType, Data: image.Data})
	}
	return &mcp.CallToolResult{Content: content, IsError: err != nil}
}

// progressOf returns nil if the client did not ask for progress.
func progressOf(ctx context.Context, request *mcp.CallToolRequest) func(job.Progress) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	return func(p job.Progress) {
		params := &mcp.ProgressNotificationParams{ProgressToken: token, Progress: p.Percent, Total: 100, Message: p.Message}
		if err := request.Session.NotifyProgress(ctx, params); err != nil {
			slog.Debug("progress was not delivered", "error", err)
		}
	}
}
