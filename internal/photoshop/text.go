package photoshop

import (
	"cmp"
	"context"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/typeset"
)

// ascent is how far the first baseline lies below the top of its line, in ems. Photoshop places text by its baseline,
// and tells nothing of a font's metrics.
const ascent = 0.9

// face is one of Photoshop's fonts. Font is its PostScript name.
type face struct{ Font, Family, Style string }

func (f face) name() string { return strings.TrimSpace(cmp.Or(f.Family, f.Font) + " " + f.Style) }

// textState is a text layer's first run of characters, in pixels and the document's colours.
type textState struct {
	face
	Contents      string
	Size, Leading float64
	// Tracking is in thousandths of an em.
	Tracking float64
	Color    [3]float32
	Align    typeset.Align
	At       struct{ X, Y float64 }
}

func hundredths(v float64) float64 { return pixel.Rounded(v, 2) }

func (t textState) text(profile *icc.Profile) host.Text {
	c := pixel.Color{R: t.Color[0] / 255, G: t.Color[1] / 255, B: t.Color[2] / 255}
	if toSRGB, err := icc.NewTransform(profile, nil); err == nil {
		c = toSRGB.Color(c)
	}
	if t.Align != typeset.Center && t.Align != typeset.Right {
		t.Align = typeset.Left
	}
	style := host.StyleOf(t.name())
	return host.Text{
		Text: typeset.Text{
			Content: strings.ReplaceAll(t.Contents, "\r", "\n"), Font: style.Family, Bold: style.Bold, Italic: style.Italic, Size: hundredths(t.Size),
			Align: t.Align, LineHeight: hundredths(t.Leading / t.Size), LetterSpacing: hundredths(t.Tracking * t.Size / 1000),
		},
		Face: t.Font, Color: host.Color{uint8(c.R*255 + 0.5), uint8(c.G*255 + 0.5), uint8(c.B*255 + 0.5), 255},
		X: hundredths(t.At.X), Y: hundredths(t.At.Y - ascent*t.Size),
	}
}

// generic holds the families that stand for each of CSS's names, the likeliest first.
var generic = map[string][]string{
	"sans-serif": {"Arial", "Helvetica", "Myriad Pro"},
	"serif":      {"Times New Roman", "Times", "Minion Pro"},
	"monospace":  {"Courier New", "Menlo", "Courier"},
}

// findFont returns a PostScript name. Photoshop itself would take any name, and substitute another font.
func (s *session) findFont(ctx context.Context, text typeset.Text) (string, error) {
	remembered, _ := s.host.faces.Load(s.conn.Info.Instance)
	faces, _ := remembered.([]face)
	if font, err := chooseFont(faces, text); err == nil {
		return font, nil
	}
	// The user may have added it since.
	faces = nil
	if _, err := s.send(ctx, "fonts", nil, nil, &faces); err != nil {
		return "", err
	}
	s.host.faces.Store(s.conn.Info.Instance, faces)
	return chooseFont(faces, text)
}

func chooseFont(faces []face, text typeset.Text) (string, error) {
	text.Font = cmp.Or(strings.TrimSpace(text.Font), "sans-serif")
	names := make([]string, len(faces))
	for i, f := range faces {
		if names[i] = f.name(); strings.EqualFold(f.Font, text.Font) {
			text.Font = names[i]
		}
	}
	families := generic[strings.ToLower(text.Font)]
	if i := slices.IndexFunc(families, func(family string) bool {
		return slices.ContainsFunc(faces, func(f face) bool { return f.Family == family })
	}); i >= 0 {
		text.Font = families[i]
	}
	i, err := host.FindFont("Photoshop", names, text)
	if err != nil {
		return "", err
	}
	return faces[i].Font, nil
}

