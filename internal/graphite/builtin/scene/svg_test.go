package scene

import (
	"bufio"
	"io"
	"slices"
	"testing"

	"github.com/easel/easel/internal/fault"
)

func TestAnSVGStopsAtItsLimit(t *testing.T) {
	s := &svg{Writer: bufio.NewWriter(io.Discard), ctx: t.Context(), room: 1000}
	s.marks(slices.Repeat([]Mark{{Text: "a title"}}, 1000))
	if fault.CodeOf(s.err) != fault.LimitExceeded || s.room < -100 {
		t.Errorf("%v, with %d bytes of room", s.err, s.room)
	}
}
