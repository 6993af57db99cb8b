package typeset

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"unicode"

	"github.com/go-text/typesetting/language"

	"github.com/easel/easel/internal/fault"
)

// picker chooses a typeface for each cluster of one text.
type picker struct {
	library *Library
	size    float64
	region  string
	// want is the aspect of the asked face, which fallbacks imitate.
	want        aspect
	primary     *typeface
	primaryName string

	// opened holds nil for a face that is damaged.
	opened  map[*style]*typeface
	picked  map[pickKey]*typeface
	scripts map[language.Script]string
	orders  map[need][]*face
	missing []rune
}

type pickKey struct {
	cluster string
	script  language.Script
}

// mostMissing is how many characters an error names.
const mostMissing = 10

func newPicker(ctx context.Context, library *Library, t Text) (*picker, error) {
	const longestName = 256
	if len(t.Font) > longestName {
		return nil, fault.New(fault.InvalidArgument, "the font's name is %d bytes long, and the limit is %d", len(t.Font), longestName)
	}
	name := t.Font
	if nameKey(name) == "" {
		name = embeddedFamily
	}
	faces := embeddedCatalog()
	named := faces.find(name)
	if named == nil {
		var err error
		if faces, err = library.installed(ctx, false); err != nil {
			return nil, err
		}
		if named, err = faces.resolve(name); err != nil {
			return nil, err
		}
	}
	want := named.Aspect
	want.Italic = want.Italic || t.Italic
	if t.Bold && !want.bold() {
		want.Weight = boldWeight
	}
	if want != named.Aspect {
		named = restyled(faces[named.familyKey], named, want)
	}
	primary, err := library.newTypeface(named, t.Size, want)
	if err != nil {
		return nil, err
	}
	return &picker{
		library: library, size: t.Size, region: regionOf(t.Content),
		want: want, primary: primary, primaryName: faces.shortestName(named),
		opened:  map[*style]*typeface{named.style: primary},
		picked:  map[pickKey]*typeface{},
		scripts: map[language.Script]string{},
		orders:  map[need][]*face{},
	}, nil
}

// restyled returns the face of the family that is nearest to want and differs from named only as was asked: a light
// face is slanted sooner than swapped for a regular italic.
func restyled(family []*face, named *face, want aspect) *face {
	return nearest(slices.DeleteFunc(slices.Clone(family), func(f *face) bool {
		keepsWeight := f.Aspect.Weight == named.Aspect.Weight || want.Weight != named.Aspect.Weight && f.Aspect.bold()
		keepsSlant := f.Aspect.Italic == named.Aspect.Italic || want.Italic && f.Aspect.Italic
		return !keepsWeight || !keepsSlant
	}), want)
}

// pick returns the typeface that draws the cluster, or nil. letter is one of the script that the cluster stands in.
func (p *picker) pick(ctx context.Context, cluster []rune, letter rune) (*typeface, error) {
	key := pickKey{string(cluster), language.LookupScript(letter)}
	if picked, known := p.picked[key]; known {
		return picked, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if unicode.IsControl(cluster[0]) {
		return nil, nil
	}
	draws := func(t *typeface) bool {
		if t == nil {
			return false
		}
		_, err := t.shape(cluster, 0, len(cluster), key.script, false, nil)
		return err == nil
	}
	// Text fonts have some emoji in outline, but people who type one expect colour.
	emoji := isEmoji(cluster)
	if (!emoji || strings.Contains(p.primary.familyKey, "emoji")) && draws(p.primary) {
		p.picked[key] = p.primary
		return p.primary, nil
	}
	if _, known := p.scripts[key.script]; !known {
		p.scripts[key.script] = scriptName(letter, p.region)
	}
	order, err := p.order(ctx, need{p.scripts[key.script], emoji})
	if err != nil {
		return nil, err
	}
	for _, f := range order {
		if slices.ContainsFunc(cluster, func(r rune) bool { return visible(r) && !f.Coverage.has(r) }) {
			continue
		}
		if t := p.open(f); draws(t) {
			p.picked[key] = t
			return t, nil
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	p.picked[key] = nil
	return nil, nil
}

func (p *picker) order(ctx context.Context, n need) ([]*face, error) {
	if p.orders[n] == nil {
		all, err := p.library.installed(ctx, false)
		if err != nil {
			return nil, err
		}
		p.orders[n] = all.fallbacks(n, p.primary.familyKey, p.want)
	}
	return p.orders[n], nil
}

func (p *picker) open(f *face) *typeface {
	t, known := p.opened[f.style]
	if !known {
		var err error
		if t, err = p.library.newTypeface(f, p.size, p.want); err != nil {
			slog.Debug("passed over a fallback font", "error", err)
		}
		p.opened[f.style] = t
	}
	return t
}

// assign sets the typeface of each character of a cluster, and notes those that have none.
func (p *picker) assign(ctx context.Context, cluster []rune, letter rune, characters []character) error {
	whole, err := p.pick(ctx, cluster, letter)
	if err != nil {
		return err
	}
	for i, r := range cluster {
		t := whole
		if t == nil && i > 0 && !visible(r) {
			t = characters[i-1].typeface
		} else if t == nil {
			// No font has the letter together with its marks, but there may be one for each.
			if t, err = p.pick(ctx, cluster[i:i+1], letter); err != nil {
				return err
			}
			if t == nil && !slices.Contains(p.missing, r) {
				p.missing = append(p.missing, r)
			}
		}
		characters[i].typeface = cmp.Or(t, p.primary)
		if len(p.missing) > mostMissing {
			return p.missingError()
		}
	}
	return nil
}

func (p *picker) missingError() error {
	var names []string
	for _, r := range p.missing[:min(len(p.missing), mostMissing)] {
		names = append(names, fmt.Sprintf("%#U", r))
	}
	list := strings.Join(names, ", ")
	if len(p.missing) > mostMissing {
		list += " and others"
	}
	return fault.New(fault.FontNotFound, "no installed font can draw %s", list).
		WithHint("Take these characters out, or ask the user to install a font that has them, such as one of the Noto fonts.")
}
