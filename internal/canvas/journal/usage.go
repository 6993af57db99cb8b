package journal

import (
	"os"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/host"
)

// usage adds up what some scenes need. Layers that scenes share are visited once.
type usage struct {
	journal *Journal
	layers  map[*scene.Layer]bool
	rasters map[*scene.Raster]bool
	packs   map[int]bool
	blobs   map[string]bool
	bytes   int64
}

// checkpointUsage starts from the checkpoints, which are never forgotten.
func (j *Journal) checkpointUsage() *usage {
	u := &usage{j, map[*scene.Layer]bool{}, map[*scene.Raster]bool{}, map[int]bool{}, map[string]bool{}, 0}
	for _, s := range j.Checkpoints {
		u.addScene(s)
	}
	if j.Saved.Scene != nil {
		u.addScene(j.Saved.Scene)
	}
	return u
}

func (u *usage) addScene(s *scene.Scene) {
	for _, raster := range s.OwnRasters() {
		u.addRaster(raster)
	}
	u.addBlob(s.Kept.Resources)
	u.addLayers(s.Layers)
}

func (u *usage) addLayers(layers []*scene.Layer) {
	for _, layer := range layers {
		if !u.layers[layer] {
			u.layers[layer] = true
			for _, raster := range layer.Rasters() {
				u.addRaster(raster)
			}
			u.addBlob(layer.Record)
			u.addLayers(layer.Children)
		}
	}
}

func (u *usage) addBlob(blob *scene.Blob) {
	if blob != nil {
		u.blobs[blob.Sum] = true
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
	var all int64
	for _, stored := range j.rasterInfo {
		all += stored.PackBytes
	}
	if all <= limit {
		return 0
	}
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
	j.tiles = tileIndex{}
	// No edit makes these, so those of the opened state are all that there are.
	opened := j.Checkpoints[host.Opened]
	u.addBlob(opened.Kept.Blocks)
	u.addBlob(opened.Kept.MaskTint)
	for layer := range scene.Walk(opened.Layers) {
		eachPattern(layer.Style, func(pix []byte) []byte { u.addBlob(scene.NewBlob(pix)); return nil })
	}
	files, _ := os.ReadDir(string(j.dir))
	for _, file := range files {
		if sum, isBlob := strings.CutSuffix(file.Name(), blobSuffix); isBlob && !u.blobs[sum] {
			_ = os.Remove(j.dir.path(file.Name()))
		}
		// A pack's reductions go with it.
		number, _, _ := strings.Cut(file.Name(), ".")
		if serial, err := strconv.Atoi(number); err == nil && !u.packs[serial] {
			_ = os.Remove(j.dir.path(file.Name()))
		}
	}
}
