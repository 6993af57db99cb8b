package toonz_test

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"strings"
	"testing"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/toonz/program/programtest"
	"github.com/easel/easel/internal/toonz/scene"
	"github.com/easel/easel/internal/toonz/tnz"
)

var pureRed, pureGreen, pureBlue = color.NRGBA{255, 0, 0, 255}, color.NRGBA{0, 255, 0, 255}, color.NRGBA{0, 0, 255, 255}

// composed reads a scene back, once it has validated clean.
func (r rig) composed(name string) *scene.Scene {
	r.t.Helper()
	r.expect(r.Call("toonz_validate", fmt.Sprintf(`{"path":%q}`, name)), `{"healthy":true,"problems":[],"missing":[]}`)
	doc, err := tnz.Parse(r.read(name), 64)
	r.must(err)
	s, err := scene.Read(doc, 64)
	r.must(err)
	return s
}

// centroid returns the centre of a channel's weight.
func centroid(m *image.NRGBA, channel int) (x, y float64) {
	var total float64
	for i := 0; i < len(m.Pix); i += 4 {
		weight := float64(m.Pix[i+channel]) * float64(m.Pix[i+3])
		x, y, total = x+weight*(float64(i%m.Stride/4)+0.5), y+weight*(float64(i/m.Stride)+0.5), total+weight
	}
	return x / total, y / total
}

// farthest returns the greatest difference between two pictures as they look on black.
func farthest(a, b *image.NRGBA) (most int) {
	for i := range a.Pix {
		on := func(m *image.NRGBA) int {
			if i%4 == 3 {
				return int(m.Pix[i])
			}
			return int(m.Pix[i]) * int(m.Pix[i|3]) / 255
		}
		most = max(most, on(a)-on(b), on(b)-on(a))
	}
	return most
}

