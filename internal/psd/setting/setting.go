// Package setting gives a meaning to the blocks of a PSD's layers: adjustments, styles, fills, paths and blending.
//
// Its readers never fail. What they cannot understand they report as a gap: a few words that name something which
// Photoshop would draw and Easel would not.
package setting

import (
	"slices"
	"strings"

	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/psd/descriptor"
	"github.com/easel/easel/internal/wire"
)

// Reader reads the settings of one file's layers.
type Reader struct {
	gray bool
	// Effects may share the angle and the altitude of their light.
	light, altitude float64
	patterns        patterns
}

// NewReader takes the resources and the blocks of a whole file.
func NewReader(gray bool, resources psd.Resources, blocks psd.Blocks) *Reader {
	degrees := func(id int, missing float64) float64 {
		if r := (wire.Reader{Rest: resources.Data(id)}); len(r.Rest) >= 4 {
			return float64(r.Int(4))
		}
		return missing
	}
	return &Reader{gray, degrees(psd.GlobalAngle, 120), degrees(psd.GlobalAltitude, 30), findPatterns(blocks)}
}

// Gaps name what cannot be drawn as Photoshop draws it.
type Gaps []string

func (g *Gaps) add(gaps ...string) {
	for _, gap := range gaps {
		if !slices.Contains(*g, gap) {
			*g = append(*g, gap)
		}
	}
}

// Content is what a layer shows, where that is more than its pixels.
type Content int

// The contents.
const (
	Pixels Content = iota
	Adjusting
	// Fill is a colour, gradient or pattern, which a path may confine.
	Fill
	Text
	SmartObject
)

var (
	fillKeys   = []string{"SoCo", "GdFl", "PtFl", "vscg"}
	pathKeys   = []string{"vsms", "vmsk"}
	textKeys   = []string{"TySh", "tySh"}
	objectKeys = []string{"SoLd", "SoLE", "PlLd", "plLd", "PxSc", "PxSD"}
	// shapeKeys only make sense beside a path.
	shapeKeys = []string{"vstk", "vogk", "vowv", "sn2P"}
)

// ContentOf tells the kinds of layer apart.
func ContentOf(blocks psd.Blocks) Content {
	switch {
	case blocks.Has(adjustmentKeys()...):
		return Adjusting
	case blocks.Has(textKeys...):
		return Text
	case blocks.Has(objectKeys...):
		return SmartObject
	case blocks.Has(fillKeys...):
		return Fill
	}
	return Pixels
}

// Words returns what a layer of Photoshop's text says, or "" if that cannot be read.
func Words(blocks psd.Blocks) string {
	// Photoshop ends a paragraph with a return, and a line within one with the character "end of text".
	return strings.NewReplacer("\r", "\n", "\x03", "\n").Replace(describe(blocks, "TySh").Text("Txt "))
}

// Rasterized removes whatever Photoshop would draw in place of the layer's pixels.
func Rasterized(blocks psd.Blocks) psd.Blocks {
	return blocks.Without(slices.Concat(fillKeys, textKeys, objectKeys, []string{"vstk"})...)
}

// WithoutPath removes a vector mask.
func WithoutPath(blocks psd.Blocks) psd.Blocks {
	return blocks.Without(slices.Concat(pathKeys, shapeKeys)...)
}

// described is a block that holds a descriptor after a few other bytes.
type described struct {
	key  string
	head []byte
	*descriptor.Object
}

// headSizes are the bytes before the descriptor, in the blocks that have any.
var headSizes = map[string]int{"lfx2": 4, "lmfx": 4, "lfxs": 4, "vscg": 4, "vogk": 4, "SoLd": 8, "SoLE": 8, "TySh": 52}

// describe finds the first of some blocks. The Object is nil if there is none, or if it cannot be read.
func describe(blocks psd.Blocks, keys ...string) described {
	block := blocks.Find(keys...)
	r := wire.Reader{Rest: block.Data}
	d := described{block.Key, r.Bytes(headSizes[block.Key]), descriptor.Read(&r)}
	if r.Err != nil {
		d.Object = nil
	}
	return d
}

func (d described) into(blocks psd.Blocks) psd.Blocks {
	w := wire.Writer(slices.Clone(d.head))
	descriptor.Write(&w, d.Object)
	return blocks.With(d.key, w)
}

// code pairs one of Easel's words with Photoshop's.
type code[T comparable] struct {
	word   T
	stored string
}

type codes[T comparable] []code[T]

func (c codes[T]) word(stored string) (word T, known bool) {
	i := slices.IndexFunc(c, func(pair code[T]) bool { return pair.stored == stored })
	if i < 0 {
		return word, false
	}
	return c[i].word, true
}

// stored gives the first code for a word that it does not know.
func (c codes[T]) stored(word T) string {
	return c[max(slices.IndexFunc(c, func(pair code[T]) bool { return pair.word == word }), 0)].stored
}
