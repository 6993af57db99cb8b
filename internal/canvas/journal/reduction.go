package journal

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"io"
	"math"
	"os"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/pixel"
)

// A reduction's file lets a new process show a preview without reading the raster. It is a line of JSON and then a
// pack. It is only a cache: one that is missing, damaged or made for something else is made again.

// worthReducing is the size from which reading a reduction is much quicker than making it.
const worthReducing = 4 << 20

type reductionRecord struct {
	// Of is the checksum of the raster's table, since a forgotten raster's serial number may be given out again.
	Of     uint32       `json:"of"`
	Grid   scene.Grid   `json:"grid"`
	Raster rasterRecord `json:"raster"`
}

func (s *storedRaster) Reduction(ctx context.Context, grid scene.Grid, reduce func() (*pixel.Image, error)) (*pixel.Image, error) {
	// A feathered one would not start at the origin.
	if s.Bytes < worthReducing || grid.Feather > 0 {
		return reduce()
	}
	path := s.journal.dir.path(fmt.Sprintf("%d.%d.reduced", s.Serial, grid.Level))
	if m := s.readReduction(ctx, path, grid); m != nil {
		return m, nil
	}
	m, err := reduce()
	if err != nil {
		return nil, err
	}
	record, _, parts := pack(m, s.Serial, tileIndex{})
	line, err := json.Marshal(reductionRecord{s.TableSum, grid, record})
	if err != nil || writeParts(path, append([][]byte{line, {'\n'}}, parts...)) != nil {
		_ = os.Remove(path)
	}
	return m, nil
}

func (s *storedRaster) readReduction(ctx context.Context, path string, grid scene.Grid) *pixel.Image {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	var record reductionRecord
	line, err := bufio.NewReader(file).ReadSlice('\n')
	if err != nil || json.Unmarshal(line, &record) != nil || record.Of != s.TableSum || record.Grid != grid || record.Raster.Serial != s.Serial {
		return nil
	}
	packs := map[uint32]io.ReaderAt{uint32(s.Serial): io.NewSectionReader(file, int64(len(line)), math.MaxInt64)}
	m, _, _ := unpack(ctx, record.Raster, packs, image.Rect(0, 0, record.Raster.Width, record.Raster.Height), tileIndex{})
	return m
}
