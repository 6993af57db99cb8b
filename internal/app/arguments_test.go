package app_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
)

// sampleCalls have every small language that an argument can be in: colours, ratios, positions, patterns, shards and references.
var sampleCalls = [][2]string{
	{"paint", `{"kind":"gradient","colors":["#1a2b3c80","teal","#fff"],"start":[0,0],"end":[9,9]}`},
	{"document_crop", `{"aspect":"16:9"}`},
	{"layer_update", `{"position":"0","opacity":40,"blend":"multiply"}`},
	{"layer_transform", `{"move":[1,2],"scale":50,"rotate":10}`},
	{"select", `{"shape":"polygon","points":[[0,0],[9,1],[4,8]],"feather":2}`},
	{"adjust", `{"kind":"curves","points":[[0,0],[64,54],[255,255]]}`},
	{"text", `{"text":"Hi","font":"Go Bold","size":9}`},
	{"files_list", `{"pattern":"*.{png,t[i]f}"}`},
	{"workflow_run", `{"workflow":"web-export","files":["*.png"],"shard":"1/1"}`},
	{"batch", `{"steps":[{"tool":"layer_add"},{"tool":"layer_update","args":{"layer":"{{steps.0.result.layer}}","name":"a {{steps.0.result.layer}}"}}]}`},
}

func FuzzArguments(f *testing.F) {
	for i, call := range sampleCalls {
		f.Add(uint8(i), call[1])
	}
	f.Fuzz(func(t *testing.T, which uint8, args string) {
		if strings.Contains(args, "host") {
			return // It would start an app.
		}
		easel := apptest.New(t, func(s *config.Settings) {
			s.Limits.Megapixels, s.Limits.MemoryMB, s.Toolsets = 1, 64, []string{"core", "edit"}
		})
		easel.Call("document_create", `{"width":12,"height":10}`)
		easel.Call("document_export", `{"path":"a.png"}`)
		sample := sampleCalls[int(which)%len(sampleCalls)]
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		// A sample has to succeed, however slow the machine.
		if args != sample[1] {
			defer time.AfterFunc(5*time.Second, cancel).Stop()
		}
		_, err := easel.Execute(ctx, command.Request{Tool: sample[0], Arguments: []byte(args)})
		if err != nil && (args == sample[1] || fault.CodeOf(err) == fault.Internal || fault.From(err).Hint == "") {
			t.Fatalf("%s %s: %s", sample[0], args, command.JSON(fault.From(err)))
		}
	})
}
