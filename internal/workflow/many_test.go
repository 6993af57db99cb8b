package workflow_test

import (
	"context"
	"fmt"
	"image"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/job"
)

const exportPhotos = `{"workflow": "web-export", "files": ["photos"], "params": {"sizes": "32,100"}}`

func withPhotos(t *testing.T, count int, change ...func(*config.Settings)) *apptest.Easel {
	e := apptest.New(t, change...)
	for i := range count {
		put(t, e, fmt.Sprintf("photos/%02d.png", i), picture(64, 48, uint8(i*5)))
	}
	return e
}

func TestAFailureStopsNoOtherFile(t *testing.T) {
	e := withPhotos(t, 5)
	put(t, e, "photos/02.png", picture(64, 48, 0)[:70])
	put(t, e, "photos/notes.txt", nil)
	put(t, e, "easel-out/web/03-100.jpg", []byte("the user's"))
	report := run(t, e, `{"workflow": "web-export", "files": ["photos", "photos/00.png", "absent.png", "../outside.png"], "params": {"sizes": [32, 100]}}`)
	expect(t, report, 3, 0, 4)
	var codes []fault.Code
	for _, outcome := range report.Files {
		if outcome.Error != nil {
			codes = append(codes, outcome.Error.Code)
		}
	}
	if want := []fault.Code{fault.OutsideWorkspace, fault.FileNotFound, fault.FileDamaged, fault.FileExists}; !slices.Equal(codes, want) {
		t.Error(codes)
	}
	if got := names(e.Path("easel-out/web")); !slices.Equal(got, []string{"00-100.jpg", "00-32.jpg", "01-100.jpg", "01-32.jpg", "03-100.jpg", "04-100.jpg", "04-32.jpg"}) {
		t.Error(got)
	}
	small, large := decode(t, e.Path("easel-out/web/04-32.jpg")), decode(t, e.Path("easel-out/web/04-100.jpg"))
	if small.Bounds().Size() != image.Pt(32, 24) || large.Bounds().Size() != image.Pt(64, 48) || tone(small, 5, 5) != 20 {
		t.Error(small.Bounds(), large.Bounds(), tone(small, 5, 5))
	}
	if open := e.Call("document_list", "").JSON["total"]; open != 0.0 || len(report.Notes) != 1 {
		t.Error(open, "documents are open;", report.Notes)
	}
}

func TestResumingRedoesOnlyWhatIsMissing(t *testing.T) {
	e := withPhotos(t, 4)
	expect(t, run(t, e, exportPhotos), 4, 0, 0)
	expect(t, run(t, e.Another(), exportPhotos), 0, 4, 0)
	if err := os.Remove(e.Path("easel-out/web/01-32.jpg")); err != nil {
		t.Fatal(err)
	}
	expect(t, run(t, e, exportPhotos), 1, 3, 0)

	put(t, e, "photos/02.png", picture(65, 48, 200))
	report := run(t, e, exportPhotos)
	if expect(t, report, 0, 3, 1); !strings.Contains(report.Files[2].Error.Hint, "again") || tone(decode(t, e.Path("easel-out/web/02-32.jpg")), 0, 0) != 10 {
		t.Error("the outputs of another picture of the same name were not spared:", report.Files[2].Error)
	}
	e.Put("easel-out/web/03-32.jpg", []byte("retouched by hand"))
	expect(t, run(t, e, strings.Replace(exportPhotos, "{", `{"again": true, `, 1)), 3, 0, 1)
	retouched, _ := os.ReadFile(e.Path("easel-out/web/03-32.jpg"))
	if tone(decode(t, e.Path("easel-out/web/02-32.jpg")), 0, 0) != 200 || string(retouched) != "retouched by hand" || len(names(e.Path("easel-out"))) != 8 {
		t.Error(names(e.Path("easel-out")))
	}
}

func TestCancellingKeepsFinishedFiles(t *testing.T) {
	e := withPhotos(t, 40)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := e.Execute(ctx, command.Request{Tool: "workflow_run", Arguments: []byte(exportPhotos), Watch: func(p job.Progress) {
		if p.Percent >= 10 {
			cancel()
			// The news reaches the run through another goroutine, which the remaining files must not outrun.
			time.Sleep(50 * time.Millisecond)
		}
	}})
	kept := len(names(e.Path("easel-out")))
	if fault.CodeOf(err) != fault.Cancelled || kept < 8 || kept%2 != 0 || !strings.Contains(err.Error(), fmt.Sprintf("after %d of 40", kept/2)) {
		t.Fatal(kept, err)
	}
	expect(t, run(t, e, exportPhotos), 40-kept/2, kept/2, 0)
}

func TestADryRunChangesNothing(t *testing.T) {
	e := withPhotos(t, 2)
	report := run(t, e, strings.Replace(exportPhotos, "{", `{"dry_run": true, `, 1))
	if report.Planned != 2 || !slices.Contains(report.Files[1].Plan, "document_export "+e.Path("easel-out/web/01-100.jpg")) || len(names(e.Path(""))) != 2 {
		t.Error(report, names(e.Path("")))
	}
	put(t, e, "easel-out/web/01-100.jpg", nil)
	expect(t, run(t, e, strings.Replace(exportPhotos, "{", `{"dry_run": true, `, 1)), 0, 0, 1)
}

