package graphite

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/look"
	"github.com/easel/easel/internal/workspace"
)

const mostVariants = 200

type variantsArgs struct {
	Template string              `json:"template"`
	Graph    command.Arguments   `json:"graph"`
	Path     command.Path        `json:"path"`
	Params   command.Arguments   `json:"params" doc:"Shared by all."`
	Variants []command.Arguments `json:"variants" required:"true" doc:"2 to 200 sets of params."`
	target
}

// variant leaves out what it has in common with others, since there can be many: its size and engine are given only
// where they are not the result's.
type variant struct {
	Number int `json:"variant"`
	*workspace.File
	Width  int          `json:"width,omitempty"`
	Height int          `json:"height,omitempty"`
	Engine engineName   `json:"engine,omitempty"`
	Error  *fault.Error `json:"error,omitempty"`
	// SameError is the number of an earlier variant that failed in the same way.
	SameError int `json:"same_error_as,omitempty"`
}

type variantsResult struct {
	Rendered int `json:"rendered"`
	Failed   int `json:"failed"`
	// Width, Height and Engine are those of the first that was rendered.
	Width       int        `json:"width"`
	Height      int        `json:"height"`
	Engine      engineName `json:"engine"`
	Revision    string     `json:"revision"`
	Quarantined int        `json:"quarantined,omitempty"`
	Variants    []variant  `json:"variants"`
	Notes       []string   `json:"notes,omitempty"`
}

func (r *variantsResult) add(done rendered) {
	if r.Rendered++; r.Rendered == 1 {
		r.Width, r.Height, r.Engine, r.Revision = done.Width, done.Height, done.Engine, done.Revision
	}
	v := variant{Number: len(r.Variants) + 1, File: &done.File}
	if done.Width != r.Width || done.Height != r.Height {
		v.Width, v.Height = done.Width, done.Height
	}
	if done.Engine != r.Engine {
		v.Engine = done.Engine
	}
	if r.Variants = append(r.Variants, v); done.Quarantined != "" {
		r.Quarantined++
	}
	const mostNotes = 10
	for _, note := range done.Notes {
		if len(r.Notes) < mostNotes && !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
}

// addFailure keeps the hints and whole messages of only the first few.
func (r *variantsResult) addFailure(err error) {
	const mostInFull = 10
	cause := fault.From(err)
	if r.Failed++; r.Failed > mostInFull {
		cause = fault.New(cause.Code, "%.160s", cause.Message)
	}
	v := variant{Number: len(r.Variants) + 1}
	if v.SameError = 1 + slices.IndexFunc(r.Variants, func(v variant) bool { return v.Error != nil && v.Error.Message == cause.Message }); v.SameError == 0 {
		v.Error = cause
	}
	r.Variants = append(r.Variants, v)
}

func (s *Toolset) variantsTool() *command.Tool {
	return command.Define(command.Info{
		Name: "graphite_variants", Title: "Render variants", Level: config.External, Worst: config.Destructive,
		Description: "graphite_render once for each variant, to numbered files. Each can fail alone. Shows one contact sheet.",
	}, func(call *command.Call, a variantsArgs) (any, error) {
		if count := len(a.Variants); count < 2 || count > mostVariants {
			return nil, fault.New(fault.OutOfRange, "variants has %d, and needs 2 to %d", count, mostVariants).WithHint("Use graphite_render for one, and several calls for more.")
		}
		r, err := s.settle(a.target, finish{})
		if err != nil {
			return nil, err
		}
		d, err := s.load(subject{Template: a.Template, Graph: a.Graph, Path: a.Path})
		if err != nil {
			return nil, err
		}
		return s.renderVariants(call, d, r, a)
	})
}

func (s *Toolset) renderVariants(call *command.Call, d *design, r request, a variantsArgs) (result variantsResult, err error) {
	var sheet *look.Contact
	for i, own := range a.Variants {
		params := map[string]any{}
		maps.Copy(params, a.Params)
		maps.Copy(params, own)
		// Numbers of one length sort as they were given.
		suffix := fmt.Sprintf("-%0*d", len(strconv.Itoa(len(a.Variants))), i+1)
		w, err := s.renderVariant(job.Part(call, i, len(a.Variants), "Variant "+strconv.Itoa(i+1)), call, d, r, params, suffix)
		if call.Err() != nil {
			return result, call.Err()
		}
		if err != nil {
			result.addFailure(err)
			continue
		}
		result.add(w.result)
		if sheet == nil {
			sheet = look.NewContact(len(a.Variants), w.size())
		}
		if err := sheet.Put(call, i, w.picture, strconv.Itoa(i+1)); err != nil {
			return result, err
		}
	}
	if sheet == nil {
		return result, fault.About(fmt.Sprintf("all %d variants failed; the first", result.Failed), result.Variants[0].Error)
	}
	for i, v := range result.Variants {
		if v.File == nil {
			err = cmp.Or(err, sheet.Put(call, i, nil, fmt.Sprint(v.Number, " failed")))
		}
	}
	return result, cmp.Or(err, sheet.Attach(call, s.Fonts))
}

func (s *Toolset) renderVariant(ctx context.Context, call *command.Call, d *design, r request, params map[string]any, suffix string) (w *work, err error) {
	if !r.Output.IsZero() {
		extension := filepath.Ext(r.Output.String())
		if r.Output.Path, err = s.Workspace.Resolve(strings.TrimSuffix(r.Output.String(), extension) + suffix + extension); err != nil {
			return nil, err
		}
	}
	if w, err = s.prepare(ctx, d, r, params); err != nil {
		return nil, err
	}
	w.shows = 1
	return w, w.write(ctx, call, d.name+suffix)
}
