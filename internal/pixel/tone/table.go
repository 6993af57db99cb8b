package tone

import "github.com/easel/easel/internal/pixel/kernel"

// A curve maps a tone to a tone, both from 0 to 1.
type curve func(float64) float64

// tableSteps is a multiple of 255, so that every 8-bit tone, and with it every point of a curve that is given
// in whole numbers, has an entry of its own.
const tableSteps = 255 * 16

func (f curve) table() []float32 {
	table := make([]float32, tableSteps+1)
	for i := range table {
		table[i] = float32(clamp(f(float64(i) / tableSteps)))
	}
	return table
}

func (f curve) compile() func(plane []float32) {
	table := f.table()
	return func(plane []float32) { kernel.Lookup(plane, table) }
}

func clamp(v float64) float64 { return min(max(v, 0), 1) }

// changes reports whether the adjustment has a setting for the channel that does something.
func (a Adjustment) changes(channel Channel) bool {
	switch a.Kind {
	case Curves:
		return !straight(a.Curves[channel])
	case Levels:
		r, ok := a.Levels[channel]
		return ok && r != FullRange
	case BrightnessContrast:
		return channel == Composite && (a.Brightness != 0 || a.Contrast != 0)
	default:
		return false
	}
}

func (a Adjustment) compileChannel(channel Channel) func(plane []float32) {
	switch {
	case !a.changes(channel):
		return func([]float32) {}
	case a.Kind == Curves:
		return spline(a.Curves[channel]).compile()
	case a.Kind == Levels:
		return a.Levels[channel].compile()
	default:
		return brightnessContrast(a.Brightness, a.Contrast).compile()
	}
}

// compileChannels is for the kinds that treat each plane on its own.
func (a Adjustment) compileChannels() func(color [][]float32) {
	composite := a.compileChannel(Composite)
	var own []func([]float32)
	for _, channel := range colorChannels {
		own = append(own, a.compileChannel(channel))
	}
	return func(color [][]float32) {
		for c, plane := range color {
			if len(color) > 1 {
				own[c](plane)
			}
			composite(plane)
		}
	}
}
