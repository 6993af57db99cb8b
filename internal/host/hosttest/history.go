package hosttest

import (
	"slices"

	"github.com/easel/easel/internal/fault"
)

func historyCases() []Case {
	return []Case{
		check("history/undo and redo every edit", undoEverything),
		check("history/a new edit ends redo", newEditEndsRedo),
		check("history/checkpoints", checkpoints),
		check("history/edits that change nothing", noOps),
		check("batch/one step", batchIsOneStep),
		check("batch/rollback", batchRollsBack),
	}
}

func step(tool string, given args) args { return args{"tool": tool, "args": given} }

// everyEdit follows three.
func everyEdit() []args {
	return []args{
		step("layer_update", args{"layer": "low", "opacity": 70, "blend": "multiply", "name": "faded"}),
		step("layer_duplicate", args{"layer": "high", "name": "copy"}),
		step("layer_transform", args{"layer": "copy", "move": args{"x": -20}}),
		step("filter", args{"layer": "base", "kind": "gaussian_blur", "radius": 3}),
		step("select", rectangle(patch, args{"shape": "ellipse"})),
		step("mask", args{"action": "create", "layer": "copy"}),
		step("select", args{"shape": "none"}),
		step("layer_add", args{"kind": "group", "name": "group", "layers": []string{"copy", "high"}}),
		step("layer_merge", args{"layer": "group"}),
		step("text", args{"text": "H", "size": 30}),
		step("layer_delete", args{"layer": "faded"}),
		step("adjust", args{"kind": "desaturate"}),
		step("document_crop", args{"x": 3, "y": 2, "trim": true}),
		step("document_resize", args{"width": 40}),
		step("document_rotate", args{"degrees": 90}),
	}
}

func undoEverything(t *trial) {
	t.three()
	var states []state
	for _, s := range everyEdit() {
		states = append(states, t.state())
		t.edit(s["tool"].(string), s["args"].(args))
	}
	last := t.state()
	for _, want := range slices.Backward(states) {
		t.edit("history", args{"action": "undo"})
		t.isIn(want)
	}
	t.edit("history", args{"action": "redo"})
	t.isIn(states[1])
	t.edit("history", args{"action": "redo", "steps": len(states) - 1})
	t.isIn(last)
}

func newEditEndsRedo(t *trial) {
	base, _, _ := t.three()
	r := t.edit("history", args{"action": "undo", "steps": 2})
	t.equal("the steps to undo and redo", []int{r.UndoCount, r.RedoCount}, []int{1, 2})
	t.refused(fault.InvalidState, "history", args{"action": "undo", "steps": 2})
	top := t.place("top", waves(corner, 3))
	t.refused(fault.InvalidState, "history", args{"action": "redo"})
	t.shows(base.under(top), exact)
}

func checkpoints(t *trial) {
	base, _, _ := t.three()
	kept := t.state()
	t.equal("the checkpoints", t.call("history", args{"action": "checkpoint", "name": "three"}).Checkpoints, []string{"opened", "three"})
	t.edit("layer_merge", args{"kind": "flatten"})
	t.edit("document_rotate", args{"degrees": 90})
	turned := t.state()
	t.edit("history", args{"action": "restore", "name": "three"})
	t.isIn(kept)
	t.edit("history", args{"action": "undo"})
	t.isIn(turned)
	t.edit("history", args{"action": "restore", "name": "opened"})
	t.shows(base, exact)
}

func noOps(t *trial) {
	t.three()
	t.edit("select", rectangle(patch, nil))
	t.leavesNoTrace(func() {
		for _, s := range []args{
			step("layer_update", args{"opacity": 100, "visible": true, "name": "high", "selected": true}),
			step("layer_update", args{"position": "top"}),
			step("layer_transform", args{"y": corner.Min.Y}),
			step("select", rectangle(patch, nil)),
			step("document_resize", args{"width": canvas.Dx()}),
			step("document_crop", args{"x": 0, "y": 0}),
			step("document_rotate", args{"degrees": 0}),
		} {
			t.equal("changed", t.call(s["tool"].(string), s["args"].(args)).Changed, false)
		}
	})
}

func batchIsOneStep(t *trial) {
	base, low, _ := t.three()
	before := t.state()
	t.call("batch", args{"steps": []args{
		step("layer_delete", args{"layer": "high"}),
		step("layer_duplicate", args{"layer": "low", "name": "copy"}),
		step("layer_transform", args{"layer": "copy", "move": args{"x": 20}}),
	}})
	t.shows(base.under(low, low.moved(20, 0)), exact)
	t.edit("history", args{"action": "undo"})
	t.isIn(before)
}

func batchRollsBack(t *trial) {
	t.three()
	t.edit("layer_add", nil)
	t.edit("history", args{"action": "undo"})
	t.refused(fault.LayerNotFound, "batch", args{"steps": append(everyEdit(), step("layer_delete", args{"layer": "missing"}))})
}
