package gimp_test

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/gimp/gimptest"
	"github.com/easel/easel/internal/host/hosttest"
	"github.com/easel/easel/internal/host/hosttest/conform"
)

// A headless GIMP is reached through the plug-in too, and differs only in how documents and their history are kept.
func TestConformanceHeadless(t *testing.T) {
	t.Parallel()
	client := conform.Client{Easel: apptest.New(t, gimptest.Headless(t))}
	for _, c := range hosttest.GIMP("gimp_headless").Cases() {
		if topic, _, _ := strings.Cut(c.Name, "/"); slices.Contains([]string{"open", "document", "history", "batch"}, topic) {
			t.Run(c.Name, func(t *testing.T) { c.Run(client, t) })
		}
	}
}

func TestConformanceThroughThePlugin(t *testing.T) {
	t.Parallel()
	conform.Run(t, apptest.New(t, gimptest.Plugin(t).Configure), hosttest.GIMP("gimp"))
}

var thorough = flag.Bool("thorough", false, "run every conformance case through Script-Fu, which takes minutes")

// The adapter is the same as with the plug-in, so a case of each topic is enough to try the slower channel.
func TestConformanceThroughScriptFu(t *testing.T) {
	t.Parallel()
	client, tried := conform.Client{Easel: apptest.New(t, gimptest.ScriptFu(t).Configure)}, map[string]bool{}
	for _, c := range hosttest.GIMP("gimp").Cases() {
		if topic, _, _ := strings.Cut(c.Name, "/"); *thorough || !tried[topic] {
			tried[topic] = true
			t.Run(c.Name, func(t *testing.T) { c.Run(client, t) })
		}
	}
}
