package journal

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"io"
	"iter"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/pixel"
)

// A pack is the file of one raster: a table with a row for each tile, then the tiles that no earlier pack holds.
// Tiles are not compressed, because a step must cost no more than copying what it changed.

const packSuffix = ".tiles"

type rasterRecord struct {
	// Serial also names the pack.
	Serial int         `json:"serial"`
	Width  int         `json:"width"`
	Height int         `json:"height"`
	Depth  pixel.Depth `json:"depth"`
	Gray   bool        `json:"gray,omitempty"`
	Alpha  bool        `json:"alpha,omitempty"`
	// Bytes counts all the raster's tiles, and PackBytes those in its own pack.
	Bytes     int64  `json:"bytes"`
	PackBytes int64  `json:"pack_bytes"`
	Tiles     int    `json:"tiles"`
	TableSum  uint32 `json:"table_sum"`
	// Borrows lists the earlier packs that hold some of the tiles.
	Borrows []int `json:"borrows,omitempty"`
}

// tileRow says where a tile is. One of a single value has no Length.
type tileRow struct {
	Pack   uint32
	Offset uint64
	Length uint32
	Sum    uint32
	Fill   uint16
}

type storedRaster struct {
	rasterRecord
	// table is known once the raster has been in memory.
	table []tileRow
}

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

func (j *Journal) packPath(serial int) string { return j.dir.path(strconv.Itoa(serial) + packSuffix) }

func (j *Journal) remember(raster *scene.Raster, stored *storedRaster) {
	j.rasterInfo[raster] = stored
	raster.Load = func(ctx context.Context) (*pixel.Image, error) {
		m, err := j.readPack(ctx, raster, stored)
		return m, missingIsDamage(err)
	}
}

// sharable yields the stored tiles in memory that a raster might have in common with another version of itself.
func (j *Journal) sharable(like *scene.Raster) iter.Seq2[tileRow, []byte] {
	return func(yield func(tileRow, []byte) bool) {
		for raster, stored := range j.rasterInfo {
			grownFrom := raster.Bytes > 1<<20 && raster.Size.X <= like.Size.X && raster.Size.Y <= like.Size.Y
			if raster.Size != like.Size && !grownFrom || raster.Resident() == nil {
				continue
			}
			for i, tile := range slices.Concat(raster.Resident().Tiles()...) {
				if tile.Pix != nil && !yield(stored.table[i], tile.Pix) {
					return
				}
			}
		}
	}
}

func (j *Journal) writePack(raster *scene.Raster, serial int) error {
	written := map[*byte]tileRow{}
	for row, pix := range j.sharable(raster) {
		written[&pix[0]] = row
	}
	tiles, layout := slices.Concat(raster.Resident().Tiles()...), raster.Layout
	stored := &storedRaster{table: make([]tileRow, len(tiles)), rasterRecord: rasterRecord{
		Serial: serial, Width: raster.Size.X, Height: raster.Size.Y, Depth: layout.Depth, Gray: layout.Gray, Alpha: layout.Alpha,
		Bytes: raster.Bytes, Tiles: len(tiles),
	}}
	parts, start := make([][]byte, 1), int64(binary.Size(stored.table))
	for i, tile := range tiles {
		row := tileRow{Fill: tile.Fill}
		if tile.Pix != nil {
			row = written[&tile.Pix[0]]
		}
		if tile.Pix != nil && row.Length == 0 {
			row = tileRow{Pack: uint32(serial), Offset: uint64(start + stored.PackBytes), Length: uint32(len(tile.Pix)), Sum: checksum(tile.Pix)}
			parts, stored.PackBytes = append(parts, tile.Pix), stored.PackBytes+int64(len(tile.Pix))
		} else if row.Length > 0 && !slices.Contains(stored.Borrows, int(row.Pack)) {
			stored.Borrows = append(stored.Borrows, int(row.Pack))
		}
		stored.table[i] = row
	}
	var err error
	if parts[0], err = binary.Append(nil, binary.LittleEndian, stored.table); err != nil {
		return err
	}
	stored.TableSum = checksum(parts[0])
	if err := writeParts(j.packPath(serial), parts); err != nil {
		return errors.Join(err, os.RemoveAll(j.packPath(serial)))
	}
	j.remember(raster, stored)
	return nil
}

func writeParts(path string, parts [][]byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, privateFile)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<20)
	for _, part := range parts {
		_, _ = buffered.Write(part) // Flush reports any error.
	}
	return errors.Join(buffered.Flush(), file.Close())
}

func (j *Journal) readPack(ctx context.Context, raster *scene.Raster, stored *storedRaster) (*pixel.Image, error) {
	packs := map[uint32]*os.File{}
	for _, serial := range append([]int{stored.Serial}, stored.Borrows...) {
		file, err := os.Open(j.packPath(serial))
		if err != nil {
			return nil, err
		}
		defer file.Close()
		packs[uint32(serial)] = file
	}
	table, err := readTable(packs[uint32(stored.Serial)], stored.rasterRecord)
	if err != nil {
		return nil, err
	}
	loaded := maps.Collect(j.sharable(raster))
	tiles := make([]pixel.Tile, len(table))
	err = pixel.Parallel(ctx, len(table), func(i int) error {
		row := table[i]
		if tiles[i] = (pixel.Tile{Pix: loaded[row], Fill: row.Fill}); row.Length == 0 || tiles[i].Pix != nil {
			return nil
		}
		tiles[i].Pix = make([]byte, min(row.Length, 2*pixel.TileSize*pixel.TileSize))
		if _, err := packs[row.Pack].ReadAt(tiles[i].Pix, int64(row.Offset)); err != nil || checksum(tiles[i].Pix) != row.Sum {
			return damagedPixels(int(row.Pack))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	planes := slices.Collect(slices.Chunk(tiles, max(len(tiles)/raster.Layout.Channels(), 1)))
	m, err := pixel.FromTiles(image.Rectangle{Max: raster.Size}, raster.Layout, planes)
	if err != nil {
		return nil, damagedPixels(stored.Serial)
	}
	stored.table = table
	return m, nil
}

func readTable(pack *os.File, record rasterRecord) ([]tileRow, error) {
	rowSize := binary.Size(tileRow{})
	data, err := io.ReadAll(io.LimitReader(pack, int64(record.Tiles*rowSize)))
	if err != nil {
		return nil, err
	}
	table := make([]tileRow, len(data)/rowSize)
	if _, err := binary.Decode(data, binary.LittleEndian, table); err != nil || checksum(data) != record.TableSum {
		return nil, damagedPixels(record.Serial)
	}
	return table, nil
}

func damagedPixels(pack int) error {
	return damaged("the pixels in %d%s are cut short or altered", pack, packSuffix).
		WithHint("Undo to a step before these pixels were made, or close the document with discard: true and open its file again.")
}
