package bridge

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/coder/websocket"
)

// FuzzReadMessage cuts its input into frames at each newline. Those that start with a brace are text.
func FuzzReadMessage(f *testing.F) {
	for _, seed := range []string{
		`{"type":"reply","id":1,"data":{"a":[1]}}`,
		`{"type":"reply","id":2,"sizes":[3,0,1]}` + "\nabc\nd",
		`{"type":"reply","sizes":[2]}` + "\nabc",
		`{"type":"notice","sizes":[9223372036854775807,1]}`,
		`{"error":{"code":"NO_SUCH_CODE","message":"%s"}}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		read := func(keep bool) (m message, left int, err error) {
			frames := bytes.Split(input, []byte("\n"))
			m, err = readMessage(func(kind websocket.MessageType, most int) (io.Reader, error) {
				if len(frames) == 0 || len(frames[0]) > most || bytes.HasPrefix(frames[0], []byte("{")) != (kind == websocket.MessageText) {
					return nil, errors.New("no such frame")
				}
				frame := frames[0]
				frames = frames[1:]
				return bytes.NewReader(frame), nil
			}, func(message) bool { return keep })
			return m, len(frames), err
		}
		skipped, leftBySkipping, err := read(false)
		if err != nil {
			return
		}
		kept, left, err := read(true)
		if err != nil || left != leftBySkipping || len(kept.blobs) != len(kept.Sizes) {
			t.Fatalf("keeping the blobs gives %v, and leaves %d frames in place of %d", err, left, leftBySkipping)
		}
		for i, size := range kept.Sizes {
			if len(kept.blobs[i]) != size || skipped.blobs[i] != nil {
				t.Errorf("blob %d has %d bytes in place of %d, or was not skipped", i, len(kept.blobs[i]), size)
			}
		}
		if kept.Error != nil && kept.Error.fault().Hint == "" {
			t.Error("an error has no hint")
		}
	})
}
