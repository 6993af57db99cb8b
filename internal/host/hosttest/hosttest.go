// Package hosttest is the conformance suite that every host passes. It calls the tools as a client does, reads
// exported pixels with the standard library, and works out what they should be by its own arithmetic.
package hosttest

import (
	"slices"
	"strings"

	"github.com/easel/easel/internal/fault"
)

// Client reaches a running Easel that allows read, edit and external.
type Client interface {
	// Call returns a tool's JSON and its encoded pictures, or a *fault.Error.
	Call(tool string, args []byte) (result []byte, images [][]byte, err error)
	// Workspace is a folder that the tools may use. Each case makes a folder in it, and removes it afterwards.
	Workspace() string
}

// Reporter hears what a case finds wrong. A *testing.T is one.
type Reporter interface {
	Errorf(format string, args ...any)
}

// Host names the host under test, and says how it honestly differs.
type Host struct {
	Name string
	// Refuses makes the cases that need these pass only if the host answers UNSUPPORTED.
	Refuses []Capability
	// Approximates leaves out the cases that need these.
	Approximates []Capability
	// Unproven are the beginnings of the names of cases that judge the app's own rendering, where only a double of the
	// app can be tested. They are still among the Cases, for the real app.
	Unproven []string
	// Resampling, Blur and Text are added to those cases' own tolerances: in tones of 255, but for text in pixels.
	Resampling, Blur, Text float64
}

// Capability is something that a host may lack.
type Capability string

// The capabilities, besides those of Blend and Adjustment.
const (
	// LiveAdjustments are layers that adjust whatever is below them, and can be changed later.
	LiveAdjustments Capability = "live adjustments"
	// Clipping confines a layer to the one below it.
	Clipping Capability = "clipping"
)

// LongNames are layer names of more than 255 characters.
const LongNames Capability = "long names"

// Blend is the capability of a blend mode.
func Blend(mode string) Capability { return Capability("blend " + mode) }

// Adjustment is the capability of a kind of adjustment, live or baked.
func Adjustment(kind string) Capability { return Capability("adjust " + kind) }

// Case is one check. Cases share nothing, so they may run in any order, or at once.
type Case struct {
	Name  string
	host  Host
	needs []Capability
	run   func(*trial)
}

func check(name string, run func(*trial), needs ...Capability) Case {
	return Case{Name: name, needs: needs, run: run}
}

// Cases returns the cases that the host must pass.
func (h Host) Cases() []Case {
	var cases []Case
	for _, c := range slices.Concat(
		documentCases(), geometryCases(), layerCases(), groupCases(), blendCases(), adjustCases(),
		blurCases(), filterCases(), toneCases(), selectionCases(), textCases(), historyCases(),
		paintCases(), maskEditCases(), pickingCases(), lookingCases(), styleCases(),
	) {
		if c.host = h; !c.needsAny(h.Approximates) {
			cases = append(cases, c)
		}
	}
	return cases
}

// NeedsApp reports whether the case proves nothing unless it is run against the real app.
func (c Case) NeedsApp() bool { return c.host.unproven(c) }

func (h Host) unproven(c Case) bool {
	return !c.needsAny(h.Refuses) && slices.ContainsFunc(h.Unproven, func(start string) bool { return strings.HasPrefix(c.Name+"/", start) })
}

func (c Case) needsAny(capabilities []Capability) bool {
	return slices.ContainsFunc(c.needs, func(need Capability) bool { return slices.Contains(capabilities, need) })
}

// Run reports the first thing that is wrong, if any. It closes the documents that it opened, and touches no other.
func (c Case) Run(client Client, report Reporter) {
	t := &trial{client: client, host: c.host}
	failure := t.guard(func(t *trial) { t.start(); c.run(t) })
	switch refuses := c.needsAny(c.host.Refuses); {
	case refuses && t.stoppedBy != fault.Unsupported:
		report.Errorf("the host should have answered UNSUPPORTED. %s", failure)
	case !refuses && failure != "":
		report.Errorf("%s", failure)
	}
	if failure := t.guard((*trial).finish); failure != "" {
		report.Errorf("%s", failure)
	}
}
