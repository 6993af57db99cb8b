// Changes to a document that the DOM and descriptors share. Each runs within Document.change.
"use strict";

const { unavailable } = require("./audit");
const { contentOf, onWhite } = require("./composite");
const { copy, flatList } = require("./document");
const { rect, intersect, project, shift, isExact, turn, extent, uniformMask } = require("./raster");

function detach(doc, layer) {
  const siblings = doc.siblingsOf(layer);
  siblings.splice(siblings.indexOf(layer), 1);
}

/** Puts a layer at an ElementPlacement of another. Nothing goes below a background. */
function place(doc, layer, anchor, where) {
  if (where === "placeBefore" || where === "placeAfter") {
    if (where === "placeAfter" && anchor.background) throw unavailable("Verschieben");
    const siblings = doc.siblingsOf(anchor);
    siblings.splice(siblings.indexOf(anchor) + (where === "placeAfter" ? 1 : 0), 0, layer);
    return;
  }
  if (!anchor.children) throw doc.audit.violation(`${where} needs a group, but layer ${anchor.id} is ${anchor.kind}`);
  anchor.children.splice(where === "placeAtEnd" ? anchor.children.length : 0, 0, layer);
}

/** Adds a layer wherever the active one is, and selects it. Within a clipping group it is clipped too. */
function add(doc, layer) {
  const [active] = doc.activeLayers;
  if (!active) doc.state.layers.unshift(layer);
  else place(doc, layer, active, active.children && !layer.children ? "placeInside" : "placeBefore");
  const siblings = doc.siblingsOf(layer);
  if (!layer.children && siblings[siblings.indexOf(layer) - 1]?.clipped) layer.clipped = true;
  doc.select(layer);
  return layer;
}

/** Removing a group leaves its contents in its place. */
function remove(doc, layer) {
  if (doc.allLayers.length === 1) throw unavailable("Löschen");
  const siblings = doc.siblingsOf(layer);
  siblings.splice(siblings.indexOf(layer), 1, ...layer.children ?? []);
  if (doc.activeLayers.length === 0) doc.select(doc.state.layers[0]);
}

/** A layer that should go between two groups is reported to land in one of them sometimes. Here it always does. */
function move(doc, layer, anchor, where) {
  if (layer.background || flatList([layer]).includes(anchor)) throw unavailable("Verschieben");
  detach(doc, layer);
  const siblings = doc.siblingsOf(anchor);
  if (where === "placeBefore" && anchor.children && siblings[siblings.indexOf(anchor) - 1]?.children) place(doc, layer, anchor, "placeInside");
  else place(doc, layer, anchor, where);
}

/** Copies a layer and its contents under ids of `doc`. */
function cloned(doc, layer) {
  return doc.newLayer({ ...copy(layer), background: false, children: layer.children?.map((child) => cloned(doc, child)) });
}

/** Replaces layers with a new one at the place of the last. */
function replace(doc, layers, properties) {
  const layer = doc.newLayer(properties);
  place(doc, layer, layers.at(-1), "placeBefore");
  for (const old of layers.toReversed()) detach(doc, old);
  doc.select(layer);
  return layer;
}

/** Turns a background into an ordinary layer. Its id changes, so objects that stood for it go stale. */
function promote(doc, layer) {
  if (!layer.background) return layer;
  const old = layer.id;
  Object.assign(layer, { id: ++doc.lastLayerID, name: "Layer 0", background: false });
  doc.state.active = doc.state.active.map((id) => (id === old ? layer.id : id));
  return layer;
}

function group(doc, layers, properties) {
  if (layers.some((layer) => layer.background)) throw unavailable("Gruppieren");
  const ordered = doc.allLayers.filter((layer) => layers.includes(layer));
  const made = doc.newLayer({ kind: "group", name: "Group 1", blend: "passThrough", children: [], ...properties });
  if (ordered.length === 0) return add(doc, made);
  place(doc, made, ordered[0], "placeBefore");
  for (const layer of ordered) move(doc, layer, made, "placeAtEnd");
  doc.select(made);
  return made;
}

/** Merges the selected layers, or a lone one downwards. With a hidden active layer, it silently does nothing. */
function merge(doc) {
  const layers = doc.activeLayers;
  const top = doc.activeLayer;
  if (!top.visible) return top;
  const down = layers.length === 1 && !top.children;
  if (down) {
    const siblings = doc.siblingsOf(top);
    const below = siblings[siblings.indexOf(top) + 1];
    if (below?.kind !== "pixel" || !below.visible) throw unavailable("Auf eine Ebene reduzieren");
    layers.push(below);
  }
  const lowest = layers.at(-1);
  const pixels = doc.render(layers, lowest.background ? doc.canvas : contentOf(layers));
  const name = down || lowest.background ? lowest.name : top.name;
  return replace(doc, layers, { name, pixels, background: lowest.background, ...(down && { blend: lowest.blend, clipped: lowest.clipped }) });
}

