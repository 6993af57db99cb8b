package tnz

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"

	"github.com/pierrec/lz4/v4"
)

func isPacked(data []byte) bool {
	return bytes.HasPrefix(data, []byte("TABc")) || bytes.HasPrefix(data, []byte("TNZC"))
}

// unpack returns the text of a compressed file: a header that gives the text's size, then one LZ4 frame.
func unpack(data []byte, mostMB int64) ([]byte, error) {
	const frameMagic, longestHeader = "\x04\x22\x4d\x18", 20
	// TNZC has two sizes as wide as the words of the machine that saved it, so the frame's place tells which.
	header := bytes.Index(data[:min(len(data), longestHeader+len(frameMagic))], []byte(frameMagic))
	var size uint64
	switch tab := data[1] == 'A'; {
	case tab && header == 16 && data[4] == 0x0D:
		size = uint64(binary.LittleEndian.Uint32(data[8:]))
	case tab && header == 16:
		size = uint64(binary.BigEndian.Uint32(data[8:]))
	case !tab && header == 12:
		size = uint64(binary.LittleEndian.Uint32(data[4:]))
	case !tab && header == longestHeader:
		size = binary.LittleEndian.Uint64(data[4:])
	default:
		return nil, Damaged("the file is compressed, but its header is not followed by LZ4 data")
	}
	if err := CheckSize(int64(min(size, math.MaxInt64)), mostMB); err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(lz4.NewReader(bytes.NewReader(data[header:])), int64(size)+1))
	if err != nil || uint64(len(text)) != size {
		return nil, Damaged("the compressed data is cut short or damaged: it does not give the %d bytes that its header promises", size)
	}
	return text, nil
}
