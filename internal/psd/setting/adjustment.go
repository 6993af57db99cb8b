package setting

import (
	"cmp"
	"math"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel/tone"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/psd/descriptor"
	"github.com/easel/easel/internal/wire"
)

// reading is an adjustment's block on its way into settings.
type reading struct {
	*Reader
	data   wire.Reader
	blocks psd.Blocks
	tone.Adjustment
	gaps Gaps
}

// writing is the reverse.
type writing struct {
	gray bool
	wire.Writer
	tone.Adjustment
}

var adjustments = []struct {
	kind  tone.Kind
	key   string
	read  func(*reading)
	write func(*writing)
}{
	{tone.Curves, "curv", (*reading).curves, (*writing).curves},
	{tone.Levels, "levl", (*reading).levels, (*writing).levels},
	{tone.BrightnessContrast, "brit", (*reading).brightness, (*writing).brightness},
	{tone.Exposure, "expA", (*reading).exposure, (*writing).exposure},
	{tone.HueSaturation, "hue2", (*reading).hue, (*writing).hue},
	{tone.Vibrance, "vibA", (*reading).vibrance, (*writing).vibrance},
	{tone.ColorBalance, "blnc", (*reading).balance, (*writing).balance},
	{tone.Invert, "nvrt", func(*reading) {}, func(*writing) {}},
	{tone.Threshold, "thrs", func(r *reading) { r.Threshold = r.short() }, func(w *writing) { w.shorts(w.Threshold) }},
	{tone.Posterize, "post", func(r *reading) { r.Steps = r.data.Uint(2) }, func(w *writing) { w.Int(2, w.Steps) }},
	{tone.GradientMap, "grdm", (*reading).gradientMap, (*writing).gradientMap},
	{tone.BlackAndWhite, "blwh", (*reading).blackAndWhite, (*writing).blackAndWhite},
	{tone.ChannelMixer, "mixr", (*reading).mixer, (*writing).mixer},
	{tone.SelectiveColor, "selc", (*reading).selective, (*writing).selective},
	{tone.PhotoFilter, "phfl", (*reading).photoFilter, (*writing).photoFilter},
}

const (
	lookupKey = "clrL"
	oldHueKey = "hue "
	// extraKey holds a preset's name, and the settings of Brightness/Contrast.
	extraKey = "CgEd"
)

func adjustmentKeys() []string {
	keys := []string{lookupKey, oldHueKey}
	for _, a := range adjustments {
		keys = append(keys, a.key)
	}
	return keys
}

// Adjustment returns nil for one that Easel does not have. Without gaps, that one changes nothing.
func (r *Reader) Adjustment(blocks psd.Blocks) (*tone.Adjustment, Gaps) {
	for _, form := range adjustments {
		if !blocks.Has(form.key) {
			continue
		}
		a := reading{Reader: r, data: wire.Reader{Rest: blocks.Find(form.key).Data}, blocks: blocks, Adjustment: tone.Adjustment{Kind: form.kind}}
		if form.read(&a); a.data.Err != nil {
			a.gaps.add("settings of " + form.kind.Title() + " that cannot be read")
		} else if err := a.Validate(); err != nil {
			a.gaps.add(form.kind.Title() + " (" + fault.From(err).Message + ")")
		}
		if a.gaps != nil {
			return nil, a.gaps
		}
		return &a.Adjustment, nil
	}
	if !blocks.Has(lookupKey) {
		return nil, Gaps{"Hue/Saturation as Photoshop 4 stored it"}
	}
	data := wire.Reader{Rest: blocks.Find(lookupKey).Data}
	data.Uint(2)
	if table := descriptor.Read(&data); data.Err == nil && len(table.Items) == 0 {
		return nil, nil
	}
	return nil, Gaps{"Color Lookup"}
}

