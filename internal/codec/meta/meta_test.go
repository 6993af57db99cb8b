package meta

import (
	"bytes"
	"encoding/binary"
	"encoding/xml"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/codec/ifd"
)

func target(policy Policy) Target {
	return Target{Policy: policy, Size: image.Pt(30, 20), SRGB: true, MaxEXIF: math.MaxUint16, MaxIPTC: math.MaxUint16, Texts: true}
}

func packet(description string) []byte {
	return []byte("<?xpacket begin=''?><rdf:RDF xmlns:rdf='" + rdfNamespace + "'><rdf:Description xmlns:a='urn:a' a:Kept='x &amp; y' " +
		description + "</rdf:Description></rdf:RDF>\n\x00")
}

func TestXMPIsCleaned(t *testing.T) {
	for description, want := range map[string]Part{
		`a:GPSLatitude="SECRET">`:            PartLocation,
		`a:AbsoluteAltitude='SECRET'>`:       PartLocation,
		`><City xmlns="urn:b">SECRET</City>`: PartLocation,
		`><a:LocationCreated><rdf:Bag><rdf:li a:Name="SECRET"/></rdf:Bag></a:LocationCreated>`:               PartLocation,
		`><a:Nested><rdf:Description><a:Country><![CDATA[SECRET]]></a:Country></rdf:Description></a:Nested>`: PartLocation,
		`xmlns:z="http://www.georss.org/georss" z:point="SECRET">`:                                           PartLocation,
		`><a:Thumbnails><rdf:Alt><rdf:li>SECRET</rdf:li></rdf:Alt></a:Thumbnails>`:                           PartThumbnail,
		`xmlns:z="http://ns.google.com/photos/1.0/image/" z:Data="SECRET">`:                                  PartPrivate,
		`><a:TextLayers><rdf:Bag><rdf:li a:LayerText="SECRET"/></rdf:Bag></a:TextLayers>`:                    PartPrivate,
		`><a:Ingredients><rdf:Bag><rdf:li a:Name="SECRET"/></rdf:Bag></a:Ingredients>`:                       PartPrivate,
		`><a:DerivedFrom a:filePath="SECRET"/>`:                                                              PartPrivate,
		`a:Blob="` + strings.Repeat("SECRET", 100) + `">`:                                                    PartPrivate,
		`><a:City>SECRET</a:Town>`:                    PartDamaged,
		`>` + strings.Repeat("<a:b>", 200) + "SECRET": PartDamaged,
	} {
		e := Metadata{XMP: packet(description)}.Export(target(Safe))
		if bytes.Contains(e.XMP, []byte("SECRET")) || !slices.Contains(e.Dropped, want) {
			t.Errorf("%s gave %s and dropped %q", description, e.XMP, e.Dropped)
		}
		if want == PartDamaged {
			continue
		}
		var parsed struct {
			Description struct {
				Kept string `xml:"urn:a Kept,attr"`
			}
		}
		if err := xml.Unmarshal(e.XMP, &parsed); err != nil || parsed.Description.Kept != "x & y" {
			t.Errorf("%s lost the other property: %s, %v", description, e.XMP, err)
		}
		if all := (Metadata{XMP: packet(description)}).Export(target(All)); want == PartLocation && !bytes.Contains(all.XMP, []byte("SECRET")) {
			t.Errorf("%s was dropped under All", description)
		}
	}
}

func TestOnlyTheCamerasOrientationIsReset(t *testing.T) {
	e := Metadata{XMP: packet(`xmlns:t="http://ns.adobe.com/tiff/1.0/" t:Orientation="6" a:Orientation="6"><t:ImageLength>9</t:ImageLength>`)}.Export(target(Safe))
	if want := `t:Orientation="1" a:Orientation="6"><t:ImageLength>20<`; !bytes.Contains(e.XMP, []byte(want)) {
		t.Errorf("got %s", e.XMP)
	}
}

