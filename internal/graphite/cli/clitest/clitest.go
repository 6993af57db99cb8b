// Package clitest gives tests a graphene-cli: the real one if it is named, or the test binary acting as one.
package clitest

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/graphite/catalog"
)

// Real returns the settings for the real engine, which CI cannot build, or skips the test.
func Real(t testing.TB) config.Graphite {
	t.Helper()
	path := os.Getenv("EASEL_GRAPHITE_CLI")
	if path == "" {
		t.Skip("EASEL_GRAPHITE_CLI does not name a graphene-cli")
	}
	return config.Graphite{CLI: path, Timeout: 10 * time.Minute}
}

// Act is how a stand-in behaves.
type Act string

// The acts. All but the first three leave no good picture.
const (
	Works         Act = "works"
	CrashesAfter  Act = "crashes after"
	OtherRevision Act = "other revision"
	CrashesBefore Act = "crashes before"
	CrashesDuring Act = "crashes during"
	Hangs         Act = "hangs"
	Garbage       Act = "garbage"
	OnePixel      Act = "one pixel"
	Overflows     Act = "overflows"
	Idles         Act = "idles"
	NoAdapter     Act = "no adapter"
	Refuses       Act = "refuses"
	Impostor      Act = "impostor"
)

// The gradient map's identifiers in the catalogue, and in OtherRevision.
const (
	PinnedNode = "raster_nodes::gradient_map::GradientMapNode"
	MovedNode  = "raster_nodes::adjustments::GradientMapNode"
)

// Teal is what a stand-in paints.
var Teal = color.NRGBA{G: 128, B: 128, A: 255}

const (
	actVariable = "GRAPHENE_STAND_IN"
	logVariable = "GRAPHENE_STAND_IN_LOG"
)

// StandIn returns the settings for a stand-in, and a function that returns a line for each start and end of an export.
// The package's TestMain calls Main.
func StandIn(t *testing.T, act Act) (config.Graphite, func() []string) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	log := t.TempDir() + "/log"
	t.Setenv(actVariable, string(act))
	t.Setenv(logVariable, log)
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	return config.Graphite{CLI: self}, func() []string {
		text, _ := os.ReadFile(log)
		return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	}
}

// Main runs the tests, or else the stand-in.
func Main(m *testing.M) {
	switch act := Act(os.Getenv(actVariable)); {
	case act == "":
		m.Run()
	case act == Impostor:
		fmt.Println("usage: something else")
	case os.Args[1] == "list-node-identifiers":
		for _, node := range catalog.All() {
			if act == OtherRevision && node.ID == PinnedNode {
				fmt.Println(MovedNode)
			} else {
				fmt.Println(node.ID)
			}
		}
	default:
		os.Exit(export(act))
	}
}

func export(act Act) (status int) {
	folder, _ := os.Getwd()
	record("start " + folder)
	defer record("end")
	file := drawing(act)
	switch act {
	case CrashesBefore:
		crash()
	case Hangs:
		time.Sleep(time.Hour)
	case Idles:
		return 0
	case NoAdapter:
		fmt.Fprintln(os.Stderr, "thread 'main' panicked at node-graph/graphene-cli/src/main.rs:183:63:\ncalled `Option::unwrap()` on a `None` value")
		return 101
	case Refuses:
		fmt.Println("[\x1b[31mERROR\x1b[0m][2026-08-22 10:00:00]executor it is logged")
		fmt.Fprintln(os.Stderr, `Error: "NoImplementations"`)
		return 1
	case Garbage:
		file = []byte("neither a picture nor a drawing")
	case CrashesDuring:
		file = file[:len(file)/2]
	}
	if os.WriteFile(flag("--output"), file, 0o600) != nil {
		return 1
	}
	if act == CrashesAfter || act == CrashesDuring {
		crash()
	}
	return 0
}

func flag(name string) string { return os.Args[slices.Index(os.Args, name)+1] }

func drawing(act Act) []byte {
	width, _ := strconv.Atoi(flag("--width"))
	height, _ := strconv.Atoi(flag("--height"))
	if act == OnePixel {
		width, height = 1, 1
	}
	if strings.HasSuffix(flag("--output"), ".svg") {
		const form = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %[1]v %[2]v" width="%[1]v" height="%[2]v"><rect width="1" height="1"/></svg>`
		return fmt.Appendf(nil, form, width, height)
	}
	m := image.NewNRGBA(image.Rect(0, 0, width, height))
	if act != Overflows {
		draw.Draw(m, m.Rect, image.NewUniform(Teal), image.Point{}, draw.Src)
	}
	var file bytes.Buffer
	_ = png.Encode(&file, m) // A buffer takes everything.
	return file.Bytes()
}

func record(line string) {
	if log, err := os.OpenFile(os.Getenv(logVariable), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintln(log, line)
		log.Close()
	}
}

func crash() {
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Kill() == nil {
		time.Sleep(time.Hour)
	}
}
