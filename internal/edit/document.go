package edit

import (
	"context"
	"image"
	"slices"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
)

type colorMode string

const (
	rgbMode  colorMode = "rgb"
	grayMode colorMode = "gray"
)

func (e *Editor) documentList() *command.Tool {
	return command.Define(command.Info{
		Name: "document_list", Title: "List documents", Level: config.Read,
		Description: "List the open documents, those that the user has open in an app too. A document stays open, with its history, until it is closed, even when Easel restarts.",
	}, func(call *command.Call, page command.Page) (any, error) {
		var result struct {
			Documents []host.Summary `json:"documents"`
			command.Paging
			Notes []string `json:"notes,omitempty"`
		}
		e.awaitApps(call)
		all, notes, err := e.documents(call)
		result.Documents, result.Paging = command.Paginate(all, page)
		if result.Notes = notes; frontUnknown(all) {
			result.Notes = append(result.Notes, frontUnknownNote)
		}
		return result, err
	})
}

func (e *Editor) documentInfo() *command.Tool {
	type args struct {
		onDocument
		command.Page
	}
	return command.Define(command.Info{
		Name: "document_info", Title: "Inspect a document", Level: config.Read,
		Description: "Describe a document: size, colour, selection and the tree of layers, top first, with the settings of " +
			"adjustments and text.",
	}, func(call *command.Call, a args) (any, error) {
		t, err := e.target(call, a.Document)
		if err != nil {
			return nil, err
		}
		return t.info(a.Page, false)
	})
}

// starting are the arguments of the tools that start a document.
type starting struct {
	Host    string `json:"host" doc:"canvas (built in), gimp, gimp_headless or photoshop. Left out, canvas, or gimp for XCF."`
	Preview bool   `json:"preview" doc:"Also show it."`
}

// start runs begin on the chosen host, and describes the document that it began. If longest is not 0, a
// document with a longer side is shrunk to it.
func (e *Editor) start(call *command.Call, a starting, longest int, begin func(host.Host) (host.Session, []string, error)) (any, error) {
	var names []string
	for _, h := range e.Hosts {
		names = append(names, h.Name())
	}
	chosen := slices.IndexFunc(names, func(name string) bool { return a.Host == "" || sameName(name, a.Host) })
	if chosen < 0 {
		return nil, fault.New(fault.Unsupported, "there is no host %q", a.Host).
			WithHint("Use one of the candidates, or leave host out.").Suggest(a.Host, names).WithCandidates(names)
	}
	session, notes, err := begin(e.Hosts[chosen])
	if fault.CodeOf(err) == fault.HostNotConnected {
		err = orElse(err, "Or offer the built-in canvas, which needs no app and opens and saves PSD: leave host out.")
	}
	if err != nil {
		return nil, err
	}
	t := &target{Editor: e, call: call, session: &held{Session: session, events: e.Events, client: call.Client(), opened: true}, notes: notes}
	if err := t.inspect(); err != nil {
		session.Release()
		return nil, err
	}
	if t.doc.Host != names[chosen] {
		status := e.Hosts[chosen].Status(call)
		t.note("The document is in the host %s: %s. %s", t.doc.Host, status.Detail, status.Hint)
	}
	t.session.handle = t.doc.ID
	call.Adopt(t.doc.ID, t.session)
	if size := t.doc.Bounds().Size(); longest != 0 && max(size.X, size.Y) > longest {
		if err := t.resample(t.doc.Layers, host.Resize{Size: shrunk(size, longest)}); err != nil {
			return nil, err
		}
		t.note("%s", host.ShrunkNote(size))
	}
	return t.info(command.Page{}, a.Preview)
}

func (e *Editor) documentOpen() *command.Tool {
	type args struct {
		Path    command.Path `json:"path" required:"true" doc:"JPEG, PNG, TIFF, WebP, GIF, BMP, PSD, PSB or XCF."`
		MaxSize int          `json:"max_size" range:"1," doc:"Shrink the longer side to this. Faster than resizing."`
		starting
	}
	return command.Define(command.Info{
		Name: "document_open", Title: "Open an image", Level: config.Read,
		Description: "Open an image file as a new document, upright and with its colour profile. The file itself is never " +
			"changed.",
	}, func(call *command.Call, a args) (any, error) {
		for _, h := range e.Hosts {
			if claimer, ok := h.(host.Claimer); ok && a.Host == "" && claimer.Claims(a.Path.Path) {
				a.Host = h.Name()
			}
		}
		return e.start(call, a.starting, a.MaxSize, func(h host.Host) (host.Session, []string, error) {
			if shrinker, ok := h.(host.Shrinker); ok {
				return shrinker.OpenWithin(call, a.Path.Path, a.MaxSize)
			}
			return h.Open(call, a.Path.Path)
		})
	})
}

