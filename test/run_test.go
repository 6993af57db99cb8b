package test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"
)

type runReport struct{ Total, Done, Skipped, Failed int }

// digests has a hash for each file below a folder, and nothing for a folder.
func (u *user) digests(folder string) map[string][sha256.Size]byte {
	all := map[string][sha256.Size]byte{}
	for _, name := range u.files() {
		if data, err := os.ReadFile(u.path(name)); err == nil && strings.HasPrefix(name, folder+"/") {
			all[name] = sha256.Sum256(data)
		}
	}
	return all
}

func TestAKilledRunResumesToTheSameOutputs(t *testing.T) {
	t.Parallel()
	const photos, corrupt = 60, 6
	export := []string{"run", "web-export", "photos", "--set", "sizes=64,32,16"}
	whole, killed := newUser(t), newUser(t)
	for _, u := range []*user{whole, killed} {
		check(t, os.Mkdir(u.path("photos"), 0o700))
		for i := range photos {
			path := u.path(fmt.Sprintf("photos/%d.png", i))
			if writePNG(t, path, noise(96, 64, byte(i))); i%(photos/corrupt) == 3 {
				check(t, os.Truncate(path, 300))
			}
		}
	}
	once := whole.easel(export...)
	if report := parse[runReport](t, once.stdout); report != (runReport{photos, photos - corrupt, 0, corrupt}) || once.status != 1 {
		t.Fatal(report, once.status, once.stderr)
	}

	// This one has started before any of the kills, so it cannot rely on what a start clears up.
	survivor := killed.serve()
	survivor.call("document_list", "{}")
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 8 {
		cmd := killed.command(binary, export...)
		check(t, cmd.Start())
		await(t, "more outputs", func() bool {
			outputs, _ := os.ReadDir(killed.path("easel-out/web"))
			return len(outputs) > 12*(round+1)
		})
		time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond)
		_, _ = cmd.Process.Kill(), cmd.Wait()
	}
	if report := survivor.call("workflow_run", `{"workflow": "web-export", "files": "photos", "params": {"sizes": [64, 32, 16]}}`); report.Failed != corrupt || report.Skipped < 20 {
		t.Errorf("%d failed and %d were skipped", report.Failed, report.Skipped)
	}
	if got, want := killed.digests("easel-out"), whole.digests("easel-out"); !maps.Equal(got, want) || len(want) != 3*(photos-corrupt) {
		t.Errorf("%d outputs, against %d from one run: %q", len(got), len(want), killed.files())
	}
	if open := killed.call("document_list", "{}").Documents; len(open) != 0 {
		t.Error("documents were left open:", open)
	}
}

func TestRunTakesFilesAsAShellGivesThem(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	check(t, os.Mkdir(u.path("photos"), 0o700))
	writePNG(t, u.path("photos/-a b.png"), noise(40, 30, 1))
	cmd := u.command(binary, "run", "--workspace", u.dir, "watermark", "--set", "text=a=b", "--", "-a b.png")
	cmd.Dir = u.path("photos")
	if o := finish(cmd); o.status != 0 || len(u.digests("easel-out/watermarked")) != 1 {
		t.Error(o, u.files())
	}
	if o := u.easel("run", "watermark", "photos"); o.status != 1 || !strings.Contains(o.stderr, "params.text is required") {
		t.Error(o)
	}
}
