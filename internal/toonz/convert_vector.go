package toonz

import (
	"context"
	"image"
	"math"
	"os"
	"path/filepath"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/toonz/compose"
	"github.com/easel/easel/internal/toonz/program"
)

// drawVectors renders a staged vector level through a scene of one column, since tconverter crashes on it or writes
// single pixels. Vectors have no edges, so the frame is OpenToonz's usual camera, enlarged until it holds them all.
func (c *conversion) drawVectors(ctx context.Context, dir, name string) (reader, error) {
	column := compose.Column{Name: "level", File: name}
	for _, d := range c.source.drawings {
		column.Cells = append(column.Cells, d.String())
	}
	draw := func(ctx context.Context, size image.Point, inches float64) (reader, error) {
		scene := compose.Scene{Size: size, Inches: inches, FPS: 24, Background: host.Color{255, 255, 255, 0}, Columns: []compose.Column{column}}
		shot := program.Shot{From: 1, To: scene.Frames(), Step: 1, Shrink: 1, Format: codec.PNG}
		shot.Scene = program.Scene{Path: filepath.Join(dir, "level.tnz"), Frames: scene.Frames(), Camera: size, OpenGL: true}
		if err := os.WriteFile(shot.Path, scene.Marshal(), 0o600); err != nil {
			return nil, err
		}
		frames, err := c.stage.Render(ctx, shot)
		return func(ctx context.Context, i int) (*pixel.Image, error) {
			return program.Decode(ctx, frames[i].Path, c.limits.CheckSize)
		}, err
	}

	const surveySide, surveyInches = 1024, 128
	survey, err := draw(job.Span(ctx, 0, 0.4), image.Pt(surveySide, surveySide), surveyInches)
	if err != nil {
		return nil, err
	}
	width, height, blank := 16.0, 9.0, true
	for i := range column.Cells {
		m, err := survey(ctx, i)
		if err != nil {
			return nil, err
		}
		if used := m.Occupied(); !used.Empty() {
			used, blank = used.Sub(image.Pt(surveySide/2, surveySide/2)), false
			width = max(width, float64(2*max(-used.Min.X, used.Max.X))*surveyInches/surveySide)
			height = max(height, float64(2*max(-used.Min.Y, used.Max.Y))*surveyInches/surveySide)
		}
	}
	if blank {
		return nil, fault.New(fault.InvalidOutput, "OpenToonz draws nothing of %s", c.source.path).WithHint("The drawings are empty, or in a form that it cannot read.")
	}
	if width > 16 || height > 9 {
		c.Notes.Add("The drawings reach past the usual camera of 16×9 inches, so the frame is %g×%g.", width, height)
	}
	if max(width, height) == surveyInches {
		c.Notes.Add("Whatever lies more than %d inches from the centre is cut off.", surveyInches/2)
	}
	size := image.Pt(c.width, 0)
	if size.X == 0 {
		size.X = int(width * compose.DPI)
	}
	size.Y = max(int(math.Round(float64(size.X)*height/width)), 1)
	if err := c.limits.CheckSize(size); err != nil {
		return nil, err
	}
	return draw(job.Span(ctx, 0.4, 1), size, width)
}
