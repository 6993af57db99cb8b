package pixel

import "math"

// DecodeSRGB returns the light that an sRGB value stands for.
func DecodeSRGB(value float64) float64 {
	if value <= 0.04045 {
		return value / 12.92
	}
	return math.Pow((value+0.055)/1.055, 2.4)
}

// EncodeSRGB is the inverse of DecodeSRGB.
func EncodeSRGB(light float64) float64 {
	if light <= 0.0031308 {
		return light * 12.92
	}
	return 1.055*math.Pow(light, 1/2.4) - 0.055
}
