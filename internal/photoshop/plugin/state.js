// Reading a document's state. Each DOM property is a round trip to Photoshop, so layers are read in batches.
"use strict";

const { action } = require("photoshop");
const { readAdjustment } = require("./adjustments.js");
const { items, number, play, readColor } = require("./dom.js");

/** @typedef {import("photoshop").Descriptor} Descriptor */
/** @typedef {import("photoshop").Document} Document */

const layerProperties = [
  "name", "layerKind", "visible", "opacity", "fillOpacity", "mode", "group", "background", "hasUserMask", "userMaskEnabled",
  "hasVectorMask", "vectorMaskEnabled", "boundsNoEffects", "boundsNoMask", "layerEffects", "layerLocking", "linkedLayerIDs",
];

/**
 * What only one kind of layer has, by layerKind. Asking another kind for it is an error.
 * @type {Record<number, {property: string, read: (value: any, document: {width: number, height: number, resolution: number}) => object}>}
 */
const details = {
  2: { property: "adjustment", read: (list) => ({ adjustment: readAdjustment(list[0]) }) },
  3: { property: "textKey", read: (key, document) => ({ text: readText(key, document) }) },
  5: { property: "smartObject", read: (object) => ({ filters: (object.filterFX ?? []).map(readFilter) }) },
};

/**
 * Returns the layers from the top down, each group before its contents, with their paths.
 * @param {Document} document
 * @param {string[]} properties
 */
async function readLayers(document, properties) {
  const names = ["layerID", "layerSection", ...properties];
  const inDocument = { _ref: "document", _id: document.id };
  const get = (/** @type {Descriptor[]} */ _ref, /** @type {unknown[]} */ extendedReference) =>
    play({ _obj: "multiGet", _target: { _ref }, extendedReference, options: { failOnMissingProperty: false, failOnMissingElement: false } });
  // A range counts from 1, and so leaves a background out.
  const background = document.backgroundLayer;
  const list = [
    ...(background ? [await get([{ _ref: "layer", _id: background.id }, inDocument], [names])] : []),
    ...(background && document.layers.length === 1 ? [] : (await get([inDocument], [names, { _obj: "layer", index: 1, count: -1 }])).list),
  ];
  /** @type {Descriptor[]} */
  const layers = [];
  /** @type {number[]} */
  const groups = [];
  for (const layer of list.reverse()) {
    const section = layer.layerSection?._value;
    if (section === "layerSectionEnd") {
      groups.pop();
    } else if (layer.layerID !== undefined) {
      layers.push({ ...layer, path: [...groups, layer.layerID] });
    }
    if (section === "layerSectionStart") {
      groups.push(layer.layerID);
    }
  }
  return layers;
}

/**
 * Returns what of each layer the history may not cover.
 * @param {Document} document
 * @returns {Promise<{path: number[], visible: boolean, selected: boolean}[]>}
 */
async function readShown(document) {
  const selected = items(document.activeLayers).map(({ id }) => id);
  return (await readLayers(document, ["visible"])).map(({ layerID, path, visible }) => ({ path, visible, selected: selected.includes(layerID) }));
}

/** @param {Descriptor | null | undefined} bounds */
function readBounds(bounds) {
  return bounds && { left: number(bounds.left), top: number(bounds.top), right: number(bounds.right), bottom: number(bounds.bottom) };
}

/** @param {Descriptor} filter */
function readFilter(filter) {
  return { name: filter.name, operation: filter.filter?._obj, visible: filter.enabled !== false };
}

/**
 * Describes text by its first run of characters.
 * @param {Descriptor} key
 * @param {{width: number, height: number, resolution: number}} document
 */
function readText(key, { width, height, resolution }) {
  const style = key.textStyleRange?.[0]?.textStyle;
  if (!style?.size || !key.textClickPoint) {
    return undefined;
  }
  const inPixels = (/** @type {Descriptor} */ length) => length._value * (length._unit === "pointsUnit" ? resolution / 72 : 1);
  return {
    contents: key.textKey,
    font: style.fontPostScriptName,
    family: style.fontName,
    style: style.fontStyleName,
    size: inPixels(style.impliedFontSize ?? style.size),
    color: style.color ? readColor(style.color) : [0, 0, 0],
    tracking: style.tracking,
    leading: style.autoLeading === false && style.leading ? inPixels(style.impliedLeading ?? style.leading) : 0,
    align: key.paragraphStyleRange?.[0]?.paragraphStyle?.align?._value,
    at: { x: (number(key.textClickPoint.horizontal) * width) / 100, y: (number(key.textClickPoint.vertical) * height) / 100 },
  };
}

/** @param {Document} document */
function summarize(document) {
  const { id, name, path, width, height, mode, bitsPerChannel, saved } = document;
  return { id, name, path, width, height, mode, bits: bitsPerChannel, saved, step: document.activeHistoryState.id };
}

/**
 * The saved selections. They are told from the colour channels by their place, since names are localized.
 * @param {Document} document
 */
function alphaChannels(document) {
  return items(document.channels).slice(document.componentChannels.length);
}

/** @param {Document} document */
async function readState(document) {
  const about = { ...summarize(document), resolution: document.resolution };
  const layers = await readLayers(document, layerProperties);
  const detailed = layers.filter(({ layerKind }) => details[layerKind]);
  const answers = detailed.length === 0 ? [] : await action.batchPlay(detailed.map(({ layerID, layerKind }) => ({
    _obj: "get",
    _target: [{ _property: details[layerKind].property }, { _ref: "layer", _id: layerID }, { _ref: "document", _id: about.id }],
  })), {});
  detailed.forEach((layer, index) => {
    const { property, read } = details[layer.layerKind];
    const value = answers[index]?.[property];
    layer.detail = value && read(value, about);
  });
  return {
    ...about,
    profile: document.colorProfileName,
    quickMask: document.quickMaskMode,
    selection: readBounds(document.selection.bounds),
    channels: alphaChannels(document).map(({ name }) => name),
    selected: items(document.activeLayers).map(({ id }) => id),
    layers: layers.map((layer) => ({
      path: layer.path,
      name: layer.name,
      kind: layer.layerKind,
      visible: layer.visible,
      opacity: layer.opacity,
      fill: layer.fillOpacity,
      blend: layer.mode?._value,
      clipped: layer.group,
      background: layer.background,
      locks: Object.keys(layer.layerLocking ?? {}).filter((lock) => layer.layerLocking[lock] === true),
      links: layer.linkedLayerIDs?.map((/** @type {number | Descriptor} */ link) => (typeof link === "object" ? link._id : link)),
      styled: Boolean(layer.layerEffects),
      mask: layer.hasUserMask ? { enabled: layer.userMaskEnabled } : undefined,
      vectorMask: layer.hasVectorMask ? { enabled: layer.vectorMaskEnabled } : undefined,
      bounds: readBounds((layer.hasUserMask && layer.boundsNoMask) || layer.boundsNoEffects),
      ...layer.detail,
    })),
  };
}

module.exports = { alphaChannels, readShown, readState, summarize };
