package canvas_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel/blend"
)

// templates are calls in which <a|b> is a choice, and # and a letter a random value.
var templates = []string{
	`layer_add {"kind":"file","path":"<opaque|veiled|gray>.png","x":#x,"y":#x<||,#p>}`,
	`layer_add {"kind":"file","path":"<opaque|veiled|absent>.png"}`,
	`layer_add {"kind":"<pixel|stamp|group>"<|,#p>}`,
	`layer_add {"color":"<red|#40404080|transparent>"<|,#p>}`,
	`layer_add {"kind":"group","layers":[#l<|,#l>]<||,#p>}`,
	`layer_duplicate {<|"layer":#l|"layers":[#l,#l]>}`,
	`layer_delete {<|"layer":#l|"layers":[#l,#l]>}`,
	`layer_merge {<|"layer":#l|"layers":[#l,#l]|"kind":"down"|"kind":"visible">}`,
	`layer_update {"layers":[#l<|,#l>],#p<||,"clipped":true>}`,
	`layer_update {"layer":#l,<"opacity":#n|"opacity":0|"visible":false|"visible":true|"selected":true,"extend":true|"selected":false>}`,
	`layer_update {"layer":#l,"blend":#b}`,
	`layer_update {<|"layer":#l,>"clipped":<true|true|false>}`,
	`layer_transform {<|"layer":#l,><"move":[#x,#x]|"scale":0.6|"scale":0.001|"rotate":#x|"rotate":90|"flip":"vertical"|"width":#n,"height":#n|"align":"center">}`,
	`adjust {<|"layer":#l,>"kind":<"desaturate"|"curves","points":[[0,#n],[255,200]]|"levels","gamma":1.3,"channel":"red"|"hue_saturation","hue":#x|"brightness_contrast","contrast":#x>}`,
	`adjust {<|"layer":#l,>"kind":<"invert"|"threshold"|"posterize"|"exposure","exposure":1|"vibrance","vibrance":#x|"color_balance","midtones":[#x,0,#x]|"gradient_map","colors":["navy","gold"]>}`,
	`filter {<|"layer":#l,>"kind":"<high_pass|sharpen|minimum|maximum>","radius":<1|4|0.5>}`,
	`filter {<|"layer":#l,>"kind":"gaussian_blur","radius":<0.1|1.5|4|0>}`,
	`text {<||"layer":#l,>"text":"<Hi|a\nb>","size":<1|20>,"x":#x,"color":"<black|teal>"}`,
	`select {"shape":"<all|none|invert|layer_alpha>"}`,
	`select {"shape":"<rectangle|ellipse>","x":#x,"y":#x,"width":#n,"height":#n,"feather":<0|2>,"mode":"<replace|add|subtract|intersect>"}`,
	`mask {"layer":#l,"action":<"create"|"create"|"create","from":"black"|"enable"|"disable">}`,
	`mask {"layer":#l,"action":<"invert"|"apply"|"delete"|"gradient"|"gradient","mode":"replace","end":[#x,#x]|"dab","x":#x,"y":#x,"radius":#n,"mode":"hide">}`,
	`select {"shape":<"polygon","points":[[#x,#x],[#n,#x],[#x,#n]]|"color_range","tones":"midtones"|"contiguous","x":#n|"load","name":"a"|"save","name":"a"|"forget","name":"a">}`,
	`select {"shape":"<feather|expand|contract|smooth>","radius":2}`,
	`paint {<|"layer":#l,>"kind":<"fill","color":"#40404080"|"gradient","colors":["red","transparent"]|"dab","color":"teal","x":#x,"y":#x,"radius":#n>}`,
	`paint {<|"layer":#l,>"kind":"<dodge|burn|heal>","x":#x,"y":#x,"radius":5}`,
	`measure {<|"layer":#l,>"kind":<"statistics"|"tilt"|"pixel","x":#n,"y":#x>}`,
	`preview {"before":<1|3>,"grid":true,"max_size":64}`,
	`document_crop {"x":#x,"y":#x,"width":#s,"height":#s,"trim":<true|false>}`,
	`document_resize {"width":#s<|,"height":#s>}`,
	`document_rotate {<"degrees":90|"degrees":#x|"flip":"horizontal">}`,
	`history {"action":<"undo"|"redo"|"checkpoint"|"restore","name":"checkpoint 1">}`,
	`preview {<"layer":#l|"layer":#l,"mask":true|"selection":true|"region":[#x,#x,#n,#n]>,"max_size":16}`,
}

// walk makes random calls on one document.
type walk struct {
	*testing.T
	easel  *apptest.Easel
	random *rand.Rand
	layers []host.LayerID
}