func TestShardsShareOutEveryFileOnce(t *testing.T) {
	e := withPhotos(t, 7)
	for i, done := range []int{3, 2, 2} {
		machine := e.Another(func(s *config.Settings) { s.State = t.TempDir() })
		// The outputs land among the inputs, where later shards must not count them.
		expect(t, run(t, machine, args("workflow", "web-export", "files", "photos", "shard", fmt.Sprint(i+1, "/3"), "params", `{"sizes": 32, "out": "photos"}`)), done, 0, 0)
	}
	if got := names(e.Path("photos")); len(got) != 14 {
		t.Error(got)
	}
	e.Refuse(fault.InvalidArgument, "workflow_run", args("workflow", "web-export", "files", "photos", "shard", "0/3"))
}

func TestFilesOfOneNameAreKeptApart(t *testing.T) {
	e := apptest.New(t)
	for i, name := range []string{"a/1.png", "a/1.JPG", "b/1.png", "b/写真 [2].png", "b/deep/1.png"} {
		put(t, e, "shoot/"+name, picture(20, 20, uint8(i*40)))
	}
	expect(t, run(t, e, `{"workflow": "Web Export", "files": ["shoot\\**\\*.{png,jpg}"], "params": {"sizes": 16}}`), 5, 0, 0)
	for i, name := range []string{"a/1-png", "a/1-JPG", "b/1", "b/写真 [2]", "b/deep/1"} {
		if got := tone(decode(t, e.Path("easel-out/web/"+name+"-16.jpg")), 0, 0); got != i*40 {
			t.Error(name, got)
		}
	}
	const oneName = `{"steps": [{"tool": "document_open", "args": {"path": "{{file.path}}"}}, {"tool": "document_export", "args": {"path": "same.png", "overwrite": true}}]}`
	expect(t, run(t, e, args("workflow", oneName, "files", "shoot/b", "shard", "1/2")), 1, 0, 0)
	expect(t, run(t, e.Another(), args("workflow", oneName, "files", "shoot/b", "shard", "2/2")), 0, 0, 1)
	e.Refuse(fault.FileNotFound, "workflow_run", `{"workflow": "web-export", "files": ["shoot/*.png"]}`)
}

func TestFilesWaitForMemory(t *testing.T) {
	e := apptest.New(t, func(s *config.Settings) { s.Limits.MemoryMB = 5 })
	for i := range 6 {
		put(t, e, fmt.Sprintf("photos/%d.png", i), picture(1000, 1000, 9))
	}
	expect(t, run(t, e, exportPhotos), 6, 0, 0)
}

func TestARunClosesOnlyItsOwnDocuments(t *testing.T) {
	e := withPhotos(t, 3)
	e.Call("document_create", `{"width": 64, "height": 48}`)
	const collect = `{"steps": [{"tool": "document_open", "args": {"path": "{{file.path}}"}},
		{"tool": "layer_add", "args": {"document": "doc1", "kind": "file", "path": "{{file.path}}"}}]}`
	expect(t, run(t, e, args("workflow", collect, "files", "photos")), 3, 0, 0)
	if open, layers := e.Call("document_list", "").JSON["total"], e.Call("document_info", "").JSON["total"]; open != 1.0 || layers != 4.0 {
		t.Error(open, layers)
	}
	e.Refuse(fault.InvalidArgument, "batch", `{"steps": [{"tool": "workflow_run", "args": `+exportPhotos+`}]}`)
}

func TestAFileIsChangedInPlaceOnlyOnce(t *testing.T) {
	e := withPhotos(t, 1, func(s *config.Settings) { s.Allow = config.Levels })
	const invert = `{"steps": [{"tool": "document_open", "args": {"path": "{{file.path}}"}}, {"tool": "adjust", "args": {"kind": "invert"}},
		{"tool": "document_export", "args": {"path": "{{file.path}}", "overwrite": true}}, {"tool": "document_export", "args": {"path": "side/{{file.stem}}.png"}}]}`
	expect(t, run(t, e, args("workflow", invert, "files", "photos")), 1, 0, 0)
	if err := os.RemoveAll(e.Path("side")); err != nil {
		t.Fatal(err)
	}
	for _, files := range []string{"photos", "**/*.png"} {
		if expect(t, run(t, e, args("workflow", invert, "files", files)), 0, 1, 0); tone(decode(t, e.Path("photos/00.png")), 0, 0) != 255 {
			t.Fatal("inverted twice by way of", files)
		}
	}
}

func TestOutputsNeverBecomeInputs(t *testing.T) {
	e := withPhotos(t, 1)
	const beside = `{"workflow": "watermark", "files": "photos", "params": {"text": "x", "out": "photos"}}`
	if report := run(t, e, beside); report.Done != 1 || slices.ContainsFunc(report.Files[0].Notes, func(note string) bool { return strings.Contains(note, "outside") }) {
		t.Error(report)
	}
	expect(t, run(t, e, beside), 0, 1, 0)
	put(t, e, "easel-out/old.png", picture(8, 8, 0))
	expect(t, run(t, e, `{"workflow": "web-export", "files": "**/*.png"}`), 1, 0, 0)
}

func TestAChangedMaterialIsNoticed(t *testing.T) {
	e := withPhotos(t, 1)
	const brand = `{"steps": [{"tool": "document_open", "args": {"path": "{{file.path}}"}}, {"tool": "layer_add", "args": {"kind": "file", "path": "logo.png"}},
		{"tool": "document_export", "args": {"path": "out/{{file.stem}}.png", "overwrite": true}}]}`
	for _, logo := range []uint8{100, 200} {
		put(t, e, "logo.png", picture(int(logo), 99, logo))
		if expect(t, run(t, e, args("workflow", brand, "files", "photos")), 1, 0, 0); tone(decode(t, e.Path("out/00.png")), 0, 0) != int(logo) {
			t.Error("the output has the old logo")
		}
	}
}
