package vision

import (
	"image"
	"slices"
	"strconv"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/look"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
	"github.com/easel/easel/internal/pixel/resample"
	"github.com/easel/easel/internal/typeset"
)

var tints = [...][3]float32{{1, 0, 0.8}, {0, 0.9, 1}, {1, 0.9, 0}, {0, 1, 0.2}, {1, 0.45, 0}, {0.3, 0.35, 1}}

// Show attaches the picture, dimmed but for the things, which are outlined and, if there are several, numbered from 1.
func (p *Picture) Show(call *command.Call, things []Thing, fonts *typeset.Library) error {
	small, err := p.reduced(call, look.Size)
	if err == nil {
		small, err = look.Thumbnail(call, small, small.Bounds().Size())
	}
	if err != nil {
		return err
	}
	area := small.Bounds()
	sheet, toSheet := look.NewSheet(area.Max, fonts), pixel.Stretching(p.image.Bounds(), area)
	defer sheet.Release()
	sheet.Draw(small)
	light := slices.Repeat([]float32{0.4}, area.Dx()*area.Dy())
	for n, thing := range slices.Backward(things) {
		mask, err := resample.TransformCutOut(call, pixel.Extend(thing.Mask, p.image.Bounds(), pixel.AllSides), toSheet, area)
		if err != nil {
			return err
		}
		mark(sheet, light, mask, tints[n%len(tints)])
	}
	for _, plane := range sheet.Color {
		kernel.Multiply(plane, light)
	}
	for n := 0; n < len(things) && len(things) > 1; n++ {
		// Rival readings often share a corner, so the labels are staggered.
		at := toSheet.Cover(things[n].Mask.Occupied()).Min.Add(image.Pt(n%3*look.LabelHeight, 0))
		if err := sheet.Label(call, strconv.Itoa(n+1), at, area); err != nil {
			return err
		}
	}
	return sheet.Attach(call)
}

// mark tints what a mask covers, strongly at its edge, and lights it.
func mark(sheet look.Sheet, light []float32, mask *pixel.Image, tint [3]float32) {
	const line = 2
	block := pixel.NewBlock(sheet.Rect, mask.Layout())
	defer block.Release()
	mask.Read(block)
	cover, width := block.Color[0], sheet.Rect.Dx()
	for i, amount := range cover {
		if amount == 0 {
			continue
		}
		light[i] = max(light[i], amount)
		inner := amount
		for _, j := range [...]int{i - line, i + line, i - line*width, i + line*width} {
			if j >= 0 && j < len(cover) {
				inner = min(inner, cover[j])
			}
		}
		for channel, plane := range sheet.Color {
			plane[i] += (tint[channel] - plane[i]) * amount * (1 - 0.85*inner)
		}
	}
}
