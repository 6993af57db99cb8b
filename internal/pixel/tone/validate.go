package tone

import (
	"cmp"
	"maps"
	"slices"

	"github.com/easel/easel/internal/fault"
)

// Photoshop's limits on the points of a curve.
const (
	fewestPoints = 2
	mostPoints   = 19
)

// Validate returns a fault.Error if the settings of the adjustment's kind are out of range or contradict each other.
func (a Adjustment) Validate() error {
	switch a.Kind {
	case Curves:
		return validateChannels(a.Curves, validatePoints)
	case Levels:
		return validateChannels(a.Levels, Range.validate)
	case BrightnessContrast:
		return cmp.Or(within("brightness", a.Brightness, -150, 150), within("contrast", a.Contrast, -50, 100))
	case HueSaturation:
		if a.Colorize && a.Saturation < 0 {
			return fault.New(fault.OutOfRange, "saturation is %g, but with colorize it is the strength of the tint", a.Saturation).
				WithHint("Use a saturation from 0 to 100, such as 25.")
		}
		return cmp.Or(within("hue", a.Hue, -180, 180), within("saturation", a.Saturation, -100, 100),
			within("lightness", a.Lightness, -100, 100))
	case Desaturate:
		return oneOf("method", cmp.Or(a.Method, Lightness), Lightness, Luminosity)
	default:
		return oneOf("kind", a.Kind, Curves, Levels, BrightnessContrast, HueSaturation, Desaturate)
	}
}

func validateChannels[T any](settings map[Channel]T, validate func(T) error) error {
	for _, channel := range slices.Sorted(maps.Keys(settings)) {
		if err := oneOf("channel", channel, Composite, Red, Green, Blue); err != nil {
			return err
		}
		if err := validate(settings[channel]); err != nil {
			return fault.About("channel "+string(channel), err)
		}
	}
	return nil
}

func validatePoints(points []Point) error {
	if len(points) < fewestPoints || len(points) > mostPoints {
		return fault.New(fault.InvalidArgument, "a curve takes %d to %d points, not %d", fewestPoints, mostPoints, len(points)).
			WithHint("Give [input, output] pairs, such as [[0, 0], [128, 150], [255, 255]].")
	}
	for _, point := range points {
		if err := cmp.Or(within("a point's input", point[0], 0, 255), within("a point's output", point[1], 0, 255)); err != nil {
			return err
		}
	}
	sorted := byInput(points)
	for i, point := range sorted[1:] {
		// Any closer, and the spline's slopes could overflow.
		const closest = 1e-6
		if point[0]-sorted[i][0] < closest {
			return fault.New(fault.InvalidArgument, "two points have the input %g", point[0]).
				WithHint("Give each input one output.")
		}
	}
	return nil
}

func (r Range) validate() error {
	err := cmp.Or(
		within("input_black", r.InputBlack, 0, 255), within("input_white", r.InputWhite, 0, 255),
		within("gamma", r.Gamma, 0.01, 10),
		within("output_black", r.OutputBlack, 0, 255), within("output_white", r.OutputWhite, 0, 255))
	if err == nil && r.InputBlack >= r.InputWhite {
		return fault.New(fault.InvalidArgument, "input_black (%g) is not below input_white (%g)", r.InputBlack, r.InputWhite).
			WithHint("Lower input_black or raise input_white. To invert, swap output_black and output_white instead.")
	}
	return err
}

func within(name string, value, low, high float64) error {
	if value >= low && value <= high {
		return nil
	}
	return fault.New(fault.OutOfRange, "%s is %g", name, value).WithHint("Use a value from %g to %g.", low, high)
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
