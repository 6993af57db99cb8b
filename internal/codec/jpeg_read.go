package codec

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"image/jpeg"
	"io"
	"slices"

	"github.com/easel/easel/internal/codec/jfif"
	"github.com/easel/easel/internal/codec/meta"
	"github.com/easel/easel/internal/pixel"
)

// JPEG markers, each of which follows a byte of 0xff.
const (
	markerBaseline    = 0xc0
	markerExtended    = 0xc1
	markerProgressive = 0xc2
	markerHuffman     = 0xc4
	markerRestart0    = 0xd0
	markerRestart7    = 0xd7
	markerStart       = 0xd8
	markerEnd         = 0xd9
	markerScan        = 0xda
	markerQuantizers  = 0xdb
	markerInterval    = 0xdd
	markerJFIF        = 0xe0
	markerEXIF        = 0xe1 // and XMP
	markerProfile     = 0xe2
	markerJUMBF       = 0xeb
	markerPhotoshop   = 0xed
	markerAdobe       = 0xee
	markerComment     = 0xfe
)

// maxJPEGScans is far more than any encoder writes. Each scan is a pass over the picture, however short it is.
const maxJPEGScans = 256

// jpegReader walks a JPEG's segments. Package jfif decodes an ordinary scan, and the standard library all others.
// Neither is given a say in colour.
type jpegReader struct {
	*source
	stream *bufio.Reader
	offset int64

	// segments are those that the decoder needs.
	segments   []jpegSegment
	scans      int
	components []jpegComponent
	restarts   bool
	// lumaApart says that the decoder would misread a scan of luma; see decodeLumaApart.
	lumaApart bool
	jfif      bool
	// adobe is the transform in Adobe's segment, or nil.
	adobe *byte
	jpegParts
}

// jpegSegment runs from its marker to the next, so a scan's includes the coded data. data is only its header.
type jpegSegment struct {
	marker     byte
	data       []byte
	start, end int64
}

type jpegComponent struct {
	id       byte
	sampling image.Point
	scanned  bool
}

func openJPEG(s *source) error {
	j, err := newJPEGReader(s)
	if err != nil {
		return err
	}
	s.decode = func(ctx context.Context) (raster, error) {
		pixels, err := j.decodeComponents(ctx)
		if err != nil {
			return nil, err
		}
		j.joinParts()
		return j.color(pixels), nil
	}
	return nil
}

// newJPEGReader reads up to the first scan.
func newJPEGReader(s *source) (*jpegReader, error) {
	j := &jpegReader{source: s, stream: bufio.NewReaderSize(io.NewSectionReader(s.file, 0, s.file.Size()), 32<<10)}
	for j.scans == 0 {
		marker, err := j.readSegment()
		if err != nil {
			return nil, err
		}
		if marker == markerEnd {
			return nil, errors.New("it holds no picture")
		}
	}
	return j, nil
}

// nextMarker passes over coded data and stray bytes.
func (j *jpegReader) nextMarker() (byte, error) {
	for {
		skipped, err := j.stream.ReadSlice(0xff)
		j.offset += int64(len(skipped))
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		next, err := j.stream.Peek(1)
		if err != nil {
			return 0, err
		}
		if marker := next[0]; marker != 0 && marker != 0xff && (marker < markerRestart0 || marker > markerRestart7) {
			j.offset++
			return j.stream.ReadByte()
		}
	}
}

func (j *jpegReader) readSegment() (byte, error) {
	marker, err := j.nextMarker()
	start := j.offset - 2
	if last := len(j.segments) - 1; last >= 0 && j.segments[last].end == 0 {
		j.segments[last].end = start
	}
	if err != nil || marker == markerStart || marker == markerEnd {
		return marker, err
	}
	var length uint16
	if err := binary.Read(j.stream, binary.BigEndian, &length); err != nil {
		return 0, err
	}
	if length < 2 {
		return 0, errors.New("a segment has no length")
	}
	if err := j.spendOnMetadata(int64(length)); err != nil {
		return 0, err
	}
	data := make([]byte, length-2)
	if _, err := io.ReadFull(j.stream, data); err != nil {
		return 0, err
	}
	j.offset += int64(length)
	switch {
	case marker >= markerJFIF:
		j.addMetadata(marker, data)
		return marker, nil
	case marker == markerScan:
		err = j.checkScan(data)
	case marker == markerInterval:
		j.restarts = !bytes.Equal(data, []byte{0, 0})
	case marker == markerHuffman, marker == markerQuantizers:
	case marker >= markerBaseline && marker <= markerProgressive:
		err = j.readFrame(data)
	case marker > markerProgressive && marker < markerRestart0 && j.scans == 0:
		err = unsupported("a lossless, hierarchical or arithmetic-coded JPEG")
	default:
		err = errors.New("it has an unknown marker")
	}
	j.segments = append(j.segments, jpegSegment{marker: marker, data: data, start: start})
	return marker, err
}

func (j *jpegReader) readFrame(data []byte) error {
	if j.components != nil || len(data) < 9 || len(data) != 6+3*int(data[5]) {
		return errors.New("its frame header is wrong")
	}
	j.size = image.Pt(int(binary.BigEndian.Uint16(data[3:])), int(binary.BigEndian.Uint16(data[1:])))
	for c := range slices.Chunk(data[6:], 3) {
		j.components = append(j.components, jpegComponent{id: c[0], sampling: image.Pt(int(c[1]>>4), int(c[1]&15))})
	}
	j.layout.Gray, j.cmyk = len(j.components) == 1, len(j.components) == 4
	switch {
	case data[0] != 8:
		return unsupported("a JPEG with %d bits a sample", data[0])
	case len(j.components) == 2 || len(j.components) > 4:
		return unsupported("a JPEG with %d channels", len(j.components))
	}
	return nil
}

