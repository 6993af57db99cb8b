//go:build !linux

package pixel

func preferHugePages([]byte) {}
