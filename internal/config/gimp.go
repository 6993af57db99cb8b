package config

import (
	"net"
	"slices"
	"strconv"
)

// GIMP says where GIMP is and how to reach it. Empty values mean the usual places.
type GIMP struct {
	// Program is a path, or a name to look up on PATH.
	Program string
	Profile string
	// ScriptFu is a server's host and port. None is tried unless it is set: the server cannot show who it is, so
	// whatever listened on its usual port would be taken for GIMP.
	ScriptFu    string
	AllowRemote bool
}

func setGIMP(s *Settings, items []string) error {
	s.GIMP.Program = items[0]
	return checkProgram(items, "GIMP's program")
}

func setScriptFu(s *Settings, items []string) error {
	host, port, err := net.SplitHostPort(items[0])
	if err != nil {
		host, port = "127.0.0.1", items[0]
	}
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 || host == "" {
		return invalid("%q is not a port, or a host and a port", items[0]).
			WithHint("Give what GIMP's Start Server dialog shows, such as 127.0.0.1:10008.")
	}
	s.GIMP.ScriptFu = net.JoinHostPort(host, port)
	return nil
}

func setAllowRemote(s *Settings, items []string) error {
	if known := []string{"true", "false"}; !slices.Contains(known, items[0]) {
		return unknownWord(items[0], known)
	}
	s.GIMP.AllowRemote = items[0] == "true"
	return nil
}
