package codec

import (
	"context"
	"encoding/binary"
	"image"
	"io"
	"slices"

	"github.com/easel/easel/internal/codec/vp8"
)

func (e *export) writeWebP(ctx context.Context, w io.Writer) error {
	chunks, err := e.webpPicture(ctx)
	if err != nil {
		return err
	}
	var flags byte
	if e.layout.Alpha {
		flags |= webpAlpha
	}
	if e.profile != nil {
		flags, chunks = flags|webpProfile, slices.Insert(chunks, 0, riffChunk("ICCP", e.profile))
	}
	if e.EXIF != nil {
		flags, chunks = flags|webpEXIF, append(chunks, riffChunk("EXIF", e.EXIF.Marshal()))
	}
	if e.XMP != nil {
		flags, chunks = flags|webpXMP, append(chunks, riffChunk("XMP ", e.XMP))
	}
	if len(chunks) > 1 {
		chunks = slices.Insert(chunks, 0, riffChunk("VP8X", canvasChunk(flags, e.size)))
	}
	length := 0
	for _, chunk := range chunks {
		length += len(chunk)
	}
	return writeAll(w, slices.Insert(chunks, 0, riffHeader(length))...)
}

func (e *export) webpPicture(ctx context.Context) ([][]byte, error) {
	picture := vp8.Picture{Size: e.size, Alpha: e.layout.Alpha, NewReader: func() func(int) [][]byte { return e.newRows().read }}
	if e.lossless {
		data, err := vp8.Lossless(ctx, picture)
		return [][]byte{riffChunk("VP8L", data)}, err
	}
	var chunks [][]byte
	if e.layout.Alpha {
		data, err := vp8.Alpha(ctx, picture)
		if err != nil {
			return nil, err
		}
		chunks = append(chunks, riffChunk("ALPH", data))
	}
	data, err := vp8.Lossy(ctx, picture, e.quality)
	return append(chunks, riffChunk(webpLossy, data)), err
}

// riffHeader starts a file whose chunks have the given length.
func riffHeader(length int) []byte {
	return append(binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(4+length)), "WEBP"...)
}

func riffChunk(name string, data []byte) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint32([]byte(name), uint32(len(data))), data, make([]byte, len(data)%2))
}

// canvasChunk is the content of VP8X.
func canvasChunk(flags byte, size image.Point) []byte {
	return binary.LittleEndian.AppendUint64([]byte{flags, 0, 0, 0}, uint64(size.X-1)|uint64(size.Y-1)<<24)[:10]
}
