package edit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/kernel"
	"github.com/easel/easel/internal/vision"
)

const (
	mostPrompts = 8
	// mostSeparated counts the background too.
	mostSeparated = 24
)

// cutting are the arguments of the tools that mask copies of a layer.
type cutting struct {
	Layer string `json:"layer"`
	editing
}

func (e *Editor) layerSight(call *command.Call, a cutting) (*sight, error) {
	t, err := e.target(call, a.Document, a.Layer)
	if err != nil {
		return nil, err
	}
	source, err := t.drawnLayer(a.Layer)
	if err != nil {
		return nil, err
	}
	return t.sight(source)
}

// maskedCopy returns the operations that copy the source and hide all of it but a mask. A copy that goes behind the mask
// hides only what that covers wholly: two layers that shared a soft edge would be up to a quarter transparent there.
func (s *sight) maskedCopy(added host.Added, mask *pixel.Image, behind bool) ([]host.Op, error) {
	ops := []host.Op{host.Duplicate{Added: added, Layer: s.source.ID}, host.Update{Layer: added.As, Visible: new(true)}}
	if s.source.Clipped && added.Place.Layer != s.source.ID {
		// Away from its base, the copy would show nothing.
		ops = append(ops, host.Update{Layer: added.As, Clipped: new(false)})
	}
	if s.source.Mask != nil {
		ops = append(ops, host.RemoveMask{Layer: added.As})
	}
	from, area, within := host.FromBlack, mask.Bounds(), (*pixel.Image)(nil)
	if isMasked(s.source) {
		var err error
		if within, err = s.t.read(host.View{Subject: host.LayerMask, Layer: s.source.ID, Region: s.area}); err != nil {
			return nil, err
		}
		area = s.area
	} else if behind {
		from = host.FromWhite
	}
	var err error
	if behind || within != nil {
		shown := mask
		mask, err = pixel.Render(s.t.call, pixel.Func(shown.Layout(), func(dst *pixel.Block) {
			if shown.Read(dst); behind {
				for i, cover := range dst.Color[0] {
					dst.Color[0][i] = 1 - float32(int(cover))
				}
			}
			if within != nil {
				old := pixel.NewBlock(dst.Rect, within.Layout())
				defer old.Release()
				within.Read(old)
				kernel.Multiply(dst.Color[0], old.Color[0])
			}
		}), area)
	}
	return append(ops, host.AddMask{Layer: added.As, From: from}, host.PaintMask{Layer: added.As, Image: mask}), err
}

// cutOut returns the operations that make a copy of the source which shows only a thing, with no fringe.
func (s *sight) cutOut(added host.Added, thing vision.Thing) ([]host.Op, error) {
	ops, err := s.maskedCopy(added, thing.Mask, false)
	if err != nil {
		return nil, err
	}
	return s.unfringe(ops, added.As, thing.Rim)
}

// unfringe adds the operation that paints a rim on a copy of the source, if it needs one.
func (s *sight) unfringe(ops []host.Op, layer host.LayerID, find func(context.Context) (*pixel.Image, error)) ([]host.Op, error) {
	if s.source.Kind != host.PixelLayer {
		return ops, nil
	}
	rim, err := find(s.t.call)
	if rim == nil {
		return ops, err
	}
	return append(ops, host.Paint{Layer: layer, Image: rim, Profile: s.t.doc.Profile, Blend: blend.Normal, Atop: true}), nil
}

func (s *sight) hideSource() host.Op {
	s.t.note("%s is unchanged, and hidden.", describe(s.source))
	if !s.source.Bounds.Rectangle().In(s.t.doc.Bounds()) && s.source.Kind == host.PixelLayer {
		s.t.note("Only its part on the canvas was looked at, and the rest counts as background.")
	}
	if s.source.Style != nil {
		s.t.note("Each copy has its style, which now follows the cut edge.")
	}
	return host.Update{Layer: s.source.ID, Visible: new(false)}
}

