package gimp

import (
	"context"
	"html"
	"image"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/typeset"
)

// typed is a text layer's settings as GIMP has them.
type typed struct {
	Content, Markup, Face string
	Size                  float64
	Unit                  pdb.ID
	Color                 host.Color
	Justification         int
	LetterSpacing         float64
}

// justifications are in the order of GimpTextJustification.
var justifications = []typeset.Align{typeset.Left, typeset.Right, typeset.Center}

// unitsPerInch is by the ID of GIMP's built-in units. The pixel is 0.
var unitsPerInch = map[pdb.ID]float64{1: 1, 2: 25.4, 3: 72, 4: 6}

func readTyped(q *rounds, n *node) {
	get := func(what string) pdb.Ref { return q.Call("gimp-text-layer-get-"+what, n.item) }
	content, markup, size, color := get("text"), get("markup"), get("font-size"), get("color")
	justification, spacing, face := get("justification"), get("letter-spacing"), q.Call("gimp-resource-get-name", get("font"))
	q.then(func() {
		c := color.Color()
		n.Typed = typed{
			content.Text(), markup.Text(), face.Text(), tidy(size.Float()), size.At(1).ID(),
			host.Color{c.R, c.G, c.B, c.A}, justification.Int(), tidy(spacing.Float()),
		}
	})
}

// share is how much of a line lies left of the text's origin.
func share(align typeset.Align) float64 {
	return map[typeset.Align]float64{typeset.Center: 0.5, typeset.Right: 1}[align]
}

// textOf describes a text layer. What GIMP says counts for more than the tag, since the user may have edited it.
func (r *remote) textOf(n *node) (text host.Text) {
	tagged := n.tag().Text
	if tagged != nil {
		text = *tagged
	}
	if t := n.Typed; t != (typed{}) {
		if text.Face != t.Face {
			text.Font, text.Face, text.Bold, text.Italic = t.Face, t.Face, false, false
		}
		text.Content, text.Color, text.Align = t.Content, t.Color, justifications[t.Justification%len(justifications)]
		if t.Markup != "" {
			text.Content = html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(t.Markup, ""))
		}
		if perInch := unitsPerInch[t.Unit]; perInch != 0 {
			t.Size = tidy(t.Size / perInch * r.live.Resolution[1])
		}
		if t.Size != tidy(text.Size) || t.LetterSpacing != tidy(text.LetterSpacing) {
			text.Size, text.LetterSpacing = t.Size, t.LetterSpacing
		}
		if tagged == nil {
			text.X = share(text.Align) * float64(n.Bounds.Dx())
		}
	}
	text.X, text.Y = tidy(text.X+float64(n.Bounds.Min.X)), tidy(text.Y+float64(n.Bounds.Min.Y))
	return text
}

func (e *editor) addText(ctx context.Context, op host.AddText) error {
	face, err := e.checkText(ctx, op.Text)
	if err != nil {
		return err
	}
	var b pdb.Batch
	n := newNode(op.Name, false)
	if err := e.add(ctx, op.Added, n, &b, e.newText(&b, op.Text, face)); err != nil {
		return err
	}
	if err := e.flush(ctx); err != nil {
		return err
	}
	return e.typeset(ctx, e.layer(n.Tattoo), host.Text{}, op.Text, face)
}

func (e *editor) newText(b *pdb.Batch, text host.Text, face face) pdb.Ref {
	const pixels, noHinting = 0, 0
	item := e.track(b.Call("gimp-text-layer-new", e.id, text.Content, face.id, text.Size, pixels))
	b.Call("gimp-text-layer-set-hint-style", item, noHinting)
	b.Call("gimp-text-layer-set-antialias", item, true)
	return item
}

