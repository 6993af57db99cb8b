// What the operations share: reaching Photoshop's objects, and the words that descriptors are made of.
"use strict";

const { action, app } = require("photoshop");

/** @typedef {import("photoshop").Descriptor} Descriptor */
/** @typedef {import("photoshop").Document} Document */
/** @typedef {import("photoshop").Layer} Layer */
/** @typedef {number[]} Path The ids of the groups around a layer, outermost first, and then its own. */

/**
 * @param {string} code One of Easel's error codes.
 * @param {string} message
 * @param {string} [hint]
 */
function failure(code, message, hint) {
  return Object.assign(new Error(message), { code, hint });
}

/**
 * Copies a collection by index, since iterating one can throw.
 * @template T
 * @param {import("photoshop").Collection<T>} collection
 */
function items(collection) {
  return Array.from({ length: collection.length }, (_, index) => collection[index]);
}

/** @param {number} id */
function findDocument(id) {
  return items(app.documents).find((document) => document.id === id);
}

/**
 * Layers are looked up for each use, because an object goes stale when Photoshop replaces its layer.
 * @param {Document} document
 * @param {Path} path
 * @returns {Layer}
 */
function findLayer(document, path) {
  const siblings = path.length > 1 ? findLayer(document, path.slice(0, -1)).layers : document.layers;
  const layer = items(siblings).find(({ id }) => id === path[path.length - 1]);
  if (!layer) {
    throw failure("LAYER_NOT_FOUND", "Photoshop no longer has the layer");
  }
  return layer;
}

/**
 * Selects layers of the document in front, and returns the first. The DOM can do so only from Photoshop 26.9.
 * @param {Document} document
 * @param {Path[]} paths
 */
async function activate(document, ...paths) {
  const first = findLayer(document, paths[0]);
  const ids = paths.map((path) => path[path.length - 1]);
  const selected = items(document.activeLayers);
  // Selecting again would turn the user's brush from a mask to the pixels.
  if (selected.length === ids.length && selected.every(({ id }) => ids.includes(id))) {
    return first;
  }
  for (const [index, _id] of ids.entries()) {
    await play({
      _obj: "select", _target: [{ _ref: "layer", _id }], makeVisible: false,
      ...(index > 0 && { selectionModifier: enumerated("selectionModifierType", "addToSelection") }),
    });
  }
  return first;
}

/**
 * Throws for a failure, which batchPlay itself reports as one of its results.
 * @param {Descriptor} command
 */
async function play(command) {
  const [result] = await action.batchPlay([command], {});
  if (result?._obj === "error") {
    throw failure("HOST_REFUSED", `Photoshop refused ${command._obj}: ${result.message}`);
  }
  return result;
}

/** @type {(type: string, value: string) => Descriptor} */
const enumerated = (type, value) => ({ _enum: type, _value: value });
/** @type {(value: number) => Descriptor} */
const pixels = (value) => ({ _unit: "pixelsUnit", _value: value });
/** @type {(value: number) => Descriptor} */
const percent = (value) => ({ _unit: "percentUnit", _value: value });
/** @type {(name: string) => Descriptor} */
const channel = (name) => ({ _ref: "channel", ...enumerated("channel", name) });
/** @type {(value: number | Descriptor) => number} */
const number = (value) => (typeof value === "object" ? value._value : value);

/**
 * @param {Descriptor} color An RGBColor, or in a grey document a share of black ink.
 * @returns {number[]} Red, green and blue, up to 255.
 */
function readColor(color) {
  return color.gray === undefined ? [color.red, color.grain ?? color.green, color.blue] : Array(3).fill(255 - 2.55 * color.gray);
}

module.exports = { activate, channel, enumerated, failure, findDocument, findLayer, items, number, percent, pixels, play, readColor };
