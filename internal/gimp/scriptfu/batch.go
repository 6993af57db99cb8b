package scriptfu

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/easel/easel/internal/gimp/pdb"
)

// A request cannot be cancelled and stalls the server's other clients, so a batch goes in several.
const stepsPerRequest = 200

// execution is a batch under way.
type execution struct {
	*link
	transaction int
	outcomes    []pdb.Outcome
}

func (l *link) Execute(ctx context.Context, transaction int, steps []pdb.Step) ([]pdb.Outcome, error) {
	e := execution{link: l, transaction: transaction}
	for ctx.Err() == nil && len(e.outcomes) < len(steps) {
		if err := e.advance(steps[len(e.outcomes):]); err != nil {
			return nil, err
		}
		if last := len(e.outcomes) - 1; e.outcomes[last].Failed && !steps[last].Optional {
			break
		}
	}
	return e.outcomes, nil
}

// advance carries out at least the first of the steps.
func (e *execution) advance(steps []pdb.Step) error {
	var optional, thunks []any
	for size := 0; len(thunks) < min(len(steps), stepsPerRequest) && size < longestRequest/2; {
		step := steps[len(thunks)]
		if step.Raster != nil || step.Op == pdb.OpProfile {
			break
		}
		if step.Optional {
			optional = append(optional, len(thunks))
		}
		source := thunk(e.source(step))
		thunks, size = append(thunks, source), size+len(source)
	}
	if thunks == nil {
		outcome, err := e.transfer(steps[0])
		e.outcomes = append(e.outcomes, outcome)
		return err
	}
	outcomes, err := e.run(optional, thunks...)
	e.outcomes = append(e.outcomes, outcomes...)
	return err
}

func (e *execution) run(optional []any, thunks ...any) (outcomes []pdb.Outcome, err error) {
	request := form("easel-run", append([]any{form("list", optional...)}, thunks...)...)
	if e.transaction != 0 {
		request = form("begin", form("easel-fence", e.client), request)
	}
	results, err := e.evaluate(request)
	if err == nil && (len(results) == 0 || len(results) > len(thunks)) {
		err = e.fail(fmt.Errorf("%d steps had %d outcomes", len(thunks), len(results)))
	}
	for _, result := range results {
		outcomes = append(outcomes, outcomeOf(result))
	}
	return outcomes, err
}

func (e *execution) source(step pdb.Step) code {
	args := slices.Clone(step.Args)
	for _, name := range slices.Sorted(maps.Keys(step.Named)) {
		args = append(args, keyword(name), step.Named[name])
	}
	if err := errors.Join(checkArrays(args...), e.resolve(args)); err != nil {
		return form("easel-fail", err.Error())
	}
	call := func(head code, first ...any) code { return form(head, append(first, args...)...) }
	switch step.Op {
	case pdb.OpCall:
		return call("gimp-proc-db-call", step.Name)
	case pdb.OpDefer:
		// The arguments are worked out now, while the results that they name are at hand.
		return "(let ((args " + call("list", step.Name) + ")) " +
			form("easel-defer", e.name(e.transaction), thunk("(apply gimp-proc-db-call args)")) + ")"
	case pdb.OpSettle:
		return form("easel-settle", e.name(e.transaction))
	case pdb.OpAppendFilter:
		args = slices.Insert(args, 1, any(step.Name))
		return call("easel-filter gimp-drawable-append-filter")
	case pdb.OpMergeFilter:
		args = slices.Insert(args, 1, any(step.Name))
		return call("easel-filter gimp-drawable-merge-filter")
	}
	return form("easel-fail", "Script-Fu cannot do this")
}

// resolve replaces references: with the result if it has come back, and otherwise with code that fetches it.
func (e *execution) resolve(values []any) error {
	for i, value := range values {
		switch value := value.(type) {
		case []any:
			items := slices.Clone(value)
			if err := e.resolve(items); err != nil {
				return err
			}
			values[i] = items
		case pdb.Earlier:
			if value.Step >= len(e.outcomes) {
				values[i] = form("easel-result", value.Step-len(e.outcomes), value.Result)
			} else if results := e.outcomes[value.Step].Values; value.Result < len(results) && results[value.Result] != nil {
				values[i] = results[value.Result]
			} else {
				return errors.New("an argument is a result that no call gave")
			}
		}
	}
	return nil
}
