package tnz

import "strings"

// scanner steps through text. A method that meets the end too soon stops there and reports false.
type scanner struct {
	text string
	at   int
}

func isBlank(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

func isNamePart(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '.' || c == '-'
}

// skipBlanks reports whether anything is left.
func (s *scanner) skipBlanks() bool {
	text, at := s.text, s.at
	for at < len(text) && isBlank(text[at]) {
		at++
	}
	s.at = at
	return at < len(text)
}

// accept steps over blanks, and then over c if that comes next.
func (s *scanner) accept(c byte) bool {
	if !s.skipBlanks() || s.text[s.at] != c {
		return false
	}
	s.at++
	return true
}

func (s *scanner) name() string {
	s.skipBlanks()
	text, start, at := s.text, s.at, s.at
	for at < len(text) && isNamePart(text[at]) {
		at++
	}
	s.at = at
	return text[start:at]
}

// quoted steps over a text, from the quote that opens it.
func (s *scanner) quoted() bool {
	text, quote := s.text, s.text[s.at]
	for at := s.at + 1; at < len(text); at++ {
		switch text[at] {
		case '\\':
			at++
		case quote:
			s.at = at + 1
			return true
		}
	}
	s.at = len(text)
	return false
}

func (s *scanner) value() bool {
	text, at := s.text, s.at
	if text[at] == '"' {
		return s.quoted()
	}
	for at < len(text) && !isBlank(text[at]) && text[at] != '<' && text[at] != '"' {
		at++
	}
	s.at = at
	return true
}

// attribute returns the value with its quotes, or empty if the name stands alone.
func (s *scanner) attribute() (name, value string, ok bool) {
	if name = s.name(); name == "" || !s.accept('=') {
		return name, "", name != ""
	}
	if !s.skipBlanks() || s.text[s.at] != '"' && s.text[s.at] != '\'' {
		return "", "", false
	}
	start := s.at
	ok = s.quoted()
	return name, s.text[start:s.at], ok
}

// comment steps to the end of a comment, from its start.
func (s *scanner) comment() {
	_, rest, _ := strings.Cut(s.text[s.at:], "--")
	_, rest, _ = strings.Cut(rest, "-->")
	s.at = len(s.text) - len(rest)
}