func (j *jpegReader) checkScan(data []byte) error {
	if j.components == nil || len(data) < 6 || len(data) != 4+2*int(data[0]) {
		return errors.New("a scan header is wrong")
	}
	if j.scans++; j.scans > maxJPEGScans {
		return unsupported("a JPEG with more than %d scans", maxJPEGScans)
	}
	for selector := range slices.Chunk(data[1:len(data)-3], 2) {
		i := slices.IndexFunc(j.components, func(c jpegComponent) bool { return c.id == selector[0] })
		if i < 0 {
			return errors.New("a scan names an unknown channel")
		}
		j.components[i].scanned = true
		if j.restarts && data[0] == 1 && len(j.components) > 1 && j.components[i].sampling != image.Pt(1, 1) {
			if j.lumaApart = true; i > 0 || j.cmyk {
				return errUnusualSubsampling()
			}
		}
	}
	return nil
}

// decodeComponents returns the channels as they are stored, at full size.
func (j *jpegReader) decodeComponents(ctx context.Context) (raster, error) {
	if err := j.readToEnd(); err != nil {
		return nil, err
	}
	if pixels, err := j.decodeOrdinary(ctx); !errors.Is(err, jfif.ErrUnusual) {
		return pixels, err
	}
	return j.decodeUnusual()
}

func (j *jpegReader) decodeUnusual() (raster, error) {
	decode := func() (image.Image, error) { return j.decodeSegments(nil, func(jpegSegment) bool { return true }) }
	if j.lumaApart {
		decode = j.decodeLumaApart
	}
	decoded, err := decode()
	if err != nil {
		return nil, err
	}
	switch m := decoded.(type) {
	case *image.Gray:
		return interleaved(pixel.Depth8, m.Pix, m.Stride, 1, 0), nil
	case *image.YCbCr:
		return upsampled(j.size, componentsOf(m), jpegRounding), nil
	case *image.CMYK:
		// The decoder has inverted the channels and repeated the samples of the smaller ones.
		invert([][]byte{m.Pix})
		components := make([]component, 4)
		for c := range components {
			scale := j.components[0].sampling.X / j.components[c].sampling.X
			components[c] = component{interleaved(pixel.Depth8, m.Pix, m.Stride*scale, 4*scale, c), image.Pt(scale, scale)}
		}
		return upsampled(j.size, components, jpegRounding), nil
	}
	return nil, unsupported("a JPEG that decodes to %T", decoded)
}

// decodeSegments decodes first, followed by some of the file's segments.
func (j *jpegReader) decodeSegments(first []byte, use func(jpegSegment) bool) (image.Image, error) {
	// These two segments make the decoder hand over three and four channels unconverted.
	head := appendSegment([]byte{0xff, markerStart}, markerJFIF, jfifPrefix, nil)
	head = appendSegment(head, markerAdobe, adobePrefix, make([]byte, 7))
	parts := []io.Reader{bytes.NewReader(append(head, first...))}
	for _, segment := range j.segments {
		if use(segment) {
			parts = append(parts, io.NewSectionReader(j.file, segment.start, segment.end-segment.start))
		}
	}
	parts = append(parts, bytes.NewReader([]byte{0xff, markerEnd}))
	decoded, err := jpeg.Decode(bufio.NewReaderSize(io.MultiReader(parts...), 32<<10))
	if errors.Is(err, jpeg.UnsupportedError("luma/chroma subsampling ratio")) {
		return nil, errUnusualSubsampling()
	}
	return decoded, err
}

func errUnusualSubsampling() error {
	return unsupported("a JPEG with this unusual subsampling of colour")
}

// readToEnd finds a cut file before memory is spent on it.
func (j *jpegReader) readToEnd() error {
	for marker := byte(0); marker != markerEnd; {
		var err error
		if marker, err = j.readSegment(); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(j.components, func(c jpegComponent) bool { return !c.scanned }) {
		return io.ErrUnexpectedEOF
	}
	if rest, _ := j.stream.Peek(j.stream.Size()); len(bytes.Trim(rest, "\x00\xff\r\n")) > 0 {
		j.metadata.Omit(meta.PartTrailer)
		j.note("The data after the picture, such as a gain map, a depth map or a video, was left out.")
	}
	return nil
}

// color converts stored channels to RGB or to ink, by libjpeg's rules for telling what they are.
func (j *jpegReader) color(stored raster) raster {
	switch len(j.components) {
	case 3:
		rgb := j.components[0].id == 'R' && j.components[1].id == 'G' && j.components[2].id == 'B'
		if j.adobe != nil {
			rgb = *j.adobe == 0
		}
		if j.jfif || !rgb {
			return stored.then(fullRange.ToRGB)
		}
	case 4:
		// Adobe's programs store the inverse of ink. YCCK is made from the inverse of that again, but for black.
		switch {
		case j.adobe == nil:
		case *j.adobe == 0:
			return stored.then(invert)
		default:
			return stored.then(fullRange.ToRGB).then(func(planes [][]byte) { invert(planes[3:]) })
		}
	}
	return stored
}
