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

// variant leaves out what all have in common, since there can be many.
type variant struct {
	Number int `json:"variant"`
	*workspace.File
	Width  int          `json:"width,omitempty"`
	Height int          `json:"height,omitempty"`
	Engine engineName   `json:"engine,omitempty"`
	Error  *fault.Error `json:"error,omitempty"`
}

type variantsResult struct {
	Rendered    int       `json:"rendered"`
	Failed      int       `json:"failed"`
	Revision    string    `json:"revision"`
	Quarantined int       `json:"quarantined,omitempty"`
	Variants    []variant `json:"variants"`
	Notes       []string  `json:"notes,omitempty"`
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
			result.Failed, result.Variants = result.Failed+1, append(result.Variants, variant{Number: i + 1, Error: fault.From(err)})
			continue
		}
		done := w.result
		result.Variants = append(result.Variants, variant{Number: i + 1, File: &done.File, Width: done.Width, Height: done.Height, Engine: done.Engine})
		if result.Rendered, result.Revision = result.Rendered+1, done.Revision; done.Quarantined != "" {
			result.Quarantined++
		}
		for _, note := range done.Notes {
			if !slices.Contains(result.Notes, note) {
				result.Notes = append(result.Notes, note)
			}
		}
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
		if v.Error != nil {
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
