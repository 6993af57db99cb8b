package document

import (
	"maps"
	"slices"
)

// A Modification is a drawn path, stored as changes to the vector that comes into its node.
type Modification struct {
	AddPoints, RemovePoints []ID
	// Deltas move existing points, and place added ones.
	Deltas map[ID]Vec2

	AddSegments, RemoveSegments []ID
	// StartPoints and EndPoints give each segment's points.
	StartPoints, EndPoints map[ID]ID
	// PrimaryHandles and EndHandles are relative to the start and end points. Nil is no handle.
	PrimaryHandles, EndHandles map[ID]*Vec2
}

func readModification(c *cursor) *Modification {
	handle := func(c *cursor) *Vec2 {
		if c.value == nil {
			return nil
		}
		return new(readVec2(c))
	}
	points, segments := c.field("points"), c.field("segments")
	return &Modification{
		AddPoints:      list(points.field("add"), (*cursor).id),
		RemovePoints:   list(points.field("remove"), (*cursor).id),
		Deltas:         pairs(points.field("delta"), readVec2),
		AddSegments:    list(segments.field("add"), (*cursor).id),
		RemoveSegments: list(segments.field("remove"), (*cursor).id),
		StartPoints:    pairs(segments.field("start_point"), (*cursor).id),
		EndPoints:      pairs(segments.field("end_point"), (*cursor).id),
		PrimaryHandles: pairs(segments.field("handle_primary"), handle),
		EndHandles:     pairs(segments.field("handle_end"), handle),
	}
}

func (m *Modification) tree() object {
	ids := func(ids []ID) []ID { return append([]ID{}, ids...) }
	return object{
		"points": object{"add": ids(m.AddPoints), "remove": ids(m.RemovePoints), "delta": pairsTree(m.Deltas)},
		"segments": object{
			"add": ids(m.AddSegments), "remove": ids(m.RemoveSegments),
			"start_point": pairsTree(m.StartPoints), "end_point": pairsTree(m.EndPoints),
			"handle_primary": pairsTree(m.PrimaryHandles), "handle_end": pairsTree(m.EndHandles),
		},
		"add_g1_continuous": []any{}, "remove_g1_continuous": []any{},
	}
}

func pairsTree[T any](entries map[ID]T) []any {
	return each(slices.Sorted(maps.Keys(entries)), func(id ID) any { return []any{id, entries[id]} })
}
