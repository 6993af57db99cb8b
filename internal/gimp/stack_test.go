package gimp

import "testing"

func TestALayerThatIsNoLongerClippedBlendsAsBefore(t *testing.T) {
	plain := newNode("top", false)
	for name, below := range map[string][]*node{"with a base": {newNode("base", false)}, "with none": nil} {
		top := new(*plain)
		top.clipped = true
		layers := fold(unfold(append([]*node{top}, below...)))
		layers[0].clipped = false
		if got := unfold(layers)[0].Blend; got != plain.Blend {
			t.Errorf("%s: it blends as %+v, not %+v", name, got, plain.Blend)
		}
	}
}
