package edit

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/workspace"
)

type saveArgs struct {
	Path        command.Path `json:"path" writes:"true" doc:"Ends in .psd or .psb, or in GIMP in .xcf. Left out, a new name in easel-out/, or with overwrite the document's own file."`
	Overwrite   bool         `json:"overwrite" doc:"Replacing a file that is not Easel's needs the destructive level."`
	Approximate bool         `json:"approximate" doc:"Save even if a visible layer is unrendered, which the file's flat picture then lacks."`
	Metadata    codec.Policy `json:"metadata" enum:"safe,all,none" doc:"safe keeps all but the location; all keeps that too. Left out, all for a PSD that was opened, else safe."`
	onDocument
}

type saveResult struct {
	Document string `json:"document"`
	workspace.File
	Format  string   `json:"format"`
	Kept    []string `json:"kept,omitempty"`
	Dropped []string `json:"dropped,omitempty"`
	Notes   []string `json:"notes,omitempty"`
}

func (e *Editor) documentSave() *command.Tool {
	return command.Define(command.Info{
		Name: "document_save", Title: "Save with layers", Level: config.External, Worst: config.Destructive,
		Description: "Write a document with its layers, masks, text and live filters, and make that file its own, unless the user opened it from another. For a flat picture, use document_export.",
	}, func(call *command.Call, a saveArgs) (any, error) {
		t, err := e.target(call, a.Document)
		if err != nil {
			return nil, err
		}
		saver, ok := t.session.Session.(host.Saver)
		if !ok {
			return nil, fault.New(fault.Unsupported, "the host %s cannot save layers to a file", t.doc.Host).
				WithHint("The document keeps its layers until it is closed. Use document_export for a flat picture, or work in the host gimp to save XCF.")
		}
		path, err := t.savePath(a, saver.SaveExtensions())
		if err != nil {
			return nil, err
		}
		options := host.SaveOptions{Extension: extensionOf(path.String()), Approximate: a.Approximate, Metadata: a.Metadata}
		result := saveResult{Document: t.doc.ID, Format: strings.TrimPrefix(options.Extension, ".")}
		result.File, err = call.WriteFile(command.Output{
			Path: path, Overwrite: a.Overwrite, Validate: saver.CheckSaved,
			Write: func(w io.Writer) error {
				report, err := saver.Save(call, w, options)
				result.Kept, result.Dropped, result.Notes = report.Kept, report.Dropped, report.Notes
				return err
			},
		})
		if err != nil {
			return nil, err
		}
		return result, saver.Saved(call, path)
	})
}

func extensionOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

func (t *target) savePath(a saveArgs, extensions []string) (workspace.Path, error) {
	switch {
	case a.Path.IsZero() && a.Overwrite && slices.Contains(extensions, extensionOf(t.doc.Path)):
		return t.Workspace.Resolve(t.doc.Path)
	case a.Path.IsZero():
		return t.call.OutputPath(t.doc.Name, extensions[0])
	case !slices.Contains(extensions, extensionOf(a.Path.String())):
		return workspace.Path{}, fault.New(fault.Unsupported, "%s would lose some of what the host %s holds", filepath.Base(a.Path.String()), t.doc.Host).
			WithHint("End the path in %s, or use document_export for a flat picture.", strings.Join(extensions, " or "))
	}
	return a.Path.Path, nil
}
