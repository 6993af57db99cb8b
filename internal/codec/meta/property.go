package meta

import (
	"slices"
	"strconv"
	"strings"
)

// Properties are judged by name and not by namespace, because each maker of drones and phones has its own
// namespace for the same few words.
var (
	locationWords = []string{
		"gps", "latitude", "longitude", "longtitude", "altitude", "location", "coordinates", "geotag", "geohash",
	}
	locationNames = []string{
		"city", "state", "provincestate", "province-state", "country", "countrycode", "countryname", "worldregion",
		"coverage", "place", "locality", "address", "geo", "lat", "lon", "long", "lng", "lrftargetlat", "lrftargetlon",
	}
	thumbnailWords = []string{"thumbnail", "thumb::", "previewimage", "pageinfo"}
	// layerNames repeat what the source's layers held, which may since have been deleted.
	layerNames = []string{"textlayers"}
	// lineageNames tell of the files that the source was made from, with their paths and their own metadata.
	lineageNames = []string{"ingredients", "pantry", "manifest", "filepath", "lasturl"}
	// storageNames describe how the source was stored, which says nothing true about the export.
	storageNames = []string{
		"bitspersample", "compression", "photometricinterpretation", "samplesperpixel", "planarconfiguration",
		"ycbcrsubsampling", "colormode", "iccprofile", "nativedigest", "legacyiptcdigest", "hasextendedxmp",
		"xresolution", "yresolution", "resolutionunit",
	}
)

// admits reports whether the XMP property or text with this name stays.
func (s *sieve) admits(name string) bool {
	name = strings.ToLower(name)
	switch {
	case containsAny(name, thumbnailWords):
		s.drop(PartThumbnail)
		return false
	case containsAny(name, locationWords), slices.Contains(locationNames, localName(name)):
		return s.allow(PartLocation)
	case slices.Contains(layerNames, localName(name)):
		s.drop(PartPrivate)
		return false
	case slices.Contains(lineageNames, localName(name)):
		return s.allow(PartPrivate)
	case strings.Contains(name, "makernote"):
		return s.allow(PartMakerNotes)
	}
	return !slices.Contains(storageNames, localName(name))
}

// corrected returns the value that an EXIF or TIFF property has in the export.
func (s *sieve) corrected(name, value string) string {
	switch strings.ToLower(localName(name)) {
	case "orientation":
		return "1"
	case "imagewidth", "pixelxdimension", "exifimagewidth":
		return strconv.Itoa(s.Size.X)
	case "imagelength", "pixelydimension", "exifimagelength":
		return strconv.Itoa(s.Size.Y)
	}
	return value
}

func (s *sieve) texts(texts []Text) []Text {
	var kept []Text
	for _, text := range texts {
		// ImageMagick repeats each EXIF field as a text.
		if strings.HasPrefix(text.Key, "exif:") {
			text.Value = s.corrected(text.Key, text.Value)
		}
		if s.admits(text.Key) {
			kept = append(kept, text)
		}
	}
	return kept
}

func localName(name string) string { return name[strings.LastIndexByte(name, ':')+1:] }

func containsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
