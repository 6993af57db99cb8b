// Package meta holds what a file says about its picture, and decides what of that goes into an export.
package meta

import (
	"image"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/easel/easel/internal/codec/ifd"
)

// Metadata is as the source file had it; Export cleans it. The zero value is none. Journals store it as JSON,
// so the keys are never renamed.
type Metadata struct {
	// EXIF starts at its TIFF header.
	EXIF []byte `json:"exif,omitempty"`
	// XMP is one packet.
	XMP []byte `json:"xmp,omitempty"`
	// IPTC is a run of IIM datasets.
	IPTC       []byte     `json:"iptc,omitempty"`
	Texts      []Text     `json:"texts,omitempty"`
	Resolution Resolution `json:"resolution,omitzero"`
	// Omitted is what else the source held, so that an export can report it as dropped.
	Omitted []Part `json:"omitted,omitempty"`
}

// Text is a comment or a PNG text chunk, in UTF-8.
type Text struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	// Language is a tag such as "fi", and LocalKey is the key in that language.
	Language string `json:"language,omitempty"`
	LocalKey string `json:"local_key,omitempty"`
}

// CommentKey is the key of a text from a format that has no keys.
const CommentKey = "Comment"

// Resolution is in pixels per inch. The zero value is unknown.
type Resolution struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Known reports whether the resolution is one that every format can store.
func (r Resolution) Known() bool { return min(r.X, r.Y) >= 1 && max(r.X, r.Y) <= 65535 }

// Part is the name of a kind of metadata in a report.
type Part string

// The parts.
const (
	PartProfile    Part = "profile"
	PartResolution Part = "resolution"
	PartEXIF       Part = "exif"
	PartXMP        Part = "xmp"
	PartIPTC       Part = "iptc"
	PartComments   Part = "comments"
	PartLocation   Part = "location"
	PartThumbnail  Part = "thumbnail"
	PartMakerNotes Part = "maker notes"
	// PartPrivate is any program's own data, which Easel cannot check or keep true.
	PartPrivate Part = "private data"
	// PartTrailer is what follows the picture in a file, such as a gain map or the video of a motion photo.
	PartTrailer     Part = "trailing data"
	PartPhotoshop   Part = "photoshop resources"
	PartCredentials Part = "content credentials"
	PartDamaged     Part = "damaged metadata"
)

// Omit records that the source held a part that is not carried.
func (m *Metadata) Omit(part Part) { m.Omitted = with(m.Omitted, part) }

// AddComment adds a comment in UTF-8 or Latin-1. Some cameras put binary records there, which are left out.
func (m *Metadata) AddComment(data []byte) {
	switch text := strings.TrimRight(DecodeText(data), "\x00"); {
	case strings.ContainsRune(text, 0):
		m.Omit(PartPrivate)
	case text != "":
		m.Texts = append(m.Texts, Text{Key: CommentKey, Value: text})
	}
}

// DecodeText reads text that should be Latin-1, and is often UTF-8.
func DecodeText(data []byte) string {
	if !utf8.Valid(data) {
		data, _ = charmap.ISO8859_1.NewDecoder().Bytes(data) // Every byte is a Latin-1 character.
	}
	return string(data)
}

// Policy says how much metadata an export keeps.
type Policy string

// The policies. Under each, thumbnails go, since they show the picture as it was before the edit.
const (
	// Safe keeps all but the location and opaque data that may hold it.
	Safe Policy = "safe"
	// All keeps the location too.
	All Policy = "all"
	// None keeps only the profile and the resolution.
	None Policy = "none"
)

// Target describes the file being written.
type Target struct {
	Policy Policy
	Size   image.Point
	// SRGB says that the picture has no profile of its own.
	SRGB bool
	// MaxEXIF and MaxIPTC are the bytes that the format has room for, and Texts is whether it has comments.
	MaxEXIF, MaxIPTC int
	Texts            bool
}

// Export is metadata that is fit to write.
type Export struct {
	EXIF       *ifd.Dir
	XMP, IPTC  []byte
	Texts      []Text
	Resolution Resolution
	// A part is in both lists when only some of it was kept.
	Kept, Dropped []Part
}

// Export applies the target's policy and corrects what an edit makes untrue.
func (m Metadata) Export(target Target) Export {
	e := Export{Dropped: slices.Clone(m.Omitted)}
	if m.Resolution.Known() {
		e.Resolution = m.Resolution
	}
	// section runs a cleaner, which reports whether its result fits the format.
	section := func(part Part, present bool, clean func(*sieve) (bool, error)) bool {
		if !present {
			return false
		}
		s := sieve{Target: target, resolution: e.Resolution}
		fits, err := clean(&s)
		if err != nil {
			s.dropped = with(s.dropped, PartDamaged)
		}
		keep := fits && err == nil && target.Policy != None
		if keep {
			e.Kept = with(with(e.Kept, part), s.kept...)
		} else {
			e.Dropped = with(with(e.Dropped, part), s.kept...)
		}
		e.Dropped = with(e.Dropped, s.dropped...)
		return keep
	}
	var clean Export
	if section(PartEXIF, len(m.EXIF) > 0, func(s *sieve) (fits bool, err error) {
		clean.EXIF, err = s.exif(m.EXIF)
		return err == nil && len(clean.EXIF.Marshal()) <= target.MaxEXIF, err
	}) {
		e.EXIF = clean.EXIF
	}
	if section(PartXMP, len(m.XMP) > 0, func(s *sieve) (fits bool, err error) {
		clean.XMP, err = s.xmp(m.XMP)
		return true, err
	}) {
		e.XMP = clean.XMP
	}
	if section(PartIPTC, len(m.IPTC) > 0, func(s *sieve) (fits bool, err error) {
		clean.IPTC, err = s.iptc(m.IPTC)
		return len(clean.IPTC) > 0 && len(clean.IPTC) <= target.MaxIPTC, err
	}) {
		e.IPTC = clean.IPTC
	}
	if section(PartComments, len(m.Texts) > 0, func(s *sieve) (bool, error) {
		clean.Texts = s.texts(m.Texts)
		return len(clean.Texts) > 0 && target.Texts, nil
	}) {
		e.Texts = clean.Texts
	}
	return e
}

// sieve cleans one kind of metadata and records the parts that it met inside.
type sieve struct {
	Target
	resolution    Resolution
	kept, dropped []Part
}

// allow reports whether something that is safe only under All stays.
func (s *sieve) allow(part Part) bool {
	if s.Policy != All {
		s.drop(part)
		return false
	}
	s.kept = with(s.kept, part)
	return true
}

func (s *sieve) drop(part Part) { s.dropped = with(s.dropped, part) }

func with(parts []Part, more ...Part) []Part {
	for _, part := range more {
		if !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return parts
}
