package worker

import (
	"bytes"
	"cmp"
	"context"
	"image"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/look"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/resample"
	"github.com/easel/easel/internal/vision/worker/protocol"
)

// MaxSide is the longest side at which a worker sees a picture. A caller that needs no larger masks saves time by
// giving a picture that is no larger.
const MaxSide = protocol.MaxSide

// Point lies on the thing that is meant, or else on something to exclude. The middle of pixel (0, 0) is (0.5, 0.5).
type Point = protocol.Point

// Request says what to find, in the picture's own coordinates. With no prompt, point or box, that is the subject.
type Request struct {
	Prompt string
	Points []Point
	// Box is none if it is the zero rectangle.
	Box image.Rectangle
	// MaxInstances is from 1 to 24; zero means 24.
	MaxInstances int
}

// Candidate is one thing found. Those for words are separate instances, if the model tells them apart. Those for
// points or a box are rival readings of one thing, such as a wheel and the whole car.
type Candidate struct {
	// Score is the model's own confidence, from 0 to 1.
	Score float64
	// Mask has 8 bits and the picture's bounds, and is not empty.
	Mask *pixel.Image
	// Soft is true if the mask's partial values are meant as partial cover: in a subject's matte, and where a slope
	// was chosen for words. Otherwise they are the model's doubt.
	Soft  bool
	Model string
}

// Segment returns what answers to the request in an sRGB picture, best first. Finding nothing is no error.
func (c *Client) Segment(ctx context.Context, picture *pixel.Image, r Request) (found []Candidate, err error) {
	bounds := picture.Bounds()
	r.Prompt = strings.TrimSpace(r.Prompt)
	if err := r.check(bounds); err != nil {
		return nil, err
	}
	seen := image.Rectangle{Max: host.Fit(bounds.Size(), image.Pt(MaxSide, MaxSide))}
	request := r.mapped(bounds, pixel.Stretching(bounds, seen))
	request.Threshold, request.Slope = c.settings.Threshold, c.settings.Slope
	if err := c.MustServe(ctx, request.Kinds()); err != nil {
		return nil, err
	}
	flat, err := flatten(ctx, picture, seen)
	if err != nil {
		return nil, err
	}
	var answer protocol.Answer
	var masks []*image.Gray
	if err := c.inTurn(ctx, func() (err error) {
		answer, masks, err = c.segment(ctx, flat, request)
		c.note(request.Kinds()[:1], answer, err)
		return err
	}); err != nil {
		return nil, err
	}
	soft := request.Kinds()[0] == Subject || r.Prompt != "" && request.Slope != 0
	for i, gray := range masks {
		mask, err := enlarge(ctx, gray, bounds)
		if err != nil {
			return nil, err
		}
		if !mask.Occupied().Empty() {
			found = append(found, Candidate{Score: *answer.Candidates[i].Score, Mask: mask, Soft: soft, Model: protocol.Shorten(answer.Model)})
		}
	}
	slices.SortStableFunc(found, func(a, b Candidate) int { return cmp.Compare(b.Score, a.Score) })
	return found, nil
}

func (c *Client) segment(ctx context.Context, picture *pixel.Image, r protocol.Request) (answer protocol.Answer, masks []*image.Gray, err error) {
	if err := c.start(ctx); err != nil {
		return answer, nil, err
	}
	if err := c.show(ctx, picture); err != nil {
		return answer, nil, err
	}
	if answer, err = c.ask(ctx, protocol.Question{Segment: &r}); err != nil {
		return answer, nil, err
	}
	for _, candidate := range answer.Candidates {
		mask, err := candidate.Decode(picture.Bounds().Size())
		if err != nil {
			c.dismiss()
			return answer, nil, err
		}
		masks = append(masks, mask)
	}
	return answer, masks, nil
}

// MustServe says how to get what is missing.
func (c *Client) MustServe(ctx context.Context, kinds []Kind) error {
	if c.settings.Worker == nil {
		// One model answers, and takes any box itself.
		_, err := c.installed(kinds[0])
		return err
	}
	serves, err := c.Capabilities(ctx)
	for _, kind := range kinds {
		if err == nil && !slices.Contains(serves, kind) {
			err = fault.New(fault.ModelUnavailable, "the vision worker in the settings serves %v, and not %s", serves, kind).
				WithHint("Ask in a way that it serves, or ask the user to leave vision_worker out of the settings and run easel models list.")
		}
	}
	return err
}

