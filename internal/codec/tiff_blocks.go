package codec

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"math/bits"

	"github.com/klauspost/compress/zlib"
	"golang.org/x/image/ccitt"
	"golang.org/x/image/tiff/lzw"

	"github.com/easel/easel/internal/codec/ifd"
	"github.com/easel/easel/internal/pixel"
)

// Values of Compression.
const (
	tiffRaw        = 1
	tiffFax3       = 3
	tiffFax4       = 4
	tiffLZW        = 5
	tiffJPEG       = 7
	tiffDeflate    = 8
	tiffPackBits   = 32773
	tiffOldDeflate = 32946
)

// maxTileExcess is how far a tile may reach past the picture. It bounds the work for a small picture.
const maxTileExcess = 4096

// tiffBlock is a strip or a tile.
type tiffBlock struct {
	data *io.SectionReader
	// size is as stored, and rect is the part of the picture that it covers.
	size image.Point
	rect image.Rectangle
	// It has count samples of each pixel, from first on.
	first, count int
}

func (t *tiffReader) checkCompression() error {
	switch t.compression {
	case tiffRaw, tiffLZW, tiffDeflate, tiffOldDeflate, tiffPackBits:
	case tiffFax3, tiffFax4:
		if t.bits != 1 || t.samples != 1 {
			return errors.New("it has fax compression, but is not black and white")
		}
		if t.dir.Int(ifd.Group3Options, 0) != 0 && t.compression == tiffFax3 {
			return unsupported("a TIFF with two-dimensional or padded Group 3 fax compression")
		}
	case tiffJPEG:
		if t.bits != 8 || t.samples > 1 && t.planar() {
			return unsupported("a TIFF with JPEG compression that is planar or not 8-bit")
		}
	default:
		name, known := map[int]string{
			2: "modified Huffman", 6: "old-style JPEG", 34712: "JPEG 2000", 34887: "LERC", 34925: "LZMA", 50000: "Zstandard", 50001: "WebP",
		}[t.compression]
		if !known {
			name = fmt.Sprint("type ", t.compression)
		}
		return unsupported("a TIFF with %s compression", name)
	}
	if predictor := t.predictor(); predictor > tiffDifferences || predictor == tiffDifferences && t.bits < 8 {
		return unsupported("a TIFF with predictor %d on %d-bit samples", predictor, t.bits)
	}
	return nil
}

func (t *tiffReader) planar() bool {
	return t.dir.Int(ifd.PlanarLayout, tiffInterleaved) != tiffInterleaved
}

// predictor follows libtiff, in which the field means nothing to the other kinds of compression.
func (t *tiffReader) predictor() int {
	if t.compression == tiffLZW || t.compression == tiffDeflate || t.compression == tiffOldDeflate {
		return t.dir.Int(ifd.Predictor, 1)
	}
	return 1
}

// blocks lists the strips or tiles, and checks that the file holds them all.
func (t *tiffReader) blocks() ([]tiffBlock, error) {
	size := image.Pt(t.size.X, min(t.dir.Int(ifd.RowsPerStrip, t.size.Y), t.size.Y))
	offsets, lengths := t.dir.Ints(ifd.StripOffsets), t.dir.Ints(ifd.StripByteCounts)
	tiled := t.dir.Has(ifd.TileWidth)
	if tiled {
		size = image.Pt(t.dir.Int(ifd.TileWidth, 0), t.dir.Int(ifd.TileHeight, 0))
	}
	if t.dir.Has(ifd.TileOffsets) {
		offsets, lengths = t.dir.Ints(ifd.TileOffsets), t.dir.Ints(ifd.TileByteCounts)
	}
	if min(size.X, size.Y) < 1 || max(size.X-t.size.X, size.Y-t.size.Y) > maxTileExcess {
		return nil, fmt.Errorf("its strips or tiles are %d×%d", size.X, size.Y)
	}
	across, together := ceilDiv(t.size.X, size.X), t.samples
	if t.planar() {
		together = 1
	}
	perPlane := across * ceilDiv(t.size.Y, size.Y)
	count := perPlane * t.samples / together
	if min(len(offsets), len(lengths)) < count {
		return nil, errors.New("it lists too few strips or tiles")
	}
	blocks := make([]tiffBlock, count)
	for i := range blocks {
		data, err := t.section(offsets[i], lengths[i])
		if err != nil {
			return nil, err
		}
		corner := image.Pt(i%perPlane%across*size.X, i%perPlane/across*size.Y)
		rect := image.Rectangle{corner, corner.Add(size)}.Intersect(image.Rectangle{Max: t.size})
		blocks[i] = tiffBlock{data: data, size: size, rect: rect, first: i / perPlane, count: together}
	}
	return blocks, nil
}

// readPlanes returns a whole plane for each used sample.
func (t *tiffReader) readPlanes(ctx context.Context) ([][]byte, error) {
	blocks, err := t.blocks()
	if err != nil {
		return nil, err
	}
	planes := newPlanes(len(t.used), t.size.X*t.size.Y*t.layout.Depth.Bytes())
	return planes, pixel.Parallel(ctx, len(blocks), func(i int) error {
		if t.compression == tiffJPEG {
			return t.readJPEGBlock(ctx, blocks[i], planes)
		}
		return t.readBlock(ctx, blocks[i], planes)
	})
}

