package edit_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"slices"
	"testing"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/pixel/icc"
)

// The tests use linear profiles, whose conversions are known without a colour engine: the sample 55 is sRGB's 128.
var linearGray, sRGBGray = color.NRGBA{55, 55, 55, 255}, color.NRGBA{128, 128, 128, 255}

func linearProfile(t *testing.T, gray bool) []byte {
	profile, err := icc.FromPrimaries(icc.SRGBPrimaries(), 1)
	if err != nil {
		t.Fatal(err)
	}
	if !gray {
		return profile.Bytes()
	}
	return bytes.Replace(bytes.Replace(profile.Bytes(), []byte("RGB XYZ "), []byte("GRAYXYZ "), 1), []byte("rTRC"), []byte("kTRC"), 1)
}

// putTagged adds a profile to a PNG, after its header.
func (s studio) putTagged(name string, m image.Image, profile []byte) {
	chunk := bytes.NewBufferString("iCCPlinear\x00\x00")
	w := zlib.NewWriter(chunk)
	if _, err := w.Write(profile); err != nil || w.Close() != nil {
		s.t.Fatal("cannot compress the profile")
	}
	const header = 33
	plain, be := s.putPNG(name, m), binary.BigEndian
	s.Put(name, slices.Concat(plain[:header], be.AppendUint32(nil, uint32(chunk.Len()-4)), chunk.Bytes(), be.AppendUint32(nil, crc32.ChecksumIEEE(chunk.Bytes())), plain[header:]))
}

func (s studio) exportedProfile(args string) []byte {
	s.t.Helper()
	data := s.read(s.do("document_export", "%s", args).Path)
	picture, err := codec.Decode(s.t.Context(), bytes.NewReader(data), int64(len(data)), func(codec.Header) error { return nil })
	if err != nil {
		s.t.Fatal(err)
	}
	return picture.Profile
}

func TestProfilesAreKeptAndPreviewsConverted(t *testing.T) {
	gray := image.NewGray(rect(0, 0, 40, 40))
	gray.Pix = bytes.Repeat([]byte{linearGray.R}, len(gray.Pix))
	for mode, m := range map[string]image.Image{"rgb": filled(40, 40, linearGray), "gray": gray} {
		t.Run(mode, func(t *testing.T) {
			s, profile := newStudio(t), linearProfile(t, mode == "gray")
			s.putTagged("linear.png", m, profile)
			s.putPNG("plain.png", filled(4, 4, sRGBGray))
			if r := s.do("document_open", `{"path":"linear.png"}`); r.Mode != mode || r.Profile == "" {
				t.Errorf("the mode is %s, and the profile %q", r.Mode, r.Profile)
			}
			hasColor(t, "the preview", s.previewed(`{}`), 0, 0, sRGBGray)
			hasColor(t, "the export", s.exported(`{}`), 0, 0, linearGray)
			equal(t, "the export's profile", s.exportedProfile(`{"metadata":"none"}`), profile)
			hasColor(t, "the sRGB export", s.exported(`{"srgb":true}`), 0, 0, sRGBGray)
			equal(t, "the sRGB export's profile", s.exportedProfile(`{"srgb":true}`), nil)

			s.do("layer_add", `{"color":"#808080"}`)
			hasColor(t, "a colour", s.exported(`{}`), 0, 0, linearGray)
			s.do("layer_add", `{"kind":"file","path":"plain.png","x":0,"y":0}`)
			hasColor(t, "an untagged file", s.exported(`{}`), 0, 0, linearGray)
			s.do("text", `{"text":"I","size":400,"x":-60,"y":-200,"color":"#808080"}`)
			hasColor(t, "text", s.exported(`{"layer":"I"}`), 20, 20, linearGray)
			equal(t, "the mode after adding greys", s.do("document_info", `{}`).Mode, mode)

			promoted := s.do("layer_add", `{"kind":"pixel","color":"#ff8000"}`)
			equal(t, "a note of promotion", promoted.noted("now RGB"), mode == "gray")
			hasColor(t, "orange", s.exported(`{}`), 0, 0, color.NRGBA{255, 55, 0, 255})
			hasColor(t, "the old grey", s.previewed(`{"layer":"Background"}`), 0, 0, sRGBGray)
			equal(t, "the space of the export's profile", string(s.exportedProfile(`{}`)[16:19]), "RGB")
			s.do("history", `{"action":"undo"}`)
			equal(t, "the profile after an undo", s.exportedProfile(`{}`), profile)

			s.do("document_create", `{"width":40,"height":40,"mode":%q,"name":"plain"}`, mode)
			s.do("layer_add", `{"document":"plain","kind":"file","path":"linear.png"}`)
			hasColor(t, "a tagged file in an untagged document", s.exported(`{"document":"plain"}`), 0, 0, sRGBGray)
		})
	}
}

func TestAnAdjustmentThatAddsColorPromotesGray(t *testing.T) {
	s := newStudio(t)
	s.do("document_create", `{"width":4,"height":4,"mode":"gray","background":"#808080"}`)
	equal(t, "a note", s.do("adjust", `{"kind":"curves","channel":"red","points":[[0,255],[255,255]]}`).noted("now RGB"), true)
	hasColor(t, "the picture", s.exported(`{}`), 0, 0, color.NRGBA{255, 128, 128, 255})
	s.do("adjust", `{"kind":"curves","layer":"Curves","channel":"blue","points":[[0,0],[255,0]]}`)
	hasColor(t, "the picture with two curves", s.exported(`{}`), 0, 0, color.NRGBA{255, 128, 0, 255})
}
