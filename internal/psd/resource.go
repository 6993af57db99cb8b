package psd

import (
	"bytes"
	"fmt"
	"slices"

	"golang.org/x/text/encoding/charmap"

	"github.com/easel/easel/internal/wire"
)

// Resource is one of the numbered pieces of data that a file starts with.
type Resource struct {
	ID   int
	Name string
	Data []byte
	// signature is empty for the usual one.
	signature string
}

// IDs of resources.
const (
	Resolution       = 1005
	SelectedIndex    = 1024
	WorkPath         = 1025
	IPTC             = 1028
	Guides           = 1032
	OldThumbnail     = 1033
	Thumbnail        = 1036
	GlobalAngle      = 1037
	Profile          = 1039
	Untagged         = 1041
	LastID           = 1044
	TransparentIndex = 1047
	GlobalAltitude   = 1049
	EXIF             = 1058
	MoreEXIF         = 1059
	XMP              = 1060
	IPTCDigest       = 1061
	SelectedIDs      = 1069
	FirstPath        = 2000
	LastPath         = 2997

	shortChannelNames = 1006
	oldChannelDisplay = 1007
	layerLinks        = 1026
	channelNames      = 1045
	channelIDs        = 1053
	versionInfo       = 1057
	linksEnabled      = 1072
	channelDisplay    = 1077
)

// Resources are in the file's order. Their methods leave the receiver as it is.
type Resources []Resource

func (r Resources) index(id int) int {
	return slices.IndexFunc(r, func(resource Resource) bool { return resource.ID == id })
}

// Data returns nil if there is no such resource.
func (r Resources) Data(id int) []byte {
	if i := r.index(id); i >= 0 {
		return r[i].Data
	}
	return nil
}

// With replaces or adds a resource. Without data, it removes it.
func (r Resources) With(id int, data []byte) Resources {
	i := r.index(id)
	switch {
	case len(data) == 0:
		return r.Without(id)
	case i < 0:
		return append(slices.Clip(r), Resource{ID: id, Data: data})
	}
	r = slices.Clone(r)
	r[i].Data = data
	return r
}

// Without removes resources.
func (r Resources) Without(ids ...int) Resources {
	return slices.DeleteFunc(slices.Clone(r), func(resource Resource) bool { return slices.Contains(ids, resource.ID) })
}

// Pack returns the resources as a file holds them.
func (r Resources) Pack() []byte {
	var w wire.Writer
	for _, resource := range r {
		if w.Key(resource.signature); resource.signature == "" {
			w.Key(blockSignature)
		}
		w.Int(2, resource.ID)
		w.Pascal(resource.Name, 2)
		w.Sized(resource.Data)
		w.Pad(2)
	}
	return w
}

// UnpackResources is the inverse of Pack.
func UnpackResources(data []byte) (Resources, error) {
	var all Resources
	r := wire.Reader{Rest: data}
	for len(bytes.TrimLeft(r.Rest, "\x00")) > 0 {
		resource := Resource{signature: r.Key(), ID: r.Uint(2), Name: r.Pascal(2), Data: r.Sized()}
		r.Bytes(min(len(resource.Data)%2, len(r.Rest)))
		switch resource.signature {
		case blockSignature:
			resource.signature = ""
		case "MeSa", "AgHg", "PHUT", "DCSR": // ImageReady, Lightroom, PhotoDeluxe and DCS
		default:
			r.Fail(fmt.Errorf("a resource starts with %q", resource.signature))
		}
		all = append(all, resource)
	}
	return all, r.Err
}

// Origin is where a file's merged image comes from.
type Origin struct {
	// Writer is empty if the file does not say.
	Writer string
	// Placeholder is true if the merged image does not show the layers.
	Placeholder bool
}

// Photoshop is the Writer of Photoshop's own files.
const Photoshop = "Adobe Photoshop"

// Origin reads the version resource.
func (r Resources) Origin() Origin {
	info := wire.Reader{Rest: r.Data(versionInfo)}
	info.Uint(4)
	placeholder := info.Uint(1) == 0
	return Origin{Writer: info.Unicode(), Placeholder: placeholder && info.Err == nil}
}

// WithOrigin replaces the version resource.
func (r Resources) WithOrigin(origin Origin) Resources {
	var w wire.Writer
	w.Int(4, 1)
	w.Bool(1, !origin.Placeholder)
	w.Unicode(origin.Writer)
	w.Unicode(origin.Writer)
	w.Int(4, 1)
	return r.With(versionInfo, w)
}

// displaySize is the length of a channel's colour, opacity and kind.
const displaySize = 13

// takeChannels describes the channels past the colours, transparency included, and removes what said so.
func (r Resources) takeChannels(count int) ([]Channel, Resources) {
	channels := make([]Channel, count)
	short, names := wire.Reader{Rest: r.Data(shortChannelNames)}, wire.Reader{Rest: r.Data(channelNames)}
	ids, display, old := wire.Reader{Rest: r.Data(channelIDs)}, wire.Reader{Rest: r.Data(channelDisplay)}, wire.Reader{Rest: r.Data(oldChannelDisplay)}
	display.Uint(4)
	for i := range channels {
		c := Channel{Name: names.Unicode(), ID: ids.Uint(4), Display: display.Bytes(displaySize)}
		if name := short.Pascal(1); c.Name == "" {
			c.Name = decodeShortName(name)
		}
		if padded := old.Bytes(displaySize + 1); c.Display == nil && padded != nil {
			c.Display = padded[:displaySize]
		}
		channels[i] = c
	}
	return channels, r.Without(shortChannelNames, channelNames, channelIDs, channelDisplay, oldChannelDisplay)
}

// withChannels is the inverse of takeChannels.
func (r Resources) withChannels(channels []Channel) Resources {
	if len(channels) == 0 {
		return r
	}
	var short, names, ids, display wire.Writer
	display.Int(4, 1)
	for _, c := range channels {
		short.Pascal(encodeShortName(c.Name), 1)
		names.Unicode(c.Name + "\x00")
		ids.Int(4, c.ID)
		if display.Bytes(c.Display); c.Display == nil {
			// Masked areas are shown in red, at half strength.
			display.Int(2, 0, 0xffff, 0, 0, 0, 50)
			display.Int(1, 1)
		}
	}
	return r.With(shortChannelNames, short).With(channelNames, names).With(channelIDs, ids).With(channelDisplay, display)
}

// Short names are in whatever encoding their writer's system had. They count only in files too old for Unicode.
func decodeShortName(name string) string {
	decoded, _ := charmap.Macintosh.NewDecoder().String(name) // Every byte is a character.
	return decoded
}

func encodeShortName(name string) string {
	var short []byte
	for _, char := range name {
		b, ok := charmap.Macintosh.EncodeRune(char)
		if !ok {
			b = '?'
		}
		short = append(short, b)
	}
	return string(short)
}
