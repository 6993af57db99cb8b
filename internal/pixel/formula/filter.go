package formula

import "github.com/easel/easel/internal/pixel/sample"

// highPass is what a blur removed, about middle grey.
//
//formula:rows
func highPass(sharp, blurred float32, middle uniform) float32 { return clamp(sharp - blurred + middle) }

// unsharpMask adds an amount of what a blur removed, as far as that exceeds the threshold.
//
//formula:rows
func unsharpMask(sharp, blurred float32, amount, threshold uniform) float32 {
	detail := (sharp - blurred) * amount
	excess := sample.Max(sample.Abs(detail)-threshold, 0)
	return clamp(sample.Pick(detail > 0, sharp+excess, sharp-excess))
}

// shown is a sample where its pixel is at all visible, and elsewhere zero.
//
//formula:rows
func shown(v, alpha float32) float32 { return sample.Pick(alpha > 0, v, 0) }
