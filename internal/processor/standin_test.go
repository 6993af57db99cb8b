package processor_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/image/tiff"

	"github.com/easel/easel/internal/gimp/gimptest"
)

const standInVariable = "PROCESSOR_STAND_IN"

func TestMain(m *testing.M) {
	// A fuzzing worker inherits the variable too.
	if os.Getenv(standInVariable) != "" && !strings.HasPrefix(os.Args[1], "-test.") {
		standIn(os.Args[1:])
		return
	}
	_ = os.Setenv(standInVariable, "1")
	gimptest.Main(m)
}

// A stand-in takes only a command line that its program was reported to accept, with values in the reported ranges.
var standIns = map[string]func(found []string){
	`-cmd\nbackground-extraction\n(.+)\n-cli\n-gpu\n(?:true|false)\n-correction\n(?:Subtraction|Division)\n-smoothing\n(?:0|1|0\.\d+)\n-output\n(.+)`: graxpert,
	`-cmd\ndenoising\n(.+)\n-cli\n-gpu\n(?:true|false)\n-output\n(.+)`:                                                                                graxpert,
	`bxt\n(.+)\n--sharpen-stars=(?:0|0\.[0-6]\d*|0\.7)\n--sharpen-nonstellar=[\d.]+\n--adjust-star-halos=-?(?:0|0\.[0-4]\d*|0\.5)\n` +
		`--lunar-planetary=(?:true|false)\n--correct-only=(?:true|false)\n--output\n(.+)\n--overwrite`: halve,
	`nxt\n(.+)\n--denoise-intensity=[\d.]+\n--denoise-color=[\d.]+\n--iterations=\d\n--output\n(.+)\n--overwrite`: halve,
	`sxt\n(.+)\n--output-stars=true\n--unscreen=(?:true|false)\n--output\n(.+)\n--overwrite`: func(found []string) {
		separate(found[1], found[2], strings.TrimSuffix(found[2], ".tif")+"-stars.tif")
	},
	`--input\n(.+)\n--output\n(.+)\n--unscreen\n(.+)\n--stride\n\d*[02468]\n--machine-progress`: func(found []string) {
		separate(found[1], found[2], found[3])
	},
	`hang\n.+\n(.+)`: hang,
	`sleep\n(.+)`:    func(found []string) { hold(filepath.Join(found[1], "child"), os.Stdout, "ready") },
	`nothing\n.+`:    func([]string) { fmt.Println("licence expired") },
	`garbage\n.+\n(.+)`: func(found []string) {
		must(os.WriteFile(found[1], []byte("II*\x00garbage"), 0o600))
	},
}

func standIn(args []string) {
	for form, run := range standIns {
		if found := regexp.MustCompile(`^` + form + `$`).FindStringSubmatch(strings.Join(args, "\n")); found != nil {
			run(found)
			return
		}
	}
	must(fmt.Errorf("unrecognised arguments %q", args))
}

func must(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

// readInput insists on the 16 bits that the programs need.
func readInput(path string) *image.RGBA64 {
	data, err := os.ReadFile(path)
	must(err)
	m, err := tiff.Decode(bytes.NewReader(data))
	must(err)
	return m.(*image.RGBA64)
}

func writeMapped(input, output string, change func(uint16) uint16) {
	m := readInput(input)
	for y := range m.Rect.Dy() {
		for x := range m.Rect.Dx() {
			c := m.RGBA64At(x, y)
			m.SetRGBA64(x, y, color.RGBA64{change(c.R), change(c.G), change(c.B), c.A})
		}
	}
	var encoded bytes.Buffer
	must(tiff.Encode(&encoded, m, nil))
	must(os.WriteFile(output, encoded.Bytes(), 0o600))
}

func halve(found []string) { writeMapped(found[1], found[2], func(v uint16) uint16 { return v / 2 }) }

// separate makes two pictures that screen back into the input.
func separate(input, starless, stars string) {
	writeMapped(input, starless, func(v uint16) uint16 { return v / 2 })
	writeMapped(input, stars, func(v uint16) uint16 { return uint16(65535 * float64(v-v/2) / float64(65535-v/2)) })
}

// graxpert halves the tones, and writes planes of big-endian floats with the top row first.
func graxpert(found []string) {
	m := readInput(found[1])
	var file bytes.Buffer
	for _, card := range []string{"SIMPLE  = T", "BITPIX  = -32", "NAXIS   = 3", fmt.Sprint("NAXIS1  = ", m.Rect.Dx()), fmt.Sprint("NAXIS2  = ", m.Rect.Dy()), "NAXIS3  = 3", "END"} {
		fmt.Fprintf(&file, "%-80s", card)
	}
	file.WriteString(strings.Repeat(" ", 2880-file.Len()))
	for plane := range 3 {
		for i := plane * 2; i < len(m.Pix); i += 8 {
			must(binary.Write(&file, binary.BigEndian, float32(binary.BigEndian.Uint16(m.Pix[i:]))/65535/2))
		}
	}
	must(os.WriteFile(found[2]+".fits", file.Bytes(), 0o600))
}

// hang starts a child, leaves files about, says which processes they are, and reports some progress.
// hang and its child each hold a lock in a folder, which the system frees only when they end.
func hang(found []string) {
	child := exec.Command(os.Args[0], "sleep", found[1])
	ready, err := child.StdoutPipe()
	must(errors.Join(err, child.Start()))
	_, err = ready.Read(make([]byte, 1))
	must(errors.Join(err, os.WriteFile(filepath.Join(os.TempDir(), "cache"), nil, 0o600)))
	hold(filepath.Join(found[1], "parent"), os.Stderr, "\rtile 1: 12.5%\rtile 2: 42.5 %")
}

func hold(path string, out io.Writer, report string) {
	lock := flock.New(path)
	must(lock.Lock())
	defer lock.Close()
	fmt.Fprint(out, report)
	time.Sleep(time.Hour)
}
