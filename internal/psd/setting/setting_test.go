package setting

import (
	"bytes"
	"image"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/effect"
	"github.com/easel/easel/internal/pixel/gradient"
	"github.com/easel/easel/internal/pixel/tone"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/psd/descriptor"
	"github.com/easel/easel/internal/testenv"
)

var (
	near = cmpopts.EquateApprox(0, 1e-4)
	rgb  = NewReader(false, nil, nil)
	ramp = gradient.Gradient{
		Colors:     []gradient.ColorStop{{Midpoint: 0.5, Color: [3]float32{1, 0, 0.2}}, {At: 0.75, Midpoint: 0.3, Color: [3]float32{0, 0.4, 1}}},
		Smoothness: 50, Method: gradient.Perceptual, Reverse: true,
	}
	someAdjustments = []tone.Adjustment{
		{Kind: tone.Curves, Curves: map[tone.Channel][]tone.Point{tone.Composite: {{0, 9}, {90, 140}, {255, 255}}, tone.Blue: {{4, 0}, {255, 200}}}},
		{Kind: tone.Levels, Levels: map[tone.Channel]tone.Range{tone.Green: {InputBlack: 5, InputWhite: 240, Gamma: 1.25, OutputBlack: 3, OutputWhite: 250}}},
		{Kind: tone.BrightnessContrast, Brightness: -120, Contrast: 30},
		{Kind: tone.BrightnessContrast, Brightness: 20, Contrast: -70, Legacy: true},
		{Kind: tone.Exposure, Exposure: -1.3, Offset: 0.01, Gamma: 0.9},
		{Kind: tone.HueSaturation, Hue: -30, Saturation: 9, Lightness: -4, Bands: map[tone.Family]tone.Band{tone.Blues: {Edges: [4]float64{190, 220, 250, 280}, Hue: 8}}},
		{Kind: tone.HueSaturation, Hue: -150, Saturation: 40, Colorize: true},
		{Kind: tone.Vibrance, Vibrance: 40, Saturation: -5},
		{Kind: tone.ColorBalance, Shadows: tone.Balance{1, -2, 3}, Highlights: tone.Balance{-9, 0, 7}, PreserveLuminosity: true},
		{Kind: tone.Invert},
		{Kind: tone.Threshold, Threshold: 77},
		{Kind: tone.Posterize, Steps: 5},
		{Kind: tone.GradientMap, Gradient: ramp},
		{Kind: tone.ChannelMixer, Mixes: map[tone.Channel]tone.Mix{tone.Composite: {40, 40, 20, -3}}},
		{Kind: tone.SelectiveColor, Inks: map[tone.Family]tone.Inks{tone.Blacks: {1, 2, 3, -4}}, Absolute: true},
		{Kind: tone.PhotoFilter, Lab: [3]float64{67.06, -32, 120}, Density: 25},
	}
)

func someStyle() *effect.Style {
	stops := ramp
	stops.Opacities = opacities(stops)
	stops.Opacities[0].Midpoint, stops.Opacities[1].Midpoint = 0.5, 0.5
	return &effect.Style{InteriorAsGroup: true, Effects: []effect.Effect{
		{Kind: effect.DropShadow, Blend: blend.LinearBurn, Opacity: 35, Angle: -20, Distance: 7, Size: 5, Spread: 10, ShowsThrough: true},
		{Kind: effect.OuterGlow, Blend: blend.Screen, Opacity: 75, Size: 9, Range: 40, Contour: []tone.Point{{0, 0}, {100, 200}, {255, 255}}},
		{Kind: effect.ColorOverlay, Blend: blend.Hue, Opacity: 100, Color: [3]float32{0.2, 0.4, 0.6}},
		{Kind: effect.GradientOverlay, Blend: blend.Normal, Opacity: 50, Gradient: &gradient.Fill{Gradient: stops, Style: gradient.Radial, Scale: 80}, Unaligned: true},
		{Kind: effect.Stroke, Blend: blend.Normal, Opacity: 100, Size: 3, Position: effect.Inside},
		{Kind: effect.Stroke, Blend: blend.Normal, Opacity: 100, Size: 6, Position: effect.Outside, Overprint: true},
	}}
}