function stamp(doc) {
  const shown = (layers) => layers.filter((layer) => layer.visible).flatMap((layer) => (layer.children ? shown(layer.children) : [layer]));
  if (shown(doc.state.layers).length < 2) throw unavailable("Sichtbare auf eine Ebene reduzieren");
  if (doc.activeLayers[0]?.visible !== false) add(doc, doc.newLayer({ pixels: doc.render() }));
}

/** Flattens on white. Hidden layers, and whatever lies beyond the canvas, are lost. */
function flatten(doc) {
  const pixels = doc.render().map(onWhite).rounded(doc.state.depth);
  doc.state.layers = [doc.newLayer({ name: "Background", background: true, pixels })];
  doc.select(doc.state.layers[0]);
}

/** The new layer has another id, absorbs the mask and is trimmed to it. */
function toSmartObject(doc) {
  const { name, opacity, blend, visible, clipped } = doc.activeLayer;
  const layers = doc.activeLayers;
  const lone = layers.length === 1;
  const inside = lone ? [{ ...layers[0], opacity: 255, blend: "normal", visible: true }] : layers;
  const pixels = doc.render(inside, contentOf(inside));
  const kept = lone ? { opacity, visible, clipped, blend: blend === "passThrough" ? "normal" : blend } : {};
  replace(doc, layers, { name, kind: "smartObject", filters: [], pixels: pixels.within(pixels.content()), ...kept });
}

/** Notes a filter, which stacks on a smart object. The pixels stay as they are. */
function filter(doc, layer, name, settings) {
  if (!layer.visible || !["pixel", "smartObject", "text"].includes(layer.kind)) throw unavailable(name);
  if (layer.kind === "text") throw doc.app.wouldOpenDialog(`${name} on a text layer`);
  const list = layer.kind === "smartObject" ? "filters" : "baked";
  layer[list] = [...(layer[list] ?? []), { name, settings, onMask: doc.onMask }];
  doc.audit.notRendered(`filter ${name}`, settings);
}

/** Paints the active layer, or its mask, through the selection. `brush(old, strength, x, y)` returns a pixel. */
function paint(doc, brush) {
  const layer = doc.activeLayer;
  const { selection, depth } = doc.state;
  const strength = (x, y) => selection?.cover(x, y) ?? 1;
  if (doc.onMask && layer.mask) {
    layer.mask = layer.mask.map(([v], x, y) => brush([v, v, v, 1], strength(x, y), x, y), doc.canvas).rounded(depth);
    return;
  }
  if (layer.kind !== "pixel" || !layer.visible) throw unavailable("Fläche füllen");
  layer.pixels = layer.pixels.map((pixel, x, y) => brush(pixel, strength(x, y), x, y), doc.canvas).rounded(depth);
}

/** A mask of the selection, which is used up. Without one, the mask shows everything. */
function takeSelection(doc) {
  const mask = doc.state.selection ?? uniformMask(1);
  doc.state.selection = null;
  return mask;
}

function transformLayers(doc, layers, matrix) {
  if (!isExact(matrix)) doc.audit.notRendered("resampling", { matrix });
  for (const layer of flatList(layers)) {
    layer.pixels = layer.pixels.transformed(matrix);
    layer.mask = layer.mask?.transformed(matrix) ?? null;
    if (layer.text) {
      [layer.text.x, layer.text.y] = project(matrix, layer.text.x, layer.text.y);
      layer.text.size *= Math.hypot(matrix[2], matrix[3]);
    }
  }
}

/** Moves everything in the document, and gives it a new canvas. A background is cut to that, and filled out with white. */
function transformCanvas(doc, matrix, width, height) {
  const { state } = doc;
  transformLayers(doc, state.layers, matrix);
  Object.assign(state, { width, height });
  doc.selectPixels(state.selection?.transformed(matrix));
  for (const channel of state.channels) channel.mask = channel.mask.transformed(matrix).within(doc.canvas);
  const bottom = state.layers.at(-1);
  if (bottom.background) bottom.pixels = bottom.pixels.map(onWhite, doc.canvas);
}

function crop(doc, { left, top, right, bottom }, keepPixels) {
  if (keepPixels) promote(doc, doc.state.layers.at(-1));
  doc.state.selection = null;
  transformCanvas(doc, shift(-left, -top), right - left, bottom - top);
  if (keepPixels) return;
  for (const layer of doc.allLayers.filter(({ kind }) => kind === "pixel")) {
    layer.pixels = layer.pixels.within(intersect(layer.pixels.bounds, doc.canvas));
  }
}

function rotateCanvas(doc, degrees) {
  const [cos, sin] = turn(degrees);
  const { width, height } = doc.state;
  const fit = (along, across) => extent(shift(0, 0), rect(0, 0, Math.abs(cos) * along + Math.abs(sin) * across, 1)).right;
  const size = [fit(width, height), fit(height, width)];
  const [x, y] = project(turn(degrees), width / 2, height / 2);
  transformCanvas(doc, [cos, sin, -sin, cos, size[0] / 2 - x, size[1] / 2 - y], ...size);
}

module.exports = {
  place, add, remove, move, cloned, promote, group, merge, stamp, flatten, toSmartObject, filter, paint, takeSelection,
  transformLayers, transformCanvas, crop, rotateCanvas,
};
