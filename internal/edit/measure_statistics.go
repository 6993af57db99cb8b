package edit

import (
	"image"
	"math"
	"slices"
	"strconv"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/look"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/measure"
)

type statisticsResult struct {
	measured
	// Pixels counts those that are partly transparent or partly selected in part.
	Pixels   float64                      `json:"pixels"`
	Channels map[string]channelStatistics `json:"channels"`
	Notes    []string                     `json:"notes,omitempty"`
}

type channelStatistics struct {
	Mean        float64            `json:"mean"`
	Deviation   float64            `json:"deviation"`
	Min         float64            `json:"min"`
	Median      float64            `json:"median"`
	Max         float64            `json:"max"`
	Percentiles map[string]float64 `json:"percentiles"`
	// The clipped shares are percentages.
	ClippedBlack float64   `json:"clipped_black"`
	ClippedWhite float64   `json:"clipped_white"`
	Noise        float64   `json:"noise"`
	Histogram    []float64 `json:"histogram"`
}

func (t *target) measureStatistics(view host.View, a measureArgs) (*statisticsResult, error) {
	view.Region = view.Region.Intersect(t.reachable())
	m, err := t.read(view)
	if err != nil {
		return nil, err
	}
	var selection *pixel.Image
	if t.doc.Selection != nil {
		t.note("Only the selection was measured.")
		if selection, err = t.selection(view.Region); err != nil {
			return nil, err
		}
	}
	channels, err := measure.Statistics(t.call, m, selection)
	if err != nil {
		return nil, err
	}
	if channels[0].Total() == 0 {
		return nil, fault.New(fault.InvalidState, "there is no pixel to measure: all are transparent or outside the selection").
			WithHint("Choose another layer or region, or call select with shape none.")
	}
	result := &statisticsResult{t.measured(view), pixel.Rounded(channels[0].Total(), 1), map[string]channelStatistics{}, t.notes}
	names := []string{"red", "green", "blue", "luminosity"}
	for c, name := range names[len(names)-len(channels):] {
		result.Channels[name] = summarize(channels[c], a.Bins)
	}
	if a.Preview {
		err = t.showHistogram(channels)
	}
	return result, err
}

func summarize(c measure.Channel, bins int) channelStatistics {
	// Three places tell the values of 16 bits apart.
	tone := func(v float64) float64 { return pixel.Rounded(v, 3) }
	mean, deviation := c.Spread()
	black, white := c.Clipped()
	s := channelStatistics{
		Mean: tone(mean), Deviation: tone(deviation), Min: tone(c.Percentile(0)), Median: tone(c.Percentile(50)), Max: tone(c.Percentile(100)),
		Percentiles: map[string]float64{}, ClippedBlack: pixel.Rounded(black, 4), ClippedWhite: pixel.Rounded(white, 4), Noise: tone(c.Noise()),
	}
	for _, percent := range []float64{0.1, 1, 5, 25, 50, 75, 95, 99, 99.9} {
		s.Percentiles[strconv.FormatFloat(percent, 'f', -1, 64)] = tone(c.Percentile(percent))
	}
	for _, weight := range c.Binned(bins) {
		s.Histogram = append(s.Histogram, pixel.Rounded(weight, 0))
	}
	return s
}

// showHistogram draws each channel in a strip of its own.
func (t *target) showHistogram(channels []measure.Channel) error {
	const bar, strip, margin = 2, 90, 8
	tints := []pixel.Color{{R: 1, G: 0.35, B: 0.3}, {R: 0.35, G: 0.85, B: 0.4}, {R: 0.35, G: 0.55, B: 1}, white}
	s := look.NewSheet(image.Pt(256*bar+2*margin, len(channels)*(strip+margin)+margin+look.LabelHeight), t.Fonts)
	defer s.Release()
	for c, tint := range tints[len(tints)-len(channels):] {
		bins, floor := channels[c].Binned(256), (c+1)*(strip+margin)
		s.Shade(image.Rect(margin, floor-strip, margin+256*bar, floor), black, 1)
		// A spike, such as that of clipped pixels, is cut off rather than let flatten the rest.
		sorted := slices.Sorted(slices.Values(bins))
		tallest := sorted[255]
		if usual := 2 * sorted[250]; usual > 0 {
			tallest = min(tallest, usual)
		}
		for tone, weight := range bins {
			height := int(math.Ceil(strip * min(weight/tallest, 1)))
			s.Shade(image.Rect(margin+tone*bar, floor-height, margin+(tone+1)*bar, floor), tint, 1)
		}
	}
	for tone := 0; tone < 256; tone += 32 {
		x := margin + tone*bar
		s.Shade(image.Rect(x, margin, x+1, s.Rect.Max.Y), white, 0.25)
		if err := s.Label(t.call, strconv.Itoa(tone), image.Pt(x+1, s.Rect.Max.Y-look.LabelHeight), s.Rect); err != nil {
			return err
		}
	}
	return s.Attach(t.call)
}
