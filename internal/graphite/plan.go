package graphite

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/builtin"
	"github.com/easel/easel/internal/graphite/cli"
	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/host"
)

const (
	svg codec.Format = "svg"
	// defaultFPS is a whole number of a GIF's hundredths of a second.
	defaultFPS = 25
)

// target are the arguments that graphite_render and graphite_variants share.
type target struct {
	Output    command.Path `json:"output" doc:".png, .jpg, .svg or .gif. Left out, a new name in easel-out/."`
	Format    codec.Format `json:"format" enum:"png,jpeg,svg,gif"`
	Width     int          `json:"width" range:"1,"`
	Height    int          `json:"height" range:"1,"`
	Frames    int          `json:"frames" range:"1,"`
	FPS       float64      `json:"fps" range:"0.01,50"`
	Engine    engineName   `json:"engine" enum:"builtin,cli"`
	Overwrite bool         `json:"overwrite"`
}

// finish are the arguments that only graphite_render has.
type finish struct {
	Duration    float64     `json:"duration" range:"0.01," doc:"Seconds, instead of frames."`
	Time        float64     `json:"time" range:"0," doc:"Second to show, or start at."`
	Scale       float64     `json:"scale" range:"0.001,1000" doc:"Multiplies the size."`
	Artboard    string      `json:"artboard" doc:"Name or number. Left out, all."`
	Background  *host.Color `json:"background" doc:"Fills transparency."`
	Transparent bool        `json:"transparent" doc:"Drops the artboard's colour."`
	Quality     int         `json:"quality" range:"1,100" doc:"For JPEG."`
}

// request is a target whose arguments agree. Its format is set, and so are a GIF's fps and any frames that it implies.
type request struct {
	target
	finish
}

func invalid(hint, format string, args ...any) error {
	return fault.New(fault.InvalidArgument, format, args...).WithHint("%s", hint)
}

func (s *Toolset) settle(t target, f finish) (request, error) {
	r := request{t, f}
	timed := r.Frames != 0 || r.Duration != 0 || r.FPS != 0
	if !r.Output.IsZero() {
		extension := filepath.Ext(r.Output.String())
		formats := map[string]codec.Format{".png": codec.PNG, ".jpg": codec.JPEG, ".jpeg": codec.JPEG, ".svg": svg, ".gif": codec.GIF}
		switch r.Format = formats[strings.ToLower(extension)]; {
		case r.Format == "":
			return r, invalid("End it in .png, .jpg, .svg or .gif. For TIFF or WebP, open a PNG and use document_export.", "output cannot be %s", filepath.Base(r.Output.String()))
		case t.Format != "" && t.Format != r.Format:
			return r, invalid("Leave format out.", "format is %s, but output ends in %s", t.Format, extension)
		}
	} else if timed {
		r.Format = cmp.Or(r.Format, codec.GIF)
	}
	r.Format, r.FPS, r.Scale = cmp.Or(r.Format, codec.PNG), cmp.Or(r.FPS, defaultFPS), cmp.Or(r.Scale, 1)
	switch {
	case timed && r.Format != codec.GIF:
		return r, invalid("Render a GIF, or give time to pick one moment.", "frames, duration and fps mean nothing for a %s", r.Format)
	case r.Frames != 0 && r.Duration != 0:
		return r, invalid("Give one of them.", "frames and duration cannot go together")
	case r.Quality != 0 && r.Format != codec.JPEG:
		return r, invalid("Leave quality out, or render a JPEG.", "quality means nothing for a %s", r.Format)
	case r.Transparent && r.Format == codec.JPEG:
		return r, invalid("Render a PNG, SVG or GIF.", "a jpeg cannot be transparent")
	case r.Background != nil && r.Format == svg:
		return r, invalid("Leave it out, and give the graph's artboard a background.", "background cannot be put behind an SVG")
	case r.Background != nil && r.Background[3] == 0:
		r.Background = nil
	case r.Background != nil && r.Background[3] < math.MaxUint8:
		return r, invalid("Give a colour without alpha, or leave it out.", "background is partly transparent")
	}
	var err error
	if r.Frames != 0 || r.Duration != 0 {
		r.Frames, err = s.frameCount(cmp.Or(float64(r.Frames), r.Duration*r.FPS))
	}
	if err == nil && r.Width != 0 && r.Height != 0 {
		_, err = s.pixels(r, document.Vec2{float64(r.Width), float64(r.Height)})
	}
	return r, err
}

func (s *Toolset) frameCount(frames float64) (int, error) {
	if frames = max(math.Round(frames), 1); frames > float64(s.Limits.GIFFrames) {
		return 0, fault.New(fault.LimitExceeded, "%.0f frames are over the limit of %d", frames, s.Limits.GIFFrames).
			WithHint("Lower frames, duration or fps, or ask the user to raise limits.gif_frames in the settings.")
	}
	return int(frames), nil
}

// pixels scales a size, and refuses one that is too large.
func (s *Toolset) pixels(r request, size document.Vec2) (image.Point, error) {
	side := func(length float64) int { return int(min(max(math.Round(length*r.Scale), 1), math.MaxInt32)) }
	whole := image.Pt(side(size[0]), side(size[1]))
	if err := s.Limits.CheckSize(whole); err != nil || r.Format == svg {
		return whole, err
	}
	if max(whole.X, whole.Y) > r.Format.MaxSide() {
		return whole, fault.New(fault.LimitExceeded, "a %s holds at most %d px a side, not %d × %d", r.Format, r.Format.MaxSide(), whole.X, whole.Y).WithHint("Render it smaller, or as PNG.")
	}
	// The picture, a matted copy and the engine's own. A GIF has a frame's neighbours too.
	copies := int64(3)
	if r.Format == codec.GIF {
		copies = 8
	}
	return whole, s.Limits.CheckMemory(copies * 4 * int64(whole.X) * int64(whole.Y))
}

