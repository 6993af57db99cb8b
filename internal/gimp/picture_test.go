package gimp_test

import (
	"bytes"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/gimptest"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/pixel/pixeltest"
	"github.com/easel/easel/internal/testenv"
)

func putPhoto(t testing.TB, easel *apptest.Easel) {
	photo, err := os.ReadFile(testenv.Corpus(t, "photos/tulips.jpg"))
	must(t, err)
	easel.Put("photo.jpg", photo)
}

// twins are one picture on the canvas and in GIMP.
type twins [2]document

func openTwins(t testing.TB, easel *apptest.Easel, path string) twins {
	return twins{start(t, easel, "document_open", `"path":%q`, path), start(t, easel, "document_open", `"path":%q,"host":"gimp"`, path)}
}

func (pair twins) call(tool, format string, values ...any) {
	pair[0].Helper()
	for _, d := range pair {
		d.call(tool, format, values...)
	}
}

func (pair twins) close() { pair.call("document_close", `"discard":true`) }

func TestPhotoJobGivesTheCanvassPicture(t *testing.T) {
	overBothChannels(t, func(t *testing.T, g *gimptest.GIMP) {
		easel := apptest.New(t, g.Configure)
		putPhoto(t, easel)
		pair := openTwins(t, easel, "photo.jpg")
		defer pair.close()
		pair.call("document_crop", `"aspect":"16:9"`)
		pair.call("document_resize", `"width":1280`)
		plain := pair[0].picture()
		pair.call("layer_duplicate", `"name":"Muted"`)
		pair.call("adjust", `"kind":"desaturate","layer":"Muted"`)
		pair.call("layer_update", `"layer":"Muted","opacity":40`)
		pair.call("adjust", `"kind":"curves","points":[[0,0],[64,50],[192,210],[255,255]]`)
		pair.call("select", `"shape":"ellipse","x":240,"y":90,"width":800,"height":540,"feather":40`)
		pair.call("select", `"shape":"invert"`)
		pair.call("mask", `"action":"create","layer":"Muted"`)
		pair.call("select", `"shape":"none"`)
		pair.call("text", `"text":"Tulips in May","font":"DejaVu Sans","size":56,"color":"white","x":640,"y":620,"align":"center"`)

		want, got := pair[0].picture(), pair[1].picture()
		keep(t, "job-canvas", want)
		keep(t, "job-gimp", got)
		above := func(m *image.NRGBA) *image.NRGBA { return m.SubImage(image.Rect(0, 0, 1280, 610)).(*image.NRGBA) }
		worst, mean := difference(above(got), above(want))
		t.Logf("above the caption, GIMP's picture differs from the canvas's by %.0f at most and by %.3f on average", worst, mean)
		if _, effect := difference(above(plain), above(want)); worst > 2 || mean > 0.2 || effect < 3 {
			t.Errorf("the difference is %.1f at most and %.2f on average, and the edits' own is %.2f", worst, mean, effect)
		}
		top := pair[1].info().Layers
		if caption := top[0]; caption.Kind != host.TextLayer || !caption.Bounds.Rectangle().In(image.Rect(430, 615, 850, 695)) {
			t.Errorf("the caption is a %s at %v", caption.Kind, caption.Bounds)
		}
		if curves := top[1]; !*curves.Editable || curves.Filters[0].Operation != "gimp:curves" {
			t.Errorf("the curves are not live: %+v", curves)
		}
	})
}

