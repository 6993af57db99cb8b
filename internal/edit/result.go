package edit

import (
	"slices"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/host"
)

// editResult is state read back from the host after an edit.
type editResult struct {
	Document string `json:"document"`
	Changed  bool   `json:"changed"`
	// Layer is set when the result is about one layer, and Layers when it is about several.
	*host.Layer
	Layers  []*host.Layer  `json:"layers,omitempty"`
	Deleted []host.LayerID `json:"deleted,omitempty"`
	Width   int            `json:"width"`
	Height  int            `json:"height"`
	// Selection is always shown while there is one, since it limits later edits.
	Selection *host.Rect `json:"selection,omitempty"`
	Channels  []string   `json:"channels,omitempty"`
	SafeCrop  *host.Rect `json:"safe_crop,omitempty"`
	Preview   *shown     `json:"preview,omitempty"`
	Notes     []string   `json:"notes,omitempty"`
}

func (t *target) result(about []host.LayerID, preview bool) (result editResult, err error) {
	result = editResult{Document: t.doc.ID, Changed: t.changed, Width: t.doc.Width, Height: t.doc.Height, Selection: t.doc.Selection}
	if result.SafeCrop = t.safeCrop; t.listChannels {
		result.Channels = t.doc.Channels
	}
	wanted := setOf(about)
	layers, paging := command.Paginate(withoutContents(t.where(func(l *host.Layer) bool { return wanted[l.ID] })), command.Page{})
	if paging.Total == 1 {
		result.Layer = layers[0]
	} else {
		result.Layers = layers
	}
	if paging.NextOffset > 0 {
		t.note("Only the first %d of the %d layers are listed; document_info has them all.", len(layers), paging.Total)
	}
	if result.Deleted, paging = command.Paginate(t.deleted, command.Page{}); paging.NextOffset > 0 {
		t.note("Only the first %d of the %d deleted layers are listed.", len(result.Deleted), paging.Total)
	}
	if !t.changed {
		t.note("The document was already like this, so there is no new undo step.")
	}
	result.Notes = t.notes
	if preview {
		result.Preview, err = t.showComposite()
	}
	return result, err
}

func withoutContents(layers []*host.Layer) []*host.Layer {
	copies := make([]*host.Layer, len(layers))
	for i, layer := range layers {
		copies[i] = new(*layer)
		copies[i].Layers = nil
	}
	return copies
}

// infoResult is a whole document. Its paging counts layers at every depth.
type infoResult struct {
	host.Summary
	Depth     int           `json:"depth"`
	Mode      colorMode     `json:"mode"`
	Profile   string        `json:"profile,omitempty"`
	Selection *host.Rect    `json:"selection,omitempty"`
	Channels  []string      `json:"channels,omitempty"`
	Layers    []*host.Layer `json:"layers"`
	command.Paging
	Preview *shown   `json:"preview,omitempty"`
	Notes   []string `json:"notes,omitempty"`
}

func (t *target) info(page command.Page, preview bool) (result infoResult, err error) {
	result = infoResult{Summary: t.doc.Summary, Depth: int(t.doc.Depth), Mode: rgbMode, Selection: t.doc.Selection, Channels: t.doc.Channels, Notes: t.notes}
	if t.doc.Gray {
		result.Mode = grayMode
	}
	if t.doc.Profile != nil {
		result.Profile = t.doc.Profile.Description()
	}
	layers, paging := command.Paginate(withoutContents(slices.Collect(t.doc.All())), page)
	result.Layers, result.Paging = prune(t.doc.Layers, setOf(handles(layers...))), paging
	if preview {
		result.Preview, err = t.showComposite()
	}
	return result, err
}

// prune keeps the wanted layers, and the groups around them so that the nesting still shows.
func prune(layers []*host.Layer, wanted map[host.LayerID]bool) []*host.Layer {
	kept := []*host.Layer{}
	for _, layer := range layers {
		layer = new(*layer)
		if layer.Kind == host.GroupLayer {
			layer.Layers = prune(layer.Layers, wanted)
		}
		if wanted[layer.ID] || len(layer.Layers) > 0 {
			kept = append(kept, layer)
		}
	}
	return kept
}
