package gimp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/codec/meta"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/gimp/xcf"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/workspace"
	"github.com/easel/easel/internal/workspace/userpath"
)

func (s *session) SaveExtensions() []string { return []string{xcfExtension} }

// Save cleans Easel's copy of the metadata for as long as GIMP is writing. The rest of an XCF is GIMP's own.
func (s *session) Save(ctx context.Context, w io.Writer, options host.SaveOptions) (report codec.Report, err error) {
	if s.hasUsersFile() {
		defer func() {
			report.Notes = append(report.Notes, fmt.Sprintf("The user opened this image, so its file stays %s. A save to any other path is a copy, and leaves its unsaved mark alone.", s.file))
		}()
	}
	if !slices.Contains(s.parasites, metadataParasite) {
		if options.Metadata != "" && options.Metadata != meta.All {
			report.Notes = []string{"Any metadata that GIMP read itself stays in the XCF, the location too. Use document_export to leave it out."}
		}
		return report, s.copyXCF(ctx, s.id, w)
	}
	whole, err := s.Metadata(ctx)
	if err != nil {
		return report, err
	}
	clean, report := host.CleanMetadata(whole, meta.Target{Policy: cmp.Or(options.Metadata, meta.Safe), Size: s.live.Size, Texts: true})
	defer func() { err = cmp.Or(err, s.attachMetadata(context.WithoutCancel(ctx), whole)) }()
	if err := s.attachMetadata(ctx, clean); err != nil {
		return report, err
	}
	return report, s.copyXCF(ctx, s.id, w)
}

func (s *session) attachMetadata(ctx context.Context, metadata codec.Metadata) error {
	data, err := json.Marshal(metadata)
	if err != nil {
		return err
	}
	var b pdb.Batch
	b.Call("gimp-image-attach-parasite", s.id, pdb.Parasite{Name: metadataParasite, Flags: persistent, Data: string(data)})
	return s.gimp.Run(ctx, &b)
}

func (r *remote) copyXCF(ctx context.Context, image any, w io.Writer) error {
	path, remove, err := r.temporary(xcfExtension)
	if err != nil {
		return err
	}
	defer remove()
	var b pdb.Batch
	writeXCF(&b, image, path)
	if err := r.gimp.Run(ctx, &b); err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

func (s *session) CheckSaved(r io.ReaderAt, _ int64) error {
	size, err := xcf.Size(r)
	if err != nil || size != s.live.Size {
		return fault.New(fault.HostRefused, "GIMP wrote an XCF file of %v that reads back as %v (%v)", s.live.Size, size, err)
	}
	return nil
}

// hasUsersFile is true if the user expects File > Save to go on meaning the file that the image has.
func (s *session) hasUsersFile() bool { return !s.headless && s.rec.Opened.IsZero() && s.file != "" }

func (s *session) Saved(ctx context.Context, file workspace.Path) (err error) {
	if s.hasUsersFile() && !userpath.Same(s.file, file.String()) {
		return nil
	}
	if s.before == nil {
		err = s.catchUp(ctx)
	} else {
		err = s.secure(ctx)
	}
	if err != nil {
		return err
	}
	s.savedState, s.savedTo, s.noted = s.number(s.live, s.rec.Present), file.String(), true
	if s.before == nil {
		s.rec.Present = s.savedState
	}
	return nil
}

// Metadata is what Easel attached when it opened the picture. The PDB does not give out what GIMP read itself.
func (s *session) Metadata(ctx context.Context) (metadata codec.Metadata, err error) {
	var b pdb.Batch
	var attached string
	if slices.Contains(s.parasites, metadataParasite) {
		parasite := b.Call("gimp-image-get-parasite", s.id, metadataParasite)
		if err := s.gimp.Run(ctx, &b); err != nil {
			return metadata, err
		}
		attached = parasite.Parasite().Data
	}
	if json.Unmarshal([]byte(attached), &metadata) != nil {
		metadata = codec.Metadata{}
		metadata.Omit("any metadata that GIMP holds")
	}
	if now := s.live.Resolution; metadata.Resolution.Known() || now != [2]float64{unknownResolution, unknownResolution} {
		metadata.Resolution = codec.Resolution{X: now[0], Y: now[1]}
	}
	return metadata, nil
}
