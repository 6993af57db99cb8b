package graphite

import (
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/graphite/graph"
	"github.com/easel/easel/internal/graphite/template"
)

// subject are the arguments that say what is to be drawn.
type subject struct {
	Template string            `json:"template"`
	Graph    command.Arguments `json:"graph" doc:"See graphite_templates."`
	Source   string            `json:"source" doc:"A .graphite file's text."`
	Path     command.Path      `json:"path" doc:"A .graphite or graph file."`
	Params   command.Arguments `json:"params"`
}

// design is a subject that has been read. It has either a graph or a finished document.
type design struct {
	// name is the stem of outputs that have none.
	name     string
	template string
	graph    *graph.Graph
	doc      *document.Document
}

// read returns the subject's name and text.
func (s *Toolset) read(a subject) (d design, text []byte, err error) {
	var given []string
	for name, is := range map[string]bool{"template": a.Template != "", "graph": a.Graph != nil, "source": a.Source != "", "path": !a.Path.IsZero()} {
		if is {
			given = append(given, name)
		}
	}
	d.name = "graphite"
	switch slices.Sort(given); {
	case len(given) == 0:
		err = fault.New(fault.InvalidArgument, "one of template, graph, source and path is needed").WithHint("Call graphite_templates to see what there is to start from.")
	case len(given) > 1:
		err = fault.New(fault.InvalidArgument, "%s cannot go together", strings.Join(given, " and ")).WithHint("Give exactly one of template, graph, source and path.")
	case a.Template != "":
		d.template, text, err = template.Find(a.Template)
		d.name = d.template
	case a.Graph["network_interface"] != nil:
		err = fault.New(fault.InvalidArgument, "graph is a whole .graphite document, whose 64-bit ids do not survive as numbers in arguments").
			WithHint("Give it as text in source, or as a file in path.")
	case a.Graph != nil:
		text = command.JSON(a.Graph)
	case a.Source != "":
		text = []byte(a.Source)
	default:
		d.name = stem(a.Path.String())
		text, err = s.readFile(a.Path)
	}
	if err == nil && int64(len(text)) > s.Limits.SceneMB<<20 {
		err = fault.New(fault.LimitExceeded, "the %s is over the limit of %d MB", given[0], s.Limits.SceneMB).
			WithHint("Use a smaller document, or ask the user to raise limits.scene_mb in the settings.")
	}
	return d, text, err
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// readFile stops just past the limit.
func (s *Toolset) readFile(path command.Path) ([]byte, error) {
	file, err := s.Workspace.Read(path.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, s.Limits.SceneMB<<20+1))
}

func (s *Toolset) load(a subject) (*design, error) {
	d, text, err := s.read(a)
	if err != nil {
		return nil, err
	}
	tree, err := document.ReadJSON(text)
	if err != nil {
		return nil, err
	}
	if fields, _ := tree.(map[string]any); fields["network_interface"] == nil {
		d.graph, err = graph.Parse(text)
	} else {
		d.doc, err = document.FromJSON(tree)
	}
	return &d, err
}

// param returns a numeric parameter, if the design has it.
func (d *design) param(name string) (graph.Param, bool) {
	if d.graph != nil {
		for _, p := range d.graph.Params {
			if p.Name == name && (p.Type == "number" || p.Type == "integer") {
				return p, true
			}
		}
	}
	return graph.Param{}, false
}

// expand returns the document and the parameters used. Hints set those that the design has and params leaves out.
func (d *design) expand(params map[string]any, hints map[string]float64) (*document.Document, map[string]any, error) {
	if d.graph == nil {
		if len(params) > 0 {
			return nil, nil, fault.New(fault.InvalidArgument, "a .graphite document takes no params").WithHint("Leave them out, or use a template or a graph.")
		}
		return d.doc, nil, nil
	}
	all := map[string]any{}
	maps.Copy(all, params)
	for name, value := range hints {
		if _, has := d.param(name); has && all[name] == nil {
			all[name] = value
		}
	}
	return d.graph.Expand(all)
}
