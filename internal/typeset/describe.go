package typeset

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/go-text/typesetting/font"
	ot "github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/font/opentype/tables"
)

// fontRecord is what choosing a font needs to know of it.
type fontRecord struct {
	// Member is the font's place in a collection.
	Member   int
	Family   string
	Color    bool
	Coverage coverage
	// Styles has one entry, or one for each instance of a variable font.
	Styles []style
}

type style struct {
	Name string
	// Aliases are other whole names of the face, the PostScript name first.
	Aliases    []string
	Aspect     aspect
	Variations []font.Variation
}

// aspect places a face within its family.
type aspect struct {
	// Weight is 400 for regular and 700 for bold. Stretch is 1 for the normal width.
	Weight, Stretch float32
	Italic          bool
}

const (
	regularWeight = 400
	boldWeight    = 700
)

func (a aspect) bold() bool { return a.Weight >= 600 }

// The entries of the name table.
const (
	nameLegacyFamily = 1
	nameLegacyStyle  = 2
	nameFull         = 4
	namePostScript   = 6
	nameFamily       = 16
	nameStyle        = 17
)

// describe fills in Fonts, with those of a collection that can be read.
func (f *fontFile) describe() error {
	return f.read(func(loaders []*ot.Loader) (failures error) {
		for member, loader := range loaders {
			record, err := describeFont(loader)
			if err == nil {
				record.Member = member
				f.Fonts = append(f.Fonts, record)
			}
			failures = errors.Join(failures, err)
		}
		return failures
	})
}

func describeFont(loader *ot.Loader) (fontRecord, error) {
	names, _, err := tables.ParseName(table(loader, "name"))
	if err != nil {
		return fontRecord{}, err
	}
	name := func(id uint16) string {
		return strings.TrimSpace(strings.ToValidUTF8(names.Name(tables.NameID(id)), ""))
	}
	has := func(tag string) bool { return loader.HasTable(ot.MustNewTag(tag)) }
	record := fontRecord{
		Family: cmp.Or(name(nameFamily), name(nameLegacyFamily)),
		Color:  has("CBDT") || has("sbix") || has("COLR"),
	}
	if !record.Color && !has("glyf") && !has("CFF ") && !has("CFF2") {
		return record, errors.New("the font has no glyphs of a kind that can be drawn")
	}
	if record.Coverage, err = readCoverage(loader); err != nil {
		return record, err
	}
	description, _ := font.Describe(loader, nil)
	plain := style{
		Name:    cmp.Or(name(nameStyle), name(nameLegacyStyle), "Regular"),
		Aliases: []string{name(namePostScript), name(nameFull), name(nameLegacyFamily) + " " + name(nameLegacyStyle)},
		Aspect: aspect{
			Weight:  float32(description.Aspect.Weight),
			Stretch: float32(description.Aspect.Stretch),
			Italic:  description.Aspect.Style == font.StyleItalic,
		},
	}
	if name(nameLegacyStyle) == "Regular" {
		plain.Aliases = append(plain.Aliases, name(nameLegacyFamily))
	}
	// Many home-made bold fonts leave their weight at the default.
	if strings.Contains(nameKey(plain.Name), "bold") && !plain.Aspect.bold() {
		plain.Aspect.Weight = boldWeight
	}
	record.Styles = variableStyles(table(loader, "fvar"), plain, name)
	return record, nil
}

// variableStyles returns the plain style, the named instances, and the usual weights that the font can reach but
// does not name.
func variableStyles(fvar []byte, plain style, name func(uint16) string) []style {
	const headerSize = 16
	if len(fvar) < headerSize {
		return []style{plain}
	}
	// tables.ParseFvar mistakes the size of an instance, so the header is read here.
	field := func(at int) int { return int(binary.BigEndian.Uint16(fvar[at:])) }
	axes, instanceSize := field(8), field(14)
	records, _, err := tables.ParseFvarRecords(fvar[min(field(4), len(fvar)):], axes, field(12), instanceSize)
	if err != nil {
		return []style{plain}
	}
	var styles []style
	atDefault := plain
	for _, axis := range records.Axis {
		atDefault.vary(axis, axis.Default)
	}
	for _, instance := range records.Instances {
		s := style{Name: name(instance.SubfamilyNameID), Aspect: plain.Aspect}
		if hasPostScriptName := instanceSize >= 4*axes+6; hasPostScriptName {
			s.Aliases = []string{name(instance.PostScriptNameID)}
		}
		for i, axis := range records.Axis {
			s.vary(axis, instance.Coordinates[i])
		}
		if slices.Equal(s.Variations, atDefault.Variations) {
			s.Aliases = append(s.Aliases, plain.Aliases...)
		}
		if s.Name != "" {
			styles = append(styles, s)
		}
	}
	if !slices.ContainsFunc(styles, func(s style) bool { return slices.Equal(s.Variations, atDefault.Variations) }) {
		styles = append(styles, atDefault)
	}
	for _, axis := range records.Axis {
		if axis.Tag.String() == "wght" {
			styles = withUsualWeights(styles, axis, atDefault.Aspect)
		}
	}
	return styles
}

func withUsualWeights(styles []style, axis tables.VariationAxisRecord, base aspect) []style {
	for i, name := range []string{"Thin", "ExtraLight", "Light", "Regular", "Medium", "SemiBold", "Bold", "ExtraBold", "Black"} {
		weight := float32(100 * (i + 1))
		s := style{Name: name, Aspect: base}
		if base.Italic {
			s.Name = strings.TrimPrefix(name+" Italic", "Regular ")
		}
		s.vary(axis, weight)
		named := slices.ContainsFunc(styles, func(other style) bool { return other.Aspect == s.Aspect })
		if !named && weight >= axis.Minimum && weight <= axis.Maximum {
			styles = append(styles, s)
		}
	}
	return styles
}

// vary sets an axis of a variable font.
func (s *style) vary(axis tables.VariationAxisRecord, value float32) {
	s.Variations = append(s.Variations, font.Variation{Tag: axis.Tag, Value: value})
	switch axis.Tag.String() {
	case "wght":
		s.Aspect.Weight = value
	case "wdth":
		s.Aspect.Stretch = value / 100
	case "ital", "slnt":
		s.Aspect.Italic = s.Aspect.Italic || value != 0
	}
}