// WithAdjustment replaces a layer's adjustment. Settings are rounded to the steps that Photoshop has.
func WithAdjustment(blocks psd.Blocks, a tone.Adjustment, gray bool) psd.Blocks {
	switch {
	case a.Kind == tone.Desaturate && a.Method == tone.Luminosity:
		a = tone.Adjustment{Kind: tone.ChannelMixer, Mixes: map[tone.Channel]tone.Mix{tone.Composite: {30, 59, 11}}}
	case a.Kind == tone.Desaturate:
		a = tone.Adjustment{Kind: tone.HueSaturation, Saturation: -100}
	}
	blocks = blocks.Without(append(adjustmentKeys(), extraKey)...)
	for _, form := range adjustments {
		if form.kind == a.Kind {
			w := writing{gray: gray, Adjustment: a}
			form.write(&w)
			blocks = blocks.With(form.key, w.Writer)
		}
	}
	if a.Kind != tone.BrightnessContrast {
		return blocks
	}
	return described{key: extraKey, Object: descriptor.New("null", "Vrsn", 1, "Brgh", whole(a.Brightness), "Cntr", whole(a.Contrast),
		"means", middleTone, "Lab ", false, "useLegacy", a.Legacy, "Auto", false)}.into(blocks)
}

func (r *reading) short() float64 { return float64(r.data.Int(2)) }

func (r *reading) shorts(into []float64) {
	for i := range into {
		into[i] = r.short()
	}
}

func (w *writing) shorts(values ...float64) {
	for _, value := range values {
		w.Int(2, whole(value))
	}
}

// channelsOf lists the channels as a file numbers them. A grey one uses its only colour, and not the composite.
func channelsOf(gray bool) []tone.Channel {
	if gray {
		return []tone.Channel{"", tone.Composite}
	}
	return []tone.Channel{tone.Composite, tone.Red, tone.Green, tone.Blue}
}

func setChannel[T any](r *reading, settings *map[tone.Channel]T, index int, value T) {
	channels := channelsOf(r.gray)
	if index >= len(channels) {
		return
	}
	channel := cmp.Or(channels[index], tone.Composite)
	if _, taken := (*settings)[channel]; taken {
		r.gaps.add("two settings for one channel")
	} else if *settings == nil {
		*settings = map[tone.Channel]T{}
	}
	(*settings)[channel] = value
}

func (r *reading) curves() {
	if r.data.Uint(1) != 0 {
		r.gaps.add("Curves drawn by hand")
		return
	}
	counted, present := r.data.Uint(2) != 1, r.data.Uint(4)
	if counted {
		present = 1<<min(present, 4) - 1
	}
	for index := range 4 {
		if present&(1<<index) == 0 {
			continue
		}
		points := make([]tone.Point, r.data.Uint(2))
		for i := range points {
			points[i][1], points[i][0] = r.short(), r.short()
		}
		if len(points) != 2 || points[0] != linearContour[0] || points[1] != linearContour[1] {
			setChannel(r, &r.Curves, index, points)
		}
	}
}

// curves writes each curve twice, as Photoshop does: for old readers, and then after its channel's number.
func (w *writing) curves() {
	var plain, numbered wire.Writer
	present, count := 0, 0
	for index, channel := range channelsOf(w.gray) {
		if points := wholePoints(w.Curves[channel]); points != nil {
			present, count = present|1<<index, count+1
			plain.Bytes(points)
			numbered.Int(2, index)
			numbered.Bytes(points)
		}
	}
	w.Int(1, 0, 0, 1)
	w.Int(4, present)
	w.Bytes(plain)
	w.Key("Crv ")
	w.Int(2, 4)
	w.Int(4, count)
	w.Bytes(numbered)
}

// wholePoints stores a curve by rising input. Of points that round to one input, it keeps the last.
func wholePoints(points []tone.Point) []byte {
	outputs := map[int]int{}
	for _, point := range points {
		outputs[whole(point[0])] = whole(point[1])
	}
	if len(outputs) < 2 {
		return nil
	}
	var w wire.Writer
	w.Int(2, len(outputs))
	for input := range 256 {
		if output, ok := outputs[input]; ok {
			w.Int(2, output, input)
		}
	}
	return w
}

func (r *reading) levels() {
	r.data.Uint(2)
	for index := range 4 {
		levels := tone.Range{InputBlack: r.short(), InputWhite: r.short(), OutputBlack: r.short(), OutputWhite: r.short(), Gamma: r.short() / 100}
		if levels != tone.FullRange {
			setChannel(r, &r.Levels, index, levels)
		}
	}
}

