package workflow

import (
	"fmt"
	"slices"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
)

type batchStep struct {
	Tool string            `json:"tool" required:"true"`
	Args command.Arguments `json:"args"`
}

type batchArgs struct {
	Steps    []batchStep `json:"steps" required:"true" doc:"In order. An argument may take an earlier result's value: {{steps.0.result.layer}}."`
	Document string      `json:"document" doc:"For steps that name none. Left out, that of the step before."`
	Preview  bool        `json:"preview" doc:"Also show it."`
}

type batchResult struct {
	// Steps are the results, in order. Those that there is no room for are empty.
	Steps []any    `json:"steps"`
	Notes []string `json:"notes,omitempty"`
}

func (t *Toolset) batch() *command.Tool {
	return command.Define(command.Info{
		Name: "batch", Title: "Run several steps", Level: config.Read, Worst: config.Destructive,
		Description: "Run several tools as one undo step. If any fails, documents and files are as they were, and the error " +
			"names the step. Each step needs its own level. Undo, redo, checkpoints and jobs cannot be steps.",
	}, func(call *command.Call, a batchArgs) (any, error) {
		in := &interpreter{syntax: resultReference, defaults: command.Arguments{"document": a.Document}, limit: t.Settings.Limits.BatchSteps}
		for _, given := range a.Steps {
			in.steps = append(in.steps, step{tool: given.Tool, args: given.Args})
		}
		if a.Preview {
			in.steps, in.limit = append(in.steps, step{tool: "preview"}), in.limit+1
		}
		if err := in.run(call); err != nil {
			return nil, err
		}
		return gather(call, in.results), nil
	})
}

// gather keeps as many of the results and pictures as a client will pass on, the last ones first.
func gather(call *command.Call, results []command.Result) batchResult {
	gathered := batchResult{Steps: make([]any, len(results))}
	var text, lostResults int
	for i, result := range slices.Backward(results) {
		if text += len(command.JSON(result.Value)); text <= command.PageBytes || i == len(results)-1 {
			gathered.Steps[i] = result.Value
		} else {
			gathered.Steps[i], lostResults = struct{}{}, lostResults+1
		}
	}
	images, lostImages := lastImages(results)
	call.Attach(images...)
	if lostResults > 0 {
		gathered.Notes = append(gathered.Notes, fmt.Sprintf("Every step succeeded, but there is no room for the first %d results.", lostResults))
	}
	if lostImages > 0 {
		gathered.Notes = append(gathered.Notes, fmt.Sprintf("There is no room for the first %d pictures.", lostImages))
	}
	return gathered
}

func lastImages(results []command.Result) (images []command.Image, lost int) {
	const imageBytes = 700_000
	for _, result := range results {
		images = append(images, result.Images...)
	}
	bytes := 0
	for i, image := range slices.Backward(images) {
		if bytes += len(image.Data); bytes > imageBytes {
			return images[i+1:], i + 1
		}
	}
	return images, 0
}
