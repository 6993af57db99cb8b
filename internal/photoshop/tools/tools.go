// Package tools is the photoshop toolset: what only Photoshop can do.
package tools

import (
	"bytes"
	"context"
	"image"
	"image/jpeg"
	"slices"
	"strings"

	"golang.org/x/image/draw"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/edit"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/photoshop"
)

// Toolset holds what the tools share.
type Toolset struct {
	Editor *edit.Editor
	Host   *photoshop.Host
	// Capture returns a picture of Photoshop's window.
	Capture func(context.Context) (image.Image, error)
}

// Tools declares the toolset.
func (s *Toolset) Tools() []*command.Tool {
	tools := []*command.Tool{s.cameraRaw(), s.smartObject(), s.actions(), s.runAction(), s.window()}
	for _, tool := range tools {
		tool.Toolset = photoshop.Name
	}
	return tools
}

type editing struct {
	Document string `json:"document" doc:"Needed if you use several."`
	Preview  bool   `json:"preview" doc:"Also show it."`
}

type onLayer struct {
	Layer string `json:"layer" doc:"Left out, the selected one."`
	editing
}

func (s *Toolset) hold(call *command.Call, document string, layers ...string) (edit.Native, photoshop.Session, error) {
	held, err := s.Editor.Native(call, document, layers...)
	if err != nil {
		return held, nil, err
	}
	session, ok := held.Session().(photoshop.Session)
	if !ok {
		return held, nil, fault.New(fault.Unsupported, "%s is in the host %s, and only Photoshop can do this", held.Document().ID, held.Document().Host).
			WithHint("Open the file with host: photoshop, or use adjust and filter, which work on every host.")
	}
	return held, session, nil
}

func (s *Toolset) holdLayer(call *command.Call, a onLayer) (edit.Native, photoshop.Session, *host.Layer, error) {
	held, session, err := s.hold(call, a.Document, a.Layer)
	if err != nil {
		return held, nil, nil, err
	}
	layer, err := held.Layer(a.Layer)
	if err == nil && layer.Bounds == nil {
		err = fault.New(fault.InvalidArgument, "%s (%.80s) has no pixels", layer.ID, layer.Name).WithHint("Name a layer that has.")
	}
	return held, session, layer, err
}

// sliders is comparable, so that "nothing given" is its zero value.
type sliders struct {
	Exposure    *float64 `json:"exposure" range:"-5,5" doc:"Stops."`
	Contrast    *int     `json:"contrast" range:"-100,100"`
	Highlights  *int     `json:"highlights" range:"-100,100"`
	Shadows     *int     `json:"shadows" range:"-100,100"`
	Whites      *int     `json:"whites" range:"-100,100"`
	Blacks      *int     `json:"blacks" range:"-100,100"`
	Temperature *int     `json:"temperature" range:"-100,100"`
	Tint        *int     `json:"tint" range:"-100,100"`
	Texture     *int     `json:"texture" range:"-100,100"`
	Clarity     *int     `json:"clarity" range:"-100,100"`
	Dehaze      *int     `json:"dehaze" range:"-100,100"`
	Vibrance    *int     `json:"vibrance" range:"-100,100"`
	Saturation  *int     `json:"saturation" range:"-100,100"`
	Sharpen     *int     `json:"sharpen" range:"0,150"`
	Noise       *int     `json:"noise" range:"0,100" doc:"Reduction."`
	ColorNoise  *int     `json:"color_noise" range:"0,100"`
}

func (s *Toolset) cameraRaw() *command.Tool {
	type args struct {
		sliders
		Hues        *[8]int `json:"hues" range:"-100,100" doc:"Red, orange, yellow, green, aqua, blue, purple, magenta."`
		Saturations *[8]int `json:"saturations" range:"-100,100" doc:"Like hues."`
		Luminances  *[8]int `json:"luminances" range:"-100,100" doc:"Like hues."`
		Curve       *[4]int `json:"curve" range:"-100,100" doc:"Shadows, darks, lights, highlights."`
		onLayer
	}
	return command.Define(command.Info{
		Name: "photoshop_camera_raw", Title: "Camera Raw filter", Level: config.Edit,
		Description: "Develop a layer in Photoshop; it stays live on a smart object. Give all settings in one call: passes add up.",
	}, func(call *command.Call, a args) (any, error) {
		settings := photoshop.CameraRaw{Sliders: a.sliders, Mixer: map[string][]int{}, Curve: a.Curve}
		for name, values := range map[string]*[8]int{"hue": a.Hues, "saturation": a.Saturations, "luminance": a.Luminances} {
			if values != nil {
				settings.Mixer[name] = values[:]
			}
		}
		if a.sliders == (sliders{}) && len(settings.Mixer) == 0 && a.Curve == nil {
			return nil, fault.New(fault.InvalidArgument, "Camera Raw without any setting would change nothing").WithHint("Give at least one, such as exposure.")
		}
		held, session, layer, err := s.holdLayer(call, a.onLayer)
		if err != nil {
			return nil, err
		}
		if layer.Kind != host.PixelLayer && layer.Kind != host.SmartObjectLayer {
			return nil, fault.New(fault.InvalidArgument, "%s is a %s layer, and Camera Raw needs pixels", layer.ID, layer.Kind).
				WithHint("Convert it with photoshop_smart_object first.")
		}
		outcome, err := session.Develop(call, layer.ID, settings)
		if err != nil {
			return nil, err
		}
		if held.Document().Selection != nil {
			outcome.Notes.Add("Only the selection was filtered.")
		}
		return held.Result(outcome.Changed, []host.LayerID{layer.ID}, a.Preview, outcome.Notes...)
	})
}

