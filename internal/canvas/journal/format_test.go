package journal

import (
	"encoding/hex"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/effect"
	"github.com/easel/easel/internal/pixel/pattern"
	"github.com/easel/easel/internal/pixel/tone"
	"github.com/easel/easel/internal/psd/setting"
	"github.com/easel/easel/internal/typeset"
)

// keptSum is the SHA-256 of "kept".
const keptSum = "79f076abdd19a752db7267bfff2f9022161d120dea919fdaca2ffdfc24ca8c96"

// formatOne is a document's folder as format 1 has it, with packs in hexadecimal. Users have folders like it, so
// this text never changes: a later format must still open it.
var formatOne = map[string]string{
	"document.json":   `{"format":1,"name":"old","path":"/art/old.psd","content":"psd","home":"/art/old.psd"}`,
	"embedded.json":   `{"metadata":{"xmp":"PHgvPg==","resolution":{"x":300,"y":300}}}`,
	keptSum + ".blob": "kept",
	// A tile of samples and one of a single value, then a pack that borrows the first of those.
	"1.tiles": "01000000 2c00000000000000 02000000 999eb528 0000  00000000 0000000000000000 00000000 00000000 8000  33ff",
	"2.tiles": "01000000 2c00000000000000 02000000 999eb528 0000",
	"log.jsonl": `{"generation":"A"}
{"step":"opened","scene":{"width":2,"height":1,"depth":8,"gray":true,"layers":[1],"selected":[1],"stored":{"raster":1,"x":0,"y":0}},` +
		`"layers":[{"serial":1,"number":1,"name":"base","kind":"pixel","visible":true,"opacity":100,"blend":"normal",` +
		`"background":true,"pixels":{"raster":1,"x":0,"y":0},"record":"` + keptSum + `"}],` +
		`"rasters":[{"serial":1,"width":2,"height":1,"depth":8,"gray":true,"alpha":true,"bytes":2,"pack_bytes":2,"tiles":2,"table_sum":3359247274}]}
{"checkpoint":"opened","scene":{"width":2,"height":1,"depth":8,"gray":true,"layers":[1],"selected":[1]}}
{"step":"batch","last_layer":9,"scene":{"width":2,"height":1,"depth":8,"layers":[4,1],"selection":{"raster":2,"x":0,"y":0},"selected":[3],` +
		`"channels":[{"name":"sky","pixels":{"raster":2,"x":1,"y":0},"id":7,"display":"AQ=="}],` +
		`"resources":"` + keptSum + `","blocks":"` + keptSum + `","mask_tint":"` + keptSum + `"},"layers":[` +
		`{"serial":2,"number":2,"name":"title","kind":"text","visible":true,"opacity":50,"blend":"screen","fill":40,` +
		`"text":{"text":"Hi","size":12,"face":"Sans","color":"#ff000080","x":1,"y":2},"see_through":true,"outlined":true,"text_gamma":true,` +
		`"style":{"effects":[{"kind":"pattern_overlay","blend":"normal","opacity":9,"color":[0,0,0],"pattern":{"width":1,"height":1}}]},` +
		`"patterns":["` + keptSum + `"],"pixels":{"raster":1,"x":-3,"y":4}},` +
		`{"serial":3,"number":3,"name":"lift","kind":"adjustment","visible":false,"opacity":100,"blend":"normal","clipped":true,` +
		`"adjustment":{"kind":"curves","curves":{"rgb":[[0,9],[255,255]]}},"gaps":{"style":["a"],"content":["b"],"mode":["c"],"other":["d"]}},` +
		`{"serial":4,"number":4,"name":"set","kind":"group","visible":true,"opacity":100,"blend":"pass_through","layers":[3,2],` +
		`"mask":{"enabled":true,"inverted":true,"pixels":{"raster":2,"x":0,"y":0},"lift":5,"feather":1.5},"vector":{"enabled":false},` +
		`"artboard":{"rect":{"Min":{"X":0,"Y":0},"Max":{"X":2,"Y":1}},"color":[1,1,1]},` +
		`"blending":{"knockout":2,"clipped_apart":true,"mask_hides_effects":true,"vector_hides_effects":true,"spared":[true,false,false],` +
		`"conditions":[{"channel":1,"own":[1,2,3,4],"below":[5,6,7,8]}]}}],` +
		`"rasters":[{"serial":2,"width":2,"height":1,"depth":8,"gray":true,"bytes":2,"pack_bytes":0,"tiles":1,"table_sum":2804165444,"borrows":[1]}]}
{"saved":"/art/new.psd","scene":{"width":2,"height":1,"depth":8,"gray":true,"layers":[1],"selected":[1]}}
{"travel":-1,"forgotten":true}
{"step":"torn by a cra`,
}

func loadFormatOne(t *testing.T) *Journal {
	store := Store(t.TempDir())
	check(t, os.Mkdir(store.path("doc1"), privateDir))
	for name, text := range formatOne {
		data := []byte(text)
		if filepath.Ext(name) == packSuffix {
			var err error
			data, err = hex.DecodeString(strings.ReplaceAll(text, " ", ""))
			check(t, err)
		}
		check(t, os.WriteFile(store.path("doc1", name), data, privateFile))
	}
	j, err := document{store: store, handle: "doc1"}.load()
	check(t, err)
	return j
}

