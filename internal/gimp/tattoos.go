package gimp

import (
	"context"
	"slices"

	"github.com/easel/easel/internal/gimp/pdb"
)

// untangleTattoos sees to it that no two items share a tattoo, now or later. GIMP's PSD importer takes a layer's from
// the file, whichever it has given out or is about to.
func (s *session) untangleTattoos(ctx context.Context) error {
	var b pdb.Batch
	counter := b.Call("gimp-image-get-tattoo-state", s.id)
	if err := s.gimp.Run(ctx, &b); err != nil {
		return err
	}
	highest, taken := max(counter.Int(), s.live.highestTattoo()), map[int]bool{}
	b = pdb.Batch{}
	claim := func(tattoo int, item func() any) {
		if taken[tattoo] {
			highest++
			b.Call("gimp-item-set-tattoo", item(), highest)
		}
		taken[tattoo] = true
	}
	for n := range walk(s.live.Layers) {
		claim(n.Tattoo, func() any { return n.item })
	}
	for _, channel := range s.live.Channels {
		claim(channel.Tattoo, func() any { return b.Call("gimp-image-get-channel-by-tattoo", s.id, channel.Tattoo) })
	}
	for _, path := range s.live.Paths {
		claim(path.Tattoo, func() any { return b.Call("gimp-image-get-path-by-tattoo", s.id, path.Tattoo) })
	}
	if highest == counter.Int() {
		return nil
	}
	b.Call("gimp-image-set-tattoo-state", s.id, highest+1)
	if err := s.gimp.Run(ctx, &b); err != nil {
		return err
	}
	return s.surveyAfresh(ctx)
}

func (s *state) highestTattoo() (highest int) {
	for n := range walk(s.Layers) {
		highest = max(highest, n.Tattoo)
	}
	for _, e := range slices.Concat(s.Channels, s.Paths) {
		highest = max(highest, e.Tattoo)
	}
	return highest
}
