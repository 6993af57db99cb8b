package codec

import (
	"cmp"
	"context"
	"image"
	"io"
	"math"
	"slices"

	"github.com/easel/easel/internal/codec/meta"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/icc"
)

const defaultQuality = 90

// Options say how a picture is written.
type Options struct {
	Format Format
	// Quality, from 1 to 100, is for JPEG and lossy WebP. Zero means 90.
	Quality int
	// Lossless is for WebP.
	Lossless bool
	// Profile is the picture's ICC profile. Nil means sRGB, and the file is then not tagged.
	Profile  []byte
	Metadata Metadata
	// Policy is Safe when it is empty.
	Policy Policy
}

// Report says what became of the metadata, by short names such as "exif" and "location", and what was done
// to the pixels, in sentences.
type Report struct {
	Kept, Dropped, Notes []string
}

// export is one picture on its way into a file.
type export struct {
	source pixel.Source
	origin image.Point
	size   image.Point
	// layout is that of the rows that writers read.
	layout   pixel.Layout
	quality  int
	lossless bool
	profile  []byte
	meta.Export
	notes []string
}

// Encode writes m, wherever its origin lies. It keeps the depth, the alpha and grey where the format can.
func Encode(ctx context.Context, w io.Writer, m *pixel.Image, o Options) (Report, error) {
	return EncodeSource(ctx, w, m, m.Bounds(), o)
}

// EncodeSource is Encode for a part of a source, which is computed a few rows at a time and never stored. An alpha
// channel is written even if it hides nothing.
func EncodeSource(ctx context.Context, w io.Writer, src pixel.Source, rect image.Rectangle, o Options) (Report, error) {
	write := map[Format]func(*export, context.Context, io.Writer) error{
		JPEG: (*export).writeJPEG, PNG: (*export).writePNG, TIFF: (*export).writeTIFF, WebP: (*export).writeWebP,
	}[o.Format]
	if write == nil {
		return Report{}, fault.New(fault.Unsupported, "cannot export the format %q", o.Format).WithHint("Export JPEG, PNG, TIFF or WebP.")
	}
	o.Policy = cmp.Or(o.Policy, Safe)
	if err := o.check(rect.Size()); err != nil {
		return Report{}, err
	}
	e := newExport(src, rect, o)
	if err := write(e, ctx, w); err != nil {
		return Report{}, err
	}
	return Report{Kept: partNames(e.Kept), Dropped: partNames(e.Dropped), Notes: e.notes}, nil
}

func (o Options) check(size image.Point) error {
	switch {
	case o.Quality < 0 || o.Quality > 100:
		return fault.New(fault.OutOfRange, "quality is %d, and must be from 1 to 100", o.Quality)
	case o.Lossless && o.Format == JPEG:
		return fault.New(fault.InvalidArgument, "JPEG cannot be lossless").WithHint("Export PNG, TIFF or WebP.")
	case o.Policy != Safe && o.Policy != All && o.Policy != None:
		return fault.New(fault.InvalidArgument, "metadata is %q, and must be safe, all or none", o.Policy)
	case size.X == 0:
		return fault.New(fault.InvalidState, "the picture has no pixels to export")
	case max(size.X, size.Y) > o.Format.MaxSide():
		return fault.New(fault.LimitExceeded, "%s holds at most %d pixels a side, and the picture is %d×%d",
			o.Format.name(), o.Format.MaxSide(), size.X, size.Y).WithHint("Export it smaller, or as PNG or TIFF.")
	}
	return nil
}

func newExport(src pixel.Source, rect image.Rectangle, o Options) *export {
	e := &export{source: src, origin: rect.Min, size: rect.Size(), layout: src.Layout(), quality: cmp.Or(o.Quality, defaultQuality), lossless: o.Lossless}
	if e.layout.Depth > o.Format.MaxDepth() {
		e.layout.Depth = o.Format.MaxDepth()
		e.notes = append(e.notes, "Reduced to 8 bits, which is all that "+o.Format.name()+" holds.")
	}
	if e.layout.Alpha && o.Format == JPEG {
		e.notes = append(e.notes, "Transparent areas were matted on white, since JPEG has no transparency.")
	}
	if e.layout.Gray && o.Format == WebP {
		e.layout.Gray = false
		e.notes = append(e.notes, "Stored as RGB, since WebP has no grey.")
	}
	e.fitProfile(o)

	target := meta.Target{Policy: o.Policy, Size: e.size, SRGB: e.profile == nil, MaxEXIF: math.MaxInt32, MaxIPTC: math.MaxInt32}
	switch o.Format {
	case JPEG:
		target.MaxEXIF, target.Texts = maxSegment-len(meta.EXIFPrefix), true
	case PNG:
		target.Texts = true
	case WebP:
		target.MaxIPTC = 0
	}
	e.Export = o.Metadata.Export(target)
	if len(o.Profile) > 0 {
		e.record(meta.PartProfile, e.profile != nil)
	}
	if e.Resolution.Known() {
		e.record(meta.PartResolution, o.Format != WebP || e.EXIF != nil) // WebP has no field of its own for it.
	}
	return e
}

// fitProfile makes the profile and the channels agree, without changing what the samples mean.
func (e *export) fitProfile(o Options) {
	if len(o.Profile) == 0 {
		return
	}
	profile, err := icc.Parse(o.Profile)
	switch {
	case err != nil || profile.Space() == icc.CMYK:
	case profile.Space() == icc.RGB:
		if e.layout.Gray {
			e.layout.Gray = false
			e.notes = append(e.notes, "Stored as RGB, since the picture's profile is for RGB.")
		}
		e.profile = o.Profile
	case e.layout.Gray:
		e.profile = o.Profile
	default:
		if rgb, err := profile.AsRGB(); err == nil {
			e.profile = rgb.Bytes()
		}
	}
	if o.Format == JPEG && len(e.profile) > 255*jpegProfilePiece {
		e.profile = nil
	}
	if e.profile == nil {
		e.notes = append(e.notes, "The colour profile does not suit this file and was left out, so the picture will be shown as sRGB.")
	}
}

func (e *export) record(part meta.Part, kept bool) {
	if kept {
		e.Kept = append(e.Kept, part)
	} else {
		e.Dropped = append(e.Dropped, part)
	}
}

func partNames(parts []meta.Part) []string {
	var names []string
	for _, part := range parts {
		names = append(names, string(part))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func unsupportedMetadata(err error) error {
	return fault.New(fault.Unsupported, "the metadata does not fit this format: %w", err).WithHint("Export with metadata: none.")
}