func TestFormatOneStillOpens(t *testing.T) {
	j := loadFormatOne(t)
	if len(j.Steps) != 2 || j.Current != 0 || j.LastLayer != 9 || !j.Forgotten || j.Saved.Path != "/art/new.psd" ||
		j.Header.Content != "psd" || j.Embedded.Metadata.Resolution.X != 300 || string(j.Embedded.Metadata.XMP) != "<x/>" {
		t.Fatalf("it opens as %+v", j)
	}
	base, kept := j.Scene().Layers[0], scene.NewBlob([]byte("kept"))
	mask := j.Steps[1].Scene.Selection
	title := &scene.Layer{
		Number: 2, Properties: host.Properties{Name: "title", Kind: host.TextLayer, Visible: true, Opacity: 50, Blend: blend.Screen},
		Pixels: scene.Placed{Raster: base.Pixels.Raster, At: image.Pt(-3, 4)},
		Settings: scene.Settings{
			Fill: new(40.0), SeeThrough: true, Outlined: true, TextGamma: true,
			Text: &host.Text{Text: typeset.Text{Content: "Hi", Size: 12}, Face: "Sans", Color: host.Color{255, 0, 0, 128}, X: 1, Y: 2},
			Style: &effect.Style{Effects: []effect.Effect{
				{Kind: effect.PatternOverlay, Blend: blend.Normal, Opacity: 9, Pattern: &pattern.Fill{Width: 1, Height: 1, Pix: []byte("kept")}},
			}},
		},
	}
	lift := scene.NewLayer(3, "lift", host.AdjustmentLayer)
	lift.Visible, lift.Clipped = false, true
	lift.Adjustment = &tone.Adjustment{Kind: tone.Curves, Curves: map[tone.Channel][]tone.Point{tone.Composite: {{0, 9}, {255, 255}}}}
	lift.Gaps = scene.Gaps{Style: []string{"a"}, Content: []string{"b"}, Mode: []string{"c"}, Other: []string{"d"}}
	set := scene.NewLayer(4, "set", host.GroupLayer)
	set.Children, set.Artboard = []*scene.Layer{lift, title}, &setting.Artboard{Rect: image.Rect(0, 0, 2, 1), Color: &[3]float32{1, 1, 1}}
	set.Mask, set.Vector = scene.Mask{Present: true, Enabled: true, Inverted: true, Pixels: mask, Lift: 5, Feather: 1.5}, scene.Mask{Present: true}
	set.Blending = setting.Blending{
		Knockout: setting.Deep, ClippedApart: true, MaskHidesEffects: true, VectorHidesEffects: true, Spared: [3]bool{true},
		Conditions: []setting.Condition{{Channel: 1, Own: setting.Band{1, 2, 3, 4}, Below: setting.Band{5, 6, 7, 8}}},
	}
	want := &scene.Scene{
		Size: image.Pt(2, 1), Depth: pixel.Depth8, Layers: []*scene.Layer{set, base}, Selection: mask, Selected: []int{3},
		Channels: []scene.Channel{{Name: "sky", Pixels: scene.Placed{Raster: mask.Raster, At: image.Pt(1, 0)}, ID: 7, Display: "\x01"}},
		Kept:     scene.Kept{Resources: kept, Blocks: kept, MaskTint: kept},
	}
	sameRaster := cmp.Comparer(func(a, b *scene.Raster) bool { return a == b })
	if diff := cmp.Diff(want, j.Steps[1].Scene, sameRaster, cmpopts.IgnoreFields(scene.Blob{}, "Load")); diff != "" {
		t.Error(diff)
	}
	if record, err := base.Record.Bytes(); string(record) != "kept" || !base.Background || !j.Scene().Gray || j.Scene().Stored != base.Pixels {
		t.Errorf("the first step has %+v (%v)", base, err)
	}
	for placed, alpha := range map[scene.Placed]float32{base.Pixels: 128.0 / 255, mask: 1} {
		m, err := placed.Image(t.Context())
		check(t, err)
		if diff := cmp.Diff(pixel.Color{R: 0.2, G: 0.2, B: 0.2, A: alpha}, m.At(0, 0), cmpopts.EquateApprox(0, 1e-6)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestBlobsAreStoredOnceAndClearedAway(t *testing.T) {
	d := create(t)
	count := func() int {
		blobs, err := filepath.Glob(d.store.path(d.handle, "*"+blobSuffix))
		check(t, err)
		return len(blobs)
	}
	add := func(record string, seed int) {
		s := dabbed(t, d.Scene(), seed)
		s.Layers[0].Record = scene.NewBlob([]byte(record))
		check(t, d.AddStep("edit", s, 1, Limits{Steps: 1, Bytes: roomy.Bytes}))
	}
	for i, step := range []struct {
		record string
		want   int
	}{{"first", 1}, {"first", 1}, {"second", 2}, {"second", 1}} {
		if add(step.record, i+1); count() != step.want {
			t.Errorf("after step %d there are %d blobs", i+1, count())
		}
	}
	record := d.reloaded(t).Scene().Layers[0].Record
	check(t, os.WriteFile(d.store.path(d.handle, record.Sum+blobSuffix), []byte("other"), privateFile))
	if _, err := record.Bytes(); fault.CodeOf(err) != fault.JournalDamaged {
		t.Errorf("an altered blob: %v", err)
	}
}
