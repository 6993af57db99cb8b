//go:build !purego

package kernel

// Every arm64 processor has NEON.
const useVectors = true
