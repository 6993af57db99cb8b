package command

import "context"

// Part is something that tools depend on, such as an engine, a program or a model, as status reports it.
type Part struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Available bool   `json:"available"`
	Detail    string `json:"detail"`
	// Hint says how to make it available.
	Hint   string `json:"hint,omitempty"`
	Params Params `json:"params,omitempty"`
}

// Probe finds out about some parts. It is quick, and changes nothing.
type Probe func(ctx context.Context) []Part
