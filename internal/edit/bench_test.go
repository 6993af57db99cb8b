package edit_test

import (
	"fmt"
	"testing"

	"github.com/easel/easel/internal/config"
)

// crowded returns a document of so many small layers and a background, and a list of their handles.
func crowded(t testing.TB, count int) (studio, string) {
	s := blank(t, func(s *config.Settings) { s.Limits.Layers = 2*count + 2 })
	s.putPNG("dot.png", filled(4, 4, red))
	first := s.do("layer_add", `{"kind":"file","path":"dot.png"}`)
	handles := []string{string(first.ID)}
	for len(handles) < count {
		copied := handles[:min(len(handles), count-len(handles))]
		s.do("layer_duplicate", `{"layers":%s}`, asJSON(t, copied))
		for range copied {
			handles = append(handles, fmt.Sprintf("%s.%d", first.Document, len(handles)+2))
		}
	}
	return s, asJSON(t, handles)
}

// BenchmarkManyLayers shows whether time grows faster than the number of layers.
func BenchmarkManyLayers(b *testing.B) {
	for _, count := range []int{1000, 8000} {
		s, all := crowded(b, count)
		for _, call := range []struct{ name, tool, args string }{
			{"info", "document_info", `{}`},
			{"preview", "preview", `{}`},
			{"update one", "layer_update", `{"layer":"dot","opacity":50}`},
			{"update all", "layer_update", `{"layers":` + all + `,"opacity":50,"selected":true,"extend":true}`},
			{"clip all", "layer_update", `{"layers":` + all + `,"clipped":true}`},
			{"reorder all", "layer_update", `{"layers":` + all + `,"position":"bottom"}`},
			{"group all", "layer_add", `{"kind":"group","layers":` + all + `}`},
			{"move all", "layer_transform", `{"layers":` + all + `,"move":[1,1]}`},
			{"duplicate all", "layer_duplicate", `{"layers":` + all + `}`},
			{"delete all", "layer_delete", `{"layers":` + all + `}`},
			{"merge all", "layer_merge", `{"layers":` + all + `}`},
		} {
			b.Run(fmt.Sprint(call.name, "/", count), func(b *testing.B) {
				for b.Loop() {
					if s.Call(call.tool, call.args).JSON["changed"] == true {
						b.StopTimer()
						s.Call("history", `{"action":"undo"}`)
						b.StartTimer()
					}
				}
			})
		}
	}
}
