package command

import (
	"fmt"
	"strings"
)

// Reference returns the tool's section of the manual, as Markdown.
func (t *Tool) Reference() string {
	var page strings.Builder
	fmt.Fprintf(&page, "### %s\n\n%s\n\nLevel: `%s`", t.Name, t.Description, t.Level)
	if t.Also != "" {
		fmt.Fprintf(&page, " and `%s`", t.Also)
	}
	if t.Worst != t.Level {
		fmt.Fprintf(&page, ", or `%s` with some arguments", t.Worst)
	}
	page.WriteString(".\n")
	if len(t.args.params) > 0 {
		page.WriteString("\n| Argument | Type | Meaning |\n|---|---|---|\n")
		writeParams(&page, t.args, "")
	}
	return page.String()
}

func writeParams(page *strings.Builder, s *shape, prefix string) {
	for _, p := range s.params {
		name, meaning := "`"+prefix+p.name+"`", p.description()
		if p.required && p.appliesTo == nil {
			name += " (required)"
		}
		if p.choices != nil {
			meaning += " One of `" + strings.Join(p.choices, "`, `") + "`."
		}
		fmt.Fprintf(page, "| %s | %s | %s |\n", name, p.typeName(), strings.TrimSpace(meaning))
		writeParams(page, p.shape, prefix+p.name+".")
		if p.items != nil {
			writeParams(page, p.items, prefix+p.name+"[].")
		}
	}
}

func (s *shape) typeName() string {
	if s.items != nil {
		return s.items.typeName() + "[]"
	}
	return string(s.json)
}
