package graphite

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/graphite/graph"
	"github.com/easel/easel/internal/graphite/template"
	"github.com/easel/easel/internal/workspace/userpath"
)

// subject are the arguments that say what is to be drawn.
type subject struct {
	Template string            `json:"template"`
	Graph    command.Arguments `json:"graph" doc:"See graphite_templates."`
	Source   string            `json:"source" doc:"A .graphite file's text."`
	Path     command.Path      `json:"path" doc:"A .graphite or graph file."`
	Params   command.Arguments `json:"params"`
}

// design is a subject that has been read.
type design struct {
	*graph.Graph
	// name is the stem of outputs that have none.
	name     string
	template string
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
		d.name = userpath.Stem(a.Path.String())
		text, err = s.readFile(a.Path)
	}
	// Once read, JSON of many small objects takes up to this many times its size.
	const swelling = 50
	switch size := int64(len(text)); {
	case err != nil:
	case size > s.Limits.SceneMB<<20:
		err = s.tooLarge(given[0])
	case size*swelling > s.Limits.MemoryBytes():
		err = fault.New(fault.LimitExceeded, "reading the %s may take %d MB, and the limit is %d MB", given[0], size*swelling>>20, s.Limits.MemoryMB).
			WithHint("Use a smaller document, or ask the user to raise limits.memory_mb in the settings.")
	}
	return d, text, err
}

func (s *Toolset) tooLarge(what string) error {
	return fault.New(fault.LimitExceeded, "the %s is over the limit of %d MB", what, s.Limits.SceneMB).
		WithHint("Use a smaller document, or ask the user to raise limits.scene_mb in the settings.")
}

// readFile stops just past the limit, should the file grow meanwhile.
func (s *Toolset) readFile(path command.Path) ([]byte, error) {
	file, err := s.Workspace.Read(path.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > s.Limits.SceneMB<<20 {
		return nil, s.tooLarge("file")
	}
	return io.ReadAll(io.LimitReader(file, s.Limits.SceneMB<<20+1))
}

func (s *Toolset) load(a subject) (*design, error) {
	d, text, err := s.read(a)
	if err != nil {
		return nil, err
	}
	d.Graph, err = graph.Parse(text)
	return &d, err
}

// expand returns the document and the parameters used. Hints set the numbers that the design has and params leaves out.
func (d *design) expand(params map[string]any, hints map[string]float64) (*document.Document, map[string]any, error) {
	all := map[string]any{}
	maps.Copy(all, params)
	for _, p := range d.Params {
		if value, hinted := hints[p.Name]; hinted && all[p.Name] == nil && (p.Type == "number" || p.Type == "integer") {
			all[p.Name] = value
		}
	}
	return d.Expand(all)
}
