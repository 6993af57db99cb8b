package codec

import (
	"image"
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

func BenchmarkEncodePreview(b *testing.B) {
	m := paint(b, image.Pt(1024, 683), rgb8, scene)
	for b.Loop() {
		fileOf(b, m, Options{Format: JPEG, Quality: 85})
	}
}
