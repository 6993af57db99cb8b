package workspace

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
)

func TestSweepAfterAKilledProcess(t *testing.T) {
	const variable = "WORKSPACE_TEST_TOP"
	if top := os.Getenv(variable); top != "" {
		hangInABatch(&fixture{TB: t, top: top})
		return
	}
	f := setUp(t)
	for _, name := range []string{"deleted.png", "replaced.png", "retouched.png", "retouched-recovered.png", "untouched.png"} {
		f.put(name, "user's "+name)
	}
	want := f.disk(".")

	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+f.top)
	_, errIn := child.StdinPipe()
	out, errOut := child.StdoutPipe()
	f.must(errIn, errOut, child.Start())
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "hanging\n" {
		t.Fatalf("the child said %q", line)
	}
	working := f.disk(".")
	f.open()
	f.wantDisk(working)

	f.must(child.Process.Kill())
	_ = child.Wait()
	elsewhere, err := Open([]string{f.path("../more")}, f.path("../state"))
	f.must(err, elsewhere.Close())
	f.wantDisk(working)

	f.put("retouched.png", "changed since")
	f.open()
	want["retouched.png"], want["retouched-recovered-2.png"] = "changed since", "user's retouched.png"
	f.wantDisk(want)
	f.equal(f.disk("../state/intents"), disk{})
}

// hangInABatch stops with a deletion, replacements and a new file unsettled, and two writes half done.
func hangInABatch(f *fixture) {
	f.w = f.open()
	deleted, err := f.w.Delete(f.resolve("deleted.png"), User)
	f.must(err)
	replaced := f.change("replaced.png", "easel's")
	f.change("replaced.png", "easel's second")
	f.change("retouched.png", "easel's")
	f.change("fresh/new.png", "easel's")
	during := func(name string, do func()) {
		_, _, err := f.w.Write(f.Context(), f.resolve(name), WriteOptions{Replace: User}, func(io.Writer) error { do(); return nil })
		f.must(err)
	}
	during("untouched.png", func() {
		during("new/deep/a.png", func() {
			fmt.Println("hanging")
			_, _ = io.Copy(io.Discard, os.Stdin)
		})
	})
	f.must(deleted.Keep(), replaced.Keep())
}

func TestSweepOfANoteThatNamesNoLease(t *testing.T) {
	f := setUp(t)
	id := pageOf(f.path("a.png")) + "-1"
	f.put(stagingPrefix+id+backupSuffix, "user's")
	f.put("../state/intents/"+id, fmt.Sprintf(`{"target": %q, "folders": null}`, f.path("a.png")))
	f.open()
	f.wantDisk(disk{"a.png": "user's"})
}
