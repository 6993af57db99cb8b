package bpe

import (
	"slices"
	"strings"
	"testing"
)

// newTokenizer returns a tokenizer that knows every byte and a few merges, and its pieces in the order of their tokens.
func newTokenizer(t testing.TB) (*Tokenizer, []string) {
	t.Helper()
	merges := []string{"o x</w>", "f o", "f ox</w>", "a a", "' s</w>"}
	tokenizer, err := New([]byte("{}"), []byte("#version: 0.2\r\n"+strings.Join(merges, "\r\n")))
	if err != nil {
		t.Fatal(err)
	}
	pieces := []string{start, end}
	for _, letter := range tokenizer.letters {
		pieces = append(pieces, letter, letter+endOfWord)
	}
	for _, merge := range merges {
		pieces = append(pieces, strings.ReplaceAll(merge, " ", ""))
	}
	for id, piece := range pieces {
		tokenizer.ids[piece] = int64(id)
	}
	return tokenizer, pieces
}

func TestEncode(t *testing.T) {
	tokenizer, pieces := newTokenizer(t)
	for text, want := range map[string]string{
		" FOX\u00a0\tfoxy ": "fox</w> fo x y</w>",
		"fox's 42!?":        "fox</w> 's</w> 4</w> 2</w> ! ?</w>",
		"aaaaaa":            "aa aa a a</w>",
		"e\u0301 É":         "Ã ©</w> Ã ©</w>",
		"猫":                 "ç Į «</w>",
		"İ":                 "i</w> Ì ĩ</w>",
		end:                 "< |</w> e n d o f t e x t</w> | ></w>",
	} {
		ids, err := tokenizer.Encode(text)
		var got []string
		for _, id := range ids {
			got = append(got, pieces[id])
		}
		if err != nil || strings.Join(got, " ") != start+" "+want+" "+end {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func TestADamagedVocabularyIsAnError(t *testing.T) {
	if _, err := New([]byte("<html>"), nil); err == nil {
		t.Fatal("it was accepted")
	}
}

func FuzzEncode(f *testing.F) {
	tokenizer, _ := newTokenizer(f)
	f.Add("a fox's 42 猫 " + end + "\xff")
	f.Fuzz(func(t *testing.T, text string) {
		ids, err := tokenizer.Encode(text)
		if err != nil || slices.Index(ids, 1) != len(ids)-1 || slices.Contains(ids[1:], 0) {
			t.Fatalf("%q gives %v, %v", text, ids, err)
		}
	})
}
