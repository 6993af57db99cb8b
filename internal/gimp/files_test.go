package gimp_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/gimptest"
	"github.com/easel/easel/internal/gimp/launch"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/gimp/plugin"
	"github.com/easel/easel/internal/gimp/xcf"
	"github.com/easel/easel/internal/host"
)

// layered makes a document with one of everything, in five steps.
func layered(t testing.TB, easel *apptest.Easel, hostName string) document {
	easel.Put("back.png", pattern(t, 120, 90, false))
	easel.Put("top.png", pattern(t, 60, 40, true))
	d := start(t, easel, "document_open", `"path":"back.png","host":%q`, hostName)
	d.call("layer_add", `"kind":"file","path":"top.png"`)
	d.call("filter", `"kind":"gaussian_blur","radius":3`)
	d.call("select", `"shape":"ellipse","x":20,"y":20,"width":60,"height":50,"feather":3`)
	d.call("adjust", `"kind":"levels","gamma":2,"layer":"top"`)
	d.call("text", `"text":"Hello","color":"navy"`)
	return d
}

func withoutHandles(d document) string {
	return strings.ReplaceAll(string(command.JSON(d.info().Layers)), d.handle, "")
}

func TestSavedXCFOpensAsItWas(t *testing.T) {
	overBothChannels(t, func(t *testing.T, g *gimptest.GIMP) {
		easel := apptest.New(t, g.Configure)
		d := layered(t, easel, "gimp")
		defer d.call("document_close", `"discard":true`)
		look := d.picture()
		if got := d.info(); !got.Modified || got.Path != easel.Path("back.png") {
			t.Errorf("after an export the document is %+v", got.Summary)
		}
		d.refuse(fault.Unsupported, "document_save", `"path":"lossy.ora"`)
		d.refuse(fault.OutsideWorkspace, "document_save", `"path":"../out.xcf"`)
		saved := d.call("document_save", `"path":"mön \"1\".XCF"`)
		data, err := os.ReadFile(saved["path"].(string))
		if must(t, err); !bytes.HasPrefix(data, []byte("gimp xcf")) || saved["sha256"] != fmt.Sprintf("%x", sha256.Sum256(data)) {
			t.Errorf("the answer is %v", saved)
		}
		if got := d.info(); got.Modified || got.Path != saved["path"] {
			t.Errorf("after the save the document is %+v", got.Summary)
		}
		d.refuse(fault.FileExists, "document_save", `"path":%q`, saved["path"])
		d.call("document_save", `"overwrite":true`)

		easel.Put("misnamed.png", data)
		for _, path := range []any{saved["path"], "misnamed.png"} {
			again := start(t, easel, "document_open", `"path":%q`, path)
			if got := again.info(); got.Host != "gimp" || got.Modified || strings.HasPrefix(got.Path, easel.Settings.State) || withoutHandles(again) != withoutHandles(d) {
				t.Errorf("it opens as %s,\nwant %s", command.JSON(got), withoutHandles(d))
			}
			again.shows(look, 0, "opened again")
			again.call("document_close", "")
		}
	})
}

func TestBadFilesAreRefused(t *testing.T) {
	easel, u := together(t, gimptest.Plugin(t))
	whole := xcf.Carrier(150, false, nil)
	huge := slices.Clone(whole)
	copy(huge[len(xcf.Magic)+5:], "\x00\x07\x00\x00")
	for name, c := range map[string]struct {
		data []byte
		code fault.Code
	}{
		"short":   {whole[:12], fault.FileDamaged},
		"cut":     {whole[:40], fault.FileDamaged},
		"huge":    {huge, fault.LimitExceeded},
		"reading": {xcf.Carrier(150, false, []xcf.Filter{xcf.NewFilter("Overlay", "gegl:layer")}), fault.Unsupported},
	} {
		easel.Put(name+".xcf", c.data)
		easel.Refuse(c.code, "document_open", fmt.Sprintf(`{"path":"%s.xcf"}`, name))
	}
	if images := u.call("gimp-get-images").IDs(); len(images) != 0 {
		t.Errorf("GIMP is left with %v", images)
	}
}

func TestMetadataSurvivesGIMP(t *testing.T) {
	easel := apptest.New(t, gimptest.Plugin(t).Configure)
	putPhoto(t, easel)
	pair := openTwins(t, easel, "photo.jpg")
	defer pair.close()
	report := func(d document) string {
		got := d.call("document_export", `"width":100`)
		return fmt.Sprint(got["format"], got["kept"], got["dropped"])
	}
	if got, want := report(pair[1]), report(pair[0]); got != want {
		t.Errorf("the export is %s, want %s", got, want)
	}
}

func headlessGIMPs(t testing.TB, easel *apptest.Easel) (all []pdb.Channel) {
	launcher := launch.New(easel.Settings.State, easel.Settings.GIMP)
	t.Cleanup(launcher.Close)
	for _, endpoint := range plugin.Endpoints(launch.PrivateProfile(easel.Settings.State)) {
		channel, err := launcher.Find(t.Context(), endpoint.Run)
		if must(t, err); channel != nil {
			all = append(all, channel)
		}
	}
	return all
}

