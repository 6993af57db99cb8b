package workspace

import (
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// spellings remembers the names in large folders for a moment. Each new file's name is looked for among them, so
// filling a folder would otherwise take time that grows with the square of its size.
type spellings struct {
	mu      sync.Mutex
	folders map[string]folderNames
}

// folderNames groups names by their Fold.
type folderNames map[string][]string

// spelledLike returns the names in a folder that Fold to the same as this one. In a large folder it may miss one that
// is only moments old.
func (w *Workspace) spelledLike(dir place, name string) []string {
	const large, lifePerName, longestLife = 1000, 200 * time.Microsecond, 10 * time.Second
	s := &w.spellings
	s.mu.Lock()
	known := s.folders[dir.path]
	s.mu.Unlock()
	if known == nil {
		names := w.names(dir)
		known = make(folderNames, len(names))
		for _, existing := range names {
			folded := Fold(existing)
			known[folded] = append(known[folded], existing)
		}
		if len(names) >= large {
			s.keep(dir.path, known, min(time.Duration(len(names))*lifePerName, longestLife))
		}
	}
	return slices.DeleteFunc(slices.Clone(known[Fold(name)]), func(existing string) bool {
		return !exists(filepath.Join(dir.path, existing))
	})
}

func (s *spellings) keep(dir string, names folderNames, life time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.folders == nil {
		s.folders = map[string]folderNames{}
	}
	s.folders[dir] = names
	time.AfterFunc(life, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.folders, dir)
	})
}
