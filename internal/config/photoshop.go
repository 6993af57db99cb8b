package config

// Photoshop says how Photoshop is reached.
type Photoshop struct{}

var photoshopSettings = []setting{}
