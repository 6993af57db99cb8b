package photoshop_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/host/hosttest"
	"github.com/easel/easel/internal/host/hosttest/conform"
)

type findings []string

func (f *findings) Errorf(format string, args ...any) { *f = append(*f, fmt.Sprintf(format, args...)) }

// indifferent are the cases that make Photoshop render something, but judge only handles, history or refusals.
var indifferent = []string{"history/undo and redo every edit", "batch/rollback", "layer/stable handles", "text/fonts"}

func TestConformance(t *testing.T) {
	t.Parallel()
	const studios = 3
	all := hosttest.Photoshop().Cases()
	for cases := range slices.Chunk(all, len(all)/studios+1) {
		t.Run("from "+cases[0].Name, func(t *testing.T) { conforms(t, cases) })
	}
}

func conforms(t *testing.T, cases []hosttest.Case) {
	t.Parallel()
	s := newStudio(t)
	// The self-test runs these cases beside the user's work.
	s.usersDocument()
	before := s.snapshot()
	for _, c := range cases {
		var found findings
		c.Run(conform.Client{Easel: s.Easel}, &found)
		unrendered := s.unrendered()
		switch {
		case c.NeedsApp():
			// Its pixels prove nothing here. It still has to get as far as them, and to need its place on the list.
			if len(unrendered) == 0 || slices.ContainsFunc(found, func(f string) bool { return strings.Contains(f, " failed with ") }) {
				t.Errorf("%s is listed as not run, and leaves %q unrendered: %q", c.Name, unrendered, found)
			}
			t.Log("not run:", c.Name)
		case len(found) > 0:
			t.Errorf("%s: %s %q", c.Name, strings.Join(found, "\n"), slices.Compact(unrendered))
		case len(unrendered) > 0 && !slices.Contains(indifferent, c.Name):
			t.Errorf("%s passes, but the double did not render %q", c.Name, slices.Compact(unrendered))
		}
	}
	equal(t, "Photoshop after the suite", s.snapshot(), before)
}
