package workspace

import (
	"errors"

	"golang.org/x/sys/windows"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/statefile"
)

// awaitRelease refuses a file that another program keeps open, which Windows will neither replace nor delete. It has
// to be asked first, because a hard link to such a file can be made, but not removed again.
func awaitRelease(at place) error {
	name, err := windows.UTF16PtrFromString(at.path)
	if err != nil {
		return err
	}
	return statefile.Patiently(func() error {
		const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
		file, err := windows.CreateFile(name, windows.DELETE, shareAll, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_OPEN_REPARSE_POINT, 0)
		if err == nil {
			return windows.CloseHandle(file)
		} else if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
			return fault.New(fault.Busy, "%s is open in another program: %w", at.path, err).
				WithHint("Ask the user to close it there, or choose another path.")
		}
		// Any other trouble is for the change itself to report.
		return nil
	})
}
