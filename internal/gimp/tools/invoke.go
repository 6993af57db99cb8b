package tools

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/edit"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/gimp/policy"
	"github.com/easel/easel/internal/host"
)

const contextPrefix = "gimp-context-set-"

type invokeArgs struct {
	Name     string            `json:"name" required:"true" doc:"A procedure or GEGL filter from gimp_search."`
	Args     command.Arguments `json:"args" doc:"Its arguments by name, in GIMP's units. Layers are handles or names; the image can be left out."`
	Context  command.Arguments `json:"context" doc:"Paint settings for this call alone, such as foreground or brush-size: any gimp-context-set-NAME."`
	Layer    string            `json:"layer" doc:"To filter, or for what args leaves out. Left out, the selected one."`
	Merge    bool              `json:"merge" doc:"Bake a GEGL filter into the pixels instead of adding it as a live one."`
	Document string            `json:"document" doc:"Needed if you use several."`
	Preview  bool              `json:"preview" doc:"Also show it."`
}

// invocation is one call of gimp_invoke. IDs reach GIMP only by way of its document, which confines the call to that.
type invocation struct {
	edit.Native
	call    *command.Call
	args    invokeArgs
	session gimp.Session
	// layers are those that the arguments mean.
	layers []host.LayerID
	notes  []string
}

func (s *Toolset) invoke() *command.Tool {
	return command.Define(command.Info{
		Name: "gimp_invoke", Toolset: "gimp", Title: "Run a GIMP procedure", Level: config.Read, Worst: config.Edit,
		Description: "Run one reviewed GIMP procedure or GEGL filter on a document that is open in GIMP, as one undo step. " +
			"Paint settings start from GIMP's defaults, and transforms are clipped to the layer.",
	}, func(call *command.Call, a invokeArgs) (any, error) {
		name, err := reviewed(a.Name, policy.Read, policy.Edit, policy.Filter)
		if err != nil {
			return nil, err
		}
		if policy.ClassOf(name) != policy.Read {
			if err := call.Require(config.Edit, name); err != nil {
				return nil, err
			}
		}
		native, err := s.Editor.Native(call, a.Document, a.handles()...)
		if err != nil {
			return nil, err
		}
		held, inGIMP := native.Session().(gimp.Session)
		if !inGIMP {
			return nil, fault.New(fault.Unsupported, "%s is open in the host %s, not in GIMP", native.Document().ID, native.Document().Host).
				WithHint("Open the file with host: gimp or gimp_headless.")
		}
		return (&invocation{Native: native, call: call, args: a, session: held}).run(name)
	})
}

