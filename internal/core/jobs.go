package core

import (
	"context"
	"time"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/job"
)

type jobReport struct {
	Job      string        `json:"job"`
	Tool     string        `json:"tool"`
	State    job.State     `json:"state"`
	Progress *job.Progress `json:"progress,omitempty"`
	// Result or Error is what the call would have answered.
	Result any          `json:"result,omitempty"`
	Error  *fault.Error `json:"error,omitempty"`
}

func summarize(j *job.Job, status job.Status) jobReport {
	report := jobReport{Job: j.ID, Tool: j.Name, State: status.State}
	if status.State == job.Running {
		report.Progress = &status.Progress
	}
	return report
}

// await reports on a job once it has ended or the time is up.
func await(call *command.Call, j *job.Job, patience time.Duration) jobReport {
	ctx, cancel := context.WithTimeout(call, patience)
	defer cancel()
	j.Wait(ctx)
	status := j.Status()
	report := summarize(j, status)
	if status.Err != nil {
		report.Error = fault.From(status.Err)
	} else if result, ok := status.Result.(command.Result); ok {
		report.Result = result.Value
		call.Attach(result.Images...)
	}
	return report
}

func (c *Core) jobStatus() *command.Tool {
	type args struct {
		Job  string  `json:"job" doc:"Left out, the jobs are listed."`
		Wait float64 `json:"wait" range:"0,40" default:"0" doc:"Seconds to wait for it to end."`
	}
	type list struct {
		Jobs []jobReport `json:"jobs"`
	}
	return command.Define(command.Info{
		Name: "job_status", Title: "Check a job", Level: config.Read, Control: true,
		Description: "A call that takes over 40 seconds answers with a job and goes on. This gives its state (running, done, " +
			"failed or cancelled) and then its result or error.",
	}, func(call *command.Call, a args) (any, error) {
		if a.Job == "" {
			listed := list{Jobs: []jobReport{}}
			for _, j := range c.Jobs.List() {
				listed.Jobs = append(listed.Jobs, summarize(j, j.Status()))
			}
			return listed, nil
		}
		j, err := c.Jobs.Find(a.Job)
		if err != nil {
			return nil, err
		}
		return await(call, j, time.Duration(a.Wait*float64(time.Second))), nil
	})
}

func (c *Core) jobCancel() *command.Tool {
	type args struct {
		Job string `json:"job" required:"true"`
	}
	return command.Define(command.Info{
		Name: "job_cancel", Title: "Cancel a job", Level: config.Read, Control: true,
		Description: "Stop a job and roll it back. Answers as job_status does, once it has stopped; one that had already " +
			"finished stays done.",
	}, func(call *command.Call, a args) (any, error) {
		j, err := c.Jobs.Find(a.Job)
		if err != nil {
			return nil, err
		}
		j.Cancel()
		return await(call, j, 30*time.Second), nil
	})
}
