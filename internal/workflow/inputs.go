package workflow

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/workspace"
)

// input is one of a run's files.
type input struct {
	// path is absolute, unless err says why it could not be made so.
	path string
	err  error
	// stem names its outputs: its path from the run's common folder, without the extension, and unique in the run.
	stem string
	// base is where its stem may start: the folder that was given, or its own.
	base string
	// matched is set if it was found in a folder or by a pattern, rather than named.
	matched bool
	// materials are the other files that its steps read.
	materials []string
}

func (in *input) names() map[string]any {
	return map[string]any{"path": in.path, "stem": in.stem, "name": filepath.Base(in.path), "folder": filepath.Dir(in.path)}
}

// pattern splits photos/**/*.jpg into its folder, its recursion and its names.
var pattern = regexp.MustCompile(`^(.*?[/\\])??(\*\*[/\\])?([^/\\]*[*?][^/\\]*)$`)

// inputs returns the files, sorted and each once, and notes what a folder had besides.
func (t *Toolset) inputs(call *command.Call, given []string, accepts string) (inputs []*input, notes []string, _ error) {
	for _, text := range given {
		path, err := t.Workspace.Resolve(text)
		info, statErr := os.Stat(path.String())
		options := workspace.ListOptions{Pattern: accepts, MaxScanned: t.Settings.Limits.ScannedFiles}
		switch parts := pattern.FindStringSubmatch(text); {
		case statErr != nil && parts != nil && strings.Contains(parts[1], "*"):
			return nil, nil, fault.New(fault.InvalidArgument, "%s has a wildcard in a folder's name", text).WithHint("Write it like photos/**/*.jpg.")
		case statErr != nil && parts != nil:
			options.Pattern, options.Recursive = parts[3], parts[2] != ""
			if path, err = t.Workspace.Resolve(cmp.Or(parts[1], ".")); err != nil {
				return nil, nil, err
			}
		case statErr != nil || !info.IsDir():
			inputs = append(inputs, &input{path: cmp.Or(path.String(), text), base: filepath.Dir(path.String()), err: cmp.Or(err, t.readable(path))})
			continue
		}
		entries, err := t.Workspace.List(call, path, options)
		if entries = slices.DeleteFunc(entries, func(e workspace.Entry) bool {
			return e.Dir || strings.HasPrefix(e.Path, filepath.Join(path.String(), "easel-out")+string(filepath.Separator))
		}); err == nil && len(entries) == 0 {
			err = fault.New(fault.FileNotFound, "%s has no file like %s", path, options.Pattern).
				WithHint("Call files_list to see what is there. To look in the folders inside it too, write it like photos/**/*.jpg.")
		}
		if err != nil {
			return nil, nil, err
		}
		if statErr == nil {
			notes = append(notes, t.leftOut(call, path, options, len(entries))...)
		}
		for _, e := range entries {
			inputs = append(inputs, &input{path: e.Path, base: path.String(), matched: true})
		}
	}
	slices.SortStableFunc(inputs, func(a, b *input) int { return strings.Compare(a.path, b.path) })
	inputs = slices.CompactFunc(inputs, func(a, b *input) bool { return a.path == b.path })
	return inputs, notes, nil
}

func (t *Toolset) readable(path workspace.Path) error {
	file, err := t.Workspace.Read(path)
	if err == nil {
		file.Close()
	}
	return err
}

func (t *Toolset) leftOut(call *command.Call, folder workspace.Path, options workspace.ListOptions, taken int) []string {
	all, _ := t.Workspace.List(call, folder, workspace.ListOptions{MaxScanned: options.MaxScanned})
	if len(all) <= taken {
		return nil
	}
	return []string{fmt.Sprintf("%s has %d folders and other files that are not like %s. They were left out.", folder, len(all)-taken, options.Pattern)}
}

// nameOutputs keeps apart a/1.jpg and b/1.jpg by their folders, and 1.jpg and 1.png by their extensions.
func nameOutputs(inputs []*input) {
	if inputs = slices.DeleteFunc(slices.Clone(inputs), func(in *input) bool { return in.err != nil }); len(inputs) == 0 {
		return
	}
	const separator = string(filepath.Separator)
	common := strings.Split(inputs[0].base, separator)
	for _, in := range inputs {
		folders, shared := strings.Split(in.base, separator), 0
		for shared < min(len(common), len(folders)) && common[shared] == folders[shared] {
			shared++
		}
		common = common[:shared]
	}
	// The outputs may go to a disk that tells neither letter case nor Unicode forms apart.
	key := workspace.Fold
	uses := map[string]int{}
	for _, in := range inputs {
		rest := strings.Join(strings.Split(in.path, separator)[len(common):], "/")
		// A drive's colon is left only if the files are on several drives.
		if volume := filepath.VolumeName(rest); volume != "" {
			rest = strings.Replace(rest, ":", "", 1)
		}
		in.stem = strings.TrimSuffix(strings.TrimLeft(rest, "/"), filepath.Ext(in.path))
		uses[key(in.stem)]++
	}
	for _, in := range inputs {
		if uses[key(in.stem)] == 1 {
			continue
		}
		stem := in.stem + "-" + strings.TrimPrefix(filepath.Ext(in.path), ".")
		in.stem = stem
		for n := 2; uses[key(in.stem)] > 0; n++ {
			in.stem = stem + "-" + strconv.Itoa(n)
		}
		uses[key(in.stem)] = 1
	}
}

// shard is one of several equal shares of a run. Its zero value is the whole.
type shard struct{ index, count int }

func (s *shard) UnmarshalText(text []byte) error {
	index, count, _ := strings.Cut(string(text), "/")
	s.index, _ = strconv.Atoi(strings.TrimSpace(index))
	s.count, _ = strconv.Atoi(strings.TrimSpace(count))
	if s.index < 1 || s.index > s.count {
		return fmt.Errorf("%q is not a share such as 2/8, counted from 1", text)
	}
	return nil
}

// of deals the files out in turn, so that shares differ by one at most.
func (s shard) of(inputs []*input) (mine []*input) {
	for i := max(s.index-1, 0); i < len(inputs); i += max(min(s.count, len(inputs)), 1) {
		mine = append(mine, inputs[i])
	}
	return mine
}
