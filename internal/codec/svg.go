package codec

import (
	"encoding/xml"
	"io"

	"github.com/easel/easel/internal/fault"
)

// MeasureSVG reads a drawing to its end, and returns the width and height that it states in plain numbers.
func MeasureSVG(r io.Reader) (width, height float64, err error) {
	var root struct {
		XMLName xml.Name `xml:"http://www.w3.org/2000/svg svg"`
		Width   float64  `xml:"width,attr"`
		Height  float64  `xml:"height,attr"`
	}
	if err := xml.NewDecoder(r).Decode(&root); err != nil {
		return 0, 0, fault.New(fault.FileDamaged, "it is not a whole SVG: %w", err)
	}
	return root.Width, root.Height, nil
}
