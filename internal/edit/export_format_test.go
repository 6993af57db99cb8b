package edit_test

import (
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
)

func TestTheUsualExportFormatFollowsContentAndTransparency(t *testing.T) {
	s := newStudio(t)
	s.putPNG("lossless.jpg", noise(8, 8))
	s.do("document_open", `{"path":"lossless.jpg"}`)
	equal(t, "the format of a PNG named .jpg", s.Call("document_export", `{}`).JSON["format"], "png")
	equal(t, "a squashed export says so", s.do("document_export", `{"path":"real.jpg","width":8,"height":2}`).noted("fit"), true)

	s.do("document_close", `{}`)
	s.do("document_open", `{"path":"real.jpg"}`)
	equal(t, "the format of a JPEG", s.Call("document_export", `{}`).JSON["format"], "jpeg")
	s.do("layer_update", `{"opacity":50}`)
	refusal := s.refuse(fault.InvalidArgument, "document_export", `{"quality":80}`)
	equal(t, "the refusal names transparency", strings.Contains(refusal.Message, "transparency"), true)
}
