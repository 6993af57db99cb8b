package photoshop

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"image"
	"io"
	"path/filepath"
	"strings"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/codec/meta"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/photoshop/bridge"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/workspace"
)

// Photoshop never gets a path. Files travel as bytes, so all of them obey the workspace's rules.

// largestFile is the most that the bridge carries in one message.
const largestFile = 1 << 30

// Open decodes flat pictures itself, so that every host sees the same pixels, and no format brings up a dialog.
func (h *Host) Open(ctx context.Context, file workspace.Path) (host.Session, []string, error) {
	conn, err := h.bridge.Connect(ctx)
	if err != nil {
		return nil, nil, err
	}
	own := record{Name: stem(file.String()), Path: file.String(), Content: codec.PSD}
	data, format, err := h.readLayered(file)
	if err != nil {
		return nil, nil, fault.About(file.String(), err)
	}
	if data != nil {
		s, err := h.start(ctx, conn, own, format, data, nil)
		return s, nil, err
	}
	picture, err := host.ReadPicture(ctx, h.files, file, h.limits, h.limits.CheckMemory)
	if err != nil {
		return nil, nil, err
	}
	own.Content = picture.Format
	s, err := h.startFlat(ctx, conn, own, picture)
	return s, picture.Notes, err
}

// readLayered returns nothing for a file that is not a PSD or PSB of the kinds that have layers.
func (h *Host) readLayered(path workspace.Path) (data []byte, format string, err error) {
	file, err := h.files.Read(path)
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, "", err
	}
	if header, _ := codec.Probe(file, info.Size()); header.Format != codec.PSD {
		return nil, "", nil
	}
	f, err := psd.Open(file, info.Size())
	if err != nil || f.Mode == psd.Indexed || f.Mode == psd.Bitmap {
		return nil, "", err
	}
	if info.Size() > largestFile {
		return nil, "", fault.New(fault.LimitExceeded, "it has %d MB, and Photoshop's plug-in takes %d MB", info.Size()>>20, largestFile>>20).
			WithHint("Ask the user to open it in Photoshop; it is then in document_list.")
	}
	if err := cmp.Or(h.limits.CheckSize(f.Size), h.limits.CheckMemory(info.Size())); err != nil {
		return nil, "", err
	}
	data = make([]byte, info.Size())
	if _, err := file.ReadAt(data, 0); err != nil {
		return nil, "", err
	}
	// Photoshop goes by the extension, which the user's file may have wrong.
	const versionAt, large = 5, 2
	if data[versionAt] == large {
		return data, "psb", nil
	}
	return data, "psd", nil
}

// Create opens a plain picture, since Photoshop's own command is known to ignore the depth.
func (h *Host) Create(ctx context.Context, blank host.Blank) (host.Session, error) {
	conn, err := h.bridge.Connect(ctx)
	if err = cmp.Or(err, h.limits.CheckSize(blank.Size)); err != nil {
		return nil, err
	}
	layout := pixel.Layout{Depth: blank.Depth, Gray: blank.Gray, Alpha: blank.Background[3] < 255}
	background := pixel.Solid(image.Rectangle{Max: blank.Size}, layout, blank.Background.Pixel())
	return h.startFlat(ctx, conn, record{Name: blank.Name}, &codec.Picture{Image: background})
}

// encode tags sRGB too, which Photoshop would otherwise take for the user's working space.
func encode(ctx context.Context, picture *codec.Picture) ([]byte, error) {
	options := codec.Options{Format: codec.PNG, Profile: picture.Profile, Metadata: picture.Metadata, Policy: meta.Safe}
	if options.Profile == nil && !picture.Image.Layout().Gray {
		options.Profile = icc.SRGB().Bytes()
	}
	var data bytes.Buffer
	_, err := codec.Encode(ctx, &data, picture.Image, options)
	return data.Bytes(), err
}

func (h *Host) startFlat(ctx context.Context, conn *bridge.Conn, own record, picture *codec.Picture) (host.Session, error) {
	data, err := encode(ctx, picture)
	if err != nil {
		return nil, err
	}
	return h.start(ctx, conn, own, "png", data, picture)
}

// start opens a file's bytes as a document, which lasts only if the session commits. flat is what they show, for a PNG.
func (h *Host) start(ctx context.Context, conn *bridge.Conn, own record, format string, data []byte, flat *codec.Picture) (host.Session, error) {
	s, err := h.begin(ctx, conn, "open", fields{"name": own.Name, "format": format}, [][]byte{data})
	if err != nil {
		return nil, err
	}
	own.Own, own.Clean = true, s.state.Step
	s.record, s.touched = own, true
	if flat != nil {
		err = s.keepFlat(flat)
	}
	if err = cmp.Or(err, s.admit(ctx)); err != nil {
		s.Release()
		return nil, err
	}
	return s, nil
}

