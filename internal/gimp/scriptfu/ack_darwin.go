package scriptfu

import "golang.org/x/sys/unix"

func acknowledge(socket uintptr) {
	_ = unix.SetsockoptInt(int(socket), unix.IPPROTO_TCP, unix.TCP_SENDMOREACKS, 1)
}
