//go:build linux

package test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// unanswered stands for the code of a call that a kill cut off.
const unanswered = "unanswered"

type reply struct {
	answer
	Changed  bool
	text     string
	pictures []byte
}

// soaker is one client. It has a document that it models, and one to which it does anything.
type soaker struct {
	*soak
	improviser
	session *mcp.ClientSession
	host    string

	modelled, scratch string
	history           timeline
	// cutOff is what the modelled document is if the edit that got no answer was made.
	cutOff *timeline
	// edits counts those that were made to it.
	edits int
	// exported is the last export of it that was acknowledged, unless a later one was cut off.
	exported reply
}

// send makes one request, and checks what must hold of any answer.
func (c *soaker) send(tool string, args object) (r reply) {
	ctx, cancel := context.WithTimeout(c.alive, 3*patience)
	defer cancel()
	result, err := c.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		if r.Code = unanswered; !c.killed.Load() {
			c.fault("no answer", tool, args, err)
			// This ends the round, and has a server that hangs say where.
			if !c.killed.Swap(true) {
				_ = c.server.Process.Signal(syscall.SIGQUIT)
			}
		}
		return r
	}
	r.text = result.Content[0].(*mcp.TextContent).Text
	if !json.Valid([]byte(r.text)) {
		c.fault("not JSON", tool, args, r.text)
	}
	_ = json.Unmarshal([]byte(r.text), &r) // Some tools give these names to values of other types.
	for _, picture := range result.Content[1:] {
		r.pictures = append(r.pictures, picture.(*mcp.ImageContent).Data...)
	}
	if result.IsError && (r.Code == "" || r.Message == "" || r.Hint == "") {
		c.fault("an incomplete error", tool, args, r.text)
	}
	return r
}

// call follows a job to its end.
func (c *soaker) call(tool string, args object) reply {
	r := c.send(tool, args)
	for job := r.Job; job != "" && tool != "job_status" && tool != "job_cancel"; {
		if r = c.send("job_status", object{"job": job, "wait": 30}); r.State != "running" {
			var ended struct{ Result, Error json.RawMessage }
			if json.Unmarshal([]byte(r.text), &ended) == nil && r.Code == "" {
				r = reply{text: string(ended.Result) + string(ended.Error), pictures: r.pictures}
				_ = json.Unmarshal([]byte(r.text), &r) // Likewise.
			}
			c.count("jobs")
			break
		}
	}
	c.count("calls, checks included")
	c.count("code " + cmp.Or(r.Code, "none"))
	if r.Code == "HOST_LOST" && (!c.excused(r) || !strings.Contains(r.Message, "the connection to GIMP was lost")) {
		c.fault("a loss", tool, args, r.text)
	}
	if slices.Contains([]string{"INTERNAL", "JOURNAL_DAMAGED", "OUTCOME_UNKNOWN"}, r.Code) || r.Code == "IO_ERROR" && !c.excused(r) {
		c.fault(r.Code, tool, args, r.text)
	}
	if r.Code == "" && r.SHA256 != "" {
		c.wantAsReported(tool, r)
	}
	return r
}

func (c *soaker) wantAsReported(when string, r reply) {
	if data, err := os.ReadFile(r.Path); fmt.Sprintf("%x", sha256.Sum256(data)) != r.SHA256 {
		c.fault("a file that is not as reported", when, nil, r.text, err)
	}
}

// excused is whether a mishap explains a failure.
func (c *soaker) excused(r reply) bool {
	return r.Code == unanswered || r.Code == "CANCELLED" || c.full.Load() && r.Code == "IO_ERROR" ||
		c.gimpKilled.Load() && (r.Code == "HOST_LOST" || r.Code == "PROGRAM_FAILED")
}

// must makes a call that only a mishap may stop.
func (c *soaker) must(tool string, args object) (r reply, ok bool) {
	if r = c.call(tool, args); r.Code != "" && !c.excused(r) {
		c.fault("a valid call refused", tool, args, r.text)
	}
	return r, r.Code == ""
}

// turn makes one random call, and any that it takes to check it.
func (c *soaker) turn() {
	switch choice := c.IntN(20); {
	case c.modelled == "" || c.edits >= 150:
		first := stack{image.Pt(24, 16), []sheet{{"Background", image.Rect(0, 0, 24, 16), [3]int{255, 255, 255}, 100, false}}}
		r, _ := c.must("document_create", object{"width": 24, "height": 16, "host": c.host})
		c.modelled, c.history, c.edits = r.Document, timeline{states: []stack{first}}, 0
	case c.scratch == "" || c.oneIn(150):
		path := oneOf(c.Rand, "in/photo.png", "in/logo.png")
		if c.oneIn(10) {
			path = "in/tiles.png"
		}
		r, _ := c.must("document_open", object{"path": path, "host": c.host})
		c.scratch, c.seen = r.Document, map[string][]string{}
	case choice < 4, c.host != "canvas" && c.oneIn(3):
		c.editModelled()
	case choice < 7:
		c.makeInvalidCall()
	case choice < 8:
		tool, args := c.plausible(c.shared)
		c.call(tool.Name, args)
	default:
		c.improvise()
	}
}

