package edit

import (
	"cmp"
	"image"
	"math"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/vision"
	"github.com/easel/easel/internal/vision/worker/protocol"
)

// VisionTools declares the vision toolset.
func (e *Editor) VisionTools() []*command.Tool {
	tools := []*command.Tool{e.segment(), e.isolateSubject(), e.separateLayers()}
	for _, tool := range tools {
		tool.Toolset, tool.Worst = "vision", config.External
	}
	return tools
}

// pointing are the arguments that say where a thing is.
type pointing struct {
	Box     *host.Rect   `json:"box"`
	Points  [][2]float64 `json:"points" doc:"[x, y] on it."`
	Exclude [][2]float64 `json:"exclude" doc:"[x, y] off it."`
}

// seeking are the arguments that say what to find.
type seeking struct {
	Prompt string `json:"prompt" doc:"Needs a model."`
	pointing
	Strategy vision.Strategy `json:"strategy"`
}

// sight is a picture in which things are sought.
type sight struct {
	*vision.Picture
	t    *target
	area image.Rectangle
	// source is nil for the composite.
	source *host.Layer
}

// sight reads the part of a layer that is on the canvas, as its mask shows it, or else the composite.
func (t *target) sight(source *host.Layer) (*sight, error) {
	view := host.View{Region: t.doc.Bounds()}
	if source != nil {
		if view.Subject, view.Layer = host.LayerAlone, source.ID; source.Kind == host.PixelLayer {
			view.Subject = host.LayerContent
		}
		if !source.Bounds.Rectangle().Overlaps(view.Region) {
			return nil, fault.New(fault.SubjectNotFound, "%s has no pixels on the canvas", describe(source)).WithHint("Name a layer that shows something.")
		}
		// The margin shows whether the layer is a shape in empty space.
		view.Region = view.Region.Intersect(source.Bounds.Rectangle().Inset(-1))
	}
	m, err := t.read(view)
	if err == nil && view.Subject == host.LayerContent && isMasked(source) {
		var mask *pixel.Image
		if mask, err = t.read(host.View{Subject: host.LayerMask, Layer: source.ID, Region: view.Region}); err == nil {
			m, err = pixel.Render(t.call, pixel.Masked(m, mask), view.Region)
		}
	}
	if err != nil {
		return nil, err
	}
	return &sight{vision.NewPicture(m, t.doc.Profile), t, view.Region, source}, nil
}

func isMasked(layer *host.Layer) bool { return layer.Mask != nil && layer.Mask.Enabled }

func (s *sight) find(a seeking, single bool) (finding vision.Finding, err error) {
	request := vision.Request{Strategy: a.Strategy, Prompt: strings.TrimSpace(a.Prompt), Single: single}
	if box := a.Box; box != nil {
		if box.Width < 1 || box.Height < 1 {
			return finding, fault.New(fault.OutOfRange, "the box is %d × %d", box.Width, box.Height).WithHint("Give it a width and a height of 1 or more.")
		}
		if request.Box = box.Rectangle().Intersect(s.area); request.Box.Empty() {
			return finding, s.outside("the box", float64(box.X), float64(box.Y))
		}
	}
	if count := len(a.Points) + len(a.Exclude); count > protocol.MaxPoints {
		return finding, fault.New(fault.LimitExceeded, "there are %d points, and %d is the most", count, protocol.MaxPoints).WithHint("Give a box, and only a few points.")
	}
	if request.Include, err = s.points(a.Points); err != nil {
		return finding, err
	}
	if request.Exclude, err = s.points(a.Exclude); err != nil {
		return finding, err
	}
	finding, err = s.t.Vision.Find(s.t.call, s.Picture, request, s.t.call.Require(config.External, "running a vision model"))
	if request.Prompt != "" && fault.CodeOf(err) == fault.ModelUnavailable {
		err = orElse(err, "Or go on without it: look with preview and grid: true, and give a box in place of the words (to separate_layers, as things).")
	}
	for _, note := range finding.Notes {
		s.t.note("%s", note)
	}
	return finding, err
}

func (s *sight) points(given [][2]float64) (points []image.Point, err error) {
	for _, p := range given {
		point := image.Pt(int(math.Floor(p[0])), int(math.Floor(p[1])))
		if !point.In(s.area) {
			return nil, s.outside("the point", p[0], p[1])
		}
		points = append(points, point)
	}
	return points, nil
}

func (s *sight) outside(what string, x, y float64) error {
	if s.area == s.t.doc.Bounds() {
		return s.t.offCanvas(what, x, y)
	}
	return fault.New(fault.OutOfRange, "%s at %.8g, %.8g lies outside %s", what, x, y, describe(s.source)).
		WithHint("Give pixels from the top left of the document, not of the layer.")
}

// subject returns the coverage of the composite's subject, and how it was found.
func (t *target) subject() (*pixel.Image, vision.Strategy, error) {
	s, err := t.sight(nil)
	if err != nil {
		return nil, "", err
	}
	finding, err := s.find(seeking{}, true)
	if err != nil {
		return nil, "", err
	}
	t.note("The subject was found by the strategy %s.", finding.Strategy)
	coverage, err := s.Coverage(t.call, finding.Things[0].Mask)
	return coverage, finding.Strategy, err
}

// method says how things were found.
type method struct {
	Strategy vision.Strategy `json:"strategy"`
	Model    string          `json:"model,omitempty"`
}

