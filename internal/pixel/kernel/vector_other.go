//go:build !(amd64 || arm64) || purego

package kernel

const useVectors = false

// These are never called: they only let the choice between the two versions compile.

func load8Vector([]float32, []byte)                                                         {}
func load16Vector([]float32, []byte)                                                        {}
func store8Vector([]byte, []float32)                                                        {}
func store16Vector([]byte, []float32)                                                       {}
func highest8Vector([]byte, []byte)                                                         {}
func highest16Vector([]byte, []byte)                                                        {}
func fillVector([]float32, float32)                                                         {}
func multiplyVector([]float32, []float32)                                                   {}
func multiplyAddVector([]float32, float32, float32)                                         {}
func lerpVector([]float32, []float32, []float32)                                            {}
func unpremultiplyVector([]float32, []float32, float32)                                     {}
func lookupVector([]float32, []float32)                                                     {}
func reverseVector([]float32, []float32)                                                    {}
func transposeVector([]float32, []float32, int, int)                                        {}
func sumRowsVector([]float32, [][]float32, []float32)                                       {}
func convolveVector([]float32, []float32, []int32, []float32, int)                          {}
func bicubicVector([]float32, []float32, int, int, int, float32, float32, float32, float32) {}
func inverseDCTVector([]byte, int, int, []Spectrum, *[64]float32)                           {}
func forwardDCTVector([]Spectrum, []uint64, []byte, int, *[64]float32)                      {}
func interpolateDownVector([]byte, []byte, []byte, uint16)                                  {}
func interpolateBothVector([]byte, []byte, []byte, uint16, uint16)                          {}
func toRGBVector(_, _, _ []byte, _, _, _, _, _, _ int32)                                    {}
func toLumaVector(_, _, _, _ []byte)                                                        {}
func toChromaVector(_, _, _, _, _, _, _, _ []byte)                                          {}
