package matte

import (
	"context"
	"image"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
)

// edge is what is known along a subject's outline, from which each pixel there is unmixed.
type edge struct {
	*grid
	subject set
	// numbers lead from the cells near the outline into guesses. All other cells have none.
	numbers []int32
	guesses []guess
	// wisps may be nil.
	wisps *wisps
}

// guess holds for the middle of a cell, and is interpolated between cells.
type guess struct {
	front, back color
	// frontNoise and backNoise are how far the pure colours stray.
	frontNoise, backNoise float32
	// shape is the smoothed outline. Alpha lies from least to most, whatever the colours say.
	shape, least, most float32
	// wispy is how far alpha is the given one, which is set for each pixel.
	wispy, given float32
}

func (a *guess) add(b *guess, k float32) {
	a.front, a.back = a.front.plus(b.front.times(k)), a.back.plus(b.back.times(k))
	a.frontNoise, a.backNoise = a.frontNoise+b.frontNoise*k, a.backNoise+b.backNoise*k
	a.shape, a.least, a.most = a.shape+b.shape*k, a.least+b.least*k, a.most+b.most*k
	a.wispy += b.wispy * k
}

// trust says how well the colours tell alpha.
func (a *guess) trust() float32 {
	return ramp(a.front.minus(a.back).length()/(2+a.frontNoise/2+a.backNoise), 1, 3)
}

// share is how far a colour is on the way from the back to the front.
func (a *guess) share(c color) float32 {
	span := a.front.minus(a.back)
	// JPEG keeps tone sharper than hue, so tone counts for more.
	axis := span.plus(color{1, 1, 1}.times(2 * span.tone()))
	return c.minus(a.back).dot(axis) / higher(span.dot(axis), 1e-3)
}

func (a *guess) alpha(c color) float32 {
	length := higher(a.front.minus(a.back).length(), 1)
	floor, ceiling := min(0.02+(1+a.backNoise)/length, 0.35), 1-min(0.02+(1+a.frontNoise)/length, 0.35)
	shape := ramp(a.shape, 0.3, 0.7)
	alpha := clamp(shape+(ramp(a.share(c), floor, ceiling)-shape)*a.trust(), ramp(a.least, 0.2, 0.85), ramp(a.most, 0.15, 0.8))
	return alpha + (a.given-alpha)*a.wispy
}

// unmixed takes the background's share out of a colour. The fainter the pixel, the more it relies on the guess.
func (a *guess) unmixed(c color, alpha float32) color {
	if a.wispy > 0.5 {
		// A model's alpha may be mere doubt, so only a colour that looks like a mix of the two is changed.
		share, span, change := clamp(a.share(c), 0, 1), a.front.minus(a.back), c.minus(a.back)
		fits := ramp(change.minus(span.times(share)).length()/(1+a.backNoise+change.length()), 0.4, 0.2)
		return c.plus(span.times(fits * (1 - share) * min(share/alpha, 1)))
	}
	unexplained := c.minus(a.front.times(alpha)).minus(a.back.times(1 - alpha))
	// Hue bleeds across an edge in lenses and in JPEG, so only its tone is believed at once.
	tone := color{1, 1, 1}.times(unexplained.tone())
	unexplained = tone.plus(unexplained.minus(tone).times(alpha * alpha * alpha))
	return a.front.plus(unexplained.times(alpha / (alpha*alpha + (1-alpha)*(1-alpha))))
}

// behind is the colour that makes c again under the unmixed one. The less of it shows, the more it relies on the guess.
func (a *guess) behind(c color, alpha float32) color {
	const doubt = 0.01
	shown := 1 - alpha
	unexplained := c.minus(a.unmixed(c, alpha).times(alpha)).minus(a.back.times(shown))
	return a.back.plus(unexplained.times(shown * (1 + doubt) / (shown*shown + doubt)))
}