func TestClippingBlendModes(t *testing.T) {
	easel := apptest.New(t, gimptest.Plugin(t).Configure)
	easel.Put("back.png", pattern(t, 64, 48, false))
	easel.Put("top.png", pattern(t, 50, 40, true))
	pair := openTwins(t, easel, "back.png")
	defer pair.close()
	pair.call("layer_add", `"kind":"file","path":"top.png"`)
	for _, mode := range []string{"color_burn", "color_dodge", "linear_dodge", "subtract", "divide"} {
		pair.call("layer_update", `"blend":%q,"opacity":60`, mode)
		pair[1].shows(pair[0].picture(), 2, mode)
	}
	if notes := pair[1].call("layer_update", `"blend":"linear_light"`)["notes"]; notes == nil {
		t.Error("nothing says that linear_light differs")
	}
	if refusal := pair[1].refuse(fault.Unsupported, "layer_update", `"blend":"soft_light"`); !strings.Contains(refusal.Hint, "canvas") {
		t.Errorf("the hint is %q", refusal.Hint)
	}
}

func TestFiltersStayLiveOrKeepTheirSource(t *testing.T) {
	easel := apptest.New(t, gimptest.Plugin(t).Configure)
	putPhoto(t, easel)
	pair := openTwins(t, easel, "photo.jpg")
	defer pair.close()
	pair.call("document_resize", `"width":300`)
	for _, radius := range []int{2, 12} {
		pair.call("filter", `"kind":"gaussian_blur","radius":%d`, radius)
		worst, mean := difference(pair[1].picture(), pair[0].picture())
		if t.Logf("after a blur of %d: %.0f at most, %.3f on average", radius, worst, mean); worst > 4 || mean > 0.6 {
			t.Error("that is too much")
		}
	}
	pair.call("document_resize", `"width":150`)
	if _, mean := difference(pair[1].picture(), pair[0].picture()); mean > 0.5 {
		t.Errorf("the blur did not follow the resize: %.2f", mean)
	}
	if layers := pair[1].info().Layers; len(layers) != 1 || !*layers[0].Editable || layers[0].Filters[1].Operation != "gegl:gaussian-blur" {
		t.Fatalf("the blur is not live: %+v", layers[0])
	}
	before := pair[1].picture()
	if baked := pair[1].call("filter", `"kind":"sharpen","radius":5,"amount":300`); baked["editable"] != false {
		t.Errorf("the sharpened layer is %v", baked)
	}
	pair[1].call("layer_update", `"layer":"Background (unfiltered)","visible":true,"position":"top"`)
	pair[1].shows(before, 1, "with the source on top")
}

func TestProfilesAreKeptAndObeyed(t *testing.T) {
	overBothChannels(t, func(t *testing.T, g *gimptest.GIMP) {
		easel := apptest.New(t, g.Configure)
		easel.Put("wide.png", widePicture(t))
		easel.Put("top.png", pattern(t, 30, 20, true))
		pair := openTwins(t, easel, "wide.png")
		defer pair.close()
		pair.call("layer_add", `"kind":"file","path":"top.png","x":3,"y":3`)
		pair.call("filter", `"kind":"gaussian_blur","radius":2`)
		for _, settings := range []string{`"desaturate"`, `"desaturate","method":"luminosity"`, `"levels","gamma":1.5`, `"hue_saturation","hue":40`} {
			pair.call("adjust", `"kind":%s`, settings)
			pair[1].shows(pair[0].picture(), 3, settings)
			pair.call("history", `"action":"undo"`)
		}
		if got, want := pair[1].info().Profile, pair[0].info().Profile; got != want || want == "" {
			t.Errorf("the profile is %q, want %q", got, want)
		}
	})
}

func widePicture(t testing.TB) []byte {
	primaries := icc.SRGBPrimaries()
	primaries.Green = icc.Chromaticity{X: 0.21, Y: 0.71}
	profile, err := icc.FromPrimaries(primaries, 1.8)
	must(t, err)
	var encoded bytes.Buffer
	_, err = codec.Encode(t.Context(), &encoded, pixeltest.Photograph(t, 64, 48), codec.Options{Format: codec.PNG, Profile: profile.Bytes()})
	must(t, err)
	return encoded.Bytes()
}

