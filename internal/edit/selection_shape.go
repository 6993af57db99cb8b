package edit

import (
	"cmp"
	"image"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/pixel/pick"
	"github.com/easel/easel/internal/pixel/shape"
	"github.com/easel/easel/internal/pixel/vector"
)

// shapeSource returns the mask that the arguments describe, and a rectangle outside which it is zero.
func (t *target) shapeSource(a selectArgs) (pixel.Source, image.Rectangle, error) {
	switch a.Shape {
	case "rectangle", "ellipse":
		return t.boxShape(a)
	case "polygon":
		return t.polygon(a.Points)
	case "color_range":
		src, err := t.colorRange(a)
		return src, t.doc.Bounds(), err
	}
	read := t.storedMask
	switch a.Shape {
	case "contiguous":
		read = t.contiguous
	case string(host.MainSubject), string(host.Sky):
		read = t.recognised
	}
	mask, err := read(a)
	if err != nil {
		return nil, image.Rectangle{}, err
	}
	return mask, mask.Bounds(), nil
}

func (t *target) boxShape(a selectArgs) (pixel.Source, image.Rectangle, error) {
	corner := image.Pt(a.X, a.Y)
	rect := image.Rectangle{corner, corner.Add(image.Pt(cmp.Or(a.Width, t.doc.Width-a.X), cmp.Or(a.Height, t.doc.Height-a.Y)))}
	if err := t.checkOnCanvas("the "+a.Shape, rect); err != nil {
		return nil, rect, err
	}
	if a.Shape == "ellipse" {
		return shape.Ellipse(rect, t.doc.Depth), rect, nil
	}
	return shape.Rectangle(rect, t.doc.Depth), rect, nil
}

func (t *target) polygon(points [][2]float64) (pixel.Source, image.Rectangle, error) {
	if len(points) < 3 {
		return nil, image.Rectangle{}, fault.New(fault.InvalidArgument, "a polygon needs three points, and has %d", len(points))
	}
	corners := make([]vector.Point, len(points))
	for i, p := range points {
		corners[i] = vector.Point{X: p[0], Y: p[1]}
	}
	path := vector.Polygon(corners, vector.NonZero)
	if path.Bounds().Empty() {
		return nil, image.Rectangle{}, fault.New(fault.InvalidArgument, "the polygon's points lie on one line, and enclose nothing")
	}
	return path.Mask(t.doc.Depth), path.Bounds(), t.checkOnCanvas("the polygon", path.Bounds())
}

// storedMask reads a channel, or a layer's alpha or mask.
func (t *target) storedMask(a selectArgs) (*pixel.Image, error) {
	switch a.Shape {
	case "load":
		name, err := t.channel(a.Name)
		if err != nil {
			return nil, err
		}
		return t.read(host.View{Subject: host.Channel, Channel: name, Region: t.doc.Bounds()})
	case "layer_mask":
		view, err := t.view(picturing{Layer: a.Layer, Mask: true})
		if err != nil {
			return nil, err
		}
		return t.read(view)
	}
	layer, err := t.drawnLayer(a.Layer)
	if err != nil {
		return nil, err
	}
	return t.read(host.View{Subject: host.LayerAlpha, Layer: layer.ID, Region: layer.Bounds.Rectangle().Intersect(t.doc.Bounds())})
}

// recognised leaves it to the app to find the subject or the sky, if it can.
func (t *target) recognised(a selectArgs) (*pixel.Image, error) {
	finder, ok := t.session.Session.(host.Finder)
	if !ok && a.Shape == string(host.MainSubject) {
		mask, _, err := t.subject()
		return mask, err
	} else if !ok {
		return nil, fault.New(fault.Unsupported, "the host %s cannot find the %s", t.doc.Host, a.Shape).
			WithHint("The host photoshop can. Here, select contiguous at a point in the sky, and add color_range for the gaps.")
	}
	return finder.Find(t.call, host.Findable(a.Shape))
}

// picture reads the composite, or a layer if one is named.
func (t *target) picture(ref string) (*pixel.Image, error) {
	view, err := t.view(picturing{Layer: ref})
	if err != nil {
		return nil, err
	}
	return t.read(view)
}

func (t *target) colorRange(a selectArgs) (pixel.Source, error) {
	if (a.Color == nil) == (a.Tones == "") {
		return nil, fault.New(fault.InvalidArgument, "color_range takes one of color and tones").
			WithHint("Give a color, or tones: highlights, midtones or shadows.")
	}
	m, err := t.picture(a.Layer)
	if err != nil {
		return nil, err
	}
	fuzziness := float32(a.Fuzziness / 255)
	if a.Color == nil {
		return pick.Tones(m, pick.Bands[a.Tones], fuzziness), nil
	}
	toSRGB, err := icc.NewTransform(t.doc.Profile, nil)
	if err != nil {
		return nil, err
	}
	return pick.Color(toSRGB.Source(m), a.Color.Pixel(), fuzziness), nil
}

func (t *target) contiguous(a selectArgs) (*pixel.Image, error) {
	if err := t.checkOnCanvas("the point", image.Rect(a.X, a.Y, a.X+1, a.Y+1)); err != nil {
		return nil, err
	}
	m, err := t.picture(a.Layer)
	if err != nil {
		return nil, err
	}
	return pick.Contiguous(t.call, m, image.Pt(a.X, a.Y), float32(a.Tolerance/255))
}
