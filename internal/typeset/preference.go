package typeset

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// The keys of the families of each kind that Linux, macOS and Windows come with, best first.
const (
	usualSans      = "notosans dejavusans liberationsans helveticaneue helvetica arial segoeui go"
	usualSerif     = "notoserif dejavuserif liberationserif timesnewroman times georgia"
	usualMonospace = "notosansmono dejavusansmono liberationmono menlo consolas couriernew"
	usualEmoji     = "applecoloremoji segoeuiemoji notocoloremoji"
	usualOthers    = "notosanssymbols notosanssymbols2 notosansmath applesymbols segoeuisymbol nirmalaui geezapro"
)

func isSerif(key string) bool {
	return strings.Contains(key, "serif") && !strings.Contains(key, "sans") || slices.Contains(strings.Fields(usualSerif), key)
}

// generic returns the key of the installed family that stands for a generic one, or else the generic key.
func (c catalog) generic(kind string) string {
	usual, resembles := usualSans, func(string) bool { return false }
	switch kind {
	case "serif":
		usual, resembles = usualSerif, isSerif
	case "monospace":
		usual, resembles = usualMonospace, func(key string) bool { return strings.HasSuffix(key, "mono") }
	}
	for key := range strings.FieldsSeq(usual) {
		if c[key] != nil {
			return key
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c)) {
		if resembles(key) && c[key][0].Coverage.has('a') {
			return key
		}
	}
	return kind
}

// need is what decides the order in which fallback fonts are tried.
type need struct {
	// script is the Unicode name of the script, or for ideographs a region: "jp", "kr" or "sc".
	script string
	emoji  bool
}

// regionalFamilies are the keys of the families that draw ideographs as each region writes them.
func regionalFamilies(region string) string {
	switch region {
	case "jp":
		return "hiraginosans yugothic meiryo msgothic"
	case "kr":
		return "applesdgothicneo malgungothic nanumgothic"
	case "sc":
		return "pingfangsc hiraginosansgb microsoftyahei wenquanyizenhei simsun"
	default:
		return ""
	}
}

// fallbacks returns every face in the order in which to try them for a text whose own family is primary.
func (c catalog) fallbacks(n need, primary string, want aspect) []*face {
	script, kind := nameKey(n.script), "notosans"
	if isSerif(primary) {
		kind = "notoserif"
	}
	preferred := strings.Fields(strings.Join([]string{
		primary, primary + script, kind + script, kind + "cjk" + script, "notosans" + script, "notosanscjk" + script,
		regionalFamilies(n.script), kind, usualEmoji, usualSans, usualOthers,
	}, " "))
	rank := make(map[string]int, len(preferred))
	for i, key := range slices.Backward(preferred) {
		rank[key] = len(preferred) - i
	}
	families := slices.SortedFunc(maps.Values(c), func(first, second []*face) int {
		a, b := first[0], second[0]
		return cmp.Or(
			trueFirst(a.Color == n.emoji, b.Color == n.emoji),
			cmp.Compare(rank[b.familyKey], rank[a.familyKey]),
			// A font with many characters is a font for reading, not for ornament.
			cmp.Compare(len(b.Coverage), len(a.Coverage)),
			cmp.Compare(a.familyKey, b.familyKey),
		)
	})
	var faces []*face
	for _, family := range families {
		faces = append(faces, family...)
		slices.SortStableFunc(faces[len(faces)-len(family):], want.compare)
	}
	return faces
}

// regionOf guesses from the other scripts in a text whose forms of the ideographs its reader expects.
func regionOf(text string) string {
	switch {
	case strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Hiragana, unicode.Katakana) }):
		return "jp"
	case strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Hangul, r) }):
		return "kr"
	default:
		return "sc"
	}
}

// scriptName is the script of need for a letter.
func scriptName(letter rune, region string) string {
	if unicode.Is(unicode.Hangul, letter) {
		return "kr"
	}
	if unicode.In(letter, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Bopomofo) {
		return region
	}
	for name, letters := range unicode.Scripts {
		if unicode.Is(letters, letter) {
			return name
		}
	}
	return ""
}

// isEmoji reports whether a cluster is drawn in colour by default or asks to be.
func isEmoji(cluster []rune) bool {
	const (
		asText, asEmoji = '\ufe0e', '\ufe0f'
		// The characters below U+1F000 that have the Emoji_Presentation property, and the keycap.
		colorful = "⌚⌛⏩⏪⏫⏬⏰⏳◽◾☔☕♈♉♊♋♌♍♎♏♐♑♒♓♿⚓⚡⚪⚫⚽⚾⛄⛅⛎⛔⛪⛲⛳⛵⛺⛽✅✊✋✨❌❎❓❔❕❗➕➖➗➰➿⬛⬜⭐⭕\u20e3"
	)
	return !slices.Contains(cluster, asText) && slices.ContainsFunc(cluster, func(r rune) bool {
		return r == asEmoji || r >= 0x1f000 && r <= 0x1faff || r > unicode.MaxLatin1 && strings.ContainsRune(colorful, r)
	})
}
