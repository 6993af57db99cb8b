package meta

import (
	"crypto/md5"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	rdfNamespace  = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
	noteNamespace = "http://ns.adobe.com/xmp/note/"
)

var (
	// companionNamespaces hold other versions of the picture, or point at data after its end. None of it
	// matches an edited picture, and an embedded original has its own EXIF.
	companionNamespaces = []string{
		"ns.google.com/photos/1.0/image", "ns.google.com/photos/1.0/depthmap", "ns.google.com/photos/1.0/audio",
		"ns.google.com/photos/1.0/camera", "ns.google.com/photos/1.0/container", "ns.google.com/photos/dd/",
		"ns.adobe.com/hdr-gain-map", "ns.apple.com/HDRGainMap", "ns.adobe.com/xap/1.0/g/img",
	}
	// placeNamespaces are about nothing else, whatever their properties are called.
	placeNamespaces  = []string{"wgs84_pos", "georss", "opengis", "geonames", "rs.tdwg.org/dwc"}
	cameraNamespaces = []string{"ns.adobe.com/tiff/", "ns.adobe.com/exif/"}
)

// parseXMP returns a packet's outermost element and its rdf:RDF, which may be the same.
func parseXMP(packet []byte) (root, rdf *element, err error) {
	if root, err = parseXML(packet); err != nil {
		return nil, nil, err
	}
	if rdf = root.find("RDF"); rdf == nil {
		return nil, nil, errors.New("there is no rdf:RDF element")
	}
	return root, rdf, nil
}

func packetOf(root *element) []byte {
	const begin, end = "<?xpacket begin=\"\ufeff\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>", `<?xpacket end="w"?>`
	return slices.Concat([]byte(begin), root.bytes(), []byte(end))
}

func (s *sieve) xmp(packet []byte) ([]byte, error) {
	root, _, err := parseXMP(packet)
	if err != nil {
		return nil, err
	}
	s.cleanElement(root, map[string]string{})
	return packetOf(root), nil
}

// cleanElement reports whether e stays. namespaces maps the prefixes in scope to their addresses.
func (s *sieve) cleanElement(e *element, namespaces map[string]string) bool {
	for _, attr := range e.attrs {
		if prefix, ok := declared(attr); ok {
			defer func(outer string) { namespaces[prefix] = outer }(namespaces[prefix])
			namespaces[prefix] = attr.Value
		}
	}
	if !s.cleanProperty(namespaces[e.name.Space], e.name.Local, &e.text) {
		return false
	}
	var attrs []xml.Attr
	for _, attr := range e.attrs {
		if _, ok := declared(attr); ok || s.cleanProperty(namespaces[attr.Name.Space], attr.Name.Local, &attr.Value) {
			attrs = append(attrs, attr)
		}
	}
	e.attrs = attrs
	e.children = slices.DeleteFunc(e.children, func(child *element) bool { return !s.cleanElement(child, namespaces) })
	return true
}

func (s *sieve) cleanProperty(namespace, name string, value *string) bool {
	switch {
	case namespace == rdfNamespace:
		return true
	case containsAny(namespace, companionNamespaces):
		s.drop(PartPrivate)
		return false
	case containsAny(namespace, placeNamespaces):
		return s.allow(PartLocation)
	case containsAny(namespace, cameraNamespaces) && *value != "":
		*value = s.corrected(name, *value)
	}
	return s.admits(name) && (!isEncoded(*value) || s.allow(PartPrivate))
}

// isEncoded spots binary data in Base64 or hexadecimal: a long value with nothing else in it.
func isEncoded(value string) bool {
	const shortest, alphabet = 512, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=\r\n"
	return len(value) >= shortest && strings.Trim(strings.TrimSpace(value), alphabet) == ""
}

// ExtendXMP merges in the part of a packet that did not fit a JPEG's first XMP segment.
func (m *Metadata) ExtendXMP(extension []byte) {
	root, rdf, err := parseXMP(m.XMP)
	_, more, moreErr := parseXMP(extension)
	if err != nil || moreErr != nil {
		m.Omit(PartDamaged)
		return
	}
	values := map[xml.Name]string{}
	for _, attr := range rdf.attrs {
		values[attr.Name] = attr.Value
	}
	for _, attr := range more.attrs {
		if value, repeated := values[attr.Name]; !repeated {
			rdf.attrs = append(rdf.attrs, attr)
		} else if value != attr.Value { // One prefix for two namespaces.
			m.Omit(PartDamaged)
			return
		}
	}
	rdf.children = append(rdf.children, more.children...)
	m.XMP = packetOf(root)
}

// SplitXMP divides a packet into one of at most limit bytes and an extension, which the first names by its
// digest. Small properties stay in the first, since many readers know nothing of extensions.
func SplitXMP(packet []byte, limit int) (standard, extension []byte, digest string, err error) {
	if len(packet) <= limit {
		return packet, nil, "", nil
	}
	root, rdf, err := parseXMP(packet)
	if err != nil {
		return nil, nil, "", err
	}
	const smallProperty, noteRoom = 2048, 512
	var small, large []*element
	for _, description := range rdf.children {
		stays := &element{name: description.name, attrs: description.attrs}
		moves := &element{name: description.name, attrs: slices.DeleteFunc(slices.Clone(description.attrs), isProperty)}
		for _, property := range description.children {
			if len(property.bytes()) <= smallProperty {
				stays.children = append(stays.children, property)
			} else {
				moves.children = append(moves.children, property)
			}
		}
		small, large = append(small, stays), append(large, moves)
	}
	whole := rdf.children
	if rdf.children = small; len(packetOf(root))+noteRoom > limit {
		small, large = nil, whole
	}
	rdf.children = large
	extension = root.bytes()
	digest = fmt.Sprintf("%X", md5.Sum(extension))
	rdf.children = slices.Concat(small, []*element{{name: xml.Name{Space: rdf.name.Space, Local: "Description"}, attrs: []xml.Attr{
		{Name: xml.Name{Space: rdf.name.Space, Local: "about"}},
		{Name: xml.Name{Space: "xmlns", Local: "xmpNote"}, Value: noteNamespace},
		{Name: xml.Name{Space: "xmpNote", Local: "HasExtendedXMP"}, Value: digest},
	}}})
	if standard = packetOf(root); len(standard) > limit {
		return nil, nil, "", errors.New("the XMP cannot be divided")
	}
	return standard, extension, digest, nil
}

func isProperty(attr xml.Attr) bool {
	_, declaration := declared(attr)
	return !declaration && attr.Name.Local != "about"
}
