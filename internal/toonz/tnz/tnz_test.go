package tnz

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pierrec/lz4/v4"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/testenv"
)

const sample = `<!-- a <note> -->
<tnz version="71.1" who='R & D\'s'>
  <cell>0 6 <level id='1'/>"-"0 <!-- "x --> 7</cell>
  < name >"a <b> \"c\" \\ 絵"</ name >
  <path>"+drawings\\x\\..\\it's.tlv"</path>
</tnz>
`

func parse(t testing.TB, text string) *Document {
	t.Helper()
	doc, err := Parse([]byte(text), 64)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func texts(e Element) (all []string) {
	for value := range e.Values() {
		all = append(all, value.Text())
	}
	return all
}

func TestSyntaxThatIsNotXML(t *testing.T) {
	root := parse(t, sample).Root()
	got := [][]string{
		{root.Attribute("version"), root.Attribute("who"), root.Attribute("absent")},
		texts(root.Child("cell")), texts(root.Child("name")), texts(root.Child("absent", "too")),
		{root.Child("cell", "level").Attribute("id"), root.Child("path").Value(0).Path()},
	}
	want := [][]string{{"71.1", "R & D's", ""}, {"0", "6", "-", "0", "7"}, {`a <b> "c" \ 絵`}, nil, {"1", "+drawings/x/../it's.tlv"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCleanPath(t *testing.T) {
	for given, want := range map[string]string{
		`C:\\a\\b.png`: "C:/a/b.png", "c:a": "c:/a", "C:": "C:/", `\\\\server\\a`: "//server/a", "/a//b/": "/a/b", "/": "/",
		"./a/./b": "a/b", ".": "", "..": "..", "../a..png": "../a..png", "v1./a": "v1a", `it\'s`: "it/'s",
	} {
		if got := CleanPath(given); got != want {
			t.Errorf("%s gives %q, want %q", given, got, want)
		}
	}
	for _, unreadable := range []string{`a"b`, `a\b`, "v1./a"} {
		if _, err := Path(unreadable); fault.CodeOf(err) != fault.InvalidArgument {
			t.Errorf("%s gives %v", unreadable, err)
		}
	}
}

func TestErrorsNameLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                 "is empty",
		"\x00\x00\x00":                     "only zero bytes",
		"<a>\n1\n2\x00\x00\x00":            "line 3: zero bytes",
		"<a>\n<b\x00\x00\x00":              "line 2: zero bytes",
		"<a>\n\"b\n\x00\x00":               "line 3: zero bytes",
		"\ufeff<a/>":                       "byte order mark",
		"\xff\xfe<\x00":                    "UTF-16",
		"<?xml version='1.0'?><a/>":        "XML declaration",
		"version https://git-lfs.github":   "LFS",
		"\x89PNG":                          "does not start with a tag",
		"<a>\r\n<b>\r\n1":                  "line 3: the file is cut short inside <b>",
		"<a>\r<b>\r</":                     "line 3: the file is cut short inside <b>",
		"<a>\n\"b\n</a>":                   "line 2: a quoted text is never closed",
		"<a>\n<b>\n</a>":                   "line 3: </a> comes where <b> from line 2",
		"<a>\n<b c=1>\n</a>":               `line 2: the tag at "<b c=1>" is malformed`,
		"<a>\n<<<<<<< HEAD\n<b/>\n</a>":    "line 2: the file holds the markers",
		"</a>":                             "closes nothing",
		"<!-- -->\nb<a/>":                  "line 2: there is text outside",
		"TABc\x0d\x0c\x0b\x0a and no more": "not followed by LZ4",
	} {
		if _, err := Parse([]byte(text), 1); fault.CodeOf(err) != fault.FileDamaged || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
	for end := range len(strings.TrimSpace(sample)) {
		if _, err := Parse([]byte(sample[:end]), 1); err == nil || end > 0 && !strings.Contains(err.Error(), "cut short") {
			t.Errorf("cut at %d gives %v", end, err)
		}
	}
}

func pack(t testing.TB, magic, text string, order binary.ByteOrder, sizes func(plain, packed int) any) []byte {
	t.Helper()
	var frame bytes.Buffer
	w := lz4.NewWriter(&frame)
	if _, err := w.Write([]byte(text)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	header, err := binary.Append([]byte(magic), order, sizes(len(text), frame.Len()))
	if err != nil {
		t.Fatal(err)
	}
	return append(header, frame.Bytes()...)
}

func tabSizes(plain, packed int) any { return []int32{0x0A0B0C0D, int32(plain), int32(packed)} }

func TestCompressed(t *testing.T) {
	for name, data := range map[string][]byte{
		"TABc":            pack(t, "TABc", sample, binary.LittleEndian, tabSizes),
		"big-endian TABc": pack(t, "TABc", sample, binary.BigEndian, tabSizes),
		"64-bit TNZC":     pack(t, "TNZC", sample, binary.LittleEndian, func(a, b int) any { return []int64{int64(a), int64(b)} }),
		"32-bit TNZC":     pack(t, "TNZC", sample, binary.LittleEndian, func(a, b int) any { return []int32{int32(a), int32(b)} }),
	} {
		doc := parse(t, string(data))
		edited := doc.Bytes(Edit{doc.Root().Child("cell").Value(1), "12"})
		if !bytes.Equal(doc.Bytes(), data) || string(edited) != strings.Replace(sample, "0 6", "0 12", 1) {
			t.Errorf("%s comes out as %q", name, edited)
		}
		if _, err := Parse(data[:len(data)-20], 1); fault.CodeOf(err) != fault.FileDamaged {
			t.Errorf("%s cut short gives %v", name, err)
		}
	}
	large := "<a>" + strings.Repeat(" ", 2<<20) + "</a>"
	for code, data := range map[fault.Code][]byte{
		fault.LimitExceeded: pack(t, "TABc", large, binary.LittleEndian, tabSizes),
		fault.FileDamaged:   pack(t, "TABc", large, binary.LittleEndian, func(_, packed int) any { return tabSizes(10, packed) }),
	} {
		if _, err := Parse(data, 1); fault.CodeOf(err) != code {
			t.Errorf("got %v, want %s", err, code)
		}
	}
}

// lexeme is a second, slow reading of the syntax.
var lexeme = regexp.MustCompile(`(?s)<!--.*?-->|<(?:[^>"']|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')*>|"(?:[^"\\]|\\.)*"|[^\s<"]+`)

func allValues(doc *Document) []Value {
	values := slices.Collect(doc.Root().Values())
	for e := range doc.Root().Descendants() {
		values = slices.AppendSeq(values, e.Values())
	}
	slices.SortFunc(values, func(a, b Value) int { return a.Offset - b.Offset })
	return values
}

// rewrite puts every value back in place of itself.
func rewrite(doc *Document) string {
	var edits []Edit
	for _, value := range allValues(doc) {
		edits = append(edits, Edit{value, value.Raw})
	}
	return string(doc.Bytes(edits...))
}

func checkLossless(t *testing.T, text string) {
	t.Helper()
	doc := parse(t, text)
	var want []Value
	for _, at := range lexeme.FindAllStringIndex(text, -1) {
		if text[at[0]] != '<' {
			want = append(want, Value{text[at[0]:at[1]], at[0]})
		}
	}
	if diff := cmp.Diff(want, allValues(doc)); diff != "" {
		t.Fatal(diff)
	}
	if string(doc.Bytes()) != text || rewrite(doc) != text {
		t.Fatal("the text changed")
	}
}

func TestCorpusIsWrittenBackUnchanged(t *testing.T) {
	scenes, _ := filepath.Glob(filepath.Join(testenv.Corpus(t, "opentoonz"), "*.tnz"))
	palettes, _ := filepath.Glob(filepath.Join(testenv.Corpus(t, "opentoonz/dwanko"), "*.tpl"))
	if len(scenes) < 3 || len(palettes) < 3 {
		t.Fatalf("found only %v and %v", scenes, palettes)
	}
	for _, path := range append(scenes, palettes...) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		checkLossless(t, string(data))
	}
}

func TestRandomDocuments(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	anyText := func() (text string) {
		for range random.IntN(6) {
			text += pick(`"`, `'`, `\`, "<", ">", "&", "\n", " ", "a", "絵", "<!--", "\xff")
		}
		return text
	}
	for range 300 {
		var wanted []string
		var element func(depth int) string
		element = func(depth int) string {
			text := "<e k=" + Quote(anyText()) + ">"
			for range random.IntN(5) {
				if text += pick("", " ", "\r\n\t", "<!-- \" -->", "<leaf/>"); depth < 4 && random.IntN(3) == 0 {
					text += element(depth + 1)
				} else {
					wanted = append(wanted, anyText())
					text += Quote(wanted[len(wanted)-1])
				}
			}
			return text + "</e>"
		}
		text := element(0)
		checkLossless(t, text)
		for i, value := range allValues(parse(t, text)) {
			if value.Text() != wanted[i] {
				t.Fatalf("%q came back as %q", wanted[i], value.Text())
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Add(pack(f, "TABc", sample, binary.LittleEndian, tabSizes))
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, err := Parse(data, 1)
		if err != nil {
			if code := fault.CodeOf(err); code != fault.FileDamaged && code != fault.LimitExceeded {
				t.Fatal(err)
			}
			return
		}
		if !bytes.Equal(doc.Bytes(), data) || !doc.Compressed() && rewrite(doc) != string(data) {
			t.Fatal("the text changed")
		}
		for e := range doc.Root().Descendants() {
			e.Attribute("id")
			if quoted, err := Path(e.Value(0).Text()); err == nil && (Value{Raw: quoted}).Path() != e.Value(0).Text() {
				t.Fatalf("the path %s reads as another", quoted)
			}
		}
	})
}

func ExampleDocument_Bytes() {
	doc, _ := Parse([]byte(`<level> A <path> "C:\\old\\A.tlv" </path> </level>`), 1)
	path, _ := Path("+drawings/A.tlv")
	fmt.Printf("%s", doc.Bytes(Edit{doc.Root().Child("path").Value(0), path}))
	// Output: <level> A <path> "+drawings/A.tlv" </path> </level>
}
