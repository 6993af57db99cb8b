package tone

import "github.com/easel/easel/internal/pixel/formula"

// Mix makes a channel from percentages of red, green, blue and white, each from -200 to 200.
type Mix [4]float64

func validateMixer(a Adjustment) error {
	return validateChannels(a.Mixes, func(mix Mix) error { return allWithin("a percentage", mix[:], -200, 200) })
}

func compileMixer(a Adjustment, _ Encoding) (Func, error) {
	mixes := [3]Mix{{0: 100}, {1: 100}, {2: 100}}
	for c, own := range colorChannels {
		for _, channel := range []Channel{own, Composite} {
			if mix, ok := a.Mixes[channel]; ok {
				mixes[c] = mix
			}
		}
	}
	return inRuns(func(color, spare [][]float32) {
		for c, mix := range mixes {
			formula.Weigh(spare[c], color, float32(mix[0]/100), float32(mix[1]/100), float32(mix[2]/100), float32(mix[3]/100))
		}
		copyPlanes(color, spare[:3])
	}), nil
}
