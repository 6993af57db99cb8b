package bridge_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/easel/easel/internal/photoshop/plugin"
	"github.com/easel/easel/internal/testenv"
)

// photoshop is the shipped plug-in, but for its operations, in the double of Photoshop.
type photoshop struct {
	t        *testing.T
	requests *json.Encoder
	replies  *json.Decoder
}

func unpack(t *testing.T) (folder string) {
	t.Helper()
	packed, err := plugin.Package()
	must(t, err)
	files, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	must(t, err)
	folder = t.TempDir()
	must(t, os.CopyFS(folder, files))
	operations, err := os.ReadFile("testdata/operations.js")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(folder, "operations.js"), operations, 0o600))
	return folder
}

func launch(t *testing.T, folder string, options object) *photoshop {
	t.Helper()
	node := exec.Command(testenv.Program(t, "node"), filepath.Join(testenv.Root(t), "test", "photoshop", "launch.js"), folder)
	var violations bytes.Buffer
	node.Stderr = &violations
	input, err := node.StdinPipe()
	must(t, err)
	output, err := node.StdoutPipe()
	must(t, err)
	must(t, node.Start())
	t.Cleanup(func() {
		if input.Close(); node.Wait() != nil {
			t.Error(violations.String())
		}
	})
	p := &photoshop{t, json.NewEncoder(input), json.NewDecoder(output)}
	p.do("start", options)
	return p
}

func pairedWith(code string) object { return object{"secureStorage": object{"pairing": code}} }

func (p *photoshop) do(verb string, request object) json.RawMessage {
	p.t.Helper()
	request["do"] = verb
	must(p.t, p.requests.Encode(request))
	var reply struct {
		Result json.RawMessage
		Error  string
	}
	if must(p.t, p.replies.Decode(&reply)); reply.Error != "" {
		p.t.Fatal(reply.Error)
	}
	return reply.Result
}

func (p *photoshop) click(elements ...string) {
	p.t.Helper()
	for _, element := range elements {
		p.do("click", object{"element": element})
	}
}

func (p *photoshop) shows(element, words string) {
	p.t.Helper()
	eventually(p.t, "#"+element+" to say "+words, func() bool {
		var panel map[string]struct{ Text string }
		must(p.t, json.Unmarshal(p.do("panel", object{}), &panel))
		return strings.Contains(panel[element].Text, words)
	})
}
