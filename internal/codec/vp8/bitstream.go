package vp8

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
)

// Kinds of block, as the tables of probabilities order them.
const (
	lumaKind = iota
	meansKind
	chromaKind
)

// Rows of macroblocks take turns among the partitions, which are coded at the same time.
const (
	partitionBits = 3
	partitions    = 1 << partitionBits
)

// tokenCoder codes one partition's levels. Without a writer, it counts the branches that they take.
type tokenCoder struct {
	counts [probabilities][2]uint32
	odds   *[probabilities]uint8
	w      *arithmeticWriter
}

func (f *frame) write(ctx context.Context) ([]byte, error) {
	coders := make([]tokenCoder, partitions)
	pass := func(partition int) error {
		for y := partition; y < f.grid.Y && ctx.Err() == nil; y += partitions {
			for x := range f.grid.X {
				coders[partition].macroblock(f, x, y)
			}
		}
		return ctx.Err()
	}
	if err := pixel.Parallel(ctx, partitions, pass); err != nil {
		return nil, err
	}
	header := f.header()
	odds := writeProbabilities(header, coders)
	f.writeModes(header)
	for i := range coders {
		coders[i].odds, coders[i].w = odds, newArithmeticWriter()
	}
	if err := pixel.Parallel(ctx, partitions, pass); err != nil {
		return nil, err
	}
	parts := [][]byte{header.finish()}
	for i := range coders {
		parts = append(parts, coders[i].w.finish())
	}
	return f.join(parts[0], parts[1:])
}

func (f *frame) join(header []byte, tokens [][]byte) ([]byte, error) {
	if len(header) >= 1<<19 || slices.ContainsFunc(tokens, func(part []byte) bool { return len(part) >= 1<<24 }) {
		return nil, fault.New(fault.LimitExceeded, "the picture has more detail than a lossy WebP can hold").
			WithHint("Export it smaller, at a lower quality or in another format.")
	}
	uint24 := func(v int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(v))[:3] }
	const shown = 1 << 4
	out := append(uint24(len(header)<<5|shown), 0x9d, 0x01, 0x2a)
	out = append(binary.LittleEndian.AppendUint32(out, uint32(f.size.X|f.size.Y<<16)), header...)
	for _, part := range tokens[:partitions-1] {
		out = append(out, uint24(len(part))...)
	}
	return slices.Concat(slices.Insert(tokens, 0, out)...), nil
}

func (f *frame) header() *arithmeticWriter {
	w := newArithmeticWriter()
	w.number(0, 4) // the usual colour space, clamping and loop filter, and no segments
	w.number(min(int(acSteps[f.quantizer])*3/8, 63), 6)
	w.number(0, 4) // no sharpness, and no changes to the filter's level
	w.number(partitionBits, 2)
	w.number(f.quantizer, 7)
	w.number(0, 3) // no changes to the other quantizers of luma
	const present, negative = 1 << 5, 1
	w.number(present|finerChroma<<1|negative, 6)
	w.number(0, 2) // no change to the rest of chroma, and nothing kept for a next frame
	return w
}

// writeProbabilities replaces each default for which that saves more bits than it takes.
func writeProbabilities(w *arithmeticWriter, coders []tokenCoder) *[probabilities]uint8 {
	cost := func(zeros, ones int, probability uint8) float64 {
		p := float64(probability) / 256
		return -math.Round(float64(zeros)*math.Log2(p)) - math.Round(float64(ones)*math.Log2(1-p))
	}
	odds := defaultProbabilities
	for i, keep := range keepProbabilities {
		var zeros, ones int
		for c := range coders {
			zeros, ones = zeros+int(coders[c].counts[i][0]), ones+int(coders[c].counts[i][1])
		}
		fitted := probabilityOf(zeros, ones)
		replace := cost(zeros, ones, fitted)+cost(0, 1, keep)+8 < cost(zeros, ones, odds[i])+cost(1, 0, keep)
		if w.put(replace, keep); replace {
			odds[i] = fitted
			w.number(int(fitted), 8)
		}
	}
	return &odds
}

