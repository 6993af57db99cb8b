package fault

import (
	"fmt"
	"strings"
)

// Few joins the first items of a list and counts the rest, so that a message stays short however many there are.
func Few(items []string, most int, separator string) string {
	if len(items) > most {
		items = append(items[:most:most], fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(items, separator)
}
