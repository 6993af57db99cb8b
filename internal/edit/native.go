package edit

import (
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/host"
)

// Native is a held document, for the tools that only one host has.
type Native struct{ t *target }

// Native holds the document that the arguments mean, as the edit tools do, and inspects it.
func (e *Editor) Native(call *command.Call, document string, layers ...string) (Native, error) {
	t, err := e.target(call, document, layers...)
	return Native{t}, err
}

// Session is the host's own.
func (n Native) Session() host.Session { return n.t.session.Session }

// Document is the state before the tool changed anything.
func (n Native) Document() *host.Document { return n.t.doc }

// Layer finds a layer by handle or name. With neither, it is the selected one.
func (n Native) Layer(ref string) (*host.Layer, error) { return n.t.layer(ref) }

// Result reads the layers back, and answers as an edit tool does.
func (n Native) Result(changed bool, about []host.LayerID, preview bool, notes ...string) (any, error) {
	n.t.notes = append(n.t.notes, notes...)
	n.t.changed, n.t.session.changed = changed, n.t.session.changed || changed
	if err := n.t.inspect(); err != nil {
		return nil, err
	}
	return n.t.result(about, preview)
}