func (e *Editor) isolateSubject() *command.Tool {
	type args struct {
		seeking
		cutting
	}
	type result struct {
		editResult
		Source host.LayerID `json:"source"`
		method
		extent
	}
	return command.Define(command.Info{
		Name: "isolate_subject", Title: "Cut out", Level: config.Edit,
		Description: "Remove the background: mask a copy and hide the layer. Busy pictures need a box or a model.",
	}, func(call *command.Call, a args) (any, error) {
		s, err := e.layerSight(call, a.cutting)
		if err != nil {
			return nil, err
		}
		finding, err := s.find(a.seeking, true)
		if err != nil {
			return nil, err
		}
		t, thing := s.t, finding.Things[0]
		// Directly above the source, the copy takes over whatever was clipped to it.
		added := host.Added{As: fresh, Name: t.name("", cmp.Or(strings.TrimSpace(a.Prompt), "Subject")), Place: host.Place{Relation: host.Above, Layer: s.source.ID}}
		ops, err := s.cutOut(added, thing)
		if err != nil {
			return nil, err
		}
		answer := result{Source: s.source.ID, method: methodOf(finding)}
		if answer.extent, err = s.extent(thing); err != nil {
			return nil, err
		}
		layers, err := t.create(justFresh, append(ops, s.hideSource())...)
		if err == nil {
			err = s.rememberRim(layers[0], thing.Mask.Occupied())
		}
		if err != nil {
			return nil, err
		}
		answer.editResult, err = t.result(layers, a.Preview)
		return answer, err
	})
}

// separated is a thing that gets a layer of its own.
type separated struct {
	Layer  host.LayerID `json:"layer"`
	Name   string       `json:"name"`
	Prompt string       `json:"prompt,omitempty"`
	method
	extent
	thing vision.Thing
}

type overlap struct {
	Layers [2]host.LayerID `json:"layers"`
	Area   int64           `json:"area"`
}

type separation struct {
	editResult
	Source     host.LayerID `json:"source"`
	Things     []*separated `json:"things"`
	Background host.LayerID `json:"background"`
	Overlaps   []overlap    `json:"overlaps"`
}

// pointedAt is a thing that the caller has found by eye.
type pointedAt struct {
	Name string `json:"name" range:",200"`
	pointing
}

func (e *Editor) separateLayers() *command.Tool {
	type args struct {
		Prompts []string    `json:"prompts" doc:"Up to 8; needs a model."`
		Things  []pointedAt `json:"things" doc:"Or say where each is, front first."`
		cutting
	}
	return command.Define(command.Info{
		Name: "separate_layers", Title: "Separate things", Level: config.Edit,
		Description: "Make a group of masked copies of a layer: each thing (left out, the subject) and the background. Reports overlaps.",
	}, func(call *command.Call, a args) (any, error) {
		if err := cmp.Or(checkPrompts(a.Prompts), checkThings(a.Things)); err != nil {
			return nil, err
		}
		s, err := e.layerSight(call, a.cutting)
		if err != nil {
			return nil, err
		}
		things, err := s.findEach(a.Prompts, a.Things)
		if err != nil {
			return nil, err
		}
		return s.separate(things, a.Preview)
	})
}

func checkPrompts(prompts []string) error {
	if len(prompts) > mostPrompts {
		return fault.New(fault.LimitExceeded, "there are %d prompts, and %d is the most", len(prompts), mostPrompts).
			WithHint("Separate some things first, and then the others from the background layer.")
	}
	for i, prompt := range prompts {
		if folded(prompt) == "" {
			return fault.New(fault.InvalidArgument, "prompts has an empty item").WithHint("Name a thing in each.")
		}
		if slices.ContainsFunc(prompts[:i], func(earlier string) bool { return sameName(earlier, prompt) }) {
			return fault.New(fault.InvalidArgument, "prompts has %.200q twice", prompt).WithHint("Name each kind of thing once. Its instances are kept apart.")
		}
	}
	return nil
}

