//go:build !linux

package journal

import "os"

func reserve(*os.File, int) {}
