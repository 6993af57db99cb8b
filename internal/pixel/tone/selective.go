package tone

import (
	"github.com/easel/easel/internal/pixel/formula"
)

// Inks are the cyan, magenta, yellow and black to add, each from -100 to 100 percent.
type Inks [4]float64

func validateSelective(a Adjustment) error {
	return validateEach("family", a.Inks, Families, func(inks Inks) error { return allWithin("an ink", inks[:], -100, 100) })
}

func compileSelective(a Adjustment, _ Encoding) (Func, error) {
	return inRuns(func(color, spare [][]float32) {
		original := spare[:3]
		copyPlanes(original, color)
		for i, family := range Families {
			inks := a.Inks[family]
			if inks == (Inks{}) {
				continue
			}
			share := belonging(i, original, spare[3:])
			for c, plane := range color {
				fixed, multiple := float32(0), float32((1+inks[c]/100)*(1+inks[3]/100)-1)
				if a.Absolute {
					fixed, multiple = multiple, fixed
				}
				formula.AddInk(plane, plane, original[c], share, fixed, multiple)
			}
		}
		// Families overlap, and their sum may leave the range.
		for _, plane := range color {
			formula.Clamp(plane, plane)
		}
	}), nil
}

// belonging returns, in one of three spare planes, how far each colour belongs to the family with an index.
func belonging(family int, color, spare [][]float32) []float32 {
	switch {
	case family >= len(Hues):
		formula.Neutrals(spare[0], spare[1], spare[2], color)
		return spare[family-len(Hues)]
	case family%2 == 0:
		c := family / 2
		formula.Primary(spare[0], color[c], color[(c+1)%3], color[(c+2)%3])
	default:
		// A secondary colour lacks the primary that lies opposite.
		c := (family + 3) / 2
		formula.Secondary(spare[0], color[c%3], color[(c+1)%3], color[(c+2)%3])
	}
	return spare[0]
}
