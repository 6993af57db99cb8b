package codec

import (
	"context"
	"encoding/binary"
	"io"

	"github.com/easel/easel/internal/codec/jfif"
)

func (e *export) writeJPEG(ctx context.Context, w io.Writer) error {
	head, err := e.jpegMetadata()
	if err != nil {
		return err
	}
	encoder, err := jfif.NewEncoder(ctx, jfif.Picture{Size: e.size, Gray: e.layout.Gray, NewReader: e.newOpaqueRows}, e.quality)
	if err != nil {
		return err
	}
	h := encoder.Headers()
	head = appendSegment(head, markerQuantizers, "", h.Quantizers[0])
	head = appendSegment(head, markerBaseline, "", h.Frame)
	head = appendSegment(head, markerHuffman, "", h.Codes[0])
	head = appendSegment(head, markerInterval, "", binary.BigEndian.AppendUint16(nil, uint16(h.Interval)))
	if err := writeAll(w, []byte{0xff, markerStart}, appendSegment(head, markerScan, "", h.Scan)); err != nil {
		return err
	}
	encode := func(band int) ([]byte, error) { return encoder.Band(band), nil }
	if err := inOrder(ctx, encoder.Bands(), encode, func(data []byte) error { return writeAll(w, data) }); err != nil {
		return err
	}
	return writeAll(w, []byte{0xff, markerEnd})
}

func (e *export) newOpaqueRows() jfif.RowReader {
	rows := e.newRows()
	return func(y int) [][]byte {
		planes := rows.read(y)
		colors := planes[:e.layout.Colors()]
		if e.layout.Alpha {
			matteOnWhite(colors, planes[len(colors)])
		}
		return colors
	}
}

func matteOnWhite(colors [][]byte, alpha []byte) {
	for _, plane := range colors {
		for i, a := range alpha {
			plane[i] = 255 - byte((uint32(255-plane[i])*uint32(a)+127)/255)
		}
	}
}
