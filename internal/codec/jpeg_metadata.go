package codec

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/easel/easel/internal/codec/meta"
)

// What application segments start with.
const (
	jfifPrefix         = "JFIF\x00"
	jfifThumbPrefix    = "JFXX\x00"
	xmpPrefix          = "http://ns.adobe.com/xap/1.0/\x00"
	xmpExtensionPrefix = "http://ns.adobe.com/xmp/extension/\x00"
	profilePrefix      = "ICC_PROFILE\x00"
	multiPicturePrefix = "MPF\x00"
	photoshopPrefix    = "Photoshop 3.0\x00"
	adobePrefix        = "Adobe"
)

const (
	maxSegment = math.MaxUint16 - 2
	// A piece of an XMP extension starts with the extension's digest, its length and the piece's offset.
	xmpDigestSize      = 32
	xmpExtensionHeader = xmpDigestSize + 4 + 4
	centimetresPerInch = 2.54
)

// jpegParts gathers what is spread over several segments. The keys give the pieces' order.
type jpegParts struct {
	profilePieces, xmpPieces map[int][]byte
	resources                []byte
}

func (j *jpegReader) addMetadata(marker byte, data []byte) {
	var body []byte
	is := func(wanted byte, prefix string, least int) (found bool) {
		body, found = bytes.CutPrefix(data, []byte(prefix))
		return found && marker == wanted && len(body) >= least
	}
	switch {
	case is(markerJFIF, jfifPrefix, 7):
		j.jfif = true
		scale := map[byte]float64{1: 1, 2: centimetresPerInch}[body[2]]
		if scale != 0 {
			j.metadata.Resolution.X = scale * float64(binary.BigEndian.Uint16(body[3:]))
			j.metadata.Resolution.Y = scale * float64(binary.BigEndian.Uint16(body[5:]))
		}
		if len(body) > 9 && body[7] != 0 {
			j.metadata.Omit(meta.PartThumbnail)
		}
	case is(markerJFIF, jfifThumbPrefix, 0):
		j.metadata.Omit(meta.PartThumbnail)
	case is(markerEXIF, meta.EXIFPrefix[:5], 1) && j.metadata.EXIF == nil: // Some cameras pad with 0xff.
		j.metadata.SetEXIF(body[1:])
	case is(markerEXIF, xmpPrefix, 0) && j.metadata.XMP == nil:
		j.metadata.XMP = body
	case is(markerEXIF, xmpExtensionPrefix, xmpExtensionHeader):
		addPiece(&j.xmpPieces, int(binary.BigEndian.Uint32(body[xmpDigestSize+4:])), body[xmpExtensionHeader:])
	case is(markerProfile, profilePrefix, 2):
		addPiece(&j.profilePieces, int(body[0]), body[2:])
	case is(markerProfile, multiPicturePrefix, 0):
		j.metadata.Omit(meta.PartTrailer)
	case is(markerJUMBF, "JP", 0):
		j.metadata.Omit(meta.PartCredentials)
	case is(markerPhotoshop, photoshopPrefix, 0):
		j.resources = append(j.resources, body...)
	case is(markerAdobe, adobePrefix, 7):
		j.adobe = &body[6]
	case marker == markerComment:
		j.metadata.AddComment(data)
	default:
		j.metadata.Omit(meta.PartPrivate)
	}
}

func addPiece(pieces *map[int][]byte, place int, piece []byte) {
	if *pieces == nil {
		*pieces = map[int][]byte{}
	}
	(*pieces)[place] = piece
}

func (j *jpegReader) joinParts() {
	join := func(pieces map[int][]byte) (whole []byte) {
		for _, place := range slices.Sorted(maps.Keys(pieces)) {
			whole = append(whole, pieces[place]...)
		}
		return whole
	}
	j.profile = join(j.profilePieces)
	if j.xmpPieces != nil {
		j.metadata.ExtendXMP(join(j.xmpPieces))
	}
	j.metadata.AddPhotoshopResources(j.resources)
}

func appendSegment(out []byte, marker byte, prefix string, data []byte) []byte {
	out = binary.BigEndian.AppendUint16(append(out, 0xff, marker), uint16(2+len(prefix)+len(data)))
	return append(append(out, prefix...), data...)
}

// jpegMetadata returns the segments that come before the tables.
func (e *export) jpegMetadata() ([]byte, error) {
	density := []byte{1, 2, 0, 0, 1, 0, 1, 0, 0} // version, units, density across and down, no thumbnail
	if r := e.Resolution; r.Known() {
		density[2] = 1
		binary.BigEndian.PutUint16(density[3:], uint16(math.Round(r.X)))
		binary.BigEndian.PutUint16(density[5:], uint16(math.Round(r.Y)))
	}
	out := appendSegment(nil, markerJFIF, jfifPrefix, density)
	if e.EXIF != nil {
		out = appendSegment(out, markerEXIF, meta.EXIFPrefix, e.EXIF.Marshal())
	}
	out, err := appendXMPSegments(out, e.XMP)
	if err != nil {
		return nil, err
	}
	pieces := slices.Collect(slices.Chunk(e.profile, jpegProfilePiece))
	for i, piece := range pieces {
		out = appendSegment(out, markerProfile, profilePrefix, append([]byte{byte(i + 1), byte(len(pieces))}, piece...))
	}
	if e.IPTC != nil {
		for piece := range slices.Chunk(meta.IPTCResource(e.IPTC), maxSegment-len(photoshopPrefix)) {
			out = appendSegment(out, markerPhotoshop, photoshopPrefix, piece)
		}
	}
	for _, text := range e.Texts {
		out = appendComment(out, text)
	}
	return out, nil
}

// jpegProfilePiece is the part of a profile in one segment, of which there can be 255.
const jpegProfilePiece = maxSegment - len(profilePrefix) - 2

func appendXMPSegments(out, packet []byte) ([]byte, error) {
	if packet == nil {
		return out, nil
	}
	standard, extension, digest, err := meta.SplitXMP(packet, maxSegment-len(xmpPrefix)-2)
	if err != nil {
		return nil, unsupportedMetadata(err)
	}
	out = appendSegment(out, markerEXIF, xmpPrefix, standard)
	offset := 0
	for piece := range slices.Chunk(extension, maxSegment-len(xmpExtensionPrefix)-xmpExtensionHeader) {
		header := binary.BigEndian.AppendUint32([]byte(digest), uint32(len(extension)))
		header = binary.BigEndian.AppendUint32(header, uint32(offset))
		out = appendSegment(out, markerEXIF, xmpExtensionPrefix, append(header, piece...))
		offset += len(piece)
	}
	return out, nil
}

// appendComment divides a long text between characters.
func appendComment(out []byte, text meta.Text) []byte {
	rest := text.Value
	if text.Key != meta.CommentKey {
		rest = text.Key + ": " + rest
	}
	for rest != "" {
		end := min(len(rest), maxSegment)
		for end < len(rest) && end > maxSegment-utf8.UTFMax && !utf8.RuneStart(rest[end]) {
			end--
		}
		out, rest = appendSegment(out, markerComment, rest[:end], nil), rest[end:]
	}
	return out
}
