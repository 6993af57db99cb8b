package edit

import (
	"slices"
	"strconv"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
)

type historyArgs struct {
	Action string `json:"action" selects:"true" enum:"list,undo,redo,checkpoint,restore" default:"list" doc:"checkpoint names the present state; restore returns to one, as a step that can be undone."`
	Steps  int    `json:"steps" for:"undo,redo" range:"1," default:"1"`
	Name   string `json:"name" for:"checkpoint,restore" range:",200" doc:"The checkpoint. Every document has one called opened."`
	editing
}

// nearestSteps names the steps each way, nearest first. The counts cover them all.
type nearestSteps struct {
	Undo      []string `json:"undo"`
	UndoCount int      `json:"undo_count"`
	Redo      []string `json:"redo"`
	RedoCount int      `json:"redo_count"`
}

type historyResult struct {
	Document string `json:"document"`
	Changed  bool   `json:"changed"`
	Width    int    `json:"width"`
	Height   int    `json:"height"`
	// A restore has no nearestSteps, since a host makes it a step only after the result is read.
	*nearestSteps
	// Checkpoint is the one just made or restored.
	Checkpoint  string   `json:"checkpoint,omitempty"`
	Checkpoints []string `json:"checkpoints"`
	Preview     *shown   `json:"preview,omitempty"`
	Notes       []string `json:"notes,omitempty"`
}

func (e *Editor) history() *command.Tool {
	return command.Define(command.Info{
		Name: "history", Title: "Undo, redo and checkpoints", Level: config.Read, Worst: config.Edit,
		Description: "List, undo or redo a document's steps, or keep and restore named checkpoints. Exported files are not taken back. " +
			"To compare, call preview with before, and then undo.",
	}, func(call *command.Call, a historyArgs) (any, error) {
		if a.Action != "list" {
			if err := call.Require(config.Edit, "history "+a.Action); err != nil {
				return nil, err
			}
		}
		if call.Nested() && a.Action != "list" && a.Action != "restore" {
			return nil, fault.New(fault.InvalidArgument, "%s cannot be part of a batch, which is itself one step", a.Action).
				WithHint("Call history before or after the batch.")
		}
		t, err := e.target(call, a.Document)
		if err != nil {
			return nil, err
		}
		checkpoint, err := t.changeHistory(a)
		if err != nil {
			return nil, err
		}
		return t.historyResult(a, checkpoint)
	})
}

// changeHistory returns the checkpoint that it made or restored.
func (t *target) changeHistory(a historyArgs) (string, error) {
	history, err := t.session.History(t.call)
	if err != nil {
		return "", err
	}
	switch a.Action {
	case "undo":
		return "", t.travel(a, -1, history.Applied)
	case "redo":
		return "", t.travel(a, 1, len(history.Steps)-history.Applied)
	case "checkpoint":
		taken := func(name string) bool {
			return slices.ContainsFunc(history.Checkpoints, func(known string) bool { return sameName(known, name) })
		}
		name := a.Name
		for n := 1; a.Name == "" && (name == "" || taken(name)); n++ {
			name = "checkpoint " + strconv.Itoa(n)
		}
		if taken(name) {
			return "", fault.New(fault.InvalidState, "there is already a checkpoint %q", name).WithHint("Choose another name; checkpoints are never replaced.")
		}
		return name, t.session.Checkpoint(t.call, name)
	case "restore":
		name, err := findCheckpoint(history.Checkpoints, a.Name)
		if err == nil {
			_, err = t.apply(host.Restore{Checkpoint: name})
		}
		return name, err
	}
	return "", nil
}

func (t *target) travel(a historyArgs, sign, available int) error {
	if a.Steps > available {
		return fault.New(fault.InvalidState, "cannot %s %d: the steps to %s number %d", a.Action, a.Steps, a.Action, available).
			WithHint("Call history with action list to see them.")
	}
	if err := t.session.Travel(t.call, sign*a.Steps); err != nil {
		return err
	}
	t.changed = true
	return t.inspect()
}

// findCheckpoint takes no name to mean the only checkpoint that the caller made.
func findCheckpoint(all []string, name string) (string, error) {
	matches := slices.DeleteFunc(slices.Clone(all), func(known string) bool {
		return name == "" && known == host.Opened || name != "" && !sameName(known, name)
	})
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case name == "":
		return "", fault.New(fault.Ambiguous, "no checkpoint is named").WithHint("Pass name with one of the candidates.").WithCandidates(all)
	}
	return "", fault.New(fault.InvalidArgument, "there is no checkpoint %q", name).
		WithHint("Pass name with one of the candidates.").Suggest(name, all).WithCandidates(all)
}

func (t *target) historyResult(a historyArgs, checkpoint string) (any, error) {
	history, err := t.session.History(t.call)
	if err != nil {
		return nil, err
	}
	listed := 5
	if a.Action == "list" {
		listed = 500
	}
	undo, redo := slices.Clone(history.Steps[:history.Applied]), history.Steps[history.Applied:]
	slices.Reverse(undo)
	if history.Forgotten {
		t.note("Older steps were forgotten to stay within the limits. Checkpoints can still be restored.")
	}
	result := historyResult{
		Document: t.doc.ID, Changed: t.changed, Width: t.doc.Width, Height: t.doc.Height,
		Checkpoint: checkpoint, Checkpoints: history.Checkpoints, Notes: t.notes,
	}
	if a.Action != "restore" {
		result.nearestSteps = &nearestSteps{
			Undo: append([]string{}, undo[:min(listed, len(undo))]...), UndoCount: len(undo),
			Redo: append([]string{}, redo[:min(listed, len(redo))]...), RedoCount: len(redo),
		}
	}
	if a.Preview {
		result.Preview, err = t.showComposite()
	}
	return result, err
}
