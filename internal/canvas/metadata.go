package canvas

import (
	"cmp"
	"slices"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/codec/meta"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/psd/setting"
)

// saveMetadata puts into a file what a policy allows. Without one, a PSD keeps its location and other pictures do not.
func (s *session) saveMetadata(d *psd.Document, policy codec.Policy) codec.Report {
	m, kept, usual := s.journal.Embedded.Metadata, s.scene.Kept.Resources != nil, meta.Safe
	if s.journal.Header.Content == codec.PSD {
		usual = meta.All
	}
	if kept {
		// Of what an export omits, a save loses only the thumbnail, along with the stored picture.
		m.Omitted = slices.DeleteFunc(slices.Clone(m.Omitted), func(part meta.Part) bool {
			return part != meta.PartThumbnail || s.scene.Stored.Raster != nil
		})
	}
	target := meta.Target{Policy: cmp.Or(policy, usual), Size: d.Size, SRGB: d.Resources.Data(psd.Profile) == nil}
	clean, report := host.CleanMetadata(m, target)
	if policy == "" && slices.Contains(report.Kept, string(meta.PartLocation)) {
		report.Notes = append(report.Notes, "The file keeps the location that the PSD had. Pass metadata: safe to leave it out.")
	}
	opened := s.journal.Checkpoints[host.Opened]
	if kept && target.Policy == meta.All && s.scene.SameLook(opened) {
		// All of it is still true, and keeps its bytes.
		report.Dropped = nil
		return report
	}
	if target.Policy != meta.All && slices.ContainsFunc(psd.Records(d.Layers), isSmartObject) {
		report.Notes = append(report.Notes, "The files inside smart objects keep their own metadata. Rasterize those layers to leave it out.")
	}
	resources, _ := codec.PSDResources(clean, d.Size, target.SRGB)
	replaced := []int{psd.EXIF, psd.XMP, psd.IPTC}
	if !kept {
		replaced = append(replaced, psd.Resolution)
	}
	if !slices.Equal(resources.Data(psd.IPTC), d.Resources.Data(psd.IPTC)) {
		d.Resources = d.Resources.Without(psd.IPTCDigest)
	}
	for _, id := range replaced {
		d.Resources = d.Resources.With(id, resources.Data(id))
	}
	d.Resources = d.Resources.Without(psd.MoreEXIF)
	return report
}

func isSmartObject(record *psd.Layer) bool {
	return setting.ContentOf(record.Blocks) == setting.SmartObject
}
