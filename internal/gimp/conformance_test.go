package gimp_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/gimp/gimptest"
	"github.com/easel/easel/internal/host/hosttest"
	"github.com/easel/easel/internal/host/hosttest/conform"
)

// underTest says how GIMP differs; docs/gimp.md has the reasons.
func underTest(name string) hosttest.Host {
	h := hosttest.Host{Name: name, Lacks: []hosttest.Capability{hosttest.Styles, hosttest.Hindsight}}
	refused := []string{"soft_light", "hue", "saturation", "color", "luminosity", "darker_color", "lighter_color"}
	// The suite lays these on transparency, where Easel warns that they differ. TestClippingBlendModes has the rest.
	unclipped := []string{"color_burn", "color_dodge", "linear_burn", "linear_dodge", "linear_light", "subtract", "divide"}
	for _, mode := range append(refused, unclipped...) {
		h.Lacks = append(h.Lacks, hosttest.Blend(mode))
	}
	return h
}

// A headless GIMP is reached through the plug-in too, and differs only in how documents and their history are kept.
func TestConformanceHeadless(t *testing.T) {
	t.Parallel()
	client := conform.Client{Easel: apptest.New(t, gimptest.Headless(t))}
	for _, c := range underTest("gimp_headless").Cases() {
		if topic, _, _ := strings.Cut(c.Name, "/"); slices.Contains([]string{"open", "document", "history", "batch"}, topic) {
			t.Run(c.Name, func(t *testing.T) { c.Run(client, t) })
		}
	}
}

func TestConformanceThroughThePlugin(t *testing.T) {
	t.Parallel()
	conform.Run(t, apptest.New(t, gimptest.Plugin(t).Configure), underTest("gimp"))
}

func TestConformanceThroughScriptFu(t *testing.T) {
	t.Parallel()
	conform.Run(t, apptest.New(t, gimptest.ScriptFu(t).Configure), underTest("gimp"))
}
