package codec

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/codec/ifd"
	"github.com/easel/easel/internal/codec/meta"
)

// secret is in every place where sampleMetadata tells the location.
const secret = "Atlantis"

func xmpWith(properties string) []byte {
	return []byte(`<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">` +
		`<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/">` +
		properties + `</rdf:Description></rdf:RDF></x:xmpmeta>`)
}

func sampleMetadata() Metadata {
	text := func(s string) ifd.Field { return ifd.Field{Type: ifd.ASCII, Data: []byte(s + "\x00")} }
	exif, camera, gps := ifd.New(binary.BigEndian), ifd.New(binary.BigEndian), ifd.New(binary.BigEndian)
	const artist, mapDatum = 315, 18
	exif.Fields[artist], gps.Fields[mapDatum] = text("The artist"), text(secret)
	camera.Fields[ifd.MakerNote] = ifd.Field{Type: ifd.Undefined, Data: []byte("near " + secret)}
	exif.Fields[ifd.Exif], exif.Fields[ifd.GPS] = ifd.Field{Dir: camera}, ifd.Field{Dir: gps}
	return Metadata{
		EXIF:       exif.Marshal(),
		XMP:        xmpWith("<photoshop:City>" + secret + "</photoshop:City><photoshop:Credit>Crédit</photoshop:Credit>"),
		IPTC:       []byte("\x1c\x02\x5a\x00\x08" + secret + "\x1c\x02\x74\x00\x04Mine"),
		Texts:      []meta.Text{{Key: meta.CommentKey, Value: "猫の写真"}, {Key: "exif:GPSMapDatum", Value: secret}},
		Resolution: Resolution{X: 300, Y: 150},
	}
}

func TestPoliciesAndReports(t *testing.T) {
	t.Parallel()
	m := paint(t, oddSize, rgb8, scene)
	for _, test := range []struct {
		format        Format
		policy        Policy
		kept, dropped string
	}{
		{JPEG, "", "comments, exif, iptc, resolution, xmp", "location, maker notes"},
		{PNG, Safe, "comments, exif, iptc, resolution, xmp", "location, maker notes"},
		{TIFF, Safe, "exif, iptc, resolution, xmp", "comments, location, maker notes"},
		{WebP, Safe, "exif, resolution, xmp", "comments, iptc, location, maker notes"},
		{JPEG, All, "comments, exif, iptc, location, maker notes, resolution, xmp", ""},
		{PNG, None, "resolution", "comments, exif, iptc, location, maker notes, xmp"},
		{TIFF, None, "resolution", "comments, exif, iptc, location, maker notes, xmp"},
		{WebP, None, "", "comments, exif, iptc, location, maker notes, resolution, xmp"},
	} {
		file, report := encode(t, m, Options{Format: test.format, Policy: test.policy, Metadata: sampleMetadata()})
		if kept, dropped := strings.Join(report.Kept, ", "), strings.Join(report.Dropped, ", "); kept != test.kept || dropped != test.dropped {
			t.Errorf("%s %s: kept %q and dropped %q", test.format, test.policy, kept, dropped)
		}
		got := decode(t, file).Metadata
		if leaks := bytes.Contains(slices.Concat(file, got.IPTC), []byte(secret)); leaks != (test.policy == All) {
			t.Errorf("%s %s: the location is there: %v", test.format, test.policy, leaks)
		}
		for part, present := range map[string]bool{
			"exif":       bytes.Contains(got.EXIF, []byte("The artist")),
			"xmp":        bytes.Contains(got.XMP, []byte("Crédit")),
			"iptc":       bytes.Contains(got.IPTC, []byte("Mine")),
			"comments":   slices.Contains(got.Texts, sampleMetadata().Texts[0]),
			"resolution": got.Resolution == sampleMetadata().Resolution,
		} {
			if present != slices.Contains(report.Kept, part) {
				t.Errorf("%s %s: %s is there: %v, which is not what the report says", test.format, test.policy, part, present)
			}
		}
	}
}

func TestMetadataSurvivesAJournal(t *testing.T) {
	want := sampleMetadata()
	want.Omit(meta.PartTrailer)
	stored, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	var (
		got  Metadata
		keys map[string]any
	)
	if json.Unmarshal(stored, &got) != nil || json.Unmarshal(stored, &keys) != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if got := fmt.Sprint(slices.Sorted(maps.Keys(keys))); got != "[exif iptc omitted resolution texts xmp]" {
		t.Errorf("the keys are %s", got)
	}
	if empty, _ := json.Marshal(Metadata{}); string(empty) != "{}" {
		t.Errorf("no metadata is stored as %s", empty)
	}
}

// tags returns what ExifTool finds, by group and name.
func tags(t *testing.T, file []byte) map[string]any {
	t.Helper()
	var found []map[string]any
	if err := json.Unmarshal(run(t, file, "exiftool -j -a -u -n -G1 -all -validate -warning IN"), &found); err != nil {
		t.Fatal(err)
	}
	return found[0]
}

