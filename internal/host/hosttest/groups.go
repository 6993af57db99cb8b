package hosttest

import "github.com/easel/easel/internal/fault"

func groupCases() []Case {
	// A multiplying layer shows whether the group lets it reach what lies below.
	compare := func(mode string, opacity float64, masked bool) func(*trial) {
		return func(t *trial) {
			base, low, high := t.three()
			t.edit("layer_update", args{"blend": "multiply"})
			t.equal("a new group's blend", t.edit("layer_add", args{"kind": "group", "layers": []string{"low", "high"}}).Blend, "pass_through")
			t.call("layer_update", args{"blend": mode, "opacity": opacity})
			multiply, shown := blendModes()["multiply"], evenly(opacity/100)
			if masked {
				t.edit("select", rectangle(corner, nil))
				t.edit("mask", args{"action": "create"})
				shown = inside(corner)
			}
			if mode == "pass_through" {
				t.shows(base.fadedTo(base.under(low).blended(high, multiply), shown), compounded)
			} else {
				t.shows(base.blended(low.within(canvas).blended(high, multiply).masked(shown), blendModes()[mode]), compounded)
			}
		}
	}
	return []Case{
		check("group/pass through", compare("pass_through", 100, false)),
		check("group/pass through with opacity", compare("pass_through", 50, false)),
		check("group/pass through with mask", compare("pass_through", 100, true)),
		check("group/isolated", compare("normal", 100, false)),
		check("group/isolated with opacity", compare("normal", 50, false)),
		check("group/isolated with mask", compare("normal", 100, true)),
		check("group/blend mode", compare("screen", 100, false)),
		check("group/nesting", nesting),
		check("group/duplicate and merge", duplicateAndMergeGroup),
	}
}

func nesting(t *trial) {
	base, low, high := t.three()
	t.edit("layer_add", args{"kind": "group", "name": "outer"})
	t.edit("layer_add", args{"kind": "group", "name": "inner", "parent": "outer"})
	t.edit("layer_update", args{"layer": "low", "parent": "inner"})
	t.hasStack("outer(inner(low)) high base")
	t.shows(base.under(high, low), rounded)
	t.refused(fault.InvalidArgument, "layer_update", args{"layer": "outer", "parent": "inner"})
	t.edit("layer_update", args{"layer": "outer", "visible": false})
	t.shows(base.under(high), rounded)
	t.edit("layer_update", args{"layer": "low", "parent": "root", "position": "2"})
	t.equal("the number deleted", len(t.edit("layer_delete", args{"layer": "outer"}).Deleted), 2)
	t.hasStack("high low base")
	t.shows(base.under(low, high), rounded)
}

func duplicateAndMergeGroup(t *trial) {
	base, low, high := t.three()
	t.edit("layer_add", args{"kind": "group", "name": "group", "layers": []string{"low", "high"}})
	t.edit("layer_update", args{"opacity": 50, "blend": "normal"})
	t.edit("layer_duplicate", args{"name": "copy"})
	copied := t.info().Layers[0].Layers
	t.edit("layer_delete", args{"layer": copied[1].Layer})
	want := base.under(low.within(canvas).under(high).masked(evenly(0.5)), high.masked(evenly(0.5)))
	t.shows(want, compounded)
	t.edit("layer_merge", args{"layer": "group"})
	t.edit("layer_merge", args{"layer": "copy"})
	t.hasStack("copy group base")
	t.shows(want, compounded)
}
