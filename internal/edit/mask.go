package edit

import (
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
)

func (e *Editor) mask() *command.Tool {
	type args struct {
		Action string          `json:"action" selects:"true" required:"true" enum:"create,enable,disable" doc:"A disabled mask is kept, but hides nothing."`
		From   host.MaskSource `json:"from" for:"create" enum:"selection,white,black" doc:"White shows and black hides. Left out, the selection if there is one, else white."`
		oneLayer
		editing
	}
	return defineEdit(e, command.Info{
		Name: "mask", Title: "Mask a layer",
		Description: "Give a layer, group or adjustment a mask, or switch its mask on or off. A mask is never replaced. " +
			"The selection stays as it is.",
	}, func(t *target, a args) ([]host.LayerID, error) {
		if a.Action == "create" {
			return t.createMask(a.Layer, a.From)
		}
		layer, err := t.maskedLayer(a.Layer)
		if err != nil {
			return nil, err
		}
		return t.applyTo(handles(layer), host.EnableMask{Layer: layer.ID, Enabled: a.Action == "enable"})
	})
}

func (t *target) createMask(ref string, from host.MaskSource) ([]host.LayerID, error) {
	layer, err := t.layer(ref)
	switch {
	case err != nil:
		return nil, err
	case layer.Mask != nil:
		return nil, fault.New(fault.MaskExists, "%s already has a mask", describe(layer))
	case from == host.FromSelection && t.doc.Selection == nil:
		return nil, fault.New(fault.InvalidState, "nothing is selected").WithHint("Call select first, or make the mask from white or black.")
	case from == "" && t.doc.Selection == nil:
		from = host.FromWhite
	case from == "":
		from = host.FromSelection
	}
	return t.applyTo(handles(layer), host.AddMask{Layer: layer.ID, From: from})
}

func (t *target) maskedLayer(ref string) (*host.Layer, error) {
	layer, err := t.layer(ref)
	if err == nil && layer.Mask == nil {
		return nil, fault.New(fault.InvalidState, "%s has no mask", describe(layer)).WithHint("Make one with mask, action create.")
	}
	return layer, err
}
