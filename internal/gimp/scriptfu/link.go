// Package scriptfu reaches a GIMP that lacks Easel's plug-in, through its stock Script-Fu server.
package scriptfu

import (
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/statefile"
)

//go:embed prelude.scm
var prelude code

// Server is a Script-Fu server that the user has named.
type Server struct {
	// Address is a host and a port.
	Address     string
	AllowRemote bool
	// Scratch is a private folder for the files in which pixels travel. It is made when it is first needed.
	Scratch string
}

type link struct {
	*connection
	info    pdb.Info
	scratch string
	// open counts transactions, during which the link keeps its pulse going.
	open atomic.Int32
}

// Dial connects. It waits for a server that is busy until ctx is done.
func (s Server) Dial(ctx context.Context) (pdb.Link, error) {
	address, err := s.permitted()
	if err != nil {
		return nil, err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, fmt.Errorf("%w: %w", pdb.ErrGone, err)
	}
	l := &link{connection: newConnection(conn.(*net.TCPConn)), scratch: s.Scratch}
	stop := context.AfterFunc(ctx, l.Close)
	switch err := l.greet(); {
	case !stop():
		return nil, ctx.Err()
	case errors.Is(err, errStranger):
		return nil, fault.New(fault.InvalidSettings, "the program at %s is not a Script-Fu server", s.Address).
			WithHint("Set gimp_script_fu to the port in GIMP's Filters > Development > Script-Fu > Start Server.")
	case err != nil:
		l.Close()
		return nil, err
	}
	statefile.Sweep(s.Scratch, time.Hour) // Pixels that an Easel left behind when it was killed.
	go l.beat()
	return l, nil
}

// permitted looks no name up: a name could mean another machine tomorrow.
func (s Server) permitted() (string, error) {
	host, port, _ := net.SplitHostPort(s.Address)
	if host == "localhost" {
		return net.JoinHostPort("127.0.0.1", port), nil
	}
	if ip, _ := netip.ParseAddr(host); !ip.IsLoopback() && !s.AllowRemote {
		return "", fault.New(fault.InvalidSettings, "the Script-Fu server %s is not a loopback address", s.Address).
			WithHint("Use 127.0.0.1. The server has no password and no encryption; if the user accepts that, they can set gimp_allow_remote.")
	}
	return s.Address, nil
}

var identity = regexp.MustCompile(`\A[0-9a-z]{8}\z`)

func (l *link) greet() error {
	printing := func(before, what code) (string, error) {
		return l.exchange(func(mark string) code { return before + form("display", form("string-append", mark, what, mark)) })
	}
	version, err := printing("", "(let ((version (gimp-version))) (if (pair? version) (car version) version))")
	if err != nil {
		return err
	}
	if l.info = (pdb.Info{Via: "script-fu", Version: version}); !l.info.AtLeast(3, 0) {
		return fault.New(fault.ProgramTooOld, "the Script-Fu server belongs to GIMP %.20s, and Easel needs GIMP 3", version).
			WithHint("Start the server in GIMP 3, which can be installed beside 2.10.")
	}
	if _, err := printing(prelude, `""`); err != nil {
		return err
	}
	proposed := make([]byte, 4)
	_, _ = rand.Read(proposed) // It never fails.
	facts, err := l.evaluate(form("list", form("easel-identity", hex.EncodeToString(proposed)), form("easel-window?")))
	if err != nil {
		return err
	}
	if len(facts) != 2 || !identity.MatchString(fmt.Sprint(facts[0])) {
		return l.fail(errStranger)
	}
	l.info.Run, l.info.Window = fmt.Sprint(facts[0]), facts[1] == true
	return nil
}

func (l *link) Info() pdb.Info { return l.info }

func (l *link) beat() {
	for ticks := time.Tick(pdb.Heartbeat); !l.Closed(); <-ticks {
		if l.open.Load() > 0 {
			_, _ = l.evaluate("'()") // A failure closes the link.
		}
	}
}

func (l *link) Begin(ctx context.Context, _ int) error {
	const poll, missedBeats = 5 * time.Millisecond, 5
	// Only the time between polls counts. While one waits for the server, so does the holder's pulse.
	var still time.Duration
	for seen := any(-1); ; {
		dead := any(-1)
		if still > missedBeats*pdb.Heartbeat {
			dead = seen
		}
		refusal, err := l.evaluate(form("easel-take", l.client, dead))
		if err != nil {
			return err
		}
		if len(refusal) == 0 {
			l.open.Add(1)
			return nil
		}
		if pulse, _ := refusal[0].(float64); pulse != seen {
			seen, still = pulse, 0
		}
		pause := poll + still/20
		select {
		case <-time.After(pause):
			still += pause
		case <-ctx.Done():
			_, _ = l.evaluate(form("easel-release", l.client))
			return ctx.Err()
		}
	}
}

func (l *link) End(transaction int) {
	ending := []any{form("easel-settle", l.name(transaction))}
	if l.open.Add(-1) == 0 {
		ending = append(ending, form("easel-release", l.client))
	}
	_, _ = l.evaluate(form("begin", ending...))
}

func (l *link) name(transaction int) string { return fmt.Sprint(l.client, "-", transaction) }
