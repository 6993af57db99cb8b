package command

import (
	"encoding/json"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/easel/easel/internal/fault"
)

type corner struct {
	X int `json:"x"`
	Y int `json:"y" required:"true"`
}

type shared struct {
	Loud *bool `json:"loud"`
}

type sample struct {
	Size    int          `json:"size" range:"1,100" default:"10"`
	Kind    string       `json:"kind" selects:"true" enum:"soft_light,curve" default:"soft_light"`
	Points  [][2]float64 `json:"points" for:"curve" required:"true" range:"0,255"`
	Amount  *float64     `json:"amount" for:"soft_light" range:"-1,1"`
	Name    string       `json:"name" range:",5"`
	Names   []string     `json:"names"`
	At      *corner      `json:"at"`
	Address netip.Addr   `json:"address"`
	More    Arguments    `json:"more"`
	shared
}

var sampleShape = shapeOf(reflect.TypeFor[sample](), "")

func decodeSample(text string) (sample, error) {
	var got sample
	args, err := ParseArguments([]byte(text))
	if err == nil {
		err = new(decoder).decodeMembers(reflect.ValueOf(&got).Elem(), sampleShape, args, "")
	}
	return got, err
}

func TestSlipsWithOneMeaningAreTaken(t *testing.T) {
	for given, change := range map[string]func(*sample){
		``:                                  func(*sample) {},
		`null`:                              func(*sample) {},
		`{"size": null, "points": null}`:    func(*sample) {},
		`{"size": "7"}`:                     func(s *sample) { s.Size = 7 },
		`{"size": 7.0}`:                     func(s *sample) { s.Size = 7 },
		`{"amount": 0}`:                     func(s *sample) { s.Amount = new(0.0) },
		`{"loud": "false"}`:                 func(s *sample) { s.Loud = new(false) },
		`{"kind": "Soft Light"}`:            func(*sample) {},
		`{"kind": "softLight"}`:             func(*sample) {},
		`{"name": 2027}`:                    func(s *sample) { s.Name = "2027" },
		`{"name": "[1]"}`:                   func(s *sample) { s.Name = "[1]" },
		`{"name": "日本語です"}`:                 func(s *sample) { s.Name = "日本語です" },
		`{"points": [{"x": 1, "y": 2}]}`:    func(s *sample) { s.Kind, s.Points = "curve", [][2]float64{{1, 2}} },
		`{"names": "a"}`:                    func(s *sample) { s.Names = []string{"a"} },
		`{"names": "true"}`:                 func(s *sample) { s.Names = []string{"true"} },
		`{"names": "[draft].png"}`:          func(s *sample) { s.Names = []string{"[draft].png"} },
		`{"names": "[\"a\", \"b\"]"}`:       func(s *sample) { s.Names = []string{"a", "b"} },
		`{"at": [3, 4]}`:                    func(s *sample) { s.At = &corner{3, 4} },
		`{"at": "{\"y\": 4}"}`:              func(s *sample) { s.At = &corner{0, 4} },
		`{"address": "::1"}`:                func(s *sample) { s.Address = netip.IPv6Loopback() },
		`{"more": {"any": [1]}}`:            func(s *sample) { s.More = Arguments{"any": []any{1.0}} },
		`{"kind":"curve","points":[[1,2]]}`: func(s *sample) { s.Kind, s.Points = "curve", [][2]float64{{1, 2}} },
	} {
		want := sample{Size: 10, Kind: "soft_light"}
		change(&want)
		if got, err := decodeSample(given); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v; want %+v", given, got, err, want)
		}
	}
}

func TestRefusalsNameTheCauseAndTheNextStep(t *testing.T) {
	for _, c := range []struct {
		given string
		code  fault.Code
		says  string
	}{
		{`{"size": 1`, fault.InvalidArgument, "not a JSON object"},
		{`[1]`, fault.InvalidArgument, "not a JSON object"},
		{`{"sise": 1}`, fault.InvalidArgument, `Did you mean "size"?`},
		{`{"size": 0}`, fault.OutOfRange, "size is 0, but must be 1 to 100"},
		{`{"size": 1.5}`, fault.InvalidArgument, "whole number, not 1.5"},
		{`{"size": "big"}`, fault.InvalidArgument, `a number, not "big"`},
		{`{"size": "null"}`, fault.InvalidArgument, "a number"},
		{`{"kind": "curves"}`, fault.InvalidArgument, `Did you mean "curve"?`},
		{`{"kind": "curve"}`, fault.InvalidArgument, "points is required"},
		{`{"kind": "sharp", "sharpness": 1}`, fault.InvalidArgument, "kind cannot be"},
		{`{"points": [[1, 2]], "amount": 1}`, fault.InvalidArgument, "points means nothing"},
		{`{"kind": "soft_light", "points": [[1, 2]]}`, fault.InvalidArgument, `points means nothing for kind "soft_light"`},
		{`{"kind": "curve", "points": [1, 2]}`, fault.InvalidArgument, "points[0] must be a list of 2 numbers"},
		{`{"kind": "curve", "points": [[1, 256]]}`, fault.OutOfRange, "points[0][1] is 256"},
		{`{"names": []}`, fault.InvalidArgument, "empty list"},
		{`{"names": [null]}`, fault.InvalidArgument, "names[0] must be a string"},
		{`{"name": "abcdef"}`, fault.OutOfRange, "at most 5 characters"},
		{`{"at": {"x": 1}}`, fault.InvalidArgument, "at.y is required"},
		{`{"at": {"y": 1e12}}`, fault.LimitExceeded, "at.y"},
		{`{"at": [1]}`, fault.InvalidArgument, "an object with x, y"},
		{`{"loud": 1}`, fault.InvalidArgument, "true or false"},
		{`{"address": "here"}`, fault.InvalidArgument, "address: "},
		{`{"more": 3}`, fault.InvalidArgument, "must be an object"},
	} {
		_, err := decodeSample(c.given)
		if fault.CodeOf(err) != c.code || !strings.Contains(err.Error()+" "+fault.From(err).Hint, c.says) {
			t.Errorf("%s: got %s; want %s saying %q", c.given, JSON(err), c.code, c.says)
		}
	}
}