func TestAHeadlessDocumentOutlivesItsProcess(t *testing.T) {
	first := apptest.New(t, gimptest.Headless(t))
	d := layered(t, first, "gimp")
	second := first.Another()
	d.in(second).call("history", `"action":"checkpoint","name":"full"`)
	if count := len(headlessGIMPs(t, first)); count != 1 {
		t.Errorf("%d GIMPs are running for one document", count)
	}
	look, stack := d.picture(), withoutHandles(d)
	first.Close()

	d = d.in(second)
	second.Call("status", "{}")
	summary := summaryOf(t, second, func(s host.Summary) bool { return s.ID == d.handle })
	if all := headlessGIMPs(t, second); len(all) != 0 {
		t.Fatalf("%d GIMPs are running", len(all))
	}
	kept, err := os.ReadFile(summary.Recovery)
	must(t, err)
	second.Put("recovered.xcf", kept)
	start(t, second, "document_open", `"path":"recovered.xcf"`).shows(look, 0, "in the recovery file")
	if d.shows(look, 0, "in another process"); withoutHandles(d) != stack {
		t.Errorf("the layers are %s, want %s", withoutHandles(d), stack)
	}
	d.call("history", `"action":"undo","steps":5`)
	if got := d.info(); got.Modified || len(got.Layers) != 1 {
		t.Errorf("after undoing everything it is %s", command.JSON(got))
	}
	d.call("history", `"action":"restore","name":"full"`)
	d.shows(look, 0, "restored from disk")

	elsewhere := second.Another(func(s *config.Settings) { s.Workspaces = []string{t.TempDir()} })
	d.in(elsewhere).refuse(fault.DocumentNotFound, "document_info", "")
	d.call("document_close", `"discard":true`)
	if _, err := os.Stat(filepath.Dir(summary.Recovery)); err == nil {
		t.Error("closing left the recovery file")
	}
}

func TestHandlesDieWithTheUsersGIMP(t *testing.T) {
	g := gimptest.Plugin(t)
	easel := apptest.New(t, g.Configure)
	d := start(t, easel, "document_create", `"width":9,"height":9,"host":"gimp"`)
	g.Kill()
	d = d.in(easel.Another(gimptest.Plugin(t).Configure))
	other := start(t, d.easel, "document_create", `"width":9,"height":9,"host":"gimp"`)
	if d.refuse(fault.DocumentNotFound, "document_info", ""); other.info().Host != "gimp" {
		t.Error("the second document is not in the second GIMP")
	}
	other.call("document_close", "")
}

func TestWithoutGIMPTheCanvasStillWorks(t *testing.T) {
	easel := apptest.New(t, func(s *config.Settings) { s.GIMP.Program = filepath.Join(t.TempDir(), "absent") })
	easel.Refuse(fault.ProgramNotFound, "document_create", `{"width":9,"height":9,"host":"gimp"}`)
	easel.Call("document_create", `{"width":9,"height":9}`)
	easel.Another().Call("layer_add", "{}")
	for _, status := range decode[[]host.Status](t, easel.Call("status", "{}").JSON["hosts"])[1:] {
		if status.Available || status.Hint == "" {
			t.Errorf("the status is %+v", status)
		}
	}
}

func TestASilentGIMPFailsNoListing(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	easel := apptest.New(t, func(s *config.Settings) { s.GIMP.ScriptFu = listener.Addr().String() })
	easel.Call("document_create", `{"width":9,"height":9}`)
	if list := easel.Call("document_list", "{}").JSON; len(list["documents"].([]any)) != 1 || list["notes"] == nil {
		t.Errorf("the list is %v", list)
	}
	easel.Another().Call("layer_add", "{}")
}

func TestAnEditThatADeadProcessLeftHalfDoneIsTakenBack(t *testing.T) {
	easel := apptest.New(t, gimptest.Headless(t))
	d := layered(t, easel, "gimp_headless")
	defer d.call("document_close", `"discard":true`)
	look, stack := d.picture(), withoutHandles(d)
	release := d.hold()
	dead := user{t, headlessGIMPs(t, easel)[0]}
	id := dead.call("gimp-get-images").IDs()[0]
	dead.call("gimp-image-attach-parasite", id, pdb.Parasite{Name: "easel-state", Data: "torn"})
	dead.dot(dead.layer(id, "Background"), 1, 1)
	dead.call("gimp-image-remove-layer", id, dead.layer(id, "Hello"))
	release()
	if d.shows(look, 0, "afterwards"); withoutHandles(d) != stack {
		t.Errorf("the layers are %s, want %s", withoutHandles(d), stack)
	}
}

func TestGIMPOpensAPSDOnlyWhenAsked(t *testing.T) {
	easel := apptest.New(t, gimptest.Plugin(t).Configure)
	easel.Put("back.png", pattern(t, 60, 40, false))
	canvas := start(t, easel, "document_open", `"path":"back.png"`)
	canvas.call("layer_add", `"name":"Wash","color":"#f008"`)
	canvas.call("document_save", `"path":"made.psd"`)
	if got := start(t, easel, "document_open", `"path":"made.psd"`).info().Host; got != "canvas" {
		t.Errorf("it opens in %s", got)
	}
	d := start(t, easel, "document_open", `"path":"made.psd","host":"gimp"`)
	defer d.call("document_close", "")
	if got := d.info(); !slices.Equal(d.names(), canvas.names()) || got.Path != easel.Path("made.psd") {
		t.Errorf("it opens as %s", command.JSON(got))
	}
}
