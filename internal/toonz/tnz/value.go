package tnz

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/fault"
)

// Value is a number, a word or a quoted text. The zero value reads as 0 or "".
type Value struct {
	// Raw is the value as it is written, quotes included.
	Raw    string
	Offset int
}

func (v Value) unquoted() string {
	if strings.HasPrefix(v.Raw, `"`) {
		return v.Raw[1 : len(v.Raw)-1]
	}
	return v.Raw
}

// Text returns the value as a name or a sentence.
func (v Value) Text() string { return unescape(v.unquoted()) }

// Name returns the start of the value's text, which is enough to know it by.
func (v Value) Name() string { return fmt.Sprintf("%.200s", v.Text()) }

// Path returns the value as OpenToonz reads a path. It undoes no escapes there, so that a doubled backslash is one
// separator, and so is the backslash before an apostrophe.
func (v Value) Path() string { return CleanPath(v.unquoted()) }

// Int returns the value as a whole number of 32 bits, or 0.
func (v Value) Int() int {
	n, err := strconv.ParseInt(v.Raw, 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}

// Float returns the value as a finite number, or 0.
func (v Value) Float() float64 {
	f, err := strconv.ParseFloat(v.Raw, 64)
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		return 0
	}
	return f
}

var (
	unescaper = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`)
	escaper   = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
)

func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return unescaper.Replace(text)
}

// CleanPath puts a path in OpenToonz's own form, with forward slashes. That form drops a dot and the slash after it
// even at the end of a name, and keeps ".." for the file system to follow. A path that no system can open
// is cut to a length that none can open either.
func CleanPath(path string) string {
	path = strings.ReplaceAll(path, `\`, "/")
	var out []byte
	if HasDrive(path) {
		out, path = append(out, path[0], ':', '/'), strings.TrimLeft(path[2:], "/")
	} else if server := strings.TrimLeft(path, "/"); len(path)-len(server) >= 2 && server != "" {
		out, path = append(out, "//"...), server
	}
	const tooLong = 4100
	for path != "" && len(out) < tooLong {
		switch {
		case strings.HasPrefix(path, "./"):
			path = strings.TrimLeft(path[1:], "/")
		case path[0] == '.' && len(path) > 1:
			out, path = append(out, path[:2]...), path[2:]
		case path[0] == '/':
			out, path = append(out, '/'), strings.TrimLeft(path, "/")
		default:
			out, path = append(out, path[0]), path[1:]
		}
	}
	switch path = string(out); {
	case path == ".":
		return ""
	case path == "/" || len(path) == 3 && HasDrive(path):
		return path
	}
	return strings.TrimSuffix(path, "/")
}

// HasDrive reports whether a path starts with a Windows drive letter.
func HasDrive(path string) bool {
	return len(path) >= 2 && path[1] == ':' && 'a' <= path[0]|0x20 && path[0]|0x20 <= 'z'
}

// Quote writes any text as a value or as an attribute's value.
func Quote(text string) string { return `"` + escaper.Replace(text) + `"` }

// Path writes a path that has forward slashes as a value, or refuses one that OpenToonz would read as another.
func Path(path string) (string, error) {
	if strings.Contains(path, `"`) || CleanPath(path) != path {
		return "", fault.New(fault.InvalidArgument, "OpenToonz cannot read the path %q from a scene", path).
			WithHint("Rename it, so that no name has a double quote or a backslash and no folder's name ends in a dot.")
	}
	return `"` + path + `"`, nil
}
