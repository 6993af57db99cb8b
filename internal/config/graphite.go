package config

import "time"

// Graphite says where Graphite's engine is.
type Graphite struct {
	// CLI is a path, or a name to look up on PATH. Empty means the usual places.
	CLI string
	// Timeout is how long it may spend on one picture. Zero means the default.
	Timeout time.Duration
}

var graphiteSettings = []setting{
	{
		key: "graphite_cli", isProgram: true, usage: "Graphite's graphene-cli `PROGRAM` (default: found on PATH or in ~/.cargo/bin)",
		set: func(s *Settings, items []string) error {
			s.Graphite.CLI = items[0]
			return checkProgram(items, "graphene-cli")
		},
	},
	{
		key: "graphite_timeout", usage: "`TIME` that graphene-cli may spend on one picture (default: 2m)",
		set: func(s *Settings, items []string) (err error) {
			s.Graphite.Timeout, err = lengthOfTime(items[0])
			return err
		},
	},
}
