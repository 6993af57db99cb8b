// Package pdb speaks to GIMP's procedure database in batches of typed calls, the same way over every channel.
package pdb

import (
	"image"
	"maps"

	"github.com/easel/easel/internal/pixel"
)

// ID identifies an image, item, filter, display, resource or unit within one run of GIMP.
type ID int

// None stands for no object.
const None ID = -1

// Color is sRGB with straight alpha. Script-Fu carries no more than 8 bits.
type Color struct{ R, G, B, A uint8 }

// Parasite is text attached to an image or an item.
type Parasite struct {
	Name  string `json:"name"`
	Flags int    `json:"flags"`
	Data  string `json:"data"`
}

// Named are arguments or properties by name.
type Named map[string]any

// Batch is calls that GIMP carries out in order, until one fails. Its zero value is empty. It runs once.
//
// An argument is a bool, a number, a string (also for a file's absolute path and for a choice), an ID, a Color, a
// Parasite, a Ref, or a slice of these. An enum is its number. A value outside its range fails the call.
//
// A batch that calls gimp-context-set-… works on a copy of the context, so the user's colours and brush stay theirs.
type Batch struct{ steps []*entry }

// entry is a step and, once it has run, what came of it.
type entry struct {
	Step
	outcome *Outcome
	// picture is what is to be written, or what ReadPixels has read.
	picture *pixel.Image
}

func (b *Batch) add(op Op, name string, args ...any) Ref {
	e := &entry{Step: Step{Op: op, Name: name, Args: args}}
	b.steps = append(b.steps, e)
	return Ref{entry: e}
}

// Len is the number of steps so far.
func (b *Batch) Len() int { return len(b.steps) }

// Call adds a call of one of GIMP's own procedures, with all of its arguments in order.
func (b *Batch) Call(procedure string, args ...any) Ref { return b.add(OpCall, procedure, args...) }

// Try is Call for a procedure whose failure is an answer, such as gimp-item-get-parasite. The batch goes on.
func (b *Batch) Try(procedure string, args ...any) Ref {
	call := b.Call(procedure, args...)
	call.entry.Optional = true
	return call
}

// CallNamed adds a call of a plug-in's procedure, which shows no dialog. Arguments left out have their defaults.
func (b *Batch) CallNamed(procedure string, args Named) Ref {
	const nonInteractive = 1
	call := b.add(OpCall, procedure)
	call.entry.Named = Named{"run-mode": nonInteractive}
	maps.Copy(call.entry.Named, args)
	return call
}

// Defer registers a call for GIMP to make if the transaction never ends because Easel died or gave up on it.
// Such calls run last first, before anyone's next transaction, and their failures are ignored.
func (b *Batch) Defer(procedure string, args ...any) { b.add(OpDefer, procedure, args...) }

// Settle forgets the transaction's deferred calls, as ending it does.
func (b *Batch) Settle() { b.add(OpSettle, "") }

// ReadPixels reads a rectangle that lies within a layer, mask, channel or selection, in its own coordinates and
// without its filters. Colours are in the image's profile, or sRGB if it has none; masks are read as stored.
// The drawable need not be in its image. The layout is grey if and only if the drawable is. See Ref.Pixels.
func (b *Batch) ReadPixels(drawable any, rect image.Rectangle, layout pixel.Layout) Ref {
	read := b.add(OpRead, "", drawable)
	read.entry.Raster = &Raster{Rect: rect, Layout: layout}
	return read
}

// NewLayer gives a layer that is not yet in the image, with the picture's pixels and bounds. It is the inverse of
// ReadPixels, and the picture is grey if and only if the image is.
func (b *Batch) NewLayer(image any, name string, picture *pixel.Image) Ref {
	layer := b.add(OpNewLayer, "", image, name)
	layer.entry.picture = picture
	b.Call("gimp-layer-set-offsets", layer, picture.Bounds().Min.X, picture.Bounds().Min.Y)
	return layer
}

// WritePixels is the inverse of ReadPixels, for a layer, mask or channel that is in its image. It replaces the
// picture's bounds whatever is selected, as several undo steps that the caller groups. To set the selection, write
// a channel and select that.
func (b *Batch) WritePixels(drawable any, picture *pixel.Image) {
	const replace = 2
	owner := b.Call("gimp-item-get-image", drawable)
	layers := b.Call("gimp-image-get-selected-layers", owner)
	selection := b.Call("gimp-selection-save", owner)
	b.Call("gimp-selection-none", owner)
	write := b.add(OpWrite, "", drawable)
	write.entry.picture = picture
	b.Call("gimp-context-set-feather", false)
	b.Call("gimp-image-select-item", owner, replace, selection)
	b.Call("gimp-image-remove-channel", owner, selection)
	b.Try("gimp-image-set-selected-layers", owner, layers)
}

// Profile gives the bytes of an image's ICC profile, or none. The PDB keeps its own procedure for this private.
func (b *Batch) Profile(image any) Ref { return b.add(OpProfile, "", image) }

// AppendFilter puts a live GEGL filter on top of a layer's others, and gives its ID. Properties that are enums take
// their names. The PDB's own gimp-drawable-get-filters and gimp-drawable-filter-… list, hide and delete filters.
func (b *Batch) AppendFilter(drawable any, operation, name string, properties Named) Ref {
	return b.withProperties(b.add(OpAppendFilter, operation, drawable, name), properties)
}

// MergeFilter applies a GEGL operation to a drawable's pixels, within the selection.
func (b *Batch) MergeFilter(drawable any, operation string, properties Named) {
	b.withProperties(b.add(OpMergeFilter, operation, drawable, operation), properties)
}

func (b *Batch) withProperties(step Ref, properties Named) Ref {
	step.entry.Named = properties
	return step
}

// Describe looks up a procedure, or a GEGL operation if the name has a colon; see Ref.Description. It needs
// Info.Metadata.
func (b *Batch) Describe(name string) Ref { return b.add(OpDescribe, name) }

// ActiveImage gives the image in front and, as its second result, that image's display; or None twice. It needs
// Info.Actions.
func (b *Batch) ActiveImage() Ref { return b.add(OpActive, "") }
