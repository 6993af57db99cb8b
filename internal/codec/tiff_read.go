package codec

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"

	"github.com/easel/easel/internal/codec/ifd"
	"github.com/easel/easel/internal/pixel"
)

// Values of Photometric.
const (
	tiffWhiteIsZero = 0
	tiffBlackIsZero = 1
	tiffRGB         = 2
	tiffPalette     = 3
	tiffInks        = 5
	tiffYCbCr       = 6
	tiffLab         = 8
	tiffICCLab      = 9
	tiffSensor      = 32803
	tiffLinearRaw   = 34892
)

// Values of other fields.
const (
	tiffReduced            = 1 // a bit of SubfileType
	tiffInterleaved        = 1
	tiffDifferences        = 2
	tiffPremultipliedAlpha = 1
	tiffStraightAlpha      = 2
)

const (
	maxTIFFSamples = 64
	maxTIFFPages   = 10000
)

// tiffReader reads a TIFF's first page. x/image/tiff is not used: it has no planar layout, CMYK or grey with
// alpha, and decodes on one core. Its LZW and fax decoders are.
type tiffReader struct {
	*source
	dir                      *ifd.Dir
	photometric, compression int
	bits, samples            int
	// used lists the samples of a pixel that matter: the colours, then any alpha.
	used          []int
	premultiplied bool
}

func openTIFF(s *source) error {
	file, err := ifd.Open(s.file, s.file.Size())
	if err != nil {
		return err
	}
	dir, err := file.Dir(file.First)
	if err != nil {
		return err
	}
	t := &tiffReader{
		source: s, dir: dir, compression: dir.Int(ifd.Compression, tiffRaw),
		bits: dir.Int(ifd.BitsPerSample, 1), samples: dir.Int(ifd.SamplesPerPixel, 1),
	}
	t.photometric = dir.Int(ifd.Photometric, -1)
	// A camera's file starts with a preview, which must not pass for the photograph.
	preview := dir.Int(ifd.SubfileType, 0)&tiffReduced != 0 && dir.Has(ifd.SubImages)
	if preview || dir.Has(ifd.DNGVersion) || t.photometric == tiffSensor || t.photometric == tiffLinearRaw {
		return foreignFormat(cameraRaw)
	}
	s.size, s.orientation = image.Pt(dir.Int(ifd.Width, 0), dir.Int(ifd.Height, 0)), orientationOf(dir)
	if dir.Incomplete {
		return io.ErrUnexpectedEOF
	}
	if err := t.readLayout(); err != nil {
		return err
	}
	s.profile = dir.Fields[ifd.Profile].Data
	s.metadata.SetFromTIFF(dir)
	s.decode = func(ctx context.Context) (raster, error) {
		if err := t.noteTheRest(file); err != nil {
			return nil, err
		}
		return t.decodePixels(ctx)
	}
	return nil
}

func (t *tiffReader) readLayout() error {
	if err := t.checkSamples(); err != nil {
		return err
	}
	colors := 1
	switch t.photometric {
	case tiffWhiteIsZero, tiffBlackIsZero:
		t.layout.Gray = true
	case tiffPalette:
		if t.bits > 8 {
			return unsupported("a TIFF with a %d-bit palette", t.bits)
		}
	case tiffRGB:
		colors = 3
	case tiffYCbCr:
		if colors = 3; t.compression != tiffJPEG {
			return unsupported("a TIFF in YCbCr, unless it has JPEG compression")
		}
	case tiffInks:
		if colors, t.cmyk = 4, true; t.dir.Int(ifd.InkSet, 1) != 1 {
			return unsupported("a TIFF with other inks than CMYK")
		}
	case tiffLab, tiffICCLab:
		return unsupported("a TIFF in Lab colour")
	case -1:
		return errors.New("it does not say what its samples mean")
	default:
		return unsupported("a TIFF with photometric interpretation %d", t.photometric)
	}
	if t.samples < colors {
		return fmt.Errorf("it has %d samples a pixel, where its colours need %d", t.samples, colors)
	}
	t.used = []int{0, 1, 2, 3}[:colors]
	t.findAlpha()
	return nil
}

func (t *tiffReader) checkSamples() error {
	differs := func(from int) func(int64) bool { return func(v int64) bool { return v != int64(from) } }
	const unsigned, float = 1, 3
	switch {
	case t.dir.Int(ifd.SampleFormat, unsigned) == float:
		return unsupported("a TIFF with floating-point samples")
	case slices.ContainsFunc(t.dir.Ints(ifd.SampleFormat), differs(unsigned)):
		return unsupported("a TIFF with signed samples")
	case slices.ContainsFunc(t.dir.Ints(ifd.BitsPerSample), differs(t.bits)):
		return unsupported("a TIFF whose channels differ in depth")
	case !slices.Contains([]int{1, 2, 4, 8, 16}, t.bits):
		return unsupported("a TIFF with %d bits a sample", t.bits)
	case t.samples > maxTIFFSamples:
		return unsupported("a TIFF with %d channels", t.samples)
	case t.bits == 16:
		t.layout.Depth = pixel.Depth16
	}
	return t.checkCompression()
}

