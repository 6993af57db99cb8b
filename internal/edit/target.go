package edit

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
)

// target is one tool call's work on a document.
type target struct {
	*Editor
	call    *command.Call
	session *held
	// doc is the host's own account, read again after each change.
	doc     *host.Document
	indexed *index
	changed bool
	notes   host.Notes
	deleted []host.LayerID
	// safeCrop and listChannels add to the result.
	safeCrop     *host.Rect
	listChannels bool
}

// target holds the document that the arguments mean, and inspects it.
func (e *Editor) target(call *command.Call, document string, layers ...string) (*target, error) {
	session, err := e.hold(call, document, layers)
	if err != nil {
		return nil, err
	}
	t := &target{Editor: e, call: call, session: session}
	return t, t.inspect()
}

func (t *target) inspect() (err error) {
	t.indexed = nil
	t.doc, err = t.session.Inspect(t.call)
	return err
}

// apply returns the handles of new layers, by placeholder.
func (t *target) apply(ops ...host.Op) (map[host.LayerID]host.LayerID, error) {
	outcome, err := t.session.Apply(t.call, ops...)
	if err != nil {
		return nil, err
	}
	t.changed, t.notes = t.changed || outcome.Changed, append(t.notes, outcome.Notes...)
	return outcome.Created, t.inspect()
}

// applyTo applies operations that make no layer, and passes on the layers that the result is about.
func (t *target) applyTo(layers []host.LayerID, ops ...host.Op) ([]host.LayerID, error) {
	_, err := t.apply(ops...)
	return layers, err
}

// create applies operations, then selects and returns the layers that they made under the placeholders.
func (t *target) create(placeholders []host.LayerID, ops ...host.Op) ([]host.LayerID, error) {
	created, err := t.apply(append(ops, host.SelectLayers{Layers: placeholders})...)
	layers := make([]host.LayerID, len(placeholders))
	for i, placeholder := range placeholders {
		layers[i] = created[placeholder]
	}
	return layers, err
}

// fresh is the placeholder of a tool that makes one layer, and justFresh the list of it.
var (
	fresh     = host.New(0)
	justFresh = []host.LayerID{fresh}
)

func (t *target) note(format string, args ...any) { t.notes.Add(format, args...) }

// orElse adds another way out to an error's hint.
func orElse(err error, advice string) error {
	failure := *fault.From(err)
	return failure.WithHint("%s %s", failure.Hint, advice)
}

// hold finds the document that a call means. If it names none, that is the one its layers belong to, or else the one
// that its batch used last, or else the only one that this client is using. Only a client that has used none yet
// takes it to be the only one open, which may be another session's.
func (e *Editor) hold(call *command.Call, document string, layers []string) (*held, error) {
	document = strings.TrimSpace(document)
	for _, layer := range layers {
		if implied := host.LayerID(layer).Document(); document == "" && e.owner(implied) != nil {
			document = implied
		}
	}
	if e.owner(document) != nil {
		return e.holdHandle(call, document)
	}
	if document == "" {
		likely := call.Held()
		if used := usedHandles(call); len(likely) == 0 && len(used) == 1 {
			likely = used
		}
		for _, handle := range slices.Backward(likely) {
			if session, err := e.holdHandle(call, handle); fault.CodeOf(err) != fault.DocumentNotFound {
				return session, err
			}
		}
	}
	handle, err := e.search(call, document)
	if err != nil {
		return nil, err
	}
	return e.holdHandle(call, handle)
}

func (e *Editor) holdHandle(call *command.Call, handle string) (*held, error) {
	session, err := command.Hold(call, handle, func() (*held, error) {
		session, err := e.owner(handle).Acquire(call, handle)
		return &held{Session: session, events: e.Events, client: call.Client(), handle: handle}, err
	})
	switch {
	case err != nil:
		return nil, err
	case session.closed:
		return nil, fault.New(fault.DocumentNotFound, "%s was closed by an earlier step", handle)
	}
	return session, nil
}

func (e *Editor) owner(handle string) host.Host {
	if i := slices.IndexFunc(e.Hosts, func(h host.Host) bool { return h.Owns(handle) }); i >= 0 {
		return e.Hosts[i]
	}
	return nil
}

func usedHandles(call *command.Call) (handles []string) {
	for handle, open := range call.Client().Used.Range {
		if open.(bool) {
			handles = append(handles, handle.(string))
		}
	}
	return handles
}

