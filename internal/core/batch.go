package core

import (
	"fmt"
	"slices"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/job"
)

type batchStep struct {
	Tool string            `json:"tool" required:"true" doc:"A tool's name."`
	Args command.Arguments `json:"args" doc:"Its arguments."`
}

type batchArgs struct {
	Steps    []batchStep `json:"steps" required:"true" doc:"In order. Give a layer a name to refer to it in later steps."`
	Document string      `json:"document" doc:"For the steps that name none. Left out, the one that the step before used or opened."`
	Preview  bool        `json:"preview" doc:"Add a last step that returns a picture of the result."`
}

type batchResult struct {
	// Steps are the results, in order. Those that there is no room for are empty.
	Steps []any    `json:"steps"`
	Notes []string `json:"notes,omitempty"`
}

func (c *Core) batch() *command.Tool {
	return command.Define(command.Info{
		Name: "batch", Title: "Run several steps", Level: config.Read, Worst: config.Destructive,
		Description: "Run several tools as one undo step. If any fails, documents and files are as they were, and the error " +
			"names the step. Each step needs its own level. Undo, redo, checkpoints and jobs cannot be steps.",
	}, func(call *command.Call, a batchArgs) (any, error) {
		steps, err := c.prepare(call, a)
		if err != nil {
			return nil, err
		}
		results := make([]command.Result, len(steps))
		for i, step := range steps {
			ctx := job.Part(call, i, len(steps), fmt.Sprintf("Step %d of %d: %s", i+1, len(steps), step.Label()))
			if results[i], err = call.Run(ctx, step); err != nil {
				return nil, stepError(i, step.Label(), err)
			}
		}
		return gather(call, results), nil
	})
}

// prepare checks every step before the first one runs, so that a slip in the last costs no time.
func (c *Core) prepare(call *command.Call, a batchArgs) ([]*command.Step, error) {
	if limit := c.Settings.Limits.BatchSteps; len(a.Steps) > limit {
		return nil, fault.New(fault.LimitExceeded, "the batch has %d steps, and the limit is %d", len(a.Steps), limit).
			WithHint("Split it, or ask the user to raise limits.batch_steps in the settings.")
	}
	if a.Preview {
		a.Steps = append(slices.Clip(a.Steps), batchStep{Tool: "preview"})
	}
	steps := make([]*command.Step, len(a.Steps))
	for i, step := range a.Steps {
		var err error
		if steps[i], err = call.Prepare(step.Tool, step.Args, command.Arguments{"document": a.Document}); err != nil {
			return nil, stepError(i, step.Tool, err)
		}
	}
	return steps, nil
}

func stepError(index int, label string, err error) error {
	failure := fault.About(fmt.Sprintf("step %d (%.40s) failed, and no step took effect", index+1, label), err)
	failure.Step = index + 1
	return failure
}

// gather keeps as many of the results and pictures as a client will pass on, the last ones first.
func gather(call *command.Call, results []command.Result) batchResult {
	const imageBytes = 700_000
	gathered := batchResult{Steps: make([]any, len(results))}
	var images []command.Image
	var text, pictures, lostResults, lostImages int
	for i, result := range slices.Backward(results) {
		if text += len(command.JSON(result.Value)); text <= command.PageBytes || i == len(results)-1 {
			gathered.Steps[i] = result.Value
		} else {
			gathered.Steps[i], lostResults = struct{}{}, lostResults+1
		}
		for _, image := range slices.Backward(result.Images) {
			if pictures += len(image.Data); pictures <= imageBytes {
				images = append(images, image)
			} else {
				lostImages++
			}
		}
	}
	slices.Reverse(images)
	call.Attach(images...)
	if lostResults > 0 {
		gathered.Notes = append(gathered.Notes, fmt.Sprintf("Every step succeeded, but there is no room for the first %d results.", lostResults))
	}
	if lostImages > 0 {
		gathered.Notes = append(gathered.Notes, fmt.Sprintf("There is no room for the first %d pictures.", lostImages))
	}
	return gathered
}
