package tone

import (
	"maps"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel/check"
)

// validateEach checks the keys of some settings, and the setting under each.
func validateEach[K ~string, V any](name string, settings map[K]V, known []K, validate func(V) error) error {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if err := check.OneOf(name, key, known...); err != nil {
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

func allWithin(name string, values []float64, low, high float64) error {
	for _, value := range values {
		if err := check.Within(name, value, low, high); err != nil {
			return err
		}
	}
	return nil
}
