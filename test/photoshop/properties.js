// What `get` and `multiGet` say of layers.
"use strict";

const { missing } = require("./audit");
const { contentOf } = require("./composite");
const { copy } = require("./document");
const { intersect } = require("./raster");
const { boundsObject } = require("./selection");

const unit = (_unit, _value) => ({ _unit, _value });
const enumerated = (_enum, _value) => ({ _enum, _value });
const layerKinds = { pixel: 1, text: 3, smartObject: 5, group: 7, groupEnd: 13 };
const sections = { group: "layerSectionStart", groupEnd: "layerSectionEnd" };

const rectangle = (bounds) =>
  ({ _obj: "rectangle", ...Object.fromEntries(Object.entries(boundsObject(bounds)).map(([key, v]) => [key, unit("pixelsUnit", v)])) });

/** Text is described in points, and its place as a share of the canvas. */
function textKey({ app, state: { width, height, resolution } }, text) {
  const font = app.fonts.find(({ postScriptName }) => postScriptName === text.font);
  const points = (length) => unit("pointsUnit", length * 72 / resolution);
  const span = { from: 0, to: text.contents.length + 1 };
  const [red, grain, blue] = text.color;
  const textStyle = {
    _obj: "textStyle", fontPostScriptName: text.font, fontName: font?.family, fontStyleName: font?.style,
    size: points(text.size), impliedFontSize: points(text.size), tracking: text.tracking,
    color: { _obj: "RGBColor", red, grain, blue }, autoLeading: text.leading === null, ...(text.leading !== null && { leading: points(text.leading) }),
  };
  return {
    _obj: "textLayer",
    textKey: text.contents,
    textClickPoint: { _obj: "paint", horizontal: unit("percentUnit", text.x / width * 100), vertical: unit("percentUnit", text.y / height * 100) },
    textStyleRange: [{ _obj: "textStyleRange", ...span, textStyle }],
    paragraphStyleRange: [
      { _obj: "paragraphStyleRange", ...span, paragraphStyle: { _obj: "paragraphStyle", align: enumerated("alignmentType", text.justification) } },
    ],
  };
}

const filterFX = ({ name, settings }) =>
  ({ _obj: "filterFX", name: `Filter „${name}“`, enabled: true, filter: { _obj: name, ...copy(settings) } });

const unmasked = (layer, doc) => (layer.adjustment ? doc.canvas : contentOf([layer]));
const masked = (layer, doc) =>
  rectangle(layer.mask?.outside === 0 && layer.maskEnabled ? intersect(unmasked(layer, doc), layer.mask.content()) : unmasked(layer, doc));

// A property that a layer lacks is undefined.
const readers = {
  layerID: (layer) => layer.id,
  name: (layer) => layer.name,
  layerKind: (layer) => layerKinds[layer.kind] ?? 2,
  layerSection: (layer) => enumerated("layerSectionType", sections[layer.kind] ?? "layerSectionContent"),
  visible: (layer) => layer.visible,
  opacity: (layer) => layer.opacity,
  fillOpacity: (layer) => layer.fill,
  mode: (layer) => enumerated("blendMode", layer.blend),
  group: (layer) => layer.clipped,
  background: (layer) => layer.background,
  hasUserMask: (layer) => layer.mask !== null,
  userMaskEnabled: (layer) => (layer.mask ? layer.maskEnabled : undefined),
  hasVectorMask: () => false,
  vectorMaskEnabled: () => undefined,
  // Nothing here enforces a lock, since Photoshop is reported not to for every command.
  layerLocking: (layer) => ({
    _obj: "layerLocking", protectAll: false, protectComposite: false, protectPosition: layer.background, protectTransparency: layer.background,
    ...(layer.lock && { [layer.lock]: true }),
  }),
  linkedLayerIDs: (layer, doc) => layer.link && doc.allLayers.filter((other) => other !== layer && other.link === layer.link).map(({ id }) => id),
  bounds: masked,
  boundsNoEffects: masked,
  boundsNoMask: (layer, doc) => rectangle(unmasked(layer, doc)),
  layerEffects: () => undefined,
  adjustment: (layer) => layer.adjustment && [copy(layer.adjustment)],
  smartObject: (layer) => layer.filters && { _obj: "smartObject", ...(layer.filters.length && { filterFX: layer.filters.map(filterFX) }) },
  textKey: (layer, doc) => layer.text && textKey(doc, layer.text),
};

function readLayer(doc, layer, names, { failOnMissingProperty = true } = {}) {
  const entries = names.map((name) => [name, readers[name](layer, doc)]);
  if (failOnMissingProperty && entries.some(([, value]) => value === undefined)) throw missing("Eigenschaft");
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Lists layers as Photoshop counts them: bottom first, with a marker below the contents of each group. */
function indexed(layers) {
  const end = (group) => ({ ...group, id: group.id + 1e6, kind: "groupEnd", name: "</Layer group>", children: [], mask: null });
  return layers.toReversed().flatMap((layer) => (layer.children ? [end(layer), ...indexed(layer.children), layer] : [layer]));
}

/** A background has index 0. Without one, there is no such index. */
function readRange(doc, names, { index, count }, options = {}) {
  const all = indexed(doc.state.layers);
  const start = all[0].background ? index : index - 1;
  if ((start < 0 || start + count > all.length) && options.failOnMissingElement !== false) throw missing("Ebene");
  return { list: all.slice(Math.max(start, 0), count < 0 ? undefined : start + count).map((layer) => readLayer(doc, layer, names, options)) };
}

module.exports = { readLayer, readRange };
