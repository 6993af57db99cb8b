// Package photoshop is the host whose documents live in Adobe Photoshop. It turns host operations into the steps that
// Easel's plug-in has, and checks by reading back that each took effect, since Photoshop ignores much without a word.
package photoshop

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/event"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/photoshop/bridge"
	"github.com/easel/easel/internal/workspace"
)

// Name is the host's name.
const Name = "photoshop"

// Tests lengthen these, so that no outcome depends on the machine's speed.
var (
	waits        bridge.Waits
	listPatience = 2 * time.Second
)

// Host is Photoshop.
type Host struct {
	bridge *bridge.Bridge
	files  *workspace.Workspace
	limits config.Limits
	// profiles holds an *icc.Profile for each name that Photoshop has given one.
	profiles sync.Map
	// faces holds the fonts of each run of the plug-in.
	faces sync.Map
}

// New opens a port for the plug-in only if Photoshop has been set up, and waits for nothing.
func New(settings config.Settings, files *workspace.Workspace, events *event.Log) *Host {
	h := &Host{files: files, limits: settings.Limits}
	changed := func(how string) func(*bridge.Conn) {
		return func(*bridge.Conn) { events.Publish(event.Event{Kind: event.HostChanged, Detail: Name + " " + how}) }
	}
	h.bridge = bridge.New(settings.State, waits, bridge.Hooks{
		Connected: changed("connected"), Disconnected: changed("disconnected"),
		Notified: func(_ string, data json.RawMessage) { h.passOn(events, data) },
	})
	_ = h.bridge.Listen() // Whatever is wrong is told to the first call that needs Photoshop.
	return h
}

func (h *Host) passOn(events *event.Log, data json.RawMessage) {
	var notice struct {
		Event    string
		Document int
	}
	if json.Unmarshal(data, &notice) != nil {
		return
	}
	e := event.Event{Kind: event.AppNotified, Detail: fmt.Sprintf("%s %.80s", Name, notice.Event)}
	if notice.Document != 0 {
		if conn := h.bridge.Status().Conn; conn != nil {
			e.Document = handleOf(conn, notice.Document)
		}
	}
	events.Publish(e)
}

// Close ends the connection, whereupon the plug-in rolls back what was not committed.
func (h *Host) Close() { h.bridge.Close() }

// Name implements host.Host.
func (h *Host) Name() string { return Name }

// Status implements host.Host.
func (h *Host) Status(ctx context.Context) host.Status {
	const untried = "this host has not been run against real Photoshop; easel selftest --host photoshop checks it in scratch documents"
	conn, err := h.bridge.Connect(ctx)
	if err != nil {
		problem := fault.From(err)
		return host.Status{Host: Name, Detail: problem.Message + "; " + untried, Hint: problem.Hint}
	}
	return host.Status{Host: Name, Available: true, Detail: fmt.Sprintf("Photoshop %s with UXP %s and plug-in %s; %s", conn.Info.Photoshop, conn.Info.UXP, conn.Info.Plugin, untried)}
}

// A handle names the plug-in's run too, because Photoshop uses its ids again after a restart.
var handleForm = regexp.MustCompile(`^ps-[0-9a-f]{1,6}-([1-9][0-9]{0,8})$`)

func handleOf(conn *bridge.Conn, id int) string {
	return fmt.Sprintf("ps-%.6s-%d", conn.Info.Instance, id)
}

// Owns implements host.Host.
func (h *Host) Owns(document string) bool { return handleForm.MatchString(document) }

// List never waits for the plug-in, and not long for its answer, since calls for other hosts list documents too.
func (h *Host) List(ctx context.Context) ([]host.Summary, error) {
	status := h.bridge.Status()
	conn := status.Conn
	if fault.CodeOf(status.Problem) == fault.VersionMismatch {
		return nil, status.Problem
	} else if conn == nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, listPatience)
	defer cancel()
	var open []struct {
		about
		Front  bool
		Record string
	}
	if _, err := conn.Call(ctx, "list", nil, nil, &open); err != nil {
		return nil, err
	}
	summaries := make([]host.Summary, len(open))
	for i, d := range open {
		summaries[i] = d.summary(conn, readRecord(d.Record))
		summaries[i].Active = d.Front
	}
	return summaries, nil
}

// Await implements host.Latecomer.
func (h *Host) Await(ctx context.Context) bool {
	before := h.bridge.Status().Conn
	now, _ := h.bridge.Connect(ctx) // Its absence is no error here.
	return before == nil && now != nil
}

// Acquire implements host.Host.
func (h *Host) Acquire(ctx context.Context, document string) (host.Session, error) {
	conn, err := h.bridge.Connect(ctx)
	if err != nil {
		return nil, err
	}
	id, _ := strconv.Atoi(handleForm.FindStringSubmatch(document)[1])
	if handleOf(conn, id) != document {
		return nil, fault.New(fault.DocumentNotFound, "%s is from before Photoshop or its plug-in was restarted", document)
	}
	s, err := h.begin(ctx, conn, "hold", fields{"document": id}, nil)
	if err != nil {
		return nil, err
	}
	if err := s.admit(ctx); err != nil {
		s.Release()
		return nil, err
	}
	return s, nil
}

// ask puts a question that needs no document.
func (h *Host) ask(ctx context.Context, question string, args fields, answer any) error {
	conn, err := h.bridge.Connect(ctx)
	if err == nil {
		_, err = conn.Call(ctx, question, args, nil, answer)
	}
	return err
}

// unsupported is for what the canvas can do and no confirmed command of Photoshop's does.
func unsupported(format string, args ...any) *fault.Error {
	return fault.New(fault.Unsupported, "the host photoshop cannot "+format, args...).
		WithHint("Ask the user to do it by hand, or save the document as a PSD and open that in the host canvas.")
}
