package layered

import (
	"context"
	"image"
	"reflect"
	"slices"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/effect"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/psd/setting"
)

// rewrite changes a layer's Record, if it has one.
func rewrite(l *scene.Layer, change func(*psd.Layer) error) error {
	record, err := l.Unpack()
	if record == nil || err != nil {
		return err
	}
	if err := change(record); err != nil {
		return err
	}
	l.Record = scene.NewBlob(record.Pack())
	return nil
}

// SetStyle replaces a layer's style. The effects that stay keep the settings that Easel does not model.
func SetStyle(l *scene.Layer, style *effect.Style) error {
	if style != nil && len(style.Effects) == 0 {
		style = nil
	}
	old := l.Style
	if reflect.DeepEqual(old, style) && (style != nil || l.Gaps.Style == nil) {
		return nil
	}
	stays := func(e effect.Effect) bool {
		return slices.ContainsFunc(style.Effects, func(other effect.Effect) bool { return reflect.DeepEqual(e, other) })
	}
	if l.Style = style; old == nil || style == nil || !slices.ContainsFunc(old.Effects, stays) {
		l.Gaps.Style = nil
	}
	return rewrite(l, func(record *psd.Layer) error {
		record.Blocks = setting.WithStyle(record.Blocks, old, style)
		return nil
	})
}

// Moved follows a move whose effect on the layer's pixels and masks is done already. It brings along the paths,
// corners and effects that Photoshop draws the layer from, or else rasterizes the layer and says so.
func (w Work) Moved(ctx context.Context, l *scene.Layer, move setting.Move, layout pixel.Layout) error {
	if l.Style != nil {
		l.Style = new(l.Style.Mapped(move.Matrix))
		turned := move.A <= 0 || move.D <= 0 || move.B != 0 || move.C != 0
		if turned && slices.ContainsFunc(l.Style.Effects, hasDirection) {
			w.Note("Gradients, patterns, shadows and bevels in layer effects keep their direction: they were not turned or mirrored. " +
				"To turn them too, undo, and merge or stamp those layers first.")
		}
	}
	l.Mask.Feather, l.Vector.Feather = move.Feather(l.Mask.Feather), move.Feather(l.Vector.Feather)
	p := w.painter(move.To, layout)
	return rewrite(l, func(record *psd.Layer) error {
		blocks, ok := move.Path(move.Style(record.Blocks))
		if !ok {
			return fault.New(fault.Unsupported, "the path of %.100q would lie farther from the canvas than a PSD can store", l.Name).
				WithHint("Keep more of the canvas, or merge or delete the layer first.")
		}
		if l.Artboard != nil {
			if !move.Upright() {
				return fault.New(fault.Unsupported, "%.100q is an artboard, which must stay upright", l.Name).
					WithHint("Turn the layers inside it, or collapse it with layer_merge first.")
			}
			blocks = move.Artboard(blocks)
			l.Artboard, _ = p.Artboard(blocks)
		}
		record.Blocks = blocks
		return p.follow(ctx, l, record, move)
	})
}

func hasDirection(e effect.Effect) bool {
	return e.Gradient != nil && e.Kind != effect.OuterGlow && e.Kind != effect.InnerGlow || e.Pattern != nil || e.Distance > 0 || e.Relief != nil
}

func (w Work) painter(size image.Point, layout pixel.Layout) painter {
	return painter{w, setting.NewReader(layout.Gray, nil, nil), image.Rectangle{Max: size}, layout}
}

func (p painter) follow(ctx context.Context, l *scene.Layer, record *psd.Layer, move setting.Move) error {
	path := setting.VectorMaskOf(record.Blocks, move.To)
	// What moved by whole pixels is still right, if it was drawn in full. A drawing may stop short of a path's faint edge.
	intact := func(drawn scene.Placed) bool {
		return move.Exact() && path != nil && p.drawn(path.Path).Inset(2).In(drawn.Bounds())
	}
	if l.Vector.Present && path != nil && !intact(l.Vector.Pixels) {
		if err := p.drawVector(ctx, l, path.Path); err != nil {
			return err
		}
	}
	blocks, kept := record.Blocks, true
	switch l.Kind {
	case host.PhotoshopTextLayer:
		blocks, kept = move.Text(blocks)
	case host.SmartObjectLayer:
		if move.Matrix != pixel.Identity {
			blocks, kept = move.SmartObject(blocks)
		}
	case host.ShapeLayer, host.FillLayer:
		paint, gaps := p.Paint(blocks)
		solid := paint.Solid() && gaps == nil
		switch {
		case l.Vector.Present:
			return p.drawFill(ctx, l, paint, nil)
		case intact(l.Pixels) && !path.Disabled && !path.Unbounded() && (move.Slides() && !paint.Unaligned || solid):
		case solid:
			return p.drawFill(ctx, l, paint, path)
		default:
			kept = move.Matrix == pixel.Identity && move.From == move.To
		}
	}
	if !kept {
		p.noteRasterized(l.Kind)
		rasterize(l, record)
		return nil
	}
	if record.Blocks = blocks; !move.Exact() && (l.Kind == host.PhotoshopTextLayer || l.Kind == host.SmartObjectLayer) {
		p.Note("Photoshop's text and smart objects were resampled from their stored pixels, so they may look soft. They stay editable in Photoshop.")
	}
	return nil
}

// Remasked follows a change to the mask of a fill layer, which Photoshop fits to the mask and stores only within it.
func (w Work) Remasked(ctx context.Context, l *scene.Layer, s *scene.Scene) error {
	p := w.painter(s.Size, s.Layout())
	return rewrite(l, func(record *psd.Layer) error {
		switch paint, gaps := p.Paint(record.Blocks); {
		case s.Bounds().In(l.Pixels.Bounds()) && (paint.Gradient == nil || paint.Unaligned):
		case paint.Solid() && gaps == nil:
			return p.drawFill(ctx, l, paint, nil)
		default:
			p.noteRasterized(l.Kind)
			rasterize(l, record)
		}
		return nil
	})
}

// MovedCanvas returns what a scene keeps of its file, with the saved paths and guides moved.
func (w Work) MovedCanvas(kept scene.Kept, move setting.Move) (scene.Kept, error) {
	data, err := kept.Resources.Bytes()
	if err != nil {
		return kept, err
	}
	resources, err := psd.UnpackResources(data)
	resources, complete := move.Resources(resources)
	if !complete {
		w.Note("Saved paths that would lie farther from the canvas than a PSD can store were dropped. Undo brings them back.")
	}
	kept.Resources = scene.NewBlob(resources.Pack())
	return kept, err
}
