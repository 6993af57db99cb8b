package kernel

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/easel/easel/internal/testenv"
)

// The generator encodes by itself the NEON instructions that Go's assembler lacks.
func TestEncodedInstructionsAreWhatTheirCommentsSay(t *testing.T) {
	disassembler := testenv.Program(t, "aarch64-linux-gnu-objdump")
	for _, path := range []string{"neon_arm64.s", "../formula/rows_arm64.s"} {
		assembly, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		claims := regexp.MustCompile(`WORD \$(\w+)(?: // )?(.*)`).FindAllStringSubmatch(string(assembly), -1)
		var code []byte
		for _, claim := range claims {
			word, err := strconv.ParseUint(claim[1], 0, 32)
			if err != nil {
				t.Fatal(err)
			}
			code = binary.LittleEndian.AppendUint32(code, uint32(word))
		}
		file := filepath.Join(t.TempDir(), "code")
		if err := os.WriteFile(file, code, 0o600); err != nil {
			t.Fatal(err)
		}
		listing, err := exec.CommandContext(t.Context(), disassembler, "-D", "-z", "-b", "binary", "-m", "aarch64", file).Output()
		found := regexp.MustCompile(`:\t\w{8} \t(\S+)\t?(.*)`).FindAllStringSubmatch(string(listing), -1)
		if err != nil || len(found) != len(claims) || len(found) == 0 {
			t.Fatalf("%s: %d of %d instructions were read: %v", path, len(found), len(claims), err)
		}
		for i, claim := range claims {
			if got := found[i][1] + " " + found[i][2]; got != claim[2] {
				t.Errorf("%s: %s is %q, not %q", path, claim[1], got, claim[2])
			}
		}
	}
}
