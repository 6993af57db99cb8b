// Package bpe turns text into CLIP's tokens, by byte-pair encoding.
package bpe

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const (
	start     = "<|startoftext|>"
	end       = "<|endoftext|>"
	endOfWord = "</w>"
)

// Tokenizer holds a model's vocabulary.
type Tokenizer struct {
	ids map[string]int64
	// ranks says how early two pieces, written with a space between them, are joined.
	ranks map[string]int
	words *regexp.Regexp
	// letters stand for bytes, so that every piece is printable.
	letters [256]string
}

// New takes the content of a model's vocab.json and merges.txt.
func New(vocabulary, merges []byte) (*Tokenizer, error) {
	t := &Tokenizer{ranks: map[string]int{}, words: regexp.MustCompile(`'s|'t|'re|'ve|'m|'ll|'d|\pL+|\pN|[^ \pL\pN]+`)}
	if err := json.Unmarshal(vocabulary, &t.ids); err != nil {
		return nil, fmt.Errorf("the vocabulary is damaged: %w", err)
	}
	// The heading is no pair of pieces, so it can take a rank like any line.
	for line := range strings.Lines(string(merges)) {
		t.ranks[strings.TrimSpace(line)] = len(t.ranks) + 1
	}
	spare := rune(256)
	for b := range rune(256) {
		if t.letters[b] = string(b); b <= ' ' || b >= 0x7f && b <= 0xa0 || b == 0xad {
			t.letters[b] = string(spare)
			spare++
		}
	}
	return t, nil
}

// Encode returns the tokens of text, between those for its start and end. Text that spells one of those stays text.
func (t *Tokenizer) Encode(text string) (ids []int64, err error) {
	// Go alone lowers a dotted capital I to a plain i.
	text = strings.ToLower(strings.ReplaceAll(norm.NFC.String(text), "İ", "i\u0307"))
	pieces := []string{start}
	for _, word := range t.words.FindAllString(strings.Join(strings.Fields(text), " "), -1) {
		pieces = append(pieces, t.split(word)...)
	}
	for _, piece := range append(pieces, end) {
		id, known := t.ids[piece]
		if !known {
			return nil, fmt.Errorf("the vocabulary lacks %q, so it is not CLIP's", piece)
		}
		ids = append(ids, id)
	}
	return ids, nil
}

func (t *Tokenizer) split(word string) (pieces []string) {
	for _, b := range []byte(word) {
		pieces = append(pieces, t.letters[b])
	}
	pieces[len(pieces)-1] += endOfWord
	for {
		at, best := -1, 0
		for i := range len(pieces) - 1 {
			if rank := t.ranks[pieces[i]+" "+pieces[i+1]]; rank > 0 && (at < 0 || rank < best) {
				at, best = i, rank
			}
		}
		if at < 0 {
			return pieces
		}
		pieces = slices.Replace(pieces, at, at+2, pieces[at]+pieces[at+1])
	}
}
