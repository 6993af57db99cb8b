// Package measure reads numbers off a picture: how its tones are spread, how noisy it is, and how far it leans.
package measure

import (
	"context"
	"image"
	"math"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
	"github.com/easel/easel/internal/pixel/sample"
)

// Histogram is the weight of the pixels at each stored value: 256 or 65,536 of them. Its methods answer in tones
// from 0 to 255 at either depth.
type Histogram []float64

// Total is the weight of all pixels.
func (h Histogram) Total() (total float64) {
	for _, weight := range h {
		total += weight
	}
	return total
}

func (h Histogram) tone(value float64) float64 { return value * 255 / float64(len(h)-1) }

// Spread returns the mean and the standard deviation.
func (h Histogram) Spread() (mean, deviation float64) {
	total := h.Total()
	for value, weight := range h {
		mean += float64(value) * weight / total
	}
	var variance float64
	for value, weight := range h {
		variance += (float64(value) - mean) * (float64(value) - mean) * weight / total
	}
	return h.tone(mean), h.tone(math.Sqrt(variance))
}

// Percentile returns the lowest tone that the given percentage of the pixels does not exceed. At 0 it is the
// minimum, and at 100 the maximum.
func (h Histogram) Percentile(percent float64) float64 {
	value, _ := h.rank(percent / 100)
	return h.tone(float64(value))
}

// rank returns the value at a share of the weight, and how far through that value's own weight the share lies.
func (h Histogram) rank(share float64) (value int, within float64) {
	wanted, below := h.Total()*share, 0.0
	for value, weight := range h {
		if weight > 0 && below+weight >= wanted {
			return value, (wanted - below) / weight
		}
		below += weight
	}
	return 0, 0
}

// Clipped returns the percentages of the pixels at the very lowest and the very highest value.
func (h Histogram) Clipped() (black, white float64) {
	return 100 * h[0] / h.Total(), 100 * h[len(h)-1] / h.Total()
}

// Binned gathers the values into a number of equal bins, at most 256.
func (h Histogram) Binned(count int) []float64 {
	bins := make([]float64, count)
	for value, weight := range h {
		bins[int(h.tone(float64(value))+0.5)*count/256] += weight
	}
	return bins
}

// Channel is what is known of one channel.
type Channel struct {
	Histogram
	// roughness counts how far pixels differ from what their eight neighbours predict.
	roughness Histogram
}

// Noise estimates the standard deviation of the pixel-to-pixel noise, in tones. It goes by the median of Immerkær's
// operator, which is blind to gradients, so edges do not count; texture as fine as noise does.
func (c Channel) Noise() float64 {
	const operatorGain, medianOfNormal = 6, 0.6745
	value, within := c.roughness.rank(0.5)
	if value == 0 {
		return 0
	}
	return c.tone((float64(value) - 0.5 + within) / operatorGain / medianOfNormal)
}

// Statistics returns the one channel of a grey picture, or else red, green, blue and luminosity. Each pixel counts as
// much as it is opaque and, unless the selection is nil, selected.
func Statistics(ctx context.Context, m *pixel.Image, selection *pixel.Image) ([]Channel, error) {
	// A few million samples fix the noise well enough.
	const band, noiseSamples = 16, 2 << 20
	bounds := m.Bounds()
	noiseStep := 1 + bounds.Dx()*bounds.Dy()/noiseSamples
	tallies := make([][]Channel, min(runtime.GOMAXPROCS(0), bounds.Dy()/band+1))
	var next atomic.Int64
	err := pixel.Parallel(ctx, len(tallies), func(worker int) error {
		tallies[worker] = newChannels(m.Layout())
		for ctx.Err() == nil {
			top := bounds.Min.Y + int(next.Add(band)) - band
			if top >= bounds.Max.Y {
				break
			}
			rect := image.Rect(bounds.Min.X, top, bounds.Max.X, top+band).Intersect(bounds)
			tally(tallies[worker], m, selection, rect, noiseStep)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	for _, other := range tallies[1:] {
		for c, channel := range tallies[0] {
			for value := range channel.Histogram {
				channel.Histogram[value] += other[c].Histogram[value]
				channel.roughness[value] += other[c].roughness[value]
			}
		}
	}
	return tallies[0], nil
}

func newChannels(layout pixel.Layout) []Channel {
	channels := make([]Channel, 4)
	if layout.Gray {
		channels = channels[:1]
	}
	values := int(layout.Depth.Max()) + 1
	for c := range channels {
		channels[c] = Channel{make(Histogram, values), make(Histogram, values)}
	}
	return channels
}

// tally counts the rows of rect, and the roughness of every so many of them.
func tally(channels []Channel, m, selection *pixel.Image, rect image.Rectangle, noiseStep int) {
	padded := rect.Inset(-1).Intersect(m.Bounds())
	block, extra := pixel.NewBlock(padded, pixel.Layout{Gray: m.Layout().Gray, Alpha: true}), pixel.NewBlock(padded, pixel.Layout{Gray: true})
	defer block.Release()
	defer extra.Release()
	m.Read(block)
	if selection != nil {
		selection.Read(extra)
		kernel.Multiply(block.Alpha, extra.Color[0])
	}
	planes := block.Color
	if !m.Layout().Gray {
		red, green, blue := block.Color[0], block.Color[1], block.Color[2]
		for i := range red {
			extra.Color[0][i] = sample.Luminosity(red[i], green[i], blue[i])
		}
		planes = slices.Concat(planes, extra.Color)
	}
	width, top := rect.Dx(), float32(m.Layout().Depth.Max())
	for c, plane := range planes {
		for y := rect.Min.Y; y < rect.Max.Y; y++ {
			start := (y - padded.Min.Y) * width
			counts, weights := channels[c].Histogram, block.Alpha[start:][:width]
			for x, v := range plane[start:][:width] {
				counts[int(v*top+0.5)] += float64(weights[x])
			}
			if y%noiseStep == 0 && y > padded.Min.Y && y < padded.Max.Y-1 {
				channels[c].tallyRoughness(plane[start-width:], block.Alpha[start-width:], width)
			}
		}
	}
}

// tallyRoughness counts the second of three rows.
func (c Channel) tallyRoughness(rows, weights []float32, width int) {
	top := len(c.roughness) - 1
	curve := func(i int) float32 { return rows[i-1] - 2*rows[i] + rows[i+1] }
	for i := width + 1; i < 2*width-1; i++ {
		response := math.Abs(float64(curve(i-width) - 2*curve(i) + curve(i+width)))
		c.roughness[min(int(response*float64(top)+0.5), top)] += float64(weights[i])
	}
}

// Average returns the mean colour of a small picture, in which each pixel counts as much as it is opaque.
func Average(m *pixel.Image) pixel.Color {
	block := pixel.NewBlock(m.Bounds(), pixel.Layout{Alpha: true})
	defer block.Release()
	m.Read(block)
	block.Premultiply()
	var sums [4]float64
	for c, plane := range block.Planes {
		for _, v := range plane {
			sums[c] += float64(v)
		}
	}
	if sums[3] == 0 {
		return pixel.Color{}
	}
	mean := func(c int) float32 { return float32(sums[c] / sums[3]) }
	return pixel.Color{R: mean(0), G: mean(1), B: mean(2), A: float32(sums[3] / float64(len(block.Alpha)))}
}
