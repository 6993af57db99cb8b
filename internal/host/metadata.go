package host

import (
	"math"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/codec/meta"
)

// CleanMetadata returns what a layered file may hold of some metadata, and reports the parts kept and dropped.
func CleanMetadata(m codec.Metadata, target meta.Target) (clean codec.Metadata, report codec.Report) {
	target.MaxEXIF, target.MaxIPTC = math.MaxInt32, math.MaxInt32
	e := m.Export(target)
	if clean = (codec.Metadata{XMP: e.XMP, IPTC: e.IPTC, Texts: e.Texts, Resolution: e.Resolution}); e.EXIF != nil {
		clean.EXIF = e.EXIF.Marshal()
	}
	for _, part := range e.Kept {
		report.Kept = append(report.Kept, string(part))
	}
	for _, part := range e.Dropped {
		report.Dropped = append(report.Dropped, string(part))
	}
	return clean, report
}
