// Package xcf is the little that Easel must know of GIMP's file format: enough to vet a file before GIMP opens it,
// and to write the filters that the PDB cannot make.
package xcf

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"slices"

	"github.com/easel/easel/internal/fault"
)

// Magic starts every XCF file that is not compressed as a whole.
const Magic = "gimp xcf "

// versionLength covers "file" or "v022", and a NUL.
const versionLength = 5

// Size reads the canvas's size.
func Size(r io.ReaderAt) (image.Point, error) {
	var header [len(Magic) + versionLength + 8]byte
	if _, err := r.ReadAt(header[:], 0); err != nil || !bytes.HasPrefix(header[:], []byte(Magic)) {
		return image.Point{}, fault.New(fault.FileDamaged, "the file has no whole XCF header")
	}
	size := header[len(Magic)+versionLength:]
	return image.Pt(int(binary.BigEndian.Uint32(size)), int(binary.BigEndian.Uint32(size[4:]))), nil
}

// Operations lists every string in the file that could name a filter's operation, as gegl:dropshadow does. It looks
// at all of the bytes, so no arrangement of the file's pointers can hide one from it.
func Operations(r io.Reader) (names []string, err error) {
	const longest = 128
	in := bufio.NewReaderSize(r, 1<<20)
	for {
		window, err := in.Peek(in.Size())
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		for at := 0; ; at++ {
			found := bytes.IndexByte(window[at:], ':')
			if found < 0 {
				break
			}
			at += found
			if name := operationAt(window, at); name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		if err != nil {
			return names, nil
		}
		_, _ = in.Discard(len(window) - longest) // These bytes are buffered.
	}
}

// operationAt returns the name around a colon, if it has GEGL's prefix and ends within the window.
func operationAt(window []byte, colon int) string {
	const prefix = "gegl"
	if !bytes.HasSuffix(window[:colon], []byte(prefix)) {
		return ""
	}
	rest := window[colon+1:]
	end := bytes.IndexFunc(rest, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' && r != '_' })
	if end <= 0 {
		return ""
	}
	return prefix + ":" + string(rest[:end])
}