func TestAdjustmentsReadBack(t *testing.T) {
	for _, want := range someAdjustments {
		got, gaps := rgb.Adjustment(WithAdjustment(WithAdjustment(nil, someAdjustments[2], false), want, false))
		if diff := cmp.Diff(&want, got, near); diff != "" {
			t.Errorf("%s %v:\n%s", want.Kind, gaps, diff)
		}
	}
}

func TestStylesReadBack(t *testing.T) {
	got, gaps := rgb.Style(WithStyle(nil, nil, someStyle()))
	if diff := cmp.Diff(someStyle(), got, near); diff != "" || len(gaps) > 0 {
		t.Errorf("%v:\n%s", gaps, diff)
	}
}

func TestAChangedStyleKeepsWhatEaselDoesNotModel(t *testing.T) {
	noisy := descriptor.New("DrSh", "enab", true, "Md  ", choice("BlnM", "Mltp"), "Clr ", describeColor([3]float32{}), "Nose", percent(40))
	off := descriptor.New("FrFX", "enab", false, "Sz  ", pixels(9))
	blocks := described{"lfx2", make([]byte, 4), descriptor.New("null", "DrSh", noisy, "FrFX", off, "ChFX", descriptor.New("ChFX", "enab", true))}.into(nil)
	old, _ := rgb.Style(blocks)
	changed := &effect.Style{Effects: append(slices.Clone(old.Effects), someStyle().Effects[2])}
	d := describe(WithStyle(blocks, old, changed), styleKeys...)
	if !cmp.Equal(d.Object.Object("DrSh"), noisy) || !cmp.Equal(d.Object.Object("FrFX"), off) || d.Get("ChFX") == nil || d.Get("SoFi") == nil {
		t.Errorf("the style became %+v", d.Items)
	}
}

func TestWholePercentsSurvive(t *testing.T) {
	for i := range 256 {
		if Byte(Percent(uint8(i))) != uint8(i) || i <= 100 && Percent(Byte(float64(i))) != float64(i) {
			t.Errorf("%d does not", i)
		}
	}
}

func TestGuidesFollowAQuarterTurn(t *testing.T) {
	head := make([]byte, 16)
	resources := psd.Resources{}.With(psd.Guides, append(head, 0, 0, 0, 3*32, 0, 0, 0, 0, 2*32, 1))
	got, _ := Move{pixel.Rotation(90).Then(pixel.Translation(6, 0)), image.Pt(10, 6), image.Pt(6, 10)}.Resources(resources)
	// The upright guide at x = 3 now lies at y = 3, and the level one at y = 2 stands at x = 4.
	if want := slices.Concat(head, []byte{0, 0, 0, 3 * 32, 1, 0, 0, 0, 4 * 32, 0}); !bytes.Equal(got.Data(psd.Guides), want) {
		t.Errorf("got %v", got.Data(psd.Guides))
	}
}

// corpusLayers yields the layers of Photoshop's own files.
func corpusLayers(t *testing.T, visit func(path string, r *Reader, blocks psd.Blocks)) {
	corpus := os.DirFS(testenv.Corpus(t, "psd"))
	paths, _ := fs.Glob(corpus, "*/*.psd")
	for _, path := range append(paths, "fill_adjustments.psd", "layer_effects.psd", "placedLayer.psd") {
		data, _ := fs.ReadFile(corpus, path)
		f, err := psd.Open(bytes.NewReader(data), int64(len(data)))
		// Illustrator wrote these blocks, and ends empty names in another way.
		if err != nil || !f.Layered() || strings.HasPrefix(path, "descriptors/") {
			continue
		}
		d, err := f.Read(t.Context(), config.DefaultLimits(), func(int64) error { return nil })
		if err != nil {
			t.Fatal(err)
		}
		r := NewReader(d.Mode == psd.Gray, d.Resources, d.Blocks)
		for _, l := range psd.Records(d.Layers) {
			visit(path, r, l.Blocks)
		}
	}
}

