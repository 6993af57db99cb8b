package server

import (
	"context"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/easel/easel/internal/command"
)

const sceneReview = `Review the health of an OpenToonz scene, and change nothing. Call toonz_inspect and then toonz_validate, each with the arguments %s.
Tell me whether it will open and render. List what is missing, damaged or outside the workspace, with the likely matches and usable backups that were found.
If toonz_collect could repair a copy, say what it would relink, and wait for my answer.`

func addPrompts(server *mcp.Server, dispatcher *command.Dispatcher) {
	if _, err := dispatcher.Find("toonz_validate"); err != nil {
		return
	}
	server.AddPrompt(&mcp.Prompt{
		Name: "review-scene-health", Title: "Review an OpenToonz scene", Description: "Find out whether a scene will open and render, and what it lacks.",
		Arguments: []*mcp.PromptArgument{{Name: "path", Description: "A scene in the workspace.", Required: true}},
	}, func(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		path := request.Params.Arguments["path"]
		if strings.TrimSpace(path) == "" {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "path is required: give a scene in the workspace"}
		}
		text := fmt.Sprintf(sceneReview, command.JSON(command.Arguments{"path": path}))
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}}}, nil
	})
}
