package program

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/easel/easel/internal/fault"
)

// Convert has tconverter write a level of so many drawings under another name, such as out..png or out.tlv, and
// returns the new folder that holds the result. tconverter does not tell whether every drawing is there.
func (s *Stage) Convert(ctx context.Context, source, name string, drawings int) (string, error) {
	program, err := s.programs.Find(Converter)
	if err != nil {
		return "", err
	}
	// In an empty folder there is nothing that it would ask whether to replace.
	dir, err := s.Folder()
	if err != nil {
		return "", err
	}
	return dir, s.run(ctx, s.toonzCommand(program, source, filepath.Join(dir, name)), drawings, func(line string) (bool, error) {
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
