package journal

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"io"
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

// storedRaster is a scene.Disk.
type storedRaster struct {
	rasterRecord
	journal *Journal
	// table is known once the raster has been in memory.
	table []tileRow
}

func (r rasterRecord) layout() pixel.Layout {
	return pixel.Layout{Depth: r.Depth, Gray: r.Gray, Alpha: r.Alpha}
}

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

func (j *Journal) packPath(serial int) string { return j.dir.path(strconv.Itoa(serial) + packSuffix) }

func (j *Journal) remember(raster *scene.Raster, record rasterRecord, table []tileRow) {
	stored := &storedRaster{record, j, table}
	j.rasterInfo[raster], raster.Disk = stored, stored
}

// tileIndex pairs stored tiles with their samples in memory, so that rasters which share a tile do so in both places.
type tileIndex struct {
	rows    map[*byte]tileRow
	samples map[tileRow][]byte
}

func (x tileIndex) add(m *pixel.Image, table []tileRow) {
	for i, tile := range slices.Concat(m.Tiles()...) {
		if tile.Pix != nil {
			x.rows[&tile.Pix[0]], x.samples[table[i]] = table[i], tile.Pix
		}
	}
}

// residentTiles is built at most once between evictions, however many rasters a call reads and writes.
func (j *Journal) residentTiles() tileIndex {
	if j.tiles.rows == nil {
		j.tiles = tileIndex{map[*byte]tileRow{}, map[tileRow][]byte{}}
		for raster, stored := range j.rasterInfo {
			if m := raster.Resident(); m != nil {
				j.tiles.add(m, stored.table)
			}
		}
	}
	return j.tiles
}

func (j *Journal) writePack(raster *scene.Raster, serial int) error {
	resident := j.residentTiles()
	record, table, parts := pack(raster.Resident(), serial, resident)
	if err := writeParts(j.packPath(serial), parts); err != nil {
		return errors.Join(err, os.RemoveAll(j.packPath(serial)))
	}
	resident.add(raster.Resident(), table)
	j.remember(raster, record, table)
	return nil
}

// pack returns the parts of an image's pack, which leaves out the tiles that are stored already.
func pack(m *pixel.Image, serial int, stored tileIndex) (record rasterRecord, table []tileRow, parts [][]byte) {
	tiles, layout := slices.Concat(m.Tiles()...), m.Layout()
	record = rasterRecord{
		Serial: serial, Width: m.Bounds().Dx(), Height: m.Bounds().Dy(), Depth: layout.Depth, Gray: layout.Gray, Alpha: layout.Alpha,
		Bytes: m.Bytes(), Tiles: len(tiles),
	}
	table, parts = make([]tileRow, len(tiles)), make([][]byte, 1)
	start, fresh := int64(binary.Size(table)), []int{}
	for i, tile := range tiles {
		row := tileRow{Fill: tile.Fill}
		if tile.Pix != nil {
			row = stored.rows[&tile.Pix[0]]
		}
		if tile.Pix != nil && row.Length == 0 {
			row = tileRow{Pack: uint32(serial), Offset: uint64(start + record.PackBytes), Length: uint32(len(tile.Pix))}
			parts, fresh, record.PackBytes = append(parts, tile.Pix), append(fresh, i), record.PackBytes+int64(len(tile.Pix))
		} else if row.Length > 0 && !slices.Contains(record.Borrows, int(row.Pack)) {
			record.Borrows = append(record.Borrows, int(row.Pack))
		}
		table[i] = row
	}
	_ = pixel.Parallel(context.Background(), len(fresh), func(i int) error { // Nothing here can fail.
		table[fresh[i]].Sum = checksum(parts[1+i])
		return nil
	})
	parts[0], _ = binary.Append(nil, binary.LittleEndian, table) // It fails only for a type of no fixed size.
	record.TableSum = checksum(parts[0])
	return record, table, parts
}

func (s *storedRaster) Load(ctx context.Context, part image.Rectangle) (*pixel.Image, error) {
	packs := map[uint32]io.ReaderAt{}
	for _, serial := range append([]int{s.Serial}, s.Borrows...) {
		file, err := os.Open(s.journal.packPath(serial))
		if err != nil {
			return nil, missingIsDamage(err)
		}
		defer file.Close()
		packs[uint32(serial)] = file
	}
	resident := s.journal.residentTiles()
	m, table, err := unpack(ctx, s.rasterRecord, packs, part, resident)
	if err == nil && part == m.Bounds() {
		s.table = table
		resident.add(m, table)
	}
	return m, err
}

// unpack reads those tiles of a raster that overlap a part of it, and are not in memory.
func unpack(ctx context.Context, record rasterRecord, packs map[uint32]io.ReaderAt, part image.Rectangle, resident tileIndex) (*pixel.Image, []tileRow, error) {
	table, err := readTable(packs[uint32(record.Serial)], record)
	if err != nil {
		return nil, nil, err
	}
	tiles := make([]pixel.Tile, len(table))
	cells, columns := max(len(tiles)/record.layout().Channels(), 1), (record.Width-1)/pixel.TileSize+1
	err = pixel.Parallel(ctx, len(table), func(i int) error {
		row, cell := table[i], image.Rect(0, 0, pixel.TileSize, pixel.TileSize).Add(image.Pt(i%cells%columns, i%cells/columns).Mul(pixel.TileSize))
		if tiles[i] = (pixel.Tile{Pix: resident.samples[row], Fill: row.Fill}); row.Length == 0 || tiles[i].Pix != nil || !cell.Overlaps(part) {
			return nil
		}
		tiles[i].Pix = make([]byte, min(row.Length, 2*pixel.TileSize*pixel.TileSize))
		if packs[row.Pack] == nil {
			return damagedPixels(record.Serial)
		}
		if _, err := packs[row.Pack].ReadAt(tiles[i].Pix, int64(row.Offset)); err != nil || checksum(tiles[i].Pix) != row.Sum {
			return damagedPixels(int(row.Pack))
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	m, err := pixel.FromTiles(image.Rect(0, 0, record.Width, record.Height), record.layout(), slices.Collect(slices.Chunk(tiles, cells)))
	if err != nil {
		return nil, nil, damagedPixels(record.Serial)
	}
	return m, table, nil
}

func readTable(pack io.ReaderAt, record rasterRecord) ([]tileRow, error) {
	rowSize := binary.Size(tileRow{})
	data, err := io.ReadAll(io.NewSectionReader(pack, 0, int64(record.Tiles*rowSize)))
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