// checkText finds the font, and refuses what GIMP would draw as boxes or could not hold.
func (e *editor) checkText(ctx context.Context, text host.Text) (face, error) {
	found, err := e.findFace(ctx, text.Text)
	if err != nil {
		return found, err
	}
	sample := text.Text
	sample.Font, sample.Bold, sample.Italic = "", false, false
	layout, err := e.fonts.Shape(ctx, sample)
	if err != nil {
		return found, err
	}
	if err := e.limits.CheckPicture(layout.Bounds(pixel.Identity).Union(image.Rect(0, 0, 1, 1)).Size(), e.live.layout()); err != nil || text.Color.Pixel().Neutral() {
		return found, err
	}
	return found, e.allowColor(ctx)
}

func (e *editor) changeText(ctx context.Context, n *node, text host.Text) error {
	if e.textOf(n) == text {
		return nil
	}
	return e.setText(ctx, n, text, nil)
}

func (e *editor) moveText(ctx context.Context, n *node, move host.Move) error {
	if n.Typed.Markup != "" || n.tag().Text == nil && !upright(move.Matrix) {
		e.note("GIMP transformed the text %q as pixels. Its text tool can still go back to the text.", n.Name)
		return e.transformInGIMP(ctx, n, move.Matrix)
	}
	text := e.textOf(n)
	if n.tag().Text == nil {
		// The PDB does not say whether the user drew a box for the text, but a box seldom fits it exactly.
		face, err := e.findFace(ctx, text.Text)
		if err != nil {
			return err
		}
		size, err := e.measure(ctx, text.Content, text.Size, face)
		if err != nil {
			return err
		}
		if slack := size.X - n.Bounds.Dx(); text.LetterSpacing == 0 && max(slack, -slack) > 2 {
			text.Width = float64(n.Bounds.Dx())
		}
	}
	return e.setText(ctx, n, text.Transformed(move.Matrix), &move)
}

// upright reports whether a matrix only moves and evenly scales, which text can follow without being transformed.
func upright(m pixel.Matrix) bool {
	const uneven = 0.02
	return m.B == 0 && m.C == 0 && m.A > 0 && m.D > 0 && math.Abs(m.A/m.D-1) < uneven
}

func (e *editor) setText(ctx context.Context, n *node, text host.Text, move *host.Move) error {
	face, err := e.checkText(ctx, text)
	if err != nil {
		return err
	}
	n = e.layer(n.Tattoo)
	old := e.textOf(n)
	return e.keepingMask(ctx, n, move, func(*mask) error {
		// The PDB cannot edit text that has been transformed, nor take its box away.
		if n.Typed == (typed{}) || old.Width != 0 && text.Width == 0 {
			if n.Filters != nil {
				return fault.New(fault.Unsupported, "GIMP would have to make the text %q anew, and its live filters would be lost", n.Name).
					WithHint("Add a new text layer, or ask the user to edit this one in GIMP.")
			}
			var b pdb.Batch
			item := e.newText(&b, text, face)
			if err := e.gimp.Run(ctx, &b); err != nil {
				return err
			}
			if err := e.supplant(ctx, n, item, n.Bounds); err != nil {
				return err
			}
			n, old = e.layer(n.Tattoo), host.Text{}
		}
		return e.typeset(ctx, n, old, text, face)
	})
}

func (e *editor) measure(ctx context.Context, content string, size float64, face face) (image.Point, error) {
	var b pdb.Batch
	extents := b.Call("gimp-text-get-extents-font", content, size, face.id)
	err := e.gimp.Run(ctx, &b)
	return image.Pt(extents.Int(), extents.At(1).Int()), err
}

