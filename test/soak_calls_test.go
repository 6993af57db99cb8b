//go:build linux

package test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

type object = map[string]any

// schema is what tools/list says of a tool's arguments, or of one of them.
type schema struct {
	Type, Description string
	Enum              []string
	Items             *schema
	Properties        map[string]*schema
	Required          []string
}

var statedRange = regexp.MustCompile(`\((-?[\d.]+) to (-?[\d.]+)[;)]`)

// bounds reads a number's range from its description.
func (s *schema) bounds() (low, high float64, stated bool) {
	found := statedRange.FindStringSubmatch(s.Description)
	if found == nil || s.Type != "number" && s.Type != "integer" {
		return 0, 0, false
	}
	_, err := fmt.Sscan(found[1]+" "+found[2], &low, &high)
	return low, high, err == nil
}

type offeredTool struct {
	Name        string
	InputSchema *schema
}

// improviser makes up calls from their schemas.
type improviser struct {
	*rand.Rand
	tools []offeredTool
	// folder is where it may write.
	folder string
	// seen has handles from earlier answers, by the name of the argument that takes them.
	seen map[string][]string
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (m *improviser) oneIn(n int) bool { return m.IntN(n) == 0 }

// Each is a list separated by |. The key is an argument's name, perhaps after its tool's or its toolset's. @ is the folder.
var plausibleWords = map[string]string{
	"path":                   "in/photo.png|in/logo.png|in/photo.png|in/logo.png|in/cut.png|in/layers.psd|@a.png|@a.psd|@a.jpg",
	"files_list.path":        "in|@|.",
	"document_export.path":   "@a.png|@a.jpg|@a.tif|@a.webp|@deep/ü 名.png|in/photo.png",
	"document_save.path":     "@a.psd|@a.psb|@a.xcf",
	"paths":                  "@a.png|@a.jpg|@a.psd|@a.gif|in/photo.png",
	"files":                  "in/logo.png|in/p*.png",
	"graphite.path":          "@a.graphite",
	"graphite.output":        "@a.png|@a.jpg|@a.svg|@a.gif",
	"template":               "arc-tiles|solid-background|spinner-loop|soft-gradient|text-on-background|duotone-image",
	"toonz.path":             "in/scene.tnz|@a.tnz|in",
	"toonz.output":           "@b.png|@b.gif|@collected",
	"toonz_compose.path":     "in/photo.png|in/logo.png|in/layers.psd",
	"toonz_compose.output":   "@a.tnz",
	"toonz_convert.path":     "in/photo.png|in/logo.png",
	"workflow":               "web-export|product-cutout|watermark",
	"gimp.name":              "gegl:invert-gamma|gegl:pixelize|gimp-drawable-invert|gimp-image-get-width|gimp-quit",
	"name":                   "A|B|C|Background|opened",
	"color":                  "red|#123|#40c08080|transparent|teal",
	"colors":                 "red|#123|#40c08080|transparent|teal",
	"background":             "white|#808080|transparent",
	"text":                   "Hi|Two\nlines|AVA é",
	"font":                   "Go|monospace",
	"aspect":                 "1:1|16:9|2:3",
	"position":               "top|bottom|up|down|1",
	"pattern":                "*.png|*.{jpg,psd}|[",
	"shard":                  "1/2",
	"job":                    "job1|job2",
	"host":                   "canvas|canvas|canvas|photoshop",
	"query":                  "blur|noise|go",
	"graphite_nodes.query":   "circle|math",
	"graphite_validate.path": "@a.graphite|in/photo.png",
}

var oddWords = []string{"", " ", "\x00", "../out.png", "名前 🎨", "a\nb", `"); (x`, "{{steps.9.result}}", "%s%n", "-1", "in", strings.Repeat("long", 80)}

func (m *improviser) word(tool, name string) string {
	toolset, _, _ := strings.Cut(tool, "_")
	if name != "host" && m.oneIn(25) {
		return oneOf(m.Rand, oddWords...)
	}
	for _, key := range []string{tool + "." + name, toolset + "." + name, name} {
		if words, ok := plausibleWords[key]; ok {
			return strings.Replace(oneOf(m.Rand, strings.Split(words, "|")...), "@", m.folder+"/", 1)
		}
	}
	if layers := m.seen["layer"]; len(layers) > 0 && slices.Contains([]string{"layer", "layers", "parent", "above", "below"}, name) {
		return oneOf(m.Rand, layers...)
	}
	return oneOf(m.Rand, "A", "root", "Background")
}

// number is mostly of the size of the soak's pictures, and now and then as far out as the schema allows.
func (m *improviser) number(s *schema) float64 {
	low, high, stated := s.bounds()
	switch extreme := m.oneIn(30); {
	case extreme && stated:
		return oneOf(m.Rand, low, high)
	case extreme:
		return oneOf(m.Rand, 0, -1, math.MinInt32, math.MaxInt32, 1<<53, 9e18, -9e18)
	case stated:
		low, high = max(low, -30), min(high, 30)
	default:
		low, high = 1, 30
	}
	if s.Type == "integer" {
		return math.Round(low + m.Float64()*(high-low))
	}
	return low + m.Float64()*(high-low)
}

func (m *improviser) value(tool, name string, s *schema) any {
	switch s.Type {
	case "boolean":
		return !m.oneIn(4)
	case "integer", "number":
		return m.number(s)
	case "object":
		return m.arguments(tool, s)
	case "array":
		items := make([]any, oneOf(m.Rand, 0, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3))
		for i := range items {
			items[i] = m.value(tool, name, s.Items)
		}
		return items
	}
	if len(s.Enum) > 0 {
		return oneOf(m.Rand, s.Enum...)
	}
	return m.word(tool, name)
}

var forKinds = regexp.MustCompile(`(?i)(?:^|[(;.] ?)(required |not )?for ([a-z_, ]+)[).]*$`)

// Without these, nearly every call of their tools would be refused.
var usualArguments = map[string][]string{
	"graphite_render": {"template", "width", "height"}, "graphite_variants": {"template", "width", "height"},
	"graphite_validate": {"template"}, "workflow_run": {"files"}, "text": {"text"}, "document_resize": {"width"},
	"document_export": {"path"},
}

func (m *improviser) arguments(tool string, s *schema) object {
	args, kind := object{}, ""
	for _, name := range []string{"shape", "action", "kind"} {
		if choice := s.Properties[name]; choice != nil && len(choice.Enum) > 0 {
			kind = oneOf(m.Rand, choice.Enum...)
			args = object{name: kind}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		wanted := m.oneIn(2 + len(s.Properties)/3)
		if scope := forKinds.FindStringSubmatch(s.Properties[name].Description); scope != nil && kind != "" {
			applies := slices.Contains(strings.Split(scope[2], ", "), kind) != strings.EqualFold(scope[1], "not ")
			wanted = applies && (strings.EqualFold(scope[1], "required ") || m.oneIn(2))
		}
		if args[name] == nil && name != "document" && (wanted || slices.Contains(s.Required, name) || slices.Contains(usualArguments[tool], name)) {
			args[name] = m.value(tool, name, s.Properties[name])
		}
	}
	return args
}

// plausible returns a call that fits its schema, though it may well make no sense for the document.
func (m *improviser) plausible(document string) (offeredTool, object) {
	tool := oneOf(m.Rand, m.tools...)
	args := m.arguments(tool.Name, tool.InputSchema)
	if tool.InputSchema.Properties["document"] != nil {
		args["document"] = document
	}
	switch tool.Name {
	case "job_status":
		delete(args, "wait")
	case "batch":
		var steps []object
		for range 1 + m.IntN(3) {
			inner, innerArgs := m.plausible(document)
			steps = append(steps, object{"tool": inner.Name, "args": innerArgs})
		}
		args["steps"] = steps
	}
	return tool, args
}

// spoil makes a call break its schema.
func (m *improviser) spoil(s *schema, args object) {
	if len(s.Properties) == 0 || m.oneIn(5) {
		args["no_such_argument"] = 1
		return
	}
	name := oneOf(m.Rand, slices.Sorted(maps.Keys(s.Properties))...)
	property := s.Properties[name]
	switch low, high, stated := property.bounds(); {
	case slices.Contains(s.Required, name) && m.oneIn(2):
		delete(args, name)
	case len(property.Enum) > 0:
		args[name] = "no_such_choice"
	case stated && m.oneIn(2):
		args[name] = oneOf(m.Rand, low-1, high+1)
	case property.Type == "integer":
		args[name] = oneOf[any](m.Rand, 1.5, "many", 1e300)
	default:
		args[name] = json.RawMessage(`[[[{"wrong": "type"}]]]`)
	}
}
