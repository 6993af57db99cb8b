package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/proc"
	"github.com/easel/easel/internal/scratch"
)

// View is the part of a document to draw.
type View struct {
	// X and Y are the document's point at the top left.
	X, Y float64
	// Width and Height are in pixels.
	Width, Height int
	// Scale is pixels to a document unit. Zero means 1.
	Scale float64
}

// Program is a document that is fit to give to the engine. It is safe for concurrent use.
type Program struct {
	Build
	engine *Engine
	doc    *document.Document
	flat   *document.Flat

	mu    sync.Mutex
	crash string
	// logged is the last error that did not stop an export.
	logged string
}

// Open refuses a document that the engine must not run, or cannot.
func (e *Engine) Open(ctx context.Context, doc *document.Document) (*Program, error) {
	if err := vet(doc.Network, document.Place{}); err != nil {
		return nil, err
	}
	flat, err := doc.Flatten()
	if err != nil {
		return nil, err
	}
	if err := checkCopies(flat); err != nil {
		return nil, err
	}
	build, err := e.Build(ctx)
	if err != nil {
		return nil, err
	}
	for _, step := range flat.Steps {
		if id := step.Node.Proto; !build.Pinned && !build.Has(id) && catalog.Lookup(id) != nil {
			return nil, fault.New(fault.VersionMismatch, "%s is of another revision, which lacks %s (%s)", build.Path, id, step.Place).
				WithHint("Build it from Graphite at %s, or use its own identifiers, which graphite_nodes lists.", catalog.Revision)
		}
	}
	return &Program{Build: build, engine: e, doc: doc, flat: flat}, nil
}

// checkCopies refuses the plainest way to exhaust memory, on which the engine sets no limit. A copy takes it some 10 KB.
func checkCopies(flat *document.Flat) error {
	const mostCopies = 250_000
	copies := map[*document.Step]float64{}
	for _, step := range flat.Steps {
		definition, inner, count := catalog.Lookup(step.Node.Proto), 1.0, 1.0
		for i, wire := range step.Inputs {
			if wire.Step != nil {
				inner = max(inner, copies[wire.Step])
			} else if definition != nil && i < len(definition.Inputs) && definition.Inputs[i].Name == "count" {
				count, _ = wire.Input.Value.Number()
			}
		}
		if copies[step] = inner * count; copies[step] > mostCopies {
			return fault.New(fault.LimitExceeded, "%s makes %.0f copies, and the limit is %d", step.Place, copies[step], mostCopies).WithHint("Use fewer copies.")
		}
	}
	return nil
}

// beyondTheFont finds a Text node with letters that the engine's one font may lack.
func beyondTheFont(step *document.Step) bool {
	if step.Node.Proto != "graphene_std::text::TextNode" || len(step.Inputs) < 2 || step.Inputs[1].Input == nil {
		return false
	}
	text, _ := step.Inputs[1].Input.Value.Data.(string)
	return strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxLatin1 && !unicode.In(r, unicode.Latin, unicode.P, unicode.Z, unicode.Sc)
	})
}

// vet looks at every node, wired or not. One that the catalogue lacks passes only if it has merely moved.
func vet(network *document.Network, owner document.Place) error {
	for _, node := range network.Nodes {
		at := owner.Inside(node)
		if node.Network != nil {
			if err := vet(node.Network, at); err != nil {
				return err
			}
			continue
		}
		switch known := Namesake(node.Proto); {
		case known == nil:
			return fault.New(fault.Unsupported, "%s is %s, of which Easel cannot tell whether it reaches the network or files", at, cmp.Or(node.Proto, "an Extract")).
				WithHint("Use only the nodes that graphite_nodes describes.")
		case known.Reaches != "":
			return fault.New(fault.InvalidGraph, "%s is %s, which is refused because it reaches the %s", at, node.Proto, known.Reaches).
				WithHint("Remove it: a render depends on the document alone.")
		}
	}
	return nil
}

// Namesake returns the catalogue's node of an identifier, which in another revision may be in another module.
func Namesake(identifier string) *catalog.Node {
	if node := catalog.Lookup(identifier); node != nil {
		return node
	}
	var found *catalog.Node
	last := identifier[strings.LastIndex(identifier, ":")+1:]
	for _, node := range catalog.All() {
		if strings.HasSuffix(node.ID, "::"+last) && (found == nil || node.Reaches != "") {
			found = node
		}
	}
	return found
}

// Crash says how the engine ended after it had written a valid file, if not cleanly.
func (p *Program) Crash() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.crash
}

// Notes say what may be wrong with the pictures so far.
func (p *Program) Notes() (notes []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.logged != "" {
		notes = append(notes, name+" logged: "+p.logged)
	}
	if slices.ContainsFunc(p.flat.Steps, beyondTheFont) {
		notes = append(notes, name+"'s font has only Latin letters, so other characters may be drawn as boxes.")
	}
	return notes
}

