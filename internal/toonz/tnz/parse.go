package tnz

import (
	"fmt"
	"math"
	"strings"

	"github.com/easel/easel/internal/fault"
)

// CheckSize refuses a file of more than mostMB megabytes. Call it before reading one.
func CheckSize(size, mostMB int64) error {
	if size > min(mostMB<<20, math.MaxInt32) {
		return fault.New(fault.LimitExceeded, "its %d bytes are over the limit of %d MB", size, mostMB).
			WithHint("Ask the user to raise limits.scene_mb in the settings.")
	}
	return nil
}

// Parse reads a file, plain or compressed, whose text is at most mostMB megabytes. Like OpenToonz, it does not look
// beyond the end of the outermost element.
func Parse(data []byte, mostMB int64) (*Document, error) {
	if err := CheckSize(int64(len(data)), mostMB); err != nil {
		return nil, err
	}
	d := &Document{}
	if isPacked(data) {
		var err error
		d.packed = data
		if data, err = unpack(data, mostMB); err != nil {
			return nil, err
		}
	}
	d.text = string(data)
	if err := checkStart(d.text); err != nil {
		return nil, err
	}
	// Most elements have two tags.
	d.nodes = make([]node, 0, strings.Count(d.text, "<")*5/8)
	p := parser{scanner: scanner{text: d.text}, doc: d}
	if err := p.run(); err != nil {
		return nil, err
	}
	return d, nil
}

// Damaged returns the error for a file that OpenToonz cannot load.
func Damaged(format string, args ...any) *fault.Error {
	return fault.New(fault.FileDamaged, format, args...).
		WithHint("Restore the file from a backup. For a scene, toonz_validate lists the usable ones.")
}

func checkStart(text string) error {
	const resave = "Save it from a text editor as UTF-8 without a byte order mark."
	switch rest := strings.TrimLeft(text, " \t\n\v\f\r"); {
	case rest == "":
		return Damaged("the file is empty")
	case strings.Trim(rest, "\x00") == "":
		return Damaged("the file holds only zero bytes, as after a crash or power cut during a save")
	case strings.HasPrefix(rest, "\xef\xbb\xbf"):
		return Damaged("line 1: the file starts with a byte order mark (BOM), which OpenToonz cannot read").WithHint(resave)
	case strings.HasPrefix(rest, "\xff\xfe") || strings.HasPrefix(rest, "\xfe\xff") || strings.HasPrefix(rest, "<\x00"):
		return Damaged("line 1: the file is in UTF-16, which OpenToonz cannot read").WithHint(resave)
	case strings.HasPrefix(rest, "<?"):
		return Damaged("line 1: the file starts with an XML declaration, which OpenToonz cannot read").
			WithHint("Remove the <?xml ...?> line in a text editor.")
	case strings.HasPrefix(rest, "version https://git-lfs"):
		return Damaged("the file is a Git LFS pointer, not the content").WithHint("Run git lfs pull.")
	case rest[0] != '<':
		return Damaged("the file does not start with a tag, so it is no OpenToonz scene, project or palette")
	}
	return nil
}

type parser struct {
	scanner
	doc *Document
	// open holds the indexes of the elements that are not closed yet.
	open []int32
}

func (p *parser) run() error {
	for p.skipBlanks() {
		start := p.at
		if p.text[start] == '<' {
			if err := p.tag(); err != nil || len(p.open) == 0 && len(p.doc.nodes) > 0 {
				return err
			}
			continue
		}
		if !p.value() {
			return p.fail(start, "a quoted text is never closed: the file is cut short, or a quote is missing")
		}
		switch raw := p.text[start:p.at]; {
		case len(p.open) == 0:
			return p.fail(start, "there is text outside any tag")
		case raw[0] != '"' && strings.IndexByte(raw, 0) >= 0:
			return p.fail(start, "")
		case isNonFinite(raw):
			p.doc.nonFinite = append(p.doc.nonFinite, Stray{Value{raw, start}, p.innermost()})
		}
	}
	return p.cutShort()
}

// isNonFinite knows the spellings of the C libraries that OpenToonz is built with.
func isNonFinite(raw string) bool {
	raw = strings.TrimPrefix(raw, "-")
	return raw == "inf" || raw == "nan" || strings.HasPrefix(raw, "nan(") || strings.HasPrefix(raw, "1.#")
}

func (p *parser) innermost() Element { return Element{p.doc, p.open[len(p.open)-1]} }

func (p *parser) tag() error {
	start := p.at
	p.at++
	if p.accept('!') {
		if !p.skipBlanks() || !strings.HasPrefix(p.text[p.at:], "--") {
			return p.malformed(start)
		}
		p.at = start
		p.comment()
		return nil
	}
	closing := p.accept('/')
	name := p.name()
	n := node{start: int32(start), name: int32(p.at - len(name)), nameEnd: int32(p.at)}
	if name == "" {
		return p.malformed(start)
	}
	single := false
	for !p.accept('>') {
		if single {
			return p.malformed(start)
		}
		if single = p.accept('/'); !single {
			if _, _, ok := p.attribute(); !ok {
				return p.malformed(start)
			}
		}
	}
	if !closing {
		n.content = int32(p.at)
		p.open = append(p.open, int32(len(p.doc.nodes)))
		p.doc.nodes = append(p.doc.nodes, n)
		if single {
			p.closeInnermost(p.at)
		}
		return nil
	}
	if len(p.open) == 0 {
		return p.fail(start, "</%.40s> closes nothing", name)
	}
	if e := p.innermost(); e.Name() != name {
		return p.fail(start, "</%.40s> comes where <%.40s> from line %d should be closed", name, e.Name(), p.doc.Line(e.Offset()))
	}
	p.closeInnermost(start)
	return nil
}

func (p *parser) closeInnermost(contentEnd int) {
	n := &p.doc.nodes[p.innermost().index]
	n.contentEnd, n.end, n.next = int32(contentEnd), int32(p.at), int32(len(p.doc.nodes))
	p.open = p.open[:len(p.open)-1]
}

func (p *parser) malformed(start int) error {
	if p.at >= len(p.text)-1 && !strings.ContainsAny(p.text[start:], ">\x00") {
		return p.cutShort()
	}
	line, _, _ := strings.Cut(p.text[start:], "\n")
	return p.fail(start, "the tag at %.40q is malformed", strings.TrimSpace(line))
}

func (p *parser) cutShort() error {
	if len(p.open) == 0 {
		return p.fail(len(p.text), "the file is cut short before its first tag")
	}
	return p.fail(len(p.text), "the file is cut short inside <%.40s>", p.innermost().Name())
}

// fail blames the commonest causes of a broken structure where they are present, and else the given one.
func (p *parser) fail(offset int, format string, args ...any) error {
	cause := fmt.Sprintf(format, args...)
	if at := strings.IndexByte(p.text[offset:min(p.at+1, len(p.text))], 0); at >= 0 {
		offset, cause = offset+at, "zero bytes stand in place of the text, as after a crash or power cut during a save"
	} else if strings.HasPrefix(p.text[offset:], "<<<<<<<") {
		cause = "the file holds the markers of an unresolved merge conflict"
	}
	return Damaged("line %d: %s", p.doc.Line(offset), cause)
}
