// Package cli renders with Graphite's own engine, graphene-cli. Its exit status says little, since it can crash after
// a good export, so what it wrote is always judged by reading it.
package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/proc"
)

const (
	name           = "graphene-cli"
	defaultTimeout = 2 * time.Minute
)

// Engine runs one child at a time, since each takes the whole GPU.
type Engine struct {
	settings config.Graphite
	state    string
	turn     chan struct{}

	mu sync.Mutex
	// listed is the file that known describes.
	listed os.FileInfo
	known  Build
}

// New takes the state folder, and does no work. The program is looked for each time, so it can be installed or rebuilt meanwhile.
func New(settings config.Graphite, state string) *Engine {
	return &Engine{settings: settings, state: state, turn: make(chan struct{}, 1)}
}

// Configured reports whether the settings name the program.
func (e *Engine) Configured() bool { return e.settings.CLI != "" }

func (e *Engine) find() (string, error) {
	if e.Configured() {
		path, err := exec.LookPath(e.settings.CLI)
		if err != nil {
			return "", fault.New(fault.ProgramNotFound, "the setting graphite_cli names no program that can be run: %w", err).
				WithHint("Set EASEL_GRAPHITE_CLI or --graphite-cli to the graphene-cli file, or leave it out.")
		}
		return path, nil
	}
	home, _ := os.UserHomeDir()
	installed := filepath.Join(cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo")), "bin", name)
	for _, candidate := range []string{name, installed} {
		if path, err := exec.LookPath(candidate); err == nil && filepath.IsAbs(path) {
			return path, nil
		}
	}
	return "", fault.New(fault.ProgramNotFound, "%s is neither on PATH nor at %s", name, installed).
		WithHint("Graphite ships no binary of it. Build it from github.com/GraphiteEditor/Graphite at %s, and set EASEL_GRAPHITE_CLI to it.", catalog.Revision)
}

// Build is an installed graphene-cli. It cannot be asked for its revision, so it is known by its nodes.
type Build struct {
	Path string
	// Identifiers are sorted.
	Identifiers []string
	// Pinned says that they are those of the catalogue's revision.
	Pinned bool
}

// Has reports whether the build has a node.
func (b Build) Has(identifier string) bool {
	_, found := slices.BinarySearch(b.Identifiers, identifier)
	return found
}

// Revision is the catalogue's, or "other".
func (b Build) Revision() string {
	if b.Pinned {
		return catalog.Revision
	}
	return "other"
}

// Build finds the program and asks for its nodes, once for each version of the file. That needs no GPU.
func (e *Engine) Build(ctx context.Context) (Build, error) {
	path, err := e.find()
	if err != nil {
		return Build{}, err
	}
	file, err := os.Stat(path)
	if err != nil {
		return Build{}, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.listed != nil && os.SameFile(file, e.listed) && file.ModTime().Equal(e.listed.ModTime()) {
		return e.known, nil
	}
	const patience = 10 * time.Second
	printed, err := run(ctx, patience, proc.Command{Path: path, Args: []string{"list-node-identifiers"}})
	if err != nil {
		return Build{}, err
	}
	build := Build{Path: path, Identifiers: regexp.MustCompile(`(?m)^\w+(::\w+)+`).FindAllString(printed.stdout, -1)}
	if len(build.Identifiers) == 0 {
		return Build{}, fault.New(fault.ProgramFailed, "%s lists no nodes%s", path, printed.account()).
			WithHint("Check that it is graphene-cli, built from Graphite at %s.", catalog.Revision)
	}
	slices.Sort(build.Identifiers)
	all := catalog.All()
	build.Pinned = len(all) == len(build.Identifiers) && !slices.ContainsFunc(all, func(n *catalog.Node) bool { return !build.Has(n.ID) })
	e.listed, e.known = file, build
	return build, nil
}

// outcome is how a child ended by itself.
type outcome struct {
	stdout, stderr string
	// exit is nil after a clean one.
	exit *exec.ExitError
}

func run(ctx context.Context, patience time.Duration, command proc.Command) (outcome, error) {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	command.Env = []string{"RUST_BACKTRACE=0"} // A backtrace would push the cause out of what is kept.
	child, err := proc.Start(limited, command)
	if err != nil {
		return outcome{}, err
	}
	defer child.Stop()
	// A read fails only when the child is being ended, which Wait reports.
	stdout, _ := io.ReadAll(io.LimitReader(child.Stdout, 1<<20))
	_, _ = io.Copy(io.Discard, child.Stdout)
	err = child.Wait()
	o := outcome{stdout: string(stdout), stderr: child.Stderr()}
	switch {
	case fault.CodeOf(err) == fault.Timeout && ctx.Err() == nil:
		return o, fault.New(fault.Timeout, "%s was still running after %v, and was ended%s", name, patience, o.account()).
			WithHint("Render it smaller or with fewer copies, or ask the user to raise graphite_timeout in the settings.")
	case errors.As(err, &o.exit):
		return o, nil
	}
	return o, err
}

// logged is the end of what the program wrote to stdout, where its errors go, without colours and time stamps.
func (o outcome) logged() string {
	const most = 600
	plain := regexp.MustCompile(`\x1b\[[0-9;]*m|\[\d{4}-[\d :-]+\]`).ReplaceAllString(o.stdout, "")
	return strings.TrimSpace(strings.ToValidUTF8(plain[max(len(plain)-most, 0):], ""))
}

// account continues a message with how the program ended and what it said.
func (o outcome) account() (text string) {
	if o.exit != nil {
		text = " (" + o.exit.String() + ")"
	}
	// These lines come with every run on a machine without a desktop, and with every panic.
	said := regexp.MustCompile(`(?m)^(error: XDG_RUNTIME_DIR|note: run with).*`).ReplaceAllString(o.stderr, "")
	if said = strings.TrimSpace(said + "\n" + o.logged()); said != "" {
		text += ": " + said
	}
	return text
}

// explain says why a run left no good file.
func (o outcome) explain(invalid error) error {
	says := func(words ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(o.stderr, w) })
	}
	switch {
	case says("GPU executor not available"), says("main.rs") && says("`Option::unwrap()` on a `None`"):
		return fault.New(fault.ProgramFailed, "%s found no GPU adapter, which it needs even for SVG", name).
			WithHint("Install a Vulkan, Metal or DirectX 12 driver. On Linux without a GPU, Mesa's lavapipe does (Debian: mesa-vulkan-drivers).")
	case says("exceeds the limit", "greater than the maximum", "Out of Memory"):
		return fault.New(fault.LimitExceeded, "the picture is too large for the GPU%s", o.account()).WithHint("Render it smaller.")
	case says("Failed to expand network"):
		return fault.New(fault.Unsupported, "%s cannot load a font or image that the document refers to%s", name, o.account()).
			WithHint("Use the default font, and add pictures with layer_add after rendering.")
	case says("not implemented", "not yet implemented"):
		return fault.New(fault.Unsupported, "%s cannot draw something in the document%s", name, o.account()).
			WithHint("It draws only the 16 blend modes of CSS; use one of those.")
	case says("Failed to parse", "graphene_compiler.rs"), says(`Error: "`) && !says("panicked"):
		return fault.New(fault.InvalidGraph, "%s refused the document%s", name, o.account())
	case o.exit != nil && errors.Is(invalid, os.ErrNotExist):
		return fault.New(fault.ProgramFailed, "%s wrote nothing%s", name, o.account())
	case errors.Is(invalid, os.ErrNotExist):
		return fault.New(fault.InvalidOutput, "%s claimed success but wrote nothing%s", name, o.account())
	}
	return fault.New(fault.InvalidOutput, "what %s wrote is not valid, as %s%s", name, invalid.Error(), o.account())
}