func TestExifToolFindsNoLocationOrThumbnail(t *testing.T) {
	t.Parallel()
	m := paint(t, image.Pt(64, 48), rgb8, scene)
	tagged := run(t, fileOf(t, m, Options{Format: JPEG}), "exiftool -n -o - IN -ThumbnailImage<=IN -XMP:ThumbnailImage<=IN "+
		"-Artist=Me -ExposureTime=0.004 -LensModel=Prime -Orientation=6 -ExifImageWidth=64 -ExifImageHeight=48 "+
		"-GPSLatitude=48.8584 -GPSLatitudeRef=N -GPSAreaInformation=Atlantis -XMP:GPSLongitude=2.2945 -XMP-drone-dji:GpsLongtitude=2.2945 "+
		"-XMP:City=Atlantis -XMP:State=Atlantis -XMP:Country=Atlantis -XMP-iptcCore:Location=Atlantis -XMP:LocationShownCity=Atlantis "+
		"-IPTC:City=Atlantis -IPTC:Sub-location=Atlantis -IPTC:Country-PrimaryLocationName=Atlantis -IPTC:Keywords=boat "+
		"-XMP:Title=Été -XMP-tiff:Orientation=6 -XMP-exif:ExifImageWidth=64 -Comment=Hello")
	// ImageMagick spreads the same facts over PNG texts.
	for name, source := range map[string][]byte{"jpeg": tagged, "png": run(t, tagged, "convert IN png:-")} {
		picture := decode(t, source)
		for _, format := range exportTypes {
			t.Run(name+" to "+string(format), func(t *testing.T) {
				t.Parallel()
				file, report := encode(t, picture.Image, Options{Format: format, Metadata: picture.Metadata})
				if !slices.Contains(report.Dropped, "location") || !slices.Contains(report.Dropped, "thumbnail") {
					t.Errorf("dropped only %q", report.Dropped)
				}
				found := tags(t, file)
				want := map[string]any{
					"IFD0:Artist": "Me", "ExifIFD:ExposureTime": 0.004, "ExifIFD:LensModel": "Prime", "XMP-dc:Title": "Été",
					"IFD0:Orientation": 1.0, "XMP-tiff:Orientation": 1.0, "IPTC:Keywords": "boat",
					"ExifIFD:ExifImageWidth": 48.0, "ExifIFD:ExifImageHeight": 64.0, "XMP-exif:ExifImageWidth": 48.0,
				}
				if format == WebP {
					want["IPTC:Keywords"] = nil
				}
				for tag, value := range want {
					if found[tag] != value {
						t.Errorf("%s is %v, want %v", tag, found[tag], value)
					}
				}
				for tag, value := range found {
					line := strings.ToLower(fmt.Sprint(tag, " ", value))
					for _, word := range []string{"gps", "atlantis", "thumbnail", "error", "bad ", "out of order"} {
						if strings.Contains(line, word) {
							t.Errorf("found %s", line)
						}
					}
				}
				if bytes.Contains(file, []byte(secret)) {
					t.Error("the location's bytes are still there")
				}
			})
		}
	}
}

func TestLongXMPCrossesJPEGSegments(t *testing.T) {
	t.Parallel()
	m, long := paint(t, oddSize, rgb8, scene), strings.Repeat("many words ", 14000)+"end"
	ours := fileOf(t, m, Options{Format: JPEG, Metadata: Metadata{XMP: xmpWith("<dc:source>" + long + "</dc:source><dc:format>short</dc:format>")}})
	if found := tags(t, ours); found["XMP-dc:Source"] != long || found["XMP-dc:Format"] != "short" {
		t.Errorf("ExifTool does not find the properties, and says %v", found["ExifTool:Warning"])
	}
	theirs := run(t, ours, "exiftool -o - IN -XMP:City="+strings.Repeat(secret+",", 9000))
	picture := decode(t, theirs)
	file, report := encode(t, m, Options{Format: JPEG, Metadata: picture.Metadata})
	if !bytes.Contains(decode(t, file).Metadata.XMP, []byte(long)) || bytes.Contains(file, []byte(secret)) || !slices.Contains(report.Dropped, "location") {
		t.Errorf("the extension was not carried and cleaned; dropped %q", report.Dropped)
	}
}

func TestEXIFTooLongForJPEGIsReported(t *testing.T) {
	exif := ifd.New(binary.LittleEndian)
	const description = 270
	exif.Fields[description] = ifd.Field{Type: ifd.ASCII, Data: bytes.Repeat([]byte("x"), maxSegment)}
	file, report := encode(t, paint(t, oddSize, rgb8, scene), Options{Format: JPEG, Metadata: Metadata{EXIF: exif.Marshal()}})
	if decode(t, file).Metadata.EXIF != nil || !slices.Equal(report.Dropped, []string{"exif"}) {
		t.Errorf("dropped %q", report.Dropped)
	}
}