// settings returns all of a text but its font, as the plug-in takes it.
func (e *editor) settings(t host.Text) (fields, error) {
	const mostPoints, pointsPerInch = 1296, 72
	switch largest := mostPoints * e.state.Resolution / pointsPerInch; {
	case t.Size > largest || math.Abs(t.LetterSpacing) > t.Size:
		return nil, fault.New(fault.OutOfRange, "in this Photoshop document, size is at most %g, and letter_spacing at most the size", largest)
	case t.Width != 0:
		return nil, unsupported("wrap text").WithHint("Put line breaks in the text. The hosts canvas and gimp can wrap it.")
	case t.Color[3] != 255:
		return nil, unsupported("give text a see-through colour").WithHint("Use an opaque colour, and lower the layer's opacity with layer_update.")
	case strings.TrimSpace(t.Content) == "":
		return nil, fault.New(fault.InvalidArgument, "the text is empty or only white space").WithHint("Give text with at least one visible character.")
	}
	toOwn, err := icc.NewTransform(nil, e.profile)
	if err != nil {
		return nil, err
	}
	c := toOwn.Color(t.Color.Pixel())
	return fields{
		"contents": strings.NewReplacer("\r\n", "\r", "\n", "\r").Replace(t.Content), "size": t.Size, "align": cmp.Or(t.Align, typeset.Left),
		"color": []float32{c.R * 255, c.G * 255, c.B * 255}, "tracking": math.Round(1000 * t.LetterSpacing / t.Size), "leading": t.LineHeight * t.Size,
		"at": fields{"x": t.X, "y": t.Y + ascent*t.Size},
	}, nil
}

func (e *editor) prepareText(ctx context.Context, t host.Text) (fields, error) {
	if !t.Color.Pixel().Neutral() {
		if err := e.allowColor(ctx); err != nil {
			return nil, err
		}
	}
	return e.settings(t)
}

func (e *editor) addText(ctx context.Context, op host.AddText) error {
	settings, err := e.prepareText(ctx, op.Text)
	if err != nil {
		return err
	}
	if settings["font"], err = e.findFont(ctx, op.Text.Text); err != nil {
		return err
	}
	if err := e.park(ctx); err != nil {
		return err
	}
	// The Type tool uses up an empty layer that is selected, so it is offered a spare one.
	var spare *node
	if slices.ContainsFunc(e.order, func(n *node) bool { return n.Selected && n.Kind == host.PixelLayer && n.Bounds == nil }) {
		if spare, err = e.newcomer(ctx, "addPixels", fields{"name": op.Name}); err != nil {
			return err
		}
	}
	if spare != nil {
		delete(e.nodes, spare.ID) // The text is then a newcomer even if it has the spare's id.
	}
	n, err := e.add(ctx, op.Added, "addText", fields{"text": settings})
	if err != nil {
		return err
	}
	if spare != nil && spare.ID != n.ID {
		e.remove(spare)
	}
	return cmp.Or(e.sync(ctx), checkFont(n, settings))
}

// setText sends only what differs, which spares the styles that the user gave to parts of the text.
func (e *editor) setText(ctx context.Context, n *node, t host.Text) error {
	settings, err := e.prepareText(ctx, t)
	if err != nil {
		return err
	}
	was := *n.Text
	before, _ := e.settings(was) // Empty text has none, so all are sent.
	for key, value := range before {
		if reflect.DeepEqual(settings[key], value) {
			delete(settings, key)
		}
	}
	// Setting anything on text whose font is missing would make Photoshop ask what to do.
	font, err := e.findFont(ctx, t.Text)
	if err != nil {
		return err
	}
	if font != was.Face && (t.Font != was.Font || t.Bold != was.Bold || t.Italic != was.Italic) {
		settings["font"] = font
	}
	if len(settings) == 0 {
		return nil
	}
	done := func() bool {
		now := e.nodes[n.ID].Text
		return settings["contents"] == nil || now == nil || now.Content != was.Content
	}
	if err := e.achieve(ctx, "setText", n.with(fields{"text": settings}), done, "change the text of %.80q", n.Name); err != nil {
		return err
	}
	return checkFont(e.nodes[n.ID], settings)
}

func checkFont(n *node, settings fields) error {
	if font, given := settings["font"]; given && n.Text != nil && n.Text.Face != font {
		return fault.New(fault.FontNotFound, "Photoshop put %s in the place of %s, which may lack the text's characters", n.Text.Face, font)
	}
	return nil
}
