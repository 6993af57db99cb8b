package icc

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/easel/easel/internal/fault"
)

func patched(data []byte, offset int, with string) []byte {
	data = slices.Clone(data)
	copy(data[offset:], with)
	return data
}

func TestParseNamesTheKindOfFailure(t *testing.T) {
	good := SRGB().Bytes()
	withTag := func(spaces, name string, tag []byte) []byte {
		return assemble(4, "mntr"+spaces, map[string][]byte{name: tag})
	}
	for name, test := range map[string]struct {
		data []byte
		code fault.Code
	}{
		"empty":              {nil, fault.FileDamaged},
		"cut short":          {good[:len(good)-1], fault.FileDamaged},
		"too many tags":      {patched(good, tagCountAt, "\xff\xff\xff\xff"), fault.FileDamaged},
		"no connection":      {patched(good, connectionAt, "CMYK"), fault.FileDamaged},
		"Lab pixels":         {patched(good, spaceAt, "Lab "), fault.Unsupported},
		"device link":        {patched(good, classAt, "link"), fault.Unsupported},
		"ink with no table":  {patched(good, spaceAt, "CMYK"), fault.FileDamaged},
		"grey with no curve": {patched(good, spaceAt, "GRAY"), fault.FileDamaged},
		"gamma of zero":      {withTag("GRAYXYZ ", "kTRC", gammas(0)), fault.FileDamaged},
		"endless curve":      {withTag("GRAYXYZ ", "kTRC", appendUint32(newTag("curv"), math.MaxInt32)), fault.FileDamaged},
		"endless grid": {
			withTag("CMYKLab ", "A2B0", modernTag("mAB ", 4, nil, nil, nil, patched(modernGrid([]byte{2, 2, 2, 2}, 2, press), 0, "\xff\xff\xff\xff"), nil)),
			fault.FileDamaged,
		},
		"table for another space": {withTag("CMYKLab ", "A2B0", classicTag(1, matrix{}, press)), fault.FileDamaged},
	} {
		if _, err := Parse(test.data); fault.CodeOf(err) != test.code {
			t.Errorf("%s: got %v, want %s", name, err, test.code)
		}
	}
}

func TestParseDropsPaddingAndKeepsItsOwnCopy(t *testing.T) {
	data := append(slices.Clone(SRGB().Bytes()), 0, 0, 0)
	p := parse(t, data)
	clear(data)
	if !bytes.Equal(p.Bytes(), SRGB().Bytes()) || !p.IsSRGB() || p.Description() != "sRGB" {
		t.Errorf("got %q, of %d bytes", p.Description(), len(p.Bytes()))
	}
}

func TestFromPrimaries(t *testing.T) {
	if p, err := FromPrimaries(SRGBPrimaries(), 0); err != nil || !p.IsSRGB() {
		t.Errorf("sRGB's own numbers do not make sRGB: %v", err)
	}
	if p, err := FromPrimaries(SRGBPrimaries(), 2.2); err != nil || p.IsSRGB() {
		t.Errorf("a gamma of 2.2 passes for sRGB: %v", err)
	}
	flat, dark := SRGBPrimaries(), SRGBPrimaries()
	flat.Green, dark.White = flat.Red, Chromaticity{0.3, 0}
	for primaries, gamma := range map[Primaries]float64{{}: 2.2, flat: 2.2, dark: 2.2, SRGBPrimaries(): math.Inf(1)} {
		if _, err := FromPrimaries(primaries, gamma); fault.CodeOf(err) != fault.FileDamaged {
			t.Errorf("%v with gamma %g: %v", primaries, gamma, err)
		}
	}
}

func seeds(t testing.TB) [][]byte {
	made := madeProfiles()
	all := [][]byte{SRGB().Bytes(), grayGamma(t, 2.2).Bytes()}
	for _, name := range slices.Sorted(maps.Keys(made)) {
		all = append(all, made[name])
	}
	return all
}

// checkAnyProfile requires either a clear refusal, or a profile that converts to samples in range.
func checkAnyProfile(t *testing.T, data []byte) {
	t.Helper()
	refused := func(err error) bool {
		if code := fault.CodeOf(err); err != nil && code != fault.FileDamaged && code != fault.Unsupported {
			t.Fatalf("%s: %v", code, err)
		}
		return err != nil
	}
	p, err := Parse(data)
	if refused(err) {
		return
	}
	if !utf8.ValidString(p.Description()) {
		t.Fatalf("the description %q is not text", p.Description())
	}
	if _, err := p.AsRGB(); err != nil && p.Space() != CMYK {
		t.Fatal(err)
	}
	for _, pair := range [][2]*Profile{{p, SRGB()}, {SRGB(), p}} {
		conversion, err := NewTransform(pair[0], pair[1])
		if refused(err) {
			continue
		}
		dst := noise(pair[1].Space(), 32)
		conversion.Convert(dst, noise(pair[0].Space(), 32))
		if slices.ContainsFunc(slices.Concat(dst...), func(v float32) bool { return !(v >= 0 && v <= 1) }) {
			t.Fatalf("samples are out of range: %v", dst)
		}
	}
}

func TestInconsistentProfiles(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, seed := range seeds(t) {
		for range 60 {
			data := slices.Clone(seed)
			// Counts and offsets are in the tag table and at the start of each tag.
			entry := tagsAt + tagEntrySize*random.IntN(int(binary.BigEndian.Uint32(seed[tagCountAt:])))
			offset := []int{entry + 4, int(binary.BigEndian.Uint32(seed[entry+4:])) + 8, random.IntN(len(seed))}[random.IntN(3)]
			offset = min(offset+4*random.IntN(6), len(data)-4)
			value := []uint32{0, 1, math.MaxInt32, math.MaxUint32, random.Uint32(), random.Uint32N(uint32(len(data)))}[random.IntN(6)]
			binary.BigEndian.PutUint32(data[offset:], value)

			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			checkAnyProfile(t, data)
			runtime.ReadMemStats(&after)
			if spent := after.TotalAlloc - before.TotalAlloc; spent > 4<<20 {
				t.Fatalf("%#x at %d made a profile of %d bytes allocate %d", value, offset, len(data), spent)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range seeds(f) {
		f.Add(seed)
	}
	f.Fuzz(checkAnyProfile)
}
