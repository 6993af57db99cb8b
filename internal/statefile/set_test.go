package statefile

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"
)

func TestASetForgetsOnlyItsOldestWords(t *testing.T) {
	set := Set(filepath.Join(t.TempDir(), "not made yet", "words"))
	filler := strings.Repeat("x", setBytes)
	for _, words := range [][]string{{"first", filler}, {"second"}, {"third", filler}, {"fourth"}} {
		if err := set.Add(words); err != nil {
			t.Fatal(err)
		}
	}
	got, err := set.Has([]string{"first", "second", "third", "fourth", "four"})
	if want := map[string]bool{"first": false, "second": true, "third": true, "fourth": true, "four": false}; err != nil || !maps.Equal(got, want) {
		t.Error(got, err)
	}
}
