package scene

import (
	"crypto/sha256"
	"encoding/hex"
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

func (b *Blob) same(other *Blob) bool {
	return b == other || b != nil && other != nil && b.Sum == other.Sum
}
