package journal

import (
	"os"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/canvas/scene"
)

// usage adds up what some scenes need. Layers that scenes share are visited once.
type usage struct {
	journal *Journal
	layers  map[*scene.Layer]bool
	rasters map[*scene.Raster]bool
	packs   map[int]bool
	bytes   int64
}

// checkpointUsage starts from the checkpoints, which are never forgotten.
func (j *Journal) checkpointUsage() *usage {
	u := &usage{j, map[*scene.Layer]bool{}, map[*scene.Raster]bool{}, map[int]bool{}, 0}
	for _, s := range j.Checkpoints {
		u.addScene(s)
	}
	return u
}

func (u *usage) addScene(s *scene.Scene) {
	u.addRaster(s.Selection.Raster)
	u.addLayers(s.Layers)
}

func (u *usage) addLayers(layers []*scene.Layer) {
	for _, layer := range layers {
		if !u.layers[layer] {
			u.layers[layer] = true
			u.addRaster(layer.Pixels.Raster)
			u.addRaster(layer.Mask.Pixels.Raster)
			u.addLayers(layer.Children)
		}
	}
}

func (u *usage) addRaster(raster *scene.Raster) {
	if raster == nil || u.rasters[raster] {
		return
	}
	stored := u.journal.rasterInfo[raster]
	u.rasters[raster], u.packs[stored.Serial], u.bytes = true, true, u.bytes+stored.PackBytes
	for _, serial := range stored.Borrows {
		u.packs[serial] = true
	}
}

// stepsPast counts the oldest steps that must go if the history, with next added, is to fit in limit bytes.
func (j *Journal) stepsPast(limit int64, next *scene.Scene) int {
	u := j.checkpointUsage()
	u.addScene(next)
	u.addScene(j.Scene())
	for i := j.Current - 1; i >= 0; i-- {
		before := u.bytes
		if u.addScene(j.Steps[i].Scene); u.bytes > max(limit, before) {
			return i + 1
		}
	}
	return 0
}

// removeUnusedPacks also clears away packs that a killed process wrote but never logged. A failure only costs disk
// space until the next time.
func (j *Journal) removeUnusedPacks() {
	u := j.checkpointUsage()
	for _, step := range j.Steps {
		u.addScene(step.Scene)
	}
	for raster := range j.rasterInfo {
		if !u.rasters[raster] {
			raster.Evict()
			delete(j.rasterInfo, raster)
		}
	}
	files, _ := os.ReadDir(string(j.dir))
	for _, file := range files {
		if serial, err := strconv.Atoi(strings.TrimSuffix(file.Name(), packSuffix)); err == nil && !u.packs[serial] {
			_ = os.Remove(j.packPath(serial))
		}
	}
}
