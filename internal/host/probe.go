package host

import (
	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/workspace"
)

// ProbePicture returns what a file's header says, or nothing if it is not a readable picture.
func ProbePicture(files *workspace.Workspace, name string) codec.Header {
	path, err := files.Resolve(name)
	if err != nil {
		return codec.Header{}
	}
	file, err := files.Read(path)
	if err != nil {
		return codec.Header{}
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return codec.Header{}
	}
	header, err := codec.Probe(file, info.Size())
	if err != nil {
		return codec.Header{}
	}
	return header
}
