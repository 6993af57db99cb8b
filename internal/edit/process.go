package edit

import (
	"cmp"
	"image"
	"io"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/icc"
)

// Excursion is a layer that goes out to another program, whose results come back as new layers above it.
type Excursion struct {
	t *target
	// source is nil for the whole picture.
	source *host.Layer
	region image.Rectangle
	alpha  bool
}

// Excursion holds the document. The layer may be root, for the whole picture.
func (e *Editor) Excursion(call *command.Call, document, layer string) (*Excursion, error) {
	t, err := e.target(call, document, layer)
	if err != nil {
		return nil, err
	}
	x := &Excursion{t: t, region: t.doc.Bounds()}
	if _, err := t.layer(layer); fault.CodeOf(err) == fault.LayerNotFound && sameName(layer, "root") {
		return x, nil
	}
	if x.source, err = t.drawnLayer(layer); err != nil {
		return nil, err
	}
	bounds := x.source.Bounds.Rectangle()
	x.region = x.region.Intersect(bounds)
	return x, t.checkOnCanvas(describe(x.source), bounds)
}

// WriteTIFF writes the part that is on the canvas, in 16 bits, with the document's profile and no other metadata.
func (x *Excursion) WriteTIFF(w io.Writer) error {
	view := host.View{Region: x.region, Depth: pixel.Depth16}
	if x.source != nil {
		if view.Subject, view.Layer = host.LayerContent, x.source.ID; x.source.Kind == host.GroupLayer {
			view.Subject = host.LayerAlone
		}
	}
	m, err := x.t.session.Read(x.t.call, view)
	if err != nil {
		return err
	}
	options := codec.Options{Format: codec.TIFF}
	if x.alpha = m.Layout().Alpha; x.t.doc.Profile != nil {
		options.Profile = x.t.doc.Profile.Bytes()
	}
	_, err = codec.Encode(x.t.call, w, m, options)
	return err
}

// Returned is a picture that came back.
type Returned struct {
	*codec.Picture
	Name  string
	Blend blend.Mode
}

// Place adds the pictures, the first lowest, and selects that one. It answers as an edit tool does.
func (x *Excursion) Place(results []Returned, preview bool) (any, error) {
	t := x.t
	var ops []host.Op
	var place host.Place
	clipped := false
	if x.source != nil {
		place, clipped = host.Place{Relation: host.Above, Layer: x.source.ID}, x.clips()
	}
	for i, result := range results {
		added := host.Added{As: host.New(i), Name: t.name("", result.Name), Place: place}
		// A program that writes no profile has not converted the colours either.
		op := host.AddPixels{Added: added, Image: result.Image.Moved(x.region.Min), Profile: t.doc.Profile}
		if result.Profile != nil {
			var err error
			if op.Profile, err = icc.Parse(result.Profile); err != nil {
				return nil, err
			}
		} else if result.Image.Layout().Gray != t.doc.Gray {
			op.Profile = nil
		}
		ops = append(ops, op, host.Update{Layer: added.As, Blend: new(cmp.Or(result.Blend, blend.Normal)), Clipped: &clipped})
		if t.doc.Selection != nil {
			ops = append(ops, host.AddMask{Layer: added.As, From: host.FromSelection})
		}
		x.noteDifferences(added.Name, result.Picture)
		place = host.Place{Relation: host.Above, Layer: added.As}
	}
	created, err := t.apply(append(ops, host.SelectLayers{Layers: justFresh})...)
	if err != nil {
		return nil, err
	}
	layers := make([]host.LayerID, len(results))
	for i := range layers {
		layers[i] = created[host.New(i)]
	}
	answer, err := t.result(layers, preview)
	// The first is named at the top level even when there are several, so that a later step can refer to it.
	if answer.Layer == nil {
		answer.Layer = answer.Layers[len(answer.Layers)-1]
	}
	return answer, err
}

// clips reports whether the results must be clipped to their source, so as to share its shape, opacity, blend and
// style. Otherwise they simply cover it, and can be moved or kept without it.
func (x *Excursion) clips() bool {
	l := x.source
	covers := !x.alpha && l.Opacity == 100 && l.Fill == nil && l.Blend == blend.Normal && l.Mask == nil && l.VectorMask == nil && l.Style == nil
	if l.Clipped && !covers {
		x.t.note("%s is clipped, so the result has the shape of its base, but not its own opacity, blend or mask.", describe(l))
	}
	return !covers || l.Clipped || len(x.t.clipped(l)) > 0
}

func (x *Excursion) noteDifferences(name string, picture *codec.Picture) {
	x.t.notes = append(x.t.notes, picture.Notes...)
	if got, sent := picture.Image.Bounds().Size(), x.region.Size(); got != sent {
		x.t.note("%s came back as %d×%d, not %d×%d. Its top left corner is where it was.", name, got.X, got.Y, sent.X, sent.Y)
	}
	if x.source == nil && x.alpha && !picture.Image.Layout().Alpha {
		x.t.note("%s came back without the transparency that it had.", name)
	}
}