// typeset sets only what differs, so that the rest of the user's formatting stays, and then places the layer.
func (e *editor) typeset(ctx context.Context, n *node, old, text host.Text, face face) error {
	line, err := e.measure(ctx, "H", text.Size, face)
	if err != nil {
		return err
	}
	var b pdb.Batch
	set := func(differs bool, what string, values ...any) {
		if differs {
			b.Call("gimp-text-layer-set-"+what, append([]any{n.item}, values...)...)
		}
	}
	const pixels = 0
	text.Face = face.name
	pitch := float64(line.Y)
	if text.LineHeight != 0 {
		pitch = text.LineHeight * text.Size
	}
	set(old.Content != text.Content, "text", text.Content)
	set(old.Face != text.Face, "font", face.id)
	set(old.Size != text.Size, "font-size", text.Size, pixels)
	set(old.Color != text.Color || old.Size == 0, "color", pdb.Color{R: text.Color[0], G: text.Color[1], B: text.Color[2], A: text.Color[3]})
	set(old.Align != text.Align, "justification", max(slices.Index(justifications, text.Align), 0))
	set(old.LetterSpacing != text.LetterSpacing, "letter-spacing", text.LetterSpacing)
	set(old.LineHeight != 0 || text.LineHeight != 0, "line-spacing", pitch-float64(line.Y))
	name := n.Name
	if err := e.rework(ctx, n.Tattoo, &b); err != nil {
		return err
	}
	if text.Width != 0 {
		if err := e.fitBox(ctx, e.layer(n.Tattoo), text, face, max(pitch, float64(line.Y))); err != nil {
			return err
		}
	}
	// GIMP renames a text layer after its text.
	n = e.layer(n.Tattoo)
	n.Name = name
	return e.placeText(ctx, n, text)
}

// fitBox wraps the text in a box that is surely tall enough, and then takes away what is empty.
func (e *editor) fitBox(ctx context.Context, n *node, text host.Text, face face, pitch float64) error {
	unwrapped, err := e.measure(ctx, strings.ReplaceAll(text.Content, "\n", " "), text.Size, face)
	if err != nil {
		return err
	}
	length := float64(unwrapped.X) + max(text.LetterSpacing, 0)*float64(len(text.Content))
	lines := min(2*math.Ceil(length/text.Width), float64(len(text.Content))) + float64(strings.Count(text.Content, "\n")+1)
	box := image.Pt(int(math.Ceil(text.Width)), int(math.Ceil(lines*pitch)))
	if err := e.limits.CheckPicture(box, e.live.layout()); err != nil {
		return err
	}
	resize := func() error {
		var b pdb.Batch
		b.Call("gimp-text-layer-resize", n.item, box.X, box.Y)
		return e.rework(ctx, n.Tattoo, &b)
	}
	if err := resize(); err != nil {
		return err
	}
	n = e.layer(n.Tattoo)
	drawn, err := e.readLayer(ctx, n, n.Bounds)
	if err != nil {
		return err
	}
	box.Y = min(box.Y, max(drawn.Occupied().Max.Y-n.Bounds.Min.Y, 0)+int(math.Ceil(pitch/2)))
	return resize()
}

func (e *editor) placeText(ctx context.Context, n *node, text host.Text) error {
	origin := pixel.Translation(-share(text.Align)*float64(n.Bounds.Dx()), 0).Then(text.Matrix())
	// A resize stretches a picture by a fraction of a pixel, which is no reason to give up live text.
	if upright(origin) {
		text.Transform = [4]float64{}
	}
	if text.Transform == [4]float64{} {
		n.Bounds = n.Bounds.Sub(n.Bounds.Min).Add(image.Pt(int(math.Round(origin.X)), int(math.Round(origin.Y))))
	} else {
		if origin.Upright() {
			origin.X, origin.Y = math.Round(origin.X), math.Round(origin.Y)
		}
		corner := pixel.Translation(float64(-n.Bounds.Min.X), float64(-n.Bounds.Min.Y))
		if err := e.transformInGIMP(ctx, n, corner.Then(origin)); err != nil {
			return err
		}
		n = e.layer(n.Tattoo)
	}
	text.X, text.Y = text.X-float64(n.Bounds.Min.X), text.Y-float64(n.Bounds.Min.Y)
	n.retag(func(t *tag) { t.Text = &text })
	return e.flush(ctx)
}
