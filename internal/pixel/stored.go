package pixel

import "encoding/binary"

// SwapBytes turns a row of 16-bit samples from one byte order to the other.
func SwapBytes(row []byte) {
	for i := 1; i < len(row); i += 2 {
		row[i-1], row[i] = row[i], row[i-1]
	}
}

// TakeDeltas replaces each stored sample of a row by its difference from the one before, which compresses better.
func TakeDeltas(row []byte, depth Depth) {
	if depth != Depth16 {
		var before byte
		for i, v := range row {
			row[i], before = v-before, v
		}
		return
	}
	var before uint16
	for i := 0; i < len(row); i += 2 {
		v := binary.LittleEndian.Uint16(row[i:])
		binary.LittleEndian.PutUint16(row[i:], v-before)
		before = v
	}
}

// AddDeltas undoes TakeDeltas.
func AddDeltas(row []byte, depth Depth) {
	if depth != Depth16 {
		var sum byte
		for i, v := range row {
			sum += v
			row[i] = sum
		}
		return
	}
	var sum uint16
	for i := 0; i < len(row); i += 2 {
		sum += binary.LittleEndian.Uint16(row[i:])
		binary.LittleEndian.PutUint16(row[i:], sum)
	}
}
