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

func TestConformanceThroughScriptFu(t *testing.T) {
	t.Parallel()
	conform.Run(t, apptest.New(t, gimptest.ScriptFu(t).Configure), hosttest.GIMP("gimp"))
}
