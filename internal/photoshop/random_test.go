package photoshop_test

import (
	"bytes"
	"fmt"
	"image/png"
	"math/rand/v2"
	"testing"

	"github.com/easel/easel/internal/fault"
)

// randomEdit names layers l0 to l(count-1), whether or not they still exist, and calls what it makes l(count).
func randomEdit(r *rand.Rand, count int) (tool, args string) {
	layer := func() string { return fmt.Sprintf(`"l%d"`, count-1-r.IntN(min(count, 6))) }
	name, color := fmt.Sprintf(`"name":"l%d"`, count), fmt.Sprintf(`"color":"#%06x"`, r.IntN(1<<24))
	place := []string{`"above":`, `"below":`, `"parent":`}[r.IntN(3)] + layer()
	edits := [][2]string{
		{"paint", fmt.Sprintf(`"kind":"fill","opacity":60,%s,%s`, color, name)},
		{"layer_add", color + "," + name + "," + place},
		{"layer_add", `"kind":"group",` + name + `,"layers":[` + layer() + "]"},
		{"adjust", `"kind":"invert",` + name + `,"layer":` + layer()},
		{"layer_duplicate", name + `,"layer":` + layer()},
		{"layer_merge", name + `,"layer":` + layer()},
		{"layer_delete", `"layer":` + layer()},
		{"layer_update", `"layer":` + layer() + "," + place},
		{"layer_update", `"layer":` + layer() + `,"position":"bottom"`},
		{"layer_update", fmt.Sprintf(`"layer":%s,"clipped":%t`, layer(), r.IntN(3) > 0)},
		{"layer_update", fmt.Sprintf(`"layer":%s,"visible":%t,"opacity":80`, layer(), r.IntN(3) > 0)},
		{"layer_transform", `"layer":` + layer() + `,"move":{"x":2,"y":-1}`},
		{"mask", `"action":"create","layer":` + layer()},
		{"mask", `"action":"invert","layer":` + layer()},
		{"paint", `"kind":"fill","opacity":40,` + color + `,"layer":` + layer()},
		{"select", fmt.Sprintf(`"shape":"rectangle","x":%d,"y":%d,"width":6,"height":6`, r.IntN(6), r.IntN(6))},
		{"document_rotate", `"flip":"horizontal"`},
	}
	edit := edits[r.IntN(len(edits))]
	return edit[0], edit[1]
}

// sketch is a tree of layers without what may differ between hosts.
func sketch(layers any) (all []any) {
	list, _ := layers.([]any)
	for _, item := range list {
		l := item.(map[string]any)
		all = append(all, l["name"], l["kind"], l["visible"], l["opacity"], l["blend"], l["clipped"], l["mask"], sketch(l["layers"]))
	}
	return all
}

func TestRandomEditsMatchTheCanvas(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	for seed := range uint64(2) {
		var documents [2]any
		for i, host := range []string{"canvas", "photoshop"} {
			documents[i] = s.Call("document_create", `{"width":12,"height":12,"depth":16,"host":"`+host+`"}`).JSON["document"]
			s.Call("layer_add", fmt.Sprintf(`{"document":%q,"name":"l0","color":"#33669980"}`, documents[i]))
		}
		r, count, done := rand.New(rand.NewPCG(seed, 0)), 1, ""
		for range 40 {
			tool, args := randomEdit(r, count)
			done += "\n" + tool + " " + args
			var outcomes [2]string
			var pictures [2][]byte
			for i, document := range documents {
				on := fmt.Sprintf(`{"document":%q`, document)
				answer, err := s.Try(tool, on+","+args+"}")
				if answer.JSON["name"] == fmt.Sprint("l", count) && i == 1 {
					count++
				}
				if outcomes[i] = string(fault.CodeOf(err)); err == nil {
					info := s.Call("document_info", on+"}").JSON
					outcomes[i], pictures[i] = fmt.Sprint(sketch(info["layers"]), info["selection"]), s.Call("preview", on+"}").Images[0].Data
				}
			}
			if outcomes[0] != outcomes[1] || pictures[0] != nil && furthestApart(t, pictures) > 2 {
				t.Errorf("seed %d: the hosts differ after%s\n%s\n%s", seed, done, outcomes[0], outcomes[1])
				return
			}
		}
		if count < 4 {
			t.Errorf("seed %d made only %d layers, which proves little", seed, count)
		}
	}
}

// furthestApart is in tones of 255.
func furthestApart(t *testing.T, pictures [2][]byte) (most int) {
	a, err := png.Decode(bytes.NewReader(pictures[0]))
	must(t, err)
	b, err := png.Decode(bytes.NewReader(pictures[1]))
	must(t, err)
	for i := range a.Bounds().Dx() * a.Bounds().Dy() {
		x, y := i%a.Bounds().Dx(), i/a.Bounds().Dx()
		r0, g0, b0, _ := a.At(x, y).RGBA()
		r1, g1, b1, _ := b.At(x, y).RGBA()
		for _, d := range []int{int(r0) - int(r1), int(g0) - int(g1), int(b0) - int(b1)} {
			most = max(most, d/257, -d/257)
		}
	}
	return most
}
