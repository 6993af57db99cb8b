//go:build !amd64 || purego

package kernel

const useVectors = false

// These are never called: they only let the choice between the two versions compile.

func load8AVX2([]float32, []byte)                                                         {}
func load16AVX2([]float32, []byte)                                                        {}
func store8AVX2([]byte, []float32)                                                        {}
func store16AVX2([]byte, []float32)                                                       {}
func highest8AVX2([]byte, []byte)                                                         {}
func highest16AVX2([]byte, []byte)                                                        {}
func fillAVX2([]float32, float32)                                                         {}
func multiplyAVX2([]float32, []float32)                                                   {}
func multiplyAddAVX2([]float32, float32, float32)                                         {}
func lerpAVX2([]float32, []float32, []float32)                                            {}
func unpremultiplyAVX2([]float32, []float32, float32)                                     {}
func lookupAVX2([]float32, []float32)                                                     {}
func reverseAVX2([]float32, []float32)                                                    {}
func transposeAVX2([]float32, []float32, int, int)                                        {}
func sumRowsAVX2([]float32, [][]float32, []float32)                                       {}
func convolveAVX2([]float32, []float32, []int32, []float32, int)                          {}
func bicubicAVX2([]float32, []float32, int, int, int, float32, float32, float32, float32) {}
func inverseDCTAVX2([]byte, int, int, []Spectrum, *[64]float32)                           {}
func forwardDCTAVX2([]Spectrum, []uint64, []byte, int, *[64]float32)                      {}
func interpolateDownAVX2([]byte, []byte, []byte, uint16)                                  {}
func interpolateBothAVX2([]byte, []byte, []byte, uint16, uint16)                          {}
func toRGBAVX2(_, _, _ []byte, _, _, _, _, _, _ int32)                                    {}
func toLumaAVX2(_, _, _, _ []byte)                                                        {}
func toChromaAVX2(_, _, _, _, _, _, _, _ []byte)                                          {}
