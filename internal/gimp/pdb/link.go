package pdb

import (
	"context"
	"errors"
	"image"
	"time"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
)

// Link is one connection to GIMP: the part of a Channel that differs between the plug-in and Script-Fu.
// Begin, Execute and End are called one at a time. Transactions are numbered from 1, and 0 is none.
type Link interface {
	Info() Info
	// Begin waits for the transactions of other links to end.
	Begin(ctx context.Context, transaction int) error
	// Execute stops after a step that fails and is not optional, and soon after ctx is done. It returns the outcome
	// of each step that was tried. An error means that it is not known how far GIMP got.
	Execute(ctx context.Context, transaction int, steps []Step) ([]Outcome, error)
	End(transaction int)
	// Close makes the other methods return.
	Close()
	Closed() bool
}

// Op is a kind of step.
type Op string

// The kinds of step. Batch's methods say what they do.
const (
	OpCall         Op = "call"
	OpDefer        Op = "defer"
	OpSettle       Op = "settle"
	OpRead         Op = "read_pixels"
	OpWrite        Op = "write_pixels"
	OpNewLayer     Op = "new_layer"
	OpProfile      Op = "profile"
	OpAppendFilter Op = "append_filter"
	OpMergeFilter  Op = "merge_filter"
	OpDescribe     Op = "describe"
	OpActive       Op = "active_image"
)

// Step is what a Link carries out. Its values are bool, int64, finite float64, string (UTF-8 without NUL), Color,
// Parasite, Earlier, []string and []any. Its names are letters, digits, hyphens, underscores and colons.
type Step struct {
	Op       Op      `json:"op"`
	Name     string  `json:"name,omitempty"`
	Args     []any   `json:"args,omitempty"`
	Named    Named   `json:"named,omitempty"`
	Optional bool    `json:"optional,omitempty"`
	Raster   *Raster `json:"raster,omitempty"`
}

func (s Step) label() string {
	if s.Name != "" {
		return s.Name
	}
	return string(s.Op)
}

// Earlier stands for a result of an earlier step of the same batch.
type Earlier struct {
	Step   int `json:"step"`
	Result int `json:"result"`
}

// Raster is pixels on their way: rows of interleaved, little-endian samples.
type Raster struct {
	Rect   image.Rectangle
	Layout pixel.Layout
	Data   []byte `json:"-"`
}

// Outcome is what came of a step.
type Outcome struct {
	// Values are as encoding/json decodes them.
	Values []any  `json:"values"`
	Failed bool   `json:"failed"`
	Reason string `json:"reason"`
	// Data is the raster that was read.
	Data []byte `json:"-"`
}

// Heartbeat is how often a link in a transaction shows that its process is alive. One that has been silent for
// several beats loses the transaction to whoever is waiting.
const Heartbeat = time.Second

// ErrGone is the error of dialling where no GIMP is.
var ErrGone = errors.New("GIMP is not there")

// Lost is the error of a link whose connection broke.
func Lost(cause error) error {
	return fault.New(fault.HostLost, "the connection to GIMP was lost (%w); it may have crashed or been closed", cause).
		WithHint("A headless document is as it was before this call, so call again. For the others, call document_list to see what is still open.")
}
