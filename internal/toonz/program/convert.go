package program

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/toonz/level"
)

// Convert has tconverter write the drawings of a level under another name, such as out..png or out.tlv, and
// returns the new folder that holds the result. tconverter does not tell whether every drawing is there.
func (s *Stage) Convert(ctx context.Context, source, name string, drawings []level.Drawing) (string, error) {
	program, err := s.programs.Find(Converter)
	if err != nil {
		return "", err
	}
	// In an empty folder there is nothing that it would ask whether to replace.
	dir, err := s.Folder()
	if err != nil {
		return "", err
	}
	args := []string{source, filepath.Join(dir, name)}
	if first, last := drawings[0], drawings[len(drawings)-1]; first.Number > 0 {
		// A drawing such as 12a lies past a range that ends at 12.
		args = append(args, "-range", strconv.Itoa(first.Number), strconv.Itoa(last.Number+min(len(last.Suffix), 1)))
	}
	return dir, s.run(ctx, s.toonzCommand(program, args...), len(drawings), func(line string) (bool, error) {
		switch {
		case strings.HasSuffix(line, "conversion failed!"):
			return false, fault.New(fault.InvalidOutput, "tconverter could not convert a drawing: %s", line).
				WithHint("The level may be damaged. Open it in OpenToonz and save it again.")
		case strings.HasSuffix(line, "already exists:"):
			return false, fault.New(fault.ProgramFailed, "tconverter stopped to ask whether to replace a file: %s", line)
		}
		return false, nil
	})
}
