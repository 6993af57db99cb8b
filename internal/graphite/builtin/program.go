// Package builtin renders Graphite documents without Graphite.
//
// Compile links a document's nodes to their definitions. A frame evaluates them lazily, in a setting of time,
// view and loop indices, arranges the items that come out as a scene, and draws or writes that. What the engine
// cannot do as Graphite does is UNSUPPORTED, and never drawn some other way.
package builtin

import (
	"context"
	"image"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/builtin/scene"
	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/typeset"
)

// Options are what a program needs besides its document.
type Options struct {
	Fonts *typeset.Library
}

// A View is the part of a document that is rendered.
type View struct {
	// X and Y are the point of the document at the top left corner.
	X, Y float64
	// Width and Height are in pixels. The caller holds them to its limits.
	Width, Height int
	// Scale is the number of pixels to a unit of the document. Zero means 1.
	Scale float64
}

func (v View) size() image.Point { return image.Pt(v.Width, v.Height) }

// A Program is a document that is ready to render, any number of frames at once. It keeps what does not depend
// on time from one frame to the next.
type Program struct {
	output *step
	fonts  *typeset.Library

	mutex sync.Mutex
	notes map[string]bool
}

// Compile checks that the engine can render a document. It evaluates nothing.
func Compile(doc *document.Document, o Options) (*Program, error) {
	flat, err := doc.Flatten()
	if err != nil {
		return nil, err
	}
	if lacking := lacks(flat); len(lacking) > 0 {
		return nil, unsupported(strings.Join(lacking, ", "))
	}
	output, err := link(flat)
	if err != nil {
		return nil, err
	}
	return &Program{output: output, fonts: o.Fonts, notes: map[string]bool{}}, nil
}

func unsupported(what string) *fault.Error {
	return fault.New(fault.Unsupported, "the built-in engine cannot do %s", what).
		WithHint("Use what graphite_nodes marks as built in, or ask the user to set EASEL_GRAPHITE_CLI to Graphite's own engine.")
}

// Render returns the frame at a time in seconds. It has 8 bits, and no alpha if it is opaque.
func (p *Program) Render(ctx context.Context, view View, seconds float64) (*pixel.Image, error) {
	marks, err := p.arrange(ctx, view, seconds)
	if err != nil {
		return nil, err
	}
	return scene.Draw(ctx, marks, view.size())
}

// SVG writes the frame at a time in seconds. Rasters are embedded. Text is outlined, so that it looks the same
// without its font, and keeps its words as a title.
func (p *Program) SVG(ctx context.Context, view View, seconds float64, w io.Writer) error {
	marks, err := p.arrange(ctx, view, seconds)
	if err != nil {
		return err
	}
	return scene.WriteSVG(ctx, w, marks, view.size())
}

// Notes says how the frames so far differ from those that Graphite would draw.
func (p *Program) Notes() []string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Sorted(maps.Keys(p.notes))
}

func (p *Program) note(text string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.notes[text] = true
}

func (p *Program) arrange(ctx context.Context, view View, seconds float64) (marks []scene.Mark, err error) {
	defer fault.Recover(&err)
	if view.Scale == 0 {
		view.Scale = 1
	}
	if view.Width < 1 || view.Height < 1 || view.Scale < 0 || !finite(view.X, view.Y, view.Scale, seconds) {
		return nil, fault.New(fault.OutOfRange, "nothing can be seen in the view %+v at %g seconds", view, seconds)
	}
	toView := pixel.Translation(-view.X, -view.Y).Then(pixel.Scaling(view.Scale, view.Scale))
	f := newFrame(ctx, p, view.size())
	result := f.evaluate(p.output, setting{time: seconds, footprint: footprint{toView, view.size()}})
	marks = (&arranger{frame: f, toView: toView}).list(result.items, heritage{matrix: toView})
	return marks, f.err
}

func finite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
}

func finiteMatrix(m pixel.Matrix) bool { return finite(m.A, m.B, m.C, m.D, m.X, m.Y) }

func invertible(m pixel.Matrix) bool { return m.Determinant() != 0 && finiteMatrix(m.Inverse()) }
