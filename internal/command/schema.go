package command

import (
	"bytes"
	"encoding/json"
)

// Schema is the part of JSON Schema that every MCP client accepts: one type to a value, no references and no
// combinators. Ranges and defaults are in the descriptions, since some clients strip the keywords for them.
type Schema struct {
	Type                 jsonType   `json:"type"`
	Description          string     `json:"description,omitempty"`
	Enum                 []string   `json:"enum,omitempty"`
	Items                *Schema    `json:"items,omitempty"`
	MinItems             int        `json:"minItems,omitempty"`
	MaxItems             int        `json:"maxItems,omitempty"`
	Properties           properties `json:"properties,omitzero"`
	Required             []string   `json:"required,omitempty"`
	AdditionalProperties *bool      `json:"additionalProperties,omitempty"`
}

// Schema describes the tool's arguments.
func (t *Tool) Schema() *Schema {
	schema := t.args.schema()
	schema.AdditionalProperties = new(false)
	return schema
}

func (s *shape) schema() *Schema {
	schema := &Schema{Type: s.json, Enum: s.choices, MinItems: s.length, MaxItems: s.length}
	switch {
	case s.json == arrayType:
		schema.Items = s.items.schema()
	case s.json == objectType && s.goType != argumentsType:
		schema.Properties = append(properties{}, s.params...)
		for _, p := range s.params {
			if p.required && p.appliesTo == nil {
				schema.Required = append(schema.Required, p.name)
			}
		}
	}
	return schema
}

// properties marshal in the order of declaration, which puts the main arguments first.
type properties []*param

func (ps properties) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(ps))
	for i, p := range ps {
		schema := p.schema()
		schema.Description = p.description()
		object, err := json.Marshal(map[string]*Schema{p.name: schema})
		if err != nil {
			return nil, err
		}
		members[i] = object[1 : len(object)-1]
	}
	return []byte("{" + string(bytes.Join(members, []byte(","))) + "}"), nil
}
