package config

// Toonz says where OpenToonz's programs are.
type Toonz struct{}

var toonzSettings = []setting{}
