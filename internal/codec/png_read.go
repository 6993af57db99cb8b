package codec

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/png"
	"io"
	"math"
	"strings"

	"github.com/klauspost/compress/zlib"

	"github.com/easel/easel/internal/codec/meta"
	"github.com/easel/easel/internal/pixel"
)

const (
	pngSignature = "\x89PNG\r\n\x1a\n"
	// pngChunkFrame is a chunk's length, name and checksum.
	pngChunkFrame = 12
	pngXMPKey     = "XML:com.adobe.xmp"
	// pngRawPrefix starts the key of a text that holds a block of metadata in hexadecimal.
	pngRawPrefix  = "Raw profile type "
	metresPerInch = 0.0254
)

// Bits of the colour type.
const (
	pngColor = 2
	pngAlpha = 4
)

// pngReader walks a PNG's chunks. The standard library gets only those that make the pixels, so damage to
// the others loses no picture.
type pngReader struct {
	*source
	// spans are the runs of chunks that make the pixels, as start and end.
	spans  [][2]int64
	space  colorSpace
	isSRGB bool
}

func openPNG(s *source) error {
	p := &pngReader{source: s, spans: [][2]int64{{0, int64(len(pngSignature))}}, space: srgbLike}
	offset := int64(len(pngSignature))
	for name := ""; name != "IEND"; {
		head, err := s.read(offset, 8)
		if err != nil {
			return err
		}
		name = string(head[4:])
		length := int64(binary.BigEndian.Uint32(head)) + pngChunkFrame
		if err := p.readChunk(name, offset, length); err != nil {
			return err
		}
		offset += length
	}
	if offset < s.file.Size() {
		s.metadata.Omit(meta.PartTrailer)
	}
	if !p.isSRGB && !p.space.nearSRGB() {
		s.implied = &p.space
	}
	s.decode = p.decodePixels
	return nil
}

func (p *pngReader) readChunk(name string, offset, length int64) error {
	if _, err := p.section(offset, length); err != nil {
		return err
	}
	switch name {
	case "IHDR", "PLTE", "tRNS", "IDAT", "IEND":
		return p.addPixelChunk(name, offset, length)
	case "iCCP", "sRGB", "gAMA", "cHRM", "cICP", "pHYs", "eXIf", "acTL", "tEXt", "zTXt", "iTXt":
		chunk, err := p.readMetadata(offset+4, length-4)
		if err != nil {
			return err
		}
		body := chunk[:len(chunk)-4]
		if crc32.ChecksumIEEE(body) != binary.BigEndian.Uint32(chunk[len(body):]) || !p.addMetadata(name, body[4:]) {
			p.leaveOut(name)
		}
	case "CgBI":
		return unsupported("a PNG in Apple's private form for iOS apps")
	case "caBX":
		p.metadata.Omit(meta.PartCredentials)
	case "bKGD", "hIST", "sBIT", "sPLT", "tIME", "fcTL", "fdAT": // These concern only how the source was stored.
	default:
		if name[0] < 'a' {
			return fmt.Errorf("it has the unknown critical chunk %q", name)
		}
		p.metadata.Omit(meta.PartPrivate)
	}
	return nil
}

func (p *pngReader) leaveOut(name string) {
	p.metadata.Omit(meta.PartDamaged)
	if name == "iCCP" {
		p.note(unusableProfile, "it is damaged or too large")
	}
}

func (p *pngReader) addPixelChunk(name string, offset, length int64) error {
	switch {
	case (name == "IHDR") != (p.size == image.Point{}):
		return errors.New("it must have one header, before the pixels")
	case name == "IHDR":
		header, err := p.read(offset+8, 13)
		if err != nil {
			return err
		}
		p.size = image.Pt(int(binary.BigEndian.Uint32(header)), int(binary.BigEndian.Uint32(header[4:])))
		p.layout.Gray, p.layout.Alpha = header[9]&pngColor == 0, header[9]&pngAlpha != 0
		if header[8] == 16 {
			p.layout.Depth = pixel.Depth16
		}
	case name == "tRNS" && p.layout.Alpha: // Not allowed beside an alpha channel, and other readers ignore it.
		return nil
	case name == "tRNS":
		p.layout.Alpha = true
	}
	if last := &p.spans[len(p.spans)-1]; last[1] == offset {
		last[1] += length
		return nil
	}
	p.spans = append(p.spans, [2]int64{offset, offset + length})
	return p.spendOnMetadata(0)
}

// addMetadata reports whether the chunk was sound.
func (p *pngReader) addMetadata(name string, data []byte) bool {
	number := func(i int) float64 { return float64(binary.BigEndian.Uint32(data[4*i:])) }
	const unit = 100000
	switch {
	case name == "sRGB":
		p.isSRGB = true
	case name == "gAMA" && len(data) == 4 && number(0) > 0:
		p.space.gamma = unit / number(0)
	case name == "cHRM" && len(data) == 32:
		for i := range p.space.points {
			p.space.points[i] = [2]float64{number(2*i) / unit, number(2*i+1) / unit}
		}
	case name == "cICP" && len(data) == 4:
		const pq, hlg = 16, 18
		if data[1] == pq || data[1] == hlg {
			p.note("The picture is marked as HDR, and was opened as an ordinary one without tone mapping.")
		}
	case name == "pHYs" && len(data) == 9:
		if data[8] == 1 {
			p.metadata.Resolution = Resolution{X: perInch(number(0)), Y: perInch(number(1))}
		}
	case name == "eXIf":
		p.metadata.EXIF = nil // It outranks a copy in a text.
		p.metadata.SetEXIF(data)
	case name == "acTL" && len(data) == 8:
		p.noteFirstOnly("frames", int(number(0)))
	case name == "iCCP":
		_, rest, _ := bytes.Cut(data, []byte{0, 0})
		p.profile = p.inflate(rest)
		return p.profile != nil
	default:
		return strings.HasSuffix(name, "Xt") && p.addText(name, data)
	}
	return true
}