func TestWritingGivesPhotoshopsBytes(t *testing.T) {
	// Photoshop's other adjustments also hold what is not in use, such as the other mode's sliders or a preset's name.
	exact := []string{"curv", "expA", "blnc", "thrs", "post", "nvrt", "selc", "phfl"}
	descriptors, settings := 0, 0
	corpusLayers(t, func(path string, r *Reader, blocks psd.Blocks) {
		same := func(key string, written psd.Blocks) {
			if got, want := written.Find(key).Data, blocks.Find(key).Data; !bytes.Equal(bytes.TrimRight(got, "\x00"), bytes.TrimRight(want, "\x00")) {
				t.Errorf("%s: %s is\n%x, not\n%x", path, key, got, want)
			}
		}
		for _, key := range slices.Concat(styleKeys, fillKeys, artboardKeys, []string{"vogk", "vstk", "SoLd", "SoLE"}) {
			if d := describe(blocks, key); blocks.Has(key) {
				same(key, d.into(nil))
				descriptors++
			}
		}
		if a, _ := r.Adjustment(blocks); a != nil {
			written := WithAdjustment(nil, *a, r.gray)
			if again, _ := r.Adjustment(written); !cmp.Equal(a, again, near) {
				t.Errorf("%s: %+v became %+v", path, a, again)
			}
			if settings++; slices.Contains(exact, written[0].Key) {
				same(written[0].Key, written)
			}
		}
	})
	if descriptors < 300 || settings < 50 {
		t.Errorf("only %d descriptors and %d adjustments were tried", descriptors, settings)
	}
}

var allKeys = slices.Concat(adjustmentKeys(), styleKeys, fillKeys, pathKeys, textKeys, objectKeys, artboardKeys, shapeKeys, []string{"Patt", "fxrp", "brst"})

// survives gives any bytes to every reader, and compiles what they accept.
func survives(t *testing.T, key uint8, data []byte) {
	blocks := psd.Blocks{{Key: allKeys[int(key)%len(allKeys)], Data: data}}
	r := NewReader(len(data)%2 == 1, nil, blocks)
	if a, gaps := r.Adjustment(blocks); a != nil {
		if _, err := a.Compile(tone.Encoding{}); err != nil || gaps != nil {
			t.Fatal(err, gaps)
		}
	}
	style, _ := r.Style(blocks)
	WithStyle(blocks, style, someStyle())
	r.Paint(blocks)
	r.Artboard(blocks)
	r.Blending(&psd.Layer{Blocks: blocks, Ranges: data})
	for id := range r.patterns.stored {
		r.patterns.load(id)
	}
	VectorMaskOf(blocks, image.Pt(9, 9))
	move := Move{pixel.Scaling(2, 3), image.Pt(9, 9), image.Pt(4, 4)}
	move.Path(move.Artboard(move.Style(blocks)))
	move.Text(blocks)
	move.SmartObject(blocks)
	move.Resources(psd.Resources{{ID: psd.Guides, Data: data}, {ID: psd.WorkPath, Data: data}})
}

func someBlocks() psd.Blocks {
	blocks := WithStyle(nil, nil, someStyle())
	for _, a := range someAdjustments {
		blocks = append(blocks, WithAdjustment(nil, a, false)[0])
	}
	return blocks
}

func TestChangedBytesNeverPanic(t *testing.T) {
	random, blocks := rand.New(rand.NewPCG(3, 4)), someBlocks()
	for range 3000 {
		block := blocks[random.IntN(len(blocks))]
		data := append(slices.Clone(block.Data), 0)
		data[random.IntN(len(data))] = byte(random.Uint32())
		survives(t, uint8(max(slices.Index(allKeys, block.Key), 0)), data)
		survives(t, uint8(random.Uint32()), data[:random.IntN(len(data))])
	}
}

func FuzzBlocks(f *testing.F) {
	for _, block := range someBlocks() {
		f.Add(uint8(max(slices.Index(allKeys, block.Key), 0)), block.Data)
	}
	f.Fuzz(survives)
}
