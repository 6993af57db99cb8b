// Package userpath reads paths the way people type and paste them.
package userpath

import (
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"

	"github.com/easel/easel/internal/fault"
)

// Expand removes surrounding spaces and quotes, and turns a file URL or a leading ~ into a path.
// It does not look at the disk.
func Expand(given string) (string, error) {
	path := unquote(strings.TrimSpace(given))
	if scheme, rest, found := strings.Cut(path, ":/"); found && len(scheme) > 1 && isLetters(scheme) {
		var err error
		if path, err = fromURL(given, scheme, "/"+rest); err != nil {
			return "", err
		}
	}
	switch {
	case path == "":
		return "", fault.New(fault.InvalidArgument, "the path is empty")
	case strings.ContainsFunc(path, unicode.IsControl):
		return "", fault.New(fault.InvalidArgument, "the path %q contains a control character", given).
			WithHint(`Between double quotes, \t and \n are escapes. Write the path with forward slashes, or double each backslash.`)
	case runtime.GOOS != "windows" && (hasDrive(path) || strings.HasPrefix(path, `\\`)):
		return "", fault.New(fault.InvalidArgument, "%s is a Windows path, but Easel is running on %s", path, runtime.GOOS).
			WithHint(`Give the path as this system sees it. Under WSL, C:\ is /mnt/c/.`)
	case path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`):
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fault.New(fault.InvalidArgument, "%s starts at the home folder, but %w", path, err).WithHint("Give the whole path.")
		}
		return home + string(filepath.Separator) + strings.TrimLeft(path[1:], `/\`), nil
	}
	return path, nil
}

func unquote(text string) string {
	for _, pair := range [][2]string{{`"`, `"`}, {"'", "'"}, {"`", "`"}, {"“", "”"}, {"‘", "’"}} {
		if rest, opened := strings.CutPrefix(text, pair[0]); opened {
			if inner, closed := strings.CutSuffix(rest, pair[1]); closed {
				return inner
			}
		}
	}
	return text
}

// fromURL avoids url.Parse, which would cut a pasted name at a # or a ?.
func fromURL(given, scheme, path string) (string, error) {
	local := strings.EqualFold(scheme, "file")
	if rest, found := strings.CutPrefix(path, "//"); found {
		host, rest, _ := strings.Cut(rest, "/")
		switch {
		case host == "" || strings.EqualFold(host, "localhost"):
			path = "/" + rest
		case hasDrive(host + "/"):
			path = "/" + host + "/" + rest
		default:
			local = false
		}
	}
	if !local {
		return "", fault.New(fault.InvalidArgument, "%q is not a file on this machine", given).
			WithHint("Easel does not use the network. Put the file in the workspace and give its path.")
	}
	if decoded, err := url.PathUnescape(path); err == nil {
		path = decoded
	}
	if hasDrive(path[1:]) {
		path = path[1:]
	}
	return path, nil
}

func hasDrive(path string) bool {
	return len(path) >= 3 && isLetters(path[:1]) && path[1] == ':' && (path[2] == '/' || path[2] == '\\')
}

func isLetters(text string) bool {
	return strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz") == ""
}
