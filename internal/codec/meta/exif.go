package meta

import (
	"bytes"
	"maps"
	"slices"

	"github.com/easel/easel/internal/codec/ifd"
)

// EXIFPrefix comes before the TIFF header in a JPEG, and by mistake in some other files.
const EXIFPrefix = "Exif\x00\x00"

// maxMakerNoteOffset bounds the padding that keeps a maker note in its place.
const maxMakerNoteOffset = 32 << 10

// descriptiveTags are those of the first directory that describe the picture rather than its storage.
var descriptiveTags = []ifd.Tag{
	269, 270, 285, // document name, description, page name
	271, 272, 305, 316, // make, model, software, computer
	306, 315, 33432, // date, artist, copyright
	18246, 18249, 40091, 40092, 40093, 40094, 40095, // Windows's ratings, title, comment, author, keywords, subject
	ifd.Exif, ifd.GPS,
}

// standardTextTags are the tags of the Exif directory that hold text or bytes with a published meaning.
var standardTextTags = []ifd.Tag{
	0x9000, 0xa000, 0x9101, 0xa300, 0xa301, 0xa302, // versions, components, file source, scene type, filter pattern
	0x9003, 0x9004, 0x9010, 0x9011, 0x9012, 0x9290, 0x9291, 0x9292, // dates, their zones and fractions
	0x8824, 0x8828, 0xa20c, 0xa462, // sensor response, exposure times
	0x9286, 0xa004, 0xa420, // comment, sound file, unique ID
	0xa430, 0xa431, 0xa433, 0xa434, 0xa435, // owner, body and lens
	0xa436, 0xa437, 0xa438, 0xa439, 0xa43a, 0xa43b, 0xa43c, // title, people and software
}

// SetEXIF stores an EXIF block, unless there is one already.
func (m *Metadata) SetEXIF(data []byte) {
	if m.EXIF == nil {
		m.EXIF = bytes.Clone(bytes.TrimPrefix(data, []byte(EXIFPrefix)))
	}
}

// SetFromTIFF takes the metadata out of a TIFF picture's directory.
func (m *Metadata) SetFromTIFF(dir *ifd.Dir) {
	m.XMP, m.IPTC, m.Resolution = dir.Fields[ifd.XMP].Data, dir.Fields[ifd.IPTC].Data, ResolutionOf(dir)
	m.AddPhotoshopResources(dir.Fields[ifd.Photoshop].Data)
	if dir.IncompleteBelow {
		m.Omit(PartDamaged)
	}
	if dir.Has(ifd.GeoKeys) {
		m.Omit(PartLocation)
	}
	if exif := dir.Sub(ifd.Exif); exif.Fields[ifd.MakerNote].Offset > maxMakerNoteOffset {
		delete(exif.Fields, ifd.MakerNote)
		m.Omit(PartMakerNotes)
	}
	if described := dir.Only(isDescriptive); len(described.Fields) > 0 {
		m.EXIF = described.Marshal()
	}
}

func isDescriptive(tag ifd.Tag) bool { return slices.Contains(descriptiveTags, tag) }

// ResolutionOf reads the resolution fields of a directory.
func ResolutionOf(dir *ifd.Dir) Resolution {
	scale := map[int]float64{2: 1, 3: 2.54}[dir.Int(ifd.ResolutionUnit, 2)]
	return Resolution{dir.Ratio(ifd.XResolution) * scale, dir.Ratio(ifd.YResolution) * scale}
}

// Store sets the resolution fields of a directory, if the resolution is known.
func (r Resolution) Store(dir *ifd.Dir) {
	if r.Known() {
		dir.SetRatio(ifd.XResolution, r.X)
		dir.SetRatio(ifd.YResolution, r.Y)
		dir.SetInts(ifd.ResolutionUnit, ifd.Short, 2)
	}
}

func (s *sieve) exif(data []byte) (*ifd.Dir, error) {
	source, err := ifd.Parse(data)
	if err != nil {
		return nil, err
	}
	if source.Next != 0 {
		s.drop(PartThumbnail)
	}
	if source.Incomplete || source.IncompleteBelow {
		s.drop(PartDamaged)
	}
	for tag := range source.Fields {
		// The tags of TIFF itself all lie below XMP's.
		if tag >= ifd.XMP && !isDescriptive(tag) {
			s.drop(PartPrivate)
		}
	}
	dir := source.Only(func(tag ifd.Tag) bool { return isDescriptive(tag) || tag == ifd.YCbCrPositioning })
	if dir.Has(ifd.GPS) && !s.allow(PartLocation) {
		delete(dir.Fields, ifd.GPS)
	}
	dir.SetInts(ifd.Orientation, ifd.Short, 1)
	if dir.Has(ifd.YCbCrPositioning) {
		dir.SetInts(ifd.YCbCrPositioning, ifd.Short, 1)
	}
	s.resolution.Store(dir)
	s.cleanCameraFields(dir.Sub(ifd.Exif))
	return dir, nil
}

func (s *sieve) cleanCameraFields(dir *ifd.Dir) {
	maps.DeleteFunc(dir.Fields, func(tag ifd.Tag, field ifd.Field) bool {
		switch {
		case tag == ifd.MakerNote && int(field.Offset)+len(field.Data) > s.MaxEXIF:
			s.drop(PartMakerNotes)
			return true
		case tag == ifd.MakerNote:
			return !s.allow(PartMakerNotes)
		case field.Type >= ifd.Pointer: // An offset that would dangle, or a type that only BigTIFF has.
			s.drop(PartPrivate)
			return true
		case field.Type == ifd.Byte, field.Type == ifd.ASCII, field.Type == ifd.Undefined:
			return !slices.Contains(standardTextTags, tag) && !s.allow(PartPrivate)
		}
		return false
	})
	if dir.Has(ifd.PixelWidth) || dir.Has(ifd.PixelHeight) {
		dir.SetInts(ifd.PixelWidth, ifd.Long, s.Size.X)
		dir.SetInts(ifd.PixelHeight, ifd.Long, s.Size.Y)
	}
	interop := dir.Sub(ifd.Interop)
	const interopVersion = 2
	maps.DeleteFunc(interop.Fields, func(tag ifd.Tag, _ ifd.Field) bool { return tag > interopVersion })
	if s.SRGB && dir.Has(ifd.ColorSpace) {
		dir.SetInts(ifd.ColorSpace, ifd.Short, 1)
		interop.Fields[ifd.InteropIndex] = ifd.Field{Type: ifd.ASCII, Data: []byte("R98\x00")}
	}
}
