package config

// Vision says how models are run.
type Vision struct{}

var visionSettings = []setting{}
