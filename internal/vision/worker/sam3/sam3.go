// Package sam3 holds the optional Python worker for SAM 3, which is also the protocol's worked example.
package sam3

import _ "embed"

// Script is the worker.
//
//go:embed sam3_worker.py
var Script string
