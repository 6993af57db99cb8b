// Package tnz reads the tagged text in which OpenToonz and Tahoma2D keep scenes, projects and palettes. It looks
// like XML and is not: there are no entities, and an element's content is a row of values between its children.
//
// A document is the file's text and the places of its elements, so it loses nothing, and a change to one value
// leaves every other byte as it was.
package tnz

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// Document is a parsed file. It never changes, and is safe for concurrent use.
type Document struct {
	text string
	// packed is the file itself, if that was compressed.
	packed []byte
	// nodes are in the order of their opening tags, so an element's descendants follow it.
	nodes     []node
	nonFinite []Stray
}

// node holds offsets into the text: <name attributes>content</name>.
type node struct {
	start, name, nameEnd, content, contentEnd, end int32
	// next is the index of the first node that is not a descendant.
	next int32
}

// Stray is a value such as nan or inf, with the element that holds it.
type Stray struct {
	Value
	In Element
}

// Root returns the outermost element.
func (d *Document) Root() Element { return Element{d, 0} }

// Compressed reports whether the file was compressed.
func (d *Document) Compressed() bool { return d.packed != nil }

// NonFinite returns the bare values that spell a number that is not finite.
func (d *Document) NonFinite() []Stray { return d.nonFinite }

// Line returns the line of an offset, counting from 1, whichever way lines end.
func (d *Document) Line(offset int) int {
	before := d.text[:offset]
	return 1 + max(strings.Count(before, "\n"), strings.Count(before, "\r"))
}

// Edit replaces a value by other text, such as Path returns.
type Edit struct {
	Old Value
	New string
}

// Bytes returns the file with some values replaced, each at most once. A compressed file that is edited comes out
// as plain text, which is how OpenToonz itself saves it.
func (d *Document) Bytes(edits ...Edit) []byte {
	if len(edits) == 0 && d.Compressed() {
		return slices.Clone(d.packed)
	}
	out, done := make([]byte, 0, len(d.text)), 0
	byOffset := func(a, b Edit) int { return cmp.Compare(a.Old.Offset, b.Old.Offset) }
	for _, edit := range slices.SortedFunc(slices.Values(edits), byOffset) {
		out = append(append(out, d.text[done:edit.Old.Offset]...), edit.New...)
		done = edit.Old.Offset + len(edit.Old.Raw)
	}
	return append(out, d.text[done:]...)
}

// Element is a tag with its content. The zero value stands for one that is absent, and has nothing in it.
type Element struct {
	doc   *Document
	index int32
}

// Exists reports whether the element is in a document.
func (e Element) Exists() bool { return e.doc != nil }

func (e Element) node() node {
	if e.doc == nil {
		return node{}
	}
	return e.doc.nodes[e.index]
}

func (e Element) slice(from, to int32) string {
	if e.doc == nil {
		return ""
	}
	return e.doc.text[from:to]
}

// Name returns the tag's name.
func (e Element) Name() string {
	n := e.node()
	return e.slice(n.name, n.nameEnd)
}

// Offset returns where the element starts in the text.
func (e Element) Offset() int { return int(e.node().start) }

// Source returns the element as it is written, tags included.
func (e Element) Source() string {
	n := e.node()
	return e.slice(n.start, n.end)
}

// SelfClosing reports whether the element is a single tag, which is how an object is named after its definition.
func (e Element) SelfClosing() bool {
	n := e.node()
	return n.content == n.end
}

// Attribute returns the value of an attribute, or "".
func (e Element) Attribute(name string) string {
	n := e.node()
	s := scanner{text: e.slice(0, n.content), at: int(n.nameEnd)}
	var found string
	for {
		key, value, ok := s.attribute()
		if !ok {
			return found
		}
		if key == name && value != "" {
			found = unescape(value[1 : len(value)-1])
		}
	}
}

// Children yields the elements directly inside.
func (e Element) Children() iter.Seq[Element] {
	return func(yield func(Element) bool) {
		for i, end := e.index+1, e.node().next; i < end && yield(Element{e.doc, i}); {
			i = e.doc.nodes[i].next
		}
	}
}

// Descendants yields every element inside, in the order of the text.
func (e Element) Descendants() iter.Seq[Element] {
	return func(yield func(Element) bool) {
		for i, end := e.index+1, e.node().next; i < end && yield(Element{e.doc, i}); {
			i++
		}
	}
}

// Child descends by names. Of several children with one name it takes the last, as OpenToonz does.
func (e Element) Child(names ...string) Element {
	for _, name := range names {
		var found Element
		for child := range e.Children() {
			if child.Name() == name {
				found = child
			}
		}
		e = found
	}
	return e
}

// Values yields the values directly inside, without those of the children.
func (e Element) Values() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		n := e.node()
		s := scanner{text: e.slice(0, n.contentEnd), at: int(n.content)}
		for child := e.index + 1; s.skipBlanks(); {
			start := s.at
			switch {
			case s.text[start] != '<':
				s.value()
				if !yield(Value{s.text[start:s.at], start}) {
					return
				}
			case child < n.next && int(e.doc.nodes[child].start) == start:
				s.at, child = int(e.doc.nodes[child].end), e.doc.nodes[child].next
			default:
				s.comment()
			}
		}
	}
}

// Value returns the value at an index, or the zero Value.
func (e Element) Value(index int) Value {
	for value := range e.Values() {
		if index--; index < 0 {
			return value
		}
	}
	return Value{}
}