// perInch converts from pixels per metre, and undoes the rounding of a whole number of pixels per inch.
func perInch(perMetre float64) float64 {
	exact := perMetre * metresPerInch
	if math.Abs(exact-math.Round(exact)) < metresPerInch {
		return math.Round(exact)
	}
	return exact
}

// inflate returns nil for a stream that is damaged or passes the limit on metadata.
func (p *pngReader) inflate(data []byte) []byte {
	r, err := zlib.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	// Half of what is left, so that the chunks after a huge one can still be read.
	room := (maxMetadata - p.metadataBytes) / 2
	inflated, err := io.ReadAll(io.LimitReader(r, room))
	p.metadataBytes += int64(len(inflated))
	if err != nil || int64(len(inflated)) == room {
		return nil
	}
	return inflated
}

func (p *pngReader) addText(name string, data []byte) bool {
	key, value, found := bytes.Cut(data, []byte{0})
	text, compressed := meta.Text{Key: meta.DecodeText(key)}, name == "zTXt"
	switch {
	case !found:
		return false
	case name == "zTXt":
		value = value[min(1, len(value)):]
	case name == "iTXt":
		fields := bytes.SplitN(value[min(2, len(value)):], []byte{0}, 3)
		if len(fields) < 3 {
			return false
		}
		compressed, text.Language, text.LocalKey, value = value[0] != 0, meta.DecodeText(fields[0]), meta.DecodeText(fields[1]), fields[2]
	}
	if compressed {
		if value = p.inflate(value); value == nil {
			return false
		}
	}
	if kind, raw := strings.CutPrefix(text.Key, pngRawPrefix); raw {
		return p.addRawText(strings.ToLower(kind), string(value))
	}
	if text.Key == pngXMPKey {
		p.metadata.XMP = value
		return true
	}
	text.Value = meta.DecodeText(value)
	p.metadata.Texts = append(p.metadata.Texts, text)
	return true
}

// addRawText reads ImageMagick's form: a line with a name, one with a length, then lines of hexadecimal.
func (p *pngReader) addRawText(kind, text string) bool {
	lines := strings.SplitN(strings.TrimPrefix(text, "\n"), "\n", 3)
	data, err := hex.DecodeString(strings.Join(strings.Fields(lines[len(lines)-1]), ""))
	switch {
	case err != nil || len(data) == 0:
		return false
	case kind == "xmp", kind == "app1" && bytes.HasPrefix(data, []byte(xmpPrefix)):
		p.metadata.XMP = bytes.TrimPrefix(data, []byte(xmpPrefix))
	case kind == "exif", kind == "app1":
		p.metadata.SetEXIF(data)
	case kind == "iptc" && data[0] == meta.IPTCMarker:
		p.metadata.IPTC = data
	case kind == "iptc", kind == "8bim":
		p.metadata.AddPhotoshopResources(bytes.TrimPrefix(data, []byte(photoshopPrefix)))
	case kind == "icc", kind == "icm":
		p.profile = data
	default:
		p.metadata.Omit(meta.PartPrivate)
	}
	return true
}

func (p *pngReader) decodePixels(context.Context) (raster, error) {
	var parts []io.Reader
	for _, span := range p.spans {
		parts = append(parts, io.NewSectionReader(p.file, span[0], span[1]-span[0]))
	}
	decoded, err := png.Decode(bufio.NewReaderSize(io.MultiReader(parts...), 32<<10))
	if err != nil {
		return nil, err
	}
	// The decoder gives grey with alpha as RGBA.
	narrow, wide := []int{0, 1, 2, 3}, []int{0, 2, 4, 6}
	if p.layout.Gray {
		narrow, wide = []int{0, 3}, []int{0, 6}
	}
	switch m := decoded.(type) {
	case *image.Paletted:
		return paletted(m), nil
	case *image.Gray:
		return interleaved(pixel.Depth8, m.Pix, m.Stride, 1, 0), nil
	case *image.RGBA:
		return interleaved(pixel.Depth8, m.Pix, m.Stride, 4, narrow...), nil
	case *image.NRGBA:
		return interleaved(pixel.Depth8, m.Pix, m.Stride, 4, narrow...), nil
	case *image.Gray16:
		return interleaved(pixel.Depth16, m.Pix, m.Stride, 2, 0).then(swapBytes), nil
	case *image.RGBA64:
		return interleaved(pixel.Depth16, m.Pix, m.Stride, 8, wide...).then(swapBytes), nil
	case *image.NRGBA64:
		return interleaved(pixel.Depth16, m.Pix, m.Stride, 8, wide...).then(swapBytes), nil
	}
	return nil, unsupported("a PNG that decodes to %T", decoded)
}