func (t *tiffReader) findAlpha() {
	colors, extras := len(t.used), t.dir.Ints(ifd.ExtraSamples)
	// Many programs write alpha without saying so, and libtiff reads it as such. Beside CMYK it would be an ink.
	if t.samples == colors+1 && !t.cmyk && t.dir.Int(ifd.ExtraSamples, 0) == 0 {
		extras = []int64{tiffStraightAlpha}
		t.note("The file's extra channel has no stated meaning, and was taken as transparency.")
	}
	alpha := slices.IndexFunc(extras, func(kind int64) bool { return kind == tiffPremultipliedAlpha || kind == tiffStraightAlpha })
	if alpha >= 0 && colors+alpha < t.samples {
		t.used = append(t.used, colors+alpha)
		t.layout.Alpha, t.premultiplied = true, extras[alpha] == tiffPremultipliedAlpha
	}
}

func (t *tiffReader) noteTheRest(file *ifd.File) error {
	if t.samples > len(t.used) {
		t.note("Channels that are neither colour nor transparency were left out (%d).", t.samples-len(t.used))
	}
	if t.dir.Has(ifd.PhotoshopLayers) {
		t.note("The file's Photoshop layers were not opened, only their merged picture.")
	}
	pages, seen := 1, map[int64]bool{file.First: true}
	for next := t.dir.Next; next != 0 && !seen[next] && len(seen) < maxTIFFPages; {
		seen[next] = true
		dir, err := file.Dir(next)
		if err != nil {
			t.note("The file has further pages, which could not be read.")
			return nil
		}
		if dir.Int(ifd.SubfileType, 0)&tiffReduced == 0 {
			if t.dir.Int(ifd.SubfileType, 0)&tiffReduced != 0 {
				return unsupported("a TIFF that starts with a preview of a later page")
			}
			pages++
		}
		next = dir.Next
	}
	t.noteFirstOnly("pages", pages)
	return nil
}

func (t *tiffReader) decodePixels(ctx context.Context) (raster, error) {
	planes, err := t.readPlanes(ctx)
	if err != nil {
		return nil, err
	}
	depth := t.layout.Depth
	stored := make([]channel, len(planes))
	for c, plane := range planes {
		stored[c] = channel{plane, t.size.X * depth.Bytes(), depth.Bytes()}
	}
	if t.photometric == tiffPalette { // Each colour starts as the index.
		stored = slices.Insert(stored, 0, stored[0], stored[0])
	}
	pixels := channels(depth, stored...)
	switch t.photometric {
	case tiffPalette:
		colors, err := t.palette()
		if err != nil {
			return nil, err
		}
		pixels = pixels.then(func(planes [][]byte) {
			colors.lookUp(planes[:3])
			stretch(planes[3:], t.bits)
		})
	case tiffWhiteIsZero:
		pixels = pixels.then(func(planes [][]byte) {
			stretch(planes, t.bits)
			invert(planes[:1])
		})
	default:
		pixels = pixels.then(func(planes [][]byte) { stretch(planes, t.bits) })
	}
	if t.premultiplied {
		pixels = pixels.then(func(planes [][]byte) { unpremultiply(planes, depth) })
	}
	return pixels, nil
}

func (t *tiffReader) palette() (*palette, error) {
	values, count := t.dir.Ints(ifd.ColorMap), 1<<t.bits
	if len(values) != 3*count {
		return nil, errors.New("its palette has the wrong length")
	}
	var colors palette
	// Writers widen 8-bit colours by 256 or by 257, and old ones not at all.
	shift := 8
	if slices.Max(values) < 256 {
		shift = 0
	}
	for i, v := range values {
		colors[i/count][i%count] = byte(v >> shift)
	}
	return &colors, nil
}

// stretch brings samples of fewer than 8 bits to the full range.
func stretch(planes [][]byte, bits int) {
	if bits >= 8 {
		return
	}
	factor := 255 / byte(1<<bits-1)
	for _, plane := range planes {
		for i := range plane {
			plane[i] *= factor
		}
	}
}

// unpremultiply divides by the last plane.
func unpremultiply(planes [][]byte, depth pixel.Depth) {
	full, alpha := uint32(depth.Max()), planes[len(planes)-1]
	divide := func(v, a uint32) uint32 {
		if a == 0 || a == full {
			return v
		}
		return min((v*full+a/2)/a, full)
	}
	for _, plane := range planes[:len(planes)-1] {
		if depth == pixel.Depth8 {
			for i, v := range plane {
				plane[i] = byte(divide(uint32(v), uint32(alpha[i])))
			}
			continue
		}
		for i, word := 0, binary.LittleEndian; i < len(plane); i += 2 {
			word.PutUint16(plane[i:], uint16(divide(uint32(word.Uint16(plane[i:])), uint32(word.Uint16(alpha[i:])))))
		}
	}
}
