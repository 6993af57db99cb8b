//go:build linux

package test

import (
	"bytes"
	fixed "encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/easel/easel/internal/testenv"
)

// pack lays out strings and fixed-size numbers, big-endian.
func pack(t testing.TB, fields ...any) []byte {
	var out bytes.Buffer
	for _, field := range fields {
		if text, ok := field.(string); ok {
			field = []byte(text)
		}
		check(t, fixed.Write(&out, fixed.BigEndian, field))
	}
	return out.Bytes()
}

// pngDeclaring has a header, and padding in place of its pixels.
func pngDeclaring(t testing.TB, width, height uint32) []byte {
	header := pack(t, "IHDR", width, height, "\x08\x06\x00\x00\x00")
	const padding = 4 << 20
	return pack(t, "\x89PNG\r\n\x1a\n", uint32(13), header, crc32.ChecksumIEEE(header), uint32(padding), "IDAT", make([]byte, padding+4), "\x00\x00\x00\x00IEND\xaeB`\x82")
}

// psdDeclaring has an empty layer for each section kind: 0 is a plain layer, 1 a group, and 3 a group's end.
func psdDeclaring(t testing.TB, side uint32, sections []uint32) []byte {
	layers := pack(t, uint16(len(sections)))
	for _, kind := range sections {
		layers = append(layers, pack(t, [18]byte{}, "8BIMnorm\xff\x00\x00\x00", uint32(28), [12]byte{}, "8BIMlsct", uint32(4), kind)...)
	}
	return pack(t, "8BPS\x00\x01", [6]byte{}, uint16(3), side, side, uint16(8), uint16(3), [8]byte{},
		uint32(len(layers)+8), uint32(len(layers)), layers, [4]byte{}, [5]byte{})
}

func (u *user) writeOversizedInputs() {
	t := u.t
	for name, data := range map[string][]byte{
		"area.png": pngDeclaring(t, 30_000, 30_000), "side.png": pngDeclaring(t, 65_536, 1), "memory.png": pngDeclaring(t, 20_000, 20_000),
		"area.jpg":   pack(t, "\xff\xd8\xff\xc0\x00\x0b\x08", uint16(30_000), uint16(30_000), "\x01\x01\x11\x00\xff\xda\x00\x08\x01\x01\x00\x00\x3f\x00\x00\xff\xd9"),
		"area.gif":   pack(t, "GIF89a\xff\xff\xff\xff\x80\x00\x00", [6]byte{}, "\x2c\x00\x00\x00\x00\xff\xff\xff\xff\x00\x02\x01\x44\x00\x3b"),
		"area.psd":   psdDeclaring(t, 30_000, []uint32{0}),
		"layers.psd": psdDeclaring(t, 1, make([]uint32, 8_001)),
		"nested.psd": psdDeclaring(t, 1, append(slices.Repeat([]uint32{3}, 65), slices.Repeat([]uint32{1}, 65)...)),
		"big.tnz":    []byte(`<tnz framecount="1" version="71.1">`), "big.graphite": []byte(`{"network_interface": `),
	} {
		check(t, os.WriteFile(u.path(name), data, 0o600))
		if strings.HasPrefix(name, "big.") {
			check(t, os.Truncate(u.path(name), 2<<30))
		}
	}
	// Links are much quicker to make than files, but a file can have only so many.
	const linksToEach = 1000
	check(t, os.Mkdir(u.path("crowd"), 0o700))
	for i := range 200_001 {
		if name := u.path(fmt.Sprint("crowd/", i)); i%linksToEach == 0 {
			check(t, os.WriteFile(name, nil, 0o600))
		} else {
			check(t, os.Link(u.path(fmt.Sprint("crowd/", i-i%linksToEach)), name))
		}
	}
}

