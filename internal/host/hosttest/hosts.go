package hosttest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// GIMP says how GIMP differs, under either of its host names. docs/gimp.md has the reasons.
func GIMP(name string) Host {
	h := Host{Name: name, Refuses: []Capability{Styles}}
	for _, mode := range []string{"soft_light", "hue", "saturation", "color", "luminosity", "darker_color", "lighter_color"} {
		h.Refuses = append(h.Refuses, Blend(mode))
	}
	// The suite lays these on transparency, where Easel warns that they differ. GIMP's own tests have the rest.
	for _, mode := range []string{"color_burn", "color_dodge", "linear_burn", "linear_dodge", "linear_light", "subtract", "divide"} {
		h.Approximates = append(h.Approximates, Blend(mode))
	}
	return h
}

// Photoshop says how Photoshop differs. docs/photoshop.md has the reasons.
func Photoshop() Host {
	h := Host{Name: "photoshop", Refuses: []Capability{Styles, LongNames}, Unproven: []string{
		"blur/", "filter/", "text/add", "text/change", "text/align", "text/stays", "open/max_size", "resize/", "rotate/30", "transform/scale", "measure/tilt", "paint/heal",
	}}
	for _, mode := range []string{"dissolve", "soft_light", "hue", "saturation", "color", "luminosity", "darker_color", "lighter_color"} {
		h.Unproven = append(h.Unproven, "blend/"+mode+"/")
	}
	// Only straight curves, levels and invert follow from arithmetic that Adobe has published.
	for _, name := range []string{
		"live", "brightness", "contrast", "curves/", "exposure", "hue", "saturation", "lightness", "colorize", "some hues", "vibrance",
		"desaturate", "color balance", "threshold", "posterize", "gradient map",
	} {
		h.Unproven = append(h.Unproven, "adjust/"+name)
	}
	return h
}

// Table returns a Markdown table of what the hosts support. Features of one topic that they treat alike share a row.
func Table(hosts ...Host) string {
	type row struct{ topic, support string }
	features, counts := map[row][]string{}, map[row]int{}
	for _, c := range (Host{}).Cases() {
		topic, feature, _ := strings.Cut(c.Name, "/")
		feature, _, _ = strings.Cut(feature, "/")
		r := row{topic: topic}
		for _, h := range hosts {
			r.support += " " + h.support(c) + " |"
		}
		if counts[r]++; !slices.Contains(features[r], feature) {
			features[r] = append(features[r], feature)
		}
	}
	var table strings.Builder
	table.WriteString("| Topic | Checked | Cases |")
	for _, h := range hosts {
		table.WriteString(" `" + h.Name + "` |")
	}
	table.WriteString("\n|---|---|---|" + strings.Repeat("---|", len(hosts)) + "\n")
	for _, r := range slices.SortedFunc(maps.Keys(features), func(a, b row) int {
		return cmp.Or(cmp.Compare(a.topic, b.topic), cmp.Compare(b.support, a.support))
	}) {
		fmt.Fprintf(&table, "| %s | %s | %d |%s\n", r.topic, strings.Join(features[r], "; "), counts[r], r.support)
	}
	return table.String()
}

func (h Host) support(c Case) string {
	switch {
	case c.needsAny(h.Refuses):
		return "Refused"
	case c.needsAny(h.Approximates):
		return "Approximate"
	case h.unproven(c):
		return "Not run"
	}
	return "Yes"
}
