//go:build linux

package test

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
)

// sheet is a layer that is a rectangle of one colour.
type sheet struct {
	name    string
	area    image.Rectangle
	color   [3]int
	opacity float64
	hidden  bool
}

// stack is a document of sheets, top first.
type stack struct {
	size   image.Point
	sheets []sheet
}

// at gives premultiplied red, green and blue, and alpha, from 0 to 255.
func (s stack) at(p image.Point) (samples [4]float64) {
	for _, layer := range slices.Backward(s.sheets) {
		if layer.hidden || !p.In(layer.area) {
			continue
		}
		for c, tone := range [4]int{layer.color[0], layer.color[1], layer.color[2], 255} {
			samples[c] += (float64(tone) - samples[c]) * layer.opacity / 100
		}
	}
	return samples
}

// sight is what Easel shows of a document.
type sight struct {
	Width, Height int
	Layers        []struct {
		Name    string
		Opacity float64
		Visible bool
	}
	picture *image.NRGBA
}

func (s stack) explains(seen sight) bool {
	if image.Pt(seen.Width, seen.Height) != s.size || len(seen.Layers) != len(s.sheets) || seen.picture.Rect.Size() != s.size {
		return false
	}
	for i, layer := range seen.Layers {
		if want := s.sheets[i]; layer.Name != want.name || layer.Visible == want.hidden || math.Abs(layer.Opacity-want.opacity) > 0.5 {
			return false
		}
	}
	for i := range s.size.X * s.size.Y {
		got, want := seen.picture.Pix[4*i:], s.at(image.Pt(i%s.size.X, i/s.size.X))
		for c, tone := range [4]uint8{got[0], got[1], got[2], 255} {
			// Each layer may round once.
			if math.Abs(float64(tone)*float64(got[3])/255-want[c]) > float64(1+len(s.sheets)) {
				return false
			}
		}
	}
	return true
}

// timeline is a document's history, and the present place in it.
type timeline struct {
	states []stack
	place  int
}

func (t timeline) now() stack { return t.states[t.place] }

// next chooses an edit that must succeed, and says what it leads to.
func (t timeline) next(r *rand.Rand) (tool string, args object, after timeline) {
	switch choice := r.IntN(10); {
	case choice == 0 && t.place > 0:
		return "history", object{"action": "undo"}, timeline{t.states, t.place - 1}
	case choice < 5 && t.place < len(t.states)-1:
		return "history", object{"action": "redo"}, timeline{t.states, t.place + 1}
	}
	s := stack{t.now().size, slices.Clone(t.now().sheets)}
	if tool, args = s.change(r); r.IntN(5) == 0 {
		// The new layer keeps the steps from cancelling out, which would leave nothing to undo.
		second, secondArgs := s.add(r)
		tool, args = "batch", object{"steps": []object{{"tool": tool, "args": args}, {"tool": second, "args": secondArgs}}}
	}
	return tool, args, timeline{append(slices.Clone(t.states[:t.place+1]), s), t.place + 1}
}

func (s *stack) add(r *rand.Rand) (string, object) {
	layer := sheet{name: fmt.Sprintf("Ü %x", r.Uint64()), area: image.Rectangle{Max: s.size}, color: [3]int{r.IntN(256), r.IntN(256), r.IntN(256)}, opacity: 100}
	s.sheets = slices.Insert(s.sheets, 0, layer)
	return "layer_add", object{"name": layer.name, "color": fmt.Sprintf("#%02x%02x%02x", layer.color[0], layer.color[1], layer.color[2])}
}

func (s *stack) change(r *rand.Rand) (string, object) {
	i := r.IntN(len(s.sheets))
	layer, args := &s.sheets[i], object{"layer": s.sheets[i].name}
	shift := image.Pt(oneOf(r, -5, -2, 3, 4), r.IntN(9)-4)
	choice := r.IntN(9)
	if choice == 0 && len(s.sheets) > 1 || len(s.sheets) > 6 {
		s.sheets = slices.Delete(s.sheets, i, i+1)
		return "layer_delete", args
	}
	switch choice {
	case 1, 2:
		layer.opacity = float64((int(layer.opacity) + 1 + r.IntN(100)) % 101)
		args["opacity"] = layer.opacity
	case 3:
		args["visible"], layer.hidden = layer.hidden, !layer.hidden
	case 4:
		layer.name = fmt.Sprintf(`"名" %x`, r.Uint64())
		args["name"] = layer.name
	case 5:
		layer.area, args["move"] = layer.area.Add(shift), object{"x": shift.X, "y": shift.Y}
		return "layer_transform", args
	case 6:
		for i := range s.sheets {
			s.sheets[i].area = s.sheets[i].area.Sub(shift)
		}
		s.size = image.Pt(12+r.IntN(12), 24+r.IntN(8))
		return "document_crop", object{"x": shift.X, "y": shift.Y, "width": s.size.X, "height": s.size.Y}
	case 7:
		for i, layer := range s.sheets {
			s.sheets[i].area = image.Rect(s.size.Y-layer.area.Max.Y, layer.area.Min.X, s.size.Y-layer.area.Min.Y, layer.area.Max.X)
		}
		s.size = image.Pt(s.size.Y, s.size.X)
		return "document_rotate", object{"degrees": 90}
	default:
		return s.add(r)
	}
	return "layer_update", args
}
