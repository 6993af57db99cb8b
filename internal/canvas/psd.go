package canvas

import (
	"context"
	"image"
	"io"
	"math"
	"slices"

	"github.com/easel/easel/internal/canvas/journal"
	"github.com/easel/easel/internal/canvas/layered"
	"github.com/easel/easel/internal/canvas/render"
	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/workspace"
)

const (
	psdExtension = ".psd"
	psbExtension = ".psb"
)

// work lets package layered make images within a claim.
func (c *Canvas) work(memory *claim, said *host.Notes) layered.Work {
	room := func(size image.Point, layout pixel.Layout) error {
		if err := c.limits.CheckSize(size); err != nil {
			return err
		}
		return memory.add(layout.Bytes(size))
	}
	return layered.Work{Room: room, Keep: scene.Place, Note: said.Add}
}

// readLayers returns no scene for a file that is not a PSD, or is one of the kinds that never have layers.
func (c *Canvas) readLayers(ctx context.Context, path workspace.Path, memory *claim) (*scene.Scene, *codec.Picture, error) {
	file, err := c.workspace.Read(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, nil, err
	}
	if header, _ := codec.Probe(file, info.Size()); header.Format != codec.PSD {
		return nil, nil, nil
	}
	s, about, err := c.importPSD(ctx, file, info.Size(), memory)
	if err != nil {
		return nil, nil, fault.About(path.String(), err)
	}
	return s, about, nil
}

func (c *Canvas) importPSD(ctx context.Context, r io.ReaderAt, size int64, memory *claim) (*scene.Scene, *codec.Picture, error) {
	f, err := psd.Open(r, size)
	switch {
	case err != nil, f.Mode == psd.Indexed, f.Mode == psd.Bitmap:
		return nil, nil, err
	case !f.Layered():
		refusal := fault.New(fault.Unsupported, "the canvas edits 8- and 16-bit RGB and grey, and this PSD is %d-bit %v", f.Depth, f.Mode)
		if refusal.Hint = "Convert it in Photoshop (Image > Mode) first."; f.Mode == psd.CMYK {
			refusal.Hint += " Or place its flat picture in a document, converted to RGB, with layer_add kind file."
		}
		return nil, nil, refusal
	}
	d, err := f.Read(job.Part(ctx, 0, 2, "Reading layers"), c.limits, memory.add)
	if err != nil {
		return nil, nil, err
	}
	about := codec.DescribePSD(f)
	work := c.work(memory, (*host.Notes)(&about.Notes))
	frame := render.Frame{Depth: pixel.Depth(d.Depth)}
	if frame.Scene, err = work.Import(ctx, d); err != nil {
		return nil, nil, err
	}
	if about.Profile != nil {
		if frame.Profile, err = icc.Parse(about.Profile); err != nil {
			return nil, nil, err
		}
	}
	if err := work.Verify(job.Part(ctx, 1, 2, "Checking the composite"), frame, d.Resources.Origin()); err != nil {
		return nil, nil, err
	}
	switch count := len(frame.Unrendered(frame.Scene.Layers)); {
	case count == 0:
	case frame.Scene.Stored.Raster != nil:
		work.Note("The canvas cannot draw what %d of the visible layers list as unrendered. Until it is edited, the document "+
			"shows the picture that the file stores; after that, an export is refused while those layers show.", count)
	default:
		work.Note("The file stores no true picture of its layers, and the canvas cannot draw what %d of them list as unrendered.", count)
	}
	return frame.Scene, about, nil
}

// frame is for drawing a scene of this document at full size.
func (s *session) frame(of *scene.Scene, area image.Rectangle) (render.Frame, error) {
	profile, err := s.journal.Profile(of.Gray)
	return render.Frame{Scene: of, Depth: of.Depth, Profile: profile, Area: area, Cache: &s.journal.Cache}, err
}

// SaveExtensions implements host.Saver.
func (s *session) SaveExtensions() []string {
	if max(s.scene.Size.X, s.scene.Size.Y) > psd.MaxSide || s.weigh()+s.scene.Layout().Bytes(s.scene.Size) > math.MaxInt32 {
		return []string{psbExtension, psdExtension}
	}
	return []string{psdExtension, psbExtension}
}

// Save implements host.Saver.
func (s *session) Save(ctx context.Context, w io.Writer, options host.SaveOptions) (report codec.Report, err error) {
	frame, err := s.frame(s.scene, s.scene.Bounds())
	if err != nil {
		return report, err
	}
	// Compressed, the layers may take as much memory again, and the picture is there twice more.
	if err := s.makeRoom(s.weigh()+s.scene.Layout().Bytes(s.scene.Size), s.scene.Size, s.scene.Layout()); err != nil {
		return report, err
	}
	var said host.Notes
	frame.Approximate = options.Approximate
	d, err := s.canvas.work(&s.claim, &said).Export(job.Part(ctx, 0, 2, "Compositing"), frame)
	if err != nil {
		return report, err
	}
	opened := s.journal.Checkpoints[host.Opened]
	if s.journal.Header.Content == codec.PSD && opened.Stored.Raster == nil && opened.Layers[0].Record == nil {
		said.Add("The PSD that was opened is indexed or a bitmap, and this one is %d-bit %v.", d.Depth, d.Mode)
	}
	report = s.saveMetadata(d, options.Metadata)
	report.Notes = slices.Concat([]string(said), report.Notes)
	layered.Forget(d, opened, s.scene)
	encoded, err := psd.Encode(job.Part(ctx, 1, 2, "Compressing layers"), d)
	if err != nil {
		return report, err
	}
	large := options.Extension == psbExtension
	if !large && encoded.NeedsLarge() {
		return report, fault.New(fault.Unsupported, "a PSD holds at most %d pixels a side and 2 GB, which is too little for this document", psd.MaxSide).
			WithHint("End the path in %s.", psbExtension)
	}
	return report, encoded.Write(w, large)
}

// CheckSaved implements host.Saver.
func (s *session) CheckSaved(r io.ReaderAt, size int64) error {
	if f, err := psd.Open(r, size); err != nil || f.Size != s.scene.Size {
		return fault.New(fault.Internal, "a PSD of %v was written, but reads back as %v (%v)", s.scene.Size, f.Size, err)
	}
	return nil
}

// Saved implements host.Saver.
func (s *session) Saved(_ context.Context, file workspace.Path) error {
	s.saved = journal.Save{Path: file.String(), Scene: s.scene}
	return nil
}
