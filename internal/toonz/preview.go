package toonz

import (
	"cmp"
	"image"
	"slices"
	"strconv"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/look"
	"github.com/easel/easel/internal/toonz/program"
)

type previewArgs struct {
	Path        command.Path `json:"path" required:"true"`
	Frame       int          `json:"frame" range:"1,"`
	SkipMissing bool         `json:"skip_missing" doc:"Leave missing levels blank."`
}

type previewResult struct {
	Path string `json:"path"`
	// The size and the number of frames are the scene's.
	Width  int        `json:"width"`
	Height int        `json:"height"`
	Frames int        `json:"frames"`
	Shown  []int      `json:"shown"`
	Notes  host.Notes `json:"notes,omitempty"`
}

func (t *Toolset) preview(call *command.Call, a previewArgs) (any, error) {
	var notes host.Notes
	scene, err := t.renderable(call, a.Path, a.SkipMissing, &notes)
	if err != nil {
		return nil, err
	}
	shot := program.Shot{Scene: scene.Scene, From: cmp.Or(a.Frame, 1), To: cmp.Or(a.Frame, scene.Length()), Step: 1, Shrink: 1, Format: codec.PNG}
	if err := shot.Check(); err != nil {
		return nil, err
	}
	shown, step := onSheet(shot.From, shot.To)
	var sheet *look.Contact
	box := image.Pt(look.Size, look.Size)
	if len(shown) > 1 {
		sheet = look.NewContact(len(shown), scene.Camera)
		box = sheet.Cell()
	}
	shot.Shrink = min(max(scene.Camera.X/box.X, scene.Camera.Y/box.Y, 1), scene.Camera.X, scene.Camera.Y)

	stage, err := t.Programs.NewStage()
	if err != nil {
		return nil, err
	}
	defer stage.Close()
	frames, err := scene.render(call, stage, covering(shot, shown, step)...)
	if err != nil {
		return nil, err
	}
	result := previewResult{Path: a.Path.String(), Width: scene.Camera.X, Height: scene.Camera.Y, Frames: scene.Length(), Shown: shown, Notes: notes}
	for i, frame := range slices.DeleteFunc(frames, func(f program.Frame) bool { return !slices.Contains(shown, f.Number) }) {
		m, err := program.Decode(call, frame.Path, t.Limits.CheckSize)
		if err != nil {
			return nil, err
		}
		if sheet == nil {
			_, err = look.Show(call, m, look.Size)
			return result, err
		}
		if err := sheet.Put(call, i, m, strconv.Itoa(frame.Number)); err != nil {
			return nil, err
		}
	}
	return result, sheet.Attach(call, t.Fonts)
}

// onSheet picks frames a step apart, and the last, which is where a movement comes to rest.
func onSheet(first, last int) (shown []int, step int) {
	const mostGaps = 11
	step = max((last-first+mostGaps-1)/mostGaps, 1)
	for frame := first; 2*(last-frame) >= step; frame += step {
		shown = append(shown, frame)
	}
	return append(shown, last), step
}

// covering returns the least of a shot that has the frames from onSheet, since tcomposer takes only even steps.
func covering(shot program.Shot, shown []int, step int) []program.Shot {
	switch {
	case (shot.To-shot.From)%step == 0:
		shot.Step = step
	case shot.Stretched():
		// All its frames are computed in any case.
	default:
		last := shot
		last.From, shot.To, shot.Step = shot.To, shown[len(shown)-2], step
		return []program.Shot{shot, last}
	}
	return []program.Shot{shot}
}
