package scene

import (
	"strings"

	"github.com/easel/easel/internal/toonz/project"
	"github.com/easel/easel/internal/toonz/tnz"
)

// Role says what a file is to the scene or palette that refers to it.
type Role string

// The roles. Output and cleanup paths are destinations, and have none.
const (
	Content      Role = "level"
	Scan         Role = "scan"
	Clapperboard Role = "clapperboard"
	Overlay      Role = "overlay"
	Texture      Role = "texture"
	Brush        Role = "brush"
	// Library is a texture, pattern or vector brush that comes with OpenToonz. Its path starts at the library.
	Library Role = "library"
	// Curve is a table of numbers for a keyframe. OpenToonz expands no alias in its path.
	Curve Role = "curve"
	// ColorModel is shown beside a palette, and never rendered. Its path has no aliases either.
	ColorModel Role = "color_model"
)

// Reference is a path in a scene or palette.
type Reference struct {
	Role Role
	// Path is clean, and has its aliases.
	Path string
	// Value is where it is written. It is zero in a file that is not text.
	Value tnz.Value
	// Level is set for Content and Scan.
	Level *Level
}

func (r *reader) refer(role Role, value tnz.Value, l *Level) {
	if path := value.Path(); path != "" {
		r.References = append(r.References, Reference{role, path, value, l})
	}
}

// PaletteReferences returns the paths in a parsed palette.
func PaletteReferences(doc *tnz.Document) []Reference {
	var references []Reference
	for e := range doc.Root().Descendants() {
		if e.Name() == "style" {
			references = append(references, styleReferences(e)...)
		} else if value := e.Value(0); e.Name() == "refImgPath" && value.Path() != "" {
			references = append(references, Reference{Role: ColorModel, Path: value.Path(), Value: value})
		}
	}
	return references
}

// styleReferences reads a style: optional flags and links to a studio palette, a name, a type, and the type's data.
func styleReferences(e tnz.Element) []Reference {
	at := 0
	if flags := e.Value(at).Text(); len(flags) == 2 && flags[0] == '_' && '0' <= flags[1] && flags[1] <= '9' {
		at++
	}
	if strings.HasPrefix(e.Value(at).Text(), "|") {
		if at++; strings.HasPrefix(e.Value(at).Text(), "@") {
			at++
		}
	}
	if nameless := e.Value(at).Int() != 0; !nameless {
		at++
	}
	value := e.Value(at + 1)
	reference, ok := StyleReference(e.Value(at).Int(), value.Text())
	if !ok {
		return nil
	}
	reference.Value = value
	return []Reference{reference}
}

// StyleReference returns the file that a style needs, given its type and first text. A pattern's has no extension.
func StyleReference(styleType int, text string) (Reference, bool) {
	const texture, rasterPattern, vectorPattern, vectorBrush, myPaintBrush = 4, 2000, 2800, 3000, 4001
	path := tnz.CleanPath(text)
	switch styleType {
	case texture:
		if strings.Contains(path, "/") {
			return Reference{Role: Texture, Path: path}, true
		}
		return Reference{Role: Library, Path: "textures/" + path}, path != ""
	case rasterPattern, vectorPattern:
		return Reference{Role: Library, Path: "custom styles/" + path}, path != ""
	case vectorBrush:
		return Reference{Role: Library, Path: "vector brushes/" + path + ".pli"}, path != ""
	case myPaintBrush:
		return Reference{Role: Brush, Path: path}, project.IsAbsolute(path) || strings.HasPrefix(path, "+") || strings.HasPrefix(path, "$")
	}
	return Reference{}, false
}
