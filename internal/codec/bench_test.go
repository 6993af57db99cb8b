package codec

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"testing"
)

var (
	photoSize    = image.Pt(6000, 4000)
	benchOptions = []struct {
		name string
		Options
	}{
		{"jpeg", Options{Format: JPEG}},
		{"png", Options{Format: PNG}},
		{"tiff", Options{Format: TIFF}},
		{"webp", Options{Format: WebP}},
		{"lossless-webp", Options{Format: WebP, Lossless: true}},
	}
)

func BenchmarkEncode24MP(b *testing.B) {
	m := paint(b, photoSize, rgb8, scene)
	for _, test := range benchOptions {
		b.Run(test.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Encode(b.Context(), io.Discard, m, test.Options); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkDecode24MP(b *testing.B) {
	m := paint(b, photoSize, rgb8, scene)
	for _, test := range benchOptions {
		b.Run(test.name, func(b *testing.B) {
			file := fileOf(b, m, test.Options)
			for b.Loop() {
				if _, err := tryDecode(b, file); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkDecodeCameraJPEG reads a file without restart markers, as most cameras write.
func BenchmarkDecodeCameraJPEG(b *testing.B) {
	var file bytes.Buffer
	m := decodeStandard(b, fileOf(b, paint(b, photoSize, rgb8, scene), Options{Format: JPEG}))
	if err := jpeg.Encode(&file, m, &jpeg.Options{Quality: 90}); err != nil {
		b.Fatal(err)
	}
	for _, longest := range []int{6000, 2048, 1024, 400} {
		b.Run(fmt.Sprint("for", longest), func(b *testing.B) {
			for b.Loop() {
				if _, err := DecodeFor(b.Context(), bytes.NewReader(file.Bytes()), int64(file.Len()), nil, longest); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkEncodePreview(b *testing.B) {
	m := paint(b, image.Pt(1024, 683), rgb8, scene)
	for b.Loop() {
		fileOf(b, m, Options{Format: JPEG, Quality: 85})
	}
}
