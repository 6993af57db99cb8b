package edit

import (
	"image"
	"math"
	"slices"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/pixel/measure"
)

type measureArgs struct {
	Kind      string    `json:"kind" selects:"true" enum:"statistics,pixel,tilt" default:"statistics" doc:"tilt is how far the horizon or the verticals lean."`
	Layer     string    `json:"layer" doc:"Measure only this layer or group. Left out, the whole picture."`
	Region    *region   `json:"region" for:"statistics,tilt" doc:"Measure only this part of the canvas."`
	Bins      int       `json:"bins" for:"statistics" range:"1,256" default:"16" doc:"Of each histogram."`
	Preview   bool      `json:"preview" for:"statistics" doc:"Also return the histogram as a picture."`
	X         int       `json:"x" for:"pixel" required:"true"`
	Y         int       `json:"y" for:"pixel" required:"true"`
	Radius    int       `json:"radius" for:"pixel" range:"0,100" doc:"Average a square this far around."`
	Direction direction `json:"direction" for:"tilt" doc:"Which lines to go by. Left out, the clearer ones."`
	onDocument
}

// measured starts every answer.
type measured struct {
	Document string       `json:"document"`
	Layer    host.LayerID `json:"layer,omitempty"`
	Region   *host.Rect   `json:"region"`
}

func (t *target) measured(view host.View) measured {
	return measured{t.doc.ID, view.Layer, host.RectOf(view.Region)}
}

func (e *Editor) measure() *command.Tool {
	return command.Define(command.Info{
		Name: "measure", Title: "Measure a picture", Level: config.Read,
		Description: "Read numbers off the picture. statistics gives each channel's histogram, percentiles, percent clipped and noise, " +
			"within the selection, in tones of 0 to 255. pixel gives a colour, and the levels input_white by channel that makes it grey, to remove a cast. " +
			"tilt gives the lean in degrees clockwise, and the " +
			"document_rotate that levels it; pass a region around the line that you mean if there are several.",
	}, func(call *command.Call, a measureArgs) (any, error) {
		t, err := e.target(call, a.Document, a.Layer)
		if err != nil {
			return nil, err
		}
		view, err := t.view(picturing{Layer: a.Layer})
		if err == nil {
			view.Region, err = t.within(a.Region)
		}
		switch {
		case err != nil:
			return nil, err
		case a.Kind == "pixel":
			return t.measurePixel(view, a)
		case a.Kind == "tilt":
			return t.measureTilt(view, a.Direction)
		}
		return t.measureStatistics(view, a)
	})
}

type pixelResult struct {
	measured
	// Color is in sRGB. The channels are the document's own values, from 0 to 255 at either depth.
	Color host.Color `json:"color"`
	Red   float64    `json:"red"`
	Green float64    `json:"green"`
	Blue  float64    `json:"blue"`
	Alpha float64    `json:"alpha"`
	// NeutralInputWhite is by channel.
	NeutralInputWhite map[string]float64 `json:"neutral_input_white,omitempty"`
}

func (t *target) measurePixel(view host.View, a measureArgs) (*pixelResult, error) {
	centre := image.Rect(a.X, a.Y, a.X+1, a.Y+1)
	if err := t.checkOnCanvas("the pixel", centre); err != nil {
		return nil, err
	}
	view.Region = view.Region.Intersect(centre.Inset(-a.Radius))
	m, err := t.read(view)
	if err != nil {
		return nil, err
	}
	toSRGB, err := icc.NewTransform(t.doc.Profile, nil)
	if err != nil {
		return nil, err
	}
	own := measure.Average(m)
	tone := func(v float32) float64 { return pixel.Rounded(255*float64(v), 3) }
	return &pixelResult{t.measured(view), colorOf(toSRGB.Color(own)), tone(own.R), tone(own.G), tone(own.B), tone(own.A), neutralInputWhite(own)}, nil
}

// neutralInputWhite returns the settings of levels that raise a colour's weaker channels to its strongest. Light of another colour
// scales the channels, so this holds for all tones, and white stays white. It is empty for a colour too dark or strong to be a grey.
func neutralInputWhite(c pixel.Color) map[string]float64 {
	const darkest, weakest = 0.15, 0.5
	whites, strongest := map[string]float64{}, max(c.R, c.G, c.B)
	if strongest < darkest || min(c.R, c.G, c.B) < weakest*strongest {
		return nil
	}
	for name, value := range map[string]float32{"red": c.R, "green": c.G, "blue": c.B} {
		if white := math.Round(float64(255 * value / strongest)); white < 255 {
			whites[name] = white
		}
	}
	return whites
}

func colorOf(c pixel.Color) (color host.Color) {
	for i, v := range [...]float32{c.R, c.G, c.B, c.A} {
		color[i] = uint8(min(max(v, 0), 1)*255 + 0.5)
	}
	return color
}

type tiltResult struct {
	measured
	Found      bool    `json:"found"`
	Confidence float64 `json:"confidence"`
	*lean
	Notes []string `json:"notes,omitempty"`
}

type lean struct {
	Degrees   float64   `json:"degrees"`
	Direction direction `json:"direction"`
	// Line is the two ends of the line that decided.
	Line [2][2]float64 `json:"line"`
	// Level is the call that takes the lean out.
	Level struct {
		Tool string `json:"tool"`
		Args struct {
			Document string  `json:"document"`
			Degrees  float64 `json:"degrees"`
			Crop     bool    `json:"crop"`
		} `json:"args"`
	} `json:"level"`
}

func (t *target) measureTilt(view host.View, wanted direction) (*tiltResult, error) {
	// A narrow strip around a line must keep some room on both sides of it.
	const narrowest = 96
	size := view.Region.Size()
	view.Size = scaled(size, min(max(measure.TiltSize/float64(max(size.X, size.Y)), narrowest/float64(min(size.X, size.Y))), 1))
	m, err := t.session.Read(t.call, view)
	if err != nil {
		return nil, err
	}
	tilts, err := measure.Tilts(t.call, m)
	if err != nil {
		return nil, err
	}
	directions := [...]direction{measure.Horizontal: horizontal, measure.Vertical: vertical}
	axis := measure.Likelier(tilts)
	if wanted != "" {
		axis = measure.Axis(slices.Index(directions[:], wanted))
	}
	tilt := tilts[axis]
	result := &tiltResult{measured: t.measured(view), Found: tilt.Clear(), Confidence: pixel.Rounded(tilt.Confidence, 2)}
	if !result.Found {
		result.Notes = []string{"There is no clear line. If you see one, pass a region close around it."}
		return result, nil
	}
	if tilt.Converging {
		result.Notes = []string{"The verticals converge, so degrees is their lean at the centre. No rotation makes them all upright."}
	}
	result.lean = &lean{Degrees: pixel.Rounded(tilt.Degrees, 2), Direction: directions[axis]}
	toCanvas := host.Scaling(view.Size, size).Then(pixel.Translation(float64(view.Region.Min.X), float64(view.Region.Min.Y)))
	for i, end := range [...][2]float64{tilt.From, tilt.To} {
		x, y := toCanvas.Apply(end[0], end[1])
		result.Line[i] = [2]float64{pixel.Rounded(x, 0), pixel.Rounded(y, 0)}
	}
	level := &result.Level
	level.Tool, level.Args.Document, level.Args.Degrees, level.Args.Crop = "document_rotate", t.doc.ID, 0-result.Degrees, true
	return result, nil
}