// refine turns a subject's cells into a matte.
func (g *grid) refine(ctx context.Context, subject set, kept *wisps) (*Matte, error) {
	mixed := g.mixed(subject)
	if kept != nil {
		mixed = g.where(func(i int) bool { return mixed[i] || kept.cells[i] })
	}
	e := &edge{grid: g, subject: subject, numbers: make([]int32, len(subject)), wisps: kept}
	count := int32(0)
	for i, distance := range g.distances(mixed) {
		if e.numbers[i] = none; distance <= 2 {
			e.numbers[i] = count
			count++
		}
	}
	e.guesses = make([]guess, count)
	front := g.field(g.where(func(i int) bool { return subject[i] && !mixed[i] }))
	back := g.field(g.where(func(i int) bool { return !subject[i] && !mixed[i] }))
	if err := g.inStrips(ctx, func(top, bottom int) {
		for i := top * g.width; i < bottom*g.width; i++ {
			if e.numbers[i] != none {
				e.guesses[e.numbers[i]] = e.guess(i, mixed, front, back)
			}
		}
	}); err != nil {
		return nil, err
	}
	e.smooth()
	var trust, length float32
	for i, m := range mixed {
		if m {
			trust, length = trust+e.guesses[e.numbers[i]].trust(), length+1
		}
	}
	mask, err := pixel.Render(ctx, e.source(pixel.MaskLayout(g.picture.Layout().Depth), e.readMask), g.region)
	return &Matte{Mask: mask, Distinct: float64(trust / max(length, 1)), edge: e}, err
}

func (e *edge) guess(i int, mixed set, front, back *field) (a guess) {
	a.front, a.frontNoise = front.at(i)
	a.back, a.backNoise = back.at(i)
	if e.wisps != nil && e.wisps.cells[i] {
		if a.wispy = 1; front.whole().weight == 0 {
			a.front = a.back
		}
		return a
	}
	if mixed[i] || e.subject[i] {
		a.most = 1
	}
	if !mixed[i] && e.subject[i] {
		a.least = 1
	}
	at := e.place(i)
	for _, step := range steps {
		if e.subject[e.nearest(at.X+step.X, at.Y+step.Y)] {
			a.shape += 0.1
		}
	}
	if e.subject[i] {
		a.shape += 0.2
	}
	// A cell apart from the subject that seems mostly covered has a shadow on it instead.
	if a.shape == 0 && a.share(e.cells[i]) > 0.5 {
		a.most = 0
	}
	// A thin part has no pure cell. The body's colour holds for it if it is a paler form of that, as hair is.
	var boldest color
	thin := true
	e.around(i, 2, func(j int) {
		if change := e.cells[j].minus(a.back); e.subject[j] && change.dot(change) > boldest.dot(boldest) {
			boldest = change
		}
		thin = thin && !front.known[j]
	})
	if body := a.front.minus(a.back); thin && boldest != (color{}) &&
		(boldest.dot(body) < 0.95*boldest.length()*body.length() || boldest.length() > body.length() || front.whole().weight == 0) {
		a.front, a.frontNoise = a.back.plus(boldest), 0
	}
	return a
}

// smooth keeps the steps between cells from showing in the matte.
func (e *edge) smooth() {
	smoothed := make([]guess, len(e.guesses))
	for i, number := range e.numbers {
		if number == none {
			continue
		}
		at, own := e.place(i), &e.guesses[number]
		smoothed[number].add(own, 0.2)
		for _, step := range steps {
			other := own
			if n := e.numbers[e.nearest(at.X+step.X, at.Y+step.Y)]; n != none {
				other = &e.guesses[n]
			}
			smoothed[number].add(other, 0.1)
		}
		// The outline itself is smooth already, and thin parts would fade.
		smoothed[number].shape = own.shape
	}
	e.guesses = smoothed
}

// source has no detail away from the outline.
func (e *edge) source(layout pixel.Layout, read func(dst *pixel.Block)) pixel.Source {
	return pixel.WithHints(pixel.Func(layout, read), pixel.Hints{Core: pixel.Everywhere, Flat: func(rect image.Rectangle) bool {
		cells := e.toCells().Cover(rect).Intersect(e.bounds())
		for y := cells.Min.Y; y < cells.Max.Y; y++ {
			for _, number := range e.numbers[y*e.width:][cells.Min.X:cells.Max.X] {
				if number != none {
					return false
				}
			}
		}
		return true
	}})
}

