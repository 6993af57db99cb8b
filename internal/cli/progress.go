package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/easel/easel/internal/job"
)

// progressBar draws only on a terminal, so that logs stay clean.
type progressBar struct {
	w     io.Writer
	width int
}

func newProgressBar(w io.Writer) *progressBar {
	if file, ok := w.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			return &progressBar{w: w}
		}
	}
	return &progressBar{w: io.Discard}
}

func (b *progressBar) show(p job.Progress) {
	const cells = 25
	line := fmt.Sprintf("[%-*s] %3.0f%%  %.40s", cells, strings.Repeat("#", int(p.Percent)*cells/100), p.Percent, p.Message)
	b.width = max(b.width, len(line))
	fmt.Fprintf(b.w, "\r%-*s", b.width, line)
}

func (b *progressBar) clear() { fmt.Fprintf(b.w, "\r%*s\r", b.width, "") }
