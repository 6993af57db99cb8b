// Package host is the narrow interface to whatever holds a layered document: the built-in canvas or an app.
// Everything that can be composed from it is written once, in package edit.
package host

import (
	"context"
	"image"
	"io"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/workspace"
)

// Host holds documents. Its methods may be called from several goroutines.
type Host interface {
	Name() string
	// Status says whether the host can be used. It starts nothing.
	Status(ctx context.Context) Status
	// Owns reports whether a document handle has this host's form, whether or not the document exists.
	Owns(document string) bool
	List(ctx context.Context) ([]Summary, error)
	// Open also returns notes on what was converted or left out. The document lasts only if the session commits.
	Open(ctx context.Context, file workspace.Path) (Session, []string, error)
	// Create makes a document of one layer, which lasts only if the session commits.
	Create(ctx context.Context, blank Blank) (Session, error)
	// Acquire waits until no other process is using the document.
	Acquire(ctx context.Context, document string) (Session, error)
}

// Session is the sole use of one document, by one goroutine. It sees its own changes at once, but they last only
// if it commits. After an error from a method that changes something, the caller must release it uncommitted.
type Session interface {
	Inspect(ctx context.Context) (*Document, error)
	// Read returns pixels at the origin, in the document's colour space. It has no side effect.
	Read(ctx context.Context, view View) (*pixel.Image, error)
	// Metadata is what came with the document's file.
	Metadata(ctx context.Context) (codec.Metadata, error)
	// Apply carries out the operations in order, in one round trip to the app.
	Apply(ctx context.Context, ops ...Op) (Outcome, error)

	History(ctx context.Context) (History, error)
	// Travel undoes (negative) or redoes steps that History lists. It is not mixed with Apply in one session.
	Travel(ctx context.Context, steps int) error
	// Checkpoint names the present state for Restore. It is not mixed with Apply in one session.
	Checkpoint(ctx context.Context, name string) error
	// Close ends the document, whether or not it is modified.
	Close(ctx context.Context) error

	// Commit makes the session's changes last. All that it applied becomes one history step with the label.
	Commit(ctx context.Context, label string) error
	// Release ends the session, and rolls back whatever was not committed.
	Release()
}

// Claimer is a Host that opens some files when a call names no host.
type Claimer interface {
	Claims(file workspace.Path) bool
}

// Latecomer is a Host whose app takes a moment to find a new Easel process. Until then, its List is empty.
type Latecomer interface {
	// Await waits out that moment, and reports whether the app came during it.
	Await(ctx context.Context) bool
}

// Saver is a Session whose document can be written with its layers.
type Saver interface {
	// SaveExtensions are those of the host's layered formats, with their dots. The first is the usual one.
	SaveExtensions() []string
	// Save reports what became of the metadata, and notes what was approximated.
	Save(ctx context.Context, w io.Writer, options SaveOptions) (codec.Report, error)
	// CheckSaved reads back what Save wrote.
	CheckSaved(r io.ReaderAt, size int64) error
	// Saved makes the file the document's own, and its present state the unmodified one, if the session commits.
	Saved(ctx context.Context, file workspace.Path) error
}

// SaveOptions say how a document is saved.
type SaveOptions struct {
	// Extension is one of the host's, in lower case.
	Extension string
	// Approximate accepts a file whose layers are complete, but whose flat picture lacks what is Unrendered.
	Approximate bool
	// Metadata may be empty, which is safe for all but what an opened PSD had.
	Metadata codec.Policy
}

// Status is whether a host can be used, and if not, how to change that.
type Status struct {
	Host      string `json:"host"`
	Available bool   `json:"available"`
	Detail    string `json:"detail"`
	Hint      string `json:"hint,omitempty"`
}

// Blank describes a new document.
type Blank struct {
	Name       string
	Size       image.Point
	Depth      pixel.Depth
	Gray       bool
	Background Color
}

// Subject is what a View shows.
type Subject int

// The subjects. From LayerAlpha on, they are masks: grey, without alpha.
const (
	// Composite is the picture that all visible layers make.
	Composite Subject = iota
	// LayerAlone is one layer, even if hidden, with its mask, its opacity and the layers clipped to it.
	LayerAlone
	// LayerContent is one layer's own pixels, whatever its mask, opacity and style.
	LayerContent
	// LayerAlpha is where a layer has pixels, whatever its mask and opacity.
	LayerAlpha
	LayerMask
	Selection
	// Channel is a saved selection.
	Channel
)

// View asks for pixels.
type View struct {
	Subject Subject
	Layer   LayerID
	Channel string
	// Region lies within the canvas.
	Region image.Rectangle
	// Size is what the region is scaled to. Zero leaves it as it is.
	Size image.Point
	// Depth is the depth wanted. Zero means the document's.
	Depth pixel.Depth
	// Draft lets the host shrink the layers before it composites them, rather than after.
	Draft bool
	// Approximate accepts a picture that lacks what is Unrendered, as a Draft does. Otherwise that is UNSUPPORTED.
	Approximate bool
	// StepsBack shows the composite as it was before that many undo steps, counting the session's own changes as one.
	// A host that no longer has that state answers INVALID_STATE. If the canvas had another size then, Region is
	// ignored, and all of it is fitted within Size.
	StepsBack int
}

// Outcome is what Apply did.
type Outcome struct {
	// Created gives the handle of each layer that an operation made, by its placeholder.
	Created map[LayerID]LayerID
	// Changed is false if the document is just as it was.
	Changed bool
	// Notes tell the user of consequences that they did not ask for.
	Notes Notes
}

// History is a document's undo steps.
type History struct {
	// Steps are labels, oldest first. The first Applied of them are in effect, and the rest can be redone.
	Steps   []string
	Applied int
	// Forgotten is true once older steps have been dropped to stay within a limit.
	Forgotten   bool
	Checkpoints []string
}

// Opened is the checkpoint that every document has: its state when Easel first saw it.
const Opened = "opened"