func randomValue(r *rand.Rand, depth int) any {
	switch choice := r.IntN(9); {
	case choice == 0:
		return r.IntN(2) == 0
	case choice <= 3:
		return []float64{0, 1, -1, 0.5, 7, 255, 256, 1e300}[r.IntN(8)]
	case choice <= 5 || depth == 0:
		return []any{nil, "", "a", "7", "curve", "soft_light", "::1", "[1,2]", "null", "{}"}[r.IntN(10)]
	case choice <= 7:
		items := make([]any, r.IntN(3))
		for i := range items {
			items[i] = randomValue(r, depth-1)
		}
		return items
	}
	return map[string]any{"x": randomValue(r, depth-1), "y": randomValue(r, depth-1)}
}

// What the decoder accepts, written out again, must be valid for an independent reader of the schema.
func TestDecodedArgumentsSatisfyTheSchema(t *testing.T) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(JSON(sampleShape.schema()), &schema); err != nil {
		t.Fatal(err)
	}
	validator, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	r, accepted := rand.New(rand.NewPCG(1, 2)), 0
	for range 20_000 {
		given := Arguments{}
		for range r.IntN(3) + 1 {
			given[sampleShape.params[r.IntN(len(sampleShape.params))].name] = randomValue(r, 2)
		}
		decoded, err := decodeSample(string(JSON(given)))
		if err != nil {
			checkRefusal(t, err)
			continue
		}
		accepted++
		clean, _ := ParseArguments(JSON(decoded))
		for name, value := range clean {
			if value == nil {
				delete(clean, name)
			}
		}
		if err := validator.Validate(map[string]any(clean)); err != nil {
			t.Fatalf("%s was decoded as %s: %v", JSON(given), JSON(clean), err)
		}
		if again, err := decodeSample(string(JSON(clean))); err != nil || !cmp.Equal(string(JSON(again)), string(JSON(decoded))) {
			t.Fatalf("%s does not decode to itself: %v", JSON(clean), err)
		}
	}
	if accepted < 1000 {
		t.Fatalf("only %d cases were valid", accepted)
	}
}

func checkRefusal(t *testing.T, err error) {
	t.Helper()
	if failure := fault.From(err); failure.Code == fault.Internal || failure.Hint == "" {
		t.Fatal(string(JSON(failure)))
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"kind":"curve","points":"[[1,2]]","at":[1,2],"names":"a","size":"3","more":{},"address":"::1","loud":true}`)
	f.Fuzz(func(t *testing.T, text string) {
		decoded, err := decodeSample(text)
		if err != nil {
			checkRefusal(t, err)
		} else if decoded.Size < 1 || decoded.Size > 100 || (decoded.Kind == "curve") != (decoded.Points != nil) {
			t.Fatalf("%+v", decoded)
		}
	})
}

func TestPagesCoverEveryItemOnce(t *testing.T) {
	items := []string{strings.Repeat("huge", PageBytes)}
	for i := range 3000 {
		items = append(items, strings.Repeat("x", i%50))
	}
	for _, limit := range []int{0, 1, 999, 1 << 30} {
		var seen []string
		for page := (Page{Limit: limit}); ; {
			got, paging := Paginate(items, page)
			if limit == 0 && len(got) > 1 && len(JSON(got)) > PageBytes+len(got)+1 {
				t.Errorf("a page has %d bytes", len(JSON(got)))
			}
			if seen, page.Offset = append(seen, got...), paging.NextOffset; page.Offset == 0 {
				break
			}
		}
		if !cmp.Equal(seen, items) {
			t.Errorf("limit %d: saw %d of %d items", limit, len(seen), len(items))
		}
	}
	if got, paging := Paginate(items, Page{Offset: 9999}); got == nil || len(got) != 0 || paging != (Paging{Total: len(items)}) {
		t.Error(got, paging)
	}
}
