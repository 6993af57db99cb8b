package intact_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/easel/easel/internal/codec/ifd"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/testenv"
	"github.com/easel/easel/internal/toonz/intact"
	"github.com/easel/easel/internal/toonz/level"
)

func check(data []byte, name string) error {
	return intact.Check(bytes.NewReader(data), int64(len(data)), name)
}

func samples() map[string][]byte {
	m := image.NewNRGBA(image.Rect(0, 0, 9, 7))
	_, _ = rand.NewChaCha8([32]byte{}).Read(m.Pix)
	var asPNG, asJPEG, asTIFF, asBMP, asGIF bytes.Buffer
	_ = gif.Encode(&asGIF, m, nil)
	_, _, _, _ = png.Encode(&asPNG, m), jpeg.Encode(&asJPEG, m, nil), tiff.Encode(&asTIFF, m, nil), bmp.Encode(&asBMP, m)
	const tga = "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\x02\x00\x18\x00"
	// The comment holds an end marker, as a thumbnail does.
	commented := append([]byte("\xff\xd8\xff\xfe\x00\x04\xff\xd9"), asJPEG.Bytes()[2:]...)
	return map[string][]byte{
		"a.PNG": asPNG.Bytes(), "a.jpg": commented, "a.tif": asTIFF.Bytes(), "a.bmp": asBMP.Bytes(),
		"jpeg.gif":   commented[:8],
		"a.gif":      asGIF.Bytes(),
		"a.mp4":      []byte("\x00\x00\x00\x0cftypisom\x00\x00\x00\x0amdatxx\x00\x00\x00\x0amoovxx"),
		"plain.tga":  []byte("\x00\x00\x02" + tga + "bgrbgrbgrbgr"),
		"packed.tga": []byte("\x00\x00\x0a" + tga + "\x81bgr\x01bgrbgr"),
		"a.pli":      []byte("PLIM\x47\x00\x01\x00x\x00\x00\x00\x00\x01\x00\x02\x01\x0e\x56\x03\x07\x00a\x50\x02xx"),
	}
}

func TestEveryCutThatLosesPixelsIsFound(t *testing.T) {
	for name, data := range samples() {
		if err := check(data, name); err != nil {
			t.Errorf("%s, whole: %v", name, err)
		}
		for length := range data {
			if name == "a.tif" {
				if _, err := tiff.Decode(bytes.NewReader(data[:length])); err == nil || length > len(data)-40 {
					continue // Only values that do not matter lie past the directory.
				}
			}
			if err := check(data[:length], name); fault.CodeOf(err) != fault.FileDamaged {
				t.Errorf("%s, cut to %d of %d: %v", name, length, len(data), err)
			}
		}
	}
}

func TestOtherDamageIsNamed(t *testing.T) {
	flipped := samples()["a.PNG"]
	flipped[60] ^= 1
	five := ifd.New(binary.LittleEndian)
	five.SetInts(ifd.StripOffsets, ifd.Long, 8)
	five.SetInts(ifd.SamplesPerPixel, ifd.Short, 5)
	for want, err := range map[string]error{
		"checksum": check(flipped, "a.png"), "not a PNG": check(samples()["a.jpg"], "a.png"), "5 channels": check(five.Marshal(), "a.tif"),
		"Git LFS": check([]byte("version https://git-lfs.github.com/spec/v1"), "a.wav"), "playlist": check([]byte("#EXTM3U\n"), "a.webm"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestInflatingAgreesWithDecoding(t *testing.T) {
	data := samples()["a.PNG"]
	for height, want := range map[byte]bool{7: true, 8: false} {
		data[23] = height
		binary.BigEndian.PutUint32(data[29:], crc32.ChecksumIEEE(data[12:29]))
		_, decoding := png.Decode(bytes.NewReader(data))
		if err := intact.InflatePNG(bytes.NewReader(data), int64(len(data))); (err == nil) != want || (decoding == nil) != want {
			t.Errorf("with a height of %d: %v, and decoding %v", height, err, decoding)
		}
	}
}

func TestTheCorpusIsWholeAndItsPartsAreNot(t *testing.T) {
	root := testenv.Corpus(t, "opentoonz")
	for name, drawings := range map[string]string{
		"dwanko/A_painted.tlv": "1-6", "dwanko/A_colormodel.tlv": "1-6", "other_materials/shadow.pli": "1-6", "other_materials/raylit_source.pli": "1",
		"BG/01_sky.tif": "", "dwanko/tga/A_0001.tga": "", "dwanko/tga/A_colormodel.png": "",
	} {
		data, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			t.Fatal(err)
		}
		if whole, part := check(data, name), check(data[:len(data)/5], name); whole != nil || part == nil {
			t.Errorf("%s: whole %v, a part %v", name, whole, part)
		}
		if found, _ := intact.Drawings(bytes.NewReader(data), int64(len(data)), name); level.Ranges(found) != drawings {
			t.Errorf("%s has the drawings %v", name, found)
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, data := range samples() {
		f.Add(data)
	}
	f.Add([]byte("TLV13B1a" + strings.Repeat("\x01\x00\x00\x00", 12)))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, name := range []string{"a.png", "a.jpg", "a.tif", "a.tga", "a.bmp", "a.psd", "a.tlv", "a.pli", "a.mp4"} {
			intact.Misread(bytes.NewReader(data), int64(len(data)), name)
			if err := check(data, name); fault.CodeOf(err) == fault.Internal {
				t.Errorf("%s: %v", name, err)
			}
		}
	})
}

func TestWholeFilesThatOpenToonzMisreads(t *testing.T) {
	changed := func(name string, at int, to byte) []byte {
		data := samples()[name]
		data[at] = to
		return data
	}
	indexed := ifd.New(binary.LittleEndian)
	indexed.SetInts(ifd.Photometric, ifd.Short, 3)
	const frameHeaderToChannels = 9
	channels := bytes.Index(samples()["a.jpg"], []byte("\xff\xc0")) + frameHeaderToChannels
	for _, c := range []struct {
		name, want string
		data       []byte
	}{
		{"a.png", "interlaced", changed("a.PNG", 28, 1)}, {"a.png", "fewer than 8 bits", changed("a.PNG", 24, 4)},
		{"a.jpg", "CMYK", changed("a.jpg", channels, 4)}, {"a.bmp", "version 4 or 5", changed("a.bmp", 14, 124)},
		{"a.tif", "indexed", indexed.Marshal()}, {"a.jfif", ".jfif", samples()["a.jpg"]},
	} {
		if got := intact.Misread(bytes.NewReader(c.data), int64(len(c.data)), c.name); !strings.Contains(got, c.want) {
			t.Errorf("want %q, got %q", c.want, got)
		}
	}
	for name, data := range samples() {
		if got := intact.Misread(bytes.NewReader(data), int64(len(data)), name); got != "" {
			t.Errorf("%s is %s", name, got)
		}
	}
}
