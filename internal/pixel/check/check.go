// Package check words the refusal of a bad setting.
package check

import (
	"slices"

	"github.com/easel/easel/internal/fault"
)

// Within returns a fault.Error unless the value lies from low to high.
func Within(name string, value, low, high float64) error {
	if value >= low && value <= high {
		return nil
	}
	return fault.New(fault.OutOfRange, "%s is %g", name, value).WithHint("Use a value from %g to %g.", low, high)
}

// OneOf returns a fault.Error unless the value is among those known.
func OneOf[T ~string](name string, value T, known ...T) error {
	if slices.Contains(known, value) {
		return nil
	}
	words := make([]string, len(known))
	for i, word := range known {
		words[i] = string(word)
	}
	return fault.New(fault.InvalidArgument, "there is no %s %q", name, value).
		WithHint("Use one of the candidates.").WithCandidates(words).Suggest(string(value), words)
}