func probabilityOf(zeros, ones int) uint8 {
	total := max(zeros+ones, 1)
	return uint8(min(max((256*zeros+total/2)/total, 1), 255))
}

func (f *frame) writeModes(w *arithmeticWriter) {
	empty := 0
	for i := range f.macroblocks {
		if f.macroblocks[i].empty() {
			empty++
		}
	}
	coded := probabilityOf(len(f.macroblocks)-empty, empty)
	w.number(1, 1)
	w.number(int(coded), 8)
	for i := range f.macroblocks {
		m := &f.macroblocks[i]
		w.put(m.empty(), coded)
		w.put(true, 145) // predicted as a whole
		if w.put(m.lumaMode >= fromLeft, 156); m.lumaMode >= fromLeft {
			w.put(m.lumaMode == fromGradient, 128)
		} else {
			w.put(m.lumaMode == fromAbove, 163)
		}
		for branch, probability := range [...]uint8{142, 114, 183} {
			if w.put(m.chromaMode > mode(branch), probability); m.chromaMode == mode(branch) {
				break
			}
		}
	}
}

func (c *tokenCoder) macroblock(f *frame, x, y int) {
	index := y*f.grid.X + x
	m := &f.macroblocks[index]
	if m.empty() {
		return
	}
	var left, above [blockCount]uint8
	if x > 0 {
		left = f.macroblocks[index-1].ends
	}
	if y > 0 {
		above = f.macroblocks[index-f.grid.X].ends
	}
	// square codes side×side blocks. Each one's context is how many of its two neighbours have levels.
	square := func(kind, first, side int) {
		for i := range side * side {
			before, over := left[first+i/side*side+side-1], above[first+(side-1)*side+i%side]
			if i%side > 0 {
				before = m.ends[first+i-1]
			}
			if i >= side {
				over = m.ends[first+i-side]
			}
			c.block(kind, int(min(before, 1)+min(over, 1)), m.levels[first+i][:m.ends[first+i]])
		}
	}
	square(meansKind, meansBlock, 1)
	square(lumaKind, 0, 4)
	square(chromaKind, firstU, 2)
	square(chromaKind, firstV, 2)
}

func (c *tokenCoder) block(kind, neighbours int, levels []int16) {
	tree := func(position, context int) int {
		return ((kind*bandCount+int(bands[position]))*contextCount + context) * branchCount
	}
	position := 0
	if kind == lumaKind {
		position = 1
	}
	root := tree(position, neighbours)
	for position < 16 && c.branch(root, position < len(levels)) {
		for !c.branch(root+1, levels[position] != 0) {
			position++
			root = tree(position, 0)
		}
		level := int(levels[position])
		size := max(level, -level)
		if c.branch(root+2, size > 1) {
			c.large(root, size)
		}
		if c.w != nil {
			c.w.put(level < 0, even)
		}
		position++
		root = tree(position, min(size, 2))
	}
}

func (c *tokenCoder) large(root, size int) {
	if !c.branch(root+3, size > 4) {
		if c.branch(root+4, size > 2) {
			c.branch(root+5, size == 4)
		}
		return
	}
	category := len(categories) - 1
	for size < categories[category].least {
		category--
	}
	switch {
	case !c.branch(root+6, category >= 2):
		c.branch(root+7, category == 1)
	case !c.branch(root+8, category >= 4):
		c.branch(root+9, category == 3)
	default:
		c.branch(root+10, category == 5)
	}
	if c.w != nil {
		bits := categories[category].bits
		for i, probability := range bits {
			c.w.put((size-categories[category].least)>>(len(bits)-1-i)&1 != 0, probability)
		}
	}
}

func (c *tokenCoder) branch(index int, taken bool) bool {
	switch {
	case c.w != nil:
		c.w.put(taken, c.odds[index])
	case taken:
		c.counts[index][1]++
	default:
		c.counts[index][0]++
	}
	return taken
}
