// Package edit is the edit toolset: one vocabulary for layered documents, composed from the few operations that
// every host has.
package edit

import (
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/event"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/typeset"
	"github.com/easel/easel/internal/vision"
	"github.com/easel/easel/internal/workspace"
)

// Editor holds what the tools share.
type Editor struct {
	// Hosts start with the one that is used when a call names none.
	Hosts     []host.Host
	Workspace *workspace.Workspace
	Fonts     *typeset.Library
	Limits    config.Limits
	Events    *event.Log
	Vision    *vision.Finder
}

// Tools declares the toolset.
func (e *Editor) Tools() []*command.Tool {
	tools := []*command.Tool{
		e.documentList(), e.documentInfo(), e.documentOpen(), e.documentCreate(),
		e.documentResize(), e.documentCrop(), e.documentRotate(), e.documentSave(), e.documentExport(), e.documentClose(),
		e.preview(), e.history(),
		e.layerAdd(), e.layerDuplicate(), e.layerDelete(), e.layerMerge(), e.layerUpdate(), e.layerTransform(), e.layerStyle(),
		e.adjust(), e.filter(), e.text(), e.fontList(), e.selectPixels(), e.mask(), e.paint(), e.measure(),
	}
	for _, tool := range tools {
		tool.Toolset = "edit"
	}
	return tools
}

// Arguments that many tools embed.
type (
	onDocument struct {
		Document string `json:"document" doc:"Needed if you use several."`
	}
	editing struct {
		onDocument
		Preview bool `json:"preview" doc:"Also show it."`
	}
	someLayers struct {
		Layer  string   `json:"layer" doc:"Left out, the selected layers."`
		Layers []string `json:"layers" doc:"Several."`
	}
)

func (a editing) editingArgs() editing { return a }

func (a someLayers) layerRefs() []string {
	if a.Layer == "" {
		return a.Layers
	}
	return append([]string{a.Layer}, a.Layers...)
}

// editArgs are the arguments of a tool that changes a document.
type editArgs interface {
	editingArgs() editing
	// layerRefs are the layers named, whose handles can stand in for the document's.
	layerRefs() []string
}

// defineEdit declares a tool that changes a document. run returns the layers that the result is about, which are
// then read back from the host.
func defineEdit[A editArgs](e *Editor, info command.Info, run func(*target, A) ([]host.LayerID, error)) *command.Tool {
	info.Level = config.Edit
	return command.Define(info, func(call *command.Call, args A) (any, error) {
		t, err := e.target(call, args.editingArgs().Document, args.layerRefs()...)
		if err != nil {
			return nil, err
		}
		layers, err := run(t, args)
		if err != nil {
			return nil, err
		}
		return t.result(layers, args.editingArgs().Preview)
	})
}

// noLayers is embedded in the arguments of an edit that names no layer.
type noLayers struct{}

func (noLayers) layerRefs() []string { return nil }
