package codec

import (
	"context"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/easel/easel/internal/codec/ifd"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
)

// writeTIFF holds the compressed strips in memory, because the directory comes first and gives their places.
func (e *export) writeTIFF(ctx context.Context, w io.Writer) error {
	dir := e.tiffDirectory()
	stride := e.size.X * e.layout.Channels() * e.layout.Depth.Bytes()
	height := min(bandRows(stride), e.size.Y)
	strips := make([][]byte, ceilDiv(e.size.Y, height))
	workers := e.bandPool(height * stride)
	err := pixel.Parallel(ctx, len(strips), func(strip int) error {
		work := workers.Get().(*bandWork)
		defer workers.Put(work)
		data := work.buffer[:min(height, e.size.Y-strip*height)*stride]
		for y := range len(data) / stride {
			planes := work.read(strip*height + y)
			for _, plane := range planes {
				pixel.TakeDeltas(plane, e.layout.Depth)
			}
			if e.layout.Depth == pixel.Depth16 && dir.Order == binary.BigEndian {
				swapBytes(planes)
			}
			interleave(data[y*stride:], planes, stride/e.size.X, e.layout.Depth)
		}
		packed := deflated.Get().(*[]byte)
		defer deflated.Put(packed)
		*packed = appendZlib((*packed)[:0], data)
		strips[strip] = slices.Clone(*packed)
		return nil
	})
	if err != nil {
		return err
	}

	offsets, sizes := make([]int, len(strips)), make([]int, len(strips))
	dir.SetInts(ifd.RowsPerStrip, ifd.Long, height)
	dir.SetInts(ifd.StripOffsets, ifd.Long, offsets...)
	dir.SetInts(ifd.StripByteCounts, ifd.Long, sizes...)
	end := len(dir.Marshal())
	for i, strip := range strips {
		offsets[i], sizes[i] = end, len(strip)
		end += len(strip)
	}
	if end > math.MaxUint32 {
		return fault.New(fault.LimitExceeded, "the file would be larger than the 4 GB that TIFF holds").WithHint("Export it as PNG.")
	}
	dir.SetInts(ifd.StripOffsets, ifd.Long, offsets...)
	dir.SetInts(ifd.StripByteCounts, ifd.Long, sizes...)
	return writeAll(w, slices.Insert(strips, 0, dir.Marshal())...)
}

// tiffDirectory takes the byte order of the EXIF, some of whose fields are opaque and cannot be swapped.
func (e *export) tiffDirectory() *ifd.Dir {
	dir := ifd.New(binary.LittleEndian)
	if e.EXIF != nil {
		dir = e.EXIF.Only(func(tag ifd.Tag) bool { return tag != ifd.YCbCrPositioning })
	}
	dir.SetInts(ifd.Width, ifd.Long, e.size.X)
	dir.SetInts(ifd.Height, ifd.Long, e.size.Y)
	dir.SetInts(ifd.SamplesPerPixel, ifd.Short, e.layout.Channels())
	dir.SetInts(ifd.BitsPerSample, ifd.Short, slices.Repeat([]int{int(e.layout.Depth)}, e.layout.Channels())...)
	dir.SetInts(ifd.PlanarLayout, ifd.Short, tiffInterleaved)
	dir.SetInts(ifd.Compression, ifd.Short, tiffDeflate)
	dir.SetInts(ifd.Predictor, ifd.Short, tiffDifferences)
	dir.SetInts(ifd.Photometric, ifd.Short, tiffRGB)
	if e.layout.Gray {
		dir.SetInts(ifd.Photometric, ifd.Short, tiffBlackIsZero)
	}
	if e.layout.Alpha {
		dir.SetInts(ifd.ExtraSamples, ifd.Short, tiffStraightAlpha)
	}
	e.Resolution.Store(dir)
	for tag, field := range map[ifd.Tag]ifd.Field{
		ifd.Profile: {Type: ifd.Undefined, Data: e.profile},
		ifd.XMP:     {Type: ifd.Byte, Data: e.XMP},
		// libtiff swaps the bytes of this field if it has its customary type, Long.
		ifd.IPTC: {Type: ifd.Undefined, Data: e.IPTC},
	} {
		if field.Data != nil {
			dir.Fields[tag] = field
		}
	}
	return dir
}
