package edit

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/typeset"
)

type textArgs struct {
	Text          *string       `json:"text" range:"1,20000" doc:"Plain text in any script. A line break starts a new line."`
	X             *float64      `json:"x" range:"-1000000,1000000" doc:"The text's left edge, centre or right edge, as align says. Left out, that part of the canvas."`
	Y             *float64      `json:"y" range:"-1000000,1000000" doc:"The top of the first line. Left out, near the top."`
	Font          *string       `json:"font" range:",200" doc:"A family from font_list, with a style if you like, or sans-serif, serif or monospace. Left out, the built-in Go."`
	Size          *float64      `json:"size" range:"1,10000" doc:"In pixels. Left out, a twentieth of the canvas's shorter side."`
	Color         *host.Color   `json:"color" doc:"Hex colour or CSS name. Left out, black."`
	Align         typeset.Align `json:"align" enum:"left,center,right" doc:"Left out, left."`
	Bold          *bool         `json:"bold" doc:"Use the family's bold."`
	Italic        *bool         `json:"italic" doc:"Use the family's italic."`
	Width         *float64      `json:"width" range:"0,65535" doc:"Wrap lines at this many pixels; 0 does not wrap."`
	LineHeight    *float64      `json:"line_height" range:"0,10" doc:"As a multiple of size; 0 is the font's own."`
	LetterSpacing *float64      `json:"letter_spacing" range:"-1000,1000" doc:"Extra pixels between letters."`
	Layer         string        `json:"layer" doc:"A text layer to change. Left out, a new one goes on top."`
	naming
	editing
}

func (a textArgs) layerRefs() []string { return []string{a.Layer} }

func (e *Editor) text() *command.Tool {
	return defineEdit(e, command.Info{
		Name: "text", Title: "Add or change text",
		Description: "Add a text layer, or change the given settings of one by passing it as layer. Characters that the font " +
			"lacks come from other installed fonts. layer_transform can align it.",
	}, func(t *target, a textArgs) ([]host.LayerID, error) {
		layers, err := t.setText(a)
		if err != nil {
			return nil, err
		}
		layer, err := t.layer(string(layers[0]))
		if err == nil {
			t.noteIfOutside(layer.Bounds.Rectangle())
		}
		return layers, err
	})
}

func (t *target) setText(a textArgs) ([]host.LayerID, error) {
	if a.Layer == "" {
		if a.Text == nil {
			return nil, fault.New(fault.InvalidArgument, "text is required for a new layer").WithHint("Give text, or pass layer to change a text layer.")
		}
		name := t.name(a.Name, strings.TrimSpace(fmt.Sprintf("%.40s", strings.Join(strings.Fields(*a.Text), " "))))
		return t.create(justFresh, host.AddText{Added: host.Added{As: fresh, Name: name}, Text: a.onto(t.defaultText(a))})
	}
	layer, err := t.layer(a.Layer)
	if err != nil {
		return nil, err
	}
	if layer.Kind == host.PhotoshopTextLayer {
		return nil, fault.New(fault.Unsupported, "%s is Photoshop's text, which only Photoshop can set again", describe(layer)).
			WithHint("Hide it with layer_update, and add new text in its place by leaving layer out.")
	}
	if layer.Text == nil {
		return nil, fault.New(fault.InvalidArgument, "%s is not a text layer", describe(layer)).WithHint("Leave layer out to add new text.")
	}
	return t.applyTo(handles(layer), host.SetText{Layer: layer.ID, Text: a.onto(*layer.Text)}, rename(layer, a.Name))
}

func (t *target) defaultText(a textArgs) host.Text {
	const smallest = 12
	unit := math.Round(float64(min(t.doc.Width, t.doc.Height)) / 20)
	text := host.Text{Text: typeset.Text{Size: max(unit, smallest), Align: typeset.Left}, Color: host.Color{0, 0, 0, 255}, X: unit, Y: unit}
	switch a.Align {
	case typeset.Center:
		text.X = float64(t.doc.Width) / 2
	case typeset.Right:
		text.X = float64(t.doc.Width) - unit
	}
	return text
}

// onto returns text with the given settings in place of its own.
func (a textArgs) onto(text host.Text) host.Text {
	set(&text.Content, a.Text)
	set(&text.X, a.X)
	set(&text.Y, a.Y)
	set(&text.Font, a.Font)
	set(&text.Size, a.Size)
	set(&text.Color, a.Color)
	set(&text.Bold, a.Bold)
	set(&text.Italic, a.Italic)
	set(&text.Width, a.Width)
	set(&text.LineHeight, a.LineHeight)
	set(&text.LetterSpacing, a.LetterSpacing)
	text.Align = cmp.Or(a.Align, text.Align)
	return text
}

func (e *Editor) fontList() *command.Tool {
	type args struct {
		Query string `json:"query" range:",200" doc:"Only families whose name contains this."`
		command.Page
	}
	return command.Define(command.Info{
		Name: "font_list", Title: "List fonts", Level: config.Read,
		Description: "List the font families that text can use, with their styles.",
	}, func(call *command.Call, a args) (any, error) {
		var result struct {
			Fonts []typeset.Family `json:"fonts"`
			command.Paging
		}
		families, err := e.Fonts.Families(call, a.Query)
		result.Fonts, result.Paging = command.Paginate(families, a.Page)
		return result, err
	})
}
