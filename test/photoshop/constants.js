// The `constants` module. Names are from Adobe's reference, and values from @types/photoshop 25.0.4.
// FlipAxis is documented, but is left out because it was reported absent.
"use strict";

const { oneOf } = require("./rules");

const interpolation = {
  AUTOMATIC: "bicubicAutomatic", BICUBIC: "bicubic", BICUBICSHARPER: "bicubicSharper", BICUBICSMOOTHER: "bicubicSmoother",
  BILINEAR: "bilinear", NEARESTNEIGHBOR: "nearestNeighbor",
};
const modes = { GRAYSCALE: "grayscaleMode", RGB: "RGBColorMode" };
const upperCased = (names) => Object.fromEntries(names.split(" ").map((name) => [name.toUpperCase(), name]));

const constants = {
  AnchorPosition: Object.fromEntries(["top", "middle", "bottom"].flatMap((row) =>
    ["left", "center", "right"].map((column) => [(row + column).toUpperCase(), `${row}-${column}`]))),
  BitsPerChannelType: { ONE: "bitDepth1", EIGHT: "bitDepth8", SIXTEEN: "bitDepth16", THIRTYTWO: "bitDepth32" },
  BlendMode: {
    ...upperCased("normal dissolve darken multiply colorBurn linearBurn darkerColor lighten screen colorDodge linearDodge"),
    ...upperCased("lighterColor overlay softLight hardLight vividLight linearLight pinLight hardMix difference exclusion"),
    ...upperCased("hue saturation color luminosity passThrough"),
    SUBTRACT: "blendSubtraction", DIVIDE: "blendDivide",
  },
  ChangeMode: modes,
  ChannelType: { COMPONENT: "component", MASKEDAREA: "maskedAreas", SELECTEDAREA: "selectedAreas", SPOTCOLOR: "spot" },
  ColorProfileType: { CUSTOM: "customEnum", NONE: "none", WORKING: "workingSpaceCode" },
  DialogModes: { ALL: "display", ERROR: "silent", NONE: "dontDisplay" },
  DocumentFill: upperCased("white black backgroundColor transparent color"),
  DocumentMode: {
    ...modes, BITMAP: "bitmapMode", CMYK: "CMYKColorMode", DUOTONE: "duotoneMode", INDEXEDCOLOR: "indexedColorMode",
    LAB: "labColorMode", MULTICHANNEL: "multichannelMode",
  },
  ElementPlacement: upperCased("placeBefore placeAtBeginning placeAtEnd placeAfter placeInside"),
  Intent: { ABSOLUTECOLORIMETRIC: "absColorimetric", PERCEPTUAL: "image", RELATIVECOLORIMETRIC: "colorimetric", SATURATION: "graphics" },
  InterpolationMethod: interpolation,
  Justification: {
    ...upperCased("left center right"),
    LEFTJUSTIFIED: "justifyLeft", CENTERJUSTIFIED: "justifyCenter", RIGHTJUSTIFIED: "justifyRight", FULLYJUSTIFIED: "justifyAll",
  },
  LayerKind: {
    ...upperCased("blackAndWhite brightnessContrast channelMixer colorBalance curves exposure gradientFill gradientMap"),
    ...upperCased("hueSaturation inversion levels photoFilter posterize selectiveColor smartObject text threshold vibrance"),
    ...upperCased("video group colorLookup"),
    NORMAL: "pixel", PATTERNFILL: "pattern", SOLIDFILL: "solidColor", LAYER3D: "threeD",
  },
  NewDocumentMode: modes,
  NoiseDistribution: { GAUSSIAN: "gaussianDistribution", UNIFORM: "uniformDistribution" },
  PreserveShape: upperCased("roundness squareness"),
  RasterizeType: { ENTIRELAYER: "entire", TEXTCONTENTS: "type", PLACED: "placed", LAYERSTYLE: "layerStyle" },
  ResampleMethod: { ...interpolation, PRESERVEDETAILS: "preserveDetailsUpscale", DEEPUPSCALE: "deepUpscale", NONE: "none" },
  SaveOptions: { DONOTSAVECHANGES: 0, PROMPTTOSAVECHANGES: 1, SAVECHANGES: 2 },
  SelectionType: { DIMINISH: "subtractFrom", EXTEND: "addTo", INTERSECT: "intersectWith", REPLACE: "set" },
};

/** The rule that accepts the values of one enumeration. */
const constant = (name) => oneOf(...Object.values(constants[name]));

function constantsModule(audit) {
  const fixed = (values, wrap) => Object.fromEntries(Object.entries(values).map(([key, value]) => [key, { value: wrap(value, key) }]));
  return audit.object("constants", fixed(constants, (values, name) => audit.object(name, fixed(values, (value) => value))));
}

module.exports = { constant, constantsModule };
