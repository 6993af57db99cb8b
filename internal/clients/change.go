package clients

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/statefile"
)

// table is a JSON object or a TOML table.
type table = map[string]any

// syntax is a way to write settings.
type syntax interface {
	decode(text []byte) (table, error)
	// set makes the value at a path what it is in wanted, or removes it if it is not there, and touches no other text.
	set(text []byte, path []string, wanted table, newline string) ([]byte, error)
}

// Change is an edit of a client's settings that has not been saved.
type Change struct {
	File string
	// Replaces is the command line that the entry had, if it is getting another.
	Replaces      []string
	before, after []byte
}

// Plan works out how to register Easel in a file, or with no launch how to remove it.
func (c Client) Plan(file string, launch *Launch) (*Change, error) {
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return nil, fault.New(fault.InvalidArgument, "%s is not a file", file).WithHint("Give --file the settings file itself.")
	}
	before, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.From(err)
	}
	change := &Change{File: file, before: before}
	if err := c.rewrite(change, launch); err != nil {
		if !utf8.Valid(before) {
			err = errors.New("it is not saved as UTF-8")
		}
		return nil, fault.New(fault.FileDamaged, "%s was left as it is: %w", file, err).WithHint("Correct it, or edit Easel's entry by hand.")
	}
	return change, nil
}

// Sample returns settings with nothing but Easel's entry, for a person to read or paste.
func (c Client) Sample(launch Launch) []byte {
	var change Change
	_ = c.rewrite(&change, &launch) // An empty file has nothing to go wrong.
	return change.after
}

// rewrite edits only the values that differ, and then reads the result to make sure that it means what it should.
func (c Client) rewrite(change *Change, launch *Launch) error {
	text := bytes.TrimPrefix(change.before, []byte("\ufeff"))
	byteOrderMark, newline := change.before[:len(change.before)-len(text)], "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	found, err := c.syntax.decode(text)
	if err != nil {
		return err
	}
	listed, isTable := found[c.servers].(table)
	if !isTable && found[c.servers] != nil {
		return fmt.Errorf("its %s does not list servers by name", c.servers)
	}
	wanted, servers := table{}, table{}
	maps.Copy(wanted, found)
	maps.Copy(servers, listed)
	if delete(servers, serverName); launch != nil {
		old, _ := listed[serverName].(table)
		entry := c.entry(old, *launch)
		if servers[serverName] = entry; !slices.Equal(commandLine(old), commandLine(entry)) {
			change.Replaces = commandLine(old)
		}
	}
	if isTable || launch != nil {
		wanted[c.servers] = servers
	}
	for _, path := range differences(found, wanted) {
		if text, err = c.syntax.set(text, path, wanted, newline); err != nil {
			return err
		}
	}
	got, err := c.syntax.decode(text)
	if err == nil && len(servers) == 0 && got[c.servers] == nil {
		// In TOML, the list goes with its last table.
		got[c.servers] = nil
		wanted[c.servers] = nil
	}
	if err != nil || !reflect.DeepEqual(got, wanted) {
		return fmt.Errorf("its %s has a key twice, or is laid out in a way that Easel cannot edit", c.servers)
	}
	change.after = slices.Concat(byteOrderMark, text)
	return nil
}

func commandLine(entry table) (words []string) {
	args, _ := entry["args"].([]any)
	for _, word := range append([]any{entry["url"], entry["httpUrl"], entry["command"]}, args...) {
		if word, isText := word.(string); isText {
			words = append(words, word)
		}
	}
	return words
}

// differences returns the paths of the values that have been added, changed or removed.
func differences(found, wanted table) (paths [][]string) {
	either := maps.Clone(found)
	maps.Copy(either, wanted)
	for _, key := range slices.Sorted(maps.Keys(either)) {
		old, had := found[key]
		now, has := wanted[key]
		oldTable, wasTable := old.(table)
		if nowTable, isTable := now.(table); wasTable && isTable {
			for _, path := range differences(oldTable, nowTable) {
				paths = append(paths, append([]string{key}, path...))
			}
		} else if had != has || !reflect.DeepEqual(old, now) {
			paths = append(paths, []string{key})
		}
	}
	return paths
}

// valueAt returns nil if there is nothing at the path.
func valueAt(value any, path []string) any {
	for _, key := range path {
		within, _ := value.(table)
		value = within[key]
	}
	return value
}

// Needed is false if the file is already as it should be.
func (c *Change) Needed() bool { return !bytes.Equal(c.before, c.after) }

// Save returns the name of the backup, if there was a file to keep. Only the user can read that, or a new file.
func (c *Change) Save() (backup string, err error) {
	if info, err := os.Stat(c.File); err == nil && info.Mode()&0o200 == 0 {
		return "", fault.New(fault.IO, "%s is write-protected", c.File).WithHint("Allow writing to it, or edit Easel's entry by hand.")
	}
	if !c.untouched() {
		return "", fault.New(fault.Busy, "%s changed just now", c.File).WithHint("Close the client, and try again.")
	}
	if err = os.MkdirAll(filepath.Dir(c.File), 0o700); err != nil {
		return "", fault.From(err)
	}
	if c.before != nil {
		backup = c.File + time.Now().Format(".2006-01-02-150405.000.backup")
		if err := statefile.ReplaceDurably(backup, c.before); err != nil {
			return "", fault.From(err)
		}
	}
	switch err = c.write(); {
	case err == nil:
		return backup, nil
	case backup == "":
	case c.untouched():
		_ = os.Remove(backup) // The first failure is the one to tell of.
	default:
		return "", fault.From(err).WithHint("The file may be damaged. Copy %s over it.", backup)
	}
	return "", fault.From(err)
}

func (c *Change) untouched() bool {
	now, _ := os.ReadFile(c.File)
	return bytes.Equal(now, c.before)
}
