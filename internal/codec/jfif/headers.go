package jfif

import (
	"encoding/binary"
	"image"
	"slices"
)

// channel is what the headers say of one channel.
type channel struct {
	// blocks is how many of a unit's blocks it has across and down, and first is the number of the first.
	blocks image.Point
	first  int
	// steps are the quantizers, in the order of the file.
	steps  []uint16
	means  *dictionary
	levels *levelCode
}

// parse returns nil unless the headers are ordinary and right.
func (h Headers) parse() *Scan {
	count := (len(h.Frame) - 6) / 3
	if count != 1 && count != 3 || h.Frame[0] != 8 || len(h.Scan) != 4+2*count {
		return nil
	}
	steps, stepsOK := parseQuantizers(h.Quantizers)
	means, levels, codesOK := parseCodes(h.Codes)
	if !stepsOK || !codesOK {
		return nil
	}
	s := &Scan{size: image.Pt(int(binary.BigEndian.Uint16(h.Frame[3:])), int(binary.BigEndian.Uint16(h.Frame[1:])))}
	var ids []byte
	for i := range count {
		id, sampling, table := h.Frame[6+3*i], h.Frame[7+3*i], h.Frame[8+3*i]
		codes := h.Scan[2+2*i]
		c := &channel{image.Pt(int(sampling>>4), int(sampling&15)), s.unitBlocks, steps[table], means[codes>>4], levels[codes&15]}
		ordinary := sampling == 0x11 || i == 0 && (sampling == 0x21 || sampling == 0x12 || sampling == 0x22)
		if !ordinary || h.Scan[1+2*i] != id || slices.Contains(ids, id) || c.steps == nil || c.means == nil || c.levels == nil {
			return nil
		}
		if count == 1 {
			c.blocks = image.Pt(1, 1) // The only channel's sampling means nothing.
		}
		s.owners = append(s.owners, slices.Repeat([]*channel{c}, c.blocks.X*c.blocks.Y)...)
		ids, s.channels, s.unitBlocks = append(ids, id), append(s.channels, c), len(s.owners)
	}
	s.units = cover(s.size, s.channels[0].blocks.Mul(side))
	return s
}

func parseQuantizers(segments [][]byte) (tables map[byte][]uint16, ok bool) {
	tables = map[byte][]uint16{}
	for _, data := range segments {
		for len(data) > 0 {
			size, id := int(data[0]>>4)+1, data[0]&15
			if size > 2 || id > 3 || len(data) <= size*levels {
				return nil, false
			}
			steps := make([]uint16, levels)
			for i, b := range data[1:][:size*levels] {
				steps[i/size] = steps[i/size]<<8 | uint16(b)
			}
			tables[id], data = steps, data[1+size*levels:]
		}
	}
	return tables, true
}

// parseCodes leaves nil for a code that is missing or impossible.
func parseCodes(segments [][]byte) (means [16]*dictionary, levels [16]*levelCode, ok bool) {
	const largestMean = 11 // bits
	var codes [2][2]code
	for _, data := range segments {
		for len(data) > 0 {
			kind, id, count := data[0]>>4, data[0]&15, 0
			for _, words := range data[1:min(1+longestWord, len(data))] {
				count += int(words)
			}
			if kind > 1 || id > 1 || count == 0 || count > 256 || len(data) <= longestWord+count {
				return means, levels, false
			}
			codes[kind][id], data = data[1:][:longestWord+count], data[1+longestWord+count:]
		}
	}
	for id := range 2 {
		if codes[0][id] != nil {
			means[id] = newDictionary(codes[0][id], func(symbol byte) bool { return symbol <= largestMean })
		}
		if codes[1][id] != nil {
			levels[id] = newLevelCode(codes[1][id])
		}
	}
	return means, levels, true
}
