//go:build unix

package clients

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// inherit gives a new file the owner, mode and extended attributes of an old one, among which Linux keeps the access
// list. It reports whether the new one can then take its place.
func inherit(staged *os.File, path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	old := info.Sys().(*syscall.Stat_t)
	return old.Nlink == 1 && staged.Chown(int(old.Uid), int(old.Gid)) == nil && copyAttributes(staged.Name(), path) == nil && staged.Chmod(info.Mode()) == nil
}

func copyAttributes(to, from string) error {
	wanted, wantedErr := attributes(from)
	given, err := attributes(to)
	err = errors.Join(err, wantedErr)
	// A folder gives its new files an access list, which the old one may not have.
	for name := range given {
		if _, kept := wanted[name]; !kept {
			err = errors.Join(err, unix.Removexattr(to, name))
		}
	}
	for name, value := range wanted {
		if now, has := given[name]; !has || !bytes.Equal(now, value) {
			err = errors.Join(err, unix.Setxattr(to, name, value, 0))
		}
	}
	return err
}

func attributes(path string) (map[string][]byte, error) {
	const longest = 64 << 10
	buffer, values := make([]byte, longest), map[string][]byte{}
	n, err := unix.Listxattr(path, buffer)
	if errors.Is(err, errors.ErrUnsupported) {
		return values, nil
	} else if err != nil {
		return nil, err
	}
	for name := range strings.FieldsFuncSeq(string(buffer[:n]), func(r rune) bool { return r == 0 }) {
		if n, err = unix.Getxattr(path, name, buffer); err != nil {
			return nil, err
		}
		values[name] = bytes.Clone(buffer[:n])
	}
	return values, nil
}
