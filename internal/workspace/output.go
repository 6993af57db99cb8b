package workspace

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const outputFolder = "easel-out"

// Output returns an unused name in the first workspace's easel-out folder: the stem, which may be any text, then
// -2, -3 and so on if need be, then the extension, given with or without its dot. It creates nothing there.
func (w *Workspace) Output(stem, extension string) (Path, error) {
	folder, err := w.confine(outputFolder, false)
	if err != nil {
		return Path{}, err
	}
	stem = cmp.Or(fileName(stem), "untitled")
	if extension = fileName(extension); extension != "" {
		extension = "." + extension
	}
	if device, _, _ := strings.Cut(stem, "."); windowsDevice().MatchString(device) {
		stem = "_" + stem
	}
	taken := map[string]bool{}
	for _, name := range w.names(folder.target) {
		taken[Fold(name)] = true
	}
	for n := 1; ; n++ {
		name := numbered(stem, n, extension)
		if taken[Fold(name)] {
			continue
		}
		path := filepath.Join(folder.target.path, name)
		if reserved, err := w.reserve(path); err != nil {
			return Path{}, err
		} else if reserved {
			return w.confine(path, false)
		}
	}
}

// reserve claims a free name in the ledger, where other processes see it, until a file is written there or the
// claim lapses.
func (w *Workspace) reserve(path string) (bool, error) {
	const lapse = 24 * time.Hour
	page, err := w.openPage(context.Background(), pageOf(path))
	if err != nil {
		return false, err
	}
	defer page.close()
	claimed := slices.ContainsFunc(page.records, func(r record) bool {
		return time.Since(r.Reserved) < lapse && Fold(r.Path) == Fold(path)
	})
	if claimed || exists(path) {
		return false, nil
	}
	return true, page.put(path, record{File: File{Path: path}, Reserved: time.Now()})
}

// Forgo gives up a name from Output under which nothing was written.
func (w *Workspace) Forgo(p Path) error {
	page, err := w.openPage(context.Background(), pageOf(p.target.path))
	if err != nil {
		return err
	}
	defer page.close()
	if page.get(p.target.path).Reserved.IsZero() {
		return nil
	}
	return page.put(p.target.path, record{})
}

var windowsDevice = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i:con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *$`)
})

// fileName makes text fit to be a name on every system, since outputs get copied between them.
func fileName(text string) string {
	parts := strings.FieldsFunc(norm.NFC.String(text), func(r rune) bool {
		return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == unicode.ReplacementChar || strings.ContainsRune(`/\:*?"<>|`, r)
	})
	// A leading dot would hide the file, and a leading dash would pass for an option.
	const edges = ". -"
	return strings.TrimRight(shorten(strings.TrimLeft(strings.Join(parts, "-"), edges)), edges)
}

// shorten leaves room for a number and an extension within the usual 255 bytes.
func shorten(name string) string {
	const longest = 120
	return strings.ToValidUTF8(name[:min(len(name), longest)], "")
}

func numbered(stem string, n int, extension string) string {
	if n > 1 {
		stem += "-" + strconv.Itoa(n)
	}
	return stem + extension
}
