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
	if !isTerminal(w) {
		w = io.Discard
	}
	return &progressBar{w: w}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

func (b *progressBar) show(p job.Progress) {
	const cells = 25
	line := fmt.Sprintf("[%-*s] %3.0f%%  %.40s", cells, strings.Repeat("#", int(p.Percent)*cells/100), p.Percent, p.Message)
	b.width = max(b.width, len(line))
	fmt.Fprintf(b.w, "\r%-*s", b.width, line)
}

func (b *progressBar) clear() { fmt.Fprintf(b.w, "\r%*s\r", b.width, "") }
