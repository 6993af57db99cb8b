// Plays confirmed descriptors.
"use strict";

const { Refusal, ignored, unavailable } = require("./audit");
const { over } = require("./composite");
const { confirm, parts, adjustments } = require("./descriptors");
const { copy } = require("./document");
const { toByte } = require("./dom-layer");
const edits = require("./edits");
const { readLayer, readRange } = require("./properties");
const { rect, shift, anchorOf, uniformMask } = require("./raster");
const selection = require("./selection");

const rectOf = ({ left, top, right, bottom }) => rect(left._value, top._value, right._value, bottom._value);
const settingsOf = (descriptor) => copy(Object.fromEntries(Object.entries(descriptor).filter(([key]) => !key.startsWith("_"))));

/** The layer that a descriptor targets, which is the active one unless it gives an id. */
function layerOf(doc, { _target }) {
  const id = parts(_target).find((part) => /layer$/i.test(part._ref))?._id;
  return id === undefined ? doc.activeLayer : doc.layer(id);
}

function masked(layer) {
  if (!layer.mask) throw unavailable("Maske");
  return layer;
}

// What leaves no history step.
const passive = {
  get: (doc, d) => readLayer(doc, layerOf(doc, d), [parts(d._target)[0]._property]),
  getSeveral: (doc, d) => readLayer(doc, layerOf(doc, d), d.extendedReference[0], d.options),
  getRange: (doc, d) => readRange(doc, ...d.extendedReference, d.options),
  selectLayer: (doc, d) => doc.select(...(d.selectionModifier ? doc.activeLayers : []), layerOf(doc, d)),
  snapshot: (doc, d) => doc.snapshot(d.name),
  restore(doc, d) {
    const snapshot = doc.snapshots.find(({ name }) => name === parts(d._target)[0]._name);
    if (!snapshot) throw unavailable("Auswählen");
    doc.travel(snapshot);
  },
};

const changes = {
  sky: (doc, d) => selection.found(doc, "sky", settingsOf(d), [0, 0, 1, 0.25]),
  subject: (doc, d) => selection.found(doc, "subject", settingsOf(d), [0.25, 0.25, 0.75, 0.75]),
  filter: (doc, d) => edits.filter(doc, doc.activeLayer, d._obj, settingsOf(d)),
  cameraRaw(doc, d) {
    const has = (...keys) => keys.filter((key) => key in d).length;
    const dropped = [
      [Number.isInteger(d.$Ex12), "a whole-number exposure"],
      [has("$PC_H", "$PC_L", "$PC_D", "$PC_S") && has("$PC_1", "$PC_2", "$PC_3") < 3, "a parametric curve without its split points"],
      [has("$Temp", "$Tint") && !has("$WBal"), "temperature and tint without $WBal"],
    ].find(([happens]) => happens);
    if (dropped) throw doc.audit.violation(`Camera Raw silently ignores ${dropped[1]}`);
    changes.filter(doc, d);
  },
  addAdjustment(doc, { using: { name, type } }) {
    const [, kind] = adjustments[type._obj];
    // A threshold's level is reported to be dropped.
    const adjustment = { ...copy(type), ...(kind === "threshold" && { level: 128 }) };
    edits.add(doc, doc.newLayer({ kind, name: name ?? `${kind} 1`, adjustment, mask: edits.takeSelection(doc) }));
  },
  setAdjustment(doc, d) {
    const layer = layerOf(doc, d);
    if (!layer.adjustment) throw unavailable("Einstellen");
    if (layer.adjustment._obj !== d.to._obj) throw doc.audit.violation("no source confirms that an adjustment layer can change its type");
    if (layer !== doc.activeLayers[0]) doc.audit.assume("an adjustment layer can be set without being selected");
    layer.adjustment = copy(d.to);
  },
  addMask(doc, { using: { _value: from } }) {
    const layer = edits.promote(doc, doc.activeLayer);
    if (layer.mask || doc.activeLayers.length > 1) throw unavailable("Erstellen");
    if (from === "revealSelection") selection.selected(doc);
    layer.mask = from === "revealSelection" ? edits.takeSelection(doc) : uniformMask(Number(from === "revealAll"));
    layer.maskEnabled = true;
    doc.onMask = true;
  },
  enableMask(doc, d) {
    masked(layerOf(doc, d)).maskEnabled = d.to.userMaskEnabled;
  },
  removeMask(doc, { apply }) {
    const layer = masked(doc.activeLayer);
    if (apply && layer.kind !== "pixel") throw unavailable("Löschen");
    if (apply) layer.pixels = layer.pixels.map((pixel, x, y) => pixel.with(3, pixel[3] * layer.mask.cover(x, y))).rounded(doc.state.depth);
    layer.mask = null;
    doc.onMask = false;
  },
  fill(doc, d) {
    if (d.using._value === "contentAware") {
      selection.selected(doc);
      if (doc.activeLayer.kind !== "pixel") throw unavailable("Fläche füllen");
      edits.filter(doc, doc.activeLayer, "contentAware", settingsOf(d));
      return;
    }
    const v = Number(d.using._value === "white");
    edits.paint(doc, (pixel, strength) => over(pixel, [v, v, v, 1], strength * d.opacity._value / 100));
  },
  crop: (doc, d) => edits.crop(doc, rectOf(d.to), !d.delete),
  flip(doc, { axis }) {
    const { width, height } = doc.state;
    edits.transformCanvas(doc, axis._value === "horizontal" ? [-1, 0, 0, 1, width, 0] : [1, 0, 0, -1, 0, height], width, height);
  },
  stamp: edits.stamp,
  toSmartObject: edits.toSmartObject,
  unlockBackground(doc, { to }) {
    const bottom = doc.state.layers.at(-1);
    if (!bottom.background) throw unavailable("Einstellen");
    edits.promote(doc, bottom).opacity = toByte(to.opacity._value);
  },
  /** The picture is centred on the selection, and inherits the active layer's opacity. */
  place(doc, d) {
    const { name, pixels } = doc.app.formats.picture(doc.app.disk.redeem(d.null._path));
    const [x, y] = anchorOf(doc.state.selection?.bounds ?? doc.canvas);
    const centred = pixels.transformed(shift(Math.round(x - pixels.width / 2), Math.round(y - pixels.height / 2)));
    edits.add(doc, doc.newLayer({ name, kind: "smartObject", filters: [], pixels: centred, opacity: doc.activeLayers[0]?.opacity ?? 255 }));
  },
};

function play(app, descriptor, action) {
  const doc = app.document(parts(descriptor._target).find((part) => part._ref === "document")?._id);
  if (!action.startsWith("get")) {
    app.mayChange(`the event ${descriptor._obj}`);
    if (doc !== app.active) throw app.audit.violation(`no source confirms that ${descriptor._obj} can change a document that is not active`);
  }
  return passive[action] ? passive[action](doc, descriptor) : void doc.change(descriptor._obj, () => changes[action](doc, descriptor));
}

/** A failure is an entry in the result, not an exception. */
function batchPlay(app, descriptors, { continueOnError = false } = {}) {
  if (app.scope?.cancelled) app.mayChange("batchPlay");
  const results = [];
  for (const descriptor of descriptors) {
    const action = confirm(app.audit, descriptor);
    try {
      results.push(app.audit.call(`descriptor ${descriptor._obj} (${action})`) === ignored ? {} : play(app, descriptor, action) ?? {});
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      results.push({ _obj: "error", message: error.message, result: error.number });
      if (!continueOnError) break;
    }
  }
  return results;
}

module.exports = { batchPlay };
