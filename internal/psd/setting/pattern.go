package setting

import (
	"bytes"
	"context"

	"github.com/easel/easel/internal/pixel/pattern"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/wire"
)

// maxPatternPixels bounds all the patterns that one file has decoded. Any more count as missing.
const maxPatternPixels = 32 << 20

// patterns are a file's, by their identities. Each is decoded when it is first used.
type patterns struct {
	stored  map[string]storedPattern
	decoded map[string]pattern.Fill
	pixels  int
}

type storedPattern struct {
	mode            psd.Mode
	palette, planes []byte
}

func findPatterns(blocks psd.Blocks) patterns {
	p := patterns{stored: map[string]storedPattern{}, decoded: map[string]pattern.Fill{}}
	for _, key := range []string{"Patt", "Pat2", "Pat3"} {
		for list := (wire.Reader{Rest: blocks.Find(key).Data}); len(list.Rest) > 0; {
			r := wire.Reader{Rest: list.Sized()}
			list.Bytes(wire.Padding(len(r.Rest), 4))
			r.Uint(4)
			stored := storedPattern{mode: psd.Mode(r.Uint(4))}
			r.Bytes(4)
			r.Unicode()
			id := r.Pascal(1)
			if stored.mode == psd.Indexed {
				stored.palette = r.Bytes(3*256 + 4)
			}
			r.Uint(4)
			if stored.planes = r.Sized(); r.Err == nil {
				p.stored[id] = stored
			}
		}
	}
	return p
}

// load returns a fill without a picture if the pattern is missing or cannot be read.
func (p *patterns) load(id string) pattern.Fill {
	if _, ok := p.decoded[id]; !ok {
		p.decoded[id] = p.decode(p.stored[id])
	}
	return p.decoded[id]
}

func (p *patterns) decode(stored storedPattern) pattern.Fill {
	r := wire.Reader{Rest: stored.planes}
	size, count := r.Rect().Size(), r.Uint(4)
	if min(size.X, size.Y) < 1 || max(size.X, size.Y) > psd.MaxSide || size.X*size.Y > maxPatternPixels-p.pixels ||
		stored.mode != psd.RGB && stored.mode != psd.Gray && stored.mode != psd.Indexed {
		return pattern.Fill{}
	}
	p.pixels += size.X * size.Y
	// Most of the slots are empty. The colours come first, and any alpha is the next that is not.
	var planes [][]byte
	for slot := 0; slot < count+2 && len(planes) <= stored.mode.Colors() && r.Err == nil; slot++ {
		if r.Uint(4) == 0 {
			continue
		}
		if plane := (wire.Reader{Rest: r.Sized()}); len(plane.Rest) > 0 {
			depth := plane.Uint(4)
			plane.Bytes(16 + 2)
			samples, err := psd.DecodePlane(context.Background(), plane.Uint(1), plane.Rest, size, depth)
			if err != nil {
				return pattern.Fill{}
			}
			planes = append(planes, samples)
		}
	}
	if len(planes) < stored.mode.Colors() {
		return pattern.Fill{}
	}
	return pattern.Fill{Width: size.X, Height: size.Y, Pix: stored.interleave(planes, size.X*size.Y)}
}

func (s storedPattern) interleave(planes [][]byte, count int) []byte {
	pix, colors := bytes.Repeat([]byte{255}, 4*count), s.mode.Colors()
	// A sample's last byte is its highest.
	sample := func(plane []byte, i int) byte { return plane[(i+1)*(len(plane)/count)-1] }
	for i := range count {
		for c := range 3 {
			if pix[4*i+c] = sample(planes[c%colors], i); s.palette != nil {
				pix[4*i+c] = s.palette[3*int(pix[4*i+c])+c]
			}
		}
		if len(planes) > colors {
			pix[4*i+3] = sample(planes[colors], i)
		}
	}
	return pix
}
