package photoshop

import (
	"context"
	"image"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
)

// Session is what a document in Photoshop can do, beyond those of every host.
type Session interface {
	// MakeSmart turns a layer into a smart object, which keeps its handle.
	MakeSmart(ctx context.Context, layer host.LayerID) (host.Outcome, error)
	// Develop runs the Camera Raw filter on a layer, within the selection.
	Develop(ctx context.Context, layer host.LayerID, settings CameraRaw) (host.Outcome, error)
	// Play runs a recorded action, if the user has allowed it in the panel.
	Play(ctx context.Context, action Action) error
}

var _ interface {
	Session
	host.Saver
	host.Finder
	host.Healer
	host.SmartFilterer
} = (*session)(nil)

// CameraRaw is the settings of one pass of the filter.
type CameraRaw struct {
	// Sliders marshals as an object with the keys that the plug-in's table has.
	Sliders any
	// Mixer has hue, saturation and luminance, each for up to eight colours from red to magenta.
	Mixer map[string][]int
	// Curve is the shadows, darks, lights and highlights of the parametric curve.
	Curve *[4]int
}

// Action is a recorded action.
type Action struct {
	Set     string `json:"set"`
	Name    string `json:"action"`
	Allowed bool   `json:"allowed"`
}

func (s *session) FiltersSmartObjects() {}

func (s *session) MakeSmart(ctx context.Context, layer host.LayerID) (host.Outcome, error) {
	return s.edit(ctx, func(e *editor) error {
		return e.on(ctx, layer, func(n *node) error {
			if n.Kind == host.SmartObjectLayer {
				return nil
			}
			if err := e.heedWithin([]host.LayerID{layer}); err != nil {
				return err
			}
			if n.Mask != nil {
				e.outcome.Notes.Add("The mask is now inside the smart object, which is trimmed to it.")
			}
			if err := e.convert(ctx, n, "makeSmart", host.SmartObjectLayer); err != nil {
				return err
			}
			// Photoshop decides whether opacity and blending go inside or stay outside.
			now, x := e.nodes[layer], e.expected[layer]
			x.Opacity, x.Blend, x.fill = now.Opacity, now.Blend, fillOf(now.Layer)
			return nil
		})
	})
}

func (s *session) Develop(ctx context.Context, layer host.LayerID, settings CameraRaw) (host.Outcome, error) {
	return s.edit(ctx, func(e *editor) error {
		return e.on(ctx, layer, func(n *node) error {
			if err := e.heed(layer, content); err != nil {
				return err
			}
			return e.filter(ctx, n, "cameraRaw", fields{"sliders": settings.Sliders, "mixer": settings.Mixer, "curve": settings.Curve})
		})
	})
}

func (s *session) Play(ctx context.Context, action Action) error {
	if err := s.touch(ctx); err != nil {
		return err
	}
	s.edited, s.saved = true, false
	if err := s.change(ctx, "playAction", fields{"set": action.Set, "action": action.Name}, nil); err != nil {
		return err
	}
	if problem := s.state.unusable(); problem != nil {
		return fault.New(fault.Unsupported, "the action was rolled back: %s", problem.Message).WithHint("Ask the user to play it by hand.")
	}
	return nil
}

// ActionSets returns the names of the sets in the Actions panel.
func (h *Host) ActionSets(ctx context.Context) (sets []string, err error) {
	err = h.ask(ctx, "actionSets", nil, &sets)
	return sets, err
}

// AllowedActions returns those that the user has allowed in the panel.
func (h *Host) AllowedActions(ctx context.Context) (allowed []Action, err error) {
	err = h.ask(ctx, "allowedActions", nil, &allowed)
	for i := range allowed {
		allowed[i].Allowed = true
	}
	return allowed, err
}

// Actions returns the names in one of the ActionSets. Each takes a round trip inside Photoshop, so they come a set at a time.
func (h *Host) Actions(ctx context.Context, set int) (names []string, err error) {
	err = h.ask(ctx, "actions", fields{"index": set}, &names)
	return names, err
}

// Find implements host.Finder.
func (s *session) Find(ctx context.Context, what host.Findable) (*pixel.Image, error) {
	return s.inCopy(ctx, true, func(c *session) (*pixel.Image, error) {
		if c.state.Selection != nil {
			c.queue("deselect", nil)
		}
		c.queue("selectLayers", fields{"layers": [][]int{c.order[0].state.Path}})
		if err := c.do(ctx, "find", fields{"sky": what == host.Sky}); err != nil {
			return nil, err
		}
		if c.doc.Selection == nil {
			return nil, fault.New(fault.SubjectNotFound, "Photoshop found no %s in the picture", what).WithHint("Select by shape or colour instead.")
		}
		bounds := c.doc.Selection.Rectangle()
		mask, err := c.render(ctx, selection, bounds, host.View{Region: bounds})
		if err != nil {
			return nil, err
		}
		return mask.Moved(bounds.Min), nil
	})
}

// Heal implements host.Healer with the content-aware fill, in a document of its own.
func (s *session) Heal(ctx context.Context, picture, holes *pixel.Image) (*pixel.Image, error) {
	origin := picture.Bounds().Min
	tagged := &codec.Picture{Image: picture}
	if s.profile != nil {
		tagged.Profile = s.profile.Bytes()
	}
	data, err := encode(ctx, tagged)
	if err != nil {
		return nil, err
	}
	c, err := s.host.begin(ctx, s.conn, "open", fields{"name": "Easel is working", "format": "png"}, [][]byte{data})
	if err != nil {
		return nil, err
	}
	defer c.Release()
	c.scratch = true
	if holes, err = c.asSelection(ctx, holes.Moved(image.Point{}.Sub(origin))); err != nil {
		return nil, err
	}
	if err := c.put(ctx, selection, holes, true); err != nil {
		return nil, err
	}
	if err := c.do(ctx, "fillFromSurroundings", c.order[0].with(nil)); err != nil {
		return nil, err
	}
	filled, err := c.fetch(ctx, composite, holes.Bounds(), holes.Bounds())
	if err != nil {
		return nil, err
	}
	return filled.Moved(origin), nil
}
