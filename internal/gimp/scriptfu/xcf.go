package scriptfu

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"iter"
	"slices"
	"strconv"

	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/wire"
)

// Pixels travel as XCF of one layer. GIMP reads and writes no other format without starting a plug-in, or without a
// say in how the samples are encoded.
const (
	xcfMagic       = "gimp xcf v"
	tileSide       = 64
	propEnd        = 0
	propCompressed = 17
	propParasites  = 21
	runLength      = 1
)

// precision is the value of GIMP's enum.
func precision(depth pixel.Depth, linear bool) int {
	if linear {
		return 100 * depth.Bytes()
	}
	return 100*depth.Bytes() + 50
}

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

func tiles(size image.Point) iter.Seq[image.Rectangle] {
	return func(yield func(image.Rectangle) bool) {
		for y := 0; y < size.Y; y += tileSide {
			for x := 0; x < size.X; x += tileSide {
				if !yield(image.Rect(x, y, min(x+tileSide, size.X), min(y+tileSide, size.Y))) {
					return
				}
			}
		}
	}
}

// encodeXCF writes version 12, the first with big-endian samples, uncompressed.
func encodeXCF(raster *pdb.Raster, linear bool) []byte {
	size, layout, step := raster.Rect.Size(), raster.Layout, raster.PixelBytes()
	file := append(make([]byte, 0, raster.Size()+raster.Size()/256+1024), xcfMagic+"012\x00"...)
	words := func(values ...int) {
		for _, value := range values {
			file = binary.BigEndian.AppendUint32(file, uint32(value))
		}
	}
	pointer := func(to int) { file = binary.BigEndian.AppendUint64(file, uint64(to)) }
	// Each part is followed by the one that it points to, after as many null pointers as its kind needs.
	pointPast := func(nulls int) {
		pointer(len(file) + 8 + 8*nulls)
		file = append(file, make([]byte, 8*nulls)...)
	}

	words(size.X, size.Y, flag(layout.Gray), precision(layout.Depth, linear), propCompressed, 1)
	file = append(file, 0)
	words(propEnd, 0)
	pointPast(2)
	words(size.X, size.Y, 2*flag(layout.Gray)+flag(layout.Alpha), 0, propEnd, 0)
	pointPast(1)
	words(size.X, size.Y, step)
	pointPast(1)
	words(size.X, size.Y)
	all := slices.Collect(tiles(size))
	start := len(file) + 8*len(all) + 8
	next := start
	for _, tile := range all {
		pointer(next)
		next += tile.Dx() * tile.Dy() * step
	}
	pointer(0)
	for _, tile := range all {
		for y := tile.Min.Y; y < tile.Max.Y; y++ {
			file = append(file, raster.Data[(y*size.X+tile.Min.X)*step:][:tile.Dx()*step]...)
		}
	}
	if layout.Depth == pixel.Depth16 {
		pixel.SwapBytes(file[start:])
	}
	return file
}

// xcf reads a file. After an error it yields zeros.
type xcf struct {
	wire.Reader
	file        []byte
	pointerSize int
}

var errXCF = errors.New("GIMP wrote an XCF file that Easel cannot read")

func (x *xcf) err() error {
	if x.Err != nil {
		return errXCF
	}
	return nil
}

func (x *xcf) word() int { return x.Uint(4) }

func (x *xcf) seek(offset int) {
	x.Rest = x.file
	x.Bytes(offset)
}

func (x *xcf) follow() { x.seek(x.Uint(x.pointerSize)) }

func (x *xcf) properties() map[int][]byte {
	found := map[int][]byte{}
	for {
		kind := x.word()
		if found[kind] = x.Sized(); kind == propEnd {
			return found
		}
	}
}

// openXCF stops at the list of layers, and returns the image's properties.
func openXCF(file []byte) (*xcf, map[int][]byte) {
	x := &xcf{Reader: wire.Reader{Rest: file}, file: file, pointerSize: 4}
	if !bytes.HasPrefix(x.Bytes(len(xcfMagic)-1), []byte(xcfMagic[:len(xcfMagic)-1])) {
		x.Fail(errXCF)
	}
	// The oldest version is called "file", and reads as 0.
	version, _ := strconv.Atoi(string(bytes.Trim(x.Bytes(5), "v\x00")))
	if version >= 11 {
		x.pointerSize = 8
	}
	x.Bytes(12 + 4*flag(version >= 4))
	return x, x.properties()
}

func profileInXCF(file []byte) ([]byte, error) {
	x, properties := openXCF(file)
	for x.Rest = properties[propParasites]; len(x.Rest) > 0; {
		name := string(x.Sized())
		x.word()
		if data := x.Sized(); name == "icc-profile\x00" {
			return data, x.err()
		}
	}
	return nil, errXCF
}

// decodeXCF returns the samples of the top layer, which has the raster's size and colours, and alpha.
func decodeXCF(file []byte, raster *pdb.Raster) ([]byte, error) {
	x, properties := openXCF(file)
	x.follow()
	x.Bytes(12)
	x.Sized()
	x.properties()
	x.follow()
	size, sample, step := raster.Rect.Size(), raster.Layout.Depth.Bytes(), raster.PixelBytes()
	stored := (raster.Layout.Colors() + 1) * sample
	if x.word() != size.X || x.word() != size.Y || x.word() != stored || !bytes.Equal(properties[propCompressed], []byte{runLength}) {
		return nil, fmt.Errorf("%w: its layer is not the one asked for", errXCF)
	}
	x.follow()
	x.Bytes(8)
	data, plane := make([]byte, raster.Size()), make([]byte, tileSide*tileSide)
	for tile := range tiles(size) {
		pixels := *x
		pixels.follow()
		x.Bytes(x.pointerSize)
		for position := range step {
			pixels.unpack(plane[:tile.Dx()*tile.Dy()])
			for y := range tile.Dy() {
				row := data[((tile.Min.Y+y)*size.X+tile.Min.X)*step+(position^(sample-1)):]
				for i, value := range plane[y*tile.Dx():][:tile.Dx()] {
					row[i*step] = value
				}
			}
		}
		if pixels.Err != nil {
			return nil, errXCF
		}
	}
	return data, x.err()
}

// unpack reads the runs that hold one byte of each pixel of a tile.
func (x *xcf) unpack(plane []byte) {
	for len(plane) > 0 && x.Err == nil {
		opcode := x.Uint(1)
		count := min(opcode+1, 256-opcode)
		if count == 128 {
			count = x.Uint(2)
		}
		switch {
		case count > len(plane):
			x.Fail(errXCF)
			return
		case opcode >= 128:
			copy(plane, x.Bytes(count))
		default:
			value := byte(x.Uint(1))
			for i := range count {
				plane[i] = value
			}
		}
		plane = plane[count:]
	}
}
