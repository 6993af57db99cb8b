// Package vision turns pixels into masks. It chooses between a model and the methods that need none, and gives
// every mask the same fine edge.
package vision

import (
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/vision/matte"
	"github.com/easel/easel/internal/vision/worker"
)

// Strategy is a way to find things.
type Strategy string

// The strategies. Transparency is never asked for: it is what Auto does with a picture that is already cut out.
const (
	Auto         Strategy = "auto"
	Model        Strategy = "model"
	Background   Strategy = "background"
	GraphCut     Strategy = "graph_cut"
	Transparency Strategy = "transparency"
)

// Choices lists those that can be asked for.
func (Strategy) Choices() []string {
	return []string{string(Auto), string(Model), string(Background), string(GraphCut)}
}

// Request says what to find. With no prompt and no guide, that is the subject.
type Request struct {
	// Strategy may be empty, for Auto.
	Strategy Strategy
	Prompt   string
	matte.Guide
	// Single asks for one thing: all of a prompt's instances together, or the best of rival readings.
	Single bool
}

func (r Request) guided() bool { return !r.Box.Empty() || r.Include != nil || r.Exclude != nil }

// Finding is what answers to a request.
type Finding struct {
	Strategy Strategy
	Model    string
	// Things are best first, and there is at least one. For a prompt they are instances, and otherwise rival readings.
	Things []Thing
	Notes  []string
}

// Thing is something found. Its mask leaves the picture's own transparency out of account.
type Thing struct {
	*matte.Matte
	// Score is a model's confidence, or else how distinct the outline is.
	Score float64
}

// Finder finds things in pictures.
type Finder struct {
	Worker *worker.Client
}

// Find answers SUBJECT_NOT_FOUND rather than guess. permit says why no worker may be run, if none may.
func (f *Finder) Find(ctx context.Context, p *Picture, r Request, permit error) (Finding, error) {
	automatic := r.Strategy == "" || r.Strategy == Auto
	switch {
	case r.Prompt != "" && !automatic && r.Strategy != Model:
		return Finding{}, fault.New(fault.InvalidArgument, "the strategy %s cannot understand a prompt", r.Strategy).WithHint("Leave strategy or prompt out.")
	case r.Strategy == GraphCut && r.Box.Empty():
		return Finding{}, fault.New(fault.InvalidArgument, "the strategy graph_cut needs a box").WithHint("Give a box around the subject.")
	case p.shown.Empty():
		return Finding{}, fault.New(fault.SubjectNotFound, "the picture is wholly transparent").WithHint("Name a layer that shows something.")
	case r.Prompt != "" || r.Strategy == Model:
		if permit != nil {
			return Finding{}, permit
		}
		return f.byModel(ctx, p, r)
	case !automatic:
		return withoutModel(ctx, p, r, nil)
	case p.cutOut && !r.guided():
		return p.byTransparency(ctx)
	}
	var notes []string
	obstacle := permit
	if permit == nil {
		served, err := f.Worker.Capabilities(ctx)
		if err != nil {
			return Finding{}, err
		}
		if slices.ContainsFunc(r.kinds(), func(k worker.Kind) bool { return !slices.Contains(served, k) }) {
			obstacle = f.Worker.MustServe(ctx, r.kinds())
		} else {
			finding, err := f.byModel(ctx, p, r)
			if fault.CodeOf(err) != fault.SubjectNotFound {
				return finding, err
			}
			notes = append(notes, "The model found nothing, so a method without one was used.")
		}
	}
	finding, err := withoutModel(ctx, p, r, obstacle)
	if fault.CodeOf(err) == fault.SubjectNotFound && !r.guided() && p.shown != p.image.Bounds() {
		return p.byTransparency(ctx)
	}
	finding.Notes = append(notes, finding.Notes...)
	return finding, err
}

func (r Request) kinds() (kinds []worker.Kind) {
	if !r.guided() {
		return []worker.Kind{worker.Subject}
	}
	if !r.Box.Empty() {
		kinds = append(kinds, worker.Box)
	}
	if r.Include != nil || r.Exclude != nil {
		kinds = append(kinds, worker.Points)
	}
	return kinds
}

