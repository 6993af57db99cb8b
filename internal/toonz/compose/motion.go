package compose

import "slices"

// Pose is where something is at a frame, counted from 1. It holds before the first pose and after the last.
type Pose struct {
	Frame int
	Point
	Scale, Rotate float64
	// Ease is that of the move to the next pose.
	Ease Ease
}

// Ease is how a move's speed varies.
type Ease string

// The eases. In speeds up evenly all the way, Out slows down, and InOut does each for half. Hold jumps at the end.
const (
	Linear Ease = "linear"
	In     Ease = "in"
	Out    Ease = "out"
	InOut  Ease = "in_out"
	Hold   Ease = "hold"
)

// Choices implements command.Chooser.
func (Ease) Choices() []string {
	return []string{string(Linear), string(In), string(Out), string(InOut), string(Hold)}
}

// ramps are the percentages of a move that are spent speeding up and slowing down.
func (e Ease) ramps() (up, down int) {
	switch e {
	case In:
		return 100, 0
	case Out:
		return 0, 100
	case InOut:
		return 50, 50
	}
	return 0, 0
}

func writePoses(w *writer, poses []Pose, middle Point, scale func(float64) float64) {
	if poses == nil {
		return
	}
	writeChannel(w, "x", poses, func(p Pose) float64 { return (p.X - middle.X) / DPI })
	writeChannel(w, "y", poses, func(p Pose) float64 { return (middle.Y - p.Y) / DPI })
	writeChannel(w, "rot", poses, func(p Pose) float64 { return -p.Rotate })
	writeChannel(w, "sc", poses, func(p Pose) float64 { return scale(p.Scale) })
}

func writeChannel(w *writer, tag string, poses []Pose, value func(Pose) float64) {
	w.open(tag)
	defer w.close(1)
	w.leaf("default", value(poses[0]))
	if !slices.ContainsFunc(poses, func(p Pose) bool { return value(p) != value(poses[0]) }) {
		return
	}
	w.open("keyframes")
	defer w.close(1)
	// A key holds the start of its own move, and the end of the one before.
	arrival := 0
	for _, pose := range poses {
		var key []any
		if arrival > 0 {
			key = append(key, "<prev>"+tokens(value(pose), -arrival)+"</prev>")
		}
		key = append(key, pose.Frame-1, value(pose))
		up, down := pose.Ease.ramps()
		switch arrival = down; {
		case up+down > 0:
			w.leaf("Ep", append(key, up)...)
		case pose.Ease == Hold:
			w.leaf("C", key...)
		default:
			w.leaf("L", key...)
		}
	}
}

// Exposure says when a level's drawings show.
type Exposure struct {
	// From and To are frames, counted from 1.
	From, To int
	// Hold is how many frames each drawing lasts.
	Hold int
	// Loop starts again after the last drawing, which otherwise stays.
	Loop bool
}

// Cells returns a column's cells.
func (e Exposure) Cells(drawings []string) []string {
	cells := make([]string, e.To)
	for row := e.From - 1; row < e.To; row++ {
		index := (row - (e.From - 1)) / e.Hold
		if e.Loop {
			index %= len(drawings)
		}
		cells[row] = drawings[min(index, len(drawings)-1)]
	}
	return cells
}
