package gimp

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"image"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/gimp/policy"
	"github.com/easel/easel/internal/gimp/xcf"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/workspace"
)

const (
	xcfExtension = ".xcf"
	// unknownResolution is what GIMP is told of a picture that states none.
	unknownResolution = 72
)

// reach finds or starts a GIMP.
type reach func(context.Context) (pdb.Channel, error)

// Claims makes GIMP the host of an XCF file, whatever its name.
func (h shared) Claims(file workspace.Path) bool {
	return bytes.HasPrefix(h.head(file), []byte(xcf.Magic))
}

// head returns the start of a file. One that cannot be read is left for the decoder to report.
func (a *Adapter) head(path workspace.Path) []byte {
	file, err := a.files.Read(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 32))
	return head
}

// open decodes flat pictures itself, so that every host sees the same pixels, profile and metadata in one.
func (a *Adapter) open(ctx context.Context, gimp reach, path workspace.Path) (host.Session, []string, error) {
	about := record{Name: nameOf(path.String()), Path: path.String(), Home: path.String()}
	if head := a.head(path); bytes.HasPrefix(head, []byte(xcf.Magic)) || bytes.HasPrefix(head, []byte(psd.Signature)) {
		s, notes, err := a.openLayered(ctx, gimp, path, about, head)
		if err != nil {
			return nil, nil, fault.About(path.String(), err)
		}
		return s, notes, nil
	}
	picture, err := host.ReadPicture(ctx, a.files, path, a.limits, a.limits.CheckMemory)
	if err != nil {
		return nil, nil, err
	}
	s, err := a.startFlat(ctx, gimp, about, picture)
	return s, picture.Notes, err
}

func (a *Adapter) create(ctx context.Context, gimp reach, blank host.Blank) (host.Session, error) {
	layout := pixel.Layout{Depth: blank.Depth, Gray: blank.Gray, Alpha: blank.Background[3] < 255}
	if err := a.limits.CheckPicture(blank.Size, layout); err != nil {
		return nil, err
	}
	background := pixel.Solid(image.Rectangle{Max: blank.Size}, layout, blank.Background.Pixel())
	return a.startFlat(ctx, gimp, record{Name: blank.Name, Home: a.files.Dirs()[0]}, &codec.Picture{Image: background})
}

