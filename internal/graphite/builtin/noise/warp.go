package noise

// warp moves the point at which the noise is read.
func (f *Field) warp(x, y float32) (float32, float32) {
	progressive, octaves := f.Fractal == "DomainWarpProgressive", 1
	if progressive || f.Fractal == "DomainWarpIndependent" {
		octaves = f.Octaves
	}
	l, from, frequency, amplitude := f.lattice, pair{x, y}, f.Frequency, f.WarpAmplitude*f.amplitude
	for range octaves {
		push := f.push(l, from.x*frequency, from.y*frequency)
		if x, y = x+push.x*amplitude, y+push.y*amplitude; progressive {
			from = pair{x, y}
		}
		frequency, amplitude = frequency*f.Lacunarity, amplitude*f.Gain
		l.seed++
	}
	return x, y
}

// pusher returns how far a kind of warp moves each point, or nil for none.
func pusher(kind string) func(l lattice, x, y float32) pair {
	switch kind {
	case "BasicGrid":
		return pushOnGrid
	case "OpenSimplex2", "OpenSimplex2Reduced":
		reduced := kind != "OpenSimplex2"
		return func(l lattice, x, y float32) (sum pair) {
			origin := locate(x, y)
			for _, s := range [...]spot{origin, origin.middle(), origin.from(1, 1)} {
				hash, strength := l.hash(s.i, s.j), float32(16)
				if !reduced {
					hash, strength = hash>>7, 38.283688*l.slopes[hash>>1&127].dot(s.x, s.y)
				}
				sum = sum.plus(l.drift(hash), strength*s.weight(0.5))
			}
			return sum
		}
	}
	return nil
}

func (p pair) plus(q pair, times float32) pair { return pair{p.x + q.x*times, p.y + q.y*times} }

func pushOnGrid(l lattice, x, y float32) (sum pair) {
	i, u := cell(x)
	j, v := cell(y)
	for dj, down := range [...]float32{1 - ease(v), ease(v)} {
		for di, across := range [...]float32{1 - ease(u), ease(u)} {
			sum = sum.plus(l.drift(l.hash(i+int32(di), j+int32(dj))), across*down)
		}
	}
	return sum
}
