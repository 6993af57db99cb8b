// Package plugin holds the UXP plug-in that runs inside Photoshop, and packs and installs it.
package plugin

import (
	"archive/zip"
	"bytes"
	"embed"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io/fs"
	"maps"
	"slices"
	"time"
)

// The manifest is of version 4, the only one under which a plug-in is reported to reach ws://127.0.0.1.
//
//go:embed manifest.json index.html *.js
var embedded embed.FS

// Package returns the plug-in as a .ccx, which is a ZIP file. The same Easel always gives the same bytes.
func Package() ([]byte, error) {
	// A manifest names an icon without its scale, and Adobe does not say whether @1x is then looked for.
	files := map[string][]byte{"icons/easel.png": icon(1), "icons/easel@1x.png": icon(1), "icons/easel@2x.png": icon(2)}
	names, _ := fs.Glob(embedded, "*")
	for _, name := range names {
		files[name], _ = embedded.ReadFile(name)
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)}
		header.SetMode(0o644) // Adobe's installer is reported to fail on files without permissions.
		file, err := archive.CreateHeader(header)
		if err == nil {
			_, err = file.Write(files[name])
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return packed.Bytes(), err
}

// icon draws an easel in a grey that shows on light and dark themes.
func icon(scale int) []byte {
	const side = 23
	m := image.NewNRGBA(image.Rect(0, 0, side*scale, side*scale))
	for _, r := range []image.Rectangle{
		image.Rect(10, 1, 13, 3), image.Rect(4, 3, 19, 13), image.Rect(2, 14, 21, 16), image.Rect(5, 16, 7, 22), image.Rect(16, 16, 18, 22),
	} {
		draw.Draw(m, image.Rectangle{r.Min.Mul(scale), r.Max.Mul(scale)}, image.NewUniform(color.Gray{Y: 0x90}), image.Point{}, draw.Src)
	}
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, m) // A buffer takes whatever it is given.
	return encoded.Bytes()
}
