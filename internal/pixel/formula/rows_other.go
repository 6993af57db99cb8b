// Code generated from the formulas by go generate. DO NOT EDIT.

//go:build !amd64 || purego

package formula

// These are never called: they only let the choice between the two versions compile.

func multiplyAVX2(dst []float32, top []float32, back []float32)                  {}
func screenAVX2(dst []float32, top []float32, back []float32)                    {}
func colorBurnAVX2(dst []float32, top []float32, back []float32)                 {}
func colorDodgeAVX2(dst []float32, top []float32, back []float32)                {}
func linearBurnAVX2(dst []float32, top []float32, back []float32)                {}
func linearDodgeAVX2(dst []float32, top []float32, back []float32)               {}
func hardLightAVX2(dst []float32, top []float32, back []float32)                 {}
func overlayAVX2(dst []float32, top []float32, back []float32)                   {}
func softLightAVX2(dst []float32, top []float32, back []float32)                 {}
func vividLightAVX2(dst []float32, top []float32, back []float32)                {}
func linearLightAVX2(dst []float32, top []float32, back []float32)               {}
func pinLightAVX2(dst []float32, top []float32, back []float32)                  {}
func hardMixAVX2(dst []float32, top []float32, back []float32)                   {}
func softenedMixAVX2(dst []float32, top []float32, back []float32, fill float32) {}
func weakenAVX2(dst []float32, top []float32, share []float32, neutral float32)  {}
func differenceAVX2(dst []float32, top []float32, back []float32)                {}
func exclusionAVX2(dst []float32, top []float32, back []float32)                 {}
func subtractAVX2(dst []float32, top []float32, back []float32)                  {}
func divideAVX2(dst []float32, top []float32, back []float32)                    {}
func chooseAVX2(dstR []float32, dstG []float32, dstB []float32, topR []float32, topG []float32, topB []float32, backR []float32, backG []float32, backB []float32, direction float32) {
}
func combineAVX2(dstR []float32, dstG []float32, dstB []float32, hueR []float32, hueG []float32, hueB []float32, chromaR []float32, chromaG []float32, chromaB []float32, lightR []float32, lightG []float32, lightB []float32) {
}
func uniteAVX2(alpha []float32, share []float32, top []float32, back []float32)                 {}
func fadeAVX2(alpha []float32, share []float32, from []float32, to []float32, amount []float32) {}
func highPassAVX2(dst []float32, sharp []float32, blurred []float32, middle float32)            {}
func unsharpMaskAVX2(dst []float32, sharp []float32, blurred []float32, amount float32, threshold float32) {
}
func shownAVX2(dst []float32, v []float32, alpha []float32)                                   {}
func clampAVX2(dst []float32, v []float32)                                                    {}
func leastAVX2(dst []float32, a []float32, b []float32)                                       {}
func greatestAVX2(dst []float32, a []float32, b []float32)                                    {}
func luminosityAVX2(dst []float32, cR []float32, cG []float32, cB []float32)                  {}
func staircaseAVX2(dst []float32, v []float32, scale float32, offset float32, height float32) {}
func weighAVX2(dst []float32, cR []float32, cG []float32, cB []float32, red float32, green float32, blue float32, offset float32) {
}
func lightnessAVX2(dst []float32, cR []float32, cG []float32, cB []float32)             {}
func grayAVX2(dst []float32, cR []float32, cG []float32, cB []float32, share []float32) {}
func hueAVX2(dst []float32, cR []float32, cG []float32, cB []float32)                   {}
func turnHueAVX2(dstR []float32, dstG []float32, dstB []float32, cR []float32, cG []float32, cB []float32, hue []float32, by []float32) {
}
func saturateAVX2(dstR []float32, dstG []float32, dstB []float32, cR []float32, cG []float32, cB []float32, gain []float32) {
}
func bleachAVX2(dstR []float32, dstG []float32, dstB []float32, cR []float32, cG []float32, cB []float32, amount []float32) {
}
func skinHueAVX2(dst []float32, hue []float32) {}
func raiseVibranceAVX2(dstR []float32, dstG []float32, dstB []float32, cR []float32, cG []float32, cB []float32, skinHue []float32, amount float32) {
}
func lowerVibranceAVX2(dstR []float32, dstG []float32, dstB []float32, cR []float32, cG []float32, cB []float32, amount float32) {
}
func intensifyAVX2(dstR []float32, dstG []float32, dstB []float32, cR []float32, cG []float32, cB []float32, gain float32) {
}
func primaryAVX2(dst []float32, own []float32, next []float32, last []float32)   {}
func secondaryAVX2(dst []float32, own []float32, next []float32, last []float32) {}
func neutralsAVX2(white []float32, middle []float32, black []float32, cR []float32, cG []float32, cB []float32) {
}
func addInkAVX2(dst []float32, sum []float32, v []float32, share []float32, fixed float32, multiple float32) {
}
