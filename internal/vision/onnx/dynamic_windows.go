//go:build !static

package onnx

import (
	"path/filepath"
	"unicode/utf16"

	"golang.org/x/sys/windows"
)

// symbol never searches the working directory, which may be a workspace.
func symbol(library, name string) (uintptr, error) {
	var search uintptr = windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS
	if filepath.IsAbs(library) {
		search |= windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR
	}
	loaded, err := windows.LoadLibraryEx(library, 0, search)
	if err != nil {
		return 0, err
	}
	return windows.GetProcAddress(loaded, name)
}

func nativePath(path string) []uint16 { return utf16.Encode([]rune(path + "\x00")) }
