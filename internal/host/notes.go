package host

import (
	"fmt"
	"slices"
)

// Notes are sentences for the user, each said once.
type Notes []string

// Add appends a sentence, unless it is there already.
func (n *Notes) Add(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(*n, note) {
		*n = append(*n, note)
	}
}
