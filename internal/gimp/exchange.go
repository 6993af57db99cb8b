package gimp

import (
	"os"
	"path/filepath"

	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/statefile"
)

// temporary returns a path in the state folder for a file that passes between Easel and GIMP, and a way to remove it.
func (a *Adapter) temporary(extension string) (path string, remove func(), err error) {
	dir := filepath.Join(a.root, "exchange")
	statefile.Sweep(dir, leftoverLife) // Left by a process that was killed.
	path = filepath.Join(dir, token()+extension)
	return path, func() { _ = os.Remove(path) }, os.MkdirAll(dir, privateDir)
}

const nonInteractive = 1

// writeXCF adds the saving of an image to a batch. It changes neither the image's file nor its dirty flag.
func writeXCF(b *pdb.Batch, image any, path string) {
	b.Call("gimp-xcf-save", nonInteractive, image, path)
}

// readXCF asks for fonts first, which waits until a GIMP that has just started has them all. Loading does not, and gives
// text another font for good.
func readXCF(b *pdb.Batch, path string) pdb.Ref {
	const none = "^$"
	b.Try("gimp-fonts-get-list", none)
	return b.Call("gimp-xcf-load", nonInteractive, path)
}
