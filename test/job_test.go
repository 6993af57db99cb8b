package test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"slices"
	"strings"
	"testing"
)

// endless is a batch that edits the document, finishes one file, and then spends far longer than patience on more.
func endless() string {
	steps := []string{step("filter", `{"kind": "gaussian_blur", "radius": 0.4}`), step("document_crop", `{"width": 200}`), step("document_export", `{"path": "first.png"}`)}
	for i := range 900 {
		steps = append(steps, step("document_export", fmt.Sprintf(`{"path": "large-%d.webp", "width": 4000}`, i)))
	}
	return batchOf(steps...)
}

// openPhoto leaves a document open, and its file as the only one in the workspace.
func (u *user) openPhoto() *image.NRGBA {
	u.t.Helper()
	photo := noise(300, 200, 1)
	writePNG(u.t, u.path("photo.png"), photo)
	u.call("document_open", `{"path": "photo.png"}`)
	return photo
}

// awaitWriting returns once endless has one file in place and another under way.
func (u *user) awaitWriting() {
	u.t.Helper()
	await(u.t, "an export", func() bool { return slices.Contains(u.files(), "first.png") })
	await(u.t, "a partial file", func() bool {
		return slices.ContainsFunc(u.files(), func(name string) bool { return strings.HasSuffix(name, ".part") })
	})
}

func (u *user) wantRolledBack(photo *image.NRGBA) {
	u.t.Helper()
	if files := u.files(); !slices.Equal(files, []string{"photo.png"}) {
		u.t.Errorf("the workspace holds %q", files)
	}
	if got := readPicture(u.t, u.call("document_export", "{}").Path); !bytes.Equal(got.Pix, photo.Pix) {
		u.t.Errorf("the document has changed; it is %v", got.Rect)
	}
}

// begin makes a call without waiting for it.
func (s *server) begin(ctx context.Context, tool, args string) <-chan error {
	done := make(chan error, 1)
	go func() {
		_, err := s.try(ctx, tool, args)
		done <- err
	}()
	return done
}

func TestProgressRises(t *testing.T) {
	t.Parallel()
	const steps = 10
	u := newUser(t)
	u.openPhoto()
	s := u.serve()
	s.call("batch", batchOf(slices.Repeat([]string{step("filter", `{"kind": "gaussian_blur", "radius": 2}`)}, steps)...))
	await(t, "a notification for each step after the first", func() bool { return len(s.progress) >= steps-1 })
	for last := -1.0; len(s.progress) > 0; {
		p := <-s.progress
		if p.ProgressToken != "batch" || p.Progress <= last || p.Progress > p.Total || p.Message == "" {
			t.Errorf("after %v came %+v", last, p)
		}
		last = p.Progress
	}
}

func TestCancellingACallEndsItAndRollsBack(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	photo, s := u.openPhoto(), u.serve()
	ctx, cancel := context.WithCancel(t.Context())
	done := s.begin(ctx, "batch", endless())
	u.awaitWriting()
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Fatalf("the call ended with %v", err)
	}
	// This waits for the document, and so for the work to have stopped.
	if a := s.call("document_info", "{}"); a.Width != photo.Rect.Dx() {
		t.Errorf("the server sees %+v", a)
	}
	u.wantRolledBack(photo)
}

func TestSlowCallBecomesAJobWithTheSameResult(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.openPhoto()
	s := u.serve("--job-after", "1ms")
	pending := s.call("document_export", `{"path": "large.png", "width": 3000}`)
	if pending.Job == "" || pending.State != "running" {
		t.Fatalf("want a job, got %+v", pending)
	}
	status := s.call("job_status", fmt.Sprintf(`{"job": %q, "wait": 40}`, pending.Job))
	direct := u.call("document_export", `{"path": "direct.png", "width": 3000}`)
	if status.State != "done" || status.Result.SHA256 != direct.SHA256 || status.Result.Path != u.path("large.png") {
		t.Fatalf("the job is %+v, with %+v", status, status.Result)
	}
	if late := s.call("job_cancel", fmt.Sprintf(`{"job": %q}`, pending.Job)); late.State != "done" || !slices.Contains(u.files(), "large.png") {
		t.Errorf("a late cancellation gave %+v, and left %q", late, u.files())
	}
}

func TestCancellingAJobRollsBack(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	photo, s := u.openPhoto(), u.serve("--job-after", "20ms")
	job := s.call("batch", endless()).Job
	u.awaitWriting()
	if jobs := s.call("job_status", "{}").Jobs; len(jobs) != 1 || jobs[0].Job != job || jobs[0].State != "running" {
		t.Fatalf("the jobs are %+v", jobs)
	}
	if a := s.call("job_cancel", fmt.Sprintf(`{"job": %q}`, job)); a.State != "cancelled" || a.Error.Code != "CANCELLED" {
		t.Fatalf("cancelling gave %+v", a)
	}
	u.wantRolledBack(photo)
}

// endServer requires that ending a server rolls back both a call in flight and a job.
func endServer(t *testing.T, end func(*server) error) {
	for name, jobAfter := range map[string]string{"call": "1h", "job": "1ms"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			photo, s := u.openPhoto(), u.serve("--job-after", jobAfter)
			s.begin(t.Context(), "batch", endless())
			u.awaitWriting()
			check(t, end(s))
			s.awaitExit()
			u.wantRolledBack(photo)
		})
	}
}

func TestClosingStdinRollsBack(t *testing.T) {
	t.Parallel()
	endServer(t, func(s *server) error { return s.stdin.Close() })
}

func TestNextStartClearsUpAfterAKill(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	photo, s := u.openPhoto(), u.serve()
	s.begin(t.Context(), "batch", endless())
	u.awaitWriting()
	check(t, s.cmd.Process.Kill())
	if s.cmd.Wait() == nil {
		t.Fatal("the server was not killed")
	}
	u.wantDocuments(1)
	// The exports that the batch had finished stay, and are whole.
	for _, name := range u.files() {
		if name == "first.png" || strings.HasPrefix(name, "large-") {
			readPicture(t, u.path(name))
			check(t, os.Remove(u.path(name)))
		}
	}
	u.wantRolledBack(photo)
}
