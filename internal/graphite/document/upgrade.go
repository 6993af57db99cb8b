package document

// currentTag undoes the renames that Graphite undoes as it reads.
func currentTag(tag string) string {
	switch tag {
	case "F64Table", "VecF64", "VecF32", "F64Array4":
		return "F64Array"
	case "Gradient", "GradientTable", "GradientPositions", "GradientStops":
		return "GradientRamp"
	case "ColorTable", "OptionalColor", "ColorNotInTable":
		return "Color"
	case "IVec2", "UVec2", "Vec2":
		return "DVec2"
	case "Affine2":
		return "DAffine2"
	case "BrushCache":
		return "None"
	case "BrushStrokeTable":
		return "BrushStrokes"
	case "LineCap":
		return "StrokeCap"
	case "LineJoin":
		return "StrokeJoin"
	case "GradientType":
		return "GradientForm"
	case "GradientSpreadMethod":
		return "GradientSpread"
	case "OptionalDAffine2":
		return "LegacyOptionalDAffine2"
	case "FillGradient":
		return "LegacyGradient"
	case "Fill":
		return "LegacyFill"
	}
	return tag
}

// upgrade reads the old values whose contents decide what they have become.
func upgrade(tag string, c *cursor) (Value, bool) {
	table, isTable := rows(c).value.([]any)
	empty := c.value == nil || isTable && len(table) == 0
	noPaint := Empty(Item, GraphicType)
	switch currentTag(tag) {
	case "Graphic", "GraphicGroup", "Group":
		return Empty(List, GraphicType), true
	case "Artboard", "ArtboardGroup":
		return Empty(List, ArtboardType), true
	case "Raster", "ImageFrame", "RasterData", "Image":
		if len(table) == 0 {
			return Empty(List, RasterType), true
		}
		return Value{Tag: "ImageData", Data: Opaque{}}, true
	case "Vector", "VectorData":
		if empty {
			return Empty(List, VectorType), true
		}
		return Value{Tag: "VectorModification", Data: Opaque{}}, true
	case "Color":
		return noPaint, empty
	case "FillChoice":
		if c.has("Solid") {
			return readTagged("Color", c.field("Solid")), true
		} else if c.has("Gradient") {
			return readTagged("GradientRamp", c.field("Gradient")), true
		}
		return noPaint, true
	case "GradientRamp":
		if empty && rows(c) != c {
			return Value{Tag: "GradientRamp", Data: NewRamp()}, true
		}
		return Value{Tag: "LegacyGradient", Data: Opaque{}}, firstRow(c).has("start") && firstRow(c).has("end")
	}
	return Value{}, false
}

// rows unwraps the tables in which older files kept their values.
func rows(c *cursor) *cursor {
	for _, key := range []string{"element", "instance", "instances"} {
		if c.has(key) {
			return c.field(key)
		}
	}
	return c
}

func firstRow(c *cursor) *cursor {
	if table := rows(c); table != c {
		return table.item(0)
	}
	return c
}
