package host

import (
	"encoding/hex"
	"fmt"

	"github.com/mazznoer/csscolorparser"

	"github.com/easel/easel/internal/pixel"
)

// Color is sRGB red, green, blue and straight alpha. As text it is anything that CSS accepts.
type Color [4]uint8

// Pixel returns the colour as samples, still in sRGB.
func (c Color) Pixel() pixel.Color {
	return pixel.Color{R: float32(c[0]) / 255, G: float32(c[1]) / 255, B: float32(c[2]) / 255, A: float32(c[3]) / 255}
}

// MarshalText writes #rrggbb, with alpha only if there is some.
func (c Color) MarshalText() ([]byte, error) {
	if c[3] == 255 {
		return hex.AppendEncode([]byte("#"), c[:3]), nil
	}
	return hex.AppendEncode([]byte("#"), c[:]), nil
}

// UnmarshalText reads a colour.
func (c *Color) UnmarshalText(text []byte) error {
	parsed, err := csscolorparser.Parse(string(text))
	if err != nil {
		return fmt.Errorf("%q is not a colour such as #ff8800, #ff880080, white or transparent", text)
	}
	c[0], c[1], c[2], c[3] = parsed.Clamp().RGBA255()
	return nil
}
