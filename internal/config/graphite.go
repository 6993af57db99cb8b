package config

// Graphite says where Graphite's engine is.
type Graphite struct{}

var graphiteSettings = []setting{}
