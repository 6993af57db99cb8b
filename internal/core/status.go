package core

import (
	"runtime"
	"slices"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/job"
)

// Status is the answer of the status tool.
type Status struct {
	Version      string         `json:"version"`
	Platform     string         `json:"platform"`
	Workspaces   []string       `json:"workspaces"`
	Allow        []config.Level `json:"allow"`
	Toolsets     []string       `json:"toolsets"`
	State        string         `json:"state"`
	SettingsFile string         `json:"settings_file,omitempty"`
	Hosts        []HostStatus   `json:"hosts"`
	Parts        []command.Part `json:"parts"`
	Extensions   []command.Part `json:"extensions"`
	RunningJobs  int            `json:"running_jobs"`
	Limits       config.Limits  `json:"limits"`
}

// HostStatus is a host and how many documents it holds.
type HostStatus struct {
	host.Status
	Documents int `json:"documents"`
}

func (c *Core) status() *command.Tool {
	return command.Define(command.Info{
		Name: "status", Title: "Status", Level: config.Read,
		Description: "Report the workspace folders, permission levels, limits, hosts, engines, models, processors and extensions, " +
			"with how to unblock any that is unavailable.",
	}, func(call *command.Call, _ struct{}) (any, error) {
		s := c.Settings
		status := Status{
			Version: c.Version, Platform: runtime.GOOS + "/" + runtime.GOARCH, Workspaces: c.Workspace.Dirs(), Allow: s.Allow,
			State: s.State, SettingsFile: s.File, Limits: s.Limits, Extensions: c.Extensions(),
		}
		for _, tool := range call.Tools() {
			if !slices.Contains(status.Toolsets, tool.Toolset) {
				status.Toolsets = append(status.Toolsets, tool.Toolset)
			}
		}
		for _, h := range c.Hosts {
			state := HostStatus{Status: h.Status(call)}
			documents, err := h.List(call)
			if state.Documents = len(documents); err != nil {
				failure := fault.From(err)
				state.Available, state.Detail, state.Hint = false, failure.Message, failure.Hint
			}
			status.Hosts = append(status.Hosts, state)
		}
		for _, probe := range c.Probes {
			status.Parts = append(status.Parts, probe(call)...)
		}
		status.Parts = append(status.Parts, c.Workflows(call)...)
		for _, j := range c.Jobs.List() {
			if j.Status().State == job.Running {
				status.RunningJobs++
			}
		}
		return status, nil
	})
}
