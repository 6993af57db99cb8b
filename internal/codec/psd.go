package codec

import (
	"context"
	"encoding/binary"
	"image"
	"math"

	"github.com/easel/easel/internal/codec/meta"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/wire"
)

// openPSD reads the merged image that Photoshop stores beside the layers.
func openPSD(s *source) error {
	f, err := psd.Open(s.file, s.file.Size())
	if s.size = f.Size; err != nil {
		return err
	}
	s.layout = pixel.Layout{Depth: pixel.Depth8, Gray: f.Mode == psd.Gray || f.Mode == psd.Bitmap, Alpha: f.Transparent && f.Depth > 1}
	if f.Depth == 16 {
		s.layout.Depth = pixel.Depth16
	}
	clearIndex := f.Resources.Data(psd.TransparentIndex)
	if f.Mode == psd.Indexed {
		s.layout.Alpha = len(clearIndex) == 2 && clearIndex[0] == 0
	}
	s.cmyk, s.upright = f.Mode == psd.CMYK, true
	s.profile, s.metadata = f.Resources.Data(psd.Profile), psdMetadata(f.Resources)
	s.decode = func(ctx context.Context) (raster, error) {
		if err := checkMerged(f); err != nil {
			return nil, err
		}
		planes, err := f.MergedPlanes(ctx)
		if err != nil {
			return nil, err
		}
		if f.HasLayers() {
			s.note("The file's layers were read as the one picture that it stores of them.")
		}
		return s.psdRaster(f, planes, clearIndex), nil
	}
	return nil
}

func checkMerged(f *psd.File) error {
	switch {
	case f.Depth == 32, f.Mode == psd.Lab, f.Mode == psd.Duotone, f.Mode == psd.Multichannel:
		return fault.New(fault.Unsupported, "cannot read a PSD in %d-bit %v", f.Depth, f.Mode).
			WithHint("Convert it to 8- or 16-bit RGB or greyscale in Photoshop (Image > Mode) first.")
	case f.HasLayers() && f.Resources.Origin().Placeholder:
		return fault.New(fault.Unsupported, "the PSD stores its layers, but no true picture of them").
			WithHint("Open it with document_open and export it, or save it from Photoshop with Maximize Compatibility.")
	}
	return nil
}

func (s *source) psdRaster(f *psd.File, planes [][]byte, clearIndex []byte) raster {
	if f.Mode == psd.Bitmap {
		bits, stride := planes[0], ceilDiv(f.Size.X, 8)
		planes[0] = make([]byte, f.Size.X*f.Size.Y)
		for y := range f.Size.Y {
			unpack(planes[0][y*f.Size.X:][:f.Size.X], bits[y*stride:], 1)
		}
	}
	all, step := make([]channel, len(planes)), s.layout.Depth.Bytes()
	for c, plane := range planes {
		all[c] = channel{plane, f.Size.X * step, step}
	}
	stored := channels(s.layout.Depth, all...)
	switch f.Mode {
	case psd.Bitmap:
		return (&palette{{255, 0}}).indexed(stored)
	case psd.Indexed:
		var colors palette
		for c := range 3 {
			copy(colors[c][:], f.Palette[256*c:])
		}
		if fill(colors[3][:], 255); s.layout.Alpha {
			colors[3][clearIndex[1]] = 0
		}
		return colors.indexed(stored)
	case psd.CMYK:
		return stored.then(func(planes [][]byte) { invert(planes[:4]) })
	}
	return stored
}

func psdMetadata(resources psd.Resources) Metadata {
	m := Metadata{XMP: resources.Data(psd.XMP)}
	m.AddPhotoshopResources(resources.Without(psd.XMP, psd.EXIF, psd.Profile).Pack())
	if exif := resources.Data(psd.EXIF); exif != nil {
		m.SetEXIF(exif)
	}
	if r := resources.Data(psd.Resolution); len(r) >= 12 {
		m.Resolution = Resolution{X: float64(binary.BigEndian.Uint32(r)) / fixedOne, Y: float64(binary.BigEndian.Uint32(r[8:])) / fixedOne}
	}
	return m
}

// fixedOne is 1 in the fixed-point numbers of a PSD's resolution.
const fixedOne = 1 << 16

// DescribePSD returns what a PSD's resources say about its picture, as a Picture without an Image.
func DescribePSD(f *psd.File) *Picture {
	s := &source{layout: f.Layout(), profile: f.Resources.Data(psd.Profile), metadata: psdMetadata(f.Resources)}
	s.parseProfile()
	if !s.metadata.Resolution.Known() {
		s.metadata.Resolution = Resolution{}
	}
	return &Picture{Format: PSD, Profile: s.profile, Metadata: s.metadata, Notes: s.notes}
}

// PSDResources is the inverse of DescribePSD. It also names what a PSD has no place for.
func PSDResources(m Metadata, size image.Point, srgb bool) (resources psd.Resources, dropped []string) {
	e := m.Export(meta.Target{Policy: All, Size: size, SRGB: srgb, MaxEXIF: math.MaxInt32, MaxIPTC: math.MaxInt32})
	if e.Resolution.Known() {
		const inches = 1
		var w wire.Writer
		for _, dots := range []float64{e.Resolution.X, e.Resolution.Y} {
			w.Int(4, int(math.Round(dots*fixedOne)))
			w.Int(2, inches, inches)
		}
		resources = resources.With(psd.Resolution, w)
	}
	if e.EXIF != nil {
		resources = resources.With(psd.EXIF, e.EXIF.Marshal())
	}
	return resources.With(psd.IPTC, e.IPTC).With(psd.XMP, e.XMP), partNames(e.Dropped)
}
