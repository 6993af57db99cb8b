package scene

import (
	"crypto/sha256"
	"encoding/hex"
	"image"

	"github.com/easel/easel/internal/pixel/vector"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/psd/setting"
)

// Blob is bytes that came with a file, and that are only needed to write it again. A nil Blob is empty.
type Blob struct {
	// Sum is the SHA-256 of the bytes, in hexadecimal.
	Sum string
	// Load reads the bytes, from memory until they are stored.
	Load func() ([]byte, error)
}

// NewBlob returns nil for no bytes.
func NewBlob(data []byte) *Blob {
	if len(data) == 0 {
		return nil
	}
	sum := sha256.Sum256(data)
	return &Blob{hex.EncodeToString(sum[:]), func() ([]byte, error) { return data, nil }}
}

// Bytes must not be changed.
func (b *Blob) Bytes() ([]byte, error) {
	if b == nil {
		return nil, nil
	}
	return b.Load()
}

// Unpack returns the layer's Record, or nil if it has none.
func (l *Layer) Unpack() (*psd.Layer, error) {
	data, err := l.Record.Bytes()
	if data == nil || err != nil {
		return nil, err
	}
	return psd.UnpackLayer(data)
}

// Path returns the path of a shape or a vector mask, on a canvas of the given size. It is nil if none is in use.
func (l *Layer) Path(size image.Point) (*vector.Path, error) {
	record, err := l.Unpack()
	if record == nil {
		return nil, err
	}
	if mask := setting.VectorMaskOf(record.Blocks, size); mask != nil && !mask.Disabled {
		return &mask.Path, err
	}
	return nil, err
}

func (b *Blob) same(other *Blob) bool {
	return b == other || b != nil && other != nil && b.Sum == other.Sum
}
