package xcf_test

import (
	"bytes"
	"image"
	"slices"
	"testing"

	"github.com/easel/easel/internal/gimp/xcf"
)

// That GIMP reads what Carrier writes, and draws it right, is tested in package gimp.

func TestOperationsAreFoundWhereverTheyLie(t *testing.T) {
	file := xcf.Carrier(150, true, []xcf.Filter{xcf.NewFilter("Note: a name", "gegl:png-load"), xcf.HueSaturation("Hue", 10, 1)})
	const window = 1 << 20
	for padding := window - len(file) - 8; padding < window+8; padding += 3 {
		got, err := xcf.Operations(bytes.NewReader(append(make([]byte, padding), file...)))
		if err != nil || !slices.Equal(got, []string{"gegl:png-load"}) {
			t.Fatalf("after %d bytes: got %q, %v", padding, got, err)
		}
	}
}

func TestSize(t *testing.T) {
	file := []byte("gimp xcf v011\x00\x00\x00\x01\x02\x00\x00\x00\x03")
	if size, err := xcf.Size(bytes.NewReader(file)); err != nil || size != image.Pt(258, 3) {
		t.Errorf("got %v, %v", size, err)
	}
	if _, err := xcf.Size(bytes.NewReader(file[:len(file)-1])); err == nil {
		t.Error("a header that is cut short was accepted")
	}
}

func FuzzOperations(f *testing.F) {
	f.Add(xcf.Carrier(150, false, []xcf.Filter{xcf.NewFilter("Blur", "gegl:gaussian-blur")}))
	f.Fuzz(func(t *testing.T, before []byte) {
		got, err := xcf.Operations(bytes.NewReader(append(before, "gegl:load\x00"...)))
		if err != nil || !slices.Contains(got, "gegl:load") {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
