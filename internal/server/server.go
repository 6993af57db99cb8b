// Package server offers the tools, and resources and prompts made of them, over the Model Context Protocol.
package server

import (
	"context"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/event"
)

const instructions = `Easel does graphics work on the user's machine: layered image editing, procedural art (graphite_*) and OpenToonz animation (toonz_*).
Start with document_open or document_create (on the built-in canvas, or in an app with host: gimp or photoshop), edit, look with preview (or preview: true on any edit), then document_export for a flat image or document_save to keep the layers. The file that was opened is never changed.
Units: pixels from the top left, degrees clockwise, opacity 0-100, tones 0-255, colours as sRGB hex or CSS names.
Documents (doc1) and layers (doc1.2) have stable handles; a layer's unique name works too. Once you use a second document, pass document in every call. A new layer becomes the selected one, which tools use when layer is left out.
A call is one undo step, and one that fails changes nothing. Use batch to make several steps one, and to save round trips. Use workflow_run to do the same to many files.
A selection limits adjust, filter and paint until you select none.
You are the eyes: preview with grid: true gives positions for boxes, crops and spots. Boxes separate things with no vision model.
Vignette: a darkening adjust, then a mask dab at the centre with mode hide and a radius of half the diagonal. Frequency separation: two copies, gaussian_blur below, high_pass of the same radius above in linear_light with fill 50 (in GIMP, opacity 50). Background blur with no halo: separate_layers, apply the background's mask, blur it, show the source again.
Procedural art starts at graphite_templates, and OpenToonz at toonz_list. files_list with outputs: true shows what Easel has written.
Paths must lie in the workspace, which status shows; relative paths start there.
Read the notes in a result. An error has a code, a message and a hint that says what to do next.`

// Options say what a server offers.
type Options struct {
	Dispatcher *command.Dispatcher
	Events     *event.Log
	Version    string
	// Patience is how long a call may take before it answers with a job.
	Patience time.Duration
}

// New returns a server, which tells its clients of changes until ctx ends.
func New(ctx context.Context, o Options) *mcp.Server {
	subscribed := &subscriptions{resources: newResources(o.Dispatcher), events: o.Events, serving: ctx, watches: map[string]*watch{}}
	server := mcp.NewServer(&mcp.Implementation{Name: "easel", Title: "Easel", Version: o.Version}, &mcp.ServerOptions{
		Instructions:     instructions,
		Capabilities:     &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}, Resources: &mcp.ResourceCapabilities{}},
		SubscribeHandler: subscribed.subscribe, UnsubscribeHandler: subscribed.unsubscribe, CompletionHandler: subscribed.complete,
	})
	subscribed.server = server
	subscribed.addTo(server)
	addPrompts(server, o.Dispatcher)
	(&tools{Options: o, server: server}).offer(ctx)
	return server
}
