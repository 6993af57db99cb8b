package compose

import (
	"context"
	"image"
	"io"
	"slices"

	"github.com/easel/easel/internal/canvas/layered"
	"github.com/easel/easel/internal/canvas/render"
	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/psd"
)

// Layered is a PSD whose layers the canvas draws. OpenToonz's own reader knows no masks, styles or adjustments.
type Layered struct {
	frame   render.Frame
	profile []byte
	limits  config.Limits
	notes   *host.Notes
}

// Piece is a part of a PSD that can move on its own.
type Piece struct {
	Name   string
	layers []*scene.Layer
}

// OpenLayered reads a PSD. It returns nil for any other file, and for a PSD of a kind that is only read flat.
func OpenLayered(ctx context.Context, r io.ReaderAt, size int64, limits config.Limits, notes *host.Notes) (*Layered, error) {
	file, err := psd.Open(r, size)
	if err != nil || !file.Layered() {
		return nil, nil // Reading it flat says what is wrong, if anything is.
	}
	var used int64
	reserve := func(bytes int64) error {
		used += bytes
		return limits.CheckMemory(used)
	}
	document, err := file.Read(ctx, limits, reserve)
	if err != nil {
		return nil, err
	}
	l := &Layered{frame: render.Frame{Depth: pixel.Depth(document.Depth)}, profile: codec.DescribePSD(file).Profile, limits: limits, notes: notes}
	work := layered.Work{Keep: scene.Place, Note: notes.Add, Room: func(size image.Point, layout pixel.Layout) error {
		if err := limits.CheckSize(size); err != nil {
			return err
		}
		return reserve(layout.Bytes(size))
	}}
	if l.frame.Scene, err = work.Import(ctx, document); err == nil && l.profile != nil {
		l.frame.Profile, err = icc.Parse(l.profile)
	}
	if err != nil {
		return nil, err
	}
	return l, work.Verify(ctx, l.frame, document.Resources.Origin())
}

// Bounds is the canvas.
func (l *Layered) Bounds() image.Rectangle { return l.frame.Scene.Bounds() }

// Pieces returns the visible top-level layers, from back to front. Columns are only laid over each other, so a layer
// that mixes with what is beneath it stays in one piece with that.
func (l *Layered) Pieces() (pieces []Piece) {
	layers := l.frame.Scene.Layers
	for i, layer := range slices.Backward(layers) {
		if !layer.Visible || layer.Clipped {
			continue
		}
		piece := l.piece(layers, i)
		if pieces != nil && mixes(layer) {
			l.notes.Add("The layer %q mixes with those beneath it, so they are one column.", layer.Name)
			piece, pieces = Piece{pieces[0].Name, slices.Concat(piece.layers, layers[i+1:])}, nil
		}
		pieces = append(pieces, piece)
	}
	return pieces
}

// Find returns the layer or group that has a name, at any depth, whether or not it is visible.
func (l *Layered) Find(name string) (Piece, error) {
	var names []string
	var found []*scene.Layer
	for layer := range scene.Walk(l.frame.Scene.Layers) {
		if names = append(names, layer.Name); layer.Name == name {
			found = append(found, layer)
		}
	}
	switch {
	case found == nil:
		return Piece{}, fault.New(fault.LayerNotFound, "no layer is named %q", name).WithHint("Name one of the candidates.").WithCandidates(names).Suggest(name, names)
	case len(found) > 1:
		return Piece{}, fault.New(fault.Ambiguous, "%d layers are named %q", len(found), name).WithHint("Rename one with layer_update, and save the file again.")
	case mixes(found[0]) || found[0].Clipped:
		l.notes.Add("The layer %q is clipped to, or mixes with, what is beneath it in its file. Its column is only laid on top.", name)
	}
	return l.piece(scene.Locate(l.frame.Scene.Layers, found[0].Number)), nil
}

// piece is a layer with those that are clipped to it.
func (l *Layered) piece(siblings []*scene.Layer, index int) Piece {
	base, top := *siblings[index], index
	for top > 0 && !base.Clipped && siblings[top-1].Clipped {
		top--
	}
	if base.Style != nil {
		l.notes.Add("Layer effects are drawn into their columns, where they blend normally.")
	}
	base.Visible, base.Clipped = true, false
	return Piece{base.Name, append(slices.Clone(siblings[top:index]), &base)}
}

// mixes reports whether a layer's look depends on what is beneath it.
func mixes(layer *scene.Layer) bool {
	if layer.Blend == blend.PassThrough {
		return slices.ContainsFunc(layer.Children, func(l *scene.Layer) bool { return l.Visible && !l.Clipped && mixes(l) })
	}
	advanced := layer.Blending
	return layer.Blend != blend.Normal || layer.Kind == host.AdjustmentLayer ||
		advanced.Knockout != 0 || advanced.Conditions != nil || advanced.Spared != [3]bool{}
}

// Draw returns a piece in sRGB, at its place on the canvas and with what lies past the edges. It is nil if nothing shows.
func (l *Layered) Draw(ctx context.Context, piece Piece) (*pixel.Image, error) {
	frame := l.frame
	for _, layer := range piece.layers {
		if layer.Visible && !layer.Clipped {
			frame.Area = frame.Area.Union(render.Reach(layer, false))
		}
	}
	if frame.Area.Empty() {
		return nil, nil
	}
	if l.limits.CheckPicture(frame.Area.Size(), frame.Scene.Layout()) != nil {
		l.notes.Add("The layer %q reaches too far past the canvas, and is cut to it.", piece.Name)
		frame.Area = l.Bounds()
	}
	src, err := frame.Stack(ctx, piece.layers)
	if err != nil {
		return nil, fault.About("the layer "+piece.Name, err)
	}
	m, err := pixel.Render(ctx, src, frame.Area)
	if err == nil && m.Layout().Alpha {
		if m.Occupied().Empty() {
			return nil, nil
		}
		m, err = pixel.Render(ctx, m, m.Occupied())
	}
	if err != nil {
		return nil, err
	}
	return InSRGB(ctx, m, l.profile)
}