func (a *Adapter) startFlat(ctx context.Context, gimp reach, about record, picture *codec.Picture) (_ host.Session, err error) {
	f, size := format{Precision: precision8}, picture.Image.Bounds().Size()
	if picture.Image.Layout().Gray {
		f.Base = grayBase
	}
	if picture.Image.Layout().Depth == pixel.Depth16 {
		f.Precision = precision16
	}
	if picture.Profile != nil {
		if f.Profile, err = a.storeProfile(picture.Profile); err != nil {
			return nil, err
		}
	}
	metadata, err := json.Marshal(picture.Metadata)
	if err != nil {
		return nil, err
	}
	resolution := picture.Metadata.Resolution
	if !resolution.Known() {
		resolution = codec.Resolution{X: unknownResolution, Y: unknownResolution}
	}
	var b pdb.Batch
	image := a.newImage(&b, size.X, size.Y, f)
	b.Try("gimp-image-set-resolution", image, resolution.X, resolution.Y)
	b.Call("gimp-image-attach-parasite", image, pdb.Parasite{Name: metadataParasite, Flags: persistent, Data: string(metadata)})
	layer := b.NewLayer(image, "Background", picture.Image)
	b.Call("gimp-image-insert-layer", image, layer, pdb.None, 0)
	b.Call("gimp-layer-set-composite-space", layer, nonLinearSpace)
	s, err := a.start(ctx, gimp, about, &b, image)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// openLayered gives GIMP a vetted copy, so that the file cannot be swapped for a link or another one meanwhile.
func (a *Adapter) openLayered(ctx context.Context, gimp reach, path workspace.Path, about record, head []byte) (*session, []string, error) {
	isXCF, extension := bytes.HasPrefix(head, []byte(xcf.Magic)), ".psd"
	if isXCF {
		extension = xcfExtension
	}
	staged, remove, err := a.temporary(extension)
	if err != nil {
		return nil, nil, err
	}
	defer remove()
	if err := a.stage(path, staged, isXCF); err != nil {
		return nil, nil, err
	}
	var b pdb.Batch
	var image pdb.Ref
	var notes []string
	if isXCF {
		image = scratch(&b, readXCF(&b, staged))
	} else {
		image = scratch(&b, b.CallNamed("file-psd-load", pdb.Named{"file": staged}))
		notes = []string{"GIMP's own importer read this PSD. It leaves out adjustment layers and most styles, so the picture may differ from Photoshop's."}
	}
	// The image must not stay tied to the copy, and File > Save must replace nothing but the XCF file that it came from.
	own := path.String()
	if !isXCF || !strings.EqualFold(filepath.Ext(own), xcfExtension) {
		unused, err := a.files.Output(about.Name, xcfExtension)
		if err != nil {
			return nil, nil, err
		}
		own, about.Suggested = unused.String(), unused.String()
	}
	b.Call("gimp-image-set-file", image, own)
	s, err := a.start(ctx, gimp, about, &b, image)
	if fault.CodeOf(err) == fault.HostRefused && !image.OK() {
		err = fault.New(fault.FileDamaged, "%w", err)
	}
	return s, notes, err
}

func (a *Adapter) stage(path workspace.Path, staged string, isXCF bool) error {
	source, err := a.files.Read(path)
	if err != nil {
		return err
	}
	defer source.Close()
	file, err := os.OpenFile(staged, os.O_RDWR|os.O_CREATE|os.O_EXCL, privateFile)
	if err != nil {
		return err
	}
	defer file.Close()
	length, err := io.Copy(file, source)
	if err != nil {
		return err
	}
	if !isXCF {
		var header struct {
			_             [14]byte
			Height, Width uint32
		}
		if err := binary.Read(io.NewSectionReader(file, 0, length), binary.BigEndian, &header); err != nil {
			return fault.New(fault.FileDamaged, "the file has no whole PSD header")
		}
		return a.limits.CheckSize(image.Pt(int(header.Width), int(header.Height)))
	}
	size, errSize := xcf.Size(file)
	operations, errScan := xcf.Operations(io.NewSectionReader(file, 0, length))
	if err := errors.Join(errSize, errScan); err != nil {
		return err
	}
	if i := slices.IndexFunc(operations, func(name string) bool { return !policy.AllowsOperation(name) }); i >= 0 {
		return fault.New(fault.Unsupported, "it has a filter, %s, that is not known to keep away from other files and programs", operations[i]).
			WithHint("If the user trusts the file, they can open it in GIMP themselves, and Easel will find it there.")
	}
	return a.limits.CheckSize(size)
}

// start runs a batch that makes a scratch image, and begins a document of it.
func (a *Adapter) start(ctx context.Context, gimp reach, about record, b *pdb.Batch, image pdb.Ref) (_ *session, err error) {
	channel, err := gimp(ctx)
	if err != nil {
		return nil, err
	}
	tx, err := channel.Begin(ctx)
	if err != nil {
		return nil, err
	}
	handle := headlessPrefix + token()
	if channel != a.launcher.Started() {
		b.Call("gimp-image-undo-enable", image)
	}
	b.Call("gimp-image-clean-all", image)
	if err = tx.Run(ctx, b); channel != a.launcher.Started() {
		handle = sharedHandle(channel.Info().Run, image.ID())
	}
	s := a.newSession(handle)
	s.tx, s.gimp, s.info, s.draft, s.rec = tx, tx, channel.Info(), true, newRecord(channel.Info().Run, image.ID())
	s.rec.Opened, s.rec.Name, s.rec.Path, s.rec.Suggested, s.rec.Home = time.Now(), about.Name, about.Path, about.Suggested, about.Home
	if image.OK() {
		s.id = image.ID()
	}
	if err == nil {
		err = s.admit(ctx)
	}
	if err != nil {
		s.Release()
		return nil, err
	}
	return s, nil
}

// admit reads and checks a new image, and makes it the checkpoint opened.
func (s *session) admit(ctx context.Context) (err error) {
	if s.headless {
		if err := os.MkdirAll(string(s.dir), privateDir); err != nil {
			return err
		}
		if s.lock, err = s.dir.lock(ctx); err != nil {
			return err
		}
	}
	if err := s.surveyAfresh(ctx); err != nil {
		return err
	}
	if err := s.checkTree(s.live.Layers); err != nil {
		return err
	}
	if err := s.refuseLinks(ctx); err != nil {
		return err
	}
	if err := s.untangleTattoos(ctx); err != nil {
		return err
	}
	// A file may have a channel selected instead. No undo could return to that, since the PDB cannot deselect layers.
	if s.live.Selected == nil && s.live.Layers != nil {
		q := newRounds()
		s.selectLayers(q, s.live.Layers, []int{fold(s.live.Layers)[0].Tattoo})
		if err := q.finish(ctx, s.gimp.Run); err != nil {
			return err
		}
	}
	return s.catchUp(ctx)
}

// refuseLinks keeps out the link layers of GIMP 3.2, which show files from anywhere.
func (s *session) refuseLinks(ctx context.Context) error {
	if !s.info.AtLeast(3, 2) {
		return nil
	}
	var b pdb.Batch
	var links []pdb.Ref
	for n := range walk(s.live.Layers) {
		links = append(links, b.Call("gimp-item-id-is-link-layer", n.item))
	}
	if err := s.gimp.Run(ctx, &b); err != nil || !slices.ContainsFunc(links, pdb.Ref.Bool) {
		return err
	}
	return fault.New(fault.Unsupported, "it has a link layer, which may show a file outside the workspace").
		WithHint("If the user trusts the file, they can open it in GIMP themselves, and Easel will find it there.")
}
