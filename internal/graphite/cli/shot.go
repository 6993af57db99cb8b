package cli

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/document"
)

// AnimationTime is the one node through which a document moves.
const AnimationTime = "graphene_core::animation::AnimationTimeNode"

const quantizeTime = "graphene_core::animation::QuantizeAnimationTimeNode"

// shot is one export. The engine draws a still only from the document's origin, at time zero and on nothing, so
// anything else is written into the document. So is the scale, since the engine's own option looks for noise in the
// wrong place on an artboard that is not at the origin. Its GIFs are of no use either: they round the frame rate, and
// have a palette for each frame.
type shot struct {
	View
	seconds  float64
	backdrop *document.Color
}

func (s shot) source(doc *document.Document, flat *document.Flat) ([]byte, error) {
	r := rewriter{corner: document.Vec2{s.X, s.Y}, scale: cmp.Or(s.Scale, 1), copies: map[moment]document.Input{}}
	if s.X == 0 && s.Y == 0 && r.scale == 1 && s.seconds == 0 && s.backdrop == nil && !slices.ContainsFunc(flat.Steps, usesDefaultFont) {
		return doc.Marshal()
	}
	export := r.copy(flat.Output, s.seconds)
	if !slices.ContainsFunc(flat.Steps, func(step *document.Step) bool { return step.Node.Proto == document.CreateArtboard }) {
		export = r.artboard(r.magnified(export), document.Vec2{-s.X * r.scale, -s.Y * r.scale}, s.View, document.Color{})
	}
	if s.backdrop != nil {
		nothing := document.Input{Value: document.Empty(document.List, document.GraphicType)}
		export = r.helper("Extend", r.artboard(nothing, document.Vec2{-2, -2}, s.View, *s.backdrop), export)
	}
	if r.err != nil {
		return nil, r.err
	}
	return (&document.Document{Network: &document.Network{Exports: []document.Input{export}, Nodes: r.nodes}}).Marshal()
}

// isEmptyResource finds the constant that means the default font. The engine fails on it, but takes no bytes from a
// node to mean the same.
func isEmptyResource(wire document.Wire) bool {
	if wire.Input == nil {
		return false
	}
	empty, ok := wire.Input.Value.Data.(document.Type)
	return ok && strings.HasSuffix(empty.Name, "::Resource")
}

func usesDefaultFont(step *document.Step) bool {
	return slices.ContainsFunc(step.Inputs, isEmptyResource)
}

// rewriter copies a document into one network, with its artboards moved and scaled and its clock stopped.
type rewriter struct {
	corner document.Vec2
	scale  float64
	nodes  []*document.Node
	copies map[moment]document.Input
	err    error
}

// moment is a step as it is at some time. Stop motion shows one step at several.
type moment struct {
	step    *document.Step
	seconds float64
}

func constant(tag string, data any) document.Input {
	return document.Input{Value: document.Value{Tag: tag, Data: data}}
}

func (r *rewriter) add(node *document.Node, inputs ...document.Input) document.Input {
	node.ID, node.Inputs = document.ID(len(r.nodes)+1), inputs
	if r.nodes = append(r.nodes, node); len(r.nodes) > 2*document.MaxNodes {
		r.err = fault.New(fault.LimitExceeded, "the document shows too many nodes at different times")
	}
	return document.Input{Kind: document.Link, Node: node.ID}
}

// helper adds a node of a type that the catalogue is known to have.
func (r *rewriter) helper(kind string, inputs ...document.Input) document.Input {
	definition, _ := catalog.Resolve(kind)
	return r.add(&document.Node{Proto: definition.ID, Extract: definition.Extract, Inject: definition.Inject}, inputs...)
}

// artboard does not clip, and is a little larger than the view.
func (r *rewriter) artboard(content document.Input, location document.Vec2, view View, background document.Color) document.Input {
	size := document.Vec2{float64(view.Width + 4), float64(view.Height + 4)}
	return r.helper("CreateArtboard", content, constant("DVec2", location), constant("DVec2", size), constant("Color", background), constant("Bool", false))
}

func (r *rewriter) magnified(content document.Input) document.Input {
	if r.scale == 1 {
		return content
	}
	none := constant("DVec2", document.Vec2{})
	return r.helper("Transform", r.helper("IntoGroup", content), none, constant("F64", 0.0), constant("DVec2", document.Vec2{r.scale, r.scale}), none)
}

// inPixels measures a point from an origin.
func (r *rewriter) inPixels(point document.Input, origin document.Vec2) document.Input {
	return r.helper("Multiply", r.helper("Subtract", point, constant("DVec2", origin)), constant("DVec2", document.Vec2{r.scale, r.scale}))
}

func (r *rewriter) copy(wire document.Wire, seconds float64) document.Input {
	if isEmptyResource(wire) {
		return r.helper("StringToBytes", constant("String", ""))
	}
	if wire.Step == nil {
		return *wire.Input
	}
	key := moment{wire.Step, seconds}
	if _, done := r.copies[key]; !done && r.err == nil {
		r.copies[key] = r.copyStep(wire.Step, seconds)
	}
	return r.copies[key]
}

func (r *rewriter) copyStep(step *document.Step, seconds float64) document.Input {
	if step.Node.Proto == quantizeTime && len(step.Inputs) > 0 && seconds != 0 {
		return r.copy(step.Inputs[0], r.quantized(step, seconds))
	}
	inputs := make([]document.Input, len(step.Inputs))
	for i, wire := range step.Inputs {
		inputs[i] = r.copy(wire, seconds)
	}
	switch step.Node.Proto {
	case AnimationTime:
		rate := constant("F64", 1.0)
		if len(inputs) > 1 {
			rate = inputs[1]
		}
		return r.helper("Multiply", constant("F64", seconds), rate)
	case document.CreateArtboard:
		if len(inputs) > 2 {
			inputs[0], inputs[1], inputs[2] = r.magnified(inputs[0]), r.inPixels(inputs[1], r.corner), r.inPixels(inputs[2], document.Vec2{})
		}
	}
	return r.add(new(*step.Node), inputs...)
}

func (r *rewriter) quantized(step *document.Step, seconds float64) float64 {
	quantum := 1.0
	if len(step.Inputs) > 1 {
		given := step.Inputs[1].Input
		if given == nil {
			r.err = fault.New(fault.Unsupported, "the quantum of %s comes from a node, so %s cannot be set to a time", step.Place, name).
				WithHint("Give the quantum as a number.")
			return seconds
		}
		quantum, _ = given.Value.Number()
	}
	if quantum == 0 {
		return seconds
	}
	return math.Round(seconds*(1/quantum)) / (1 / quantum)
}
