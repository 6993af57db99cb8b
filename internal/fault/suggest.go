package fault

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Suggest starts the hint with "Did you mean" when one of the known words is close to the given one.
func (e *Error) Suggest(given string, known []string) *Error {
	if closest := Closest(given, known); closest != "" {
		e.Hint = fmt.Sprintf("Did you mean %q? %s", closest, e.Hint)
	}
	return e
}

// Closest returns the known word that given is most likely a slip for, or "".
func Closest(given string, known []string) string {
	const longestWord = 256
	given = strings.ToLower(given)
	length := utf8.RuneCountInString(given)
	if length == 0 || length > longestWord {
		return ""
	}
	tolerated := 1 + length/4
	best, bestDistance := "", tolerated+3
	for _, word := range known {
		lower := strings.ToLower(word)
		distance := levenshtein.ComputeDistance(given, lower)
		if distance > tolerated {
			// A part of a name, such as "blur" for "gaussian_blur", ranks after every real typo.
			if min(length, len(lower)) < 3 || !strings.Contains(lower, given) && !strings.Contains(given, lower) {
				continue
			}
			// The last word of a name is usually what it is, so "font_size" is nearer to "size" than to "font".
			if distance = tolerated + 2; strings.HasSuffix(given, lower) || strings.HasSuffix(lower, given) {
				distance--
			}
		}
		if distance < bestDistance {
			best, bestDistance = word, distance
		}
	}
	return best
}
