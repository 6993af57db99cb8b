package core_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/job"
)

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestABatchWhoseThirdStepFailsLeavesEverythingAsItWas(t *testing.T) {
	e := apptest.New(t)
	e.Call("document_create", `{"width": 40, "height": 30, "background": "teal"}`)
	e.Call("document_export", `{"path": "old.png"}`)
	old, _ := os.ReadFile(e.Path("old.png"))
	state := func() []apptest.Answer {
		return []apptest.Answer{e.Call("document_info", ""), e.Call("preview", ""), e.Call("history", ""), e.Call("document_list", "")}
	}
	before := state()
	for _, first := range []string{
		`{"tool": "document_export", "args": {"path": "new.png"}}`,
		`{"tool": "document_export", "args": {"path": "old.png", "overwrite": true}}`,
		`{"tool": "files_delete", "args": {"paths": ["old.png"]}}`,
		`{"tool": "document_close", "args": {"discard": true}}`,
		`{"tool": "document_open", "args": {"path": "old.png"}}`,
	} {
		_, err := e.Try("batch", `{"steps": [{"tool": "document_resize", "args": {"width": 20}}, `+first+`, {"tool": "layer_delete", "args": {"layer": "absent"}}]}`)
		if err == nil || fault.From(err).Step != 3 {
			t.Fatalf("%s: %s", first, command.JSON(err))
		}
		now, _ := os.ReadFile(e.Path("old.png"))
		if !reflect.DeepEqual(state(), before) || exists(e.Path("new.png")) || !bytes.Equal(now, old) {
			t.Errorf("%s left a trace", first)
		}
	}
}

func TestABatchIsOneUndoStepAndFollowsTheDocumentThatItOpens(t *testing.T) {
	e := apptest.New(t)
	e.Call("document_create", `{"width": 10, "height": 10}`)
	answer := e.Call("batch", `{"preview": true, "steps": [
		{"tool": "document_create", "args": {"width": 40, "height": 30}},
		{"tool": "layer_add", "args": {"name": "red", "color": "red"}},
		{"tool": "layer_update", "args": {"layer": "red", "opacity": 50}}]}`)
	picture, err := png.Decode(bytes.NewReader(answer.Images[0].Data))
	if err != nil {
		t.Fatal(err)
	}
	if r, g, _, _ := picture.At(5, 5).RGBA(); picture.Bounds().Dx() != 40 || r>>8 != 255 || g>>8 != 128 {
		t.Error(picture.Bounds(), picture.At(5, 5))
	}
	if undone := e.Call("history", `{"document": "doc2", "action": "undo"}`).JSON; undone["undo_count"] != 0.0 || undone["redo_count"] != 1.0 {
		t.Error(undone)
	}
	if info := e.Call("document_info", `{"document": "doc2"}`).JSON; info["total"] != 1.0 {
		t.Error(info)
	}
	e.Call("batch", `{"document": "doc1", "steps": [{"tool": "status"}, {"tool": "document_resize", "args": {"width": 5}}]}`)
	if info := e.Call("document_info", `{"document": "doc1"}`).JSON; info["width"] != 5.0 {
		t.Error(info)
	}
}

func TestABatchIsCheckedBeforeItRuns(t *testing.T) {
	e := apptest.New(t, func(s *config.Settings) { s.Allow, s.Limits.BatchSteps = []config.Level{config.Read, config.Edit}, 3 })
	for step, code := range map[string]fault.Code{
		`{"tool": "previw"}`:                                         fault.UnknownTool,
		`{"tool": "preview", "args": {"max_size": 1}}`:               fault.OutOfRange,
		`{"tool": "document_export"}`:                                fault.PermissionDenied,
		`{"tool": "job_status"}`:                                     fault.InvalidArgument,
		`{"tool": "batch", "args": {"steps": []}}`:                   fault.InvalidArgument,
		`{"tool": "status"}, {"tool": "status"}, {"tool": "status"}`: fault.LimitExceeded,
	} {
		// The first step would fail in its own way if it ran.
		e.Refuse(code, "batch", `{"steps": [{"tool": "document_info"}, `+step+`]}`)
	}
}

func TestALongBatchAnswersWithinAClientsLimits(t *testing.T) {
	e := apptest.New(t)
	e.Call("document_create", `{"width": 10, "height": 10}`)
	answer := e.Call("batch", `{"steps": [`+strings.Repeat(`{"tool": "layer_add"}, `, 999)+`{"tool": "layer_add", "args": {"name": "last"}}]}`).JSON
	steps := answer["steps"].([]any)
	if len(steps) != 1000 || steps[999].(map[string]any)["name"] != "last" || answer["notes"] == nil || len(command.JSON(answer)) > 25_000 {
		t.Errorf("%d steps in %d bytes; %v", len(steps), len(command.JSON(answer)), answer["notes"])
	}
}

