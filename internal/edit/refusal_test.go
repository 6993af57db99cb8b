package edit_test

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/testenv"
)

func TestBadFilesAreRefused(t *testing.T) {
	s := blank(t)
	good := s.putPNG("good.png", noise(20, 20))
	s.Put("cut.png", good[:len(good)/2])
	s.Put("words.png", []byte("These are words, not pixels."))
	huge := slices.Clone(good)
	binary.BigEndian.PutUint64(huge[16:], 60_000<<32|60_000)
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	s.Put("huge.png", huge)
	for path, code := range map[string]fault.Code{
		"cut.png": fault.FileDamaged, "words.png": fault.NotAnImage, "huge.png": fault.LimitExceeded, "absent.png": fault.FileNotFound,
	} {
		s.refuse(code, "document_open", fmt.Sprintf(`{"path":%q}`, path))
		s.refuse(code, "layer_add", fmt.Sprintf(`{"kind":"file","path":%q}`, path))
	}
}

func TestPathsStayInTheWorkspace(t *testing.T) {
	s, outside := blank(t), t.TempDir()
	if err := os.WriteFile(filepath.Join(outside, "in.png"), s.putPNG("good.png", noise(2, 2)), 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.Symlink(t, outside, s.Path("link"))
	for _, folder := range []string{outside, "../" + filepath.Base(outside), "link"} {
		s.refuse(fault.OutsideWorkspace, "document_open", fmt.Sprintf(`{"path":%q}`, folder+"/in.png"))
		s.refuse(fault.OutsideWorkspace, "layer_add", fmt.Sprintf(`{"kind":"file","path":%q}`, folder+"/in.png"))
		s.refuse(fault.OutsideWorkspace, "document_export", fmt.Sprintf(`{"path":%q}`, folder+"/out.png"))
	}
	if entries, err := os.ReadDir(outside); err != nil || len(entries) != 1 {
		t.Errorf("the folder outside holds %v (%v)", entries, err)
	}
}

func TestBadArgumentsAreRefused(t *testing.T) {
	s := blank(t)
	s.do("adjust", `{"kind":"desaturate"}`)
	s.do("layer_add", `{"kind":"group"}`)
	s.do("layer_add", `{"color":"red"}`)
	for code, calls := range map[fault.Code][][2]string{
		fault.OutOfRange: {
			{"layer_update", `{"opacity":101}`},
			{"document_create", `{"width":0,"height":5}`},
			{"document_create", `{"width":5,"height":5,"depth":12}`},
			{"document_crop", `{"x":100}`},
			{"document_crop", `{"y":70,"aspect":"1:1"}`},
			{"select", `{"shape":"ellipse","x":-20,"width":20}`},
			{"preview", `{"region":[100,0,5,5]}`},
			{"filter", `{"kind":"gaussian_blur","radius":0}`},
			{"adjust", `{"kind":"curves","points":[[0,0],[256,255]]}`},
			{"document_export", `{"depth":12}`},
		},
		fault.InvalidArgument: {
			{"document_create", `{"width":5,"height":5,"mode":"gray","background":"red"}`},
			{"document_resize", `{}`},
			{"document_rotate", `{}`},
			{"document_crop", `{}`},
			{"document_crop", `{"aspect":"wide"}`},
			{"document_crop", `{"aspect":"1:1","width":5,"height":5}`},
			{"layer_update", `{}`},
			{"layer_update", `{"blend":"pass_through"}`},
			{"layer_update", `{"extend":true,"opacity":5}`},
			{"layer_update", `{"layers":["Layer","Group"],"name":"both"}`},
			{"layer_add", `{"kind":"group","color":"red"}`},
			{"layer_transform", `{}`},
			{"layer_transform", `{"fit":true,"x":5}`},
			{"layer_transform", `{"scale":2,"width":5}`},
			{"layer_transform", `{"align":"top","x":5}`},
			{"layer_transform", `{"margin":5}`},
			{"layer_transform", `{"align":"center","margin":5}`},
			{"adjust", `{"kind":"levels"}`},
			{"adjust", `{"kind":"levels","input_black":200,"input_white":100}`},
			{"adjust", `{"kind":"levels","hue":5}`},
			{"adjust", `{"kind":"levels","gamma":2,"layer":"Desaturate"}`},
			{"filter", `{"kind":"gaussian_blur","radius":1,"layer":"Group"}`},
			{"text", `{"size":20}`},
			{"text", `{"text":" "}`},
			{"text", `{"text":"a","layer":"Layer"}`},
			{"preview", `{"selection":true,"layer":"Layer"}`},
			{"preview", `{"selection":true,"background":"red"}`},
			{"document_export", `{"fit":true}`},
			{"document_export", `{"path":"a.png","quality":50}`},
			{"document_export", `{"path":"a.png","format":"jpeg"}`},
			{"document_export", `{"path":"a.jpg","lossless":true}`},
			{"batch", `{"steps":[{"tool":"history","args":{"action":"undo"}}]}`},
		},
		fault.InvalidState: {
			{"mask", `{"action":"create","from":"selection"}`},
			{"mask", `{"action":"enable"}`},
			{"preview", `{"mask":true}`},
			{"layer_update", `{"selected":false}`},
			{"history", `{"action":"redo"}`},
		},
		fault.LimitExceeded: {
			{"document_create", `{"width":65536,"height":1}`},
			{"document_create", `{"width":30000,"height":30000}`},
			{"document_resize", `{"width":2000000000}`},
			{"document_crop", `{"width":70000}`},
			{"layer_transform", `{"width":70000}`},
			{"document_export", `{"width":70000}`},
			{"document_export", `{"path":"a.webp","width":17000,"height":1}`},
		},
		fault.Unsupported: {
			{"document_create", `{"width":5,"height":5,"host":"easel"}`},
			{"document_export", `{"path":"a.jpg","depth":16}`},
		},
		fault.FontNotFound:   {{"text", `{"text":"a","font":"No Such Family"}`}},
		fault.UnsavedChanges: {{"document_close", `{}`}},
	} {
		for _, call := range calls {
			s.refuse(code, call[0], call[1])
		}
	}
}

func TestLimitsOnTheTree(t *testing.T) {
	s := blank(t, func(s *config.Settings) { s.Limits.Layers, s.Limits.Nesting = 5, 2 })
	s.do("layer_add", `{"kind":"group","name":"outer"}`)
	s.do("layer_add", `{"kind":"group","name":"inner","parent":"outer"}`)
	s.do("layer_add", `{"parent":"inner"}`)
	s.refuse(fault.LimitExceeded, "layer_add", `{"kind":"group","parent":"inner"}`)
	s.refuse(fault.LimitExceeded, "layer_add", `{"kind":"group","layers":["outer"]}`)
	s.refuse(fault.LimitExceeded, "layer_duplicate", `{"layer":"inner"}`)
	s.do("layer_add", `{}`)
	s.refuse(fault.LimitExceeded, "layer_add", `{}`)

	// A document made under higher limits can still be worked on, but cannot grow.
	stricter := studio{s.Another(func(s *config.Settings) { s.Limits.Layers, s.Limits.Nesting = 2, 1 }), t}
	stricter.do("layer_delete", `{}`)
	stricter.refuse(fault.LimitExceeded, "layer_add", `{}`)
}

func TestLimitOnMemory(t *testing.T) {
	s := newStudio(t, func(s *config.Settings) { s.Limits.MemoryMB = 2 })
	s.putPNG("large.png", noise(1000, 1000))
	s.putPNG("small.png", noise(300, 300))
	s.refuse(fault.LimitExceeded, "document_open", `{"path":"large.png"}`)
	s.do("document_open", `{"path":"small.png"}`)
	s.refuse(fault.LimitExceeded, "layer_add", `{"kind":"file","path":"large.png"}`)
	s.refuse(fault.LimitExceeded, "document_resize", `{"width":1000}`)
	s.refuse(fault.LimitExceeded, "document_export", `{"width":1000}`)

	// Copies share their pixels until they are resampled, each one of which fits alone.
	var copies []string
	for x := range 9 {
		copies = append(copies, string(s.do("layer_duplicate", `{}`).ID))
		s.do("layer_transform", `{"x":%d}`, x+1)
	}
	s.refuse(fault.LimitExceeded, "document_resize", `{"width":310}`)
	s.refuse(fault.LimitExceeded, "layer_transform", fmt.Sprintf(`{"layers":%s,"width":320}`, asJSON(t, copies)))
	equal(t, "the width of a resize that fits", s.do("document_resize", `{"width":100}`).Width, 100)
}

func TestOverwriteLevels(t *testing.T) {
	s := blank(t)
	s.putPNG("theirs.png", noise(2, 2))
	s.do("document_export", `{"path":"ours.png"}`)
	s.refuse(fault.FileExists, "document_export", `{"path":"ours.png"}`)
	s.refuse(fault.FileExists, "document_export", `{"path":"theirs.png"}`)
	s.refuse(fault.PermissionDenied, "document_export", `{"path":"theirs.png","overwrite":true}`)
	equal(t, "Easel's own file, replaced", s.exported(`{"path":"ours.png","overwrite":true,"width":10}`).Bounds().Dx(), 10)
	s.putPNG("ours.png", noise(3, 3))
	s.refuse(fault.PermissionDenied, "document_export", `{"path":"ours.png","overwrite":true}`)

	trusted := studio{s.Another(func(s *config.Settings) { s.Allow = append(slices.Clone(s.Allow), config.Destructive) }), t}
	equal(t, "the user's file, replaced", trusted.exported(`{"path":"theirs.png","overwrite":true}`).Bounds().Dx(), 100)

	s.do("layer_add", `{}`)
	reader := studio{s.Another(func(s *config.Settings) { s.Allow = []config.Level{config.Read} }), t}
	reader.refuse(fault.PermissionDenied, "document_export", `{}`)
	reader.refuse(fault.PermissionDenied, "layer_add", `{}`)
	reader.refuse(fault.PermissionDenied, "history", `{"action":"undo"}`)
	reader.refuse(fault.PermissionDenied, "document_close", `{"discard":true}`)
}
