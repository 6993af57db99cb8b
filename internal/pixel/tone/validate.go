package tone

import (
	"maps"
	"slices"

	"github.com/easel/easel/internal/fault"
)

// validateEach checks the keys of some settings, and the setting under each.
func validateEach[K ~string, V any](name string, settings map[K]V, known []K, validate func(V) error) error {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if err := oneOf(name, key, known...); err != nil {
			return err
		}
		if err := validate(settings[key]); err != nil {
			return fault.About(name+" "+string(key), err)
		}
	}
	return nil
}

func validateChannels[V any](settings map[Channel]V, validate func(V) error) error {
	return validateEach("channel", settings, []Channel{Composite, Red, Green, Blue}, validate)
}

func within(name string, value, low, high float64) error {
	if value >= low && value <= high {
		return nil
	}
	return fault.New(fault.OutOfRange, "%s is %g", name, value).WithHint("Use a value from %g to %g.", low, high)
}

func allWithin(name string, values []float64, low, high float64) error {
	for _, value := range values {
		if err := within(name, value, low, high); err != nil {
			return err
		}
	}
	return nil
}

func oneOf[T ~string](name string, value T, known ...T) error {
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
