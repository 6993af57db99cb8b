package ifd

// Tags of a picture's own directory.
const (
	SubfileType      Tag = 254
	Width            Tag = 256
	Height           Tag = 257
	BitsPerSample    Tag = 258
	Compression      Tag = 259
	Photometric      Tag = 262
	FillOrder        Tag = 266
	StripOffsets     Tag = 273
	Orientation      Tag = 274
	SamplesPerPixel  Tag = 277
	RowsPerStrip     Tag = 278
	StripByteCounts  Tag = 279
	XResolution      Tag = 282
	YResolution      Tag = 283
	PlanarLayout     Tag = 284
	Group3Options    Tag = 292
	ResolutionUnit   Tag = 296
	Predictor        Tag = 317
	ColorMap         Tag = 320
	TileWidth        Tag = 322
	TileHeight       Tag = 323
	TileOffsets      Tag = 324
	TileByteCounts   Tag = 325
	SubImages        Tag = 330
	InkSet           Tag = 332
	ExtraSamples     Tag = 338
	SampleFormat     Tag = 339
	JPEGTables       Tag = 347
	YCbCrPositioning Tag = 531
	XMP              Tag = 700
	IPTC             Tag = 33723
	Photoshop        Tag = 34377
	Exif             Tag = 34665
	Profile          Tag = 34675
	GeoKeys          Tag = 34735
	GPS              Tag = 34853
	PhotoshopLayers  Tag = 37724
	DNGVersion       Tag = 50706
)

// Tags of the directory under Exif.
const (
	MakerNote   Tag = 0x927c
	ColorSpace  Tag = 0xa001
	PixelWidth  Tag = 0xa002
	PixelHeight Tag = 0xa003
	Interop     Tag = 0xa005
)

// InteropIndex is in the directory under Interop. It is "R98" for sRGB and "R03" for Adobe RGB.
const InteropIndex Tag = 1
