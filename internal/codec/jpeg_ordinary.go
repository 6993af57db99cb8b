package codec

import (
	"context"
	"encoding/binary"
	"image"
	"io"

	"github.com/easel/easel/internal/codec/jfif"
)

// decodeOrdinary gives jfif.ErrUnusual for anything out of the way, so that the standard library alone judges what is
// damaged.
func (j *jpegReader) decodeOrdinary(ctx context.Context) (raster, error) {
	components, err := j.ordinaryComponents(ctx)
	if err != nil {
		return nil, err
	}
	return upsampled(j.decodedSize(), components, jpegRounding), nil
}

func (j *jpegReader) ordinaryComponents(ctx context.Context) ([]component, error) {
	var h jfif.Headers
	last := j.segments[len(j.segments)-1]
	for _, s := range j.segments[:len(j.segments)-1] {
		switch {
		case s.end != s.dataEnd():
			return nil, jfif.ErrUnusual
		case s.marker == markerBaseline, s.marker == markerExtended:
			h.Frame = s.data
		case s.marker == markerQuantizers:
			h.Quantizers = append(h.Quantizers, s.data)
		case s.marker == markerHuffman:
			h.Codes = append(h.Codes, s.data)
		case s.marker == markerInterval && len(s.data) == 2:
			h.Interval = int(binary.BigEndian.Uint16(s.data))
		default:
			return nil, jfif.ErrUnusual
		}
	}
	// Any other segment in the last place means that the scan was among those above.
	h.Scan = last.data
	scan, err := jfif.Index(ctx, h, io.NewSectionReader(j.file, last.dataEnd(), last.end-last.dataEnd()))
	if err != nil {
		return nil, err
	}
	j.halvings = min(j.spareHalvings, jfif.MostHalvings)
	var components []component
	for _, plane := range scan.Planes(j.halvings) {
		read := func(rect image.Rectangle, planes [][]byte) { plane.Read(planes[0], rect) }
		components = append(components, component{read, plane.Scale})
	}
	return components, nil
}

func (s jpegSegment) dataEnd() int64 { return s.start + 4 + int64(len(s.data)) }