func (w *writing) levels() {
	const records = 29
	w.Int(2, 2)
	channels := append(channelsOf(w.gray), make([]tone.Channel, records)...)
	for _, channel := range channels[:records] {
		l := cmp.Or(w.Levels[channel], tone.FullRange)
		black := min(math.Round(l.InputBlack), 254)
		w.shorts(black, max(l.InputWhite, black+1), l.OutputBlack, l.OutputWhite, l.Gamma*100)
	}
}

const middleTone = 127

func (r *reading) brightness() {
	r.Brightness, r.Contrast, r.Legacy = r.short(), r.short(), true
	if d := describe(r.blocks, extraKey); d.Get("Brgh") != nil {
		r.Brightness, r.Contrast, r.Legacy = d.Number("Brgh", 0), d.Number("Cntr", 0), d.Bool("useLegacy", false)
	}
}

func (w *writing) brightness() {
	if w.Legacy {
		w.shorts(w.Brightness, w.Contrast, middleTone, 0)
	} else {
		w.Int(2, 0, 0, 0, 0)
	}
}

func (r *reading) exposure() {
	r.data.Uint(2)
	for _, value := range []*float64{&r.Exposure, &r.Offset, &r.Gamma} {
		// The dialog has four decimals. The rest is the noise of 32 bits.
		*value = math.Round(float64(math.Float32frombits(uint32(r.data.Uint(4))))*1e4) / 1e4
	}
}

func (w *writing) exposure() {
	w.Int(2, 1)
	for _, value := range []float64{w.Exposure, w.Offset, cmp.Or(w.Gamma, 1)} {
		w.Int(4, int(math.Float32bits(float32(value))))
	}
}

func (r *reading) hue() {
	var tint, shift [3]float64
	r.data.Uint(2)
	r.Colorize = r.data.Uint(2)>>8 != 0
	r.shorts(tint[:])
	if r.shorts(shift[:]); r.Colorize {
		shift = tint
		shift[0] = math.Remainder(tint[0], 360)
	}
	r.Hue, r.Saturation, r.Lightness = shift[0], shift[1], shift[2]
	for _, family := range tone.Hues {
		var band tone.Band
		r.shorts(band.Edges[:])
		if band.Hue, band.Saturation, band.Lightness = r.short(), r.short(), r.short(); band != (tone.Band{Edges: band.Edges}) {
			r.Bands = with(r.Bands, family, band)
		}
	}
}

func with[T any](settings map[tone.Family]T, family tone.Family, value T) map[tone.Family]T {
	if settings == nil {
		settings = map[tone.Family]T{}
	}
	settings[family] = value
	return settings
}

func (w *writing) hue() {
	w.Int(2, 2)
	w.Bool(1, w.Colorize)
	if w.Int(1, 0); w.Colorize {
		w.shorts(w.Hue, w.Saturation, w.Lightness, 0, 0, 0)
	} else {
		w.shorts(0, 25, 0, w.Hue, w.Saturation, w.Lightness)
	}
	for _, family := range tone.Hues {
		band := cmp.Or(w.Bands[family], tone.UsualBand(family))
		w.shorts(band.Edges[:]...)
		w.shorts(band.Hue, band.Saturation, band.Lightness)
	}
}

func (r *reading) vibrance() {
	o := descriptor.Read(&r.data)
	r.Vibrance, r.Saturation = o.Number("vibrance", 0), o.Number("Strt", 0)
	for _, item := range o.Items {
		// New versions have added white balance to this layer.
		if key := strings.ToLower(item.Key); o.Number(item.Key, 0) != 0 && (strings.Contains(key, "temp") || strings.Contains(key, "tint")) {
			r.gaps.add("Vibrance with white balance")
		}
	}
}

func (w *writing) vibrance() {
	descriptor.Write(&w.Writer, descriptor.New("null", "vibrance", whole(w.Vibrance), "Strt", whole(w.Saturation)))
}

func (r *reading) balance() {
	for _, tones := range []*tone.Balance{&r.Shadows, &r.Midtones, &r.Highlights} {
		r.shorts(tones[:])
	}
	r.PreserveLuminosity = r.data.Uint(1) != 0
}

func (w *writing) balance() {
	for _, tones := range []tone.Balance{w.Shadows, w.Midtones, w.Highlights} {
		w.shorts(tones[:]...)
	}
	w.Bool(1, w.PreserveLuminosity)
}
