package codec

import (
	"image"
	"math"
	"slices"

	"github.com/easel/easel/internal/codec/meta"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/pixel/kernel"
)

const unusableProfile = "The file's colour profile was left out, because %s."

// colorSpace is what a file can state without a profile.
type colorSpace struct {
	// points are the x and y of white, red, green and blue.
	points [4][2]float64
	// gamma is 0 for sRGB's curve.
	gamma float64
}

var (
	srgbLike = colorSpace{points: [4][2]float64{{0.3127, 0.329}, {0.64, 0.33}, {0.3, 0.6}, {0.15, 0.06}}}
	adobeRGB = colorSpace{points: [4][2]float64{{0.3127, 0.329}, {0.64, 0.33}, {0.21, 0.71}, {0.15, 0.06}}, gamma: 563.0 / 256}
)

// nearSRGB accepts a gamma of 2.2, which is how PNG writers spell sRGB.
func (c colorSpace) nearSRGB() bool {
	for i, p := range c.points {
		if math.Hypot(p[0]-srgbLike.points[i][0], p[1]-srgbLike.points[i][1]) > 0.002 {
			return false
		}
	}
	return c.gamma == 0 || math.Abs(c.gamma-2.2) < 0.03
}

func (c colorSpace) profile() (*icc.Profile, error) {
	at := func(i int) icc.Chromaticity { return icc.Chromaticity{X: c.points[i][0], Y: c.points[i][1]} }
	return icc.FromPrimaries(icc.Primaries{White: at(0), Red: at(1), Green: at(2), Blue: at(3)}, c.gamma)
}

// manageColor leaves s.profile as one that fits the pixels it returns. Only CMYK is converted.
func (s *source) manageColor(pixels raster) raster {
	profile := s.parseProfile()
	switch {
	case s.cmyk:
		s.profile = nil
		return inksToRGB(pixels, s.layout.Depth, s.inkConversion(profile))
	case profile != nil, s.implied == nil:
	case s.layout.Gray:
		if s.implied.gamma != 0 && math.Abs(s.implied.gamma-2.2) >= 0.03 {
			s.note("The file states a gamma of %.2f, but its greys were taken as sRGB.", s.implied.gamma)
		}
	default:
		if profile, err := s.implied.profile(); err == nil {
			s.profile = profile.Bytes()
			s.note("A colour profile was made for the colour space that the file states.")
		} else {
			s.note("The colour space that the file states is impossible, so sRGB was assumed.")
		}
	}
	return pixels
}

func (s *source) parseProfile() *icc.Profile {
	if len(s.profile) == 0 {
		s.profile = nil
		return nil
	}
	wanted := icc.RGB
	if s.cmyk {
		wanted = icc.CMYK
	} else if s.layout.Gray {
		wanted = icc.Gray
	}
	profile, err := icc.Parse(s.profile)
	switch {
	case err != nil:
		s.note(unusableProfile, "it cannot be read ("+err.Error()+")")
	case profile.Space() != wanted:
		s.note(unusableProfile, "it is for "+profile.Space()+" and the picture is "+wanted)
	default:
		return profile
	}
	s.profile = nil
	s.metadata.Omit(meta.PartProfile)
	return nil
}

func (s *source) inkConversion(profile *icc.Profile) func(rgb, inks [][]float32) {
	if profile != nil {
		if transform, err := icc.NewTransform(profile, icc.SRGB()); err == nil {
			s.note("CMYK was converted to sRGB through the file's colour profile.")
			return transform.Convert
		}
	}
	s.note("CMYK was converted to sRGB as for a typical coated press, since the file has no usable colour profile.")
	return printInks
}

// inksToRGB takes a raster of four inks and any alpha.
func inksToRGB(inks raster, depth pixel.Depth, convert func(rgb, inks [][]float32)) raster {
	load, store := kernel.Load8, kernel.Store8
	if depth == pixel.Depth16 {
		load, store = kernel.Load16, kernel.Store16
	}
	return func(rect image.Rectangle, planes [][]byte) {
		stored := slices.Concat(planes[:3], newPlanes(1, len(planes[0])), planes[3:])
		inks(rect, stored)
		const run = 2048
		block := pixel.NewBlock(image.Rect(0, 0, run, 1), pixel.Layout{Alpha: true})
		defer block.Release()
		work := make([][]float32, 4)
		for start := 0; start < area(rect); start += run {
			for c := range work {
				work[c] = block.Planes[c][:min(run, area(rect)-start)]
				load(work[c], stored[c][start*depth.Bytes():])
			}
			convert(work[:3], work)
			for c := range 3 {
				store(planes[c][start*depth.Bytes():], work[c])
			}
		}
	}
}

// press is a Neugebauer model of SWOP coated paper, fitted for each of red, green and blue. solids holds that
// channel for each overprint of full inks, where cyan is bit 0 of the index and black is bit 3; it is negative
// outside sRGB. bend is how far each ink's tints depart from a straight line.
var press = [3]struct {
	solids [16]float32
	bend   [4]float32
}{
	{[16]float32{255, -111, 236, 46, 255, -26, 237, 46, 35, -41, 32, -15, 30, -50, 30, -14}, [4]float32{-0.34, 0.45, -0.14, -0.13}},
	{[16]float32{255, 174, 0, 48, 242, 166, 28, 50, 31, 16, -14, -36, 24, 17, -21, -20}, [4]float32{0.47, -0.37, 1, -0.21}},
	{[16]float32{255, 239, 140, 146, 0, 80, 36, 51, 32, 30, 3, 6, -6, -14, -32, -19}, [4]float32{0.98, 0.25, -0.27, -0.25}},
}

// printInks converts CMYK that has no profile. rgb may be the planes of inks.
func printInks(rgb, inks [][]float32) {
	for i := range inks[0] {
		coverage := [4]float32{inks[0][i], inks[1][i], inks[2][i], inks[3][i]}
		for c := range press {
			mix := press[c].solids
			for ink := 3; ink >= 0; ink-- {
				t, half := coverage[ink], 1<<ink
				t += press[c].bend[ink] * t * (1 - t)
				for j := range half {
					mix[j] += (mix[j+half] - mix[j]) * t
				}
			}
			rgb[c][i] = mix[0] / 255
		}
	}
}
