// Package core is the toolset that is always on: status, jobs, events and files.
package core

import (
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/event"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/workspace"
)

// Core holds what the tools share.
type Core struct {
	Version   string
	Settings  config.Settings
	Workspace *workspace.Workspace
	Jobs      *job.Runner
	Events    *event.Log
	Hosts     []host.Host
	// Workflows needs a call, to learn which tools they can use.
	Workflows  func(*command.Call) []command.Part
	Extensions func() []command.Part
	Probes     []command.Probe
}

// Tools declares the toolset.
func (c *Core) Tools() []*command.Tool {
	tools := []*command.Tool{c.status(), c.jobStatus(), c.jobCancel(), c.events(), c.filesList(), c.filesDelete()}
	for _, tool := range tools {
		tool.Toolset = command.CoreToolset
	}
	return tools
}
