package meta

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
)

// Photoshop's image resources, which carry IPTC in JPEG, PNG and TIFF files.
const (
	resourceSignature    = "8BIM"
	resourceResolution   = 0x03ed
	resourceIPTC         = 0x0404
	resourceOldThumbnail = 0x0409
	resourceThumbnail    = 0x040c
	resourceIPTCDigest   = 0x0425
)

// AddPhotoshopResources takes the IPTC from a run of image resources and records the rest as omitted.
func (m *Metadata) AddPhotoshopResources(data []byte) {
	for len(data) >= 12 && bytes.HasPrefix(data, []byte(resourceSignature)) {
		id, nameSize := binary.BigEndian.Uint16(data[4:]), (int(data[6])+2)&^1
		data = data[min(6+nameSize, len(data)):]
		if len(data) < 4 || int(binary.BigEndian.Uint32(data)) > len(data)-4 {
			m.Omit(PartDamaged)
			return
		}
		body := data[4:][:binary.BigEndian.Uint32(data)]
		data = data[min(4+len(body)+len(body)%2, len(data)):]
		switch id {
		case resourceIPTC:
			if m.IPTC == nil {
				m.IPTC = bytes.Clone(body)
			}
		case resourceThumbnail, resourceOldThumbnail:
			m.Omit(PartThumbnail)
		case resourceResolution, resourceIPTCDigest:
		default:
			m.Omit(PartPhotoshop)
		}
	}
}

// IPTCResource wraps IPTC as an image resource.
func IPTCResource(iptc []byte) []byte {
	header := binary.BigEndian.AppendUint16([]byte(resourceSignature), resourceIPTC)
	header = binary.BigEndian.AppendUint32(append(header, 0, 0), uint32(len(iptc)))
	return slices.Concat(header, iptc, make([]byte, len(iptc)%2))
}

// IPTCMarker starts each dataset.
const IPTCMarker = 0x1c

// Datasets of the application record.
var (
	// Content location code and name, city, sublocation, state, country code and name.
	locationDatasets = []byte{26, 27, 90, 92, 95, 100, 101}
	previewDatasets  = []byte{200, 201, 202}
)

func (s *sieve) iptc(data []byte) ([]byte, error) {
	const envelope, application, firstPrivate = 1, 2, 203
	var kept []byte
	for len(bytes.TrimLeft(data, "\x00")) > 0 {
		size := datasetSize(data)
		if size == 0 {
			return nil, errors.New("a dataset is cut short")
		}
		record, number, keep := data[1], data[2], true
		switch {
		case record == envelope:
		case record != application, number >= firstPrivate:
			keep = s.allow(PartPrivate)
		case slices.Contains(locationDatasets, number):
			keep = s.allow(PartLocation)
		case slices.Contains(previewDatasets, number):
			s.drop(PartThumbnail)
			keep = false
		}
		if keep {
			kept = append(kept, data[:size]...)
		}
		data = data[size:]
	}
	return kept, nil
}

// datasetSize is the length of the first dataset with its header, or 0 if it is not whole.
func datasetSize(data []byte) int {
	const extended = 0x8000 // The other bits then count the bytes of the length.
	if len(data) < 5 || data[0] != IPTCMarker {
		return 0
	}
	header, length := 5, int(binary.BigEndian.Uint16(data[3:]))
	if length >= extended {
		if header += length - extended; header > min(len(data), 9) {
			return 0
		}
		length = 0
		for _, b := range data[5:header] {
			length = length<<8 | int(b)
		}
	}
	if header+length > len(data) {
		return 0
	}
	return header + length
}