// show sends a picture unless the worker holds it, and with it whatever its models have made of it.
func (c *Client) show(ctx context.Context, picture *pixel.Image) error {
	s := c.session
	if s.picture != nil && s.picture.Equal(picture) {
		return nil
	}
	var encoded bytes.Buffer
	if _, err := codec.Encode(ctx, &encoded, picture, codec.Options{Format: codec.PNG}); err != nil {
		return err
	}
	s.picture = nil
	if _, err := c.ask(ctx, protocol.Question{Picture: encoded.Bytes()}); err != nil {
		return err
	}
	s.picture = picture
	return nil
}

func (r Request) check(bounds image.Rectangle) error {
	within := func(value, least, most float64) bool { return value >= least && value <= most }
	switch {
	case bounds.Empty():
		return fault.New(fault.SubjectNotFound, "the picture has no pixels")
	case utf8.RuneCountInString(r.Prompt) > protocol.MaxPrompt:
		return fault.New(fault.OutOfRange, "the prompt is longer than %d characters", protocol.MaxPrompt).WithHint(`Name the thing in a few words, such as "red fox".`)
	case len(r.Points) > protocol.MaxPoints:
		return fault.New(fault.OutOfRange, "there are %d points, and %d is the most", len(r.Points), protocol.MaxPoints)
	case r.Box != image.Rectangle{} && !r.Box.Overlaps(bounds):
		return fault.New(fault.OutOfRange, "the box %v covers none of the picture, which is %v", r.Box, bounds)
	case r.MaxInstances < 0 || r.MaxInstances > protocol.MaxCandidates:
		return fault.New(fault.OutOfRange, "the number of instances, %d, is not from 1 to %d", r.MaxInstances, protocol.MaxCandidates)
	}
	for _, p := range r.Points {
		if !within(p.X, float64(bounds.Min.X), float64(bounds.Max.X)) || !within(p.Y, float64(bounds.Min.Y), float64(bounds.Max.Y)) {
			return fault.New(fault.OutOfRange, "the point (%g, %g) is outside the picture, which is %v", p.X, p.Y, bounds)
		}
	}
	return nil
}

func (r Request) mapped(bounds image.Rectangle, m pixel.Matrix) protocol.Request {
	mapped := protocol.Request{Prompt: r.Prompt, MaxInstances: cmp.Or(r.MaxInstances, protocol.MaxCandidates)}
	for _, p := range r.Points {
		p.X, p.Y = m.Apply(p.X, p.Y)
		mapped.Points = append(mapped.Points, p)
	}
	if !r.Box.Empty() {
		left, top, right, bottom := m.Extent(r.Box.Intersect(bounds))
		mapped.Box = &[4]float64{left, top, right, bottom}
	}
	return mapped
}

// flatten returns the picture as 8-bit RGB over grey, against which both white and black things stand out.
func flatten(ctx context.Context, picture *pixel.Image, to image.Rectangle) (*pixel.Image, error) {
	opaque := look.Matted(picture.As(pixel.Layout{Depth: pixel.Depth8, Alpha: picture.Layout().Alpha}), &host.Color{128, 128, 128, 255})
	return resample.Transform(ctx, pixel.Extend(opaque, picture.Bounds(), pixel.AllSides), pixel.Stretching(picture.Bounds(), to), to)
}

func enlarge(ctx context.Context, gray *image.Gray, to image.Rectangle) (*pixel.Image, error) {
	mask, err := pixel.FromRows(ctx, gray.Rect, pixel.MaskLayout(pixel.Depth8), func(y int, rows [][]byte) { copy(rows[0], gray.Pix[y*gray.Stride:]) })
	if err != nil {
		return nil, err
	}
	return resample.TransformCutOut(ctx, pixel.Extend(mask, gray.Rect, pixel.AllSides), pixel.Stretching(gray.Rect, to), to)
}