// With -v, this shows what each refusal took.
func TestLimitsAreRefusedWithinAGigabyte(t *testing.T) {
	t.Parallel()
	u, prlimit := newUser(t), testenv.Program(t, "prlimit")
	u.writeOversizedInputs()
	group, create := step("layer_add", `{"kind": "group", "layers": ["{{steps.%d.result.layer}}"]}`), step("document_create", `{"width": 9, "height": 9}`)
	// doc1 is plain, doc2 nests as deep as it may, and doc3's selected group holds half of the layers that it may.
	deep, crowded := []string{create, step("layer_add", "{}")}, []string{create, step("layer_add", "{}")}
	for i := range 64 {
		deep = append(deep, fmt.Sprintf(group, i+1))
	}
	for i := 1; i < 23; i += 2 {
		crowded = append(crowded, step("layer_duplicate", "{}"),
			step("layer_add", fmt.Sprintf(`{"kind": "group", "layers": ["{{steps.%d.result.layer}}", "{{steps.%d.result.layer}}"]}`, i, i+1)))
	}
	for _, steps := range [][]string{{create}, deep, crowded} {
		u.call("batch", batchOf(steps...))
	}

	for _, c := range []struct{ limit, tool, args string }{
		{"megapixels", "document_create", `{"width": 30000, "height": 30000}`},
		{"megapixels", "document_resize", `{"document": "doc1", "width": 30000}`},
		{"megapixels", "document_export", `{"document": "doc1", "width": 30000}`},
		{"megapixels", "document_open", `{"path": "area.png"}`},
		{"megapixels", "document_open", `{"path": "area.jpg"}`},
		{"megapixels", "document_open", `{"path": "area.gif"}`},
		{"megapixels", "document_open", `{"path": "area.psd"}`},
		{"megapixels", "graphite_render", `{"template": "arc-tiles", "width": 30000, "height": 30000}`},
		{"megapixels", "toonz_compose", `{"layers": [{"path": "area.png"}]}`},
		{"side", "document_crop", `{"document": "doc1", "width": 65536}`},
		{"side", "layer_add", `{"document": "doc1", "kind": "file", "path": "side.png"}`},
		{"memory_mb", "document_open", `{"path": "memory.png"}`},
		{"memory_mb", "document_resize", `{"document": "doc1", "width": 20000}`},
		{"memory_mb", "graphite_render", `{"template": "arc-tiles", "width": 20000, "height": 20000}`},
		{"layers", "document_open", `{"path": "layers.psd"}`},
		{"layers", "layer_duplicate", `{"document": "doc3"}`},
		{"nesting", "document_open", `{"path": "nested.psd"}`},
		{"nesting", "layer_add", `{"kind": "group", "layers": ["doc2.66"]}`},
		{"scene_mb", "toonz_inspect", `{"path": "big.tnz"}`},
		{"scene_mb", "graphite_render", `{"path": "big.graphite"}`},
		{"scanned_files", "files_list", `{"recursive": true}`},
		{"scanned_files", "toonz_list", `{"kind": "scenes"}`},
		{"scanned_files", "workflow_run", `{"workflow": "web-export", "files": ["crowd"]}`},
		{"batch_steps", "batch", batchOf(slices.Repeat([]string{step("status", "{}")}, 1001)...)},
		{"gif_frames", "graphite_render", `{"template": "spinner-loop", "frames": 2001}`},
	} {
		// Easel would choose this much pixel memory in a container of that size.
		cmd, start := u.command(prlimit, fmt.Sprint("--data=", 1<<30), binary, "call", "--limits-memory-mb", "512", c.tool, c.args), time.Now()
		o := finish(cmd)
		if !strings.Contains(o.stdout, `"LIMIT_EXCEEDED"`) || !strings.Contains(o.stdout, "limits."+c.limit) {
			t.Errorf("%s %.90s is not refused for limits.%s: %.500s%.500s", c.tool, c.args, c.limit, o.stdout, o.stderr)
			continue
		}
		state := cmd.ProcessState
		t.Logf("%-13s %4d ms, %4d ms of CPU, at most %3d MB: %s %.50s", c.limit, time.Since(start).Milliseconds(),
			(state.UserTime() + state.SystemTime()).Milliseconds(), state.SysUsage().(*syscall.Rusage).Maxrss>>10, c.tool, c.args)
	}
}
