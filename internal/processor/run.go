package processor

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/codec/fits"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/edit"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/proc"
	"github.com/easel/easel/internal/scratch"
)

// run does all of its work in a scratch folder, so the program never learns of the workspace.
func (t *Toolset) run(ctx context.Context, p *processor, params command.Arguments, excursion *edit.Excursion) ([]edit.Returned, error) {
	folder, err := scratch.New(t.settings.State)
	if err != nil {
		return nil, err
	}
	defer folder.Remove()
	if err := writeInput(filepath.Join(folder.Path, inputFile), excursion); err != nil {
		return nil, err
	}
	said, err := p.execute(ctx, folder.Path, params)
	if err != nil {
		return nil, err
	}
	results := make([]edit.Returned, len(p.outputs))
	for i, out := range p.outputs {
		if results[i] = (edit.Returned{Name: p.name, Blend: out.blend}); len(p.outputs) > 1 {
			results[i].Name += " " + out.name
		}
		results[i].Picture, err = t.readOutput(ctx, folder.Path, out)
		if code := fault.CodeOf(err); code == fault.LimitExceeded || code == fault.Cancelled {
			return nil, err
		} else if err != nil {
			return nil, fault.New(fault.InvalidOutput, "%s ended without a readable %s (%w). Its folder has %s. It said: %s", p.name, out.file, err, listing(folder.Path), said).
				WithHint("Check the processor's args and outputs in the settings.")
		}
	}
	return results, nil
}

func writeInput(path string, excursion *edit.Excursion) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<20)
	return cmp.Or(excursion.WriteTIFF(buffered), buffered.Flush(), file.Close())
}

func listing(folder string) string {
	entries, _ := os.ReadDir(folder)
	var names []string
	for _, entry := range entries[:min(len(entries), 10)] {
		names = append(names, entry.Name())
	}
	return strings.Join(names, ", ")
}

// percentage finds "42%", "42.5 %" and "percent": 42 in what a program prints.
var percentage = regexp.MustCompile(`(\d+)(?:\.\d+)?\s*%|"percent":\s*(\d+)`)

// execute returns the end of what the program printed.
func (p *processor) execute(ctx context.Context, folder string, params command.Arguments) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	// Its own temporary files then go with the folder, even if it is killed.
	env := []string{"TMPDIR=" + folder, "TMP=" + folder, "TEMP=" + folder}
	process, err := proc.Start(ctx, proc.Command{Path: p.program, Args: p.arguments(folder, params), Dir: folder, Env: env})
	if err != nil {
		return "", err
	}
	defer process.Stop()
	process.Stdin.Close()
	var stdout proc.Tail
	var reading sync.WaitGroup
	reading.Go(func() { _, _ = io.Copy(&stdout, process.Stdout) })
	ended := make(chan error, 1)
	go func() { ended <- process.Wait() }()
	said := func() string { return strings.TrimSpace(stdout.String() + "\n" + process.Stderr()) }
	for tick := time.Tick(200 * time.Millisecond); ; {
		select {
		case <-tick:
			for _, text := range []string{stdout.String(), process.Stderr()} {
				p.report(ctx, text)
			}
		case err := <-ended:
			// Only a process that has left the tree can still hold the pipe.
			defer time.AfterFunc(time.Second, cancel).Stop()
			reading.Wait()
			return cmp.Or(said(), "nothing"), p.explain(err, stdout.String())
		}
	}
}

func (p *processor) report(ctx context.Context, printed string) {
	if found := percentage.FindAllStringSubmatch(printed, -1); found != nil {
		last := found[len(found)-1]
		if percent, _ := strconv.Atoi(last[1] + last[2]); percent <= 100 {
			job.Part(ctx, min(percent, 99), 100, "Running "+p.name)
		}
	}
}

func (p *processor) explain(err error, stdout string) error {
	switch code := fault.CodeOf(err); {
	case code == fault.Timeout:
		return fault.From(err).WithHint("If it does need more than %v, ask the user to raise its timeout in the settings.", p.timeout)
	case code == fault.ProgramFailed && stdout != "":
		return fault.New(code, "%w; it printed: %s", err, stdout)
	}
	return err
}

func (t *Toolset) readOutput(ctx context.Context, folder string, out output) (*codec.Picture, error) {
	path := filepath.Join(folder, out.file)
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, fault.New(fault.FileNotFound, "there is no such file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	admit := func(header codec.Header) error { return t.settings.Limits.CheckPicture(header.Size, header.Layout) }
	if fits.Is(file) {
		return fits.Decode(ctx, file, info.Size(), out.topDown, admit)
	}
	return codec.Decode(ctx, file, info.Size(), admit)
}