// Each call moves one layer by one pixel and reads its place back, so a lost, doubled or misdirected call shows.
func TestFortyParallelCallsOnTwoDocuments(t *testing.T) {
	e := apptest.New(t)
	e.Call("document_create", `{"width": 600, "height": 300, "background": "black"}`)
	e.Call("document_create", `{"width": 300, "height": 600, "background": "black"}`)
	move := func(document int) string {
		return fmt.Sprintf(`{"layer": "doc%d.1", "move": [1, 0], "preview": true}`, document)
	}
	var mu sync.Mutex
	places := map[string]bool{}
	record := func(result any) {
		r := result.(map[string]any)
		mu.Lock()
		defer mu.Unlock()
		places[fmt.Sprint(r["document"], r["width"], r["bounds"].(map[string]any)["x"])] = true
	}
	var group sync.WaitGroup
	for i := range 40 {
		first, second := 1+i%2, 2-i%2
		group.Go(func() {
			tool, args := "layer_transform", move(first)
			if i < 10 {
				tool, args = "batch", fmt.Sprintf(`{"steps": [{"tool": "layer_transform", "args": %s}, {"tool": "layer_transform", "args": %s}]}`, move(first), move(second))
			}
			answer, err := e.Try(tool, args)
			if err != nil {
				t.Error(err)
			} else if steps, ok := answer.JSON["steps"].([]any); ok {
				record(steps[0])
				record(steps[1])
			} else {
				record(answer.JSON)
			}
		})
	}
	group.Wait()
	for document, width := range map[string]float64{"doc1": 600, "doc2": 300} {
		for x := 1.0; x <= 25; x++ {
			if !places[fmt.Sprint(document, width, x)] {
				t.Errorf("no call saw %s at %v", document, x)
			}
		}
		picture, err := png.Decode(bytes.NewReader(e.Another().Call("preview", `{"document": "`+document+`", "background": "white"}`).Images[0].Data))
		if err != nil {
			t.Fatal(err)
		}
		uncovered, _, _, _ := picture.At(24, 9).RGBA()
		covered, _, _, _ := picture.At(25, 9).RGBA()
		if uncovered != 0xffff || covered != 0 {
			t.Errorf("%s: the edge is not at 25", document)
		}
	}
}

func TestFiles(t *testing.T) {
	e := apptest.New(t)
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 7, 5))); err != nil {
		t.Fatal(err)
	}
	e.Put("really a PNG.JPG", encoded.Bytes())
	e.Put("notes.txt", []byte("not a picture"))
	e.Call("document_create", `{"width": 4, "height": 4}`)
	e.Call("document_export", `{"path": "out/mine.jpg"}`)

	var got []string
	for _, file := range e.Call("files_list", `{"recursive": true, "pattern": "*.{jpg,txt}"}`).JSON["files"].([]any) {
		f := file.(map[string]any)
		got = append(got, fmt.Sprintln(f["path"], f["format"], f["width"]))
	}
	want := []string{e.Path("notes.txt") + " <nil> <nil>\n", e.Path("out/mine.jpg") + " jpeg 4\n", e.Path("really a PNG.JPG") + " png 7\n"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
	e.Refuse(fault.OutsideWorkspace, "files_list", `{"path": ".."}`)

	e.Refuse(fault.PermissionDenied, "files_delete", `{"paths": ["out/mine.jpg", "notes.txt"]}`)
	e.Refuse(fault.FileNotFound, "files_delete", `{"paths": ["out/mine.jpg", "absent"]}`)
	e.Refuse(fault.InvalidArgument, "files_delete", `{"paths": ["out"]}`)
	if !exists(e.Path("out/mine.jpg")) || !exists(e.Path("notes.txt")) {
		t.Fatal("a refused call deleted a file")
	}
	e.Call("files_delete", `{"paths": ["out/mine.jpg", "./out/mine.jpg"]}`)
	e.Another(func(s *config.Settings) { s.Allow = config.Levels }).Call("files_delete", `{"paths": "notes.txt"}`)
	if exists(e.Path("out/mine.jpg")) || exists(e.Path("notes.txt")) {
		t.Error("a file is still there")
	}
}

func TestOnlyAnEmptiedFolderIsDeleted(t *testing.T) {
	e := apptest.New(t)
	e.Refuse(fault.InvalidArgument, "files_delete", `{"paths": ["."]}`)
	if err := os.Mkdir(e.Path("theirs"), 0o700); err != nil {
		t.Fatal(err)
	}
	e.Refuse(fault.PermissionDenied, "files_delete", `{"paths": ["theirs"]}`)
	if e.Another(func(s *config.Settings) { s.Allow = config.Levels }).Call("files_delete", `{"paths": ["theirs"]}`); exists(e.Path("theirs")) {
		t.Error("an empty folder stayed although that was allowed")
	}
	e.Call("document_create", `{"width": 4, "height": 4}`)
	e.Call("document_export", `{"path": "out/frames/a.png"}`)
	e.Put("out/.hidden", nil)
	e.Refuse(fault.InvalidArgument, "files_delete", `{"paths": ["out", "out/frames", "out/frames/a.png"]}`)
	if !exists(e.Path("out/frames/a.png")) {
		t.Fatal("a refused call deleted a file")
	}

	const tidy = `{"tool": "files_delete", "args": {"paths": ["out/frames/", "out/frames/a.png"]}}`
	e.Call("batch", `{"steps": [`+tidy+`, {"tool": "document_export", "args": {"path": "out/frames/b.png"}}]}`)
	if exists(e.Path("out/frames/a.png")) || !exists(e.Path("out/frames/b.png")) {
		t.Fatal("a folder that is written to again must hold just that")
	}
	if err := os.Remove(e.Path("out/.hidden")); err != nil {
		t.Fatal(err)
	}
	if e.Call("files_delete", `{"paths": ["out", "out/frames/b.png", "out/frames"]}`); exists(e.Path("out")) {
		t.Error("the folder is still there")
	}
}