func hasUsedAny(call *command.Call) bool {
	for range call.Client().Used.Range {
		return true
	}
	return false
}

// withHeld brings a list up to date with what the call's earlier steps have opened and closed.
func (e *Editor) withHeld(call *command.Call, open []host.Summary) []host.Summary {
	for _, handle := range call.Held() {
		open = slices.DeleteFunc(open, func(d host.Summary) bool { return d.ID == handle })
		if session, err := e.holdHandle(call, handle); err == nil {
			if doc, err := session.Inspect(call); err == nil {
				open = append(open, doc.Summary)
			}
		}
	}
	return open
}

// documents lists the open documents of every host. An app that cannot be asked fails no call, and gets a note.
func (e *Editor) documents(call *command.Call) (all []host.Summary, notes []string, err error) {
	for i, h := range e.Hosts {
		summaries, err := h.List(call)
		if err != nil && (i == 0 || call.Err() != nil) {
			return nil, nil, err
		} else if err != nil {
			notes = append(notes, fmt.Sprintf("The documents of the host %s are missing: %v.", h.Name(), err))
		}
		all = append(all, summaries...)
	}
	return e.withHeld(call, all), notes, nil
}

// awaitApps is only for calls that would otherwise be wrong or fail. It reports whether an app has just come.
func (e *Editor) awaitApps(call *command.Call) (came bool) {
	for _, h := range e.Hosts {
		if late, ok := h.(host.Latecomer); ok && late.Await(call) {
			came = true
		}
	}
	return came
}

const frontUnknownNote = "Which of the user's documents is in front cannot be known; ask them."

func frontUnknown(open []host.Summary) bool {
	theirs := slices.DeleteFunc(slices.Clone(open), func(d host.Summary) bool { return !d.OpenedByUser })
	return len(theirs) > 1 && !slices.ContainsFunc(open, func(d host.Summary) bool { return d.Active })
}

// inFront narrows documents of one app to the one that the user is looking at.
func inFront(open []host.Summary) []host.Summary {
	i := slices.IndexFunc(open, func(d host.Summary) bool { return d.Active })
	if i < 0 || slices.ContainsFunc(open, func(d host.Summary) bool { return d.Host != open[i].Host }) {
		return open
	}
	return open[i : i+1]
}

// search returns the handle of the one document with this name or file, or, given none, of the one in use.
func (e *Editor) search(call *command.Call, name string) (string, error) {
	open, notes, err := e.documents(call)
	if err != nil {
		return "", err
	}
	matches := slices.DeleteFunc(slices.Clone(open), func(d host.Summary) bool {
		if name == "" {
			_, used := call.Client().Used.Load(d.ID)
			return !used
		}
		return !sameName(name, d.ID) && !sameName(name, d.Name) && !sameName(name, filepath.Base(d.Path)) && name != d.Path
	})
	if name == "" && !hasUsedAny(call) && call.Held() == nil {
		matches = inFront(open)
	}
	switch {
	case len(matches) == 1:
		return matches[0].ID, nil
	case len(matches) == 0 && e.awaitApps(call):
		return e.search(call, name)
	case name == "" && frontUnknown(matches):
		return "", fault.New(fault.Ambiguous, "%d documents are open, and their app cannot tell which is in front", len(matches)).
			WithHint("Ask the user which they mean, and pass document with its handle.").WithCandidates(describeDocuments(matches))
	case len(matches) == 0 && notes != nil:
		return "", fault.New(fault.Busy, "no such document was found. %s", strings.Join(notes, " ")).WithHint("Call again, or call status to see what is wrong.")
	case len(matches) > 1:
		return "", fault.New(fault.Ambiguous, "%d open documents could be meant", len(matches)).
			WithHint("Pass document with the handle of one of the candidates, in every call while you use several.").WithCandidates(describeDocuments(matches))
	case name == "" && len(open) > 0:
		return "", fault.New(fault.DocumentNotFound, "none of the open documents is in use here").
			WithHint("Pass document with the handle of one of the candidates, or open another.").WithCandidates(describeDocuments(open))
	case name == "":
		return "", fault.New(fault.DocumentNotFound, "no document is open").WithHint("Call document_open or document_create first.")
	}
	return "", fault.New(fault.DocumentNotFound, "no open document is called %q", name).WithCandidates(describeDocuments(open))
}

func describeDocuments(documents []host.Summary) (described []string) {
	for _, d := range documents {
		described = append(described, d.ID+" ("+d.Name+")")
	}
	return described
}
