package toonz

import (
	"image"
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
	const mostOnSheet = 12
	shot := program.Shot{Scene: scene.Scene, From: a.Frame, To: a.Frame, Step: 1, Shrink: 1, Format: codec.PNG}
	if a.Frame == 0 {
		shot.From, shot.To, shot.Step = 1, scene.Length(), max((scene.Length()+mostOnSheet-1)/mostOnSheet, 1)
	}
	if err := shot.Check(); err != nil {
		return nil, err
	}
	var sheet *look.Contact
	box := image.Pt(look.Size, look.Size)
	if shot.Count() > 1 {
		sheet = look.NewContact(shot.Count(), scene.Camera)
		box = sheet.Cell()
	}
	shot.Shrink = min(max(scene.Camera.X/box.X, scene.Camera.Y/box.Y, 1), scene.Camera.X, scene.Camera.Y)

	stage, err := t.Programs.NewStage()
	if err != nil {
		return nil, err
	}
	defer stage.Close()
	frames, err := scene.render(call, stage, shot)
	if err != nil {
		return nil, err
	}
	result := previewResult{Path: a.Path.String(), Width: scene.Camera.X, Height: scene.Camera.Y, Frames: scene.Length(), Notes: notes}
	for i, frame := range frames {
		m, err := program.Decode(call, frame.Path, t.Limits.CheckSize)
		if err != nil {
			return nil, err
		}
		if result.Shown = append(result.Shown, frame.Number); sheet == nil {
			_, err = look.Show(call, m, look.Size)
			return result, err
		}
		if err := sheet.Put(call, i, m, strconv.Itoa(frame.Number)); err != nil {
			return nil, err
		}
	}
	return result, sheet.Attach(call, t.Fonts)
}