// Render draws a moment, with straight alpha.
func (p *Program) Render(ctx context.Context, view View, seconds float64) (*pixel.Image, error) {
	shot := shot{View: view, seconds: seconds}
	m, err := p.raster(ctx, shot)
	if err != nil || !m.Layout().Alpha {
		return m, err
	}
	// The engine's PNG has alpha squared and colours brightened until they clip. What it draws on black and on
	// white gives both back.
	var on [2]*pixel.Image
	for i := range on {
		shot.backdrop = &document.Color{R: float32(i), G: float32(i), B: float32(i), A: 1}
		if on[i], err = p.raster(ctx, shot); err != nil {
			return nil, err
		}
		// When its renderer runs out of room it draws nothing, not even the backdrop, and still reports success.
		if on[i].Layout().Alpha {
			return nil, fault.New(fault.LimitExceeded, "%s left the picture blank, as it does when the outlines overflow its GPU buffers", name).
				WithHint("Use fewer copies or points, or render an SVG.")
		}
	}
	return pixel.Render(ctx, unmatted(m, on[0], on[1]), m.Bounds())
}

func unmatted(direct, onBlack, onWhite *pixel.Image) pixel.Source {
	layout := pixel.Layout{Depth: pixel.Depth8, Alpha: true}
	return pixel.Func(layout, func(dst *pixel.Block) {
		black, white := pixel.NewBlock(dst.Rect, layout), pixel.NewBlock(dst.Rect, layout)
		defer black.Release()
		defer white.Release()
		direct.Read(dst)
		onBlack.Read(black)
		onWhite.Read(white)
		for i, alpha := range dst.Alpha {
			if alpha == 1 {
				continue
			}
			var through float32
			for c := range dst.Color {
				through += (white.Color[c][i] - black.Color[c][i]) / 3
			}
			dst.Alpha[i] = min(max(1-through, 0), 1)
			for c, plane := range dst.Color {
				plane[i] = min(black.Color[c][i]/max(dst.Alpha[i], 1.0/255), 1)
			}
		}
	})
}

func (p *Program) raster(ctx context.Context, s shot) (m *pixel.Image, err error) {
	want := image.Pt(s.Width, s.Height)
	err = p.export(ctx, s, "out.png", func(file []byte) error {
		picture, err := codec.Decode(ctx, bytes.NewReader(file), int64(len(file)), func(h codec.Header) error {
			if h.Format != codec.PNG || h.Size != want {
				return fmt.Errorf("it is a %s of %d × %d, and not a png of %d × %d", h.Format, h.Size.X, h.Size.Y, want.X, want.Y)
			}
			return nil
		})
		if err == nil {
			m = picture.Image
		}
		return err
	})
	return m, err
}

// SVG writes a moment as a drawing of the view's size.
func (p *Program) SVG(ctx context.Context, view View, seconds float64, w io.Writer) error {
	var drawing []byte
	err := p.export(ctx, shot{View: view, seconds: seconds}, "out.svg", func(file []byte) error {
		width, height, err := codec.MeasureSVG(bytes.NewReader(file))
		if err == nil && (width != float64(view.Width) || height != float64(view.Height)) {
			err = fmt.Errorf("it is %v × %v, and not %d × %d", width, height, view.Width, view.Height)
		}
		drawing = file
		return err
	})
	if err == nil {
		_, err = w.Write(drawing)
	}
	return err
}

// export runs the engine in a private folder, and gives what it wrote to accept.
func (p *Program) export(ctx context.Context, s shot, output string, accept func(file []byte) error) error {
	const input = "in.graphite"
	source, err := s.source(p.doc, p.flat)
	if err != nil {
		return err
	}
	select {
	case p.engine.turn <- struct{}{}:
		defer func() { <-p.engine.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	folder, err := scratch.New(p.engine.state)
	if err != nil {
		return err
	}
	defer folder.Remove()
	if err := os.WriteFile(filepath.Join(folder.Path, input), source, 0o600); err != nil {
		return err
	}
	ended, err := run(ctx, cmp.Or(p.engine.settings.Timeout, defaultTimeout), proc.Command{Path: p.Path, Dir: folder.Path, Args: []string{
		"export", input, "--output", output, "--transparent",
		"--width", strconv.Itoa(s.Width), "--height", strconv.Itoa(s.Height),
	}})
	if err != nil {
		return err
	}
	file, err := os.ReadFile(filepath.Join(folder.Path, output))
	if err == nil {
		err = accept(file)
	}
	if err != nil {
		return cmp.Or(ctx.Err(), ended.explain(err))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if ended.exit != nil {
		p.crash = ended.exit.String()
	}
	p.logged = cmp.Or(ended.logged(), p.logged)
	return nil
}
