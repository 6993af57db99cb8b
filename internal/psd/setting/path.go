package setting

import (
	"encoding/binary"
	"image"
	"math"
	"slices"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/vector"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/wire"
)

// A path is a run of records of one size. Its coordinates are shares of the canvas, in fixed point.
const (
	pathRecord = 26
	pathOne    = 1 << 24
	// pathHead is a vector mask's version and flags.
	pathHead = 8
	// maxPathReach is how many canvases away Photoshop lets a point lie.
	maxPathReach = 16

	closedSubpath = 0
	openSubpath   = 3
	initialFill   = 8
	nonZeroRule   = 2

	pathInverted = 1 << 0
	pathDisabled = 1 << 2
)

func isKnot(selector int) bool {
	return selector == 1 || selector == 2 || selector == 4 || selector == 5
}

// VectorMask is a layer's path.
type VectorMask struct {
	vector.Path
	Disabled bool
}

// VectorMaskOf takes the size of the canvas. It returns nil for a layer that has none.
func VectorMaskOf(blocks psd.Blocks, size image.Point) *VectorMask {
	data := wire.Reader{Rest: blocks.Find(pathKeys...).Data}
	data.Uint(4)
	flags := data.Uint(4)
	if data.Err != nil {
		return nil
	}
	mask := &VectorMask{Path: vector.Path{Inverted: flags&pathInverted != 0}, Disabled: flags&pathDisabled != 0}
	var subpath *vector.Subpath
	for len(data.Rest) >= pathRecord {
		record := wire.Reader{Rest: data.Bytes(pathRecord)}
		point := func() vector.Point {
			y, x := record.Int(4), record.Int(4)
			return vector.Point{X: float64(x) * float64(size.X) / pathOne, Y: float64(y) * float64(size.Y) / pathOne}
		}
		switch selector := record.Uint(2); {
		case selector == initialFill:
			mask.Filled = record.Uint(2) != 0
		case selector == closedSubpath, selector == openSubpath:
			record.Uint(2)
			subpath = mask.addSubpath(record.Int(2), record.Uint(2))
			subpath.Open = selector == openSubpath
		case isKnot(selector) && subpath != nil:
			subpath.Knots = append(subpath.Knots, vector.Knot{Before: point(), At: point(), After: point()})
		}
	}
	return mask
}

// addSubpath starts a new figure if the operation is one, and otherwise adds to the last.
func (m *VectorMask) addSubpath(operation, rule int) *vector.Subpath {
	operations := []vector.Operation{vector.Exclude, vector.Combine, vector.Subtract, vector.Intersect}
	if known := operation >= 0 && operation < len(operations); known || len(m.Figures) == 0 {
		var figure vector.Figure
		if known {
			figure.Operation = operations[operation]
		}
		if rule == nonZeroRule {
			figure.Rule = vector.NonZero
		}
		m.Figures = append(m.Figures, figure)
	}
	figure := &m.Figures[len(m.Figures)-1]
	figure.Subpaths = append(figure.Subpaths, vector.Subpath{})
	return &figure.Subpaths[len(figure.Subpaths)-1]
}

// Move maps a canvas, or a layer on it, onto a canvas that may have another size.
type Move struct {
	pixel.Matrix
	From, To image.Point
}

// Slides reports whether the move is by whole pixels, and no more.
func (m Move) Slides() bool { return m.Exact() && m.A == 1 && m.D == 1 }

// path reports false if a point comes to lie too far from the canvas to be stored.
func (m Move) path(records []byte) ([]byte, bool) {
	records = slices.Clone(records)
	for record := range slices.Chunk(records, pathRecord) {
		if len(record) < pathRecord || !isKnot(int(binary.BigEndian.Uint16(record))) {
			continue
		}
		for point := range slices.Chunk(record[2:], 8) {
			r := wire.Reader{Rest: point}
			y, x := float64(r.Int(4))*float64(m.From.Y)/pathOne, float64(r.Int(4))*float64(m.From.X)/pathOne
			x, y = m.Apply(x, y)
			if x, y = x/float64(m.To.X), y/float64(m.To.Y); max(math.Abs(x), math.Abs(y)) >= maxPathReach {
				return nil, false
			}
			w := wire.Writer(point[:0])
			w.Int(4, whole(y*pathOne), whole(x*pathOne))
		}
	}
	return records, true
}
