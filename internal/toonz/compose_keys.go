package toonz

import (
	"cmp"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/toonz/compose"
)

// mostFrames is over an hour at 24 frames a second. The ranges of the arguments repeat it.
const mostFrames = 99_999

type key struct {
	Frame  int          `json:"frame" range:"1,99999"`
	X      *float64     `json:"x"`
	Y      *float64     `json:"y"`
	Scale  float64      `json:"scale" range:"0.001,1000"`
	Rotate *float64     `json:"rotate"`
	Ease   compose.Ease `json:"ease" doc:"To the next key."`
}

type cameraKey struct {
	Frame  int          `json:"frame" range:"1,99999"`
	X      *float64     `json:"x"`
	Y      *float64     `json:"y"`
	Scale  float64      `json:"zoom" range:"0.001,1000"`
	Rotate *float64     `json:"rotate"`
	Ease   compose.Ease `json:"ease"`
}

func lastFrame(keys []key) (frame int) {
	for _, k := range keys {
		frame = max(frame, k.Frame)
	}
	return frame
}

// poses fills in what each key leaves out, from the key before it or from the place of rest.
func poses(keys []key, rest compose.Point) ([]compose.Pose, error) {
	pose := compose.Pose{Frame: 1, Point: rest, Scale: 1}
	if len(keys) == 0 {
		return []compose.Pose{pose}, nil
	}
	keys = slices.SortedStableFunc(slices.Values(keys), func(a, b key) int { return cmp.Compare(a.Frame, b.Frame) })
	var all []compose.Pose
	for i, k := range keys {
		switch frame := max(k.Frame, 1); {
		case i > 0 && frame == pose.Frame:
			return nil, fault.New(fault.InvalidArgument, "two keys are at frame %d", frame).WithHint("Give each key a frame of its own.")
		case i == len(keys)-1 && cmp.Or(k.Ease, compose.Linear) != compose.Linear && pose.Ease == "":
			return nil, fault.New(fault.InvalidArgument, "the key at frame %d has an ease, but no key follows it", frame).
				WithHint("Put the ease on the key where the move starts.")
		default:
			pose.Frame, pose.Scale, pose.Ease = frame, cmp.Or(k.Scale, pose.Scale), k.Ease
		}
		for field, given := range map[*float64]*float64{&pose.X: k.X, &pose.Y: k.Y, &pose.Rotate: k.Rotate} {
			const farthest = 1e7
			if given == nil {
				continue
			}
			if *field = *given; max(*field, -*field) > farthest {
				return nil, fault.New(fault.OutOfRange, "the key at frame %d has the value %g", pose.Frame, *field).WithHint("Keep x, y and rotate within ±%.0f.", farthest)
			}
		}
		all = append(all, pose)
	}
	return all, nil
}
