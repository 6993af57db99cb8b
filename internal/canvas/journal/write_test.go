package journal

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestPartsAreWrittenInOrderWhereverThePiecesEnd(t *testing.T) {
	path, random := filepath.Join(t.TempDir(), "parts"), rand.NewChaCha8([32]byte{})
	for _, sizes := range [][]int{{3, 2*pieceBytes + 5, 0, 7}, {pieceBytes, 0, pieceBytes}, {pieceBytes - 1, 1, 1}, {0, 1}, {0}} {
		var parts [][]byte
		for i, size := range sizes {
			parts = append(parts, make([]byte, size))
			_, _ = random.Read(parts[i])
		}
		check(t, writeParts(path, parts))
		if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, slices.Concat(parts...)) {
			t.Errorf("parts of %v bytes give %d that differ: %v", sizes, len(got), err)
		}
	}
}
