package config

import (
	"slices"
	"strconv"
	"strings"
)

// Photoshop says how Photoshop is reached.
type Photoshop struct {
	// Ports is read only when the plug-in is paired, since it becomes part of the pairing code. Nil keeps those in use.
	Ports Ports
}

var photoshopSettings = []setting{{
	key:   "photoshop_ports",
	usage: "`PORTS` that easel install photoshop pairs the plug-in for, one for each running Easel (default: " + DefaultPorts + ")",
	set: func(s *Settings, items []string) (err error) {
		s.Photoshop.Ports, err = ParsePorts(items[0])
		return err
	},
}}

// DefaultPorts lie below the ranges from which systems give out ports of their own accord.
const DefaultPorts = "28470-28477"

// Ports are loopback ports, in rising order.
type Ports []int

// ParsePorts reads ports and ranges of them, separated by commas.
func ParsePorts(text string) (Ports, error) {
	const lowest, most = 1024, 32
	var ports Ports
	for item := range strings.SplitSeq(strings.ReplaceAll(text, " ", ""), ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, badFirst := strconv.ParseUint(from, 10, 16)
		last, badLast := strconv.ParseUint(to, 10, 16)
		if badFirst != nil || badLast != nil || first < lowest || last < first || len(ports)+int(last-first) >= most {
			return nil, invalid("%q is not a list of at most %d ports from %d to 65535", text, most, lowest).
				WithHint("Give a range such as %s, or ports separated by commas.", DefaultPorts)
		}
		for port := first; port <= last; port++ {
			ports = append(ports, int(port))
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports), nil
}

// String is what ParsePorts reads.
func (p Ports) String() string {
	if len(p) > 1 && p[len(p)-1]-p[0] == len(p)-1 {
		return strconv.Itoa(p[0]) + "-" + strconv.Itoa(p[len(p)-1])
	}
	items := make([]string, len(p))
	for i, port := range p {
		items[i] = strconv.Itoa(port)
	}
	return strings.Join(items, ",")
}
