package server

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/yosida95/uritemplate/v3"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
)

// A resource is what some tools answer, so it is under the same levels and confinement as they are.
type resource struct {
	// uri may have one variable, which is given to the tools as argument.
	uri, argument     string
	name, description string
	sources           []source
}

// source is a tool, and the members of its answer to keep. None means all.
type source struct {
	tool    string
	members []string
}

var catalogue = []resource{
	{uri: "easel://status", name: "status", description: "What Easel can do here.", sources: []source{{tool: "status"}}},
	{uri: "easel://documents", name: "documents", description: "The open documents.", sources: []source{{tool: "document_list"}}},
	{
		uri: "easel://document/{id}", argument: "document", name: "document", description: "A document, its layers and its latest steps.",
		// The steps show an edit that changed nothing but pixels.
		sources: []source{{tool: "document_info"}, {"history", []string{"undo", "undo_count"}}},
	},
	{
		uri: "easel://document/{id}/layers", argument: "document", name: "layers", description: "A document's layers, top first.",
		sources: []source{{"document_info", []string{"document", "layers", "total", "next_offset"}}},
	},
	{
		uri: "easel://document/{id}/selection", argument: "document", name: "selection", description: "A selection's bounds, and the saved ones.",
		sources: []source{{"document_info", []string{"document", "selection", "channels"}}},
	},
	{
		uri: "easel://document/{id}/history", argument: "document", name: "history", description: "A document's undo steps and checkpoints.",
		sources: []source{{"history", []string{"document", "undo", "undo_count", "redo", "redo_count", "checkpoints"}}},
	},
	{
		uri: "easel://extensions", name: "extensions", description: "The extensions, their tools and their faults.",
		sources: []source{{"status", []string{"extensions"}}},
	},
	{
		uri: "easel://toonz/manifest", name: "toonz-manifest", description: "The OpenToonz projects, scenes and levels in the workspace, counted.",
		sources: []source{{tool: "toonz_list"}},
	},
	{
		uri: "easel://toonz/scene/{+path}", argument: "path", name: "toonz-scene", description: "An OpenToonz scene's camera, frames, levels and columns.",
		sources: []source{{tool: "toonz_inspect"}},
	},
}

// resources are those of the catalogue whose tools are enabled.
type resources struct {
	dispatcher *command.Dispatcher
	offered    []resource
}

func newResources(dispatcher *command.Dispatcher) resources {
	return resources{dispatcher, slices.DeleteFunc(slices.Clone(catalogue), func(r resource) bool {
		_, err := dispatcher.Find(r.sources[0].tool)
		return err != nil
	})}
}

func (rs resources) addTo(server *mcp.Server) {
	const mediaType = "application/json"
	handle := func(ctx context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		text, err := rs.read(ctx, request.Params.URI)
		if err != nil {
			return nil, protocolError(request.Params.URI, err)
		}
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: string(text)}}}, nil
	}
	for _, r := range rs.offered {
		if r.argument == "" {
			server.AddResource(&mcp.Resource{URI: r.uri, Name: r.name, Description: r.description, MIMEType: mediaType}, handle)
		} else {
			server.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: r.uri, Name: r.name, Description: r.description, MIMEType: mediaType}, handle)
		}
	}
}

// find returns the resource at a URI, and the arguments for its tools.
func (rs resources) find(uri string) (resource, command.Arguments, error) {
	var known []string
	for _, r := range rs.offered {
		template := uritemplate.MustNew(r.uri)
		if values := template.Match(uri); values != nil {
			args := command.Arguments{}
			for _, variable := range template.Varnames() {
				args[r.argument] = values.Get(variable).String()
			}
			return r, args, nil
		}
		known = append(known, r.uri)
	}
	return resource{}, nil, fault.New(fault.NotFound, "there is no resource %q", uri).WithHint("The resources are: %s.", strings.Join(known, ", "))
}

func (rs resources) read(ctx context.Context, uri string) ([]byte, error) {
	r, args, err := rs.find(uri)
	if err != nil {
		return nil, err
	}
	content := map[string]json.RawMessage{}
	for _, source := range r.sources {
		result, err := rs.dispatcher.Execute(ctx, command.Request{Tool: source.tool, Arguments: command.JSON(args), Peek: true})
		if err != nil {
			return nil, err
		}
		var members map[string]json.RawMessage
		if err := json.Unmarshal(command.JSON(result.Value), &members); err != nil {
			return nil, err
		}
		maps.DeleteFunc(members, func(name string, _ json.RawMessage) bool {
			return source.members != nil && !slices.Contains(source.members, name)
		})
		maps.Copy(content, members)
	}
	return command.JSON(content), nil
}

// protocolError carries Easel's own error as its data, since only a tool's result has a place for one.
func protocolError(uri string, err error) error {
	failure := fault.From(err)
	code := int64(jsonrpc.CodeInvalidParams)
	if failure.Code == fault.Internal || failure.Code == fault.IO {
		code = jsonrpc.CodeInternalError
	}
	return &jsonrpc.Error{Code: code, Message: failure.Message + ". " + failure.Hint, Data: command.JSON(map[string]any{"uri": uri, "error": failure})}
}

// complete offers the open documents for a template's id. It knows nothing else.
func (rs resources) complete(ctx context.Context, request *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	var listed struct{ Documents []struct{ Document string } }
	if request.Params.Argument.Name == "id" {
		text, _ := rs.read(ctx, "easel://documents")
		_ = json.Unmarshal(text, &listed) // With no list, there is nothing to offer.
	}
	result := &mcp.CompleteResult{}
	for _, open := range listed.Documents {
		const most = 100
		if strings.HasPrefix(open.Document, request.Params.Argument.Value) && len(result.Completion.Values) < most {
			result.Completion.Values = append(result.Completion.Values, open.Document)
		}
	}
	return result, nil
}
