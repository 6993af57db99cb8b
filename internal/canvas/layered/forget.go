package layered

import (
	"bytes"
	"encoding/xml"
	"slices"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/psd/setting"
)

// allTextKey holds the text of all layers by their numbers. Without it, Photoshop reads each layer's own.
const allTextKey = "Txt2"

// Forget removes what a file holds, outside its layers, of the text and smart objects that the scene had when it was
// opened and has no more.
func Forget(d *psd.Document, opened, now *scene.Scene) {
	kinds := map[int]host.LayerKind{}
	for l := range scene.Walk(now.Layers) {
		kinds[l.Number] = l.Kind
	}
	lost := map[host.LayerKind]bool{}
	for l := range scene.Walk(opened.Layers) {
		lost[l.Kind] = lost[l.Kind] || kinds[l.Number] != l.Kind
	}
	if lost[host.PhotoshopTextLayer] {
		d.Blocks = d.Blocks.Without(allTextKey)
	}
	if !lost[host.SmartObjectLayer] {
		return
	}
	used := map[string]bool{}
	for _, record := range psd.Records(d.Layers) {
		for _, id := range setting.Links(record.Blocks) {
			used[id] = true
		}
	}
	d.Blocks = setting.WithOnlyLinks(d.Blocks, used)
	d.Resources = d.Resources.With(psd.XMP, withoutSources(d.Resources.Data(psd.XMP)))
}

// withoutSources cuts out the XMP properties that hold the paths and the metadata of placed files.
func withoutSources(packet []byte) (kept []byte) {
	decoder := xml.NewDecoder(bytes.NewReader(packet))
	for {
		from := decoder.InputOffset()
		token, err := decoder.Token()
		if err != nil {
			return kept
		}
		if start, ok := token.(xml.StartElement); !ok || !slices.Contains([]string{"Ingredients", "Pantry", "Manifest"}, start.Name.Local) {
			kept = append(kept, packet[from:decoder.InputOffset()]...)
		} else if decoder.Skip() != nil {
			return nil
		}
	}
}
