package scriptfu

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/gimp/pdb"
)

// code is Scheme source. Only constants in this package are code as they stand: every value gets there through
// literal, so none can be taken for anything else.
type code string

const (
	// longestLiteral stays below the reader's buffer of 1,023 bytes.
	longestLiteral = 1000
	// longestArray stays well below the size at which the interpreter runs out of cells, and never answers again.
	longestArray = 10_000
)

// form is a call whose arguments are values, or code.
func form(head code, args ...any) code {
	var text strings.Builder
	text.WriteString("(" + string(head))
	for _, arg := range args {
		text.WriteString(" " + string(literal(arg)))
	}
	return code(text.String() + ")")
}

func thunk(body code) code { return "(lambda () " + body + ")" }

// keyword names an argument of a plug-in's procedure. It is the one value that is not quoted.
type keyword string

var plainName = regexp.MustCompile(`\A[A-Za-z][A-Za-z0-9_-]*\z`)

func literal(value any) code {
	switch v := value.(type) {
	case code:
		return v
	case nil:
		return literal(int(pdb.None))
	case keyword:
		if !plainName.MatchString(string(v)) {
			return form("easel-fail", "no argument has the name "+string(v))
		}
		return "#:" + code(v)
	case string:
		return quote(v)
	case bool:
		if v {
			return "1"
		}
		return "0"
	case int, int64, uint8:
		return code(fmt.Sprint(v))
	case float64:
		if v == float64(int32(v)) {
			return literal(int(v))
		}
		// The reader takes an exponent only after a decimal point.
		return code(strconv.FormatFloat(v, 'e', 16, 64))
	case pdb.Color:
		return form("list", v.R, v.G, v.B, v.A)
	case pdb.Parasite:
		return form("list", v.Name, v.Flags, v.Data)
	case []string:
		items := make([]any, len(v))
		for i := range v {
			items[i] = v[i]
		}
		return form("list", items...)
	case []any:
		// A result is []any whatever it holds, and Script-Fu takes strings only as a list.
		if slices.ContainsFunc(v, func(item any) bool { _, isText := item.(string); return isText }) {
			return form("list", v...)
		}
		return form("vector", v...)
	}
	panic(fmt.Sprintf("a %T has no form in Scheme", value))
}

func quote(text string) code {
	var pieces []string
	var piece strings.Builder
	for _, r := range text {
		if piece.Len() >= longestLiteral {
			pieces = append(pieces, piece.String())
			piece.Reset()
		}
		switch {
		case r == '"' || r == '\\':
			piece.WriteString(`\` + string(r))
		case r < ' ':
			fmt.Fprintf(&piece, `\x%02x`, r)
		default:
			piece.WriteRune(r)
		}
	}
	quoted := code(`"` + strings.Join(append(pieces, piece.String()), `" "`) + `"`)
	if pieces == nil {
		return quoted
	}
	return "(string-append " + quoted + ")"
}

func checkArrays(values ...any) error {
	for _, value := range values {
		if array, ok := value.([]any); ok && len(array) > longestArray {
			return fmt.Errorf("an array of %d values is more than the %d that Script-Fu can hold", len(array), longestArray)
		}
	}
	return nil
}
