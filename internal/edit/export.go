package edit

import (
	"cmp"
	"context"
	"image"
	"io"
	"slices"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/workspace"
)

type exportArgs struct {
	Path        command.Path `json:"path" writes:"true" doc:"Ends in .jpg, .png, .tif or .webp. Left out, a new name in easel-out/."`
	Format      codec.Format `json:"format" enum:"jpeg,png,tiff,webp" doc:"Without path. Left out, the format opened, or png for transparency."`
	Quality     int          `json:"quality" range:"1,100" doc:"For JPEG and lossy WebP. Left out, 90."`
	Lossless    bool         `json:"lossless" doc:"For WebP."`
	Depth       int          `json:"depth" doc:"8 or 16. Left out, the document's if the format has it."`
	Metadata    codec.Policy `json:"metadata" enum:"safe,all,none" default:"safe" doc:"safe keeps all but the location; all keeps that too."`
	SRGB        bool         `json:"srgb" doc:"Convert to sRGB, rather than embed the document's colour profile."`
	Overwrite   bool         `json:"overwrite" doc:"Replacing a file that is not Easel's needs the destructive level."`
	Approximate bool         `json:"approximate" doc:"Export even if a visible layer is unrendered, without what it lists."`
	MaxSize     int          `json:"max_size" range:"1," doc:"Shrink the longer side to this. Nothing is enlarged."`
	picturing
	sizing
	onDocument
}

type exportResult struct {
	Document string `json:"document"`
	workspace.File
	// The format, size and depth are read back from the file.
	Format  codec.Format `json:"format"`
	Width   int          `json:"width"`
	Height  int          `json:"height"`
	Depth   pixel.Depth  `json:"depth"`
	Kept    []string     `json:"kept,omitempty"`
	Dropped []string     `json:"dropped,omitempty"`
	Notes   []string     `json:"notes,omitempty"`
}

func (e *Editor) documentExport() *command.Tool {
	return command.Define(command.Info{
		Name: "document_export", Title: "Export an image", Level: config.External, Worst: config.Destructive,
		Description: "Write the picture to a JPEG, PNG, TIFF or WebP file, and leave the document as it is. Transparency is " +
			"kept, or matted on white for JPEG.",
	}, func(call *command.Call, a exportArgs) (any, error) {
		t, err := e.target(call, a.Document, a.Layer)
		if err != nil {
			return nil, err
		}
		return t.export(a)
	})
}

func (t *target) export(a exportArgs) (exportResult, error) {
	result := exportResult{Document: t.doc.ID}
	view, err := t.view(a.picturing)
	if err == nil && a.Selection {
		err = t.needSelection()
	}
	if err != nil {
		return result, err
	}
	view.Size, view.Depth, view.Approximate = a.from(view.Region.Size()), pixel.Depth(a.Depth), a.Approximate
	if a.MaxSize != 0 {
		view.Size = host.Fit(view.Size, image.Pt(a.MaxSize, a.MaxSize))
	}
	if t.noteIfStretched(a.sizing); a.Approximate && t.approximate(view) {
		t.note("The picture lacks what document_info lists as unrendered.")
	}
	format, err := t.exportFormat(a, view)
	if err == nil {
		err = cmp.Or(a.check(), t.Limits.CheckSize(view.Size), a.suit(format, view.Size))
	}
	path := a.Path.Path
	if err == nil && path.IsZero() {
		path, err = t.call.OutputPath(t.exportName(view), format.Extension())
	}
	if err != nil {
		return result, err
	}
	result.File, err = t.call.WriteFile(command.Output{
		Path: path, Overwrite: a.Overwrite,
		Write: func(w io.Writer) error {
			report, err := t.encode(w, view, format, a)
			result.Kept, result.Dropped, result.Notes = report.Kept, report.Dropped, slices.Concat(t.notes, report.Notes)
			return err
		},
		Validate: func(r io.ReaderAt, size int64) error {
			header, err := codec.Probe(r, size)
			if err != nil || header.Format != format || header.Size != view.Size {
				return fault.New(fault.Internal, "a %s of %v was written, but reads back as %v (%v)", format, view.Size, header, err)
			}
			result.Format, result.Width, result.Height, result.Depth = header.Format, header.Size.X, header.Size.Y, header.Layout.Depth
			return nil
		},
	})
	return result, err
}

// exportName tells the files of one document's layers apart.
func (t *target) exportName(view host.View) string {
	if layers := t.where(func(l *host.Layer) bool { return l.ID == view.Layer }); len(layers) > 0 {
		return t.doc.Name + "-" + layers[0].Name
	}
	return t.doc.Name
}