// unmix visits a rectangle, which lies within the region: whole for runs of samples far from the outline, and
// partial for each of the others.
func (e *edge) unmix(rect image.Rectangle, whole func(from, to int, subject bool), partial func(i int, c color, a *guess)) {
	colors := pixel.NewBlock(rect, e.picture.Layout())
	defer colors.Release()
	e.picture.Read(colors)
	var given []float32
	if e.wisps != nil {
		block := pixel.NewBlock(rect, e.wisps.mask.Layout())
		defer block.Release()
		e.wisps.mask.Read(block)
		given = block.Color[0]
	}
	var a guess
	local, scale := rect.Sub(e.region.Min), 1/float32(e.factor)
	for y := local.Min.Y; y < local.Max.Y; y++ {
		row, start := y/e.factor*e.width, (y-local.Min.Y)*local.Dx()-local.Min.X
		for x, column := local.Min.X, local.Min.X/e.factor; x < local.Max.X; column++ {
			if e.numbers[row+column] == none {
				for (column+1)*e.factor < local.Max.X && e.numbers[row+column+1] == none {
					column++
				}
				end := min((column+1)*e.factor, local.Max.X)
				whole(start+x, start+end, e.subject[row+column])
				x = end
			}
			for ; x < min((column+1)*e.factor, local.Max.X); x++ {
				if e.between(&a, (float32(x)+0.5)*scale-0.5, (float32(y)+0.5)*scale-0.5) {
					if a.wispy > 0 {
						a.given = given[start+x]
					}
					partial(start+x, colorAt(colors, start+x), &a)
				} else {
					whole(start+x, start+x+1, e.subject[row+column])
				}
			}
		}
	}
}

// between interpolates the guesses, if there are any all around.
func (e *edge) between(a *guess, x, y float32) bool {
	*a, x, y = guess{}, higher(x, 0), higher(y, 0)
	left, top := int(x), int(y)
	x, y = x-float32(left), y-float32(top)
	for corner, weight := range [4]float32{(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y} {
		number := e.numbers[e.nearest(left+corner%2, top+corner/2)]
		if number == none {
			return false
		}
		a.add(&e.guesses[number], weight)
	}
	return true
}

func (e *edge) readMask(dst *pixel.Block) {
	dst.Clear()
	e.unmix(dst.Rect, func(from, to int, subject bool) {
		if subject {
			kernel.Fill(dst.Color[0][from:to], 1)
		}
	}, func(i int, c color, a *guess) { dst.Color[0][i] = a.alpha(c) })
}

// Rim returns the subject's own colour wherever it covers only part of a pixel, and is transparent elsewhere. Laid
// over the picture, it takes away the fringe that the old background would leave. It is nil if there is none to take.
func (m *Matte) Rim(ctx context.Context) (*pixel.Image, error) { return m.rim(ctx, (*guess).unmixed) }

// Behind is Rim for the background: it takes away the subject's share.
func (m *Matte) Behind(ctx context.Context) (*pixel.Image, error) { return m.rim(ctx, (*guess).behind) }

func (m *Matte) rim(ctx context.Context, own func(a *guess, c color, alpha float32) color) (*pixel.Image, error) {
	if m.edge == nil {
		return nil, nil
	}
	// The rim keeps to pixels that are still partial in a mask of 8 bits.
	const faintest = 1.0 / 255
	layout := m.edge.picture.Layout()
	layout.Alpha = true
	return pixel.Render(ctx, m.edge.source(layout, func(dst *pixel.Block) {
		dst.Clear()
		last := len(dst.Color) - 1
		m.edge.unmix(dst.Rect, func(int, int, bool) {}, func(i int, c color, a *guess) {
			if alpha := a.alpha(c); alpha > faintest && alpha < 1-faintest {
				c = own(a, c, alpha).times(1.0 / 255)
				dst.Color[0][i], dst.Color[last/2][i], dst.Color[last][i], dst.Alpha[i] = clamp(c.r, 0, 1), clamp(c.g, 0, 1), clamp(c.b, 0, 1), 1
			}
		})
	}), m.Mask.Occupied())
}
