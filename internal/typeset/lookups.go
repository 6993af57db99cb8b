package typeset

import (
	"math"
	"reflect"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype/tables"
)

// listLookupGlyphs rewrites the glyph ranges that each lookup applies to as lists, which mean the same.
//
// In go-text/typesetting v0.3.5, harfbuzz's setDigest.addRange ignores further ranges once any one of its three
// masks is full, so large lookups skip glyphs: kerning, marks and cursive joins go missing. Lists are not affected.
// This file can go once TestShapingMatchesHarfBuzz passes without it.
func listLookupGlyphs(f *font.Font) {
	for _, lookup := range f.GSUB.Lookups {
		for i := range lookup.Subtables {
			listGlyphs(reflect.ValueOf(&lookup.Subtables[i]).Elem())
		}
	}
	for _, lookup := range f.GPOS.Lookups {
		for i := range lookup.Subtables {
			listGlyphs(reflect.ValueOf(&lookup.Subtables[i]).Elem())
		}
	}
}

// listGlyphs rewrites the coverage tables within a subtable. Most are in fields that are not exported.
func listGlyphs(value reflect.Value) {
	switch value.Kind() {
	case reflect.Interface:
		if ranges, ok := reflect.TypeAssert[tables.Coverage2](value); ok {
			value.Set(reflect.ValueOf(asList(ranges)))
		} else if !value.IsNil() {
			content := reflect.New(value.Elem().Type()).Elem()
			content.Set(value.Elem())
			listGlyphs(content)
			value.Set(content)
		}
	case reflect.Struct:
		for _, field := range value.Fields() {
			listGlyphs(reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem())
		}
	case reflect.Slice:
		// Of a sequence, only the first decides whether the lookup is tried.
		if value.Len() > 0 && value.Type().Elem() == reflect.TypeFor[tables.Coverage]() {
			listGlyphs(value.Index(0))
		}
	}
}

func asList(coverage tables.Coverage2) tables.Coverage1 {
	var list tables.Coverage1
	for _, span := range coverage.Ranges {
		for id := int(span.StartGlyphID); id <= int(span.EndGlyphID) && len(list.Glyphs) <= math.MaxUint16; id++ {
			list.Glyphs = append(list.Glyphs, tables.GlyphID(id))
		}
	}
	return list
}