func (c *soaker) editModelled() {
	tool, args, after := c.history.next(c.Rand)
	if c.oneIn(8) {
		steps := []object{{"tool": tool, "args": args}, {"tool": "document_export", "args": object{"path": c.folder + "/never.png"}},
			{"tool": "layer_delete", "args": object{"layer": "Absent"}}}
		if r := c.call("batch", object{"document": c.modelled, "steps": steps}); r.Code == "" {
			c.fault("a bad batch accepted", tool, args, r.text)
		}
		return
	}
	args["document"] = c.modelled
	if r, ok := c.must(tool, args); ok {
		c.history, c.edits = after, c.edits+1
		c.count("modelled edits on " + c.host)
	} else if r.Code == unanswered {
		c.cutOff = &after
		return
	}
	if c.oneIn(6) {
		c.compareWithModel()
	}
}

func (c *soaker) makeInvalidCall() {
	tool, args := c.plausible(c.modelled)
	c.spoil(tool.InputSchema, args)
	if r := c.call(tool.Name, args); r.Code == "" {
		c.fault("an invalid call accepted", tool.Name, args, r.text)
	}
	c.count("calls that break their schema")
}

// improvise checks, now and then, that a failure or a look changes nothing, and that one undo takes an edit back.
func (c *soaker) improvise() {
	tool, args := c.plausible(c.scratch)
	before := ""
	if args["document"] != nil && c.oneIn(6) {
		before = c.fingerprint()
	}
	r := c.call(tool.Name, args)
	if r.Code == "" {
		c.count("success of " + tool.Name)
	}
	if r.Layer != "" && r.Document == c.scratch {
		c.seen["layer"] = append(c.seen["layer"], r.Layer)
	}
	if r.Code == "DOCUMENT_NOT_FOUND" {
		c.scratch = ""
	}
	if before == "" || r.Code == "" && slices.Contains([]string{"history", "batch", "document_close", "document_save"}, tool.Name) {
		return
	}
	if r.Changed {
		if _, ok := c.must("history", object{"action": "undo", "document": c.scratch}); !ok {
			return
		}
	}
	if after := c.fingerprint(); after != "" && after != before {
		c.fault("a change that should not be there", tool.Name, args, r.text, before, after)
	}
}

type layerTree struct {
	Clipped    bool
	Layers     []layerTree
	NextOffset int `json:"next_offset"`
}

func (t layerTree) lacksABase() bool {
	return len(t.Layers) > 0 && t.Layers[len(t.Layers)-1].Clipped || slices.ContainsFunc(t.Layers, layerTree.lacksABase)
}

// fingerprint describes the scratch document, or is empty if that cannot be done.
func (c *soaker) fingerprint() string {
	info, look := c.call("document_info", object{"document": c.scratch}), c.call("preview", object{"document": c.scratch, "max_size": 64})
	if info.Code != "" || look.Code != "" {
		return ""
	}
	if tree := new(layerTree); json.Unmarshal([]byte(info.text), tree) == nil && tree.NextOffset == 0 && tree.lacksABase() {
		c.fault("a clipped layer with no base", "document_info", nil, c.call("history", object{"document": c.scratch}).text, info.text)
	}
	return fmt.Sprintf("%s %x", info.text, sha256.Sum256(look.pictures))
}

func (c *soaker) compareWithModel() {
	info, described := c.must("document_info", object{"document": c.modelled})
	file, exported := c.must("document_export", object{"document": c.modelled, "path": c.folder + "/model.png", "overwrite": true})
	if exported || file.Code == unanswered {
		c.exported = file
	}
	if !described || !exported {
		return
	}
	var seen sight
	data, errRead := os.ReadFile(file.Path)
	picture, errDecode := png.Decode(bytes.NewReader(data))
	if err := cmp.Or(errRead, errDecode, json.Unmarshal([]byte(info.text), &seen)); err != nil {
		c.fault("an unreadable answer", "document_export", nil, err)
		return
	}
	seen.picture = copyOf(picture)
	c.count("comparisons with the model")
	switch {
	case c.history.now().explains(seen):
	case c.cutOff != nil && c.cutOff.now().explains(seen):
		c.history = *c.cutOff
		c.count("edits that were cut off, and stored whole")
	default:
		c.fault("a wrong document", "document_info", nil, info.text, c.history.now())
		c.modelled = ""
	}
	if c.cutOff != nil && c.cutOff.now().explains(seen) && c.history.place != c.cutOff.place {
		c.modelled = "" // Both explain it, so its place in the history is unknown.
	}
	c.cutOff = nil
}

// wantWholeHistory takes the modelled document back to its beginning.
func (c *soaker) wantWholeHistory() {
	if c.modelled == "" || c.history.place == 0 {
		return
	}
	if _, ok := c.must("history", object{"document": c.modelled, "action": "undo", "steps": c.history.place}); ok {
		c.history.place = 0
		c.compareWithModel()
	}
}
