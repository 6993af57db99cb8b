package bridge

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/coder/websocket"

	"github.com/easel/easel/internal/fault"
)

// The limits of one command or reply. The plug-in's bridge_wire.js has the same.
const (
	// MostBlobBytes bounds all of its blobs together.
	MostBlobBytes = 1 << 30
	mostBlobs     = 1 << 16
	mostTextBytes = 16 << 20
	chunkBytes    = 1 << 20
)

// message is a text frame after the handshake. Its blobs follow it at once, each in binary frames of its own.
type message struct {
	// Type is command or cancel from Easel, and reply or notice from the plug-in.
	Type string `json:"type"`
	ID   uint64 `json:"id,omitempty"`
	// Name is a command's operation, or what a notice is about.
	Name string `json:"name,omitempty"`
	// Data is a command's arguments, a reply's result or a notice's details.
	Data json.RawMessage `json:"data,omitempty"`
	// Expires is when a command may no longer start, in Unix milliseconds. Both sides read the same clock.
	Expires int64 `json:"expires,omitempty"`
	// Sizes has the length of each blob.
	Sizes []int    `json:"sizes,omitempty"`
	Error *refusal `json:"error,omitempty"`

	blobs [][]byte
}

type refusal struct {
	Code    fault.Code `json:"code"`
	Message string     `json:"message"`
	Hint    string     `json:"hint"`
}

func (r refusal) fault() *fault.Error {
	if !slices.ContainsFunc(fault.Catalog, func(entry fault.Entry) bool { return entry.Code == r.Code }) {
		r.Code = fault.HostRefused
	}
	failure := fault.New(r.Code, "%s", r.Message)
	if r.Hint != "" {
		failure.Hint = r.Hint
	}
	return failure
}

func checkSizes(sizes []int) error {
	left := MostBlobBytes
	for i, size := range sizes {
		if size < 0 || size > left || i == mostBlobs {
			return fault.New(fault.LimitExceeded, "one message to or from Photoshop holds at most %d MB of pixels, in %d parts", MostBlobBytes>>20, mostBlobs).
				WithHint("Work on a smaller region, or in fewer steps at a time.")
		}
		left -= size
	}
	return nil
}

// frames yields the next frame, which must be of that kind, and fails to read past that many bytes.
type frames func(kind websocket.MessageType, most int) (io.Reader, error)

// readMessage reads a message and its blobs. Those of a message that is not wanted are skipped, and take no memory.
func readMessage(next frames, wanted func(message) bool) (m message, err error) {
	frame, err := next(websocket.MessageText, mostTextBytes)
	if err != nil {
		return m, err
	}
	text, err := io.ReadAll(frame)
	if err != nil {
		return m, err
	}
	if err := json.Unmarshal(text, &m); err != nil {
		return m, err
	}
	if err := checkSizes(m.Sizes); err != nil {
		return m, err
	}
	keep := wanted(m)
	for _, size := range m.Sizes {
		var blob blobWriter
		to := io.Discard
		if keep {
			blob, to = make(blobWriter, 0, size), &blob
		}
		for ; size > 0; size -= chunkBytes {
			if err := readChunk(next, to, min(size, chunkBytes)); err != nil {
				return m, err
			}
		}
		m.blobs = append(m.blobs, blob)
	}
	return m, nil
}

func readChunk(next frames, to io.Writer, size int) error {
	frame, err := next(websocket.MessageBinary, size)
	if err != nil {
		return err
	}
	n, err := io.Copy(to, frame)
	if err == nil && n != int64(size) {
		err = fmt.Errorf("a chunk has %d bytes in place of %d", n, size)
	}
	return err
}

// blobWriter fills the room that it was made with. A bytes.Buffer would grow to look for the end of its input.
type blobWriter []byte

func (w *blobWriter) Write(p []byte) (int, error) {
	*w = append(*w, p...)
	return len(p), nil
}