func TestAWorkspaceInsideAnotherIsNotDeleted(t *testing.T) {
	e := apptest.New(t)
	if err := os.Mkdir(e.Path("inner"), 0o700); err != nil {
		t.Fatal(err)
	}
	e.Another(func(s *config.Settings) { s.Workspaces = append(s.Workspaces, e.Path("inner")) }).
		Refuse(fault.InvalidArgument, "files_delete", `{"paths": ["inner"]}`)
}

// occupy keeps the document busy until release is called.
func occupy(t *testing.T, e *apptest.Easel) (release func()) {
	halfway, resume := make(chan struct{}), make(chan struct{})
	const steps = `{"steps": [{"tool": "document_info"}, {"tool": "document_info"}]}`
	go func() {
		_, _ = e.Execute(t.Context(), command.Request{Tool: "batch", Arguments: []byte(steps), Watch: func(p job.Progress) {
			if p.Percent == 50 {
				close(halfway)
				<-resume
			}
		}})
	}()
	<-halfway
	return func() { close(resume) }
}

// detach makes a call with no patience at all, which cannot finish before that has run out.
func detach(t *testing.T, e *apptest.Easel, args string) string {
	t.Helper()
	defer occupy(t, e)()
	result, err := e.Execute(t.Context(), command.Request{Tool: "batch", Arguments: []byte(args), Patience: time.Nanosecond})
	pending, ok := result.Value.(command.Pending)
	if err != nil || !ok || pending.State != job.Running {
		t.Fatal(result, err)
	}
	return `{"job": "` + pending.Job + `"`
}

func TestJobs(t *testing.T) {
	e := apptest.New(t)
	e.Call("document_create", `{"width": 2000, "height": 2000}`)
	e.Call("text", `{"text": "work", "size": 700}`)
	e.Call("layer_merge", "")
	const blur = `{"tool": "filter", "args": {"kind": "gaussian_blur", "radius": 2}}`

	done := e.Call("job_status", detach(t, e, `{"preview": true, "steps": [`+blur+`]}`)+`, "wait": 40}`)
	if done.JSON["state"] != "done" || done.JSON["result"] == nil || len(done.Images) != 1 {
		t.Error(done.JSON)
	}
	before := e.Call("history", "").JSON
	failed := e.Call("job_status", detach(t, e, `{"steps": [`+blur+`, {"tool": "mask", "args": {"action": "enable"}}]}`)+`, "wait": 40}`).JSON
	if failed["state"] != "failed" || failed["error"].(map[string]any)["step"] != 2.0 {
		t.Error(failed)
	}
	long := detach(t, e, `{"steps": [`+strings.Repeat(blur+",", 999)+blur+`]}`)
	if status := e.Call("status", "").JSON; status["running_jobs"] != 1.0 {
		t.Error(status)
	}
	if cancelled := e.Call("job_cancel", long+"}").JSON; cancelled["state"] != "cancelled" {
		t.Error(cancelled)
	}
	if after := e.Call("history", "").JSON; !reflect.DeepEqual(after, before) {
		t.Error(after)
	}
	if listed := e.Call("job_status", "").JSON["jobs"].([]any); len(listed) != 3 {
		t.Error(listed)
	}
	e.Refuse(fault.JobNotFound, "job_cancel", `{"job": "job-absent"}`)
}

func TestFilesListShowsWhatHasPiledUp(t *testing.T) {
	e := apptest.New(t)
	e.Call("document_create", `{"width": 40, "height": 30}`)
	var bytes float64
	for _, name := range []string{"a.png", "deep/b.tif"} {
		bytes += e.Call("document_export", `{"path": "`+name+`"}`).JSON["bytes"].(float64)
	}
	e.Call("document_export", `{"path": "retouched.png"}`)
	e.Put("retouched.png", []byte("by hand"))
	listed := e.Call("files_list", `{"outputs": true, "limit": 1}`).JSON
	if largest := listed["files"].([]any)[0].(map[string]any); listed["total"] != 2.0 || listed["bytes"] != bytes || largest["path"] != e.Path("deep/b.tif") {
		t.Error(listed)
	}
}
