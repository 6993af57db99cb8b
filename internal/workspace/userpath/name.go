package userpath

import (
	"os"
	"path/filepath"
	"strings"
)

// Stem is a file's name without its folder and extension, which is what people call it.
func Stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// Same reports whether two paths, however they are spelled, lead to one file or folder.
func Same(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