func methodOf(finding vision.Finding) method { return method{finding.Strategy, finding.Model} }

// extent describes a mask.
type extent struct {
	Score float64    `json:"score"`
	Box   *host.Rect `json:"box"`
	// Area is in pixels.
	Area    int64   `json:"area"`
	Proxies proxies `json:"proxies"`
}

// proxies are shares that hint at a mask's quality. Without the true mask, nothing measures its accuracy.
type proxies struct {
	// Coverage is of the canvas, PartialAlpha of the pixels shown, and DistinctEdge of the outline.
	Coverage     float64 `json:"coverage"`
	PartialAlpha float64 `json:"partial_alpha"`
	DistinctEdge float64 `json:"distinct_edge"`
}

func (s *sight) extent(thing vision.Thing) (extent, error) {
	coverage, err := s.Coverage(s.t.call, thing.Mask)
	if err != nil {
		return extent{}, err
	}
	tally, err := vision.Count(s.t.call, coverage)
	return extent{pixel.Rounded(thing.Score, 3), host.RectOf(coverage.Occupied()), tally.Area, proxies{
		Coverage:     pixel.Rounded(float64(tally.Area)/float64(s.t.doc.Width)/float64(s.t.doc.Height), 4),
		PartialAlpha: pixel.Rounded(float64(tally.Partial)/float64(max(tally.Shown, 1)), 4),
		DistinctEdge: pixel.Rounded(thing.Distinct, 3),
	}}, err
}

func (e *Editor) segment() *command.Tool {
	type args struct {
		seeking
		Layer string `json:"layer"`
		onDocument
	}
	type result struct {
		Document string `json:"document"`
		method
		Candidates []extent `json:"candidates"`
		Notes      []string `json:"notes,omitempty"`
	}
	return command.Define(command.Info{
		Name: "segment", Title: "Find things", Level: config.Read,
		Description: "Show scored candidates for the subject, or what is named or pointed at. No edit.",
	}, func(call *command.Call, a args) (any, error) {
		t, err := e.target(call, a.Document, a.Layer)
		if err != nil {
			return nil, err
		}
		var source *host.Layer
		if a.Layer != "" {
			if source, err = t.drawnLayer(a.Layer); err != nil {
				return nil, err
			}
		}
		s, err := t.sight(source)
		if err != nil {
			return nil, err
		}
		finding, err := s.find(a.seeking, false)
		if err != nil {
			return nil, err
		}
		candidates := make([]extent, len(finding.Things))
		for i, thing := range finding.Things {
			if candidates[i], err = s.extent(thing); err != nil {
				return nil, err
			}
		}
		return result{t.doc.ID, methodOf(finding), candidates, t.notes}, s.Show(call, finding.Things, t.Fonts)
	})
}

// aroundSubject returns the subject's box with a margin, widened or heightened to an aspect if one is given.
func (t *target) aroundSubject(a cropArgs) (image.Rectangle, error) {
	if a.X != nil || a.Y != nil || a.Width != 0 || a.Height != 0 {
		return image.Rectangle{}, fault.New(fault.InvalidArgument, "subject cannot go with x, y, width or height").WithHint("Shape the crop with margin and aspect.")
	}
	mask, strategy, err := t.subject()
	if fault.CodeOf(err) == fault.SubjectNotFound {
		err = fault.From(err).WithHint("Look with preview and grid: true, and place the crop yourself: leave subject out, and give x and y with aspect or a size.")
	}
	if err != nil {
		return image.Rectangle{}, err
	}
	rect := mask.Occupied()
	// A cut-out has empty space around it anyway, but a photograph must not gain any unasked.
	if a.Aspect != nil && a.Margin == nil && strategy != vision.Transparency {
		return t.framing(rect, *a.Aspect), nil
	}
	rect = rect.Inset(-int(math.Round(float64(max(rect.Dx(), rect.Dy())) * *cmp.Or(a.Margin, new(0.0)) / 100)))
	if a.Aspect == nil {
		return rect, nil
	}
	size := image.Pt(max(rect.Dx(), side(float64(rect.Dy())*a.Aspect.ratio)), rect.Dy())
	if size.X == rect.Dx() {
		size.Y = max(size.Y, side(float64(size.X)/a.Aspect.ratio))
	}
	corner := rect.Min.Sub(size.Sub(rect.Size()).Div(2))
	return image.Rectangle{corner, corner.Add(size)}, nil
}

// framing returns the largest rectangle of an aspect on the canvas, as nearly centred on a subject as it can be.
// A subject that is too tall loses its foot, not its head.
func (t *target) framing(subject image.Rectangle, shape aspect) image.Rectangle {
	canvas := t.doc.Bounds().Size()
	size := image.Pt(min(canvas.X, side(float64(canvas.Y)*shape.ratio)), min(canvas.Y, side(float64(canvas.X)/shape.ratio)))
	corner, last := subject.Min.Sub(size.Sub(subject.Size()).Div(2)), canvas.Sub(size)
	corner = image.Pt(min(max(corner.X, 0), last.X), min(max(min(corner.Y, subject.Min.Y), 0), last.Y))
	frame := image.Rectangle{corner, corner.Add(size)}
	if !subject.In(frame) {
		t.note("The subject is %d × %d, so the crop cuts into it. To keep all of it, undo and give a margin, which extends the canvas.", subject.Dx(), subject.Dy())
	}
	return frame
}
