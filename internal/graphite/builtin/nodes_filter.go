package builtin

import (
	"image"
	"slices"

	"github.com/easel/easel/internal/graphite/builtin/scene"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/filter"
	"github.com/easel/easel/internal/pixel/kernel"
)

var deep = pixel.Layout{Depth: pixel.Depth16, Alpha: true}

func decoded(c pixel.Color) pixel.Color { return eachChannel(c, pixel.DecodeSRGB) }

// affords pays for reading a picture, and for one of its size with a colour for each pixel.
func (c *call) affords(p *scene.Picture) bool {
	return c.spend(float64(p.Colors())) && c.reserve(float64(p.Size.X), float64(p.Size.Y), deep.Channels())
}

// develop makes the picture that has been paid for.
func (c *call) develop(colors pixel.Source, size image.Point) *scene.Picture {
	m, err := pixel.Render(c.ctx, colors, image.Rectangle{Max: size})
	if c.fail(err); err != nil {
		return nil
	}
	return scene.FromPixels(m)
}

func encodeBlock(light *pixel.Block) {
	for _, plane := range light.Color {
		for i, v := range plane {
			plane[i] = float32(pixel.EncodeSRGB(float64(v)))
		}
	}
}

// blur counts its radius in the raster's own pixels, and leaves its edges opaque.
func blur(c *call) value {
	const mostRadius = 1000
	content, radius, asStored := c.item("image_frame"), c.number("radius"), c.flag("gamma")
	picture := cast[*scene.Picture](c, "image_frame", content.element)
	if c.err == nil && (c.flag("box_blur") || radius > mostRadius || !picture.Opaque()) {
		c.refuse("a box blur, a radius over 1000, or the blur of a translucent image")
	}
	if c.err != nil || picture.Uniform() || radius < 0.1 || !c.affords(picture) {
		return content.value()
	}
	change := decoded
	if asStored {
		change = func(color pixel.Color) pixel.Color { return color }
	}
	blurred, err := filter.GaussianBlur(c.ctx, picture.Source(change), radius, image.Rectangle{Max: picture.Size})
	if c.fail(err); err != nil {
		return value{}
	}
	content.element = c.develop(pixel.Func(deep, func(dst *pixel.Block) {
		blurred.Read(dst)
		if kernel.Fill(dst.Alpha, 1); !asStored {
			encodeBlock(dst)
		}
	}), picture.Size)
	return content.value()
}

func mix(c *call) value {
	result, mode, opacity := c.item("over"), blendModes()[c.choice("blend_mode")], float32(c.percent("opacity"))
	if slices.Contains([]blend.Mode{blend.Hue, blend.Saturation, blend.Color, blend.Luminosity}, mode) {
		c.refuse("a mix by hue, saturation, colour or luminosity, for which Graphite has formulas of its own")
	}
	switch over := result.element.(type) {
	case pixel.Color:
		block := pixel.NewBlock(image.Rect(0, 0, 1, 1), deep)
		defer block.Release()
		mixed(colorSource(decoded(over)), colorSource(decoded(c.color("under"))), mode, opacity).Read(block)
		result.element = pixel.Color{R: block.Color[0][0], G: block.Color[1][0], B: block.Color[2][0], A: block.Alpha[0]}
	case *scene.Picture:
		under := get[*scene.Picture](c, "under")
		if c.err != nil || over.Size != under.Size || over.Uniform() || under.Uniform() {
			c.refuse("a mix with an empty image, or of images of two sizes")
		} else if c.spend(float64(under.Colors())) && c.affords(over) {
			result.element = c.develop(mixed(over.Source(decoded), under.Source(decoded), mode, opacity), over.Size)
		}
	default:
		c.refuse("a mix of gradients")
	}
	return result.value()
}

// colorSource is for blocks of one pixel.
func colorSource(color pixel.Color) pixel.Source {
	return pixel.Func(deep, func(dst *pixel.Block) {
		dst.Color[0][0], dst.Color[1][0], dst.Color[2][0], dst.Alpha[0] = color.R, color.G, color.B, color.A
	})
}

// mixed lays one light on another, and encodes the result. Graphite takes both to be multiplied by alpha already,
// but divides only the lower one before it blends them.
func mixed(over, under pixel.Source, mode blend.Mode, opacity float32) pixel.Source {
	return pixel.Func(deep, func(dst *pixel.Block) {
		top, blended := pixel.NewBlock(dst.Rect, deep), pixel.NewBlock(dst.Rect, deep)
		defer top.Release()
		defer blended.Release()
		over.Read(top)
		under.Read(dst)
		blended.Copy(dst)
		blended.Unpremultiply()
		for i, alpha := range top.Alpha {
			for _, plane := range dst.Planes {
				plane[i] *= 1 - alpha*opacity
			}
			dst.Alpha[i] += alpha * opacity
			top.Alpha[i], blended.Alpha[i] = 1, 1
		}
		blend.Over(blended, top, mode)
		for c, plane := range dst.Color {
			for i, light := range blended.Color[c] {
				plane[i] += light * opacity
			}
		}
		encodeBlock(dst)
	})
}
