package core

import (
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/event"
)

func (c *Core) events() *command.Tool {
	type args struct {
		After int `json:"after" range:"0," doc:"The last answer's last."`
	}
	type result struct {
		Events []event.Event `json:"events"`
		Last   uint64        `json:"last"`
		More   bool          `json:"more,omitempty"`
		// Missed counts the events that were no longer kept.
		Missed uint64   `json:"missed,omitempty"`
		Notes  []string `json:"notes,omitempty"`
	}
	return command.Define(command.Info{
		Name: "events", Title: "Events", Level: config.Read,
		Description: "List this process's recent changes to documents, files and jobs, and notifications from apps.",
	}, func(_ *command.Call, a args) (any, error) {
		var answer result
		after := uint64(a.After)
		events, latest := c.Events.After(after)
		if after > latest {
			answer.Notes = []string{"Easel has been restarted since then, and numbers its events anew."}
			after = 0
			events, latest = c.Events.After(after)
		}
		answer.Missed = latest - after - uint64(len(events))
		answer.Events, _ = command.Paginate(events, command.Page{})
		unsent := len(events) - len(answer.Events)
		answer.Last, answer.More = latest-uint64(unsent), unsent > 0
		return answer, nil
	})
}
