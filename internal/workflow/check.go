package workflow

import (
	"cmp"
	"os"
	"slices"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/workspace"
)

// check plans the steps of every file, in every shard. A mistake that all of them share is the workflow's. It leaves
// out what a folder holds only for the workflow's sake, or running it again would make outputs of its outputs.
func (m *manyFiles) check(call *command.Call, inputs []*input) ([]*input, error) {
	inputs = slices.DeleteFunc(inputs, func(in *input) bool {
		from := m.origin(in.path).Input
		return in.matched && from != "" && from != in.path
	})
	nameOutputs(inputs)
	var mistake error
	outputs, used := map[*input][]string{}, map[string]bool{}
	for _, in := range inputs {
		if err := call.Err(); err != nil {
			return nil, err
		} else if in.err != nil {
			continue
		}
		plan, err := m.interpreter(in).plan(call)
		if in.err, mistake = err, cmp.Or(mistake, err); err != nil {
			continue
		}
		read, written := paths(plan)
		in.materials = slices.DeleteFunc(read, func(path string) bool { return path == in.path || slices.Contains(written, path) })
		outputs[in] = written
		for _, path := range slices.Concat(in.materials, written) {
			used[path] = used[path] || path != in.path
		}
	}
	if len(outputs) == 0 && mistake != nil {
		return nil, mistake
	}
	inputs = slices.DeleteFunc(inputs, func(in *input) bool { return in.matched && used[in.path] })
	for _, in := range inputs {
		for _, path := range outputs[in] {
			if info, err := os.Stat(path); err != nil || !info.IsDir() {
				in.err = cmp.Or(in.err, m.claim(in, path))
			}
		}
	}
	return inputs, nil
}

func paths(plan []planned) (read, written []string) {
	for _, p := range plan {
		for _, call := range p.calls {
			reads, writes := call.Paths()
			for _, path := range reads {
				read = append(read, path.String())
			}
			for _, path := range writes {
				written = append(written, path.String())
			}
		}
	}
	return read, written
}

// claim keeps one file's output from replacing another's.
func (m *manyFiles) claim(in *input, output string) error {
	if other, _ := m.writers.LoadOrStore(workspace.Fold(output), in.path); other != in.path {
		return fault.New(fault.FileExists, "%s is also the output for %s", output, other).WithHint("Put {{file.stem}} in its path.")
	}
	return nil
}

// obstacle finds, for a dry run, the first file that would be in the way of an output.
func obstacle(plan []planned, replaced []workspace.File) error {
	var taken []string
	for _, p := range plan {
		for _, call := range p.calls {
			_, written := call.Paths()
			for _, output := range written {
				path := output.String()
				info, err := os.Stat(path)
				there := err == nil && !info.IsDir() && !slices.ContainsFunc(replaced, func(file workspace.File) bool { return file.Path == path })
				if !call.Overwrites() && (there || slices.Contains(taken, path)) {
					return fault.New(fault.FileExists, "%s would be in the way", path)
				}
				taken = append(taken, path)
			}
		}
	}
	return nil
}
