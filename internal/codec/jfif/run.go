package jfif

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/easel/easel/internal/pixel"
)

// run is units that follow each other. Its blocks have the differences between means, as the file does.
type run struct {
	*Scan
	// blocks has room for as many as are wanted.
	blocks []block
	// position is where the next unit starts.
	position uint
}

func (r *run) full() bool { return len(r.blocks) == cap(r.blocks) }

// unitsAtOnce take less than a millisecond.
const unitsAtOnce = 1024

// extend adds the units that start before a position, while there is room.
func (r *run) extend(ctx context.Context, until uint) error {
	for count := 1; r.position < until && !r.full(); count++ {
		unit, position := r.blocks[len(r.blocks):][:r.unitBlocks], r.position
		for i, c := range r.owners {
			w, start := windowAt(r.data, position)
			ahead := w.peek(start)
			m := c.means.find(ahead)
			unit[i] = block(position+m.width())<<16 | block(uint16(m.level(ahead)))
			after, ok := c.levels.skip(w, start+m.width(), ahead<<(m.width()&63))
			if !ok || m.length == 0 {
				return ErrUnusual
			}
			position += after - start
		}
		r.blocks, r.position = r.blocks[:len(r.blocks)+len(unit)], position
		if count%unitsAtOnce == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// finish fills the run from data that ends at a position, and turns the differences into means.
func (r *run) finish(ctx context.Context, end uint) error {
	if err := r.extend(ctx, end); err != nil {
		return err
	}
	if !r.full() || r.position > end {
		return ErrUnusual
	}
	for _, c := range r.channels {
		var mean uint16
		for first := c.first; first < len(r.blocks); first += r.unitBlocks {
			for i := first; i < first+c.blocks.X*c.blocks.Y; i++ {
				mean += uint16(r.blocks[i])
				r.blocks[i] = r.blocks[i]&^0xffff | block(mean)
			}
		}
	}
	return nil
}

// share gets an empty run far towards the end of the data on all cores. Each other core starts in the middle, as
// if a unit began there. It reads nonsense at first, but Huffman codes soon fall into step: once it has a unit in
// common with the true run, all its later ones are true too. A guess that never does costs only time.
func (r *run) share(ctx context.Context, end uint) error {
	const shortestPart = 8 << 16 // bits
	parts := min(uint(runtime.GOMAXPROCS(0)), end/shortestPart)
	if parts < 2 {
		return nil
	}
	bound := func(part int) uint { return uint(part) * (end / parts) }
	guesses := make([]run, parts)
	// The room, which costs nothing until it is used, allows for a part that has less detail than the rest.
	units := min(4*cap(r.blocks)/len(guesses), cap(r.blocks)) / r.unitBlocks
	err := pixel.Parallel(ctx, len(guesses), func(part int) error {
		if part == 0 {
			return r.extend(ctx, bound(1))
		}
		guesses[part] = run{r.Scan, make([]block, 0, units*r.unitBlocks), bound(part)}.guess(ctx, bound(part+1))
		return nil
	})
	for part := 1; part < len(guesses) && err == nil; part++ {
		err = r.join(ctx, guesses[part])
	}
	return err
}

// guess is extend from a position that may be anywhere. An early error only shows that it is not yet in step.
func (r run) guess(ctx context.Context, until uint) run {
	const tries, earlyUnits = 64, 256
	for range tries {
		if r.extend(ctx, until) == nil || len(r.blocks) > earlyUnits*r.unitBlocks {
			return r
		}
		r.blocks, r.position = r.blocks[:0], r.position+1
	}
	return r
}

// join extends the run, a unit at a time, until it meets the guess, and then takes the rest of that.
func (r *run) join(ctx context.Context, guess run) error {
	for r.position < guess.position && !r.full() {
		if err := cmp.Or(ctx.Err(), r.extend(ctx, r.position+1)); err != nil {
			return err
		}
		latest := r.blocks[len(r.blocks)-r.unitBlocks].position()
		i, found := slices.BinarySearchFunc(guess.blocks, latest, func(b block, p uint) int { return cmp.Compare(b.position(), p) })
		if !found || i%r.unitBlocks != 0 {
			continue
		}
		// A guess that goes on past the last unit has read padding, so the true run ends within the data.
		rest := guess.blocks[i+r.unitBlocks:]
		if room := cap(r.blocks) - len(r.blocks); len(rest) > room {
			rest, guess.position = rest[:room], r.position
		}
		r.blocks, r.position = append(r.blocks, rest...), guess.position
	}
	return nil
}