// withoutModel tells of the obstacle that kept a model from being tried, if there is one, where its own result is poor.
func withoutModel(ctx context.Context, p *Picture, r Request, obstacle error) (Finding, error) {
	// Below this, too much of an outline was guessed to go unremarked.
	const doubtful = 0.9
	var remedy string
	if obstacle != nil {
		remedy = fmt.Sprintf(" A model may do better, but %v. %s", obstacle, fault.From(obstacle).Hint)
	}
	picture, boxed := p.opaque(), !r.Box.Empty()
	if r.Box = r.Box.Intersect(picture.Bounds); boxed && r.Box.Empty() {
		return Finding{}, fault.New(fault.SubjectNotFound, "the picture is transparent in the box").WithHint("Give a box around the subject.")
	}
	var m *matte.Matte
	var err error
	strategy, hint := Background, "Look at the picture, and give segment, isolate_subject or the things of separate_layers a box around the subject, with the strategy auto."
	if r.Plain = r.Strategy == Background; !r.Plain {
		hint += " If the background is plain and the frame cuts the subject off, use the strategy background."
	}
	if r.Strategy != GraphCut {
		m, err = matte.Backdrop(ctx, picture, r.Guide)
	}
	if r.Strategy == GraphCut || r.Strategy != Background && boxed && (fault.CodeOf(err) == fault.SubjectNotFound || err == nil && isScrap(ctx, m, r.Box)) {
		hint = "Draw the box closely around the whole subject, and add points on it."
		if cut, cutErr := matte.Boxed(ctx, picture, r.Guide); m == nil || fault.CodeOf(cutErr) != fault.SubjectNotFound {
			strategy, m, err = GraphCut, cut, cutErr
		}
	}
	if fault.CodeOf(err) == fault.SubjectNotFound {
		err = fault.From(err).WithHint("%s%s", hint, remedy)
	}
	if err != nil {
		return Finding{}, err
	}
	finding := Finding{Strategy: strategy, Things: []Thing{{m, m.Distinct}}}
	if strategy == GraphCut || m.Distinct < doubtful {
		finding.Notes = []string{"The outline was found by colour alone, so look at it. In segment, isolate_subject and separate_layers, a box, points and exclude correct it." + remedy}
	}
	if !boxed && m.Mask.Occupied().Dx() == picture.Bounds.Dx() {
		finding.Notes = append(finding.Notes, "What was found reaches from side to side, so it may include a floor or a table. A box leaves that out.")
	}
	return finding, nil
}

// isScrap reports whether a matte is too little of its box to be what the box was drawn around.
func isScrap(ctx context.Context, m *matte.Matte, box image.Rectangle) bool {
	tally, err := Count(ctx, m.Mask)
	return err == nil && tally.Area*8 < int64(box.Dx())*int64(box.Dy())
}

func (f *Finder) byModel(ctx context.Context, p *Picture, r Request) (Finding, error) {
	seen, toSeen, err := p.forModel(ctx)
	if err != nil {
		return Finding{}, err
	}
	request := worker.Request{Prompt: r.Prompt}
	if r.Single && r.Prompt == "" {
		request.MaxInstances = 1
	}
	if !r.Box.Empty() {
		request.Box = toSeen.Cover(r.Box)
	}
	for i, point := range slices.Concat(r.Include, r.Exclude) {
		x, y := toSeen.Apply(float64(point.X)+0.5, float64(point.Y)+0.5)
		request.Points = append(request.Points, worker.Point{X: x, Y: y, Exclude: i >= len(r.Include)})
	}
	candidates, err := f.Worker.Segment(ctx, seen, request)
	if err != nil {
		return Finding{}, err
	}
	finding, picture := Finding{Strategy: Model}, p.opaque()
	picture.Bounds = p.image.Bounds()
	if r.Single && len(candidates) > 1 {
		finding.Notes = []string{fmt.Sprintf("All %d instances were taken together. separate_layers keeps them apart.", len(candidates))}
		if candidates, err = joined(ctx, candidates); err != nil {
			return Finding{}, err
		}
	}
	for _, candidate := range candidates {
		m, err := matte.Snap(ctx, picture, candidate.Mask, candidate.Soft)
		if err != nil {
			return Finding{}, err
		}
		if m != nil && !m.Mask.Occupied().Empty() {
			finding.Model, finding.Things = candidate.Model, append(finding.Things, Thing{m, candidate.Score})
		}
	}
	switch {
	case finding.Things != nil:
		return finding, nil
	case r.Prompt != "":
		return finding, fault.New(fault.SubjectNotFound, "the model found no %q", r.Prompt)
	}
	return finding, fault.New(fault.SubjectNotFound, "the model found nothing")
}

// joined makes one candidate of several, with the score of the last. Refined apart, they would have a seam.
func joined(ctx context.Context, candidates []worker.Candidate) (_ []worker.Candidate, err error) {
	all, masks := candidates[len(candidates)-1], make([]*pixel.Image, len(candidates))
	for i, candidate := range candidates {
		masks[i] = candidate.Mask
	}
	all.Mask, err = Union(ctx, masks...)
	return []worker.Candidate{all}, err
}
