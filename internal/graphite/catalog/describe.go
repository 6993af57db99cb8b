package catalog

import (
	"math"

	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
)

// Details is a node as a caller is shown it.
type Details struct {
	Type        string         `json:"type"`
	Identifier  string         `json:"identifier"`
	Name        string         `json:"name"`
	Category    string         `json:"category,omitempty"`
	Description string         `json:"description"`
	Inputs      []InputDetails `json:"inputs"`
	Outputs     []Type         `json:"outputs"`
	Reads       string         `json:"reads_context,omitempty"`
	Reaches     string         `json:"refused_for_reaching,omitempty"`
}

// InputDetails is an input as a caller is shown it. Its default is in the compact form.
type InputDetails struct {
	Name        string   `json:"name"`
	Types       []Type   `json:"types"`
	Default     any      `json:"default,omitempty"`
	Values      []string `json:"values,omitempty"`
	Range       string   `json:"range,omitempty"`
	UsualRange  string   `json:"usual_range,omitempty"`
	Unit        string   `json:"unit,omitempty"`
	EngineGives string   `json:"scope,omitempty"`
	EditorOnly  bool     `json:"editor_only,omitempty"`
}

// Describe returns the node's details, with the inputs in the order that documents keep them.
func (n *Node) Describe() Details {
	inputs := make([]InputDetails, len(n.Inputs))
	for i, in := range n.Inputs {
		inputs[i] = InputDetails{in.Name, in.Types(), plain(in.Default.Data), Members(in.Default.Tag), in.Hard.String(), in.Soft.String(), in.Unit, in.Scope, in.EditorOnly()}
	}
	return Details{n.Type, n.ID, n.Name, n.Category, n.Description, inputs, n.Outputs(), n.Extract, n.Reaches}
}

func plain(data any) any {
	switch data := data.(type) {
	case document.Color:
		level := func(light float32) uint8 { return uint8(math.Round(255 * pixel.EncodeSRGB(float64(light)))) }
		return host.Color{level(data.R), level(data.G), level(data.B), uint8(255 * data.A)}
	case *document.Ramp:
		if len(data.Colors) == 0 {
			return nil
		}
		stops := make([]any, len(data.Colors))
		for i, color := range data.Colors {
			stops[i] = plain(color)
		}
		return map[string]any{"stops": stops, "space": data.Space}
	case document.Type, document.Opaque, *document.Modification:
		return nil
	}
	return data
}
