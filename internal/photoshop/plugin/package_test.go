package plugin

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"image/png"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/easel/easel/internal/photoshop/bridge"
	"github.com/easel/easel/internal/testenv"
)

// Python's reader checks every checksum as it extracts.
const extract = `
import sys, zipfile
with zipfile.ZipFile(sys.argv[1]) as ccx:
    assert all(file.external_attr >> 16 == 0o100644 for file in ccx.infolist()), "modes"
    ccx.extractall(sys.argv[2])
`

func TestPackageHoldsAllThatItsManifestAndScriptsName(t *testing.T) {
	packed, err := Package()
	if again, _ := Package(); err != nil || !bytes.Equal(packed, again) {
		t.Fatal("two packages differ, or", err)
	}
	folder := t.TempDir()
	ccx := filepath.Join(t.TempDir(), "Easel.ccx")
	if err := os.WriteFile(ccx, packed, 0o600); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command(testenv.Program(t, "python3"), "-c", extract, ccx, folder).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	var manifest struct {
		ManifestVersion int
		Version, Main   string
		Host            struct{ App string }
		Icons           []struct {
			Path  string
			Width int
		}
	}
	if err := json.Unmarshal(read("manifest.json"), &manifest); err != nil || manifest.ManifestVersion != 4 || manifest.Host.App != "PS" ||
		!strings.HasPrefix(manifest.Version, fmt.Sprint(bridge.Protocol, ".")) {
		t.Errorf("the manifest is %+v, %v", manifest, err)
	}
	icon := manifest.Icons[0]
	if size, err := png.DecodeConfig(bytes.NewReader(read(strings.Replace(icon.Path, ".png", "@2x.png", 1)))); err != nil || size.Width != 2*icon.Width {
		t.Errorf("the icon is %v, %v", size, err)
	}
	named := regexp.MustCompile(`(?:src="|require\("\./)([^"]+)"`)
	reached := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		if !reached[name] {
			reached[name] = true
			for _, match := range named.FindAllSubmatch(read(name), -1) {
				visit(string(match[1]))
			}
		}
	}
	visit(manifest.Main)
	scripts, _ := filepath.Glob(filepath.Join(folder, "*.js"))
	for _, script := range scripts {
		if !reached[filepath.Base(script)] {
			t.Error("nothing loads", filepath.Base(script))
		}
	}
}

func TestHMACAgreesWithGoAtEveryLength(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(length int) string {
		letters := make([]byte, length)
		for i := range letters {
			letters[i] = byte(random.IntN(128))
		}
		return string(letters)
	}
	var inputs [][2]string
	var want strings.Builder
	for length := range 300 {
		key, message := text(length%65), text(length)
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte(message))
		fmt.Fprintf(&want, "%x\n", mac.Sum(nil))
		inputs = append(inputs, [2]string{key, message})
	}
	encoded, _ := json.Marshal(inputs)
	node := exec.Command(testenv.Program(t, "node"), "-e",
		`for (const [key, text] of JSON.parse(fs.readFileSync(0))) console.log(require("./bridge_hmac.js").hmac(key, text))`)
	node.Stdin = bytes.NewReader(encoded)
	if got, err := node.CombinedOutput(); err != nil || string(got) != want.String() {
		t.Errorf("%v: got %.300s, want %.300s", err, got, want.String())
	}
}