// plan is one file to make.
type plan struct {
	request
	doc    *document.Document
	params map[string]any
	view   builtin.View
	// moves says that the picture depends on the time.
	moves bool
	notes host.Notes
}

func (p *plan) size() image.Point { return image.Pt(p.view.Width, p.view.Height) }

// expand lets the size and length asked for set the parameters width, height and period, so that a design is laid out
// for its picture and a loop closes.
func (r request) expand(d *design, params map[string]any) (*plan, error) {
	hints := map[string]float64{}
	if r.Width != 0 && r.Height != 0 && params["width"] == nil && params["height"] == nil {
		hints["width"], hints["height"] = float64(r.Width), float64(r.Height)
	}
	if r.Frames != 0 {
		hints["period"] = float64(r.Frames) / r.FPS
	}
	doc, used, err := d.expand(params, hints)
	return &plan{request: r, doc: doc, params: used}, err
}

// time settles how many frames there are.
func (s *Toolset) time(p *plan) error {
	flat, err := p.doc.Flatten()
	if err != nil {
		return err
	}
	p.moves = slices.ContainsFunc(flat.Steps, func(step *document.Step) bool { return step.Node.Proto == cli.AnimationTime })
	period, loops := p.params["period"].(float64)
	switch {
	case !p.moves && (p.Frames > 1 || p.Time != 0):
		p.notes.Add("Nothing moves, since no AnimationTime node is in use.")
	case p.Format != codec.GIF, p.Frames != 0:
	case !p.moves:
		p.Frames = 1
	case loops && period > 0:
		// The rate gives way a little, so that the last frame leads into the first.
		if p.Frames, err = s.frameCount(min(period*p.FPS, math.Floor(period*codec.GIFMaxFPS))); err == nil {
			p.FPS = min(max(float64(p.Frames)/period, 0.01), codec.GIFMaxFPS)
		}
	default:
		err = invalid("Give frames or duration.", "the document moves, and nothing says how long the GIF is")
	}
	if p.Format == codec.GIF && !p.moves {
		p.Frames = max(p.Frames, 1)
	}
	return err
}

// frame settles what part of the document is shown, and how large.
func (s *Toolset) frame(p *plan) error {
	board, found, err := p.board()
	if err != nil {
		return err
	}
	asked := document.Vec2{float64(p.Width), float64(p.Height)}
	if !found {
		if asked == (document.Vec2{}) && p.Format == svg {
			asked = document.Vec2{1920, 1080}
		}
		if min(asked[0], asked[1]) == 0 {
			return invalid("Give both width and height, or give the graph an artboard.", "the document has no artboard of a fixed size, so it needs width and height")
		}
		board.Size = asked
		p.notes.Add("With no artboard, the view is %v × %v and has the document's origin at its top left.", asked[0], asked[1])
	}
	switch {
	case p.Width == 0 && p.Height == 0:
		asked = board.Size
	case p.Width == 0:
		asked[0] = asked[1] * board.Size[0] / board.Size[1]
	case p.Height == 0:
		asked[1] = asked[0] * board.Size[1] / board.Size[0]
	}
	size, err := s.pixels(p.request, asked)
	if err != nil {
		return err
	}
	across, down := float64(size.X)/board.Size[0], float64(size.Y)/board.Size[1]
	// What rounding leaves over is cropped, since a margin of part of a pixel would be a see-through line.
	p.view = builtin.View{X: board.Location[0], Y: board.Location[1], Width: size.X, Height: size.Y, Scale: max(across, down)}
	fit := min(across, down)
	spare := document.Vec2{float64(size.X) - fit*board.Size[0], float64(size.Y) - fit*board.Size[1]}
	if found && p.Width != 0 && p.Height != 0 && math.Abs(across/down-1) > 1/float64(min(size.X, size.Y)) {
		p.view.X, p.view.Y, p.view.Scale = p.view.X-math.Floor(spare[0]/2)/fit, p.view.Y-math.Floor(spare[1]/2)/fit, fit
		p.notes.Add("The artboard is %v × %v, so it is centred with empty margins. Give only width or height to keep its shape.", board.Size[0], board.Size[1])
	}
	return nil
}

// board returns the artboard that was asked for, or else the rectangle around all of them.
func (p *plan) board() (around document.Artboard, found bool, err error) {
	boards := p.doc.Artboards()
	if p.Artboard != "" {
		var names []string
		var matches []document.Artboard
		for i, board := range boards {
			if names = append(names, board.Name); strings.EqualFold(board.Name, p.Artboard) || strconv.Itoa(i+1) == p.Artboard {
				matches = append(matches, board)
			}
		}
		hint := fmt.Sprintf("The document has %d. Give one's name, or its number counted from 1.", len(boards))
		if len(matches) == 0 {
			return around, false, fault.New(fault.NotFound, "there is no artboard %q", p.Artboard).WithHint("%s", hint).WithCandidates(names)
		} else if len(matches) > 1 {
			return around, false, fault.New(fault.Ambiguous, "artboard %q could be any of %d", p.Artboard, len(matches)).WithHint("%s", hint).WithCandidates(names)
		}
		boards = matches
	}
	if len(boards) == 0 {
		return around, false, nil
	}
	for axis := range around.Size {
		low, high := math.Inf(1), math.Inf(-1)
		for _, board := range boards {
			low, high = min(low, board.Location[axis]), max(high, board.Location[axis]+board.Size[axis])
		}
		around.Location[axis], around.Size[axis] = low, max(high-low, 1)
	}
	return around, true, nil
}
