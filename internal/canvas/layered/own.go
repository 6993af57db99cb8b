package layered

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"image"
	"reflect"
	"slices"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/tone"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/psd/setting"
)

// What Photoshop has no place for is kept as JSON in a resource of the range that it leaves to plug-ins and carries
// along. A block in the layer would be simpler, but Photoshop discards those that it does not know.
const (
	// Writer names that resource, and the program that wrote a file.
	Writer     = "Easel"
	firstOwnID = 4700
	lastOwnID  = 4999
)

type ownData struct {
	// Layers are by their IDs in the file.
	Layers map[int]ownLayer `json:"layers"`
}

type ownLayer struct {
	Text *ownText `json:"text,omitempty"`
	// Adjustment is there when Photoshop's form of it is only close.
	Adjustment *tone.Adjustment `json:"adjustment,omitempty"`
	// Gaps are repeated because some show only in the file as Photoshop wrote it.
	Gaps scene.Gaps `json:"gaps,omitzero"`
}

type ownText struct {
	host.Text
	// Corner and Sum are those of the pixels that the text was drawn as.
	Corner image.Point `json:"corner"`
	Sum    string      `json:"sum"`
}

func isOwn(r psd.Resource) bool { return r.Name == Writer && r.ID >= firstOwnID && r.ID <= lastOwnID }

// takeOwn returns the other resources too. Data that cannot be read is of no use to anyone, and counts as none.
func takeOwn(resources psd.Resources) (map[int]ownLayer, psd.Resources) {
	var data ownData
	i := slices.IndexFunc(resources, isOwn)
	if i < 0 || json.Unmarshal(resources[i].Data, &data) != nil {
		data = ownData{}
	}
	return data.Layers, slices.DeleteFunc(slices.Clone(resources), isOwn)
}

func withOwn(resources psd.Resources, layers map[int]ownLayer) (psd.Resources, error) {
	if len(layers) == 0 {
		return resources, nil
	}
	data, err := json.Marshal(ownData{layers})
	id := firstOwnID
	for id < lastOwnID && resources.Data(id) != nil {
		id++
	}
	return append(slices.Clip(resources), psd.Resource{ID: id, Name: Writer, Data: data}), err
}

// restore trusts only what the layer still bears out, since another program may have changed it.
func (own ownLayer) restore(l *scene.Layer, record *psd.Layer, in *importer) {
	// Another program may have mended what a gap names, and what is left of that has just been found again.
	l.Gaps = withGaps(l.Gaps, own.Gaps, func(gap string) bool { return !in.foreign || gap == mismatch })
	if a := own.Adjustment; a != nil && a.Validate() == nil {
		if stored, _ := in.Adjustment(setting.WithAdjustment(nil, *a, in.scene.Gray)); stored != nil && reflect.DeepEqual(stored, l.Adjustment) {
			l.Adjustment = a
		}
	}
	switch {
	case own.Text == nil:
	case l.Kind == host.PixelLayer && own.Text.Sum == sumOf(record.Pixels):
		by := l.Pixels.At.Sub(own.Text.Corner)
		text := own.Text.Text
		text.X, text.Y = text.X+float64(by.X), text.Y+float64(by.Y)
		l.Kind, l.Text = host.TextLayer, &text
	default:
		in.Note("%.100q was Easel's text, but another program has changed its pixels, so it is a pixel layer now.", l.Name)
	}
}

// sumOf hashes what an image shows, wherever it lies. Programs differ in the colour that they keep where it shows nothing.
func sumOf(m *pixel.Image) string {
	if m == nil || m.Bounds().Empty() {
		return ""
	}
	hash, size := sha256.New(), m.Layout().Depth.Bytes()
	row, alpha := make([]byte, m.Bounds().Dx()*size), make([]byte, m.Bounds().Dx()*size)
	for y := m.Bounds().Min.Y; y < m.Bounds().Max.Y; y++ {
		for c := m.Layout().Channels() - 1; c >= 0; c-- {
			if m.Row(row, c, y); c == m.Layout().Colors() {
				copy(alpha, row)
			}
			for i := 0; m.Layout().Alpha && i < len(row); i += size {
				if alpha[i]|alpha[i+size-1] == 0 {
					clear(row[i : i+size])
				}
			}
			hash.Write(row)
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}
