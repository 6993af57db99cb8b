package scene

import (
	"reflect"
	"testing"

	"github.com/easel/easel/internal/host"
)

func numbered(number int, children ...*Layer) *Layer {
	return &Layer{Number: number, Children: children}
}

func TestADraftSharesWhatItDoesNotChange(t *testing.T) {
	tree := func() []*Layer {
		return []*Layer{numbered(1, numbered(2), numbered(3, numbered(4))), numbered(5, numbered(6)), numbered(7)}
	}
	original := tree()
	d := NewDraft(original)
	d.Remove(3)
	d.Insert(numbered(8, numbered(9)), host.Above, 2)
	d.Insert(numbered(10), host.Bottom, 8)
	d.Insert(numbered(11), host.Below, 5)
	d.Insert(numbered(12), host.Top, 0)
	d.Replace(numbered(7, numbered(13)))

	got := d.Layers()
	want := []*Layer{
		numbered(12), numbered(1, numbered(8, numbered(9), numbered(10)), numbered(2)),
		numbered(5, numbered(6)), numbered(11), numbered(7, numbered(13)),
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatal("the draft holds another tree")
	}
	if got[2] != original[1] || got[1].Children[1] != original[0].Children[0] {
		t.Error("a layer that did not change was copied, so the journal would store it again")
	}
	if !reflect.DeepEqual(original, tree()) {
		t.Error("the original changed")
	}
	if d.Has(4) || d.Has(0) || !d.Has(13) {
		t.Error("Has does not follow the contents of what was removed and added")
	}
}