func (w *walk) call() (tool, args string) {
	text := templates[w.random.IntN(len(templates))]
	for strings.Contains(text, "<") {
		before, rest, _ := strings.Cut(text, "<")
		list, after, _ := strings.Cut(rest, ">")
		choices := strings.Split(list, "|")
		text = before + choices[w.random.IntN(len(choices))] + after
	}
	for _, value := range []struct {
		mark string
		make func() string
	}{
		{"#p", func() string {
			return []string{`"above":#l`, `"below":#l`, `"parent":#l`, `"position":"up"`, `"position":"down"`, `"parent":"root","position":1`}[w.random.IntN(6)]
		}},
		{"#l", func() string { return `"` + string(w.layers[w.random.IntN(len(w.layers))]) + `"` }},
		{"#b", func() string { return `"` + string(blend.Modes[w.random.IntN(len(blend.Modes))]) + `"` }},
		{"#x", func() string { return fmt.Sprint(w.random.IntN(70) - 25) }},
		{"#n", func() string { return fmt.Sprint(w.random.IntN(105)) }},
		{"#s", func() string { return fmt.Sprint(1 + w.random.IntN(120)) }},
	} {
		for strings.Contains(text, value.mark) {
			text = strings.Replace(text, value.mark, value.make(), 1)
		}
	}
	tool, args, _ = strings.Cut(text, " ")
	return tool, args
}

// snapshot is a document as a client sees it.
type snapshot struct{ info, png string }

func look(t *testing.T, easel *apptest.Easel) snapshot {
	t.Helper()
	info, err := json.Marshal(easel.Call("document_info", `{"limit":10000}`).JSON)
	if err != nil {
		t.Fatal(err)
	}
	return snapshot{string(info), export(t, easel, "")}
}

func export(t *testing.T, easel *apptest.Easel, more string) string {
	t.Helper()
	path := easel.Call("document_export", `{"format":"png"`+more+`}`).JSON["path"].(string)
	encoded, err := os.ReadFile(path)
	if err != nil || os.Remove(path) != nil {
		t.Fatal("cannot take the export: ", err)
	}
	return string(encoded)
}

// difference is in tones of 255. With onWhite, it is that of the pictures laid on white.
func difference(t *testing.T, first, second string, onWhite bool) (worst, mean float64) {
	t.Helper()
	a, errA := png.Decode(strings.NewReader(first))
	b, errB := png.Decode(strings.NewReader(second))
	if errA != nil || errB != nil || a.Bounds() != b.Bounds() {
		t.Fatal("the pictures cannot be compared: ", errA, errB)
	}
	samples := func(m image.Image, i int) [4]uint32 {
		r, g, b, alpha := m.At(i%m.Bounds().Dx(), i/m.Bounds().Dx()).RGBA()
		if rest := 0xffff - alpha; onWhite {
			return [4]uint32{r + rest, g + rest, b + rest}
		}
		return [4]uint32{r, g, b, alpha}
	}
	count := a.Bounds().Dx() * a.Bounds().Dy()
	for i := range count {
		var d float64
		other := samples(b, i)
		for c, v := range samples(a, i) {
			d = max(d, math.Abs(float64(v)-float64(other[c]))/257)
		}
		worst, mean = max(worst, d), mean+d/float64(count)
	}
	return worst, mean
}

// putPictures writes smooth pictures, one wider than a tile.
func putPictures(t *testing.T, easel *apptest.Easel) {
	t.Helper()
	opaque, veiled, gray := image.NewNRGBA(image.Rect(0, 0, 271, 93)), image.NewNRGBA(image.Rect(0, 0, 47, 31)), image.NewGray16(image.Rect(0, 0, 83, 59))
	sine := func(angle int) uint8 { return uint8(128 + 120*math.Sin(float64(angle)/20)) }
	for i := range 271 * 93 {
		x, y := i%271, i/271
		opaque.Set(x, y, color.NRGBA{sine(x), sine(y + 30), sine(x - y), 255})
		veiled.Set(x, y, color.NRGBA{sine(2 * y), 40, sine(x), sine(3*x + y)})
		gray.Set(x, y, color.Gray{sine(x + y)})
	}
	for name, m := range map[string]image.Image{"opaque.png": opaque, "veiled.png": veiled, "gray.png": gray} {
		var encoded bytes.Buffer
		if err := png.Encode(&encoded, m); err != nil {
			t.Fatal(err)
		}
		easel.Put(name, encoded.Bytes())
	}
}

