// Code generated from the formulas by go generate. DO NOT EDIT.

//go:build !(amd64 || arm64) || purego

package formula

// These are never called: they only let the choice between the two versions compile.

func multiplyVector(dst []float32, top []float32, back []float32)                  {}
func screenVector(dst []float32, top []float32, back []float32)                    {}
func colorBurnVector(dst []float32, top []float32, back []float32)                 {}
func colorDodgeVector(dst []float32, top []float32, back []float32)                {}
func linearBurnVector(dst []float32, top []float32, back []float32)                {}
func linearDodgeVector(dst []float32, top []float32, back []float32)               {}
func hardLightVector(dst []float32, top []float32, back []float32)                 {}
func overlayVector(dst []float32, top []float32, back []float32)                   {}
func softLightVector(dst []float32, top []float32, back []float32)                 {}
func vividLightVector(dst []float32, top []float32, back []float32)                {}
func linearLightVector(dst []float32, top []float32, back []float32)               {}
func pinLightVector(dst []float32, top []float32, back []float32)                  {}
func hardMixVector(dst []float32, top []float32, back []float32)                   {}
func softenedMixVector(dst []float32, top []float32, back []float32, fill float32) {}
func weakenVector(dst []float32, top []float32, share []float32, neutral float32)  {}
func differenceVector(dst []float32, top []float32, back []float32)                {}
func exclusionVector(dst []float32, top []float32, back []float32)                 {}
func subtractVector(dst []float32, top []float32, back []float32)                  {}
func divideVector(dst []float32, top []float32, back []float32)                    {}
func chooseVector(dstR []float32, dstG []float32, dstB []float32, topR []float32, topG []float32, topB []float32, backR []float32, backG []float32, backB []float32, direction float32) {
}
func combineVector(dstR []float32, dstG []float32, dstB []float32, hueR []float32, hueG []float32, hueB []float32, chromaR []float32, chromaG []float32, chromaB []float32, lightR []float32, lightG []float32, lightB []float32) {
}
func uniteVector(alpha []float32, share []float32, top []float32, back []float32)                 {}
func fadeVector(alpha []float32, share []float32, from []float32, to []float32, amount []float32) {}
func highPassVector(dst []float32, sharp []float32, blurred []float32, middle float32)            {}
func unsharpMaskVector(dst []float32, sharp []float32, blurred []float32, amount float32, threshold float32) {
}
func shownVector(dst []float32, v []float32, alpha []float32)                                   {}
func clampVector(dst []float32, v []float32)                                                    {}
func leastVector(dst []float32, a []float32, b []float32)                                       {}
func greatestVector(dst []float32, a []float32, b []float32)                                    {}
func luminosityVector(dst []float32, cR []float32, cG []float32, cB []float32)                  {}
func staircaseVector(dst []float32, v []float32, scale float32, offset float32, height float32) {}
func weighVector(dst []float32, cR []float32, cG []float32, cB []float32, red float32, green float32, blue float32, offset float32) {
}
func lightnessVector(dst []float32, cR []float32, cG []float32, cB []float32)             {}
func grayVector(dst []float32, cR []float32, cG []float32, cB []float32, share []float32) {}
func hueVector(dst []float32, cR []float32, cG []float32, cB []float32)                   {}
func turnHueVector(dstR []float32, dstG []float32, dstB []float32, cR []float32, cG []float32, cB []float32, hue []float32, by []float32) {
}
func saturateVector(dstR []float32, dstG []float32, dstB []float32, cR []float32, cG []float32, cB []float32, gain []float32) {
}
func bleachVector(dstR []float32, dstG []float32, dstB []float32, cR []float32, cG []float32, cB []float32, amount []float32) {
}
func skinHueVector(dst []float32, hue []float32) {}
func raiseVibranceVector(dstR []float32, dstG []float32, dstB []float32, cR []float32, cG []float32, cB []float32, skinHue []float32, amount float32) {
}
func lowerVibranceVector(dstR []float32, dstG []float32, dstB []float32, cR []float32, cG []float32, cB []float32, amount float32) {
}
func intensifyVector(dstR []float32, dstG []float32, dstB []float32, cR []float32, cG []float32, cB []float32, gain float32) {
}
func primaryVector(dst []float32, own []float32, next []float32, last []float32)   {}
func secondaryVector(dst []float32, own []float32, next []float32, last []float32) {}
func neutralsVector(white []float32, middle []float32, black []float32, cR []float32, cG []float32, cB []float32) {
}
func addInkVector(dst []float32, sum []float32, v []float32, share []float32, fixed float32, multiple float32) {
}
