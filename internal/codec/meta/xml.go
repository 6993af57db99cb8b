package meta

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

// These are far more than any XMP has. They bound the tree's memory and keep the walks over it shallow.
const (
	maxElements     = 1 << 20
	maxElementDepth = 100
)

// element is XML with its prefixes as they were written, which encoding/xml's own encoder would not keep.
// XMP has either text or children in an element, never both.
type element struct {
	name     xml.Name // Space is the prefix
	attrs    []xml.Attr
	children []*element
	text     string
}

// parseXML returns the first element of a document.
func parseXML(data []byte) (*element, error) {
	if bytes.Count(data, []byte("<")) > 2*maxElements {
		return nil, errors.New("there are too many elements")
	}
	decoder := xml.NewDecoder(bytes.NewReader(data))
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return nil, err
		}
		if start, ok := token.(xml.StartElement); ok {
			return parseElement(decoder, start, 0)
		}
	}
}

func parseElement(decoder *xml.Decoder, start xml.StartElement, depth int) (*element, error) {
	if depth > maxElementDepth {
		return nil, errors.New("the elements are nested too deeply")
	}
	e := &element{name: start.Name, attrs: start.Attr}
	var text strings.Builder
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			child, err := parseElement(decoder, token, depth+1)
			if err != nil {
				return nil, err
			}
			e.children = append(e.children, child)
		case xml.CharData:
			text.Write(token)
		case xml.EndElement:
			if token.Name != e.name {
				return nil, io.ErrUnexpectedEOF
			}
			if len(e.children) == 0 {
				e.text = text.String()
			}
			return e, nil
		}
	}
}

func (e *element) write(out *bytes.Buffer) {
	out.WriteString("<" + qualified(e.name))
	for _, attr := range e.attrs {
		out.WriteString(" " + qualified(attr.Name) + `="`)
		xml.Escape(out, []byte(attr.Value))
		out.WriteByte('"')
	}
	out.WriteByte('>')
	xml.Escape(out, []byte(e.text))
	for _, child := range e.children {
		child.write(out)
	}
	out.WriteString("</" + qualified(e.name) + ">")
}

func (e *element) bytes() []byte {
	var out bytes.Buffer
	e.write(&out)
	return out.Bytes()
}

// find returns the first element with a local name, or nil.
func (e *element) find(local string) *element {
	if e.name.Local == local {
		return e
	}
	for _, child := range e.children {
		if found := child.find(local); found != nil {
			return found
		}
	}
	return nil
}

// declared returns the prefix that an attribute binds, if it is a namespace declaration.
func declared(attr xml.Attr) (string, bool) {
	if attr.Name == (xml.Name{Local: "xmlns"}) {
		return "", true
	}
	return attr.Name.Local, attr.Name.Space == "xmlns"
}

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}
