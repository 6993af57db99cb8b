package pixel

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages asks that the memory around a new tile be mapped in one go. Mapping a photo's tiles 4 KB at a
// time takes as long as decoding them. Many systems do this unasked; where it is refused, nothing is lost.
func preferHugePages(pix []byte) {
	const hugePage = 2 << 20
	last := uintptr(unsafe.Pointer(&pix[len(pix)-1]))
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, last&^(hugePage-1), hugePage, unix.MADV_HUGEPAGE)
}
