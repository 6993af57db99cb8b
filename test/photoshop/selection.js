// Selections and channels: their shapes, and the DOM's objects for them.
"use strict";

const { missing, unavailable } = require("./audit");
const { alphaOf } = require("./composite");
const { constant } = require("./constants");
const { combine } = require("./edits");
const { Raster, rect, contains, clamp } = require("./raster");
const r = require("./rules");

const rectangle = (doc, bounds) => new Raster(doc.canvas, 1, (x, y) => [Number(contains(bounds, x + 0.5, y + 0.5))]);
const inverted = (doc, mask) => new Raster(doc.canvas, 1, (x, y) => [1 - mask.cover(x, y)]);

function ellipse(doc, { left, top, right, bottom }) {
  doc.audit.notRendered("the edge of an ellipse");
  const offset = (v, low, high) => (2 * v + 1 - low - high) / (high - low);
  return new Raster(doc.canvas, 1, (x, y) => [Number(Math.hypot(offset(x, left, right), offset(y, top, bottom)) <= 1)]);
}

/** Stands in for Select > Modify by folding the neighbours along rows, and then along columns. */
function modified(doc, mask, how, radius) {
  doc.audit.notRendered(`selection ${how}`, { radius });
  const reach = Math.ceil(how === "feather" ? radius * 2.5 : radius);
  const offsets = Array.from({ length: 2 * reach + 1 }, (_, i) => i - reach);
  const weights = offsets.map((d) => (how === "feather" ? Math.exp(-d * d / (2 * radius * radius)) : 1));
  const total = weights.reduce((a, b) => a + b);
  const mean = (values) => values.reduce((sum, v, i) => sum + v * weights[i], 0) / total;
  const fold = { expand: (v) => Math.max(...v), contract: (v) => Math.min(...v), feather: mean, smooth: (v) => Math.round(mean(v)) }[how];
  const { width, height } = doc.state;
  const rows = new Raster(doc.canvas, 1, (x, y) => [fold(offsets.map((d) => mask.cover(clamp(x + d, 0, width - 1), y)))]);
  return new Raster(doc.canvas, 1, (x, y) => [fold(offsets.map((d) => rows.cover(x, clamp(y + d, 0, height - 1))))]);
}

function selected(doc) {
  if (!doc.state.selection) throw unavailable("Auswahl");
  return doc.state.selection;
}

function channelNamed(doc, name) {
  const channel = doc.state.channels.find((candidate) => candidate.name === name);
  if (!channel) throw unavailable("Kanal");
  return channel;
}

function saveSelection(doc, name = `Alpha ${doc.state.channels.length + 1}`) {
  doc.state.channels.push({ id: doc.app.newID(), name, mask: selected(doc).within(doc.canvas) });
}

const boundsObject = ({ left, top, right, bottom }) => ({ left, top, right, bottom, width: right - left, height: bottom - top });
const componentsOf = (doc) => (doc.state.gray ? ["Grau"] : ["Rot", "Grün", "Blau"]).map((name) => ({ name }));

function channelObject(doc, { id, name }) {
  if (!id) return doc.app.handle("ComponentChannel", {}, { name: { get: () => name }, kind: { get: () => "component" } });
  const live = () => {
    const channel = doc.state.channels.find((candidate) => candidate.id === id);
    if (!channel) throw missing("Kanal");
    return channel;
  };
  return doc.app.handle("AlphaChannel", { live }, {
    name: { get: () => live().name, rule: r.string, set: (value) => doc.change("Rename Channel", () => { live().name = value; }) },
    kind: { get: () => "maskedAreas" },
    remove: { takes: [], later: () => doc.change("Delete Channel", (state) => void state.channels.splice(state.channels.indexOf(live()), 1)) },
  });
}

function channelsObject(doc) {
  const all = () => [...componentsOf(doc), ...doc.state.channels];
  return doc.audit.collection("Channels", all, (channel) => channelObject(doc, channel), {
    getByName: { takes: [r.string], now: (name) => channelObject(doc, all().find((c) => c.name === name) ?? channelNamed(doc, name)) },
    removeAll: { takes: [], now: () => doc.change("Delete Channel", (state) => { state.channels = []; }) },
  });
}

function selectionObject(doc) {
  const { app } = doc;
  const mode = r.optional(constant("SelectionType"));
  const flag = r.optional(r.boolean);
  const edit = (name, takes, make) => ({ takes, later: (...args) => doc.change(name, () => doc.selectPixels(make(...args))) });
  const modify = (how, amount) => edit(how, [amount, flag], (by) => modified(doc, selected(doc), how, by));
  const shape = (name, draw) => edit(name, [r.shape(r.sides(r.number())), mode, r.optional(r.number(0, 1000)), flag], (bounds, how, feather) =>
    combine(doc, doc.state.selection, feather ? modified(doc, draw(doc, bounds), "feather", feather) : draw(doc, bounds), how));
  return app.handle("Selection", {}, {
    bounds: { get: () => doc.state.selection && boundsObject(doc.state.selection.bounds) },
    solid: { get: () => doc.state.selection?.data.every((v) => v === 1) ?? false },
    docId: { value: doc.id },
    selectAll: edit("Select Canvas", [], () => rectangle(doc, doc.canvas)),
    deselect: edit("Deselect", [], () => null),
    inverse: edit("Select Inverse", [], () => inverted(doc, selected(doc))),
    selectRectangle: shape("Rectangular Marquee", rectangle),
    selectEllipse: shape("Elliptical Marquee", ellipse),
    expand: modify("expand", r.integer(1, 500)),
    contract: modify("contract", r.integer(1, 500)),
    smooth: modify("smooth", r.integer(1, 500)),
    feather: modify("feather", r.number(0.1, 1000)),
    load: edit("Load Selection", [app.is("AlphaChannel", "Layer"), mode, flag], (from, how, invert) => {
      const source = app.handles.get(from).live();
      const mask = source.pixels ? alphaOf(source.pixels) : source.mask;
      return combine(doc, doc.state.selection, invert ? inverted(doc, mask) : mask, how);
    }),
    save: { takes: [r.optional(r.string)], later: (name) => doc.change("Save Selection", () => saveSelection(doc, name)) },
    saveTo: {
      takes: [app.is("AlphaChannel"), mode],
      later: (target, how) => doc.change("Save Selection", () => {
        const channel = app.handles.get(target).live();
        channel.mask = combine(doc, channel.mask, selected(doc), how);
      }),
    },
  });
}

/** Stands in for a selection that Photoshop finds by looking at the picture: a part of the canvas, in fractions. */
function found(doc, what, settings, [left, top, right, bottom]) {
  const { width, height } = doc.state;
  doc.audit.notRendered(what, settings);
  doc.selectPixels(rectangle(doc, rect(left * width, top * height, right * width, bottom * height)));
}

module.exports = {
  rectangle, ellipse, inverted, modified, selected, channelNamed, saveSelection, found, boundsObject, componentsOf,
  channelObject, channelsObject, selectionObject,
};