func (e *Editor) documentCreate() *command.Tool {
	type args struct {
		Width      int        `json:"width" required:"true" range:"1,"`
		Height     int        `json:"height" required:"true" range:"1,"`
		Background host.Color `json:"background" default:"white" doc:"Hex colour, CSS name, or transparent."`
		Name       string     `json:"name" default:"Untitled" range:"1,200" doc:"Also names exports that have no path."`
		Depth      int        `json:"depth" default:"8" doc:"Bits per channel: 8 or 16."`
		Mode       colorMode  `json:"mode" default:"rgb" enum:"rgb,gray" doc:"A gray document becomes rgb if colour is added."`
		starting
	}
	return command.Define(command.Info{
		Name: "document_create", Title: "Create a document", Level: config.Edit,
		Description: "Start a blank sRGB document with one layer.",
	}, func(call *command.Call, a args) (any, error) {
		if err := checkDepth(a.Depth); err != nil {
			return nil, err
		}
		blank := host.Blank{Name: a.Name, Size: image.Pt(a.Width, a.Height), Depth: pixel.Depth(a.Depth), Gray: a.Mode == grayMode, Background: a.Background}
		if blank.Gray && !a.Background.Pixel().Neutral() {
			return nil, fault.New(fault.InvalidArgument, "a gray document cannot have a coloured background").
				WithHint("Use a shade of grey, or mode rgb.")
		}
		return e.start(call, a.starting, 0, func(h host.Host) (host.Session, []string, error) {
			session, err := h.Create(call, blank)
			return session, nil, err
		})
	})
}

func checkDepth(depth int) error {
	if d := pixel.Depth(depth); d != pixel.Depth8 && d != pixel.Depth16 {
		return fault.New(fault.OutOfRange, "depth is %d, but must be 8 or 16", depth)
	}
	return nil
}

func (e *Editor) documentClose() *command.Tool {
	type args struct {
		Discard bool `json:"discard" doc:"Lose its edits and history for good."`
		onDocument
	}
	type result struct {
		Document string `json:"document"`
		Closed   bool   `json:"closed"`
	}
	return command.Define(command.Info{
		Name: "document_close", Title: "Close a document", Level: config.Read, Worst: config.Destructive, Irreversible: true,
		Description: "Close a document. An edited one needs discard: true, even after an export, " +
			"since an export keeps no layers. One that the user opened or edited needs the destructive level.",
	}, func(call *command.Call, a args) (any, error) {
		session, err := e.hold(call, a.Document, nil)
		if err != nil {
			return nil, err
		}
		doc, err := session.Inspect(call)
		var work bool
		if err == nil {
			work, err = holdsWork(call, session, doc)
		}
		switch {
		case doc != nil && doc.OpenedByUser && (a.Discard || !work):
			// Even without edits, the user loses their window and its history.
			err = call.Require(config.Destructive, "closing a document that the user opened")
		case a.Discard && (work || err != nil):
			err = permitDiscard(call, session.Session, doc)
		case work:
			err = fault.New(fault.UnsavedChanges, "%s has edits or checkpoints that closing would discard", session.handle)
		}
		if err != nil {
			return nil, err
		}
		session.closed = true
		return result{session.handle, true}, session.Close(call)
	})
}

// shared is a session whose document a person can work on too.
type shared interface {
	EditedByHand(ctx context.Context) (bool, error)
}

// permitDiscard lets a caller throw away its own work, but not the user's. Looking for that is slow, so it comes last.
func permitDiscard(call *command.Call, session host.Session, doc *host.Document) error {
	if err := call.Require(config.Edit, "discarding edits"); err != nil {
		return err
	}
	refusal := call.Require(config.Destructive, "discarding work that the user did by hand")
	app, isShared := session.(shared)
	if refusal == nil || !isShared || doc == nil || !doc.Modified {
		return nil
	}
	if byHand, err := app.EditedByHand(call); err != nil || !byHand {
		return err
	}
	return refusal
}

// holdsWork reports whether closing would lose something that the caller made.
func holdsWork(ctx context.Context, session host.Session, doc *host.Document) (bool, error) {
	if doc.Modified {
		return true, nil
	}
	history, err := session.History(ctx)
	return history.Applied < len(history.Steps) || slices.ContainsFunc(history.Checkpoints, func(name string) bool { return name != host.Opened }), err
}
