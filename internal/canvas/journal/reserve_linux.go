package journal

import (
	"os"

	"golang.org/x/sys/unix"
)

// reserve takes a file's room on disk at once, which spares ext4 accounting for each page as it is written.
func reserve(file *os.File, size int) {
	_ = unix.Fallocate(int(file.Fd()), 0, 0, int64(size)) // Writing reports a full disk.
}
