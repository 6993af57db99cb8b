package typeset

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/go-text/typesetting/fontscan"

	"github.com/easel/easel/internal/fault"
)

// Library is the embedded font and the installed ones. It is safe for concurrent use.
type Library struct {
	cacheDir string
	dirs     func() []string
	fonts    fontCache

	// scanning is a lock that a cancelled call can stop waiting for. It guards index and catalog.
	scanning chan struct{}
	index    index
	catalog  catalog
}

// NewLibrary does no work: fonts are looked for when first needed, in extraDirs and then the system's folders.
// What was found is remembered in cacheDir, if that is named and can be written.
func NewLibrary(cacheDir string, extraDirs []string) *Library {
	return &Library{
		cacheDir: cacheDir,
		dirs:     sync.OnceValue(func() []string { return slices.Concat(extraDirs, systemDirs()) }),
		scanning: make(chan struct{}, 1),
	}
}

func systemDirs() []string {
	dirs, err := fontscan.DefaultFontDirectories(debugLogger{})
	if err != nil {
		slog.Debug("no system fonts", "error", err)
	}
	return dirs
}

type debugLogger struct{}

func (debugLogger) Printf(format string, args ...any) { slog.Debug(fmt.Sprintf(format, args...)) }

// Shape lays out the text.
func (l *Library) Shape(ctx context.Context, t Text) (layout *Layout, err error) {
	defer fault.Recover(&err)
	if err := t.validate(); err != nil {
		return nil, err
	}
	layout, err = l.shape(ctx, t)
	if code := fault.CodeOf(err); code != fault.FontNotFound && code != fault.FileDamaged {
		return layout, err
	}
	// The user may have just installed or replaced the font.
	if _, err := l.installed(ctx, true); err != nil {
		return nil, err
	}
	return l.shape(ctx, t)
}

// Family is a font family. Its name, alone or followed by one of its styles, is a value for Text.Font.
type Family struct {
	Name   string   `json:"family"`
	Styles []string `json:"styles"`
}

// Families lists, in order of name, the families whose names contain query, ignoring case and spaces.
func (l *Library) Families(ctx context.Context, query string) ([]Family, error) {
	all, err := l.installed(ctx, true)
	if err != nil {
		return nil, err
	}
	query = nameKey(query)
	families := []Family{}
	for key, faces := range all {
		if strings.Contains(key, query) {
			families = append(families, Family{Name: faces[0].Family, Styles: styleNames(faces)})
		}
	}
	slices.SortFunc(families, func(a, b Family) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return families, nil
}

// installed returns every face. It reads the font folders the first time, and again if asked to.
func (l *Library) installed(ctx context.Context, rescan bool) (catalog, error) {
	select {
	case l.scanning <- struct{}{}:
		defer func() { <-l.scanning }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if l.catalog != nil && !rescan {
		return l.catalog, nil
	}
	if l.index == nil {
		l.index = readIndex(l.cacheDir)
	}
	files, err := scan(ctx, l.dirs(), l.index)
	if err != nil {
		return nil, err
	}
	fresh := indexOf(files)
	changed := !maps.Equal(fresh, l.index)
	if changed {
		if err := writeIndex(l.cacheDir, files); err != nil {
			slog.Debug("the font index was not stored", "error", err)
		}
	}
	if changed || l.catalog == nil {
		l.index, l.catalog = fresh, newCatalog(slices.Concat(embeddedFiles(), files))
	}
	return l.catalog, nil
}