// keepFlat keeps a picture's metadata whole, since Photoshop reads only some of it from a PNG.
func (s *session) keepFlat(picture *codec.Picture) error {
	if got, want := s.doc, picture.Image; got.Bounds().Size() != want.Bounds().Size() || got.Depth != want.Layout().Depth {
		return fault.New(fault.HostRefused, "Photoshop opened a picture of %v and %d bits as %v and %d", want.Bounds().Size(), want.Layout().Depth, got.Bounds().Size(), got.Depth)
	}
	text, err := json.Marshal(picture.Metadata)
	s.metadata = string(text)
	return err
}

// sample returns the document's profile and metadata. Photoshop gives them out only in a file, so it saves one pixel.
func (s *session) sample(ctx context.Context) (*codec.Picture, error) {
	c, err := s.copy(ctx, true)
	if err != nil {
		return nil, err
	}
	defer c.Release()
	args := sidesOf(image.Rect(0, 0, 1, 1))
	args["trim"] = true
	if err := c.do(ctx, "crop", args); err != nil {
		return nil, err
	}
	data, err := c.saveAs(ctx, "psd")
	if err != nil {
		return nil, err
	}
	f, err := psd.Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fault.New(fault.HostRefused, "the PSD that Photoshop wrote cannot be read: %w", err)
	}
	return codec.DescribePSD(f), nil
}

// findProfile returns nil for sRGB and for an untagged document.
func (s *session) findProfile(ctx context.Context, name string) (*icc.Profile, error) {
	if name == "" || name == "None" || name == "sRGB IEC61966-2.1" || name == icc.SRGB().Description() {
		return nil, nil
	}
	if known, ok := s.host.profiles.Load(name); ok {
		return known.(*icc.Profile), nil
	}
	picture, err := s.sample(ctx)
	if err != nil {
		return nil, err
	}
	var profile *icc.Profile
	if picture.Profile != nil {
		if profile, err = icc.Parse(picture.Profile); err != nil {
			return nil, err
		}
	}
	s.host.profiles.Store(name, profile)
	return profile, nil
}

func (s *session) openedFlat() bool { return s.record.Own && s.record.Content != codec.PSD }

func (s *session) Metadata(ctx context.Context) (metadata codec.Metadata, err error) {
	text := s.metadata
	if text == "" && s.openedFlat() {
		if _, err := s.call(ctx, "metadata", nil, nil, &text); err != nil {
			return metadata, err
		}
	}
	if text != "" {
		err = json.Unmarshal([]byte(text), &metadata)
		return metadata, err
	}
	picture, err := s.sample(ctx)
	if err != nil {
		return metadata, err
	}
	return picture.Metadata, nil
}

func (s *session) saveAs(ctx context.Context, format string) ([]byte, error) {
	blobs, err := s.call(ctx, "save", fields{"format": format}, nil, nil)
	if err != nil {
		return nil, err
	}
	return bytes.Join(blobs, nil), nil
}

// SaveExtensions implements host.Saver.
func (s *session) SaveExtensions() []string {
	if max(s.doc.Width, s.doc.Height) > psd.MaxSide {
		return []string{".psb"}
	}
	return []string{".psd", ".psb"}
}

// Save implements host.Saver. The file is Photoshop's own work, and so is its choice of metadata.
func (s *session) Save(ctx context.Context, w io.Writer, options host.SaveOptions) (report codec.Report, err error) {
	if held := map[bool]codec.Policy{true: meta.Safe, false: meta.All}[s.openedFlat()]; cmp.Or(options.Metadata, held) != held {
		return report, unsupported("choose a PSD's metadata, which for this document is %s", held).
			WithHint("Leave metadata out. document_export can choose, and so can the host canvas.")
	}
	if s.openedFlat() && s.record.Path != "" {
		report.Notes = []string{"The file has what Photoshop took of the picture's metadata, without the location. document_export has all of it."}
	}
	if s.hasUsersFile() {
		report.Notes = append(report.Notes, "Photoshop saved a copy, so its window still shows the document's own file and unsaved mark.")
	}
	data, err := s.saveAs(ctx, strings.TrimPrefix(options.Extension, "."))
	if err == nil {
		_, err = w.Write(data)
	}
	return report, err
}

// CheckSaved implements host.Saver.
func (s *session) CheckSaved(r io.ReaderAt, size int64) error {
	f, err := psd.Open(r, size)
	if err != nil {
		return fault.New(fault.HostRefused, "the file that Photoshop wrote cannot be read: %w", err)
	}
	if f.Size != s.state.size() {
		return fault.New(fault.HostRefused, "Photoshop wrote a file of %v for a document of %v", f.Size, s.state.size())
	}
	return nil
}

func (s *session) hasUsersFile() bool { return filepath.IsAbs(s.state.Path) }

// Saved implements host.Saver. A document that has a file in Photoshop keeps it.
func (s *session) Saved(_ context.Context, file workspace.Path) error {
	if !s.hasUsersFile() || s.state.Path == file.String() {
		s.saved, s.record.Path = true, file.String()
		s.build()
	}
	return nil
}