func (w *walk) step(before snapshot) snapshot {
	var info struct{ Layers []*host.Layer }
	if err := json.Unmarshal([]byte(before.info), &info); err != nil {
		w.Fatal(err)
	}
	w.layers = nil
	selected := false
	for layer := range host.Walk([]*host.Layer{{Layers: info.Layers}}) {
		if count := len(layer.Layers); count > 0 && layer.Layers[count-1].Clipped {
			w.Fatalf("a clipped layer has no base: %s", before.info)
		}
		w.layers, selected = append(w.layers, layer.ID), selected || layer.Selected
	}
	if !selected {
		w.Fatalf("no layer is selected: %s", before.info)
	}

	tool, args := w.call()
	if w.random.IntN(8) == 0 {
		second, secondArgs := w.call()
		tool, args = "batch", fmt.Sprintf(`{"steps":[{"tool":%q,"args":%s},{"tool":%q,"args":%s}]}`, tool, args, second, secondArgs)
	}
	answer, err := w.easel.Try(tool, args)
	w.Log(tool, args, err)
	after := look(w.T, w.easel)
	switch {
	case fault.CodeOf(err) == fault.Internal:
		w.Fatal("an internal error")
	case (err != nil || tool != "batch" && answer.JSON["changed"] != true) && after != before:
		w.Fatal("the document changed")
	case after != before && tool != "history":
		w.easel.Call("history", `{"action":"undo"}`)
		undone := look(w.T, w.easel)
		w.easel.Call("history", `{"action":"redo"}`)
		if undone != before || look(w.T, w.easel) != after {
			w.Fatal("undo or redo gives another document")
		}
	}
	return after
}

// checkWhole holds for any document, and leaves it as it is.
func (w *walk) checkWhole(now snapshot) {
	if look(w.T, w.easel.Another()) != now {
		w.Fatal("another process sees another document")
	}
	if _, err := w.easel.Try("layer_merge", `{"kind":"flatten"}`); err == nil {
		w.samePicture("flatten", now.png, export(w.T, w.easel, ""))
	} else if code := fault.CodeOf(err); code != fault.InvalidState && code != fault.LimitExceeded {
		w.Fatal(err)
	}
	stamp := w.easel.Call("layer_add", `{"kind":"stamp"}`).JSON["layer"]
	w.samePicture("stamp", now.png, export(w.T, w.easel, fmt.Sprintf(`,"layer":%q`, stamp)))
}

func (w *walk) samePicture(edit, before, after string) {
	if worst, _ := difference(w.T, before, after, false); worst > 1 {
		w.Fatalf("%s changes the picture by %.1f tones", edit, worst)
	}
	w.easel.Call("history", `{"action":"undo"}`)
}

func FuzzRandomCalls(f *testing.F) {
	for seed := range uint64(3) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		easel := apptest.New(t, func(s *config.Settings) { s.Limits.Megapixels = 1 })
		putPictures(t, easel)
		easel.Call("document_open", fmt.Sprintf(`{"path":"%s.png"}`, []string{"opaque", "veiled", "gray"}[seed%3]))
		w := &walk{T: t, easel: easel, random: rand.New(rand.NewPCG(seed, 0))}
		now := look(t, easel)
		for i := range 60 {
			if now = w.step(now); i%10 == 9 {
				w.checkWhole(now)
			}
		}
	})
}

func TestDraftsResembleExports(t *testing.T) {
	for seed := range uint64(25) {
		random := rand.New(rand.NewPCG(seed, 1))
		easel := apptest.New(t)
		putPictures(t, easel)
		call := func(tool, args string, values ...any) apptest.Answer {
			return easel.Call(tool, fmt.Sprintf(args, values...))
		}
		call("document_open", `{"path":"opaque.png"}`)
		call("document_resize", `{"width":%d,"height":%d}`, 300+random.IntN(100), 260+random.IntN(100))
		for range 3 {
			call("layer_add", `{"kind":"file","path":"%s.png"}`, []string{"veiled", "gray"}[random.IntN(2)])
			call("layer_transform", `{"width":150,"x":%d,"y":%d}`, random.IntN(250)-30, random.IntN(220)-30)
			call("select", `{"shape":"ellipse","x":%d,"y":%d,"width":200,"height":170}`, random.IntN(150)-50, random.IntN(150)-50)
			call("mask", `{"action":"create"}`)
		}
		call("adjust", `{"kind":"desaturate"}`)
		call("document_crop", `{"x":%d,"y":%d,"width":%d,"height":%d}`, random.IntN(40)-10, random.IntN(40)-10, 250+random.IntN(60), 220+random.IntN(60))
		draft := call("preview", `{"max_size":%d,"background":"white"}`, 30+random.IntN(90))
		full := export(t, easel, fmt.Sprintf(`,"width":%v,"height":%v`, draft.JSON["width"], draft.JSON["height"]))
		// Hard edges differ, since the draft multiplies layers and masks after it has shrunk them.
		if worst, mean := difference(t, string(draft.Images[0].Data), full, true); worst > 64 || mean > 2.5 {
			t.Errorf("seed %d: the draft differs by %.1f tones at worst, and %.2f on average", seed, worst, mean)
		}
	}
}
