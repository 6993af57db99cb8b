// Package extension adds the tools that users write as steps over Easel's own. An extension is data: it runs no code.
package extension

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/event"
	"github.com/easel/easel/internal/fault"
)

// Loader keeps the dispatcher's tools up to date with the extensions that the settings enable.
type Loader struct {
	Settings config.Settings
	Events   *event.Log

	dispatcher *command.Dispatcher
	builtIn    []*command.Tool

	mu     sync.Mutex
	loaded []manifest
	parts  []command.Part
}

// Start loads the extensions beside Easel's own tools, enabled or not. One that is broken is left out, and reported
// by Parts.
func (l *Loader) Start(dispatcher *command.Dispatcher, builtIn []*command.Tool) {
	l.dispatcher, l.builtIn = dispatcher, builtIn
	l.reload()
}

// Watch loads them again whenever a manifest changes, until ctx ends.
func (l *Loader) Watch(ctx context.Context) {
	if len(l.Settings.Extensions) == 0 {
		return
	}
	for tick := time.Tick(time.Second); ; {
		select {
		case <-tick:
			if l.reload() {
				l.Events.Publish(event.Event{Kind: event.ExtensionsChanged})
			}
		case <-ctx.Done():
			return
		}
	}
}

func (l *Loader) reload() (changed bool) {
	manifests := findManifests(l.Settings.Extensions)
	l.mu.Lock()
	defer l.mu.Unlock()
	if slices.EqualFunc(manifests, l.loaded, func(a, b manifest) bool { return a.file == b.file && bytes.Equal(a.text, b.text) }) {
		return false
	}
	var taken []string
	for _, tool := range l.builtIn {
		prefix, _, _ := strings.Cut(tool.Name, "_")
		taken = append(taken, prefix)
	}
	var tools []*command.Tool
	withheld := map[string]error{}
	l.loaded, l.parts = manifests, nil
	for _, m := range manifests {
		e, err := l.read(m, taken)
		if err != nil {
			l.parts = append(l.parts, blocked(m.name, fault.From(err)))
			continue
		}
		maps.Copy(withheld, e.withheld)
		taken, tools, l.parts = append(taken, e.namespace), append(tools, e.tools...), append(l.parts, e.parts()...)
	}
	l.dispatcher.Extend(tools, withheld)
	return true
}

func blocked(name string, reason *fault.Error) command.Part {
	return command.Part{Kind: "extension", Name: name, Detail: reason.Message, Hint: reason.Hint}
}

func (e *extension) parts() (parts []command.Part) {
	var names []string
	for _, tool := range e.tools {
		names = append(names, tool.Name)
	}
	if names != nil {
		detail := fmt.Sprintf("%s, with at most the levels %v. %s", strings.Join(names, ", "), e.ceiling.Levels, e.description)
		parts = append(parts, command.Part{Kind: "extension", Name: e.namespace, Available: true, Detail: strings.TrimSpace(detail)})
	}
	for _, name := range slices.Sorted(maps.Keys(e.withheld)) {
		parts = append(parts, blocked(e.namespace, fault.From(e.withheld[name])))
	}
	return parts
}

// Parts tells status of the enabled extensions, and of those that come with Easel and are off.
func (l *Loader) Parts() []command.Part {
	l.mu.Lock()
	defer l.mu.Unlock()
	parts := slices.Clone(l.parts)
	off := slices.DeleteFunc(bundledNames(), func(name string) bool {
		return slices.ContainsFunc(l.Settings.Extensions, func(enabled string) bool { return strings.EqualFold(enabled, name) })
	})
	if len(off) > 0 {
		parts = append(parts, command.Part{
			Kind: "extension", Name: "bundled", Detail: "off: " + strings.Join(off, ", "),
			Hint: fmt.Sprintf("To use one, the user adds it to the settings, as in extensions = [%q].", off[0]),
		})
	}
	return parts
}
