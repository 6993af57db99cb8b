package web_test

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/easel/easel/internal/web"
)

func TestServersThatStartTogetherShareOneToken(t *testing.T) {
	file, tokens := filepath.Join(t.TempDir(), "state", "token"), make([]string, 16)
	var starting sync.WaitGroup
	for i := range tokens {
		starting.Go(func() { tokens[i], _ = web.Token(file) })
	}
	starting.Wait()
	if stored, err := os.ReadFile(file); len(slices.Compact(tokens)) != 1 || string(stored) != tokens[0]+"\n" {
		t.Errorf("the tokens are %q, and the file has %q: %v", tokens, stored, err)
	}
}

func TestATokenAsAnEditorSavesIt(t *testing.T) {
	const want = "one-that-the-user-chose"
	file := filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(file, []byte("\ufeff"+want+"\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := web.Token(file); got != want {
		t.Errorf("%q, %v", got, err)
	}
}
