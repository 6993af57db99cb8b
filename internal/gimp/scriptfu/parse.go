package scriptfu

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// parse reads what Scheme's write printed. Lists and vectors become []any and numbers float64, as in JSON; anything
// that has no such form, such as a symbol or an infinity, becomes nil.
func parse(text string) (any, error) {
	p := parser{rest: text}
	value, err := p.value(0)
	if err == nil && p.rest != "" {
		err = fmt.Errorf("%.40q follows the value", p.rest)
	}
	return value, err
}

type parser struct{ rest string }

var errCutShort = errors.New("the reply is cut short")

func (p *parser) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) value(depth int) (any, error) {
	const deepest = 32
	switch {
	case depth > deepest:
		return nil, errors.New("the reply is nested too deeply")
	case p.skip("(") || p.skip("#("):
		return p.list(depth)
	case p.skip(`"`):
		return p.text()
	}
	end := strings.IndexAny(p.rest, " ()")
	if end < 0 {
		end = len(p.rest)
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	if word == "" {
		return nil, errCutShort
	}
	if word == "#t" || word == "#f" {
		return word == "#t", nil
	}
	if number, err := strconv.ParseFloat(word, 64); err == nil && !math.IsInf(number, 0) && !math.IsNaN(number) {
		return number, nil
	}
	return nil, nil
}

func (p *parser) list(depth int) (any, error) {
	items := []any{}
	for !p.skip(")") {
		item, err := p.value(depth + 1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
		p.skip(" ")
	}
	return items, nil
}

func (p *parser) text() (any, error) {
	var text strings.Builder
	for {
		end := strings.IndexAny(p.rest, `"\`)
		if end < 0 {
			return nil, errCutShort
		}
		text.WriteString(p.rest[:end])
		if p.rest = p.rest[end:]; p.skip(`"`) {
			return text.String(), nil
		}
		// The escapes that Scheme writes are among Go's.
		r, _, rest, err := strconv.UnquoteChar(p.rest, '"')
		if err != nil {
			return nil, fmt.Errorf("%.10q is no escape", p.rest)
		}
		text.WriteRune(r)
		p.rest = rest
	}
}