func (t *tiffReader) readBlock(ctx context.Context, b tiffBlock, planes [][]byte) error {
	r, err := t.decompress(b)
	if err != nil {
		return err
	}
	depth, differences := t.layout.Depth, t.predictor() == tiffDifferences
	sample := depth.Bytes()
	packed := make([]byte, ceilDiv(b.size.X*b.count*t.bits, 8))
	row := packed
	if t.bits < 8 {
		row = make([]byte, b.size.X*b.count)
	}
	for y := b.rect.Min.Y; y < b.rect.Max.Y; y++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := io.ReadFull(r, packed); err != nil {
			return err
		}
		if t.bits < 8 {
			unpack(row, packed, t.bits)
		} else if t.bits == 16 && t.dir.Order == binary.BigEndian {
			pixel.SwapBytes(row)
		}
		for c, index := range t.used {
			if index -= b.first; index >= 0 && index < b.count {
				dst := planes[c][(y*t.size.X+b.rect.Min.X)*sample:][:b.rect.Dx()*sample]
				gather(dst, row, index*sample, b.count*sample, depth)
				if differences {
					pixel.AddDeltas(dst, depth)
				}
			}
		}
	}
	if t.compression == tiffDeflate || t.compression == tiffOldDeflate { // The checksum is at the end.
		_, err = io.Copy(io.Discard, io.LimitReader(r, int64((b.size.Y-b.rect.Dy())*len(packed)+1)))
	}
	return err
}

func (t *tiffReader) decompress(b tiffBlock) (io.Reader, error) {
	var stored io.Reader = b.data
	if t.dir.Int(ifd.FillOrder, 1) == 2 {
		stored = reversedBits{stored}
	}
	r := bufio.NewReaderSize(stored, int(min(b.data.Size(), 32<<10)))
	switch t.compression {
	case tiffLZW:
		return lzw.NewReader(r, lzw.MSB, 8), nil
	case tiffDeflate, tiffOldDeflate:
		return zlib.NewReader(r)
	case tiffPackBits:
		return &packBitsReader{r: r}, nil
	case tiffFax3, tiffFax4:
		kind := map[int]ccitt.SubFormat{tiffFax3: ccitt.Group3, tiffFax4: ccitt.Group4}[t.compression]
		height := b.rect.Dy()
		if t.dir.Has(ifd.TileWidth) {
			height = b.size.Y
		}
		// In TIFF, what the fax coding calls white is always a zero.
		return ccitt.NewReader(r, ccitt.MSB, kind, b.size.X, height, &ccitt.Options{Invert: true}), nil
	}
	return r, nil
}

// readJPEGBlock decodes a block that is a JPEG file, but for the tables that all blocks share.
func (t *tiffReader) readJPEGBlock(ctx context.Context, b tiffBlock, planes [][]byte) error {
	const tablesAndHeaders = 1 << 20
	data, err := io.ReadAll(io.LimitReader(b.data, tablesAndHeaders+int64(4*b.size.X*b.size.Y*t.samples)))
	if err != nil {
		return err
	}
	tables := bytes.TrimSuffix(t.dir.Fields[ifd.JPEGTables].Data, []byte{0xff, markerEnd})
	data = append(bytes.Clone(tables), data...)
	j, err := newJPEGReader(&source{file: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))})
	if err != nil {
		return err
	}
	if len(j.components) != t.samples || j.size.X != b.size.X || j.size.Y < b.rect.Dy() || j.size.Y > b.size.Y {
		return errors.New("a JPEG block does not match its place")
	}
	pixels, err := j.decodeComponents(ctx)
	if err != nil {
		return err
	}
	if t.photometric == tiffYCbCr {
		pixels = pixels.then(fullRange.ToRGB)
	}
	decoded := newPlanes(t.samples, area(b.rect))
	pixels(b.rect.Sub(b.rect.Min), decoded)
	for c, index := range t.used {
		paste(planes[c], image.Rectangle{Max: t.size}, decoded[index], b.rect)
	}
	return nil
}

type reversedBits struct{ r io.Reader }

func (r reversedBits) Read(p []byte) (int, error) {
	n, err := r.r.Read(p)
	for i, b := range p[:n] {
		p[i] = bits.Reverse8(b)
	}
	return n, err
}

// packBitsReader expands runs. Each starts with a count: n for n+1 bytes as they are, -n for one byte n+1 times.
type packBitsReader struct {
	r       *bufio.Reader
	run     [128]byte
	pending []byte
}

func (r *packBitsReader) Read(p []byte) (int, error) {
	for len(r.pending) == 0 {
		count, err := r.r.ReadByte()
		switch {
		case err != nil:
		case count < 128:
			r.pending = r.run[:count+1]
			_, err = io.ReadFull(r.r, r.pending)
		case count > 128:
			r.pending = r.run[:257-int(count)]
			r.run[0], err = r.r.ReadByte()
			fill(r.pending, r.run[0])
		}
		if err != nil {
			return 0, err
		}
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}
