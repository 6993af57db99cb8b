package workflow

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/job"
)

// step is a call whose arguments may hold references.
type step struct {
	id, tool string
	args     map[string]any
	// each, when and unless are nil if left out.
	each, when, unless any
	// at is absent in a batch.
	at Node
}

// interpreter is one run of some steps.
type interpreter struct {
	steps  []step
	syntax *regexp.Regexp
	// names holds what references start with, besides steps and item.
	names map[string]any
	// defaults are for the tools that take them.
	defaults command.Arguments
	// limit bounds the calls, which each can multiply.
	limit int

	// results has one for each step that has had its turn. That of a skipped step has no value.
	results []command.Result
}

// scope is what one step's references can see.
type scope struct {
	*interpreter
	index int
	// item is set only in a step that has each.
	item any
	// early is set once a reference has met a result that is still to come.
	early bool
}

func (s *scope) lookup(path []string) (any, error) {
	value, known := s.names[path[0]]
	switch {
	case known:
		return descend(value, path[1:])
	case path[0] == "item" && s.item != nil:
		return descend(s.item, path[1:])
	case path[0] != "steps":
		return nil, absent(path[0], append(sortedKeys(s.names), "steps")).
			WithHint("A reference starts with params, steps, file or, in a step with each, item. For braces as text, use a parameter's default.")
	case len(path) < 3 || path[2] != "result":
		return nil, fault.New(fault.InvalidArgument, "this names no result").WithHint("Write it like {{steps.0.result.layer}}.")
	}
	i, err := strconv.Atoi(path[1])
	if err != nil {
		i = slices.IndexFunc(s.steps, func(earlier step) bool { return earlier.id == path[1] && earlier.id != "" })
	}
	switch {
	case i < 0 || i >= s.index:
		return nil, fault.New(fault.InvalidArgument, "no earlier step is %q", path[1]).WithHint("Give an earlier step's id, or its index, counted from 0.")
	case i >= len(s.results):
		s.early = true
		return command.Later{}, nil
	case s.results[i].Value == nil:
		return nil, fault.New(fault.NotFound, "that step was skipped").WithHint("Give this step the same condition.")
	}
	return descend(asJSON(s.results[i].Value), path[3:])
}

func (s *scope) expand(value any) (any, error) { return expand(value, s.syntax, s.lookup) }

// is reports whether a condition is known to have a truth value. What is absent, empty, zero or false is false,
// but a slip of the pen is an error.
func (s *scope) is(condition any, truth bool) (bool, error) {
	if condition == nil {
		return false, nil
	}
	value, err := s.expand(condition)
	if _, later := value.(command.Later); later || err != nil && (fault.CodeOf(err) != fault.NotFound || fault.From(err).Candidates != nil) {
		return false, err
	}
	return slices.Contains([]string{"null", "false", "0", `""`, "[]", "{}"}, string(command.JSON(value))) != truth, nil
}

// prepare returns the calls that a step makes, as far as the results so far say. It reports whether they are final.
func (in *interpreter) prepare(call *command.Call, index int) (calls []*command.Step, final bool, err error) {
	st, s := in.steps[index], &scope{interpreter: in, index: index}
	if skipped, err := s.is(st.when, false); skipped || err != nil {
		return nil, true, err
	}
	if skipped, err := s.is(st.unless, true); skipped || err != nil {
		return nil, true, err
	}
	items, err := s.items(st.each)
	if err != nil {
		return nil, false, err
	}
	for _, s.item = range items {
		args, err := s.expand(st.args)
		if err != nil {
			return nil, false, err
		}
		prepared, err := call.Prepare(st.tool, args.(map[string]any), in.defaults)
		if err != nil {
			return nil, false, err
		}
		calls = append(calls, prepared)
	}
	return calls, !s.early, nil
}

func (s *scope) items(each any) ([]any, error) {
	if each == nil {
		return []any{nil}, nil
	}
	value, err := s.expand(each)
	if err != nil {
		return nil, err
	}
	switch v := value.(type) {
	case nil:
		return nil, nil
	case command.Later:
		return []any{v}, nil
	case []any:
		return v, s.checkCount(len(v))
	}
	return nil, fault.New(fault.InvalidArgument, "each must be a list, not %.60s", command.JSON(value))
}

func (in *interpreter) checkCount(calls int) error {
	if calls <= in.limit {
		return nil
	}
	return fault.New(fault.LimitExceeded, "there are %d steps, and the limit is %d", calls, in.limit).
		WithHint("Split the work, or ask the user to raise limits.batch_steps in the settings.")
}

// planned is a step as it was checked.
type planned struct {
	calls []*command.Step
	final bool
}

// plan checks every step before the first one runs, so that a slip in the last costs no time.
func (in *interpreter) plan(call *command.Call) ([]planned, error) {
	if err := in.checkCount(len(in.steps)); err != nil {
		return nil, err
	}
	plan, count := make([]planned, len(in.steps)), 0
	for i := range plan {
		var err error
		if plan[i].calls, plan[i].final, err = in.prepare(call, i); err != nil {
			return nil, in.failure(i, in.steps[i].tool, err)
		}
		count += len(plan[i].calls)
		if err := in.checkCount(count); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

// run leaves the results in the interpreter.
func (in *interpreter) run(call *command.Call) error {
	in.results = nil
	plan, err := in.plan(call)
	if err != nil {
		return err
	}
	count := 0
	for i, p := range plan {
		if !p.final {
			if p.calls, _, err = in.prepare(call, i); err != nil {
				return in.failure(i, in.steps[i].tool, err)
			}
		}
		if count += len(p.calls); count > in.limit {
			return in.checkCount(count)
		}
		result, err := in.runStep(call, i, p.calls)
		if err != nil {
			return err
		}
		in.results = append(in.results, result)
	}
	return nil
}

func (in *interpreter) runStep(call *command.Call, index int, calls []*command.Step) (all command.Result, _ error) {
	var values []any
	for i, prepared := range calls {
		message := fmt.Sprintf("Step %d of %d: %s", index+1, len(in.steps), prepared.Label())
		result, err := call.Run(job.Part(job.Part(call, index, len(in.steps), message), i, len(calls), message), prepared)
		if err != nil {
			return all, in.failure(index, prepared.Label(), err)
		}
		values = append(values, result.Value)
		all = command.Result{Value: result.Value, Images: append(all.Images, result.Images...)}
	}
	if in.steps[index].each != nil && values != nil {
		all.Value = values
	}
	return all, nil
}

func (in *interpreter) failure(index int, label string, err error) error {
	at := in.steps[index].culprit(fault.From(err), in.steps[index].at)
	failure := fault.About(fmt.Sprintf("step %d (%.40s) failed, and no step took effect", index+1, label), err)
	failure.Step = index + 1
	return at.locate(failure)
}

// culprit finds the field that an error is about, since a message starts with an argument's name or quotes it.
func (st step) culprit(failure *fault.Error, otherwise Node) Node {
	if failure.Code == fault.UnknownTool {
		return st.at.member("tool")
	}
	first, _, _ := strings.Cut(strings.NewReplacer(".", " ", "[", " ", ":", " ").Replace(failure.Message), " ")
	for _, name := range sortedKeys(st.args) {
		if name == first || strings.Contains(failure.Message, "no argument "+strconv.Quote(name)) {
			return st.at.member("args").member(name)
		}
	}
	return otherwise
}
