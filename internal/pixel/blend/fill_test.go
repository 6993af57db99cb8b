package blend

import (
	"slices"
	"testing"

	"github.com/easel/easel/internal/pixel"
)

// referenceFilled has the overlap of the two pixels at the top's full alpha, and the rest of the top at its fill.
func referenceFilled(back, top referencePixel, mode Mode, fill float64) referencePixel {
	weak := top.color
	for c, v := range weak {
		switch mode {
		case ColorBurn, LinearBurn:
			weak[c] = 1 - (1-v)*fill
		case ColorDodge, LinearDodge, Difference:
			weak[c] = v * fill
		case VividLight, LinearLight:
			weak[c] = 0.5 + (v-0.5)*fill
		case HardMix:
			weak[c] = min(max((back.color[c]-(1-v)*fill)/(1-fill), 0), 1)
		default:
			return referenceOver(back, referencePixel{top.color, top.alpha * fill}, mode)
		}
	}
	if mode != HardMix {
		weak = referenceMix(back.color, weak, mode)
	}
	alone := top.alpha * fill * (1 - back.alpha)
	out := referencePixel{alpha: back.alpha + alone}
	for c := range out.color {
		out.color[c] = (alone*top.color[c] + back.alpha*(top.alpha*weak[c]+(1-top.alpha)*back.color[c])) / max(out.alpha, 1e-9)
	}
	return out
}

func TestFillOpacityAgreesWithReference(t *testing.T) {
	const fill = 0.375
	for _, mode := range []Mode{Normal, Multiply, Hue, ColorBurn, LinearBurn, ColorDodge, LinearDodge, Difference, VividLight, LinearLight, HardMix} {
		for _, layout := range layouts {
			above := pixel.Layout{Gray: layout.Gray, Alpha: true}
			back, top := tones(1, layout), tones(2, above)
			over, atop, effect := tones(1, layout), tones(1, layout), tones(1, layout)
			OverFilled(over, tones(2, above), mode, fill)
			AtopFilled(atop, tones(2, above), mode, fill)
			OverAsFill(effect, tones(2, above), mode)
			for i := range back.Color[0] {
				b, p := pixelAt(back, i), pixelAt(top, i)
				wants := map[*pixel.Block]referencePixel{
					over: referenceFilled(b, p, mode, fill),
					atop: {referenceFilled(referencePixel{b.color, 1}, p, mode, fill).color, b.alpha},
				}
				if mode != HardMix {
					wants[effect] = referenceFilled(b, referencePixel{p.color, 1}, mode, p.alpha)
				}
				for block, want := range wants {
					if got := pixelAt(block, i); !got.near(want, 0.05/255) && (want.alpha > 0 || got.alpha > 0) {
						t.Fatalf("%s: %v on %v gives %v, want %v", mode, p, b, got, want)
					}
				}
			}
		}
	}
}

func TestFullFillChangesNothing(t *testing.T) {
	layout := pixel.Layout{Alpha: true}
	for _, mode := range Modes[:len(Modes)-1] {
		got, want := tones(1, layout), tones(1, layout)
		OverFilled(got, tones(2, layout), mode, 1)
		Over(want, tones(2, layout), mode)
		if !slices.EqualFunc(got.Planes, want.Planes, slices.Equal) {
			t.Errorf("%s differs from Over", mode)
		}
	}
}
