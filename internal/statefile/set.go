package statefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Set is the path of a file of words. It forgets the oldest, and needs no lock: a race can only lose words.
type Set string

// The file starts afresh at this size, and the one before is kept.
const setBytes = 1 << 20

func (s Set) older() string { return string(s) + ".old" }

// Add takes words with no white space in them.
func (s Set) Add(words []string) error {
	if info, err := os.Stat(string(s)); err == nil && info.Size() >= setBytes {
		_ = Rename(string(s), s.older()) // If this fails, the next one to add tries again.
	}
	if err := os.MkdirAll(filepath.Dir(string(s)), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(string(s), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	// The break comes first, in case the last write was cut short.
	_, err = file.WriteString("\n" + strings.Join(words, " "))
	return errors.Join(err, file.Close())
}

// Has tells of each word whether it is remembered.
func (s Set) Has(words []string) (map[string]bool, error) {
	has := make(map[string]bool, len(words))
	for _, word := range words {
		has[word] = false
	}
	for _, path := range []string{string(s), s.older()} {
		text, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for word := range strings.FieldsSeq(string(text)) {
			if _, wanted := has[word]; wanted {
				has[word] = true
			}
		}
	}
	return has, nil
}