func checkThings(things []pointedAt) error {
	if len(things) >= mostSeparated {
		return fault.New(fault.LimitExceeded, "there are %d things, and %d is the most", len(things), mostSeparated-1).
			WithHint("Separate some things first, and then the others from the background layer.")
	}
	for i, thing := range things {
		if thing.Box == nil && len(thing.Points) == 0 {
			return fault.New(fault.InvalidArgument, "thing %d has no box and no points", i+1).WithHint("Say where it is. A name only names its layer.")
		}
	}
	return nil
}

func (s *sight) findEach(prompts []string, pointed []pointedAt) (things []*separated, err error) {
	add := func(name string, a seeking) error {
		finding, err := s.find(a, a.Prompt == "")
		if err != nil {
			return err
		}
		if len(things)+len(finding.Things) >= mostSeparated {
			return fault.New(fault.LimitExceeded, "with the %d instances of %q and the background, there would be more than %d layers", len(finding.Things), name, mostSeparated).
				WithHint("Give fewer or narrower prompts. isolate_subject puts all instances in one layer.")
		}
		for _, thing := range finding.Things {
			one := &separated{Name: s.t.name("", cmp.Or(name, "Subject")), Prompt: a.Prompt, method: methodOf(finding), thing: thing}
			if one.extent, err = s.extent(thing); err != nil {
				return err
			}
			things = append(things, one)
		}
		return nil
	}
	for i, thing := range pointed {
		if err := add(strings.TrimSpace(thing.Name), seeking{pointing: thing.pointing}); err != nil {
			return nil, fault.About(fmt.Sprint("thing ", i+1), err)
		}
	}
	if len(prompts)+len(pointed) == 0 {
		prompts = []string{""}
	}
	for _, prompt := range prompts {
		prompt = strings.TrimSpace(prompt)
		if err := add(prompt, seeking{Prompt: prompt}); err != nil {
			return nil, err
		}
	}
	return things, nil
}

func (s *sight) separate(things []*separated, preview bool) (*separation, error) {
	t, group, background := s.t, host.New(len(things)), host.New(len(things)+1)
	inGroup := func(as host.LayerID, name string) host.Added {
		return host.Added{As: as, Name: name, Place: host.Place{Relation: host.Bottom, Layer: group}}
	}
	ops := []host.Op{host.AddGroup{Added: host.Added{As: group, Name: t.name("", s.source.Name+separatedMark), Place: host.Place{Relation: host.Above, Layer: s.source.ID}}}}
	masks := make([]*pixel.Image, len(things))
	for i, one := range things {
		masks[i] = one.thing.Mask
		more, err := s.cutOut(inGroup(host.New(i), one.Name), one.thing)
		if err != nil {
			return nil, err
		}
		ops = append(ops, more...)
	}
	union, err := vision.Union(t.call, masks...)
	if err != nil {
		return nil, err
	}
	rest, err := s.maskedCopy(inGroup(background, t.name("", "Background")), union, true)
	if err != nil {
		return nil, err
	}
	for _, one := range things {
		if rest, err = s.unfringe(rest, background, one.thing.Behind); err != nil {
			return nil, err
		}
	}
	if s.source.Clipped {
		rest = append(rest, host.Update{Layer: group, Clipped: new(true)})
	}
	created, err := t.apply(slices.Concat(ops, rest, []host.Op{s.hideSource(), host.SelectLayers{Layers: justFresh}})...)
	if err == nil {
		err = s.rememberRim(created[background], union.Occupied())
	}
	if err != nil {
		return nil, err
	}
	answer := &separation{Source: s.source.ID, Things: things, Background: created[background], Overlaps: []overlap{}}
	for i, one := range things {
		one.Layer = created[host.New(i)]
		if err := s.rememberRim(one.Layer, one.thing.Mask.Occupied()); err != nil {
			return nil, err
		}
		for _, earlier := range things[:i] {
			area, err := vision.Overlap(t.call, earlier.thing.Mask, one.thing.Mask)
			if err != nil {
				return nil, err
			}
			if area > 0 {
				answer.Overlaps = append(answer.Overlaps, overlap{[2]host.LayerID{earlier.Layer, one.Layer}, area})
			}
		}
	}
	answer.editResult, err = t.result([]host.LayerID{created[group]}, preview)
	return answer, err
}
