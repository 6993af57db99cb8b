package demo

import "fmt"

// Every picture is brought to one size, so that the layout suits them all.
const width, height = 1600, 900

type args = map[string]any

// step is a call, in the form that batch takes.
type step struct {
	title string
	Tool  string `json:"tool"`
	Args  args   `json:"args"`
}

func batch(title string, steps ...step) step { return step{title, "batch", args{"steps": steps}} }

func script(photo, before, after string) []step {
	deselect := step{Tool: "select", Args: args{"shape": "none"}}
	return []step{
		{"Open the picture", "document_open", args{"path": photo}},
		{"Crop to 16:9", "document_crop", args{"aspect": "16:9"}},
		{fmt.Sprintf("Resize to %d × %d", width, height), "document_resize", args{"width": width, "height": height}},
		{"Add contrast with a live curves layer", "adjust", args{"kind": "curves", "points": [][2]int{{0, 0}, {64, 48}, {192, 210}, {255, 255}}}},
		{"Duplicate the picture's layer", "layer_duplicate", args{"layer": "Background", "name": "Muted"}},
		{"Desaturate the duplicate", "adjust", args{"kind": "desaturate", "method": "luminosity", "layer": "Muted"}},
		{"Fade it to 40%", "layer_update", args{"layer": "Muted", "opacity": 40}},
		batch("Mask it with a feathered ellipse, so the middle keeps its colour",
			step{Tool: "select", Args: args{"shape": "ellipse", "x": 60, "y": 0, "width": width - 120, "height": height, "feather": 90}},
			step{Tool: "select", Args: args{"shape": "invert"}},
			step{Tool: "mask", Args: args{"action": "create", "layer": "Muted"}},
			deselect),
		batch("Shade the bottom edge, so a caption is legible on any picture",
			step{Tool: "layer_add", Args: args{"name": "Shade", "color": "black"}},
			step{Tool: "layer_update", Args: args{"layer": "Shade", "opacity": 62}},
			step{Tool: "select", Args: args{"shape": "rectangle", "y": height - 170, "feather": 45}},
			step{Tool: "mask", Args: args{"action": "create", "layer": "Shade"}},
			deselect),
		{"Set a caption in the built-in font", "text", args{
			"text": "Made with Easel", "y": height - 108, "align": "center", "size": 54, "letter_spacing": 2, "color": "white",
		}},
		{"Look at the result, as the agent would", "preview", args{}},
		{"Undo the caption", "history", args{"action": "undo"}},
		{"Redo it", "history", args{"action": "redo"}},
		{"Export the bottom layer, whose colours are untouched", "document_export", args{"path": before, "layer": "Background"}},
		{"Export the finished picture", "document_export", args{"path": after}},
	}
}
