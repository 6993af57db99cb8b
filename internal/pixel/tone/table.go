package tone

import "github.com/easel/easel/internal/pixel/kernel"

// A curve maps a tone to a tone, both from 0 to 1. A nil curve changes nothing.
type curve func(float64) float64

// tableSteps is a multiple of 255, so that every 8-bit tone, and with it every corner of a curve whose settings
// are whole numbers, has an entry of its own.
const tableSteps = 255 * 16

// channelCurve returns what the adjustment does to one channel, for the kinds that treat channels separately.
func (a Adjustment) channelCurve(channel Channel) curve {
	switch a.Kind {
	case Curves:
		return spline(a.Curves[channel])
	case Levels:
		if r, ok := a.Levels[channel]; ok && r != FullRange {
			return r.curve()
		}
	case BrightnessContrast:
		if channel == Composite && (a.Brightness != 0 || a.Contrast != 0) {
			return brightnessContrast(a.Brightness, a.Contrast)
		}
	}
	return nil
}

func (a Adjustment) compileTables() func(color [][]float32) {
	composite := a.channelCurve(Composite).table()
	var own [3][]float32
	for c, channel := range colorChannels {
		own[c] = a.channelCurve(channel).table()
	}
	return func(color [][]float32) {
		for c, plane := range color {
			// Two passes, because a single table would blunt the composite's corners.
			if len(color) > 1 && own[c] != nil {
				kernel.Lookup(plane, own[c])
			}
			if composite != nil {
				kernel.Lookup(plane, composite)
			}
		}
	}
}

func (f curve) table() []float32 {
	if f == nil {
		return nil
	}
	table := make([]float32, tableSteps+1)
	for i := range table {
		table[i] = float32(clamp(f(float64(i) / tableSteps)))
	}
	return table
}

func clamp(v float64) float64 { return min(max(v, 0), 1) }