// edits are calls in which L is a layer and N a small number. They leave out what the manual says is different.
var edits = []string{
	`layer_add "kind":"file","path":"veiled.png","x":N,"y":N`, `layer_add "kind":"file","path":"opaque.png","x":N,"y":-N,"below":L`,
	`layer_add "kind":"group","layers":[L]`, `layer_add "kind":"stamp"`, `layer_duplicate "layer":L`, `layer_delete "layer":L`,
	`layer_update "layer":L,"opacity":5N`, `layer_update "layer":L,"visible":false`, `layer_update "layer":L,"visible":true`,
	`layer_update "layer":L,"blend":"multiply"`, `layer_update "layer":L,"blend":"normal"`, `layer_update "layer":L,"above":L`,
	`layer_update "layer":L,"parent":L`, `layer_update "layer":L,"position":"down"`,
	`layer_update "layer":L,"clipped":true`, `layer_update "layer":L,"clipped":false`, `layer_merge "layer":L`,
	`layer_transform "layer":L,"move":[N,-N]`, `adjust "kind":"levels","gamma":1.N`, `adjust "kind":"desaturate","layer":L`,
	`adjust "kind":"hue_saturation","hue":N0,"layer":L`, `select "shape":"ellipse","x":N,"y":N,"width":30,"height":20,"feather":2`,
	`select "shape":"none"`, `mask "action":"create","layer":L`, `mask "action":"disable","layer":L`, `mask "action":"invert","layer":L`,
	`document_crop "x":N,"y":-N`, `document_rotate "degrees":90`, `document_rotate "flip":"vertical"`,
	`adjust "kind":"vibrance","saturation":-N0`, `adjust "kind":"vibrance","saturation":N,"layer":L`, `history "action":"undo"`, `history "action":"redo"`,
}

func TestRandomEditsAgreeWithTheCanvasAndUndo(t *testing.T) {
	for _, seed := range []uint64{4, 6} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			easel := apptest.New(t, gimptest.Plugin(t).Configure)
			easel.Put("opaque.png", pattern(t, 64, 48, false))
			easel.Put("veiled.png", pattern(t, 40, 30, true))
			pair := openTwins(t, easel, "opaque.png")
			defer pair.close()
			pair.wander(rand.New(rand.NewPCG(seed, 1)), 40)
		})
	}
}

func (pair twins) wander(random *rand.Rand, calls int) {
	canvas, gimp := pair[0], pair[1]
	seen := map[float64]*image.NRGBA{0: gimp.picture()}
	for range calls {
		tool, args, _ := strings.Cut(edits[random.IntN(len(edits))], " ")
		for names := canvas.names(); strings.ContainsAny(args, "LN"); {
			args = strings.Replace(args, "L", fmt.Sprintf("%q", strings.ToLower(names[random.IntN(len(names))])), 1)
			args = strings.Replace(args, "N", fmt.Sprint(1+random.IntN(9)), 1)
		}
		canvas.Log(tool, args)
		_, got := gimp.easel.Try(tool, gimp.arguments("%s", args))
		if fault.CodeOf(got) != fault.Unsupported {
			if _, want := canvas.easel.Try(tool, canvas.arguments("%s", args)); fault.CodeOf(got) != fault.CodeOf(want) {
				canvas.Fatalf("GIMP answers %v, and the canvas %v", got, want)
			}
		}
		if got, want := gimp.names(), canvas.names(); !slices.Equal(got, want) {
			canvas.Fatalf("the layers are %q, want %q", got, want)
		}
		// Each baked adjustment and stamp rounds to 8 bits, and a later gamma magnifies that.
		gimp.shows(canvas.picture(), 8, "after that")
		seen[gimp.call("history", "")["undo_count"].(float64)] = gimp.picture()
	}
	for steps := gimp.call("history", "")["undo_count"].(float64); steps > 0; steps-- {
		gimp.call("history", `"action":"undo"`)
		gimp.shows(seen[steps-1], 0, fmt.Sprint("with ", steps-1, " steps left"))
	}
}
