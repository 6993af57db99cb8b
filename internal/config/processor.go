package config

// Processors are the external programs that the user has declared.
type Processors struct{}