func (t *target) exportFormat(a exportArgs, view host.View) (codec.Format, error) {
	if !a.Path.IsZero() {
		format, err := codec.ExportFormat(a.Path.String())
		if err == nil && a.Format != "" && a.Format != format {
			err = fault.New(fault.InvalidArgument, "format is %s, but the path's extension means %s", a.Format, format).
				WithHint("Leave format out, or end the path in %s.", a.Format.Extension())
		}
		return format, err
	}
	if a.Format != "" {
		return a.Format, nil
	}
	if a.isMask() {
		return codec.PNG, nil
	}
	opened, _ := codec.ExportFormat(t.doc.Path)
	if t.doc.Content != "" {
		opened, _ = codec.ExportFormat(t.doc.Content.Extension())
	}
	if opened != codec.JPEG {
		return cmp.Or(opened, codec.PNG), nil
	}
	view.Size, view.Draft = shrunk(view.Region.Size(), previewSize), true
	draft, err := t.session.Read(t.call, view)
	switch {
	case err != nil:
		return "", err
	case !draft.Layout().Alpha:
		return codec.JPEG, nil
	case a.Quality != 0:
		return "", fault.New(fault.InvalidArgument, "the picture has transparency, so it would be a PNG, for which quality means nothing").
			WithHint("Leave quality out, or give format jpeg to matte it on white, or webp.")
	}
	return codec.PNG, nil
}

// approximate reports whether a view may lack something that the host cannot draw.
func (t *target) approximate(view host.View) bool {
	if view.Subject != host.LayerAlone {
		return view.Subject == host.Composite && t.doc.Approximate
	}
	for layer := range host.Walk(t.wholes(t.where(func(l *host.Layer) bool { return l.ID == view.Layer }))) {
		if layer.Unrendered != nil && (layer.Visible || layer.ID == view.Layer) {
			return true
		}
	}
	return false
}

// suit refuses arguments that the format would ignore, and a size that it cannot hold.
func (a exportArgs) suit(format codec.Format, size image.Point) error {
	switch {
	case a.Quality != 0 && format != codec.JPEG && (format != codec.WebP || a.Lossless):
		return fault.New(fault.InvalidArgument, "quality means nothing for a lossless %s", format).WithHint("Leave quality out, or export a JPEG.")
	case a.SRGB && a.isMask():
		return fault.New(fault.InvalidArgument, "srgb means nothing for a mask or the selection").WithHint("Leave srgb out.")
	case a.Lossless && format == codec.JPEG:
		return fault.New(fault.InvalidArgument, "a JPEG cannot be lossless").WithHint("Export a PNG, TIFF or WebP.")
	case max(size.X, size.Y) > format.MaxSide():
		return fault.New(fault.LimitExceeded, "a %s holds at most %d px a side, not %d × %d", format, format.MaxSide(), size.X, size.Y).
			WithHint("Give a smaller width, or export a PNG or TIFF.")
	case a.Depth == 0:
		return nil
	case pixel.Depth(a.Depth) == pixel.Depth16 && format.MaxDepth() < pixel.Depth16:
		return fault.New(fault.Unsupported, "a %s cannot hold 16 bits", format).WithHint("Export a PNG or TIFF, or leave depth out.")
	}
	return checkDepth(a.Depth)
}

func (t *target) encode(w io.Writer, view host.View, format codec.Format, a exportArgs) (codec.Report, error) {
	metadata, err := t.session.Metadata(t.call)
	if err != nil {
		return codec.Report{}, err
	}
	options := codec.Options{Format: format, Quality: a.Quality, Lossless: a.Lossless, Metadata: metadata, Policy: a.Metadata}
	src, rect, err := t.stream(job.Part(t.call, 0, 2, "Compositing"), view)
	switch {
	case err != nil, t.doc.Profile == nil, a.isMask():
	case a.SRGB:
		src, err = t.asSRGB(src)
	default:
		options.Profile = t.doc.Profile.Bytes()
	}
	if err != nil {
		return codec.Report{}, err
	}
	return codec.EncodeSource(job.Part(t.call, 1, 2, "Encoding"), w, src, rect, options)
}

func (t *target) stream(ctx context.Context, view host.View) (pixel.Source, image.Rectangle, error) {
	if streamer, ok := t.session.Session.(host.Streamer); ok {
		return streamer.Stream(ctx, view)
	}
	m, err := t.session.Read(ctx, view)
	if err != nil {
		return nil, image.Rectangle{}, err
	}
	return m, m.Bounds(), nil
}

// inSRGB converts pixels of the document to sRGB, and stores what finish makes of them.
func (t *target) inSRGB(m *pixel.Image, finish func(pixel.Source) pixel.Source) (*pixel.Image, error) {
	src, err := t.asSRGB(m)
	if err != nil {
		return nil, err
	}
	return pixel.Render(t.call, finish(src), m.Bounds())
}

func (t *target) asSRGB(src pixel.Source) (pixel.Source, error) {
	conversion, err := icc.NewTransform(t.doc.Profile, nil)
	if err != nil {
		return nil, err
	}
	return conversion.Source(src), nil
}
