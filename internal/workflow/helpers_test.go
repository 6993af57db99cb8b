package workflow_test

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/workflow"
)

func put(t *testing.T, e *apptest.Easel, name string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(e.Path(name)), 0o700); err != nil {
		t.Fatal(err)
	}
	e.Put(name, data)
}

// picture is a PNG of one grey, by which its outputs can be told apart.
func picture(width, height int, tone uint8) []byte {
	m := image.NewRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		m.Set(i%width, i/width, color.Gray{tone})
	}
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, m)
	return encoded.Bytes()
}

func decode(t *testing.T, path string) image.Image {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	m, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(path, err)
	}
	return m
}

func tone(m image.Image, x, y int) int {
	return int(color.GrayModel.Convert(m.At(x, y)).(color.Gray).Y)
}

// names lists the files below a folder, hidden ones too.
func names(dir string) (files []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return nil
	})
	return files
}

func args(pairs ...any) string {
	all := command.Arguments{}
	for i := 0; i < len(pairs); i += 2 {
		all[pairs[i].(string)] = pairs[i+1]
	}
	return string(command.JSON(all))
}

func run(t *testing.T, e *apptest.Easel, arguments string) workflow.Report {
	t.Helper()
	result, err := e.Execute(t.Context(), command.Request{Tool: "workflow_run", Arguments: []byte(arguments)})
	if err != nil {
		t.Fatalf("%s: %s", arguments, command.JSON(err))
	}
	return result.Value.(workflow.Report)
}

func expect(t *testing.T, report workflow.Report, done, skipped, failed int) {
	t.Helper()
	if report.Done != done || report.Skipped != skipped || report.Failed != failed {
		t.Fatalf("want %d done, %d skipped and %d failed: %.3000s", done, skipped, failed, command.JSON(report))
	}
}
