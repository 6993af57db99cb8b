package codec

import (
	"bytes"
	"context"
	"encoding/binary"
	"image"
	"image/jpeg"
	"io"
	"sync"
)

// jpegBandRows keeps the blocks of the widest band below 65536, which is the longest restart interval.
const jpegBandRows = 32

// writeJPEG has the standard library encode each band as a file of its own. They share their tables, so their
// scans join into one with a restart marker between each two.
func (e *export) writeJPEG(ctx context.Context, w io.Writer) error {
	metadata, err := e.jpegMetadata()
	if err != nil {
		return err
	}
	buffers := sync.Pool{New: func() any { return new(make([]byte, e.size.X*jpegBandRows*4)) }}
	bands := ceilDiv(e.size.Y, jpegBandRows)
	return inOrder(ctx, bands, func(band int) ([]byte, error) {
		buffer := buffers.Get().(*[]byte)
		defer buffers.Put(buffer)
		var file bytes.Buffer
		if err := jpeg.Encode(&file, e.jpegBand(band, *buffer), &jpeg.Options{Quality: e.quality}); err != nil {
			return nil, err
		}
		out := file.Bytes()
		if band < bands-1 {
			out[len(out)-1] = markerRestart0 + byte(band%8) // in place of the end marker
		}
		scan := findSegment(out, markerScan)
		if band > 0 {
			return out[scan+segmentSize(out[scan:]):], nil
		}
		binary.BigEndian.PutUint16(out[findSegment(out, markerBaseline)+5:], uint16(e.size.Y))
		head := append(append([]byte{0xff, markerStart}, metadata...), out[2:scan]...)
		return append(appendSegment(head, markerInterval, "", e.restartInterval()), out[scan:]...), nil
	}, func(data []byte) error { return writeAll(w, data) })
}

func (e *export) restartInterval() []byte {
	side := 16
	if e.layout.Gray {
		side = 8
	}
	return binary.BigEndian.AppendUint16(nil, uint16(ceilDiv(e.size.X, side)*jpegBandRows/side))
}

// jpegBand returns a band in one of the types for which the encoder has a fast path.
func (e *export) jpegBand(band int, pix []byte) image.Image {
	rect := image.Rect(0, 0, e.size.X, min(jpegBandRows, e.size.Y-band*jpegBandRows))
	step := 4
	if e.layout.Gray {
		step = 1
	}
	rows := e.newRows()
	for y := range rect.Dy() {
		planes := rows.read(band*jpegBandRows + y)
		colors := planes[:e.layout.Colors()]
		if e.layout.Alpha {
			matteOnWhite(colors, planes[len(colors)])
		}
		interleave(pix[y*e.size.X*step:], colors, step, e.layout.Depth)
	}
	if e.layout.Gray {
		return &image.Gray{Pix: pix, Stride: e.size.X, Rect: rect}
	}
	return &image.RGBA{Pix: pix, Stride: e.size.X * step, Rect: rect}
}

func matteOnWhite(colors [][]byte, alpha []byte) {
	for _, plane := range colors {
		for i, a := range alpha {
			plane[i] = 255 - byte((uint32(255-plane[i])*uint32(a)+127)/255)
		}
	}
}

// findSegment returns the offset of a marker in what the standard library wrote.
func findSegment(file []byte, marker byte) int {
	offset := 2
	for file[offset+1] != marker {
		offset += segmentSize(file[offset:])
	}
	return offset
}

func segmentSize(segment []byte) int { return 2 + int(binary.BigEndian.Uint16(segment[2:])) }