func (s *Toolset) smartObject() *command.Tool {
	return command.Define(command.Info{
		Name: "photoshop_smart_object", Title: "Make a smart object", Level: config.Edit,
		Description: "Convert a layer or group in Photoshop to a smart object, whose filters stay live.",
	}, func(call *command.Call, a onLayer) (any, error) {
		held, session, layer, err := s.holdLayer(call, a)
		if err != nil {
			return nil, err
		}
		outcome, err := session.MakeSmart(call, layer.ID)
		if err != nil {
			return nil, err
		}
		return held.Result(outcome.Changed, []host.LayerID{layer.ID}, a.Preview, outcome.Notes...)
	})
}

func (s *Toolset) actions() *command.Tool {
	type args struct {
		Set string `json:"set"`
	}
	type result struct {
		Sets    []string           `json:"sets"`
		Actions []photoshop.Action `json:"actions"`
	}
	return command.Define(command.Info{
		Name: "photoshop_actions", Title: "List recorded actions", Level: config.Read,
		Description: "List Photoshop's action sets, and the actions that the user has allowed, or all of one set.",
	}, func(call *command.Call, a args) (any, error) {
		sets, err := s.Host.ActionSets(call)
		if err != nil {
			return nil, err
		}
		allowed, err := s.Host.AllowedActions(call)
		if err != nil || a.Set == "" {
			return result{sets, allowed}, err
		}
		index := slices.IndexFunc(sets, func(name string) bool { return strings.EqualFold(name, a.Set) })
		if index < 0 {
			return nil, fault.New(fault.NotFound, "Photoshop has no action set %q", a.Set).Suggest(a.Set, sets).WithCandidates(sets)
		}
		names, err := s.Host.Actions(call, index)
		actions := make([]photoshop.Action, len(names))
		for i, name := range names {
			actions[i] = photoshop.Action{Set: sets[index], Name: name, Allowed: true}
			actions[i].Allowed = slices.Contains(allowed, actions[i])
		}
		return result{sets, actions}, err
	})
}

func (s *Toolset) runAction() *command.Tool {
	type args struct {
		Set    string `json:"set" required:"true"`
		Action string `json:"action" required:"true"`
		editing
	}
	return command.Define(command.Info{
		Name: "photoshop_run_action", Title: "Play an action", Level: config.Destructive, Irreversible: true,
		Description: "Play a recorded action that the user has allowed. Files that it saves are not taken back.",
	}, func(call *command.Call, a args) (any, error) {
		held, session, err := s.hold(call, a.Document)
		if err != nil {
			return nil, err
		}
		if err := session.Play(call, photoshop.Action{Set: a.Set, Name: a.Action}); err != nil {
			return nil, err
		}
		return held.Result(true, nil, a.Preview)
	})
}

func (s *Toolset) window() *command.Tool {
	type result struct {
		Width  int `json:"width"`
		Height int `json:"height"`
	}
	return command.Define(command.Info{
		Name: "photoshop_window", Title: "See Photoshop's window", Level: config.External,
		Description: "Show Photoshop's own window, to see its panels or a dialog. For the picture, use preview.",
	}, func(call *command.Call, _ struct{}) (any, error) {
		window, err := s.Capture(call)
		if err != nil {
			return nil, err
		}
		const longestSide = 1568
		size := host.Fit(window.Bounds().Size(), image.Pt(longestSide, longestSide))
		shrunk := image.NewRGBA(image.Rectangle{Max: size})
		draw.CatmullRom.Scale(shrunk, shrunk.Bounds(), window, window.Bounds(), draw.Src, nil)
		var encoded bytes.Buffer
		if err := jpeg.Encode(&encoded, shrunk, &jpeg.Options{Quality: 85}); err != nil {
			return nil, err
		}
		call.Attach(command.Image{MediaType: "image/jpeg", Data: encoded.Bytes()})
		return result{size.X, size.Y}, nil
	})
}
