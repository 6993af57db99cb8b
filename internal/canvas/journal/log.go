package journal

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/easel/easel/internal/statefile"
)

// log is how far a file of JSON lines has been read. Its first line is a random generation, by which a process
// learns that another has rewritten the file.
type log struct {
	generation string
	offset     int64
	entries    int
}

// read passes on the entries past the offset. It reports false if the file is of another generation.
func (l *log) read(dir Store, take func(entry) error) (bool, error) {
	file, err := os.Open(dir.path(logFile))
	if err != nil {
		return false, err
	}
	defer file.Close()
	lines := bufio.NewReader(file)
	generation, err := lines.ReadString('\n')
	switch {
	case err != nil:
		return false, damaged("its log has no first line: %w", err)
	case l.generation == "":
		l.generation, l.offset = generation, int64(len(generation))
	case l.generation != generation:
		return false, nil
	}
	if _, err := file.Seek(l.offset, io.SeekStart); err != nil {
		return false, err
	}
	for lines.Reset(file); ; l.entries++ {
		line, err := lines.ReadBytes('\n')
		// A line without its end was being written when its process died, so its call was never acknowledged.
		if errors.Is(err, io.EOF) {
			return true, nil
		} else if err != nil {
			return false, err
		}
		var e entry
		if err := json.Unmarshal(line, &e); err != nil {
			return false, damaged("entry %d: %w", l.entries+1, err)
		}
		if err := take(e); err != nil {
			return false, err
		}
		l.offset += int64(len(line))
	}
}

// append writes over any torn last line. It does not sync: the write outlives the process as it is, and syncing would
// make each edit wait for the disk to take all the pixels that it changed.
func (l *log) append(dir Store, entries ...entry) error {
	lines, err := marshalLines(entries)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(dir.path(logFile), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if _, err = file.WriteAt(lines, l.offset); err == nil {
		l.offset, l.entries = l.offset+int64(len(lines)), l.entries+len(entries)
	}
	return errors.Join(err, file.Truncate(l.offset), file.Close())
}

// restart replaces the file with a new generation.
func (l *log) restart(dir Store, entries []entry) error {
	lines, err := marshalLines(entries)
	if err != nil {
		return err
	}
	generation := `{"generation":"` + rand.Text() + `"}` + "\n"
	*l = log{generation, int64(len(generation) + len(lines)), len(entries)}
	return statefile.ReplaceDurably(dir.path(logFile), append([]byte(generation), lines...))
}

func marshalLines(entries []entry) ([]byte, error) {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	for _, e := range entries {
		if err := encoder.Encode(e); err != nil {
			return nil, err
		}
	}
	return lines.Bytes(), nil
}

func missingIsDamage(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return damaged("%v", err)
	}
	return err
}
