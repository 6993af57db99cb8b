package clients

import (
	"os"

	"golang.org/x/sys/windows"
)

// inherit reports whether a new file can take the place of an old one: whether its folder has given it the same owner
// and access list, as it has unless somebody set others.
func inherit(staged *os.File, path string) bool {
	old, err := os.Open(path)
	if err != nil {
		return false
	}
	defer old.Close()
	var info windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(windows.Handle(old.Fd()), &info) != nil || info.NumberOfLinks != 1 {
		return false
	}
	const parts = windows.OWNER_SECURITY_INFORMATION | windows.DACL_SECURITY_INFORMATION
	wanted, wantedErr := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, parts)
	given, err := windows.GetNamedSecurityInfo(staged.Name(), windows.SE_FILE_OBJECT, parts)
	return wantedErr == nil && err == nil && wanted.String() == given.String()
}
