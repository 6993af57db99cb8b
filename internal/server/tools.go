package server

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/job"
)

// tools keeps a server's tools the same as the dispatcher's, to which extensions add theirs.
type tools struct {
	Options
	server *mcp.Server
	listed []*command.Tool
	// clients has a *command.Client for each session that has made a call.
	clients sync.Map
}

func (ts *tools) offer(ctx context.Context) {
	// The SDK would answer an unknown name with a protocol error, which a model never sees and so cannot correct.
	ts.server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if call, ok := request.(*mcp.CallToolRequest); ok && call.Params != nil {
				if _, err := ts.Dispatcher.Find(call.Params.Name); err != nil {
					return ts.handle(ctx, call)
				}
			}
			return next(ctx, method, request)
		}
	})
	happened := ts.update()
	go func() {
		for {
			select {
			case <-happened:
				happened = ts.update()
			case <-ctx.Done():
				return
			}
		}
	}()
}

// update returns a channel that closes when it is worth looking again.
func (ts *tools) update() <-chan struct{} {
	happened := ts.Events.Next()
	current := ts.Dispatcher.Tools()
	for _, tool := range ts.listed {
		if !slices.Contains(current, tool) {
			ts.server.RemoveTools(tool.Name)
		}
	}
	for _, tool := range current {
		if !slices.Contains(ts.listed, tool) {
			ts.server.AddTool(describe(tool), ts.handle)
		}
	}
	ts.listed = current
	return happened
}

func (ts *tools) handle(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	client, known := ts.clients.LoadOrStore(request.Session, new(command.Client))
	if !known {
		go func() {
			_ = request.Session.Wait() // However it ends.
			ts.clients.Delete(request.Session)
		}()
	}
	return answer(ts.Dispatcher.Execute(command.WithClient(ctx, client.(*command.Client)), command.Request{
		Tool: request.Params.Name, Arguments: request.Params.Arguments, Patience: ts.Patience, Watch: progressOf(ctx, request),
	})), nil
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
