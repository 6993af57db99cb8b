package edit

import (
	"cmp"
	"image"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
)

type maskArgs struct {
	Action string          `json:"action" selects:"true" required:"true" enum:"create,enable,disable,gradient,dab,invert,apply,delete" doc:"A gradient shows the layer at start and hides it at end. apply makes the mask the layer's transparency."`
	From   host.MaskSource `json:"from" for:"create" enum:"selection,white,black" doc:"White shows and black hides. Left out, the selection if there is one, else white."`
	Mode   string          `json:"mode" for:"gradient,dab" enum:"reveal,hide,replace" doc:"reveal and hide only add to the mask. Left out, dabs reveal, and a gradient hides unless all is hidden."`
	course
	X        *float64 `json:"x" for:"dab" doc:"The centre of one dab."`
	Y        *float64 `json:"y" for:"dab"`
	Radius   float64  `json:"radius" for:"dab" range:"0.5,10000"`
	Strength float64  `json:"strength" for:"dab" range:"0,100" default:"100"`
	Hardness float64  `json:"hardness" for:"dab" range:"0,100" default:"50" doc:"Percent of the radius at full strength."`
	Dabs     []dab    `json:"dabs" for:"dab" doc:"What one leaves out is taken from above."`
	oneLayer
	editing
}

var (
	black = pixel.Color{A: 1}
	white = pixel.Color{R: 1, G: 1, B: 1, A: 1}
)

func (e *Editor) mask() *command.Tool {
	return defineEdit(e, command.Info{
		Name: "mask", Title: "Mask a layer",
		Description: "Give a layer, group or adjustment a mask, and paint, invert, switch, apply or delete it. gradient and dab " +
			"make the mask if there is none, and stay within the selection.",
	}, func(t *target, a maskArgs) ([]host.LayerID, error) {
		switch a.Action {
		case "create":
			return t.createMask(a.Layer, a.From)
		case "gradient", "dab":
			return t.paintMask(a)
		}
		layer, err := t.maskedLayer(a.Layer)
		if err != nil {
			return nil, err
		}
		switch a.Action {
		case "invert":
			t.noteIfDisabled(layer)
			return t.applyTo(handles(layer), host.InvertMask{Layer: layer.ID})
		case "delete":
			return t.applyTo(handles(layer), host.RemoveMask{Layer: layer.ID})
		case "apply":
			return t.applyMask(layer)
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

func (t *target) noteIfDisabled(layer *host.Layer) {
	if layer.Mask != nil && !layer.Mask.Enabled {
		t.note("The mask is disabled, so the change does not show until it is enabled.")
	}
}

func (t *target) applyMask(layer *host.Layer) ([]host.LayerID, error) {
	switch {
	case layer.Kind != host.PixelLayer:
		return nil, fault.New(fault.InvalidArgument, "%s is a %s layer, and a mask can be applied only to plain pixels", describe(layer), layer.Kind).
			WithHint("Keep the mask, or turn the layer into pixels with layer_merge.")
	case !layer.Mask.Enabled:
		return nil, fault.New(fault.InvalidState, "the mask of %s is disabled, and applying it would erase pixels that show now", describe(layer)).
			WithHint("Enable the mask first, or delete it.")
	}
	return t.applyTo(handles(layer), host.RemoveMask{Layer: layer.ID, Apply: true})
}

func (t *target) paintMask(a maskArgs) ([]host.LayerID, error) {
	layer, err := t.layer(a.Layer)
	if err != nil {
		return nil, err
	}
	if a.Mode == "" {
		if a.Mode, err = t.usualMode(a.Action, layer); err != nil {
			return nil, err
		}
	}
	src, bounds, err := t.maskStroke(a)
	if err != nil {
		return nil, err
	}
	patch, err := t.patch(src, bounds)
	if err == nil {
		err = t.checkSelected(shows(patch))
	}
	if err == nil {
		err = t.restoreRim(layer, patch)
	}
	if err != nil {
		return nil, err
	}
	var ops []host.Op
	if layer.Mask == nil {
		from := host.FromWhite
		if a.Mode == "reveal" {
			from = host.FromBlack
		}
		ops = append(ops, host.AddMask{Layer: layer.ID, From: from})
		t.note("The layer had no mask, so it was given a %s one first.", from)
	}
	t.noteIfDisabled(layer)
	about, err := t.applyTo(handles(layer), append(ops, host.PaintMask{Layer: layer.ID, Image: patch})...)
	if err == nil && !t.changed && a.Mode != "replace" {
		t.note("The mode was %s, and there was nothing left to %[1]s.", a.Mode)
	}
	return about, err
}

// usualMode keeps a gradient from wiping out work on a mask, and from doing nothing to one that is all black.
func (t *target) usualMode(action string, layer *host.Layer) (string, error) {
	if action == "dab" {
		return "reveal", nil
	}
	if layer.Mask == nil {
		return "hide", nil
	}
	mask, err := t.read(host.View{Subject: host.LayerMask, Layer: layer.ID, Region: t.reachable()})
	if err != nil || mask.Occupied().Empty() {
		return "reveal", err
	}
	return "hide", nil
}

func (t *target) maskStroke(a maskArgs) (pixel.Source, image.Rectangle, error) {
	var shown, hidden pixel.Color
	if a.Mode != "hide" {
		shown = white
	}
	if a.Mode != "reveal" {
		hidden = black
	}
	switch {
	case a.Action == "gradient":
		src, err := t.graded(a.course, shown, hidden)
		return src, t.doc.Bounds(), err
	case a.Mode == "replace":
		return nil, image.Rectangle{}, fault.New(fault.InvalidArgument, "dabs cannot replace a mask").WithHint("Use mode reveal or hide.")
	}
	return t.dabbed(dabbing{a.X, a.Y, a.Radius, a.Strength, a.Hardness, a.Dabs}, cmp.Or(shown, hidden))
}
