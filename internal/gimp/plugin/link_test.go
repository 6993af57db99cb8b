package plugin

import (
	"bytes"
	"encoding/binary"
	"testing"
)

func FuzzReply(f *testing.F) {
	f.Add(`{"id": 1, "outcomes": [{"values": [1, "a"]}], "blobs": [2, 0, 1]}`, []byte("abc"))
	f.Add(`{"blobs": [-1]}`, []byte{})
	f.Add(`{"blobs": [9223372036854775807]}`, []byte("a"))
	f.Fuzz(func(t *testing.T, text string, blobs []byte) {
		head := append(binary.BigEndian.AppendUint32(nil, uint32(len(text))), text...)
		var l link
		l.asking.Store(100)
		r, err := l.readReply(bytes.NewReader(append(head, blobs...)))
		if err == nil && (len(r.data) != len(r.Blobs) || !bytes.HasPrefix(blobs, bytes.Join(r.data, nil))) {
			t.Errorf("sizes of %v gave %q", r.Blobs, r.data)
		}
	})
}