func TestComposeExposesDrawings(t *testing.T) {
	r := newRig(t, config.Toonz{})
	for _, name := range []string{"w_1", "w_2", "w_2a", "w_10", "IMG_2041"} {
		r.paint("in/"+name+".png", 8, 6, nil)
	}
	r.expect(r.Call("toonz_compose", `{"output":"s.tnz","fps":12.5,"layers":[{"path":"in/IMG_2041.png"},{"path":"in/w_.png","hold":2},
		{"path":"in/w_.png","from":3,"to":7,"loop":true,"drawings":[10,1]},{"path":"in/w_.png","from":2,"drawings":[1,2]}]}`), `{"frames":8,"width":8,"height":6}`)
	s := r.composed("s.tnz")
	for i, want := range []string{"- - - - - - - -", "1 1 2 2 2a 2a 10 10", ". . 10 1 10 1 10", ". 1 2 2 2 2 2 2"} {
		var got []string
		for _, cells := range s.Columns[i].Cells {
			for len(got) < cells.Row+cells.Count {
				if got = append(got, strings.TrimLeft(cells.Drawing.String(), "0")); len(got) <= cells.Row {
					got[len(got)-1] = "."
				}
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("column %d shows %v", i, got)
		}
	}
	if s.Output.FPS != 12.5 || s.Camera.Width != 8 {
		t.Errorf("%+v, %+v", s.Output, s.Camera)
	}
}

func TestComposeRefusals(t *testing.T) {
	r := newRig(t, config.Toonz{})
	r.scene("")
	r.paint("w.0001.png", 8, 6, nil)
	r.Put("cut.png", r.read("still.png")[:60])
	for _, c := range []struct {
		code         fault.Code
		cause, layer string
	}{
		{fault.FileNotFound, "w..png", `"path":"w.png"`}, {fault.FileDamaged, "cut.png", `"path":"cut.png"`},
		{fault.OutOfRange, "no drawing 2", `"path":"w..png","drawings":[2]`}, {fault.InvalidArgument, "one picture", `"path":"w.0001.png","loop":true`},
		{fault.InvalidArgument, "no layers", `"path":"still.png","layer":"a"`}, {fault.OutOfRange, "frame 4 to 2", `"path":"still.png","from":4,"to":2`},
		{fault.InvalidArgument, "two keys", `"path":"still.png","keys":[{"x":1},{"frame":1}]`},
		{fault.InvalidArgument, "no key follows", `"path":"still.png","keys":[{},{"frame":9,"ease":"in"}]`},
		{fault.OutOfRange, "1e+300", `"path":"still.png","keys":[{"x":1e300}]`}, {fault.OutsideWorkspace, "", `"path":"../a.png"`},
	} {
		r.refused(c.code, c.cause, "toonz_compose", `{"output":"new/n.tnz","layers":[{"path":"still.png"},{`+c.layer+`}]}`)
	}
	r.refused(fault.InvalidArgument, "layers", "toonz_compose", `{"layers":[]}`)
	r.refused(fault.FileExists, "s.tnz", "toonz_compose", `{"output":"s.tnz","layers":[{"path":"still.png"}]}`)
}

// artwork saves a PSD with the tools, and exports how it looks.
func (r rig) artwork(names ...string) {
	r.paint("patch.png", 21, 10, map[image.Rectangle]color.NRGBA{image.Rect(0, 0, 21, 10): pureRed})
	r.Call("document_create", `{"width":81,"height":60,"background":"#406080"}`)
	r.Call("adjust", `{"kind":"brightness_contrast","brightness":40}`)
	for i, name := range names {
		r.Call("layer_add", fmt.Sprintf(`{"kind":"file","path":"patch.png","name":%q}`, name))
		r.Call("layer_transform", fmt.Sprintf(`{"move":[%d,%d]}`, 13*i-35, 7*i-9))
		r.Call("layer_update", `{"opacity":70}`)
	}
	r.Call("document_save", `{"path":"art.psd"}`)
	r.Call("document_export", `{"path":"art.png"}`)
}

func TestComposeKeepsAPSDsLayersAndTheirNames(t *testing.T) {
	names := []string{`a "b" <c> & d\`, `</level>'犬_12.`, "_raster"}
	r := newRig(t, config.Toonz{})
	r.artwork(names...)
	answer := r.Call("toonz_compose", `{"output":"s.tnz","layers":[{"path":"art.psd"},{"path":"art.psd","layer":"_raster"}]}`)
	s := r.composed("s.tnz")
	if len(s.Columns) != 5 || s.Columns[1].Name != names[0] || s.Levels[2].Name != names[1] || s.Levels[3].Name == s.Levels[4].Name {
		t.Errorf("%+v", s.Columns)
	}
	if !strings.Contains(fmt.Sprint(answer.JSON["notes"]), "one column") {
		t.Errorf("the adjustment was merged in silence: %v", answer.JSON)
	}
	r.refused(fault.LayerNotFound, "_raster", "toonz_compose", `{"output":"n.tnz","layers":[{"path":"art.psd","layer":"raster"}]}`)

	t.Run("real", func(t *testing.T) {
		r := newRig(t, programtest.Real(t))
		r.artwork(names...)
		r.Call("toonz_compose", `{"output":"s.tnz","layers":[{"path":"art.psd"}]}`)
		r.Call("toonz_render", `{"path":"s.tnz","output":"x.png"}`)
		if most := farthest(r.picture("x.0001.png"), r.picture("art.png")); most > 2 {
			t.Errorf("the render is up to %d from the PSD", most)
		}
	})
}

func TestAComposedStillRendersAsItIs(t *testing.T) {
	r := newRig(t, programtest.Real(t))
	for i, size := range []image.Point{{64, 48}, {33, 21}} {
		want := r.paint("a.png", size.X, size.Y, map[image.Rectangle]color.NRGBA{image.Rect(1, 2, 2, 9): pureRed, image.Rect(9, 0, 30, 20): {10, 200, 90, 128}})
		r.Call("toonz_compose", fmt.Sprintf(`{"output":"s%d.tnz","width":64,"height":48,"layers":[{"path":"a.png","to":1},{"path":"a.png","from":2,"opacity":40}]}`, i))
		r.Call("toonz_render", fmt.Sprintf(`{"path":"s%d.tnz","output":"x%[1]d.png"}`, i))
		want = r.paint("want.png", 64, 48, map[image.Rectangle]color.NRGBA{image.Rect(1, 2, 2, 9): want.NRGBAAt(1, 2), image.Rect(9, 0, 30, 20): want.NRGBAAt(9, 0)})
		if most := farthest(r.picture(fmt.Sprintf("x%d.0001.png", i)), want); most > 1 {
			t.Errorf("%v: off by %d", size, most)
		}
		if alpha := r.picture(fmt.Sprintf("x%d.0002.png", i)).NRGBAAt(1, 2).A; alpha != 102 {
			t.Errorf("an opacity of 40 gives an alpha of %d", alpha)
		}
	}
}

func TestComposedMovesRenderAsSpecified(t *testing.T) {
	r := newRig(t, programtest.Real(t))
	r.paint("set.png", 400, 300, map[image.Rectangle]color.NRGBA{image.Rect(156, 116, 164, 124): pureRed, image.Rect(196, 146, 204, 154): pureGreen})
	r.paint("prop.png", 40, 20, map[image.Rectangle]color.NRGBA{image.Rect(30, 2, 38, 10): pureBlue})
	type pose struct{ x, y, scale, turn float64 }
	// place maps a point that is given relative to a pose's own.
	place := func(p pose, x, y float64) (float64, float64) {
		sin, cos := math.Sincos(p.turn * math.Pi / 180)
		return p.x + p.scale*(x*cos-y*sin), p.y + p.scale*(x*sin+y*cos)
	}
	worst := 0.0
	for ease, quarter := range map[string][3]float64{
		"linear": {0.25, 0.5, 0.75}, "in": {1.0 / 16, 0.25, 9.0 / 16}, "out": {7.0 / 16, 0.75, 15.0 / 16}, "in_out": {0.125, 0.5, 0.875}, "hold": {0, 0, 0},
	} {
		r.Call("toonz_compose", fmt.Sprintf(`{"output":"%s.tnz","width":320,"height":240,"frames":7,
			"camera":[{"frame":2,"ease":%[1]q},{"frame":6,"x":190,"y":140,"zoom":2,"rotate":30}],
			"layers":[{"path":"set.png"},{"path":"prop.png","keys":[{"frame":2,"x":120,"y":160,"ease":%[1]q},{"frame":6,"x":210,"scale":1.5,"rotate":90}]}]}`, ease))
		r.Call("toonz_render", fmt.Sprintf(`{"path":"%s.tnz","output":"%[1]s.png"}`, ease))
		for i, part := range []float64{0, 0, quarter[0], quarter[1], quarter[2], 1, 1} {
			propX, propY := place(pose{120 + 90*part, 160, 1 + 0.5*part, 90 * part}, 34-20, 6-10)
			m := r.picture(fmt.Sprintf("%s.%04d.png", ease, i+1))
			for channel, at := range [][2]float64{{160, 120}, {200, 150}, {propX, propY}} {
				// It is the width of the view that changes evenly.
				wantX, wantY := place(pose{160, 120, 1 / (1 - part/2), -30 * part}, at[0]-(160+30*part), at[1]-(120+20*part))
				x, y := centroid(m, channel)
				miss := math.Hypot(x-wantX, y-wantY)
				if worst = max(worst, miss); !(miss < 0.25) {
					t.Errorf("%s, frame %d: marker %d is at %.2f, %.2f, not %.2f, %.2f", ease, i+1, channel, x, y, wantX, wantY)
				}
			}
		}
	}
	t.Logf("the worst marker is %.3f px off", worst)
}