// handles are the texts that may be layers' handles, and so tell which document is meant.
func (a invokeArgs) handles() []string {
	texts := []string{a.Layer}
	for _, name := range slices.Sorted(maps.Keys(a.Args)) {
		items, _ := a.Args[name].([]any)
		for _, item := range append(items, a.Args[name]) {
			if text, isText := item.(string); isText && name != "name" {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

func (v *invocation) item(ref string) (pdb.ID, error) {
	layer, err := v.Layer(cmp.Or(ref, v.args.Layer))
	if err != nil {
		return pdb.None, err
	}
	v.layers = append(v.layers, layer.ID)
	return v.session.Item(layer.ID)
}

func (v *invocation) run(name string) (any, error) {
	d, err := lookUp(v.call, v.session.Query, name)
	if err != nil {
		return nil, err
	}
	args, err := v.arguments(d, v.args.Args)
	if err != nil {
		return nil, err
	}
	var b pdb.Batch
	var called pdb.Ref
	if policy.ClassOf(name) == policy.Filter {
		err = v.filter(&b, d, args)
	} else {
		called, err = v.procedure(&b, d, args)
	}
	if err != nil {
		return nil, err
	}

	var changed bool
	if policy.ClassOf(name) == policy.Read {
		err = v.session.Query(v.call, &b)
	} else {
		changed, err = v.session.Change(v.call, &b)
	}
	if fault.CodeOf(err) == fault.HostRefused && policy.ClassOf(name) == policy.Filter && !v.args.Merge {
		return nil, fault.From(err).WithHint("GIMP cannot keep every filter live. Pass merge: true, on a duplicate to keep the original.")
	}
	if err != nil {
		return nil, err
	}
	answer := map[string]any{"document": v.Document().ID}
	if policy.ClassOf(name) != policy.Read {
		state, err := v.Result(changed, v.layers, v.args.Preview, v.notes...)
		if err != nil {
			return nil, err
		}
		var members map[string]json.RawMessage
		_ = json.Unmarshal(command.JSON(state), &members) // It was an object a moment ago.
		for name, member := range members {
			answer[name] = member
		}
	}
	results := map[string]any{}
	for i, p := range d.Results {
		results[p.Name] = v.result(p, called.At(i))
	}
	answer["results"] = results
	return answer, nil
}

func meaningless(argument, name string) error {
	return fault.New(fault.InvalidArgument, "%s means nothing for %s", argument, name).WithHint("Leave it out.")
}

func (v *invocation) filter(b *pdb.Batch, d *pdb.Description, properties pdb.Named) error {
	if len(v.args.Context) > 0 {
		return meaningless("context", d.Name)
	}
	layer, err := v.item("")
	if err != nil {
		return err
	}
	if !v.args.Merge && v.Document().Host == gimp.HeadlessHost {
		v.outliveGIMP()
	}
	if v.args.Merge {
		b.MergeFilter(layer, d.Name, properties)
		return nil
	}
	b.AppendFilter(layer, d.Name, cmp.Or(d.Summary, d.Name), properties)
	// These mix in the emptiness around a layer, and GIMP keeps one without alpha opaque only if it merges them.
	if strings.HasPrefix(d.Name, "gegl:motion-blur-") && v.session.IsBackdrop(layer) {
		b.AppendFilter(layer, "gegl:alpha-clip", "Opaque edges", pdb.Named{"low-limit": 1.0})
	}
	return nil
}

// outliveGIMP is for the live filters that GIMP 3.0 does not load as it saved them, since a headless document must
// outlive its GIMP. It merges one where that gives the same picture, and otherwise warns.
func (v *invocation) outliveGIMP() {
	const unsure = "GIMP cannot save a live filter %s exactly, so this one may look different once GIMP has restarted. " +
		"To be sure of it, undo, and pass merge: true on a layer of plain pixels."
	layer, _ := v.Layer(v.args.Layer) // It has just been found.
	switch selected := v.Document().Selection != nil; {
	case selected && layer.Kind == host.PixelLayer && layer.Filters == nil:
		v.args.Merge = true
		v.notes = append(v.notes, "GIMP cannot save a live filter within a selection exactly, so this one is in the layer's pixels. Undo takes it back.")
	case selected:
		v.notes = append(v.notes, fmt.Sprintf(unsure, "within a selection"))
	case layer.Kind == host.GroupLayer, layer.Kind == host.AdjustmentLayer:
		v.notes = append(v.notes, fmt.Sprintf(unsure, "on a group or an adjustment"))
	}
}

func (v *invocation) procedure(b *pdb.Batch, d *pdb.Description, args pdb.Named) (pdb.Ref, error) {
	switch {
	case v.args.Merge:
		return pdb.Ref{}, meaningless("merge", d.Name)
	case v.args.Preview && policy.ClassOf(d.Name) == policy.Read:
		return pdb.Ref{}, meaningless("preview", d.Name)
	case v.args.Layer != "" && len(v.layers) == 0:
		return pdb.Ref{}, meaningless("layer", d.Name)
	}
	// The result must not depend on the brush that the user last chose, and a transform must not outgrow the limits.
	const clip = 1
	b.Call(contextPrefix + "defaults")
	b.Call(contextPrefix + "default-colors")
	b.Call(contextPrefix+"transform-resize", clip)
	for _, setting := range slices.Sorted(maps.Keys(v.args.Context)) {
		if err := v.set(b, setting); err != nil {
			return pdb.Ref{}, fault.About("context", err)
		}
	}
	return b.CallNamed(d.Name, args), nil
}

func (v *invocation) set(b *pdb.Batch, setting string) error {
	name := contextPrefix + spelled(setting)
	if policy.ClassOf(name) != policy.Context {
		var known []string
		for _, name := range policy.Names(policy.Context) {
			known = append(known, strings.TrimPrefix(name, contextPrefix))
		}
		return fault.New(fault.InvalidArgument, "%.80q is not a setting", setting).
			WithHint("The settings are %s.", strings.Join(known, ", ")).Suggest(spelled(setting), known)
	}
	d, err := lookUp(v.call, v.session.Query, name)
	if err != nil {
		return err
	}
	args, err := v.arguments(d, command.Arguments{d.Arguments[0].Name: v.args.Context[setting]})
	b.CallNamed(name, args)
	return err
}