func TestSplitXMPLosesNothing(t *testing.T) {
	const limit = 5000
	for name, description := range map[string]string{
		"one long":       "><a:Word>" + strings.Repeat("word ", 2000) + "</a:Word>",
		"many short":     ">" + strings.Repeat("<a:Short>word word </a:Short>", 1000),
		"long attribute": `a:Word="` + strings.Repeat("word ", 2000) + `">`,
	} {
		standard, extension, digest, err := SplitXMP(packet(description), limit)
		if err != nil || len(standard) > limit || !bytes.Contains(standard, []byte(digest)) {
			t.Fatalf("%s: got %d bytes, %v", name, len(standard), err)
		}
		m := Metadata{XMP: standard}
		m.ExtendXMP(extension)
		got := m.Export(target(Safe)).XMP
		if bytes.Count(got, []byte("word ")) != 2000 || bytes.Count(got, []byte("a:Kept")) != 1 || bytes.Contains(got, []byte(digest)) {
			t.Errorf("%s: came back as %.600s", name, got)
		}
	}
}

const sampleIPTC = "\x1c\x01\x5a\x00\x03\x1b%G" + "\x1c\x02\x5c\x00\x04Pier" + "\x1c\x02\xca\x80\x02\x00\x03JPG" + "\x1c\x02\x78\x00\x05Title"

func TestIPTCInPhotoshopResources(t *testing.T) {
	var m Metadata
	m.AddPhotoshopResources(slices.Concat([]byte("8BIM\x07\xd0\x04Path\x00\x00\x00\x00\x01x\x00"), IPTCResource([]byte(sampleIPTC+"\x00\x00"))))
	e := m.Export(target(Safe))
	if string(e.IPTC) != "\x1c\x01\x5a\x00\x03\x1b%G\x1c\x02\x78\x00\x05Title" || fmt.Sprint(e.Dropped) != "[photoshop resources location thumbnail]" {
		t.Errorf("got %q and dropped %q", e.IPTC, e.Dropped)
	}
}

func sampleEXIF() []byte {
	dir, camera := ifd.New(binary.LittleEndian), ifd.New(binary.LittleEndian)
	secret := ifd.Field{Type: ifd.ASCII, Data: []byte("SECRET\x00")}
	const vendorTag = 0x9999
	dir.Fields[ifd.XMP], camera.Fields[vendorTag], camera.Fields[ifd.MakerNote] = secret, secret, secret
	camera.SetInts(ifd.ColorSpace, ifd.Short, 0xffff)
	dir.Fields[ifd.Exif] = ifd.Field{Dir: camera}
	return dir.Marshal()
}

func TestOpaqueEXIFIsDropped(t *testing.T) {
	e := Metadata{EXIF: sampleEXIF()}.Export(target(Safe))
	if slices.Sort(e.Dropped); bytes.Contains(e.EXIF.Marshal(), []byte("SECRET")) || fmt.Sprint(e.Dropped) != "[maker notes private data]" {
		t.Errorf("got %q and dropped %q", e.EXIF.Marshal(), e.Dropped)
	}
	if space := e.EXIF.Sub(ifd.Exif).Int(ifd.ColorSpace, 0); space != 1 {
		t.Errorf("an sRGB export has the colour space %#x", space)
	}
}

// FuzzExport checks that one cleaning leaves no location for a second to find.
func FuzzExport(f *testing.F) {
	f.Add(sampleEXIF(), packet(`a:City="x"><a:b>c</a:b>`), []byte(sampleIPTC), IPTCResource([]byte(sampleIPTC)))
	f.Fuzz(func(t *testing.T, exif, xmp, iptc, resources []byte) {
		m := Metadata{EXIF: exif, XMP: xmp, IPTC: iptc}
		m.AddPhotoshopResources(resources)
		m.ExtendXMP(xmp)
		first := m.Export(target(Safe))
		m = Metadata{XMP: first.XMP, IPTC: first.IPTC}
		if first.EXIF != nil {
			m.EXIF = first.EXIF.Marshal()
		}
		if second := m.Export(target(Safe)); slices.Contains(second.Dropped, PartLocation) {
			t.Errorf("a location survived in %+v", m)
		}
	})
}
